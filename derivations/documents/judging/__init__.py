"""From the readings of a step to its verdict, and from the verdicts of a page to its findings."""
