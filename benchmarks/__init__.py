"""Timings against peers. `python -m benchmarks [NAME]...` runs them."""
