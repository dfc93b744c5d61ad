"""How much each row matters to a fit, from the fit alone: nothing is refitted."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special

from numeric.algorithms.qr import lengths
from numeric.common.inputs import Indices, Mask, Matrix, Vector
from numeric.common.tables import Result, Table
from numeric.generalized.fitting import GlmFit
from numeric.linear.inference import ratio
from numeric.linear.least_squares import Fit, LinearFit, Model, require_least_squares, require_model

_ROUNDING = 1e-13  # a leverage of 1 seldom comes out as exactly 1


def leverage(fit: Model) -> Vector:
    """Return the diagonal of the hat matrix, as the squared lengths of the rows of Q.

    There is an entry for each complete row; a row of weight 0 has 0. Theorem: ``leverage_formula``.
    """
    require_model(fit, "leverage")
    h = np.concatenate([np.einsum("ij,ij->i", Q, Q) for _, Q in fit.factor.q_blocks()])
    h[h > 1 - _ROUNDING] = 1
    return h


def slack(h: Vector) -> Vector:
    """Return 1 − h, but NaN at leverage 1, where the other rows say nothing about this one."""
    return np.where(h < 1, 1 - h, np.nan)


def deleted_residuals(fit: Fit) -> Vector:
    """Return the error in predicting each row from all the others. Theorem: ``deleted_residual``."""
    require_least_squares(fit, "deleted_residuals")
    return fit.residuals / slack(leverage(fit))


def normal_quantiles(n: int) -> Vector:
    """Return where n sorted normal values are expected, by R's plotting positions."""
    shift = 3 / 8 if n <= 10 else 1 / 2
    return special.ndtri((np.arange(1, n + 1) - shift) / (n + 1 - 2 * shift))


@dataclass(frozen=True, repr=False)
class Influence(Result):
    """An entry for each row of positive weight. At leverage 1, all but the leverage are NaN."""

    fit: Model
    rows: Indices
    labels: Any
    leverage: Vector
    standardized: Vector  # by σ̂. Theorem: ``standardised_residual``
    studentized: Vector  # by the σ̂ of the other rows. Theorem: ``studentised_residual``
    cooks_distance: Vector
    dffits: Vector  # Theorem: ``deleted_fit_distance``
    deleted_sigma: Vector  # Theorem: ``deleted_sse``
    scaled_residuals: Vector  # weighted, or deviance residuals

    @property
    def dfbeta(self) -> Matrix:
        """β̂ − β̂₍ᵢ₎, a row for each i. Theorem: ``deleted_coefficients``."""
        factor, data = self.fit.factor, self.fit.data
        change = np.empty(data.X.shape)
        for rows, Q in factor.q_blocks():
            change[rows] = factor.spread(Q @ factor.root.T)
        change = change[data.counted]
        change *= (self.scaled_residuals / slack(self.leverage))[:, None]
        return change

    @property
    def dfbetas(self) -> Matrix:
        """`dfbeta` in standard errors."""
        change = self.dfbeta
        change *= ratio(1, self.deleted_sigma)[:, None]
        change /= self.fit.factor.spread(lengths(self.fit.factor.root.T))
        return change

    @property
    def covratio(self) -> Vector:
        """The factor by which det Var(β̂) changes when the row is left out."""
        sigma = self.fit.sigma if isinstance(self.fit, LinearFit) else self.deleted_sigma
        return ratio(self.deleted_sigma, sigma) ** (2 * self.fit.rank) / slack(self.leverage)

    @property
    def high_leverage(self) -> Mask:
        """Rule of thumb: more than twice the mean leverage, p/n. Theorem: ``sum_of_leverages``."""
        return (self.leverage > 2 * self.fit.rank / self.fit.n) | (self.leverage == 1)

    @property
    def outlying(self) -> Mask:
        """Rule of thumb: a standardised residual beyond ±2, which one row in twenty has by chance."""
        return np.abs(self.standardized) > 2

    @property
    def influential(self) -> Mask:
        """Rule of thumb: Cook's distance above 4/(n − p)."""
        return self.cooks_distance * self.fit.df_resid > 4

    def table(self) -> Table:
        names = ("leverage", "standardized", "studentized", "cooks_distance", "dffits")
        counts = (
            f"by the rules of thumb: {self.high_leverage.sum():,} of high leverage, "
            f"{self.outlying.sum():,} outlying, {self.influential.sum():,} influential"
        )
        columns = {name: getattr(self, name) for name in names}
        return Table("Influence", self.labels, columns, [counts, *self.fit.data.notes()])


def influence(fit: Model) -> Influence:
    """Return leverages, scaled residuals and Cook's distances: exact for least squares, one-step for a GLM.

    Those of a two-stage fit hold its first stage fixed. Theorem: ``cooks_distance``.
    """
    require_model(fit, "influence")
    counted, df = fit.data.counted, fit.df_resid
    h, pearson = leverage(fit)[counted], fit.pearson_residuals[counted]
    e = fit.deviance_residuals[counted] if isinstance(fit, GlmFit) else pearson
    sigma, room = fit.sigma if isinstance(fit, LinearFit) else 1.0, slack(h)

    deleted_rss = np.maximum(e @ e - np.where(h < 1, e**2 / room, 0), 0)
    deleted_sigma = np.sqrt(deleted_rss / (df - 1 if df > 1 else np.nan))
    standardized = ratio(e, sigma * np.sqrt(room))
    if isinstance(fit, GlmFit):
        studentized = np.sign(e) * np.sqrt(e**2 + h * pearson**2 / room)
    else:
        studentized = ratio(e, deleted_sigma * np.sqrt(room))
    cooks = ratio(pearson**2 * h, fit.rank * (sigma * room) ** 2)
    dffits = ratio(e * np.sqrt(h), deleted_sigma * room)
    rows, labels = fit.rows[counted], fit.labels[counted]
    return Influence(fit, rows, labels, h, standardized, studentized, cooks, dffits, deleted_sigma, e)
