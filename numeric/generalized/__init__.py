"""Generalised linear models: their likelihoods, the fit, and separation."""
