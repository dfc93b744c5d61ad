"""Terms are many and long-lived, so at Python's default the collection of garbage takes a quarter of the time."""

import gc

SELDOM = 400_000  # allocations between collections


def collect_seldom() -> tuple[int, int, int]:
    """Returns the thresholds as they were."""
    before = gc.get_threshold()
    gc.set_threshold(SELDOM)
    return before
