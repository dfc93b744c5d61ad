"""Exact linear algebra on lists of rows. Rational matrices are worked in whole numbers, which is far quicker."""

from collections.abc import Callable, Iterator
from math import lcm
from operator import mul

from derivations.instances.errors import UndefinedError, UnsureError
from derivations.instances.scalars import Number, Scalar, differs, is_zero, ratio, reciprocal, sign

Matrix = list[list[Scalar]]


def table(rows: int, columns: int, cell: Callable[[int, int], Scalar]) -> Matrix:
    return [[cell(i, j) for j in range(columns)] for i in range(rows)]


def diagonal(entries: list[Scalar]) -> Matrix:
    return [[x if i == j else 0 for j in range(len(entries))] for i, x in enumerate(entries)]


def identity(n: int) -> Matrix:
    return diagonal([1] * n)


def cells(a: Matrix) -> list[Scalar]:
    return [x for row in a for x in row]


def folded(entries: list[Scalar], columns: int) -> Matrix:
    return [entries[k : k + columns] for k in range(0, len(entries), columns)]


def transpose(a: Matrix) -> Matrix:
    return [list(column) for column in zip(*a, strict=True)]


def add(a: Matrix, b: Matrix) -> Matrix:
    return [[x + y if x and y else x or y for x, y in zip(r, s, strict=True)] for r, s in zip(a, b, strict=True)]


def subtract(a: Matrix, b: Matrix) -> Matrix:
    return [[x - y if y else x for x, y in zip(r, s, strict=True)] for r, s in zip(a, b, strict=True)]


def scale(c: Scalar, a: Matrix) -> Matrix:
    return [[c * x if x else 0 for x in row] for row in a]


def trace(a: Matrix) -> Scalar:
    return sum(row[k] for k, row in enumerate(a))


