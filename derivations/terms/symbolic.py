"""From a term to plain SymPy. Names are unfolded, and symbols carry no assumptions, so they are easy to make again."""

from collections.abc import Callable
from functools import reduce
from operator import add, mul
from typing import Any

import sympy
from sympy.matrices.expressions.matexpr import MatrixElement

from derivations.errors import InputError
from derivations.terms.dims import ONE, Dim
from derivations.terms.identifiers import identifier
from derivations.terms.term import Term

_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "add": lambda *terms: reduce(add, terms),
    "neg": lambda a: -a,
    "div": lambda a, b: a / b,
    "inv": lambda a: a**-1,
    "sqrt": lambda a: a**sympy.S.Half,
    "power": pow,
    "log": sympy.log,
    "exp": sympy.exp,
    "abs": sympy.Abs,
    "pi": lambda: sympy.pi,
}
_OF_MATRICES: dict[str, Callable[..., Any]] = {
    "transpose": lambda a: a.T,
    "trace": sympy.Trace,
    "det": sympy.Determinant,
    "diag": lambda a: sympy.DiagMatrix(a) if a.cols == 1 else sympy.DiagonalOf(a),
}


def _size(dim: Dim) -> Any:
    return sympy.Add(dim.constant, *(count * sympy.Symbol(identifier(name)) for name, count in dim.parts))


def to_sympy(term: Term) -> Any:
    """A scalar is a SymPy scalar even if it is made of matrices: xᵀy is ``Trace(x.T*y)``. Indices count from 1."""
    op, (rows, columns) = term.op, map(_size, term.shape)
    match op:
        case "num":
            return sympy.Rational(term.data.numerator, term.data.denominator)
        case "size":
            return _size(term.data)
        case "index":
            return sympy.Symbol(identifier(term.data[0]), integer=True)
        case "sym" | "random" | "groups":
            name = identifier(term.data)
            return sympy.Symbol(name) if term.is_scalar else sympy.MatrixSymbol(name, rows, columns)
        case "name":
            return to_sympy(term.args[0])
        case "eye" | "ones" | "unit" if term.is_scalar:
            return sympy.S.One
        case "eye":
            return sympy.Identity(rows)
        case "zero":
            return sympy.S.Zero if term.is_scalar else sympy.ZeroMatrix(rows, columns)
        case "ones":
            return sympy.OneMatrix(rows, 1)
        case "unit":
            return sympy.MatrixSlice(sympy.Identity(rows), (0, rows), _at(term.args[0]))
        case "counts":
            return _matrix(term.args[0]).T * sympy.OneMatrix(_size(term.args[0].shape[0]), 1)
        case "mul":
            return _product(term)
        case "norm":
            return sympy.sqrt(sympy.Trace(_matrix(term.args[0]).T * _matrix(term.args[0])))
        case "entry" | "row" | "column" | "part":
            return _selection(term)
        case "block":
            return _blocks(term)
        case "sum" | "prod" | "vector":
            return _ranged(term)
        case _ if op in _OF_MATRICES:
            return to_sympy(term.args[0]) if term.args[0].is_scalar else _OF_MATRICES[op](to_sympy(term.args[0]))
        case _ if op in _FUNCTIONS:
            return _FUNCTIONS[op](*map(to_sympy, term.args))
    what = {"pinv": "the Moore–Penrose inverse", "rank": "the rank"}.get(op, "a moment, a derivative or an optimum")
    raise InputError(f"SymPy has no expression for {what} of a symbolic matrix")


def _matrix(term: Term) -> Any:
    return sympy.ImmutableMatrix([[to_sympy(term)]]) if term.is_scalar else to_sympy(term)


def _at(position: Term) -> tuple[Any, Any]:
    return to_sympy(position) - 1, to_sympy(position)


def _product(term: Term) -> Any:
    """Each run of matrices that comes to 1×1 joins the scalars."""
    scale, run = sympy.S.One, []
    for factor in term.args:
        if factor.is_scalar:
            scale *= to_sympy(factor)
            continue
        run.append(factor)
        if (run[0].shape[0], factor.shape[1]) == (ONE, ONE):
            scale, run = scale * sympy.Trace(reduce(mul, map(to_sympy, run))), []
    return scale * reduce(mul, map(to_sympy, run)) if run else scale


def _selection(term: Term) -> Any:
    a, places = _matrix(term.args[0]), [_at(position) for position in term.args[1:]]
    if term.op == "part":
        places = [(_size(term.data), _size(term.data.plus(term.shape[0])))]
    rows = (0, a.rows) if term.op == "column" else places[0]
    columns = places[-1] if term.op == "column" or len(places) == 2 else (0, a.cols)
    return MatrixElement(a, rows[0], columns[0]) if term.is_scalar else sympy.MatrixSlice(a, rows, columns)


def _blocks(term: Term) -> Any:
    rows = [term.args[k : k + term.data] for k in range(0, len(term.args), term.data)]
    if term.is_scalar:
        return to_sympy(term.args[0])
    if all(cell.is_scalar for cell in term.args):
        return sympy.ImmutableMatrix([list(map(to_sympy, row)) for row in rows])
    return sympy.BlockMatrix([list(map(_matrix, row)) for row in rows])


def _ranged(term: Term) -> Any:
    index = term.args[0]
    i, body, limit = to_sympy(index), to_sympy(term.args[1]), _size(index.data[1])
    if term.op == "vector":
        return sympy.FunctionMatrix(limit, 1, sympy.Lambda((i, sympy.Dummy()), body.subs(i, i + 1)))
    if index.args:  # a row counts only if it is in the group
        member = MatrixElement(_matrix(index.args[0]), i - 1, to_sympy(index.args[1]) - 1)
        body = member * body if term.op == "sum" else body**member
    return (sympy.Sum if term.op == "sum" else sympy.Product)(body, (i, 1, limit))
