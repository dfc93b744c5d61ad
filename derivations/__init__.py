"""The mathematics of regression, exactly."""
