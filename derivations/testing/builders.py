"""Data with promised properties, built from a supply of integers and never by rejection.

Hypothesis supplies the integers for `strategies`, and a seeded generator for `cases`. The nearer to zero
they are, the simpler the data.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from derivations.errors import InputError
from derivations.testing.problems import Array
from derivations.testing.rational import Rational

MAX_CONDITION = 1e15


class Supply(Protocol):
    def __call__(self, low: int, high: int, count: int, /) -> NDArray[np.int64]:
        """Return ``count`` integers from ``low`` to ``high``, both included."""


@dataclass(frozen=True)
class DesignSpec:
    """The properties that a design matrix is to have: `strategies.designs` describes them."""

    rank: int | None = None
    condition: float | None = None
    intercept: bool = False
    dummies: int = 0
    repeated_rows: bool = False
    high_leverage: bool = False
    scales: bool = False
    offsets: bool = False

    def __post_init__(self) -> None:
        if self.condition is not None:
            require_condition(self.condition)
            if self.dummies or self.scales or self.offsets:
                raise InputError("dummies, scales and offsets decide the condition number, so it cannot be chosen too")
        if self.offsets and not self.intercept:
            raise InputError("offsets need intercept=True, or they could change the rank")
        if self.dummies < 0:
            raise InputError("dummies is a number of columns, and cannot be negative")
        if self.rank is not None and self.rank < self.least_rank:
            raise InputError(f"these options need a rank of at least {self.least_rank}")

    @property
    def least_rank(self) -> int:
        fixed = self.intercept + self.dummies + (self.high_leverage or self.offsets)
        return max(fixed, 2 if (self.condition or 1) > 1 else 1)

    def least_rows(self, rank: int) -> int:
        return rank + self.repeated_rows + self.high_leverage

    def require_size(self, n: int, p: int) -> None:
        rank = self.rank or p
        if p < max(rank, self.least_rank):
            raise InputError(f"these options need at least {max(rank, self.least_rank)} columns")
        if n < self.least_rows(rank):
            raise InputError(f"these options need at least {self.least_rows(rank)} rows")

    def build(self, supply: Supply, n: int, p: int) -> Array:
        self.require_size(n, p)
        rank, fixed = self.rank or p, self.intercept + self.dummies
        spare = n - self.least_rows(rank)
        copies = 1 + int(supply(0, spare // 2, 1)[0]) if self.repeated_rows else 0
        X = self._independent_columns(supply, n - copies - self.high_leverage, rank)
        order = np.r_[np.arange(len(X)), supply(0, len(X) - 1, copies)]
        if self.high_leverage:
            # A row's leverage is at least its share of any column's sum of squares.
            far = np.r_[X[0, :-1], 10 * np.ceil(np.linalg.norm(X[order, -1]))]
            order, X = np.r_[order, len(X)], np.vstack([X, far])
        if self.offsets:
            X[:, fixed:] += 10.0 ** supply(3, 6, rank - fixed)
        X = np.hstack([X, X @ supply(-2, 2, rank * (p - rank)).reshape(rank, p - rank)])
        if self.scales:
            X[:, fixed:] *= 2.0 ** supply(-20, 20, p - fixed)  # powers of two keep dependent columns dependent
        if self.condition is not None:
            X = self._conditioned(X, order, rank, self.condition)
        return X[order]

    def _independent_columns(self, supply: Supply, n: int, p: int) -> Array:
        X = np.ones((n, p))
        fixed = self.intercept + self.dummies
        if self.dummies:
            present = np.arange(1 - self.intercept, self.dummies + 1)
            levels = np.r_[present, supply(0, self.dummies, n - len(present))]
            X[:, int(self.intercept) : fixed] = levels[:, None] == np.arange(1, self.dummies + 1)
        X[:, fixed:] = supply(-9, 9, n * (p - fixed)).reshape(n, p - fixed)
        for j in range(fixed, p):
            # Push the column out of the span of those before it, along the axis that is furthest from that span.
            Q = np.linalg.qr(X[:, :j])[0]
            row = np.argmin((Q**2).sum(axis=1).round(9))
            while np.linalg.norm(X[:, j] - Q @ (Q.T @ X[:, j])) < 0.5:
                X[row, j] += 1
        return X

    def _conditioned(self, X: Array, order: NDArray[np.int64], rank: int, condition: float) -> Array:
        """Mix the columns so that the singular values of X[order] fall evenly from √n to √n / condition."""
        first = int(self.intercept)
        # The columns besides the intercept span the whole range, so that centring them does not mend the condition.
        wanted = np.sqrt(len(order)) * np.geomspace(1 / condition, 1, rank - first)[::-1]
        if not len(wanted):
            return X * (np.arange(X.shape[1]) == 0)
        free = X[:, first:] - first * X[order, first:].mean(axis=0)
        _, values, Vt = np.linalg.svd(free[order], full_matrices=False)
        Vt = Vt[: len(wanted)]
        return np.hstack([X[:, :first], (free @ Vt.T * (wanted / values[: len(wanted)])) @ Vt])


def require_condition(condition: float) -> None:
    if not 1 <= condition <= MAX_CONDITION:
        raise InputError(f"the condition number must be from 1 to {MAX_CONDITION:g}, not {condition}")


def response(supply: Supply, X: Array, noise: bool = True, scales: bool = False, offsets: bool = False) -> Array:
    y = X @ supply(-5, 5, X.shape[1]) + (supply(-9, 9, len(X)) if noise else 0)
    if offsets:
        y = y + 10.0 ** supply(3, 9, 1)
    return y * 2.0 ** supply(-40, 40, 1) if scales else y


def weights(supply: Supply, X: Array, zeros: bool = False, scales: bool = False) -> Array:
    """Whole weights. Zeros leave the rank of X, and more rows than that, so long as a row can be spared."""
    w = supply(1, 5, len(X)).astype(float)
    if scales:
        w *= 2.0 ** supply(-15, 15, len(X))
    if zeros:
        spare = np.setdiff1d(np.arange(len(X)), _independent_rows(X))[1:]
        if len(spare):
            w[spare[supply(0, len(spare) - 1, 1 + len(spare) // 2)]] = 0
    return w


def covariance(supply: Supply, n: int, condition: float | None = None) -> Array:
    root = supply(-2, 2, n * n).reshape(n, n)
    V = root @ root.T + np.diag(supply(1, 5, n).astype(float))
    if condition is None:
        return V
    vectors = np.linalg.eigh(V)[1]
    V = (vectors * np.geomspace(1, condition, n)) @ vectors.T
    return (V + V.T) / 2


def ar1_covariance(supply: Supply, n: int, rho: float | None = None) -> Array:
    rho = int(supply(-15, 15, 1)[0]) / 16 if rho is None else rho
    return float(rho) ** np.abs(np.subtract.outer(np.arange(n), np.arange(n)))


def overlapping(X: Array, y: Array) -> tuple[Array, Array]:
    """Add rows so that no hyperplane separates the classes: a basis of the rows then occurs in both."""
    basis = _independent_rows(X)
    return np.vstack([X, X[basis]]), np.r_[y, 1 - y[basis]]


def _independent_rows(X: Array) -> list[int]:
    return Rational.of(X.T).independent_columns()
