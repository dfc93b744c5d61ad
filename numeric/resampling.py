"""The bootstrap of a least-squares fit.

Each draw is solved as a change to the fit, in the coordinates where the design is orthonormal. There the normal
equations of a draw are close to the identity, so they are quick to solve and lose no digits.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from numeric.arguments import require_count
from numeric.diagnostics import influence
from numeric.errors import require, require_choice, require_probability
from numeric.inference import ratio, t_critical
from numeric.inputs import Indices, Mask, Matrix, Seed, Vector, blocks
from numeric.least_squares import Fit, fit_data, require_least_squares
from numeric.prediction import _estimable as estimable
from numeric.progress import progress
from numeric.tables import Result, Table

_BATCH = 2**15  # numbers that are handled at a time
_MOST_PRODUCTS = 2**21  # up to here, the products of each row's entries are kept for all the draws
_SMALL_PIVOT = 1e-3  # such a draw has nearly lost a direction, and is fitted from its rows


@dataclass(frozen=True, repr=False)
class Bootstrap(Result):
    """`coef` has a row for each draw, with NaN for a column that is aliased in it, as in R.

    A draw that misses a rare level does not determine some coefficients. Each summary leaves out those values.
    """

    fit: Fit
    method: str
    coef: Matrix
    determined: Mask

    @cached_property
    def _samples(self) -> list[Vector]:
        return [
            b[known] if known.sum() > 1 else np.full(2, np.nan)
            for b, known in zip(self.coef.T, self.determined.T, strict=True)
        ]

    @property
    def se(self) -> Vector:
        """Theorem: ``variance_of_residual_bootstrap``."""
        return np.array([b.std(ddof=1) for b in self._samples])

    @property
    def bias(self) -> Vector:
        """Theorem: ``mean_of_residual_bootstrap``."""
        return np.array([b.mean() for b in self._samples]) - self.fit.coef

    def _corrected(self, tails: Vector) -> Matrix:
        """Return Efron's shares for each coefficient, moved for bias and, by the jackknife, for skewness."""
        require(self.method == "pairs", "BCa intervals need the pairs bootstrap")
        change = np.nan_to_num(ratio(influence(self.fit).dfbeta, self.se))
        change -= change.mean(axis=0)
        acceleration = ratio((change**3).sum(axis=0), 6 * (change**2).sum(axis=0) ** 1.5)[:, None]
        below = [(1 + np.sign(at - b).mean()) / 2 for b, at in zip(self._samples, self.fit.coef, strict=True)]
        shift = special.ndtri(below)[:, None]
        z = shift + special.ndtri(tails)
        return special.ndtr(shift + ratio(z, 1 - acceleration * z))

    def confint(self, level: float = 0.95, kind: str = "percentile") -> Matrix:
        """Return a row (lower, upper) for each coefficient: "percentile", "basic", "normal" or "bca"."""
        require_probability("level", level)
        require_choice("kind", kind, "percentile", "basic", "normal", "bca")
        estimate, tails = self.fit.coef[:, None], np.array([1 - level, 1 + level]) / 2
        if kind == "normal":
            return estimate + t_critical(level, np.inf) * self.se[:, None] * np.array([-1, 1])
        shares = self._corrected(tails) if kind == "bca" else np.tile(tails, (len(estimate), 1))
        limits = np.array([np.quantile(b, np.nan_to_num(q)) for b, q in zip(self._samples, shares, strict=True)])
        limits[np.isnan(shares)] = np.nan
        return 2 * estimate - limits[:, ::-1] if kind == "basic" else limits

    def table(self) -> Table:
        lower, upper = self.confint().T
        columns = {"coef": self.fit.coef, "bias": self.bias, "se": self.se, "2.5%": lower, "97.5%": upper}
        notes = [f"{len(self.coef):,} draws; percentile intervals", *self.fit.data.notes()]
        if lost := (~self.determined & ~self.fit.aliased).any(axis=1).sum():
            notes.append(f"{lost:,} draws do not determine every coefficient, and count only for those that they do")
        return Table(f"{self.method.capitalize()} bootstrap", self.fit.names, columns, notes)


