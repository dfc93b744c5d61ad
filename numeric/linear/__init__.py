"""The linear model: least squares, its tests and predictions, Box–Cox, and the Bayesian posterior."""
