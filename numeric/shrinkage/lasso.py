"""The lasso and the elastic net, without iteration to a tolerance: the zeros are exact."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from numeric.algorithms.qr import quick_triangle
from numeric.common.arguments import as_penalties
from numeric.common.inputs import Data, Matrix, Vector, blocks, prepare
from numeric.common.tables import Table
from numeric.common.threads import threads_for
from numeric.errors import require
from numeric.shrinkage.centring import Centred, FitPath, centre
from numeric.shrinkage.homotopy import follow
from numeric.shrinkage.spectrum import reduced


@dataclass(frozen=True, repr=False)
class LassoPath(FitPath):
    """An entry for each penalty on ‖b‖₁."""

    lams: Vector
    ridge: float  # the penalty on ‖b‖²

    @property
    def title(self) -> str:
        return "Elastic net path" if self.ridge else "Lasso path"

    @property
    def lam_max(self) -> float:
        """The least penalty at which every slope is 0."""
        return largest_penalty(self.centred.data)

    @property
    def nonzero(self) -> Vector:
        return np.count_nonzero(self.slopes, axis=1)

    @property
    def objective(self) -> Vector:
        """The minimum. Theorem: ``lasso_convex``."""
        data, b = self.centred.data, self.slopes * self.centred.scales
        rss = sum(((data.y[rows] - b @ data.X[rows].T) ** 2).sum(axis=1) for rows in blocks(len(data.y)))
        return rss + self.ridge * (b**2).sum(axis=1) + self.lams * np.abs(b).sum(axis=1)

    def table(self) -> Table:
        columns = {"lam": self.lams, "nonzero": self.nonzero, **self._coefficient_columns()}
        return Table(self.title, range(len(self.lams)), columns, self.centred.data.notes())


def largest_penalty(data: Data) -> float:
    return 2 * float(np.abs(data.y @ data.X).max())


def lasso_slopes(data: Data, lams: Vector | None, ridge: float) -> tuple[Vector, Matrix]:
    """Return the penalties, which by default are the knots, and a row of coefficients of centred data for each."""
    with threads_for(1):  # each step multiplies by one vector
        path = follow(*reduced(data, quick_triangle), ridge, lams)
    lams = np.array(list(path)) if lams is None else lams
    return lams, np.array([path[lam] for lam in lams.tolist()])


def fit_lasso(centred: Centred, lams: ArrayLike | None, ridge: float) -> LassoPath:
    require(np.ndim(ridge) == 0, "ridge must be one number")
    ridge = float(as_penalties(ridge, "ridge")[0])
    lams, slopes = lasso_slopes(centred.data, None if lams is None else as_penalties(lams), ridge)
    return LassoPath(centred, centred.restore(slopes), lams, ridge)


def lasso_path(X: ArrayLike, y: ArrayLike, lams: ArrayLike | None = None, *, standardize: bool = False) -> LassoPath:
    """Minimise ‖y − b₀ − Xb‖² + lam‖b‖₁ for each lam. The intercept b₀ is added, and is not penalised.

    By default the penalties are all the knots of the path, falling to 0; between two of them b is linear in lam.
    `standardize` is as in `ridge_path`. If aliased columns allow several minima, this is one. Theorem: ``lasso_kkt``.

    >>> lasso_path([[-1], [0], [1]], [0, 1, 5], [12, 6, 0]).slopes.ravel()
    array([0. , 1. , 2.5])
    """
    return elastic_net_path(X, y, lams, ridge=0.0, standardize=standardize)


def elastic_net_path(
    X: ArrayLike, y: ArrayLike, lams: ArrayLike | None = None, *, ridge: float, standardize: bool = False
) -> LassoPath:
    """As `lasso_path`, with ridge·‖b‖² added to what is minimised. Theorem: ``elastic_net_as_lasso``."""
    return fit_lasso(centre(prepare(X, y), standardize), lams, ridge)
