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

from numeric.common.arguments import as_generator
from numeric.common.inputs import Indices, Mask, Matrix, Seed, Vector, blocks
from numeric.common.progress import progress
from numeric.common.tables import Result, Table
from numeric.common.threads import threads_for
from numeric.diagnostics.influence import influence
from numeric.errors import require, require_choice, require_count, require_probability
from numeric.linear.inference import ratio, t_critical
from numeric.linear.least_squares import Fit, fit_data, require_least_squares
from numeric.linear.prediction import estimable

_DRAWN = 2**19  # row numbers that are drawn at a time
_COUNTED = 2**15  # and that are counted at a time, within the cache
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
        """The values of each coefficient in the draws that determine it, sorted."""
        return [
            np.sort(b[known]) if known.sum() > 1 else np.full(2, np.nan)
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
        limits = np.array(
            [np.interp(q * (len(b) - 1), np.arange(len(b)), b) for b, q in zip(self._samples, shares, strict=True)]
        )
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
    counts = np.zeros(draws * n)
    np.add.at(counts, (indices + n * np.arange(draws)[:, None]).ravel(), 1.0)
    return counts.reshape(draws, n)


def _normal_equations(Q: Matrix, e: Vector) -> Callable[[Indices], Matrix]:
    """Return a function that gives QᵀC[Q e], where C is the diagonal of a draw's counts. Draws are the last axis."""
    n, p = Q.shape

    def by_blocks(counts: Vector) -> Matrix:
        gram = sum((Q[rows].T * counts[rows]) @ Q[rows] for rows in blocks(n))
        return np.column_stack([gram, (counts * e) @ Q])

    if n * p * (p + 1) > 2 * _MOST_PRODUCTS:
        return lambda indices: np.dstack([by_blocks(counts) for counts in _counts(indices)])
    joint = np.vstack([Q.T, e])
    i, j = np.triu_indices(p, m=p + 1)
    place = np.zeros((p, p + 1), dtype=np.intp)
    place[i, j] = np.arange(len(i))
    products = joint[i] * joint[j]
    return lambda indices: (products @ _counts(indices).T)[place]


def _solve_all(A: Matrix) -> Matrix:
    """Solve positive definite systems [A b] together, from their upper triangles. A small pivot gives NaN."""
    for j in range(len(A)):
        row = A[j, j + 1 :] / np.where(A[j, j] > _SMALL_PIVOT, A[j, j], np.nan)
        A[j + 1 :, j + 1 :] -= A[j, j + 1 : -1, None] * row
        A[j, j + 1 :] = row
    for j in range(len(A) - 1, 0, -1):
        A[:j, -1] -= A[:j, j] * A[j, -1]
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
    given, generator = None if indices is None else _checked(indices, n), as_generator(rng)
    Q, e = factor.q()[counted], fit.pearson_residuals[counted]
    equations = _normal_equations(Q, e) if method == "pairs" else None

    coef = np.empty((draws if given is None else len(given), len(fit.coef)))
    determined = np.tile(~fit.aliased, (len(coef), 1))
    with threads_for(fit.rank):
        for batch in progress(list(blocks(len(coef), _DRAWN // max(n, fit.rank**2) + 1)), "bootstrap"):
            rows = generator.integers(n, size=(len(coef[batch]), n)) if given is None else given[batch]
            if equations is None:
                change = e[rows] @ Q
            else:
                change = _solve_all(np.dstack([equations(rows[few]) for few in blocks(len(rows), _COUNTED // n + 1)]))
            coef[batch] = fit.coef + factor.spread(change @ factor.root.T)
            for i in np.flatnonzero(np.isnan(change[:, 0])):
                coef[batch.start + i], determined[batch.start + i] = _refit(fit, rows[i])
    return Bootstrap(fit, method, coef, determined)


def _refit(fit: Fit, rows: Indices) -> tuple[Vector, Mask]:
    """Return the coefficients for these rows, and which of them the rows determine."""
    data = fit.data.with_rows(fit.data.counted).with_columns(fit.factor.kept)
    drawn = fit_data(data.with_rows(rows))
    known = estimable(drawn.factor, np.diag(np.abs(data.X).max(axis=0)))
    return fit.factor.spread(drawn.coef), fit.factor.spread(known.astype(float), 0) > 0
