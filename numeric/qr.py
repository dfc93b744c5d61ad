"""The one factorisation behind every linear fit: W^½X = QR, by blocks of rows, without storing Q."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import fsum

import numpy as np
from scipy.linalg import lapack

from numeric import compensated
from numeric.inputs import BLOCK, Data, Indices, Matrix, Vector, blocks

ALIASED = 1e-12  # a column is aliased if the columns before it leave less than this share of its length,
NOISE = 1e-14  # or less than this share of the terms that cancel, as in a duration beside two timestamps
WELL_CONDITIONED = 100.0  # up to here, plain arithmetic with R⁻¹ keeps 14 digits


def triangle(A: Matrix) -> Matrix:
    """Return the square R of A = QR."""
    n, p = A.shape
    R = np.zeros((p, p))
    if n and p:
        R[: min(n, p)] = np.triu(lapack.dgeqrt(min(n, p, max(4, p // 8), 32), A)[0][:p])
    return R


def triangular_inverse(R: Matrix) -> Matrix:
    return lapack.dtrtri(R)[0] if R.size else R


def lengths(A: Matrix) -> Vector:
    """Return the length of each column, without overflow."""
    return np.hypot.reduce(A, axis=0, initial=0.0)


def joint_triangle(data: Data) -> Matrix:
    """Return the R of W^½[X y]. It has the same sums of squares and products as the data, in p + 1 rows."""
    y, width = data.target, data.X.shape[1] + 1
    R = np.empty((0, width))
    for rows in blocks(len(y), max(BLOCK // 2, 8 * width)):
        stack = np.empty((len(R) + rows.stop - rows.start, width), order="F")
        stack[: len(R)] = R
        stack[len(R) :, :-1] = data.weigh(data.X[rows], rows)
        stack[len(R) :, -1] = data.weigh(y[rows], rows)
        R = triangle(stack)
    return R


def drop_aliased(joint: Matrix) -> tuple[Indices, Matrix]:
    """Go through the columns from the left, as R does, and keep each that adds a direction.

    `joint` has the response as its last column. Return the columns kept, and the triangle of those and the response.
    """
    size = lengths(joint)
    size[size == 0] = 1
    A, p = joint / size, joint.shape[1] - 1
    if len(A) == p + 1 and not np.tril(A, -1).any() and np.abs(A.diagonal()[:p]).min(initial=1) > ALIASED:
        if np.abs(triangular_inverse(A[:p, :p])).sum() * NOISE < 1:
            return np.arange(p), joint
    kept: list[int] = []
    inverse = np.zeros((p, p))
    for j in range(p):
        k = len(kept)
        combination = inverse[:k, :k] @ A[:k, j]
        left = float(np.linalg.norm(A[k:, j]))
        if left > max(ALIASED, NOISE * np.abs(combination).sum()):
            below = slice(k, k + np.flatnonzero(A[k:, j])[-1] + 1)
            mirror = A[below, j].copy()  # a Householder reflection clears the column below row k
            mirror[0] += np.copysign(left, mirror[0])
            A[below, j:] -= np.outer(mirror, mirror @ A[below, j:] * (2 / (mirror @ mirror)))
            inverse[:k, k], inverse[k, k] = -combination / A[k, j], 1 / A[k, j]
            kept.append(j)
    return np.array(kept, dtype=np.intp), triangle(joint[:, [*kept, p]])


@dataclass(frozen=True)
class Factor:
    """The triangle of the columns that are not aliased, and what follows from it."""

    data: Data
    kept: Indices
    R: Matrix
    inverse: Matrix
    effects: Vector  # Qᵀy
    condition: float  # estimated, for columns of unit length
    polish: Matrix | None  # for ill-conditioned X: the triangle near I that makes X R⁻¹ orthonormal to the last digit

    @property
    def root(self) -> Matrix:
        """T with TTᵀ = (XᵀWX)⁻¹."""
        return self.inverse if self.polish is None else self.inverse @ self.polish

    def columns(self, X: Matrix) -> Matrix:
        return X if len(self.kept) == X.shape[1] else X[:, self.kept]

    def coordinates(self, X: Matrix) -> Matrix:
        """Return XT: rows in the coordinates that make the design orthonormal."""
        if self.polish is None:
            return self.columns(X) @ self.inverse
        return compensated.times(compensated.cut(self.columns(X)), self.inverse)[0] @ self.polish

    def q_blocks(self) -> Iterator[tuple[slice, Matrix]]:
        """Yield Q, a block of rows at a time."""
        for rows in blocks(len(self.data.y)):
            yield rows, self.data.weigh(self.coordinates(self.data.X[rows]), rows)

    def q(self) -> Matrix:
        Q = np.empty((len(self.data.y), len(self.kept)), order="F")
        for rows, block in self.q_blocks():
            Q[rows] = block
        return Q

    def spread(self, values: Vector, fill: float = np.nan) -> Vector:
        """Put values for the kept columns, along the last axis, in their places among all columns."""
        full = np.full((*values.shape[:-1], self.data.X.shape[1]), fill)
        full[..., self.kept] = values
        return full


def factorise(data: Data) -> Factor:
    kept, joint = drop_aliased(joint_triangle(data))
    R, effects = joint[:-1, :-1], joint[:-1, -1]
    inverse = triangular_inverse(R)
    condition = float(lengths(inverse * lengths(R)[:, None]).max(initial=1))
    if condition <= WELL_CONDITIONED / 4:
        return Factor(data, kept, R, inverse, effects, condition, None)
    rough = Factor(data, kept, R, inverse, effects, condition, np.eye(len(kept)))
    gram = sum((Q.T @ Q for _, Q in rough.q_blocks()), np.zeros_like(R))
    return Factor(data, kept, R, inverse, effects, condition, triangular_inverse(np.linalg.cholesky(gram).T))


def solve(factor: Factor) -> tuple[Vector, Vector]:
    """Return the coefficients of the kept columns and the residuals, as exact arithmetic on these doubles would.

    QR alone loses digits in proportion to the condition number, or to its square if the residuals are large.
    Iterative refinement wins them back: find XᵀW(y − Xb) in extra precision, and correct b by (XᵀWX)⁻¹ times that.
    """
    data, root, y = factor.data, factor.root, factor.data.target
    coef, step = factor.inverse @ factor.effects, np.zeros(len(root))
    residuals = np.empty(len(y))
    size = np.ldexp(1.0, np.frexp(lengths(factor.R))[1])  # dividing by it keeps XᵀWe from overflowing
    for _ in range(1 if factor.condition < 1e5 else 3):
        coef = coef + step
        terms = []
        for rows in blocks(len(y)):
            X = compensated.cut(factor.columns(data.X[rows]))
            fitted, remainder = compensated.times(X, coef)
            high, low = compensated.two_sum(y[rows], -fitted)
            high, low = compensated.two_sum(high, low - remainder)
            residuals[rows] = high
            if data.weights is not None:
                high, low = high * data.weights[rows], low * data.weights[rows]
            terms.append(compensated.transposed_times(X, high, low) * (X.unit / size))
        gradient = np.array([fsum(column) for column in np.concatenate(terms).T.tolist()])
        step = root @ (gradient @ (root * size[:, None]))
    residuals -= data.X @ factor.spread(step, 0.0)
    return coef + step, residuals
