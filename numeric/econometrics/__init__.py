"""When the errors are not as least squares assumes: GLS, sandwich covariances and instruments."""
