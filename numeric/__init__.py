"""The mathematics of regression in floating point."""
