"""Choosing columns by a criterion, and testing them afterwards."""
