"""Derivatives by dual numbers, and the optima of quadratics."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache
from typing import TYPE_CHECKING

from derivations.instances import matrices, polynomials, relations
from derivations.instances.dual_numbers import Dual, split
from derivations.instances.errors import NoValueError, UndefinedError, UnsureError
from derivations.instances.gaussian import varies
from derivations.instances.matrices import Matrix, cells, folded, product, transpose
from derivations.instances.scalars import Scalar, differs, sign, sqrt
from derivations.terms import Relation, Term, build
from derivations.terms.rewrite import unfolded
from derivations.terms.term import MOMENTS, parts_of

if TYPE_CHECKING:
    from derivations.instances.evaluation import Places, Valuation

_SELECTIONS = ("entry", "row", "column", "part", "transpose", "name")
_STEPS = (1, Fraction(1, 2), Fraction(1, 10), Fraction(1, 1000), Fraction(1, 10**9))


@lru_cache(maxsize=4096)
def _follows(term: Term, moved: Term) -> bool:
    """Whether the term may change with `moved`. A moment may do so through a law."""
    return term is moved or term.op in MOMENTS or any(_follows(arg, moved) for arg in term.args)


def _source(variable: Term) -> Term:
    """The term that moves with a variable: the symbol of which it is the square or a part, or else itself."""
    inner = unfolded(variable)
    if inner.op == "power" and inner.args[0].op == "sym" and inner.args[1] is build.num(2) and inner.is_scalar:
        return inner.args[0]
    while inner.op in _SELECTIONS:
        inner = inner.args[0]
    if inner.op in ("sym", "random"):
        return inner
    if variable.op != "name" or variable.indices:
        raise UnsureError
    return variable


def moved(scope: Valuation, variable: Term, entries: list[Scalar], at: Places) -> Valuation:
    """The scope in which the variable has these entries."""
    source = _source(variable)

    def placing(values: list[Scalar]) -> Valuation:
        return scope.where({source: folded(values, scope.shape(source)[1])}, lambda term: _follows(term, source))

    if source is variable:
        return placing(entries)
    if unfolded(variable).op == "power":
        if sign(scope.scalar(source, at)) <= 0:
            raise UnsureError
        return placing([sqrt(entries[0])])
    values = cells(scope.value(source, at))
    for k, x in zip(cells(placing(list(range(len(values)))).value(variable, at)), entries, strict=True):
        values[k] = x
    return placing(values)


def gradient(scope: Valuation, f: Term, variable: Term, at: Places) -> Matrix:
    point, level = cells(scope.value(variable, at)), scope.level + 1
    slopes = []
    for k, x in enumerate(point):
        inner = moved(scope, variable, [*point[:k], Dual(x, 1, level), *point[k + 1 :]], at)
        inner.level = level
        slopes.append([split(y, level)[1] for y in cells(inner.value(f, at))])
    if f.is_scalar or variable.is_scalar:
        return folded(cells(slopes), scope.shape(variable if f.is_scalar else f)[1])
    return slopes


def second_gradient(hessian: Term) -> Term:
    f, variable = hessian.args
    return build.grad(build.grad(f, variable), variable)


def _constraints(scope: Valuation, variable: Term) -> list[Relation]:
    source = _source(variable)
    return [h for h in scope.context.hypotheses if source in parts_of(h.left) or source in parts_of(h.right)]


def _allows(inner: Valuation, variable: Term) -> bool:
    return all(relations.holds(inner, constraint) for constraint in _constraints(inner, variable))


def _is_far_from_quadratic(term: Term, symbol: Term) -> bool:
    is_hard = term.op in ("rank", "pinv", "log", "exp") or (term.op in ("det", "inv") and not term.args[0].is_scalar)
    return (is_hard and symbol in parts_of(term)) or (term.op in ("rank", "pinv") and _follows(term, symbol))


def optimum(scope: Valuation, term: Term, at: Places) -> Matrix:
    """The optimum of a quadratic under linear equations, if the other hypotheses on the variable allow it."""
    f, variable = term.args
    count = len(cells(scope.value(variable, at)))
    if any(_is_far_from_quadratic(part, _source(variable)) for part in parts_of(f)):
        raise UnsureError
    if scope.unknowns or any(varies(x) for value in scope.replaced.values() for x in cells(value)):
        raise UnsureError
    inner = moved(scope, variable, [polynomials.variable(k) for k in range(count)], at)
    inner.unknowns = count
    form = polynomials.form(inner.scalar(f, at) * (1 if term.op == "argmin" else -1), count)
    constraints = _constraints(scope, variable)
    equations = [row for h in constraints if h.op == "=" for row in relations.equations(inner, h, count)]
    rows, pivots = matrices.echelon([*equations, [0] * (count + 1)])
    solved = dict(zip(pivots, rows, strict=True))
    free = [k for k in range(count + 1) if k not in solved]
    if count in solved:
        raise UndefinedError
    basis = [[-solved[k][j] if k in solved else int(j == k) for j in free] for k in range(count + 1)]
    reduced = product(transpose(basis), product(form, basis))[:-1]
    best: Matrix = []
    if reduced:
        curvature = [row[:-1] for row in reduced]
        if matrices.definite_rank(curvature) != len(curvature):
            raise UndefinedError if all(h.op == "=" for h in constraints) else UnsureError
        best = product(matrices.inverse(curvature), [[-row[-1]] for row in reduced])
    entries = cells(product(basis, [*best, [1]]))[:-1]
    there = moved(scope, variable, entries, at)
    there.value(f, at)
    if not _allows(there, variable):
        raise UnsureError
    return folded(entries, scope.shape(variable)[1])


def _neighbours(point: list[Scalar], other: list[Scalar]) -> Iterator[list[Scalar]]:
    yield other
    yield [-x for x in other]
    for step in _STEPS:
        yield [x + step * (y - x) for x, y in zip(point, other, strict=True)]
        for k, x in enumerate(point):
            for y in (x + step, x - step):
                yield [*point[:k], y, *point[k + 1 :]]


def better_point(scope: Valuation, term: Term, claimed: Matrix, at: Places) -> tuple[Matrix, Scalar, Scalar] | None:
    """Look for an allowed point that beats the claimed optimum; return it, its objective and that of the claim."""
    f, variable = term.args
    there = moved(scope, variable, cells(claimed), at)
    if not _allows(there, variable):
        raise UnsureError
    reached = there.scalar(f, at)
    for point in _neighbours(cells(claimed), cells(scope.value(variable, at))):
        try:
            inner = moved(scope, variable, point, at)
            gain = (inner.scalar(f, at) - reached) * (1 if term.op == "argmax" else -1)
            if differs(gain) and sign(gain) > 0 and _allows(inner, variable):
                return folded(point, len(claimed[0])), inner.scalar(f, at), reached
        except NoValueError:
            scope.budget.spend(1)
    return None
