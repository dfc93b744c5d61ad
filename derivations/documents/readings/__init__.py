"""From a step of a page to its plausible readings, each a claim with a model and givens."""
