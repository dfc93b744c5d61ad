"""From a term to plain SymPy. Symbols carry no assumptions, so they are easy to make again."""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce
from operator import add, mul
from typing import Any

import sympy
from sympy.matrices.expressions.matexpr import MatrixElement

from derivations.errors import InputError
from derivations.terms.dims import ONE, Dim, factors
from derivations.terms.identifiers import identifier
from derivations.terms.lambdifying import teach_lambdify
from derivations.terms.rewrite import as_dim, unfolded
from derivations.terms.term import Term

teach_lambdify()
_LACKING = {"pinv": "the Moore–Penrose inverse", "ginv": "a generalised inverse", "rank": "the rank"}
_LACKING |= {"spectrum": "an eigenvalue", "singular": "a singular value", "largest": "the greatest entry"}


def to_sympy(term: Term, keep_names: bool = False) -> Any:
    """A scalar is a SymPy scalar even if it is made of matrices: xᵀy is ``Trace(x.T*y)``. Indices count from 1.

    Names are unfolded. With `keep_names`, those of scalars within the term, such as x̄, become symbols.
    """
    return Converter(keep_names).of(unfolded(term)).replace(_is_entry, _as_entry)


def _slice(a: Any, *spans: tuple[Any, Any]) -> Any:
    """SymPy cannot take a slice of a slice at symbolic places."""
    if isinstance(a, sympy.MatrixSlice):
        starts = (a.rowslice[0], a.colslice[0])
        return _slice(a.parent, *((at + low, at + high) for at, (low, high) in zip(starts, spans, strict=True)))
    return sympy.MatrixSlice(a, *spans)


def _is_entry(expr: Any) -> bool:
    """Arithmetic would multiply out an entry of a product, so until the end it is the trace of a 1×1 slice."""
    return isinstance(expr, sympy.Trace) and isinstance(expr.arg, sympy.MatrixSlice) and expr.arg.shape == (1, 1)


def _as_entry(trace: Any) -> Any:
    return MatrixElement(trace.arg.parent, trace.arg.rowslice[0], trace.arg.colslice[0])


class Converter:
    def __init__(self, keep_names: bool = False) -> None:
        self.keep_names = keep_names
        self.done: dict[Any, Any] = {}

    def of(self, term: Term) -> Any:
        if term not in self.done:
            self.done[term] = self.form(term)
        return self.done[term]

    def form(self, term: Term) -> Any:
        if term.op not in FORMS:
            what = _LACKING.get(term.op, f"the operation `{term.op}`")
            raise InputError(f"SymPy has no expression for {what} of a symbolic matrix")
        return FORMS[term.op](self, term)

    def matrix(self, term: Term) -> Any:
        return sympy.ImmutableMatrix([[self.of(term)]]) if term.is_scalar else self.of(term)

    def size(self, dim: Dim) -> Any:
        named = (count * sympy.Mul(*sympy.symbols([*map(identifier, factors(name))])) for name, count in dim.parts)
        return sympy.Add(dim.constant, *named)

    def shape(self, term: Term) -> tuple[Any, Any]:
        return self.size(term.shape[0]), self.size(term.shape[1])

    def span(self, position: Term) -> tuple[Any, Any]:
        return self.of(position) - 1, self.of(position)

    def entry(self, a: Any, i: Any, j: Any) -> Any:
        if isinstance(a, sympy.MatrixSymbol | sympy.MatrixBase):
            return MatrixElement(a, i, j)
        if isinstance(a, sympy.MatMul) and (parts := a.as_coeff_matrices())[0] != 1:
            return parts[0] * self.entry(sympy.MatMul(*parts[1]) if parts[1][1:] else parts[1][0], i, j)
        return sympy.Trace(_slice(a, (i, i + 1), (j, j + 1)))

    def table(self, term: Term, cell: Callable[[Any, Any], Any]) -> Any:
        """What has the shape of the term, and these entries, counted from 0."""
        if term.is_scalar:
            return cell(sympy.S.Zero, sympy.S.Zero)
        i, j = sympy.Dummy("i", integer=True), sympy.Dummy("j", integer=True)
        return sympy.FunctionMatrix(*self.shape(term), sympy.Lambda((i, j), cell(i, j)))


