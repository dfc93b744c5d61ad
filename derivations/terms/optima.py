"""The best value of an objective."""

from derivations.terms import build
from derivations.terms.operators import declare
from derivations.terms.term import Term

_C = build.sym("c")

declare("optimum", example=lambda: best_value(build.argmin(build.mul(_C, _C), _C)))


def best_value(point: Term) -> Term:
    """The value of the objective of an `argmin` or an `argmax` at its best points, of which there may be many."""
    return Term("optimum", (point,))
