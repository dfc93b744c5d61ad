"""Signs, the greater and the lesser, and the polynomials that stand for smooth functions."""

from functools import reduce
from math import perm

from derivations.instances import scalars
from derivations.instances.dual_numbers import Dual
from derivations.instances.errors import UndefinedError
from derivations.instances.evaluation import Places, Valuation, evaluates
from derivations.instances.matrices import Matrix, cells
from derivations.instances.scalars import Scalar
from derivations.terms import Term


def _sign(x: Scalar) -> int:
    """At 0 there is a jump or a corner, so no derivative."""
    found = scalars.sign(x)
    if not found and isinstance(x, Dual):
        raise UndefinedError
    return found


@evaluates("sign")
def _signum(scope: Valuation, term: Term, at: Places) -> Matrix:
    return [[_sign(scope.scalar(term.args[0], at))]]


@evaluates("max", "min", "largest")
def _extreme(scope: Valuation, term: Term, at: Places) -> Matrix:
    better, values = -1 if term.op == "min" else 1, (x for arg in term.args for x in cells(scope.value(arg, at)))
    return [[reduce(lambda x, y: y if _sign(y - x) == better else x, values)]]


@evaluates("smooth")
def _smooth(scope: Valuation, term: Term, at: Places) -> Matrix:
    x, coefficients = scope.scalar(term.args[1], at), cells(scope.value(term.args[0], at))
    derived = [c * perm(k, term.data) for k, c in enumerate(coefficients)][term.data :]
    return [[reduce(lambda value, c: value * x + c, reversed(derived), 0)]]
