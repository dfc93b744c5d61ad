"""Logistic, probit and Poisson regression, by Newton's method."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import lapack

from numeric.algorithms.qr import Factorisation, factorise, quick_triangle, triangular_inverse
from numeric.common.inputs import Data, Matrix, Vector, blocks, prepare
from numeric.errors import ConvergenceError, require_choice, require_count
from numeric.generalized.families import FAMILIES, Family
from numeric.generalized.separation import refuse_separation
from numeric.linear.inference import ratio
from numeric.linear.least_squares import Model

_PATIENCE = 15  # Newton steps before separation is looked for
_FLAT = 1e-9  # so little curvature in some direction may mean that the maximum is at infinity


def _harmless(data: Data, eta: Vector) -> Vector:
    """Return η, with 0 in the rows of weight 0: the fit does not hold them back, and their means may overflow."""
    return eta if data.weights is None else np.where(data.weights, eta, 0)


@dataclass(frozen=True, repr=False)
class GlmFit(Model):
    """A generalised linear fit. `fitted` is the mean; standard errors come from the expected information."""

    family: Family
    linear_predictor: Vector
    iterations: int

    @property
    def _weights(self) -> Vector:
        return np.ones(len(self.fitted)) if self.data.weights is None else self.data.weights

    @property
    def _eta(self) -> Vector:
        return _harmless(self.data, self.linear_predictor)

    def _deviances(self) -> Vector:
        y = self.data.y
        return 2 * self._weights * np.maximum(self.family.saturated(y) - self.family.newton(y, self._eta)[0], 0)

    @cached_property
    def deviance(self) -> float:
        return float(self._deviances().sum())

    @cached_property
    def null_deviance(self) -> float:
        """The deviance with nothing but the offset, and the intercept if there is one."""
        null = replace(self.data, X=np.ones((len(self.fitted), int(self.intercept))), names=("1",) * self.intercept)
        return _fit(null, self.family, self.intercept).deviance

    @property
    def deviance_residuals(self) -> Vector:
        return np.sign(self.residuals) * np.sqrt(self._deviances())

    @property
    def pearson_residuals(self) -> Vector:
        score = self.family.newton(self.data.y, self._eta)[1]
        scaled = ratio(score, np.sqrt(self.family.information(self._eta)))
        return self.data.weigh(np.where(score == 0, 0, scaled))

    @cached_property
    def loglik(self) -> float:
        kernel = self.data.total(self.family.newton(self.data.y, self._eta)[0])
        return kernel + self.family.constant(self.data.y, self._weights)

    def predict(self, X: ArrayLike, offset: ArrayLike | None = None) -> Vector:
        """Return the mean at new rows: a probability, or an expected count."""
        new = self.data.new_rows(X, offset)
        eta = new.X @ np.nan_to_num(self.coef)
        return self.family.mean(eta if new.offset is None else eta + new.offset)

    def notes(self) -> list[str]:
        return [
            f"n = {self.n:,}, deviance {self.deviance:.6g} on {self.df_resid:,} df "
            f"(null {self.null_deviance:.6g}), AIC {self.aic:.6g}",
            *super().notes(),
        ]


def _weighted_gram(X: Matrix, weights: Vector) -> Matrix:
    gram, roots = np.zeros((X.shape[1], X.shape[1])), np.sqrt(np.maximum(weights, 0))
    for rows in blocks(len(X)):
        weighted = X[rows].T * roots[rows]
        gram += weighted @ weighted.T
    return gram


def _maximise(design: Factorisation, family: Family, max_iterations: int) -> tuple[Vector, Vector, int]:
    """Return β̂, η̂ and the number of steps. Theorem: ``newton_step_as_wls``.

    The steps are found in coordinates where X is orthonormal, so collinearity costs them no accuracy.
    """
    data, y = design.data, design.data.y
    w = 1.0 if data.weights is None else data.weights
    offset = np.zeros(len(y)) if data.offset is None else data.offset
    if not len(design.kept):
        return np.empty(0), offset, 0
    if design.mild:
        Z, T, back = design.columns(data.X), design.root, design.root  # ZT is orthonormal, and need not be formed
    else:
        Z = np.empty((len(y), len(design.kept)), order="F")
        for rows in blocks(len(y)):
            Z[rows] = design.coordinates(data.X[rows])
        T, back = np.eye(len(design.kept)), design.root

    def evaluate(theta: Vector) -> tuple[Vector, float, Vector, Vector]:
        eta = Z @ (T @ theta) + offset
        loglik, score, curvature = family.newton(y, _harmless(data, eta))
        return eta, data.total(loglik), w * score, w * curvature

    theta = (w * (family.start(y) - offset)) @ Z @ T
    eta, loglik, score, curvature = evaluate(theta)
    cleared, last_move = False, np.inf
    for iteration in range(1, max_iterations + 1):
        hessian = T.T @ _weighted_gram(Z, curvature) @ T
        bend, axes, _ = lapack.dsyev(hessian)
        if not cleared and (iteration >= min(_PATIENCE, max_iterations) or bend[0] < _FLAT * max(bend[-1], 1)):
            refuse_separation(design, family.escape(y))
            cleared = True
        step = axes @ (score @ Z @ T @ axes / np.maximum(bend, 1e-16 * bend[-1] + 1e-300))
        before, floor = eta, loglik - 1e-10 * (abs(loglik) + 1e-3)
        for halvings in range(60):  # the likelihood is concave, so a short enough step raises it  # noqa: B007
            eta, loglik, score, curvature = evaluate(theta + step)
            if loglik >= floor:
                break
            step = step / 2
        else:
            break
        theta = theta + step
        move = float((np.abs(eta - before) / (1 + np.abs(eta) / 30))[data.counted].max())
        # Each step squares the error, until rounding stops the steps from shrinking.
        if not halvings and (move < 1e-7 or last_move <= move < 1e-5):
            return back @ theta, eta, iteration
        last_move = move
    if not cleared:
        refuse_separation(design, family.escape(y))
    raise ConvergenceError(
        f"Newton's method did not converge in {max_iterations} steps; the outcomes may be very nearly separated"
    )


def _information(design: Factorisation, weights: Vector) -> Factorisation:
    """Factor XᵀWX at the fit: from the design's own factor if the weights are mild, and otherwise by a new QR."""
    data = replace(design.data, weights=weights)
    if design.mild:
        gram = design.root.T @ _weighted_gram(design.columns(data.X), weights) @ design.root
        bend = lapack.dsyev(gram, compute_v=False)[0]
        if bend[0] > 1e-2 * bend[-1]:
            R = lapack.dpotrf(gram)[0] @ design.R
            return replace(design, data=data, R=R, inverse=triangular_inverse(R))
    factor = factorise(data.with_columns(design.kept) if len(design.kept) < len(data.names) else data)
    if len(factor.kept) < len(design.kept):
        raise ConvergenceError("the information is singular at the fit: the outcomes are very nearly separated")
    return replace(factor, data=data, kept=design.kept)


