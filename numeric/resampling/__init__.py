"""The bootstrap, permutation tests and cross-validation."""
