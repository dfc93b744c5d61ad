"""Instrumental variables, by two-stage least squares."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from numeric.algorithms.qr import ALIASED, Factorisation, factorise, lengths, quick_triangle
from numeric.algorithms.refinement import solve
from numeric.common.inputs import Data, Matrix, as_matrix, column_names, prepare, shared_index
from numeric.errors import require
from numeric.linear.inference import Test, chi_squared_test, f_test, ratio
from numeric.linear.least_squares import LinearFit, fit_data


@dataclass(frozen=True, repr=False)
class IvFit(LinearFit):
    """A two-stage fit. `factor` is that of the projected columns PX, but the residuals are y − Xβ̂."""

    instruments: Factorisation
    endogenous: list[int]  # the columns of X that are not among the instruments

    @cached_property
    def first_stage(self) -> dict[str, Test]:
        """For each endogenous column, the F test of what the instruments add to the exogenous columns."""
        exogenous = self.data.with_columns([j for j in range(len(self.names)) if j not in self.endogenous])
        tests = {}
        for j in self.endogenous:
            small, large = (
                fit_data(replace(data, y=self.data.X[:, j], offset=None)) for data in (exogenous, self.instruments.data)
            )
            gain, name = self.data.total((small.residuals - large.residuals) ** 2), self.names[j]
            tests[name] = f_test(f"First stage of {name}", gain, large.rank - small.rank, large.rss, large.df_resid)
        return tests

    @cached_property
    def sargan(self) -> Test:
        """The test that spare instruments agree with the others: nêᵀPê/êᵀê is near χ². NaN if none is spare."""
        effects = self.instruments.effects_of(self.pearson_residuals)
        spare = len(self.instruments.kept) - self.rank
        statistic = self.n * float(ratio(effects @ effects, self.rss)) if spare else np.nan
        return chi_squared_test("Sargan test of the instruments", statistic, spare)

    @property
    def loglik(self) -> float:
        return np.nan  # the estimate maximises none

    def notes(self) -> list[str]:
        tests = [*self.first_stage.values(), *([self.sargan] if self.sargan.df[0] else [])]
        return [
            f"n = {self.n:,}, σ̂ = {self.sigma:.5g} on {self.df_resid:,} df",
            *(
                f"{test.name}: {'F' if test.df[1:] else 'χ²'}({', '.join(map(str, test.df))}) = {test.statistic:.5g}, "
                f"p = {test.p_value:.3g}"
                for test in tests
            ),
            *super().notes(),
        ]


def _absent_columns(X: Matrix, Z: Matrix) -> list[int]:
    """Return the columns of X that are not columns of Z. A few rows rule most pairs out."""
    few = slice(None, None, max(len(X) // 8, 1))
    alike = (X[few, :, None] == Z[few, None, :]).all(axis=0)
    return [j for j, row in enumerate(alike) if not any((X[:, j] == Z[:, k]).all() for k in row.nonzero()[0])]


def two_stage_data(data: Data, Z: Matrix) -> IvFit:
    """Z has the rows of `data`."""
    instruments = factorise(replace(data, X=Z, names=("",) * Z.shape[1], origin=None), quick_triangle)
    endogenous = _absent_columns(data.X, Z)
    projected, own = data.X.copy(order="F"), data.X[:, endogenous]
    weighted = data.weigh(own)
    effects = instruments.effects_of(weighted)
    first_stage = instruments.columns(Z) @ (instruments.root @ effects)
    first_stage[:, lengths(effects) <= ALIASED * np.abs(weighted).max(axis=0)] = 0  # nothing but rounding
    projected[:, endogenous] = first_stage

    factor = factorise(replace(data, X=projected), quick_triangle)
    if len(factor.kept) < len(data.names):
        lacking = len(factorise(data).kept) - len(factor.kept)
        require(
            not lacking,
            f"the model is not identified: it needs {lacking} more instrument{'s' * (lacking > 1)} related to "
            f"{', '.join(data.names[j] for j in endogenous)}; a column that is exogenous must be among them too",
        )
    kept_coef, residuals = solve(factor)
    residuals -= (own - first_stage) @ factor.spread(kept_coef, 0.0)[endogenous]
    df, rss = data.n - len(kept_coef), data.total(residuals**2)
    sigma2 = rss / df if df else np.nan
    return IvFit(
        title="Two-stage least squares" if data.weights is None else "Weighted two-stage least squares",
        names=data.names,
        coef=factor.spread(kept_coef),
        cov_root=factor.spread(np.sqrt(sigma2) * factor.root.T).T,
        df_test=df,
        data=data,
        factor=factor,
        intercept=factor.spans_constant(),
        fitted=data.y - residuals,
        residuals=residuals,
        rss=rss,
        sigma2=sigma2,
        instruments=instruments,
        endogenous=endogenous,
    )


def two_stage(
    X: ArrayLike, y: ArrayLike, Z: ArrayLike, *, weights: ArrayLike | None = None, names: Sequence[str] | None = None
) -> IvFit:
    """Return β̂ = (XᵀPX)⁻¹XᵀPy, where P projects on the instruments Z, with the covariance σ̂²(XᵀPX)⁻¹.

    Z includes the columns of X that are exogenous, such as the constant. σ̂² is ‖y − Xβ̂‖²/(n − p).
    Theorems: ``two_stage_closed_form``, ``two_stage_variance``.

    >>> two_stage([[1, 0], [1, 2], [1, 3], [1, 7]], [1, 2, 6, 9], [[1, 0], [1, 0], [1, 1], [1, 1]]).coef.round(9) + 0
    array([0. , 1.5])
    """
    shared_index(X, y, Z, weights)
    regressors, instruments = as_matrix(X), as_matrix(Z, "Z")
    n = len(regressors)
    require(len(instruments) == n, f"Z has {len(instruments):,} rows, but X has {n:,}")
    require(instruments.shape[1], "Z has no columns")
    if not np.isfinite(instruments).all():
        require(not np.isinf(instruments).any(), "Z has an infinite value")
        regressors = np.where(np.isnan(instruments).any(axis=1, keepdims=True), np.nan, regressors)
    data = prepare(regressors, y, weights, names=column_names(X) if names is None else names)
    if (index := shared_index(X, Z)) is not None:
        data = replace(data, labels=index[data.rows])
    return two_stage_data(data, np.array(instruments[data.rows] if data.missing else instruments, order="F"))