def _fit(data: Data, family: Family, intercept: bool | None, max_iterations: int = 200) -> GlmFit:
    design = factorise(data, quick_triangle)  # it only sets the coordinates of the steps
    coef, eta, iterations = _maximise(design, family, max_iterations)
    information = family.information(_harmless(data, eta))  # Theorem: ``logistic_information``
    factor = _information(design, information if data.weights is None else information * data.weights)
    mean = family.mean(eta)
    return GlmFit(
        title=family.title,
        names=data.names,
        coef=factor.spread(coef),
        cov_root=factor.spread(factor.root.T).T,
        df_test=np.inf,
        data=data,
        factor=factor,
        intercept=design.spans_constant() if intercept is None else bool(intercept),
        fitted=mean,
        residuals=data.y - mean,
        family=family,
        linear_predictor=eta,
        iterations=iterations,
    )


def glm_data(data: Data, family: str, intercept: bool | None, max_iterations: int = 200) -> GlmFit:
    require_choice("family", family, *FAMILIES)
    require_count("max_iterations", max_iterations)
    FAMILIES[family].check(data.y)
    return _fit(data, FAMILIES[family], intercept, max_iterations)


def glm(
    X: ArrayLike,
    y: ArrayLike,
    family: str = "logit",
    *,
    weights: ArrayLike | None = None,
    offset: ArrayLike | None = None,
    intercept: bool | None = None,
    names: Sequence[str] | None = None,
    max_iterations: int = 200,
) -> GlmFit:
    """Maximise the likelihood of a "logit", "probit" or "poisson" model, for X as given: no column is added.

    A proportion as y takes its number of trials as its weight. Separation raises `SeparationError`, and a
    failure to converge `ConvergenceError`. Theorem: ``logistic_score``.
    """
    return glm_data(prepare(X, y, weights, offset, names), family, intercept, max_iterations)
