"""The exact value of a formula at given data, and how far from it a sound computation in floating point may be.

A backward-stable algorithm is exact for data of which each column is off by a small share u of its length. So the
formula is evaluated again at such data, and a result may be off by as much as that moves it. The formula typed as it
is written need not be backward stable: to allow for that too, the result of each of its operations is moved as well.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from derivations.instances import Instance, NoValueError
from derivations.instances.budget import STEPS, Budget
from derivations.instances.evaluation import Places, Valuation
from derivations.instances.matrices import Matrix
from derivations.terms import Context, Term
from derivations.terms.keywords import Array, as_matrix, measured
from derivations.terms.term import parts_of
from derivations.testing.tolerances import EPS

DIRECTIONS = 3  # one alone may happen to leave the formula almost where it was
#: Operations that do not round.
_COPIES = frozenset({"name", "neg", "transpose", "entry", "row", "column", "part", "block", "diag", "vector", "vec"})
_COPIES |= {"unvec", "cases", "where", "abs", "max", "min", "largest", "sign", "indicator"}
_JUMPING = frozenset({"rank", "pinv"})  # at a singular matrix
_DATA = frozenset({"sym", "random"})
_as_fractions = np.frompyfunc(Fraction, 1, 1)


class Point:
    """Exact values for the symbols of a context, at which its terms are evaluated."""

    def __init__(self, context: Context, instance: Instance, scope: Valuation | None = None) -> None:
        self.context, self.instance = context, instance
        self.scope = scope or Valuation(instance, context, Budget())
        self.scope.budget = Budget(100 * STEPS)

    @staticmethod
    def of(context: Context, values: Mapping[Term, Any]) -> Point:
        """The point of these very floats."""
        tables = {symbol: as_matrix(symbol, value) for symbol, value in values.items()}
        return Point(context, Instance.of(measured(tables, {}), {s.data: table for s, table in tables.items()}))

    def exact(self, term: Term) -> Array:
        """A matrix for each place of the free indices. It raises `NoValueError` where the term has no value."""
        return _values(self.scope, term)

    @cached_property
    def share(self) -> float:
        """The u above, as `tolerances.backward_error` has it for the largest matrix."""
        return (300 + max((len(value) * len(value[0]) for value in self.instance.values.values()), default=0)) * EPS

    def allowance(
        self,
        terms: Sequence[Term],
        then: Callable[..., Any] = np.asarray,
        *,
        stable: bool = True,
        share: float | None = None,
    ) -> tuple[Array, Array]:
        """What `then` makes of the exact values of the terms, flattened, and the error allowed in each entry.

        Without `stable`, the computation may be as unstable as the formula is when it is followed as written.
        """
        u, rng = share or self.share, np.random.default_rng(0)
        scopes = [self.scope, *(_Moved(self.scope, u, rng, stable) for _ in range(DIRECTIONS))]
        exact, *moved = (np.ravel(then(*(np.squeeze(_values(scope, t)) for t in terms))) for scope in scopes)
        return exact, np.abs(np.array(moved) - exact).max(axis=0) + u * np.abs(exact)


def _values(scope: Valuation, term: Term) -> Array:
    try:
        return np.array([scope.value(term, at) for at in scope.places(term)], dtype=float)
    except (OverflowError, TypeError) as error:  # beyond floating point, or not a number
        raise NoValueError from error


class _Moved(Valuation):
    """Evaluates with the data moved at random, and unless `stable`, with the result of each operation moved too."""

    def __init__(self, exact: Valuation, u: float, rng: np.random.Generator, stable: bool) -> None:
        super().__init__(exact.instance, exact.context, exact.budget)
        self.exact, self.u, self.rng, self.stable = exact, u, rng, stable
        self.moved: dict[tuple[Any, ...], Matrix] = {}

    def value(self, term: Term, at: Places) -> Matrix:
        key = (term, *(at[i] for i in term.indices))
        if key not in self.moved:
            self.moved[key] = self._value(term, at)
        return self.moved[key]

    def _value(self, term: Term, at: Places) -> Matrix:
        if not any(part.op in _DATA for part in parts_of(term)):  # as are the conditions on indices
            return self.exact.value(term, at)
        if term.op in _JUMPING and self._is_singular(term.args[0], at):
            found = self.exact.value(term, at)
            return self._move(found, 100 * self.u) if term.op == "pinv" else found
        found = super().value(term, at)
        if term.op in _DATA:
            return self._move(found, self.u, keep_zeros=not self.stable)
        return found if self.stable or term.op in _COPIES else self._move(found, self.u)

    def _is_singular(self, term: Term, at: Places) -> bool:
        matrix = np.array(self.exact.value(term, at), dtype=float)
        return bool(np.linalg.matrix_rank(matrix) < min(matrix.shape))

    def _move(self, value: Matrix, u: float, keep_zeros: bool = False) -> Matrix:
        table = np.array(value, dtype=float)
        change = u * np.linalg.norm(table, axis=0) * self.rng.uniform(-1, 1, table.shape)
        if np.array_equal(table, table.T):
            change = (change + change.T) / 2
        return list(_as_fractions(table + change * (table != 0 if keep_zeros else 1)).tolist())
