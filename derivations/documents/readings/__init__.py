"""From a step and its context to the claims that it may mean, the likeliest first."""
