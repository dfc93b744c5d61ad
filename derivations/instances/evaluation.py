"""The value of a term in an instance, straight from the meanings in `derivations.terms.build`."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from fractions import Fraction
from functools import reduce
from math import prod
from typing import Any

from derivations.instances import calculus, joint_laws, matrices, scalars
from derivations.instances.budget import STEPS, Budget, weight
from derivations.instances.dual_numbers import FIRST_LEVEL
from derivations.instances.errors import OutsideError, UndefinedError, UnsureError, WorkLimitError
from derivations.instances.gaussian import varies
from derivations.instances.instance import Instance
from derivations.instances.matrices import Matrix, cells, product
from derivations.instances.roots import square_root
from derivations.instances.scalars import Number, Scalar
from derivations.instances.tables import OperatorTable
from derivations.terms import Context, Term
from derivations.terms.layouts import is_whole
from derivations.terms.rewrite import unfolded
from derivations.terms.term import OPTIMA

Places = Mapping[Term, int]  # where each index stands, counted from 0
MAX_EXPONENT, MAX_DERIVATIVES = 10_000, 6


class Valuation:
    """An instance, the values already worked out in it, and any terms that have been given other values."""

    def __init__(self, instance: Instance, context: Context, budget: Budget) -> None:
        self.instance, self.context, self.budget = instance, context, budget
        self.level = FIRST_LEVEL  # of the innermost derivative
        self.unknowns = 0  # how many variables of polynomials are in use
        self.replaced: dict[Term, Matrix] = {}
        self.known: dict[Any, Matrix] = {}
        self.ensembles: dict[Any, joint_laws.Ensemble] = {}
        self.whole: Valuation | None = None  # the scope of which this is one case
        self._outer: tuple[Valuation, Callable[[Term], bool]] | None = None

    def where(self, values: Mapping[Term, Matrix], changes: Callable[[Term], bool]) -> Valuation:
        """A scope in which some terms have other values. It shares those of the terms that this does not change."""
        inner = Valuation(self.instance, self.context, self.budget)
        if any(term.op == "name" and term not in values and changes(term) for term in self.replaced):
            raise UnsureError  # a name cannot both vary freely and follow its definition
        inner.replaced = {**self.replaced, **values}
        inner.known.update(inner.replaced)
        inner.level, inner.unknowns, inner._outer = self.level, self.unknowns, (self, changes)
        return inner

    def shape(self, term: Term) -> tuple[int, int]:
        return term.shape[0].value(self.instance.sizes), term.shape[1].value(self.instance.sizes)

    def value(self, term: Term, at: Places) -> Matrix:
        key = (term, *[at[i] for i in term.indices]) if term.indices else term
        found = self.known.get(key)
        if found is None:
            if self._outer and not self._outer[1](term):
                found = self._outer[0].value(term, at)
            else:
                found = self.work_out(term, at)
            self.budget.spend(3 + len(found) * len(found[0]) * weight(found))
            self.known[key] = found
        return found

    def work_out(self, term: Term, at: Places) -> Matrix:
        if term.op in _PLAIN:
            return _PLAIN[term.op](*[self.value(arg, at) for arg in term.args])
        if term.op not in evaluates:
            raise UnsureError
        return evaluates[term.op](self, term, at)

    def scalar(self, term: Term, at: Places) -> Scalar:
        return self.value(term, at)[0][0]

    def range(self, index: Term, at: Places) -> Iterable[int]:
        if index.args:
            grouping, group = self.value(index.args[0], at), self.place(index.args[1], at)
            if group >= len(grouping[0]):
                raise UndefinedError
            return [k for k, row in enumerate(grouping) if row[group]]
        return range(index.data[1].value(self.instance.sizes))

    def place(self, position: Term, at: Places) -> int:
        found = at[position] if position.op == "index" else self.scalar(position, at) - 1
        if found < 0:
            raise OutsideError
        return found

    def places(self, *terms: Term) -> Iterator[Places]:
        """Every way to place the free indices of the terms."""
        free = {i for term in terms for i in term.indices}
        indices = sorted(free.union(*(i.indices for i in free)), key=lambda i: (i.depth, i.data))
        return self._extended({}, indices)

    def _extended(self, at: dict[Term, int], indices: list[Term]) -> Iterator[Places]:
        if len(at) == len(indices):
            self.budget.spend(1)
            yield at
        else:
            try:
                places = self.range(indices[len(at)], at)
            except UndefinedError:  # there is no such group
                return
            for k in places:
                yield from self._extended({**at, indices[len(at)]: k}, indices)


def evaluate(term: Term, instance: Instance, context: Context | None = None) -> Matrix:
    """The exact value, as a list of rows. Moments need the context, for its laws.

    Entries are ints and Fractions, or else of `scalars.Surd` or `scalars.Interval`; `float` takes them all.
    """
    return Valuation(instance, context or Context(), Budget(1000 * STEPS)).value(term, {})


Evaluation = Callable[[Valuation, Term, Places], Matrix]


def _symbol(scope: Valuation, term: Term, at: Places) -> Matrix:
    rows, height = scope.instance.values[term.data], scope.shape(term)[0]
    return rows[:height] if len(rows) >= height else (rows * height)[:height]  # a sample runs through its law


def _index(scope: Valuation, term: Term, at: Places) -> Matrix:
    if term.args:
        raise UnsureError
    return [[at[term] + 1]]


def _unit(scope: Valuation, term: Term, at: Places) -> Matrix:
    place, height = scope.place(term.args[0], at), scope.shape(term)[0]
    if place >= height:
        raise OutsideError
    return [[int(k == place)] for k in range(height)]


def _product(scope: Valuation, factors: list[Matrix]) -> Matrix:
    def times(a: Matrix, b: Matrix) -> Matrix:
        scope.budget.spend(len(a) * len(b) * len(b[0]) * weight(a) * weight(b) // 8)
        return product(a, b)

    if len(factors[-1][0]) == 1 and all(len(factor[0]) > 1 for factor in factors[:-1]):
        return reduce(lambda b, a: times(a, b), reversed(factors))
    return reduce(times, factors)


def _cubic(operation: Callable[[Matrix], Matrix], passes: int = 1) -> Evaluation:
    def apply(scope: Valuation, term: Term, at: Places) -> Matrix:
        a = scope.value(term.args[0], at)
        scope.budget.eliminate(a, passes)
        return operation(a)

    return apply


_root = _cubic(square_root, 30)


def _squared_norm(a: Matrix) -> Scalar:
    return sum(x * x for x in cells(a))


def _power(scope: Valuation, term: Term, at: Places) -> Matrix:
    base, written = term.args
    exponent = scope.scalar(written, at)
    if not isinstance(exponent, Number) and abs(exponent) > MAX_EXPONENT:
        raise WorkLimitError("exponents")
    repeated = (written.op == "num" and exponent.denominator <= 2) or (
        is_whole(written) and not isinstance(exponent, Number)
    )
    if repeated and unfolded(base).op == "norm" and exponent % 2 == 0:
        a = scope.value(unfolded(base).args[0], at)
        scope.budget.spend(len(a) * len(a[0]) * weight(a) ** 2 // 4)
        return [[scalars.power(_squared_norm(a), Fraction(exponent, 2))]]
    a = scope.value(base, at)
    if not repeated:
        if not base.is_scalar:
            raise UnsureError
        if scalars.sign(a[0][0]) <= 0:
            raise UndefinedError
        if isinstance(exponent, Number) or exponent.denominator > 2:
            return [[scalars.exp(exponent * scalars.log(a[0][0]))]]
    if len(a) == 1:
        return [[scalars.power(a[0][0], exponent)]]
    if exponent.denominator == 2:
        a = _root(scope, term, at)
    if exponent < 0:
        scope.budget.eliminate(a)
        a = matrices.inverse(a)
    result = a if exponent else matrices.identity(len(a))
    for bit in bin(abs(exponent.numerator))[3:]:
        result = _product(scope, [result, result, a] if bit == "1" else [result, result])
    return result


def _selection(scope: Valuation, term: Term, at: Places) -> Matrix:
    a, places = scope.value(term.args[0], at), [scope.place(position, at) for position in term.args[1:]]
    try:
        if term.op == "column":
            return [[row[places[0]]] for row in a]
        return [a[places[0]]] if term.op == "row" else [[a[places[0]][places[1] if places[1:] else 0]]]
    except IndexError:
        raise OutsideError from None


def _part(scope: Valuation, term: Term, at: Places) -> Matrix:
    return scope.value(term.args[0], at)[term.data.value(scope.instance.sizes) :][: scope.shape(term)[0]]


def _block(scope: Valuation, term: Term, at: Places) -> Matrix:
    bands = matrices.folded([scope.value(arg, at) for arg in term.args], term.data)
    return [cells(list(pieces)) for band in bands for pieces in zip(*band, strict=True)]


def _diag(a: Matrix) -> Matrix:
    return matrices.diagonal(cells(a)) if len(a[0]) == 1 else [[row[k]] for k, row in enumerate(a)]


def _bound(scope: Valuation, term: Term, at: Places) -> list[Matrix]:
    index, body = term.args
    if term.op == "vector" and index.args:
        raise UnsureError
    return [scope.value(body, {**at, index: k}) for k in scope.range(index, at)]


def _derivative(scope: Valuation, term: Term, at: Places) -> Matrix:
    if scope.level > FIRST_LEVEL + MAX_DERIVATIVES:
        raise WorkLimitError("nested derivatives")
    return calculus.gradient(scope, term.args[0], term.args[1], at)


def _absolute(a: Matrix) -> Matrix:
    x = a[0][0]
    return [[scalars.sqrt(x * x) if varies(x) else x * scalars.sign(x)]]


_PLAIN: dict[str, Callable[..., Matrix]] = {
    "pi": lambda: [[scalars.PI]],
    "counts": lambda grouping: [[sum(column)] for column in zip(*grouping, strict=True)],
    "add": lambda *terms: reduce(matrices.add, terms),
    "neg": lambda a: [[-x for x in row] for row in a],
    "div": lambda a, b: matrices.scale(scalars.reciprocal(b[0][0]), a),
    "transpose": matrices.transpose,
    "log": lambda a: [[scalars.log(a[0][0])]],
    "exp": lambda a: [[scalars.exp(a[0][0])]],
    "abs": _absolute,
    "trace": lambda a: [[matrices.trace(a)]],
    "norm": lambda a: [[scalars.sqrt(_squared_norm(a))]],
    "diag": _diag,
}
evaluates: OperatorTable[Evaluation] = OperatorTable()
"""How each operator is worked out that needs more than the values of its arguments."""
evaluates |= {
    "num": lambda scope, term, at: [[scalars.ratio(term.data.numerator, term.data.denominator)]],
    "size": lambda scope, term, at: [[term.data.value(scope.instance.sizes)]],
    **dict.fromkeys(("sym", "random", "groups"), _symbol),
    "index": _index,
    "eye": lambda scope, term, at: matrices.identity(scope.shape(term)[0]),
    "zero": lambda scope, term, at: [[0] * scope.shape(term)[1] for _ in range(scope.shape(term)[0])],
    "ones": lambda scope, term, at: [[1]] * scope.shape(term)[0],
    "unit": _unit,
    "name": lambda scope, term, at: scope.value(term.args[0], at),
    "mul": lambda scope, term, at: _product(scope, [scope.value(arg, at) for arg in term.args]),
    "inv": _cubic(matrices.inverse),
    "pinv": _cubic(matrices.pseudoinverse, 4),
    "sqrt": _root,
    "det": _cubic(lambda a: [[matrices.determinant(a)]]),
    "rank": _cubic(lambda a: [[matrices.rank(a)]]),
    "power": _power,
    **dict.fromkeys(("entry", "row", "column"), _selection),
    "part": _part,
    "block": _block,
    "vector": lambda scope, term, at: [a[0] for a in _bound(scope, term, at)],
    "sum": lambda scope, term, at: reduce(matrices.add, _bound(scope, term, at)),
    "prod": lambda scope, term, at: [[prod(a[0][0] for a in _bound(scope, term, at))]],
    "mean": lambda scope, term, at: joint_laws.ensemble(scope, *term.args, at=at).mean(term.args[0], at),
    "var": lambda scope, term, at: joint_laws.ensemble(scope, *term.args, at=at).covariance(
        term.args[0], term.args[0], at
    ),
    "cov": lambda scope, term, at: joint_laws.ensemble(scope, *term.args, at=at).covariance(
        term.args[0], term.args[1], at
    ),
    "grad": _derivative,
    "hessian": lambda scope, term, at: scope.value(calculus.second_gradient(term), at),
    **dict.fromkeys(OPTIMA, calculus.optimum),
}
