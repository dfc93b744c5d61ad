"""Eigenvalues, exact where they are rational or roots of a quadratic and otherwise enclosed; generalised inverses."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import pairwise

from derivations.instances import matrices, scalars
from derivations.instances.errors import UnsureError
from derivations.instances.evaluation import Places, Valuation, evaluates
from derivations.instances.matrices import Matrix, add, folded, product, subtract
from derivations.instances.scalars import Interval, Scalar, enclose
from derivations.terms import Term
from derivations.terms.spectra import eigenvalue, gram

BITS = 160  # to which an irrational eigenvalue is enclosed, on the scale at which the entries are whole


def _characteristic(a: Matrix) -> list[int]:
    """The coefficients of det(xI − A), the highest first, for whole entries (Faddeev and LeVerrier)."""
    found, moved = [1], a
    for k in range(1, len(a) + 1):
        found.append(-matrices.trace(moved) // k)
        moved = product(a, add(moved, matrices.diagonal([found[-1]] * len(a))))
    return found


def _roots_above(coefficients: list[int], x: int) -> int:
    """Where all roots are real, Descartes's rule of signs counts exactly those above x."""
    shifted = list(coefficients)
    for end in range(len(shifted), 1, -1):
        for k in range(1, end):
            shifted[k] += x * shifted[k - 1]
    return sum(a != b for a, b in pairwise(c > 0 for c in shifted if c))


def _ceiling(coefficients: list[int], place: int, low: int, high: int) -> int:
    """The least whole number that is at least the root at this place from the top, which lies in (low, high]."""
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if _roots_above(coefficients, middle) > place else (low, middle)
    return high


def _divided(coefficients: list[int], root: int) -> list[int] | None:
    quotient = [coefficients[0]]
    for c in coefficients[1:]:
        quotient.append(c + root * quotient[-1])
    return None if quotient.pop() else quotient


def _eigenvalues(a: Matrix, scope: Valuation) -> Iterator[Scalar]:
    """A rational eigenvalue of a whole matrix is whole, so bisection over whole numbers finds it exactly."""
    whole = _characteristic(a)
    bound = 1 + max(sum(map(abs, row)) for row in a)
    scope.budget.spend(len(a) ** 3 * (len(a) + bound.bit_length()) // 4)
    ceilings = [_ceiling(whole, place, -bound, bound) for place in range(len(a))]
    rest, exact = whole, []
    for ceiling in ceilings:  # of the roots with one ceiling, those that equal it come first
        quotient = _divided(rest, ceiling)
        exact.append(quotient is not None)
        rest = quotient or rest
    fine, side = [c << BITS * k for k, c in enumerate(whole)], 1
    for place, ceiling in enumerate(ceilings):
        if exact[place]:
            yield ceiling
        elif len(rest) == 3:
            yield (scalars.sqrt(rest[1] ** 2 - 4 * rest[2]) * side - rest[1]) * Fraction(1, 2)
            side = -1
        else:
            scope.budget.spend(BITS * len(a) ** 2 // 8)
            top = _ceiling(fine, place, ceiling - 1 << BITS, ceiling << BITS)
            yield Interval(enclose(Fraction(top - 1, 1 << BITS)).low, enclose(Fraction(top, 1 << BITS)).high)


@evaluates("spectrum")
def _spectrum(scope: Valuation, term: Term, at: Places) -> Matrix:
    return eigenvalues(scope, scope.value(term.args[0], at))


def eigenvalues(scope: Valuation, a: Matrix) -> Matrix:
    if len(a) == 1:
        return a
    if not (cleared := matrices.whole(a)) or not matrices.is_symmetric(a):
        raise UnsureError
    return matrices.scale(scalars.ratio(1, cleared[1]), folded(list(_eigenvalues(cleared[0], scope)), 1))


@evaluates("singular")
def _singular(scope: Valuation, term: Term, at: Places) -> Matrix:
    a, position = term.args
    return [[scalars.sqrt(scope.scalar(eigenvalue(gram(a, term.data), position), at))]]


@evaluates("ginv")
def _ginv(scope: Valuation, term: Term, at: Places) -> Matrix:
    """Every generalised inverse is A⁺ + Z − A⁺AZAA⁺ for some Z. The instance's skew chooses one."""
    a = scope.value(term.args[0], at)
    scope.budget.eliminate(a, 5)
    if not matrices.whole(a):
        raise UnsureError
    inverse = matrices.pseudoinverse(a)
    z = matrices.table(len(a[0]), len(a), lambda i, j: 1 + (i + 2 * j) * scope.instance.skew % 5)
    return add(inverse, subtract(z, product(product(product(inverse, a), z), product(a, inverse))))
