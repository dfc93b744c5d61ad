"""Unequal error variances: a test for them, and standard errors that allow for them."""

from dataclasses import dataclass, replace

import numpy as np

from numeric.diagnostics import leverage, slack
from numeric.errors import require, require_choice
from numeric.inference import Estimates, Test, chi_squared_test, ratio
from numeric.least_squares import Fit, Model, require_least_squares, require_model
from numeric.qr import factorise, triangle


@dataclass(frozen=True, repr=False)
class RobustEstimates(Estimates):
    """The coefficients of `fit`, with a sandwich covariance."""

    fit: Model

    def notes(self) -> list[str]:
        notes = [*super().notes(), *self.fit.data.notes()]
        if np.isnan(self.se[~self.aliased]).any():
            notes.append("a row has leverage 1, so these errors are not defined")
        return notes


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
    meat = np.zeros((0, fit.rank))  # a triangle whose Gram matrix is Qᵀdiag(ω)Q
    for rows, Q in fit.factor.q_blocks():
        meat = triangle(np.vstack([meat, Q * root_omega[rows, None]]))
    cov_root = fit.factor.spread(meat @ fit.factor.root.T).T
    return RobustEstimates(f"{fit.title}, {kind} standard errors", fit.names, fit.coef, cov_root, fit.df_test, fit)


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
    effects = np.sum([squares[rows] @ Q for rows, Q in factor.q_blocks()], axis=0)
    statistic = fit.n * float(ratio(effects @ effects, squares @ squares))
    test = chi_squared_test("Breusch–Pagan test of equal variance", statistic, len(factor.kept) - 1)
    return replace(test, notes=fit.data.notes())