Form = Callable[[Converter, Term], Any]


def _plain(function: Callable[..., Any]) -> Form:
    return lambda c, term: function(*map(c.of, term.args))


def _of_matrix(function: Callable[[Any], Any]) -> Form:
    """An operation that leaves a scalar as it is."""
    return lambda c, term: c.of(term.args[0]) if term.args[0].is_scalar else function(c.of(term.args[0]))


def _constant(scalar: int, matrix: Callable[[Any, Any], Any]) -> Form:
    return lambda c, term: sympy.Integer(scalar) if term.is_scalar else matrix(*c.shape(term))


def _symbol(c: Converter, term: Term) -> Any:
    name = identifier(term.data)
    return sympy.Symbol(name) if term.is_scalar else sympy.MatrixSymbol(name, *c.shape(term))


def _name(c: Converter, term: Term) -> Any:
    if c.keep_names and term.is_scalar and len(term.args) == 1 and not term.indices and as_dim(term) is None:
        return sympy.Symbol(identifier(term.data.replace("^2", "2")))
    return c.of(term.args[0])


def _power(a: Any, exponent: Any) -> Any:
    """SymPy would take the root of A² for A."""
    return sympy.MatPow(a, exponent) if a.is_Matrix and not exponent.is_Integer else a**exponent


def _product(c: Converter, term: Term) -> Any:
    """Each run of matrices that comes to 1×1 joins the scalars."""
    scale, run = sympy.S.One, []
    for factor in term.args:
        if factor.is_scalar:
            scale *= c.of(factor)
            continue
        run.append(factor)
        if (run[0].shape[0], factor.shape[1]) == (ONE, ONE):
            scale, run = scale * sympy.Trace(reduce(mul, map(c.of, run))), []
    return scale * reduce(mul, map(c.of, run)) if run else scale


def _selection(c: Converter, term: Term) -> Any:
    a, places = c.matrix(term.args[0]), [c.span(position) for position in term.args[1:]]
    if term.op == "part":
        places = [(c.size(term.data), c.size(term.data.plus(term.shape[0])))]
    rows = (sympy.S.Zero, a.rows) if term.op == "column" else places[0]
    columns = places[-1] if term.op == "column" or len(places) == 2 else (0, a.cols)
    return c.entry(a, rows[0], columns[0]) if term.is_scalar else _slice(a, rows, columns)


def _unit(c: Converter, term: Term) -> Any:
    n = c.size(term.shape[0])
    return sympy.S.One if term.is_scalar else sympy.MatrixSlice(sympy.Identity(n), (0, n), c.span(term.args[0]))


def _blocks(c: Converter, term: Term) -> Any:
    rows = [term.args[k : k + term.data] for k in range(0, len(term.args), term.data)]
    if term.is_scalar:
        return c.of(term.args[0])
    if all(cell.is_scalar for cell in term.args):
        return sympy.ImmutableMatrix([list(map(c.of, row)) for row in rows])
    return sympy.BlockMatrix([list(map(c.matrix, row)) for row in rows])


def _ranged(c: Converter, term: Term) -> Any:
    """A `Sum` is a scalar to SymPy, so a sum of matrices is the matrix of the sums of their entries."""
    index = term.args[0]
    i, body, limit = c.of(index), c.of(term.args[1]), c.size(index.data[1])
    if term.op == "vector":
        return c.table(term, lambda row, _: body.subs(i, row + 1))
    weight = MatrixElement(c.matrix(index.args[0]), i - 1, c.of(index.args[1]) - 1) if index.args else 1  # in the group

    def over(each: Any) -> Any:
        """`subs` does not reach a size that stands only in the shape of a matrix under a `Sum`, so none may."""
        sizes = {size for matrix in each.atoms(sympy.MatrixSymbol) for size in sympy.Tuple(*matrix.shape).free_symbols}
        whole = (sympy.Sum if term.op == "sum" else sympy.Product)(each, (i, 1, limit))
        if sizes <= whole.free_symbols:
            return whole
        row = sympy.Dummy(integer=True)
        column = sympy.FunctionMatrix(limit, 1, sympy.Lambda((row, sympy.Dummy()), each.subs(i, row + 1)))
        if term.op == "prod":
            return sympy.Determinant(sympy.DiagMatrix(column))
        return sympy.Trace(sympy.MatMul(sympy.OneMatrix(1, limit), column))

    if term.is_scalar:
        return over(weight * body if term.op == "sum" else body**weight)
    return c.table(term, lambda *at: over(weight * c.entry(body, *at)))


