"""Ordinary and weighted least squares."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from numeric.algorithms.qr import Factorisation, factorise
from numeric.algorithms.refinement import solve
from numeric.common.inputs import Data, Indices, Vector, prepare
from numeric.errors import require_result
from numeric.linear.inference import Estimates, Test, f_test, ratio


@dataclass(frozen=True, repr=False)
class Model(Estimates):
    """What linear and generalised linear fits share. Values by row cover the complete rows, as in R."""

    data: Data
    factor: Factorisation
    intercept: bool
    fitted: Vector
    residuals: Vector  # y − fitted

    @property
    def n(self) -> int:
        return self.data.n

    @property
    def rank(self) -> int:
        return len(self.factor.kept)

    @cached_property
    def implicit_intercept(self) -> list[int]:
        """The columns that add up to the intercept, as a full set of dummies does, where it has none of its own."""
        factor = self.factor
        if not self.intercept or self.data.constant_column() in factor.kept.tolist() or not factor.spans_constant():
            return []
        return [int(j) for j in factor.kept[factor.constant_combination() != 0]]

    @property
    def df_resid(self) -> int:
        return self.n - self.rank

    @property
    def rows(self) -> Indices:
        """The positions in the input of the complete rows."""
        return self.data.rows

    @property
    def labels(self) -> Any:
        return self.data.labels

    @property
    def missing(self) -> int:
        return self.data.missing

    @property
    def pearson_residuals(self) -> Vector:
        """The residuals, each scaled to the variance of a row of weight 1."""
        return self.data.weigh(self.residuals)

    @property
    def loglik(self) -> float:
        raise NotImplementedError

    @property
    def parameters(self) -> int:
        return self.rank

    @property
    def aic(self) -> float:
        return -2 * self.loglik + 2 * self.parameters

    @property
    def bic(self) -> float:
        return -2 * self.loglik + float(np.log(self.n)) * self.parameters

    def notes(self) -> list[str]:
        return super().notes() + self.data.notes()


def normal_loglik(rss: Any, n: int) -> Any:
    """The log-likelihood at σ̂² = SSE/n. Theorem: ``maximised_log_likelihood``."""
    with np.errstate(divide="ignore"):
        return -n / 2 * (np.log(2 * np.pi * rss / n) + 1)


@dataclass(frozen=True, repr=False)
class LinearFit(Model):
    """What fits with one error variance share."""

    rss: float
    sigma2: float  # SSE/(n − p). Theorem: ``sigma2_unbiased``

    @property
    def sigma(self) -> float:
        return float(np.sqrt(self.sigma2))


@dataclass(frozen=True, repr=False)
class Fit(LinearFit):
    """A least-squares fit."""

    def _explained(self, y: Vector) -> float:
        """The sum of squares of y − ê: about the mean if there is an intercept, and otherwise about zero."""
        if self.rank <= self.intercept:
            return 0.0
        if not self.intercept:
            return self.data.squares(y - self.residuals)
        centred = self.data.centred(y)
        return self.data.squares(self.data.centred(centred - self.residuals)) if centred.any() else np.nan

    @cached_property
    def explained_ss(self) -> float:
        """What the columns explain, beyond any intercept and offset. Theorem: ``sum_of_squares_decomposition``."""
        return self._explained(self.data.target)

    @property
    def r2(self) -> float:
        """The share of the variation that is in the fitted values, any offset included. Theorem: ``r_squared``."""
        explained = self.explained_ss if self.data.offset is None else self._explained(self.data.y)
        return float(ratio(explained, explained + self.rss))

    @property
    def adj_r2(self) -> float:
        """Theorem: ``adjusted_r_squared``."""
        return 1 - (1 - self.r2) * (self.n - self.intercept) / self.df_resid if self.df_resid else np.nan

    @property
    def f_test(self) -> Test:
        """The test that every coefficient but the intercept is 0. Theorem: ``f_of_r_squared``."""
        return f_test("Overall F test", self.explained_ss, max(self.rank - self.intercept, 0), self.rss, self.df_resid)

    @property
    def loglik(self) -> float:
        w = self.data.weights
        return float(normal_loglik(self.rss, self.n) + (0 if w is None else np.log(w[w > 0]).sum() / 2))

    @property
    def parameters(self) -> int:
        return self.rank + 1  # σ² counts

    def notes(self) -> list[str]:
        f, about = self.f_test, "" if self.intercept else " (about zero)"
        return [
            f"n = {self.n:,}, σ̂ = {self.sigma:.5g} on {self.df_resid:,} df, "
            f"R²{about} = {self.r2:.4f}, adjusted {self.adj_r2:.4f}",
            *([f"F({f.df[0]}, {f.df[1]}) = {f.statistic:.5g}, p = {f.p_value:.3g}"] if min(f.df) else []),
            *super().notes(),
        ]


def require_least_squares(fit: object, function: str) -> None:
    require_result(function, fit, Fit, "ols or wls")


def require_model(fit: object, function: str) -> None:
    require_result(function, fit, Model, "ols, wls or glm")


def fit_data(data: Data, intercept: bool | None = None) -> Fit:
    factor = factorise(data)
    coef, residuals = solve(factor)
    df = data.n - len(coef)
    if df == 0:
        residuals[data.counted] = 0
    rss = data.squares(residuals)
    sigma2 = rss / df if df else np.nan
    return Fit(
        title="Least squares" if data.weights is None else "Weighted least squares",
        names=data.names,
        coef=factor.spread(coef),
        cov_root=factor.spread(np.sqrt(sigma2) * factor.root.T).T,  # Theorem: ``variance_of_ols``
        df_test=df,
        data=data,
        factor=factor,
        intercept=factor.spans_constant() if intercept is None else bool(intercept),
        fitted=data.y - residuals,
        residuals=residuals,
        rss=rss,
        sigma2=sigma2,
    )


def ols(
    X: ArrayLike,
    y: ArrayLike,
    *,
    weights: ArrayLike | None = None,
    offset: ArrayLike | None = None,
    intercept: bool | None = None,
    names: Sequence[str] | None = None,
) -> Fit:
    """Minimise Σ wᵢ(yᵢ − offsetᵢ − xᵢᵀβ)², for X as given: no column is added.

    Rows with a missing value are dropped and counted, and a column that depends on those before it gets NaN.
    R² and F are taken about the mean if the columns span a constant, unless `intercept` says otherwise.
    Theorem: ``ols_closed_form``.

    >>> ols([[1, 0], [1, 1], [1, 2]], [1, 2, 6]).coef
    array([0.5, 2.5])
    """
    return fit_data(prepare(X, y, weights, offset, names), intercept)


def wls(X: ArrayLike, y: ArrayLike, weights: ArrayLike) -> Fit:
    """Fit with Var(εᵢ) = σ²/wᵢ. Weight 0 takes a row out of n and the degrees of freedom.

    Theorem: ``wls_closed_form``.
    """
    return ols(X, y, weights=weights)