def _counts(indices: Indices) -> Matrix:
    """Return how often each draw takes each row."""
    draws, n = indices.shape
    flat = indices + n * np.arange(draws)[:, None]
    return np.bincount(flat.ravel(), minlength=draws * n).reshape(draws, n).astype(float)


def _normal_equations(Q: Matrix, e: Vector) -> Callable[[Indices], Matrix]:
    """Return a function that gives QᵀC[Q e] for each draw, where C is the diagonal of its counts."""
    (n, p), joint = Q.shape, np.column_stack([Q, e])
    if n * p * (p + 1) > _MOST_PRODUCTS:
        return lambda indices: np.array(
            [sum((Q[rows].T * c[rows]) @ joint[rows] for rows in blocks(n)) for c in _counts(indices)]
        )
    products = (Q[:, :, None] * joint[:, None, :]).reshape(n, -1)
    return lambda indices: (_counts(indices) @ products).reshape(-1, p, p + 1)


def _solve_all(systems: Matrix) -> Matrix:
    """Solve positive definite systems [A b] together, by Gauss–Jordan elimination. A small pivot gives NaN."""
    A = systems.transpose(1, 2, 0).copy()
    for j in range(len(A)):
        row = A[j, j + 1 :] / np.where(A[j, j] > _SMALL_PIVOT, A[j, j], np.nan)
        A[:, j + 1 :] -= A[:, j, None] * row
        A[j, j + 1 :] = row
    return A[:, -1].T


def _checked(indices: ArrayLike, n: int) -> Indices:
    rows = np.asarray(indices)
    require(
        rows.ndim == 2 and rows.shape[1] == n and len(rows), f"indices needs a row of {n:,} positions for each draw"
    )
    require(
        rows.dtype.kind in "iu" and rows.min() >= 0 and rows.max() < n, f"indices must be integers from 0 to {n - 1}"
    )
    return rows.astype(np.intp)


def bootstrap(
    fit: Fit, method: str = "pairs", draws: int = 2000, rng: Seed = None, *, indices: ArrayLike | None = None
) -> Bootstrap:
    """Refit to rows drawn with replacement ("pairs"), or to the fitted values plus drawn residuals ("residual").

    The first allows unequal variances. Residuals are drawn as they are, each scaled only by its weight. `indices`
    gives the draws instead, as positions among the rows that count. Theorem: ``variance_of_residual_bootstrap``.
    """
    require_least_squares(fit, "bootstrap")
    require_choice("method", method, "pairs", "residual")
    require_count("draws", draws)
    require(fit.rank and fit.df_resid, "the bootstrap needs a coefficient, and more rows than coefficients")
    n, factor, counted = fit.n, fit.factor, fit.data.counted
    given, generator = None if indices is None else _checked(indices, n), np.random.default_rng(rng)
    Q, e = factor.q()[counted], fit.pearson_residuals[counted]
    equations = _normal_equations(Q, e) if method == "pairs" else None

    coef = np.empty((draws if given is None else len(given), len(fit.coef)))
    determined = np.tile(~fit.aliased, (len(coef), 1))
    for batch in progress(list(blocks(len(coef), max(1, _BATCH // max(n, fit.rank**2 // 8)))), "bootstrap"):
        rows = generator.integers(n, size=(batch.stop - batch.start, n)) if given is None else given[batch]
        change = e[rows] @ Q if equations is None else _solve_all(equations(rows))
        coef[batch] = fit.coef + factor.spread(change @ factor.root.T)
        for i in np.flatnonzero(np.isnan(change[:, 0])):
            coef[batch.start + i], determined[batch.start + i] = _refit(fit, rows[i])
    return Bootstrap(fit, method, coef, determined)


def _refit(fit: Fit, rows: Indices) -> tuple[Vector, Mask]:
    """Return the coefficients for these rows, and which of them the rows determine."""
    data = fit.data.with_rows(fit.data.counted).with_columns(fit.factor.kept)
    drawn = fit_data(data.with_rows(rows))
    known = estimable(drawn.factor, np.diag(np.abs(data.X).max(axis=0)))
    return fit.factor.spread(drawn.coef), fit.factor.spread(known, 0) > 0
