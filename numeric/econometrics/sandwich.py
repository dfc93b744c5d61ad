"""Standard errors that allow for unequal variances, clusters or serial correlation, and a test of the first."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from numeric.algorithms.qr import factorise, triangle
from numeric.common.inputs import Indices, Matrix, blocks
from numeric.diagnostics.influence import leverage, slack
from numeric.errors import require, require_choice, require_count
from numeric.linear.inference import Estimates, Test, chi_squared_test, ratio
from numeric.linear.least_squares import Fit, Model, require_least_squares, require_model


@dataclass(frozen=True, repr=False)
class RobustEstimates(Estimates):
    """The coefficients of `fit`, with a sandwich covariance."""

    fit: Model
    kind: str
    lags: int | None = None  # of Newey–West errors

    def notes(self) -> list[str]:
        notes = [*super().notes(), *self.fit.data.notes()]
        if np.isnan(self.se[~self.aliased]).any():
            notes.append("a row has leverage 1, so these errors are not defined")
        return notes


def _sandwich(fit: Model, scores: Iterable[Matrix], kind: str, df: float, lags: int | None = None) -> RobustEstimates:
    """The filling is the Gram matrix of the rows of `scores`, which are in the coordinates of Q."""
    filling = np.zeros((0, fit.rank))  # a triangle with that Gram matrix
    for block in scores:
        filling = triangle(np.concatenate([filling.T, block.T], axis=1).T)  # stored by columns, as LAPACK wants it
    cov_root = fit.factor.spread(filling @ fit.factor.root.T).T
    return RobustEstimates(f"{fit.title}, {kind}", fit.names, fit.coef, cov_root, df, fit, kind, lags)


def robust(fit: Model, kind: str = "HC3") -> RobustEstimates:
    """Return the same coefficients with the sandwich covariance (XᵀX)⁻¹Xᵀdiag(ω)X(XᵀX)⁻¹.

    ωᵢ is êᵢ² for HC0, and that over (n − p)/n, 1 − hᵢ and (1 − hᵢ)² for HC1, HC2 and HC3.
    The last two are NaN if a row has leverage 1. Theorem: ``sandwich_variance_of_diagonal``.
    """
    require_model(fit, "robust")
    require_choice("kind", kind, "HC0", "HC1", "HC2", "HC3")
    root_omega = fit.pearson_residuals
    if kind == "HC1" or not fit.df_resid:
        root_omega = root_omega * np.sqrt(fit.n / (fit.df_resid or np.nan))
    elif kind != "HC0":
        root_omega = root_omega / slack(leverage(fit)) ** (0.5 if kind == "HC2" else 1)
    scores = (Q * root_omega[rows, None] for rows, Q in fit.factor.q_blocks())
    return _sandwich(fit, scores, f"{kind} standard errors", fit.df_test)


def clustered(fit: Model, groups: Any, correction: bool = True) -> RobustEstimates:
    """Allow any correlation within each of G groups: the covariance is c(XᵀX)⁻¹(Σ XᵍᵀêᵍêᵍᵀXᵍ)(XᵀX)⁻¹.

    `groups` has a label for each row. c is G/(G − 1) · (n − 1)/(n − p), or 1 without the `correction`.
    t tests have G − 1 degrees of freedom.
    Theorem: ``cluster_sandwich``.
    """
    require_model(fit, "clustered")
    codes = fit.data.codes(groups, "groups")[0]
    require(codes.min() >= 0, "a row of the fit has no group")
    return cluster_sandwich(fit, codes, correction)


def cluster_sandwich(fit: Model, codes: Indices, correction: bool) -> RobustEstimates:
    """`codes` numbers the group of each complete row."""
    count = int(np.count_nonzero(np.bincount(codes[fit.data.counted])))
    require(count > 1, "clustered errors need at least two clusters")
    require(fit.df_resid and fit.rank, "clustered errors need a coefficient, and more rows than coefficients")
    e = fit.pearson_residuals
    sums = np.array([np.bincount(codes, q * e) for q in fit.factor.q().T], dtype=float).T
    if correction:
        sums *= np.sqrt(count / (count - 1) * (fit.n - 1) / fit.df_resid)
    df = np.inf if fit.df_test == np.inf else count - 1
    return _sandwich(fit, (sums[rows] for rows in blocks(len(sums))), f"standard errors for {count:,} clusters", df)


def newey_west(fit: Model, lags: int | None = None, correction: bool = False) -> RobustEstimates:
    """Allow correlation between rows near in time: the covariance is (XᵀX)⁻¹(Σᵢⱼ wᵢⱼêᵢêⱼxᵢxⱼᵀ)(XᵀX)⁻¹.

    wᵢⱼ is max(0, 1 − |i − j|/(L + 1)), for L = `lags`, by default ⌊4(n/100)^(2/9)⌋. The `correction` multiplies by
    n/(n − p). The rows are in order of time, in which a dropped row leaves a gap.
    Theorem: ``newey_west_sandwich``.
    """
    require_model(fit, "newey_west")
    require(fit.df_resid and fit.rank, "Newey–West errors need a coefficient, and more rows than coefficients")
    times = fit.rows - fit.rows[0]
    span = int(times[-1]) + 1
    lags = min(int(4 * (fit.n / 100) ** (2 / 9)), span - 1) if lags is None else lags
    require_count("lags", lags, 0, span - 1)
    # Rows i and j share L + 1 − |i − j| of the windows of L + 1 rows, so the windows' sums are a root of the filling.
    width = int(lags) + 1
    running = np.zeros((span + 2 * width - 1, fit.rank), order="F")
    e = fit.pearson_residuals * np.sqrt((fit.n / fit.df_resid if correction else 1) / width)
    for rows, Q in fit.factor.q_blocks():
        places = slice(width + rows.start, width + rows.stop) if span == len(times) else width + times[rows]
        running[places] = Q * e[rows, None]
    np.cumsum(running, axis=0, out=running)
    windows = (running[width:][rows] - running[rows] for rows in blocks(len(running) - width))
    return _sandwich(fit, windows, f"Newey–West standard errors to lag {lags}", fit.df_test, int(lags))


def breusch_pagan(fit: Fit) -> Test:
    """Test whether the error variance changes with the columns: nR² of the squared residuals on them is near χ².

    This is Koenker's form, which does not need normal errors. Theorem: ``r_squared``.
    """
    require_least_squares(fit, "breusch_pagan")
    require(fit.rss > 0, "the fit is exact, so there are no residuals to test")
    factor, squares = fit.factor, fit.pearson_residuals[fit.data.counted] ** 2 / fit.sigma2
    if fit.data.weights is not None or fit.data.constant_column() is None:
        data = replace(fit.data.with_rows(fit.data.counted), weights=None)
        factor = factorise(replace(data, X=np.column_stack([np.ones(fit.n), data.X]), names=("1", *data.names)))
    squares -= squares.mean()
    effects = factor.effects_of(squares)
    statistic = fit.n * float(ratio(effects @ effects, squares @ squares))
    test = chi_squared_test("Breusch–Pagan test of equal variance", statistic, len(factor.kept) - 1)
    return replace(test, notes=fit.data.notes())
