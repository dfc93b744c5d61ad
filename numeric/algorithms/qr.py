"""The one factorisation behind every linear fit: W^½X = QR, by blocks of rows, seldom storing Q."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, reduce

import numpy as np
from scipy import linalg
from scipy.linalg import blas, lapack

from numeric.algorithms import compensated
from numeric.common.inputs import BLOCK, Data, Indices, Mask, Matrix, Vector, blocks

ALIASED = 1e-12  # a column is aliased if the columns before it leave less than this share of its length,
NOISE = 1e-14  # or less than this share of the terms that cancel, as in a duration beside two timestamps
WELL_CONDITIONED = 25.0  # up to here, plain arithmetic with R⁻¹ keeps 14 digits
_LARGE = 10_000  # entries, from which a quicker method is worth its checks


def triangle(A: Matrix) -> Matrix:
    """Return the square R of A = QR."""
    n, p = A.shape
    R = np.zeros((p, p))
    if n and p:
        np.copyto(R[:n], lapack.dgeqrf(A, lwork=32 * p)[0][:p], where=_upper(p)[:n])
    return R


@lru_cache(maxsize=8)
def _upper(p: int) -> Mask:
    return np.tri(p, dtype=bool).T


def triangular_inverse(R: Matrix) -> Matrix:
    return lapack.dtrtri(R)[0] if R.size else R


def lengths(A: Matrix) -> Vector:
    """Return the length of each column, without overflow."""
    if A.size > _LARGE and A.ndim == 2:
        squares = np.einsum("ij,ij->j", A, A)
        if squares.min() > 1e-200 and squares.max() < 1e200:
            return np.sqrt(squares)
    return np.hypot.reduce(A, axis=0, initial=0.0)


def joint_triangle(data: Data) -> Matrix:
    """Return the R of W^½[X y]. It has the same sums of squares and products as the data, in p + 1 rows."""
    y, width = data.target, data.X.shape[1] + 1
    height, triangles = max(BLOCK // 2, 8 * width), []
    for rows in blocks(len(y), height):
        block = np.empty((rows.stop - rows.start, width), order="F")
        block[:, :-1] = data.weigh(data.X[rows], rows)
        block[:, -1] = data.weigh(y[rows], rows)
        triangles.append(triangle(block))
    while len(triangles) > 1:  # merged as a tree, so that rounding does not pile up with the number of blocks
        triangles = [triangle(np.vstack(triangles[few])) for few in blocks(len(triangles), 8)]
    return triangles[0]


@np.errstate(all="ignore")
def quick_triangle(data: Data) -> Matrix:
    """Return `joint_triangle` to about 13 digits: by Cholesky, where squaring the condition number allows it."""
    if data.weights is not None or data.X.size < _LARGE:
        return joint_triangle(data)
    X, y = data.X, data.target
    gram = np.empty((X.shape[1] + 1,) * 2)
    gram[:-1, :-1], gram[-1, -1] = X.T @ X, y @ y
    gram[-1, :-1] = gram[:-1, -1] = y @ X
    R, failed = lapack.dpotrf(gram)
    inflation = (triangular_inverse(R) ** 2).sum(axis=1) * gram.diagonal()  # 1/(1 − R²) of each column on the others
    safe = not failed and gram.diagonal().min() > 1e-200 and inflation.max() < WELL_CONDITIONED**2
    return R if safe else joint_triangle(data)


def drop_aliased(joint: Matrix) -> tuple[Indices, Matrix]:
    """Go through the columns from the left, as R does, and keep each that adds a direction.

    `joint` has the response as its last column. Return the columns kept, and the triangle of those and the response.
    """
    size = lengths(joint)
    size[size == 0] = 1
    A, p = joint / size, joint.shape[1] - 1
    is_triangle = len(A) == p + 1 and not np.tril(A, -1).any()
    pivots = np.abs(A.diagonal()[:p])
    if is_triangle and (pivots > ALIASED).all() and np.abs(triangular_inverse(A[:p, :p])).sum() * NOISE < 1:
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
class Factorisation:
    """The triangle of the columns that are not aliased, and what follows from it."""

    data: Data
    kept: Indices
    R: Matrix
    inverse: Matrix
    effects: Vector  # Qᵀy
    unexplained: float  # the length of the residuals
    condition: float  # estimated, for columns of unit length
    polish: Matrix | None  # for ill-conditioned X: the triangle near I that makes X R⁻¹ orthonormal to the last digit
    stored_q: Matrix | None = None  # only where X is wide and ill conditioned, so that each pass would be slow

    @cached_property
    def root(self) -> Matrix:
        """T with TTᵀ = (XᵀWX)⁻¹."""
        return self.inverse if self.polish is None else self.inverse @ self.polish

    @property
    def mild(self) -> bool:
        """Whether plain arithmetic with X is safe: it is well conditioned, and its products do not overflow."""
        sizes = np.abs(self.R.diagonal()).tolist()
        return self.polish is None and min(sizes, default=0) > 1e-100 and max(sizes) < 1e100

    def columns(self, X: Matrix) -> Matrix:
        return X if len(self.kept) == X.shape[1] else X[:, self.kept]

    def coordinates(self, X: Matrix) -> Matrix:
        """Return XT: rows in the coordinates that make the design orthonormal."""
        X = self.columns(X)
        if self.polish is not None:
            rough = compensated.times(compensated.cut(X), self.inverse)[0]
            return rough @ self.polish if self.polish.size else rough
        if (few := compensated.sparse(X)) is not X:
            return few @ self.inverse
        return (self.inverse.T @ X.T).T  # stored by columns, as X is

    def q_rows(self, rows: slice | Indices) -> Matrix:
        """Return some rows of Q."""
        if self.stored_q is not None:
            return self.stored_q[rows]
        return self.data.weigh(self.coordinates(self.data.X[rows]), rows)

    def q_blocks(self) -> Iterator[tuple[slice, Matrix]]:
        """Yield Q, a block of rows at a time."""
        for rows in blocks(len(self.data.y)):
            yield rows, self.q_rows(rows)

    def q(self) -> Matrix:
        Q = np.empty((len(self.data.y), len(self.kept)), order="F")
        for rows, block in self.q_blocks():
            Q[rows] = block
        return Q

    def effects_of(self, values: Matrix) -> Matrix:
        """Return Qᵀ times these columns, which are weighted already."""
        return reduce(np.add, (Q.T @ values[rows] for rows, Q in self.q_blocks()))

    def spans_constant(self) -> bool:
        """Whether a column is constant or, like a full set of dummies, some add up to a constant."""
        data = self.data
        if data.constant_column() is not None:
            return True
        if not 0 < len(self.kept) < data.n:  # so many columns span everything
            return False
        ones = data.weigh(np.ones(len(data.y)))
        effects = self.effects_of(ones)
        if effects @ effects < 0.999 * (ones @ ones):
            return False
        left = sum(((ones[rows] - Q @ effects) ** 2).sum() for rows, Q in self.q_blocks())
        return bool(left <= ALIASED**2 * (ones @ ones))

    def constant_combination(self) -> Vector:
        """Return the multiples of the kept columns that add up to 1, given that they span the constant."""
        ones = self.data.weigh(np.ones(len(self.data.y)))
        multiples = self.root @ self.effects_of(ones)
        return np.where(np.abs(multiples) * lengths(self.R) > 1e-8 * lengths(ones), multiples, 0)

    def spread(self, values: Vector, fill: float = np.nan) -> Vector:
        """Put values for the kept columns, along the last axis, in their places among all columns."""
        if len(self.kept) == self.data.X.shape[1]:
            return values
        full = np.full((*values.shape[:-1], self.data.X.shape[1]), fill)
        full[..., self.kept] = values
        return full


@np.errstate(over="ignore", invalid="ignore")
def _plain_factor(data: Data, kept: Indices, joint: Matrix) -> Factorisation:
    R = joint[:-1, :-1]
    inverse = triangular_inverse(R)
    condition = float(lengths(inverse * lengths(R)[:, None]).max(initial=1)) if R.diagonal().all() else np.inf
    return Factorisation(data, kept, R, inverse, joint[:-1, -1], abs(float(joint[-1, -1])), condition, None)


def factorise(data: Data, triangulate: Callable[[Data], Matrix] = joint_triangle) -> Factorisation:
    joint = triangulate(data)
    factor = _plain_factor(data, np.arange(len(joint) - 1), joint)
    if not factor.condition <= WELL_CONDITIONED:
        factor = _plain_factor(data, *drop_aliased(joint))
    if factor.condition <= WELL_CONDITIONED:
        return factor
    rough = replace(factor, polish=np.empty((0, 0)))  # extra precision, and no polish yet
    if len(factor.kept) >= compensated.WIDE:
        rough = replace(rough, stored_q=rough.q())
    gram = sum((Q.T @ Q for _, Q in rough.q_blocks()), np.zeros_like(factor.R))
    polish = triangular_inverse(linalg.cholesky(gram))
    Q = None if rough.stored_q is None else blas.dtrmm(1.0, polish, rough.stored_q, side=1, overwrite_b=True)
    return replace(factor, polish=polish, stored_q=Q)
