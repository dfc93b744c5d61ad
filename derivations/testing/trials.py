"""An estimator on one problem: what it got, what is exact, and how far apart the two may be."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal
from weakref import WeakKeyDictionary

import numpy as np

from derivations.testing.adapters import BadAnswer, Estimator
from derivations.testing.cases import Domain
from derivations.testing.oracle import Solution, solve
from derivations.testing.problems import Array, Problem
from derivations.testing.tolerances import allowances


@dataclass(frozen=True)
class ArrayPair:
    """Two arrays that a law says are equal."""

    what: str
    got: Array
    expected: Array
    allowed: Array
    #: What to call the expected value.
    source: str = "exact"

    @cached_property
    def excess(self) -> Array:
        """The error of each entry as a multiple of what is allowed. A NaN where a number is due is infinitely wrong."""
        with np.errstate(all="ignore"):
            ratio = np.abs(self.got - self.expected) / self.allowed
        excused = (self.got == self.expected) | (self.allowed == np.inf)
        return np.where(excused, 0, np.where(np.isnan(ratio), np.inf, ratio))

    @property
    def holds(self) -> bool:
        return bool((self.excess <= 1).all())


@dataclass
class _Known:
    """What is known of a problem whatever the estimator, kept for as long as the problem is."""

    exact: Solution
    allowed: dict[float, dict[str, Array]] = field(default_factory=dict)


_KNOWN: WeakKeyDictionary[Problem, _Known] = WeakKeyDictionary()


class Trial:
    def __init__(self, estimator: Estimator, domain: Domain, problem: Problem) -> None:
        self.estimator, self.domain, self.problem = estimator, domain, problem
        #: Copies of the data, which the estimator gets and might change.
        self.inputs = self.fresh_inputs()

    def fresh_inputs(self, order: Literal["C", "F"] = "C") -> dict[str, Any]:
        return {
            name: value.copy(order) if isinstance(value, np.ndarray) else value
            for name, value in self.problem.arguments.items()
        }

    @cached_property
    def _answer(self) -> dict[str, Array] | BadAnswer:
        try:
            return {name: value.copy() for name, value in self.estimator(self.inputs).items()}
        except BadAnswer as error:
            return error

    def call(self) -> dict[str, Array]:
        """The estimator's results. It is called once, and BadAnswer is raised each time if that failed."""
        if isinstance(self._answer, BadAnswer):
            raise self._answer
        return self._answer

    @property
    def got(self) -> dict[str, Array]:
        return self.call()

    def changed_inputs(self) -> bool:
        """Whether the call altered the data that it was given."""
        return self._answer is not None and not all(
            np.array_equal(self.inputs[name], value) for name, value in self.problem.arguments.items()
        )

    @property
    def exact(self) -> Solution:
        if self.problem not in _KNOWN:
            _KNOWN[self.problem] = _Known(solve(self.problem))
        return _KNOWN[self.problem].exact

    @property
    def allowed(self) -> dict[str, Array]:
        exact, tol = self.exact, self.estimator.tol
        known = _KNOWN[self.problem].allowed
        if tol not in known:
            known[tol] = allowances(self.problem, exact, tol)
        return known[tol]

    @property
    def identified(self) -> bool:
        """Whether the data determine the coefficients."""
        return self.exact.rank == self.problem.p

    @property
    def coef(self) -> Array:
        """The estimator's coefficients; with deficient rank, NaN marks an aliased column and counts as 0."""
        coef = self.got["coef"]
        return coef if self.identified else np.where(np.isnan(coef), 0, coef)

    def on(self, problem: Problem) -> Trial | None:
        """The same estimator on other data, if it can fairly be asked to fit them."""
        return Trial(self.estimator, self.domain, problem) if self.domain.admits(problem) else None
