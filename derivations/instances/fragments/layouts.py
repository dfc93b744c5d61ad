"""The cells of a layout."""

from derivations.instances.errors import OutsideError, UndefinedError
from derivations.instances.evaluation import Places, Valuation, evaluates
from derivations.instances.matrices import Matrix
from derivations.terms import Term, layouts

assert layouts  # it declares the operator


@evaluates("cell")
def _cell(scope: Valuation, term: Term, at: Places) -> Matrix:
    found, sizes = 0, scope.instance.sizes
    for place, limit in zip(term.args, term.data, strict=True):
        n, k = limit.value(sizes), scope.scalar(place, at)
        if k not in range(1, n + 1):
            raise OutsideError if place.op == "position" else UndefinedError
        found = found * n + range(1, n + 1).index(k)
    return [[int(row == found)] for row in range(term.shape[0].value(sizes))]
