"""A line of progress on the terminal, for jobs that turn out to be long."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from time import monotonic
from typing import TypeVar

T = TypeVar("T")

QUIET_SECONDS = 1.0


@contextmanager
def status(job: str) -> Iterator[Callable[[str], None]]:
    """Yield a function that shows how far the job has come. The line is wiped at the end."""
    on_terminal = sys.stderr is not None and sys.stderr.isatty()
    due, width = monotonic() + QUIET_SECONDS, 0

    def show(text: str) -> None:
        nonlocal due, width
        if on_terminal and monotonic() >= due:
            line = f"{job}: {text}".ljust(width)
            print("\r" + line, end="", file=sys.stderr, flush=True)
            due, width = monotonic() + 0.2, len(line)

    try:
        yield show
    finally:
        if width:
            print("\r" + " " * width + "\r", end="", file=sys.stderr, flush=True)


def progress(steps: Sequence[T], job: str) -> Iterator[T]:
    with status(job) as show:
        for done, step in enumerate(steps):
            show(f"{done / len(steps):.0%}")
            yield step
