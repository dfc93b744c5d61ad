"""Comparing means and models: t tests, the analysis of variance, variance components and power."""
