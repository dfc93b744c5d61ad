"""Kronecker and entrywise products, and the stacking of columns."""

from derivations.instances.evaluation import Places, Valuation, evaluates
from derivations.instances.matrices import Matrix, cells, folded, transpose
from derivations.terms import Term


@evaluates("kron")
def _kron(scope: Valuation, term: Term, at: Places) -> Matrix:
    rows, columns = scope.shape(term)
    scope.budget.spend(rows * columns)
    a, b = (scope.value(arg, at) for arg in term.args)
    return [[x * y for x in outer for y in inner] for outer in a for inner in b]


@evaluates("hadamard")
def _hadamard(scope: Valuation, term: Term, at: Places) -> Matrix:
    a, b = (scope.value(arg, at) for arg in term.args)
    return [[x * y for x, y in zip(r, s, strict=True)] for r, s in zip(a, b, strict=True)]


@evaluates("vec")
def _vec(scope: Valuation, term: Term, at: Places) -> Matrix:
    return folded(cells(transpose(scope.value(term.args[0], at))), 1)


@evaluates("unvec")
def _unvec(scope: Valuation, term: Term, at: Places) -> Matrix:
    return transpose(folded(cells(scope.value(term.args[0], at)), scope.shape(term)[0]))
