"""A closed form at small sizes, written in the entries of its symbols."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import cache, reduce
from operator import add, mul
from random import Random
from typing import Any

import sympy

from derivations.errors import InputError
from derivations.terms import build
from derivations.terms.dims import ONE, Dim
from derivations.terms.keywords import Keywords
from derivations.terms.symbolic import Converter
from derivations.terms.term import Term, subterms

MAX_SIZE, MAX_ORDER = 30, 5  # of any size, and of a matrix that is inverted
MAX_LENGTH = 300_000  # operations in the result, written out


def explicit(term: Term, stated: Mapping[str, int]) -> sympy.ImmutableMatrix:
    """The matrix of a term, 1×1 for a scalar, at these sizes and free indices (from 1), by keyword.

    A scalar whose free indices are not stated gives a matrix over them.
    """
    keywords = Keywords(term)
    if wrong := [
        word for word, n in stated.items() if not isinstance(n, int | sympy.Integer) or not 1 <= n <= MAX_SIZE
    ]:
        raise InputError(f"{wrong[0]} must be a whole number from 1 to {MAX_SIZE}")
    loose = [i for word, i in keywords.indices.items() if word not in stated]
    unsaid = [word for word in keywords.sizes if word not in stated]
    if unsaid or (loose and (len(loose) > 2 or not term.is_scalar or any(i.args for i in loose))):
        raise InputError(f"state {' and '.join(unsaid or keywords.indices)}, as in n=3")
    sizes = {name: int(stated[word]) for word, name in keywords.sizes.items()}
    if any(dim.value(sizes) < 1 for part in subterms(term) for dim in part.shape):
        raise InputError("at these sizes a matrix in the formula has no entries")
    at = {i: int(stated[word]) for word, i in keywords.indices.items() if word in stated}
    if beyond := [i for i, place in at.items() if place > i.data[1].value(sizes)]:
        raise InputError(f"the index {beyond[0].data[0]} runs from 1 to {beyond[0].data[1].value(sizes)}")
    if len(loose) == 2:
        term = build.sum(loose[1], build.mul(build.vector(loose[0], term), build.transpose(build.unit(loose[1]))))
    return _Entries(sizes, at).matrix(build.vector(loose[0], term) if len(loose) == 1 else term)


class _Entries(Converter):
    """Every matrix is explicit. An inverse is its adjugate over its determinant, which products keep outside."""

    def __init__(self, sizes: Mapping[str, int], at: dict[Term, int]) -> None:
        super().__init__()
        self.sizes, self.at = sizes, at
        self.lengths: dict[Any, int] = {}

    def size(self, dim: Dim) -> Any:
        return sympy.Integer(dim.value(self.sizes))

    def of(self, term: Term) -> Any:
        key = (term, *(self.at[i] for i in term.indices))
        if key not in self.done:
            found = self.form(term)
            found = found.as_explicit() if found.is_Matrix and not isinstance(found, sympy.MatrixBase) else found
            if self._length(found) > MAX_LENGTH:
                raise InputError(f"written out, this passes the limit of {MAX_LENGTH:,} operations; try smaller sizes")
            self.done[key] = found.as_immutable() if found.is_Matrix else found
        return self.done[key]

    def _length(self, expr: Any) -> int:
        if isinstance(expr, sympy.MatrixBase):
            return sum(map(self._length, expr.flat()))
        if expr not in self.lengths:
            self.lengths[expr] = 1 + sum(map(self._length, expr.args if not expr.is_symbol else ()))
        return self.lengths[expr]

    def form(self, term: Term) -> Any:
        a = term.args[0] if term.args else term
        match term.op:
            case "index":
                return sympy.Integer(self.at[term])
            case "mul":
                return self._product(term)
            case "inv" if not a.is_scalar:
                adjugate, determinant = self._inverse(a)
                return adjugate / determinant
            case "power" if not a.is_scalar and (k := self.of(term.args[1])).is_Integer and k:
                return self.of(build.mul(*[a if k > 0 else build.inv(a)] * abs(int(k))))
            case "sqrt" | "power" if not a.is_scalar and not self.of(a).is_diagonal():
                raise InputError("the root of a matrix has no formula in its entries")
            case "sqrt" | "power" if not a.is_scalar:
                return super().form(term).doit()
            case "det":
                return _cofactors(self.matrix(a), adjugate=False)
            case "diag" if not a.is_scalar:
                return sympy.diag(*self.of(a)) if a.shape[1] == ONE else self.of(a).diagonal().T
            case "largest":
                return sympy.Max(*self.matrix(a))
            case "trace":
                return self.matrix(a).trace()
            case "norm":
                return sympy.sqrt(sum(x**2 for x in self.matrix(a)))
            case "sum" | "prod" | "vector":
                parts = list(self._over(term))
                return sympy.Matrix(parts) if term.op == "vector" else reduce(add if term.op == "sum" else mul, parts)
        found = super().form(term)
        return found[0, 0] if found.is_Matrix and term.is_scalar else found

    def table(self, term: Term, cell: Any) -> Any:
        return cell(sympy.S.Zero, sympy.S.Zero) if term.is_scalar else sympy.Matrix(*self.shape(term), cell)

    def _over(self, term: Term) -> Iterator[Any]:
        index, body = term.args
        outer = self.at
        for k in range(index.data[1].value(self.sizes)):
            weight = self.matrix(index.args[0])[k, self.of(index.args[1]) - 1] if index.args else 1
            self.at = {**outer, index: k + 1}
            yield self.of(body) ** weight if term.op == "prod" else weight * self.of(body)
            self.at = outer

    def _product(self, term: Term) -> Any:
        scale = sympy.S.One
        run: list[Any] = []
        for factor in term.args:
            if factor.is_scalar:
                scale *= self.of(factor)
            elif factor.op == "inv":
                adjugate, determinant = self._inverse(factor.args[0])
                scale, run = scale / determinant, [*run, adjugate]
            else:
                run.append(self.of(factor))
            if run and (run[0].rows, run[-1].cols) == (1, 1):
                scale, run = scale * reduce(_times, run)[0, 0], []
        whole = reduce(_times, run) if run else sympy.eye(1)
        return scale * whole[0, 0] if term.is_scalar else whole.applyfunc(lambda x: scale * x)

    def _inverse(self, term: Term) -> tuple[Any, Any]:
        a = self.of(term)
        if a.is_diagonal():
            return sympy.diag(*(1 / x for x in a.diagonal())), 1
        rng = Random(0)
        numbers = {x: sympy.Integer(rng.randint(2, 10**6)) for x in sorted(_entries_in(a), key=str)}
        if _cofactors(a.xreplace(numbers), adjugate=False) == 0:
            raise InputError("at these sizes the formula inverts a matrix that is always singular")
        return _cofactors(a, adjugate=True), _cofactors(a, adjugate=False)


def _entries_in(a: Any) -> set[Any]:
    return a.atoms(sympy.matrices.expressions.matexpr.MatrixElement) | {s for s in a.free_symbols if not s.is_Matrix}


def _times(a: Any, b: Any) -> Any:
    return sympy.Matrix(a.rows, b.cols, lambda i, j: sympy.Add(*(a[i, k] * b[k, j] for k in range(a.cols))))


def _cofactors(a: Any, adjugate: bool) -> Any:
    """The determinant or the adjugate, with the entries of the matrix left whole, as a student would write it."""
    if a.rows > MAX_ORDER:
        raise InputError(f"an inverse or a determinant is written out up to the order {MAX_ORDER}; try smaller sizes")
    letters, found = _generic(a.rows, adjugate)
    return found.xreplace(dict(zip(letters, a, strict=True)))


@cache
def _generic(n: int, adjugate: bool) -> tuple[Any, Any]:
    letters = sympy.Matrix(n, n, lambda i, j: sympy.Dummy())
    return letters, letters.adjugate(method="laplace") if adjugate else letters.det(method="laplace")
