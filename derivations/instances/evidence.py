"""What one instance shows about one relation."""

from decimal import Decimal
from typing import Literal, NamedTuple

from derivations.instances.matrices import Matrix, cells, subtract
from derivations.instances.polynomials import Polynomial
from derivations.instances.scalars import Interval, Scalar, differs

_TINY = Decimal("1e-25")


class InstanceEvidence(NamedTuple):
    """Both sides are defined. Only "holds" and "fails" are certain; "agrees" is a check that found nothing wrong."""

    status: Literal["holds", "agrees", "open", "fails"] = "open"
    why: str = ""
    left: Matrix | str = ""
    right: Matrix | str = ""


HOLDS, AGREES = InstanceEvidence("holds"), InstanceEvidence("agrees")


def fails(why: str, left: Matrix | str, right: Matrix | str) -> InstanceEvidence:
    return InstanceEvidence("fails", why, left, right)


def is_tiny(x: Scalar) -> bool:
    if isinstance(x, Polynomial):
        return all(map(is_tiny, x.coefficients.values()))
    return not x or (isinstance(x, Interval) and -_TINY < x.low and x.high < _TINY)


def equal(left: Matrix, right: Matrix, why: str) -> InstanceEvidence:
    if left == right:
        return HOLDS
    gaps = [x for x in cells(subtract(left, right)) if x]
    if any(map(differs, gaps)):
        return fails(why, left, right)
    return HOLDS if not gaps else AGREES if all(map(is_tiny, gaps)) else InstanceEvidence()
