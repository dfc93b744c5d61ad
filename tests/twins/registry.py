"""The decorators that join a function of `numeric` to a theorem, or to a law that a simulation checks."""

from collections.abc import Callable
from typing import NamedTuple

from hypothesis.strategies import SearchStrategy


class Twin(NamedTuple):
    """`test(at, *data)` compares `function` with `at(symbol=value, ...)`, a `Point` of the theorem."""

    theorem: str
    function: Callable
    data: SearchStrategy
    test: Callable


class Law(NamedTuple):
    """`trial(rng)` calls `function` on random data, and says whether each of some events of this chance happened."""

    function: Callable
    chance: float
    trial: Callable


def twin(theorem, function, data):
    return lambda test: Twin(theorem, function, data, test)


def law(function, chance):
    return lambda trial: Law(function, chance, trial)
