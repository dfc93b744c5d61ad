"""A data set together with the estimator that it is meant for."""

from __future__ import annotations

import textwrap
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from derivations.errors import InputError

Array = NDArray[np.floating[Any]]

#: Each kind of estimator, and the keyword that it takes besides X and y.
KEYWORD = {"ols": None, "wls": "weights", "gls": "V", "ridge": "lam", "lasso": "lam", "logistic": None}
LEAST_SQUARES = ("ols", "wls", "gls")
ITERATIVE = ("lasso", "logistic")


def require_kind(like: str) -> None:
    if like not in KEYWORD:
        raise InputError(f"like must be one of {', '.join(KEYWORD)}, not {like!r}")


@dataclass(frozen=True, eq=False)
class Problem:
    """What an estimator is asked to fit.

    With ``intercept``, the first column of X is a column of ones that is not penalised.
    """

    like: str
    X: Array
    y: Array
    weights: Array | None = None
    V: Array | None = None
    lam: float = 0.0
    intercept: bool = False

    @property
    def n(self) -> int:
        return self.X.shape[0]

    @property
    def p(self) -> int:
        return self.X.shape[1]

    @property
    def arguments(self) -> dict[str, Any]:
        """X, y and the keyword of this kind of estimator, by name."""
        return {name: getattr(self, name) for name in ("X", "y", KEYWORD[self.like]) if name}

    @property
    def row_weights(self) -> Array:
        return np.ones(self.n) if self.weights is None else self.weights

    @property
    def observations(self) -> int:
        """The number of rows of positive weight."""
        return int(np.count_nonzero(self.row_weights))

    @property
    def penalties(self) -> Array:
        """The penalty on each coefficient."""
        return np.where(np.arange(self.p) < self.intercept, 0.0, self.lam)

    @cached_property
    def whitened(self) -> tuple[Array, Array]:
        """X and y of the problem without weights or correlation that has the same solution."""
        both = np.column_stack([self.X, self.y]) * np.sqrt(self.row_weights)[:, None]
        if self.V is not None:
            both = np.linalg.solve(np.linalg.cholesky(self.V), both)
        return both[:, :-1], both[:, -1]

    @cached_property
    def singular_values(self) -> Array:
        """Those of the whitened design, which for ridge has the rows √lam·I below it."""
        X = self.whitened[0]
        if self.like == "ridge":
            X = np.vstack([X, np.diag(np.sqrt(self.penalties))])
        return np.linalg.svd(X, compute_uv=False)

    @cached_property
    def condition(self) -> float:
        largest, smallest = self.singular_values[[0, -1]]
        return float(largest / smallest) if smallest > 0 else np.inf

    @cached_property
    def covariance_condition(self) -> float:
        """The condition number of V, infinite unless V is positive definite."""
        if self.V is None:
            return 1.0
        smallest, largest = np.linalg.eigvalsh(self.V)[[0, -1]]
        return float(largest / smallest) if smallest > 0 else np.inf

    def but(self, **changes: Any) -> Problem:
        return replace(self, **changes)

    def rows(self, index: NDArray[np.intp]) -> Problem:
        """The problem on these rows, in this order."""
        return self.but(
            X=self.X[index],
            y=self.y[index],
            weights=None if self.weights is None else self.weights[index],
            V=None if self.V is None else self.V[np.ix_(index, index)],
        )

    def code(self) -> str:
        """Python that rebuilds the data bit for bit, given ``import numpy as np``."""
        lines = (f"{name} = {_literal(value)}" for name, value in self.arguments.items())
        return "\n".join(textwrap.fill(line, 110, subsequent_indent="    ", break_on_hyphens=False) for line in lines)


def _literal(value: Array | float) -> str:
    if not isinstance(value, np.ndarray):
        return repr(float(value))
    table = value.reshape(len(value), -1)
    if len(value) > 3 and value.ndim == 2 and np.array_equal(value, np.eye(len(value))):
        return f"np.eye({len(value)})"
    starts = np.flatnonzero(np.r_[True, (table[1:] != table[:-1]).any(axis=1)])
    if len(value) > 2 * len(starts) + 8:
        return f"np.repeat({value[starts].tolist()}, {np.diff(starts, append=len(value)).tolist()}, axis=0)"
    return f"np.array({value.tolist()})"
