"""Tests of a model against a larger one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from numeric.common.inputs import Indices, Matrix
from numeric.common.tables import Result, Table
from numeric.comparisons.groups import summarise
from numeric.errors import require
from numeric.generalized.fitting import GlmFit
from numeric.linear.inference import Test, chi_squared_test, f_test
from numeric.linear.least_squares import Fit, Model, require_least_squares

_SAME = 1e-12  # entries of a column are replicates if they differ by less than this share of its range


@dataclass(frozen=True, repr=False)
class Comparison(Result):
    """Two nested models, the smaller first, and the F test between them."""

    title: str
    models: tuple[str, str]
    df_resid: tuple[int, int]
    rss: tuple[float, float]
    ss: float  # their difference, found without cancellation
    notes: Sequence[str]

    @property
    def df(self) -> int:
        return self.df_resid[0] - self.df_resid[1]

    @property
    def test(self) -> Test:
        return f_test(self.title, self.ss, self.df, self.rss[1], self.df_resid[1])

    @property
    def f(self) -> float:
        return self.test.statistic

    @property
    def p_value(self) -> float:
        return self.test.p_value

    def table(self) -> Table:
        between = {"df": self.df, "SS": self.ss, "F": self.f, "p": self.p_value}
        columns = {"df_resid": self.df_resid, "SSE": self.rss} | {k: (np.nan, v) for k, v in between.items()}
        return Table(self.title, self.models, columns, self.notes)


def _require_nested(small: Model, large: Model) -> None:
    a, b = small.data, large.data
    require(
        np.array_equal(a.y, b.y),
        f"the fits must have the same y on the same rows; they have {len(a.y):,} and {len(b.y):,} complete rows",
    )
    ones = np.ones(len(a.y))
    require(np.array_equal(a.weigh(ones), b.weigh(ones)), "the fits must have the same weights")
    require(small.rank <= large.rank, "the smaller model must come first")
    # Whatever the small model can fit, its offset included, must leave no residual on the large one's columns.
    shift = np.subtract(*(np.zeros(len(a.y)) if data.offset is None else data.offset for data in (a, b)))

    def pairs() -> Iterator[tuple[Matrix, Matrix]]:
        for rows, Q in large.factor.q_blocks():
            yield Q, large.factor.data.weigh(np.column_stack([small.factor.coordinates(a.X[rows]), shift[rows]]), rows)

    within = sum(Q.T @ A for Q, A in pairs())
    whole, left = np.sum([[(A**2).sum(axis=0), ((A - Q @ within) ** 2).sum(axis=0)] for Q, A in pairs()], axis=0)
    require((left <= 1e-12 * whole).all(), "the first model is not nested in the second")


def nested_f(small: Fit, large: Fit) -> Comparison:
    """Test whether the larger model fits better than chance would allow. Theorem: ``f_of_nested_models``."""
    for fit in (small, large):
        require_least_squares(fit, "nested_f")
    _require_nested(small, large)
    gain = large.data.total((small.residuals - large.residuals) ** 2)  # Theorem: ``extra_sum_of_squares``
    df, rss = (small.df_resid, large.df_resid), (small.rss, large.rss)
    return Comparison("F test of nested models", ("smaller", "larger"), df, rss, gain, large.data.notes())


def likelihood_ratio(small: GlmFit, large: GlmFit) -> Test:
    """Test nested generalised linear models: the fall in deviance is near χ². Theorem: ``logistic_log_likelihood``."""
    alike = isinstance(small, GlmFit) and isinstance(large, GlmFit) and small.family is large.family
    require(alike, "likelihood_ratio takes two results of glm, of one family")
    _require_nested(small, large)
    return chi_squared_test("Likelihood-ratio test", max(small.deviance - large.deviance, 0), large.rank - small.rank)


def _replicates(X: Matrix) -> Indices:
    """Number the distinct rows. Rounding, as in orthogonal polynomials, does not make two rows distinct."""
    codes = np.zeros(len(X), dtype=np.intp)
    for column in X.T:
        values, position = np.unique(column, return_inverse=True)
        level = np.cumsum(np.diff(values, prepend=values[0]) > _SAME * np.ptp(values))
        codes = np.unique(codes * len(values) + level[position], return_inverse=True)[1]
    return codes


def lack_of_fit(fit: Fit, groups: Any = None) -> Comparison:
    """Test the model against one with a mean for each set of replicates: by default, each distinct row of X.

    `groups` has a label for each row of the input. Theorems: ``lack_of_fit_decomposition``, ``f_of_lack_of_fit``.
    """
    require_least_squares(fit, "lack_of_fit")
    data = fit.data.with_rows(fit.data.counted)
    codes = _replicates(data.X)
    if groups is not None:
        given = fit.data.codes(groups, "groups")[0][fit.data.counted]
        require(given.min() >= 0, "a row of the fit has no group")
        finer = _replicates(np.column_stack([given, codes]))
        require(finer.max() + 1 == len(np.unique(given)), "the rows of a group must be equal in every column of X")
        codes = finer
    count = int(codes.max()) + 1
    require(count < fit.n, "no row of X is repeated, so there is no pure error to test against")
    require(count > fit.rank, "the model already has a mean for each distinct row, so it cannot lack fit")
    cells = summarise(fit.residuals[fit.data.counted], codes, data.weights)
    df, rss = (fit.df_resid, fit.n - count), (fit.rss, cells.within_ss)
    lack = float(cells.sizes @ cells.means**2)
    return Comparison("Lack-of-fit test", ("model", "pure error"), df, rss, lack, fit.data.notes())
