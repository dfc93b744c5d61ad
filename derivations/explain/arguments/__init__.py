"""The plans for each kind of claim: `equations`, `inequalities`, `laws` and `optima`. `choice` picks among them."""
