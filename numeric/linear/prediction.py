"""The fitted mean at new rows, with intervals for it and for a new observation."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from numeric.algorithms.qr import Factorisation, lengths
from numeric.common.inputs import Mask, Matrix, Vector, as_vector, blocks
from numeric.common.tables import Result, Table
from numeric.errors import require, require_probability
from numeric.linear.inference import t_critical
from numeric.linear.least_squares import Fit, require_least_squares


@dataclass(frozen=True, repr=False)
class Prediction(Result):
    """An entry for each new row. A row with a missing value has NaN throughout."""

    labels: Any
    fit: Vector
    se: Vector  # of the fitted mean. Theorem: ``variance_of_mean_response``
    prediction_se: Vector  # of a new y about it. Theorem: ``variance_of_prediction_error``
    estimable: Mask  # False where the value depends on which aliased columns were dropped
    level: float
    df: float

    def _interval(self, se: Vector) -> Matrix:
        return self.fit[:, None] + t_critical(self.level, self.df) * se[:, None] * np.array([-1, 1])

    @property
    def confidence(self) -> Matrix:
        """A row (lower, upper) for each mean. Theorem: ``t_of_contrast``."""
        return self._interval(self.se)

    @property
    def prediction(self) -> Matrix:
        """A row (lower, upper) for each new observation. Theorem: ``t_of_prediction_error``."""
        return self._interval(self.prediction_se)

    def table(self) -> Table:
        names = ("mean_lower", "mean_upper", "new_lower", "new_upper")
        limits = dict(zip(names, [*self.confidence.T, *self.prediction.T], strict=True))
        columns: dict[str, Any] = {"fit": self.fit, "se": self.se, **limits}
        notes = []
        if not self.estimable.all():
            columns["estimable"] = self.estimable
            notes = ["a row that is not estimable breaks a relation among the aliased columns: its value is arbitrary"]
        return Table(f"Prediction, with {100 * self.level:g}% intervals", self.labels, columns, notes)


def estimable(factor: Factorisation, X: Matrix) -> Mask:
    """Whether each row repeats the linear relations that made columns of the design aliased."""
    data, aliased = factor.data, np.setdiff1d(np.arange(X.shape[1]), factor.kept)
    if not len(aliased):
        return np.ones(len(X), dtype=bool)
    projected = sum(Q.T @ data.weigh(data.X[rows][:, aliased], rows) for rows, Q in factor.q_blocks())
    relation, kept = factor.root @ projected, factor.columns(X)
    size = np.abs(kept) @ np.abs(relation) + np.abs(data.X[:, aliased]).max(axis=0)
    return ~(np.abs(X[:, aliased] - kept @ relation) > 1e-9 * size).any(axis=1)


def predict(
    fit: Fit, X: Any, *, level: float = 0.95, weights: ArrayLike = 1.0, offset: ArrayLike | None = None
) -> Prediction:
    """Predict at the rows of X, where a new observation has variance σ²/weight.

    For the fit of a formula, X may be a data frame of its variables.
    As in R, an aliased coefficient counts as 0; `estimable` says where that matters. Theorem: ``law_of_fitted``.
    """
    require_least_squares(fit, "predict")
    require_probability("level", level)
    new, shift, labels = fit.data.new_rows(X, offset)
    w = as_vector(weights, "weights", len(new), repeat=True)
    require(not (w <= 0).any(), "the weights of new rows must be positive")
    mean = fit.factor.columns(new) @ fit.coef[fit.factor.kept]
    if shift is not None:
        mean += shift
    se, known = np.full(len(new), np.nan), np.flatnonzero(~np.isnan(mean))
    for rows in blocks(len(known)):
        se[known[rows]] = fit.sigma * lengths(fit.factor.coordinates(new[known[rows]]).T)
    spread = np.hypot(se, fit.sigma / np.sqrt(w))
    return Prediction(labels, mean, se, spread, estimable(fit.factor, new), level, fit.df_resid)
