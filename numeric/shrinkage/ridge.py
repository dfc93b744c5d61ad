"""Ridge regression: every penalty, and its leave-one-out error, from one decomposition."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from numeric.common.arguments import as_penalties
from numeric.common.inputs import Data, Matrix, Vector, blocks, prepare
from numeric.common.tables import Table
from numeric.common.threads import threads_for
from numeric.shrinkage.centring import Centred, FitPath, centre
from numeric.shrinkage.spectrum import Spectrum, spectrum

_ROUNDING = 1e-12  # of a leverage of 1
_BLOCK = 512


@dataclass(frozen=True, repr=False)
class RidgePath(FitPath):
    """An entry for each penalty, in the order given."""

    lams: Vector
    df: Vector  # the trace of the hat matrix, without the intercept
    loo_error: Vector  # mean squared; NaN where the other rows do not determine some row's prediction
    spectrum: Spectrum

    def table(self) -> Table:
        columns = {"lam": self.lams, "df": self.df, "loo_error": self.loo_error, **self._coefficient_columns()}
        notes = self.centred.data.notes()
        if not self.lams.all() and len(self.spectrum.d) < len(self.spectrum.V):
            notes.append("the columns are aliased, so lam = 0 gives the least-squares fit of smallest norm")
        return Table("Ridge path", range(len(self.lams)), columns, notes)


def deleted_errors(data: Data, svd: Spectrum, lams: Vector) -> Iterator[Matrix]:
    """Yield êᵢ/(1 − hᵢ) for centred data, by blocks of rows, with a column for each penalty.

    Both parts are what least squares leaves plus what the penalty adds, so nothing cancels as hᵢ nears 1.
    Theorem: ``ridge_deleted_residual``.
    """
    n, to_u = len(data.y), svd.V / svd.d
    lost = lams / (svd.d[:, None] ** 2 + lams)  # the share of each direction that the penalty takes away
    residual_weights = np.vstack([svd.effects[:, None] * lost, np.ones(len(lams))])
    slack_weights = np.vstack([lost, np.ones(len(lams))])
    for rows in blocks(n, _BLOCK):
        terms = np.empty((rows.stop - rows.start, len(svd.d) + 1), order="F")
        U = np.matmul(data.X[rows], to_u, out=terms[:, :-1])
        slack = 1 - 1 / n - np.einsum("ij,ij->i", U, U)
        free = (slack > _ROUNDING) & (len(svd.d) < n - 1)
        terms[:, -1] = free * (data.y[rows] - U @ svd.effects)
        errors = terms @ residual_weights
        U *= U
        terms[:, -1] = free * slack
        with np.errstate(invalid="ignore"):
            errors /= terms @ slack_weights
        yield errors


def default_penalties(svd: Spectrum) -> Vector:
    """Return 100 penalties, from one that leaves almost nothing to one that changes almost nothing."""
    return np.geomspace(100 * svd.d[0] ** 2, svd.d[-1] ** 2 / 1000, 100) if len(svd.d) else np.ones(1)


def ridge_slopes(svd: Spectrum, lams: Vector) -> Matrix:
    """Return V diag(d/(d² + λ)) Uᵀy, a row for each λ. Theorem: ``ridge_closed_form``."""
    return (svd.d / (svd.d**2 + lams[:, None]) * svd.effects) @ svd.V.T


def fit_ridge(centred: Centred, lams: ArrayLike | None) -> RidgePath:
    data = centred.data
    with threads_for(data.X.shape[1]):
        svd = spectrum(data)
        lams = default_penalties(svd) if lams is None else as_penalties(lams)
        press = np.sum([np.einsum("ij,ij->j", e, e) for e in deleted_errors(data, svd, lams)], axis=0)
    df = (svd.d**2 / (svd.d**2 + lams[:, None])).sum(axis=1)
    return RidgePath(centred, centred.restore(ridge_slopes(svd, lams)), lams, df, press / len(data.y), svd)


def ridge_path(X: ArrayLike, y: ArrayLike, lams: ArrayLike | None = None, *, standardize: bool = False) -> RidgePath:
    """Minimise ‖y − b₀ − Xb‖² + lam‖b‖² for each lam. The intercept b₀ is added, and is not penalised.

    With `standardize`, the penalty falls on the coefficients of the columns over their deviations (divisor n).
    Leaving a row out refits the intercept but keeps those deviations. Theorem: ``ridge_closed_form``.

    >>> ridge_path([[-1], [0], [1]], [0, 1, 5], [0, 3]).coef
    array([[2. , 2.5],
           [2. , 1. ]])
    """
    return fit_ridge(centre(prepare(X, y), standardize), lams)
