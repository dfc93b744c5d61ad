"""The singular value decomposition that ridge regression and principal components share."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack

from numeric.algorithms.qr import ALIASED, joint_triangle, lengths
from numeric.common.inputs import Data, Matrix, Vector
from numeric.errors import ConvergenceError

_EVEN_SCALES = 100.0


@dataclass(frozen=True)
class Spectrum:
    """X = U diag(d) Vᵀ, for the singular values that are not 0, largest first. U is X V/d, and is not stored."""

    d: Vector
    V: Matrix
    effects: Vector  # Uᵀy


def reduced(data: Data, triangle: Callable[[Data], Matrix] = joint_triangle) -> tuple[Matrix, Vector]:
    """Return X and y, or fewer rows with the same sums of squares and products."""
    if len(data.y) <= data.X.shape[1] + 1:
        return data.X, data.y
    joint = triangle(data)
    return joint[:, :-1], joint[:, -1]


def _jacobi_svd(A: Matrix) -> tuple[Matrix, Vector, Matrix]:
    """Slower than the usual method, but a short column is not lost in the rounding of a long one."""
    if len(A) < A.shape[1]:
        V, d, U = _jacobi_svd(A.T)
        return U, d, V
    d, U, V, work, _, info = lapack.dgejsv(A, joba=2, jobr=0, jobp=1)
    if info:
        raise ConvergenceError("the singular value decomposition did not converge")
    return U, d * (work[0] / work[1]), V


def spectrum(data: Data) -> Spectrum:
    A, y = reduced(data)
    size = lengths(A)
    varying = size > 0
    A, size = A[:, varying], size[varying]
    if not len(size):
        return Spectrum(np.empty(0), np.empty((len(varying), 0)), np.empty(0))
    if size.max() < _EVEN_SCALES * size.min():
        U, d, Vt = np.linalg.svd(A, full_matrices=False)
        directions, rank = Vt.T, int((d > ALIASED * size.min()).sum())
    else:
        U, d, directions = _jacobi_svd(A)
        rank = np.linalg.matrix_rank(A / size, tol=ALIASED)
    rank = min(rank, len(data.y) - 1)  # the columns are centred
    V = np.zeros((len(varying), rank))
    V[varying] = directions[:, :rank]
    return Spectrum(d[:rank], V, y @ U[:, :rank])
