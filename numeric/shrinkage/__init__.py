"""Ridge, the lasso and principal components, and the choice of how much to shrink."""
