"""The numerical work beneath the statistics: QR, refinement in extra precision, a search in one parameter."""
