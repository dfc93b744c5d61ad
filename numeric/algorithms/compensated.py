"""Matrix products with about 40 bits more than double precision, at the speed of BLAS.

Each factor is cut into three slices. The first two hold 20 bits each, on a grid that a whole column shares. Their
products have 40 bits, so sums of up to 4,096 of them are exact in any order. Only the last terms, 2⁻⁴⁰ of the whole,
are rounded. Nothing depends on `np.longdouble`, which on many machines is a plain double.
"""

from typing import Any, NamedTuple

import numpy as np

from numeric.common.inputs import Matrix, Vector

WIDE = 200  # columns
_FIRST, _SECOND = 1.5 * 2.0**32, 1.5 * 2.0**12  # adding these rounds to a multiple of 2⁻²⁰ and of 2⁻⁴⁰


class Slices(NamedTuple):
    """A = (first + second + rest) · unit, exactly, with a power of two as the unit of each column."""

    first: Matrix
    second: Matrix
    rest: Matrix
    unit: Vector


def power_above(values: Vector) -> Vector:
    return np.ldexp(1.0, np.frexp(values)[1])


def leading(A: Matrix, unit: Vector) -> Matrix:
    """Round entries below `unit`, a power of two, to multiples of 2⁻²⁵ of it."""
    shift = 1.5 * 2.0**27 * unit
    rounded = A + shift
    rounded -= shift
    return rounded


def cut(A: Matrix) -> Slices:
    unit = power_above(np.abs(A).max(axis=0, initial=1e-300))
    rest = A * (1 / unit)
    first = rest + _FIRST
    first -= _FIRST
    rest -= first
    second = rest + _SECOND
    second -= _SECOND
    rest -= second
    return Slices(first, second, rest, unit)


def sparse(A: Matrix) -> Any:
    """Return A in a form for quick products, if it is wide and nearly all zeros, as many dummies are; or else A."""
    if A.shape[1] < WIDE or 20 * np.count_nonzero(A) > A.size:
        return A
    from scipy.sparse import csr_array

    return csr_array(A)


def two_sum(a: Matrix, b: Matrix) -> tuple[Matrix, Matrix]:
    """Return a + b as rounded, and exactly what the rounding lost."""
    total = a + b
    part = total - a
    return total, (a - (total - part)) + (b - part)


def _terms(first: Matrix, second: Matrix, rest: Matrix, B: Matrix) -> tuple[Matrix, Matrix, Matrix]:
    b = cut(B)
    tail = b.second + b.rest
    small = first @ b.rest + second @ tail + rest @ (b.first + tail)
    return first @ b.first * b.unit, (first @ b.second + second @ b.first) * b.unit, small * b.unit


def times(A: Slices, B: Matrix) -> tuple[Matrix, Matrix]:
    """Return AB as a rounded value and a small remainder."""
    first, second, rest = map(sparse, A[:3]) if B.ndim > 1 else A[:3]
    large, middle, small = _terms(first, second, rest, np.ascontiguousarray((B.T * A.unit).T))
    value, lost = two_sum(large, middle)
    return two_sum(value, lost + small)


def transposed_times(A: Slices, high: Vector, low: Vector) -> Matrix:
    """Return rows whose exact sum is Aᵀ(high + low) / unit, for a `low` that is tiny beside `high`."""
    return np.array([*_terms(A.first.T, A.second.T, A.rest.T, high), low @ A.first + low @ A.second])
