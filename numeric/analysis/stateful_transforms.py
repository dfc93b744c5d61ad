"""What a formula learns from the rows fitted, such as a mean or a factor's levels, and reuses on new rows.

An expression is always evaluated in the same order, so what it has learnt is a plain list.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

T = TypeVar("T")

_current: ContextVar[tuple[list[Any], Iterator[Any]]] = ContextVar("learning")


@contextmanager
def remembering(memory: list[Any]) -> Iterator[None]:
    """Within this block `learnt` fills an empty memory, and reads a full one back."""
    token = _current.set((memory, iter(memory.copy())))
    try:
        yield
    finally:
        _current.reset(token)


def learnt(compute: Callable[[], T]) -> T:
    """Compute a value from the rows fitted or, on new rows, return the one that was computed then."""
    memory, known = _current.get()
    for value in known:
        return value
    memory.append(compute())
    return memory[-1]
