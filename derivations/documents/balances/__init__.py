"""Checks that need no proof: whether the units of a step, and its sizes, agree with those of the formulas round it."""
