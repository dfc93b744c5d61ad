"""The square root of a matrix: exact where it is rational, and otherwise enclosed in intervals."""

from decimal import Decimal, localcontext
from fractions import Fraction
from itertools import combinations

from derivations.instances import matrices
from derivations.instances.errors import UndefinedError, UnsureError
from derivations.instances.matrices import Matrix, cells, product, subtract
from derivations.instances.scalars import Interval, enclose, sqrt

DIGITS = 70


def square_root(a: Matrix) -> Matrix:
    if matrices.is_diagonal(a):
        return matrices.diagonal([sqrt(row[k]) for k, row in enumerate(a)])
    if not matrices.whole(a):
        raise UnsureError
    if not matrices.is_symmetric(a) or matrices.definite_rank(a) is None:
        raise UndefinedError
    near = _nearly(a)
    guess = [[Fraction(x).limit_denominator(10**12) for x in row] for row in near]
    if product(guess, guess) == a and matrices.definite_rank(guess) is not None:
        return guess
    # For A, R ⪰ 0, ‖√A − R‖ ≤ ‖A − R²‖^½ in the spectral norm.
    radius = enclose(sum(abs(x) for x in cells(subtract(a, product(near, near))))).sqrt().high
    error = Interval(radius.copy_negate(), radius)
    return matrices.table(len(a), len(a), lambda i, j: error + near[i][j])


def _nearly(a: Matrix) -> Matrix:
    """A rational matrix ⪰ 0 that is close to the root, by Jacobi's rotations."""
    n = len(a)
    with localcontext(prec=DIGITS):
        work = [[Decimal(x.numerator) / x.denominator for x in row] for row in a]
        axes = [[Decimal(x) for x in row] for row in matrices.identity(n)]
        small = matrices.trace(work).scaleb(5 - DIGITS)
        for i, j in list(combinations(range(n), 2)) * 12:
            if abs(work[i][j]) > small:
                angle = (work[j][j] - work[i][i]) / (2 * work[i][j])
                tangent = 1 / (angle + (angle * angle + 1).sqrt().copy_sign(angle))
                c = 1 / (tangent * tangent + 1).sqrt()
                s = c * tangent
                for row in (*work, *axes):
                    row[i], row[j] = c * row[i] - s * row[j], s * row[i] + c * row[j]
                for k in range(n):
                    work[i][k], work[j][k] = c * work[i][k] - s * work[j][k], s * work[i][k] + c * work[j][k]
        half = [[Fraction(x * abs(work[k][k]).sqrt().sqrt()) for k, x in enumerate(row)] for row in axes]
    return product(half, matrices.transpose(half))
