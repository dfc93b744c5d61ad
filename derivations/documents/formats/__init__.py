"""From a file to its prose and formulas, each with its place. Nothing in a document is executed."""