def whole(a: Matrix) -> tuple[Matrix, int] | None:
    """A matrix of ints and the denominator that turns it into a; None unless a is rational."""
    try:
        below = lcm(*{x.denominator for row in a for x in row})
    except AttributeError:
        return None
    return [[x.numerator * (below // x.denominator) for x in row] for row in a], below


def product(a: Matrix, b: Matrix) -> Matrix:
    """The matrix product, in which a 1×1 matrix scales the other."""
    if len(a) == len(a[0]) == 1:
        return scale(a[0][0], b)
    if len(b) == len(b[0]) == 1:
        return scale(b[0][0], a)
    below = 1
    if (left := whole(a)) and (right := whole(b)):
        a, b, below = left[0], right[0], left[1] * right[1]
    columns = list(zip(*b, strict=True))
    if below == 1:
        return [[sum(map(mul, row, column)) for column in columns] for row in a]
    return [[ratio(sum(map(mul, row, column)), below) for column in columns] for row in a]


def _eliminate(a: Matrix) -> tuple[list[int], int]:
    """Bareiss's elimination, in place, on ints: return the pivots' columns, and their common value.

    For a regular square matrix that value is the determinant.
    """
    pivots: list[int] = []
    last = 1
    for j in range(len(a[0])):
        top = len(pivots)
        found = next((i for i in range(top, len(a)) if a[i][j]), None)
        if found is None:
            continue
        if found != top:
            a[top], a[found] = a[found], [-x for x in a[top]]
        lead, pivot = a[top], a[top][j]
        for i, row in enumerate(a):
            if i != top and (row[j] or pivot != last):
                factor = row[j]
                a[i] = [(pivot * x - factor * y) // last for x, y in zip(row, lead, strict=True)]
        last = pivot
        pivots.append(j)
    return pivots, last


def echelon(a: Matrix) -> tuple[Matrix, list[int]]:
    """The rows other than 0 of the reduced echelon form, and the columns of their pivots."""
    if cleared := whole(a):
        pivots, last = _eliminate(cleared[0])
        return [[ratio(x, last) for x in row] for row in cleared[0][: len(pivots)]], pivots
    a, pivots = list(a), []
    for j in range(len(a[0])):
        top = len(pivots)
        found = next((i for i in range(top, len(a)) if differs(a[i][j])), None)
        if found is None:
            if not all(is_zero(row[j]) for row in a[top:]):
                raise UnsureError
            continue
        a[top], a[found] = a[found], a[top]
        [lead] = scale(reciprocal(a[top][j]), [a[top]])
        for i, row in enumerate(a):
            a[i] = lead if i == top else [x - row[j] * y for x, y in zip(row, lead, strict=True)]
            a[i][j] = int(i == top)
        pivots.append(j)
    return a[: len(pivots)], pivots


def rank(a: Matrix) -> int:
    cleared = whole(a)
    return len(_eliminate(cleared[0])[0] if cleared else echelon(a)[1])


def _adjugate(a: Matrix) -> tuple[Matrix, Scalar]:
    """The adjugate and the determinant by Faddeev and LeVerrier's method, which never divides by an entry."""
    n = len(a)
    adjugate, moved, coefficient = identity(n), a, trace(a)
    for k in range(2, n + 1):
        adjugate = subtract(diagonal([coefficient] * n), moved)
        moved = product(a, adjugate)
        coefficient = trace(moved) * ratio(1, k)
    return adjugate, coefficient


def is_diagonal(a: Matrix) -> bool:
    return not any(x for i, row in enumerate(a) for j, x in enumerate(row) if i != j)


def determinant(a: Matrix) -> Scalar:
    if cleared := whole(a):
        pivots, last = _eliminate(cleared[0])
        return ratio(last, cleared[1] ** len(a)) if len(pivots) == len(a) else 0
    return _adjugate(a)[1]


def inverse(a: Matrix) -> Matrix:
    n = len(a)
    if is_diagonal(a):
        return diagonal([reciprocal(row[k]) for k, row in enumerate(a)])
    if any(isinstance(x, Number) for row in a for x in row):
        adjugate, below = _adjugate(a)
        return scale(reciprocal(below), adjugate)
    rows, pivots = echelon([row + extra for row, extra in zip(a, identity(n), strict=True)])
    if pivots[-1] >= n:
        raise UndefinedError
    return [row[n:] for row in rows]


def pseudoinverse(a: Matrix) -> Matrix:
    right, pivots = echelon(a)
    if not pivots:
        return table(len(a[0]), len(a), lambda i, j: 0)
    left, right = [[row[j] for row in a] for j in pivots], transpose(right)
    return product(product(right, inverse(product(product(left, a), right))), left)


def is_symmetric(a: Matrix) -> bool:
    return all(x is a[j][i] or is_zero(x - a[j][i]) for i, row in enumerate(a) for j, x in enumerate(row[:i]))


def squares(a: Matrix) -> Iterator[tuple[Scalar, list[Scalar]]]:
    """Write a symmetric matrix as a sum of d·llᵀ with d > 0; raise `UndefinedError` unless it is ⪰ 0.

    Each l starts with a 1, further to the right than that of the last.
    """
    a = list(a)
    for k in range(len(a)):
        lead = a[k]
        if is_zero(lead[k]):
            if not all(is_zero(x) for x in lead[k:]):
                raise UndefinedError
            continue
        if sign(lead[k]) < 0:
            raise UndefinedError
        line = [0] * k + [1] + scale(reciprocal(lead[k]), [lead[k + 1 :]])[0]
        yield lead[k], line
        for i in range(k + 1, len(a)):
            if lead[i]:
                a[i] = [x - lead[i] * y if j >= i else 0 for j, (x, y) in enumerate(zip(a[i], line, strict=True))]


def definite_rank(a: Matrix) -> int | None:
    """The rank of a symmetric matrix that is ⪰ 0, and None for any other."""
    try:
        return len(list(squares(a)))
    except UndefinedError:
        return None
