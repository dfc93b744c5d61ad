"""Checks of a fit: influential rows, collinear columns and correlated residuals."""