def _kron(c: Converter, term: Term) -> Any:
    a, b = map(c.of, term.args)
    return a * b if any(arg.is_scalar for arg in term.args) else sympy.KroneckerProduct(a, b)


def _reshaped(c: Converter, term: Term) -> Any:
    """The same entries, column after column, in another shape."""
    a, rows = c.matrix(term.args[0]), c.size(term.shape[0])
    return c.table(term, lambda i, j: c.entry(a, (i + j * rows) % a.rows, (i + j * rows) // a.rows))


def _indicator(c: Converter, term: Term) -> Any:
    return sympy.Piecewise((1, sympy.Rel(*map(c.of, term.args), "==" if term.data == "=" else term.data)), (0, True))


def _cases(c: Converter, term: Term) -> Any:
    """A matrix cannot be a branch of a `Piecewise`, so this is a product with the indicator."""
    test = c.of(term.args[0])
    if test.is_number:
        return c.of(term.args[1 if test else 2])
    return test * c.of(term.args[1]) + (1 - test) * c.of(term.args[2])


def _smooth(c: Converter, term: Term) -> Any:
    x, name = sympy.Dummy("x"), identifier(term.args[0].data).removesuffix("_coefficients")
    return sympy.Function(name)(x).diff(x, term.data).subs(x, c.of(term.args[1]))


FORMS: dict[str, Form] = {
    "num": lambda c, term: sympy.Rational(term.data.numerator, term.data.denominator),
    "pi": lambda c, term: sympy.pi,
    "size": lambda c, term: c.size(term.data),
    "index": lambda c, term: sympy.Symbol(identifier(term.data[0]), integer=True),
    **dict.fromkeys(("sym", "random", "groups"), _symbol),
    "name": _name,
    "eye": _constant(1, lambda rows, _: sympy.Identity(rows)),
    "zero": _constant(0, sympy.ZeroMatrix),
    "ones": _constant(1, sympy.OneMatrix),
    "unit": _unit,
    "counts": lambda c, term: c.matrix(term.args[0]).T * sympy.OneMatrix(c.size(term.args[0].shape[0]), 1),
    "add": _plain(lambda *terms: reduce(add, terms)),
    "neg": _plain(lambda a: -a),
    "mul": _product,
    "div": _plain(lambda a, b: a / b),
    "inv": _plain(lambda a: a**-1),
    "sqrt": _plain(lambda a: _power(a, sympy.S.Half)),
    "power": _plain(_power),
    "log": _plain(sympy.log),
    "exp": _plain(sympy.exp),
    "abs": _plain(sympy.Abs),
    "transpose": _of_matrix(lambda a: a.T),
    "trace": _of_matrix(sympy.Trace),
    "det": _of_matrix(sympy.Determinant),
    "diag": _of_matrix(lambda a: sympy.DiagMatrix(a) if a.cols == 1 else sympy.DiagonalOf(a)),
    "norm": lambda c, term: sympy.sqrt(sympy.Trace(c.matrix(term.args[0]).T * c.matrix(term.args[0]))),
    **dict.fromkeys(("entry", "row", "column", "part"), _selection),
    "block": _blocks,
    "kron": _kron,
    "hadamard": _plain(lambda a, b: sympy.HadamardProduct(a, b) if a.is_Matrix else a * b),
    **dict.fromkeys(("vec", "unvec"), _reshaped),
    "sign": _plain(sympy.sign),
    "max": _plain(sympy.Max),
    "min": _plain(sympy.Min),
    "smooth": _smooth,
    "indicator": _indicator,
    "cases": _cases,
    **dict.fromkeys(("where", "position"), lambda c, term: c.of(term.args[0])),
    **dict.fromkeys(("sum", "prod", "vector"), _ranged),
}
