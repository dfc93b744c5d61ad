"""Methods that fit an intercept of their own work on centred columns, and report on the scale of X."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from numeric.common.inputs import Data, Matrix, Vector, new_rows
from numeric.common.tables import Result
from numeric.errors import require

INTERCEPT = "(Intercept)"


@dataclass(frozen=True)
class Centred:
    """`data` holds (X − means)/scales and y − y_mean."""

    data: Data
    means: Vector
    scales: Vector
    y_mean: float

    def restore(self, slopes: Matrix) -> Matrix:
        """Turn rows of coefficients for the centred data into rows for X, with the intercept first."""
        coef = np.empty((len(slopes), 1 + len(self.means)))
        coef[:, 0] = self.y_mean - np.divide(slopes, self.scales, out=coef[:, 1:]) @ self.means
        return coef


def centre(data: Data, standardize: bool = False, ddof: int = 0) -> Centred:
    """Centre the data in place, and scale X by its deviations if asked. A constant column becomes exactly 0."""
    X, y, n = data.X, data.y, len(data.y)
    require(n > 1, "at least 2 complete rows are needed")
    require(X.shape[1], "X has no columns")
    means, y_mean = _subtract_mean(X), _subtract_mean(y)
    squares = np.einsum("ij,ij->j", X, X)
    require(np.isfinite(squares).all() and np.isfinite(y @ y), "the data are too large to square: rescale them")
    scales = np.ones(X.shape[1])
    if standardize:
        scales = np.where(squares > 0, np.sqrt(squares / (n - ddof)), 1)
        X /= scales
    return Centred(data, means, scales, float(y_mean))


def _subtract_mean(values: Matrix) -> Vector:
    first = values[0].copy()  # taking it away first is exact for close values, so the mean's rounding does no harm
    values -= first
    rest = values.mean(axis=0)
    values -= rest
    return first + rest


@dataclass(frozen=True, repr=False)
class FitPath(Result):
    """A family of fits. `coef` has one row per fit, in the units of X, with the intercept first."""

    centred: Centred
    coef: Matrix

    @property
    def names(self) -> tuple[str, ...]:
        return (INTERCEPT, *self.centred.data.names)

    @property
    def intercept(self) -> Vector:
        return self.coef[:, 0]

    @property
    def slopes(self) -> Matrix:
        return self.coef[:, 1:]

    def predict(self, X: ArrayLike) -> Matrix:
        """Return a row for each row of X, and a column for each fit."""
        centred = self.centred
        return centred.y_mean + (new_rows(X, centred.data.names, centred.data.named) - centred.means) @ self.slopes.T

    def _coefficient_columns(self) -> dict[str, Vector]:
        """The coefficients as columns of a table, if they are few enough to read."""
        return {f"b[{name}]": b for name, b in zip(self.names, self.coef.T, strict=True) if len(self.names) <= 6}
