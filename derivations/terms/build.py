"""A constructor for each kind of term. Its docstring is the term's meaning, and it refuses shapes that do not fit.

A term's ``op`` is the name of its constructor, and its ``args`` are the constructor's term arguments, in order.
"""

from collections.abc import Sequence
from fractions import Fraction
from functools import reduce

from derivations.terms.dims import ONE, SCALAR, ZERO, Dim, Shape, describe
from derivations.terms.operators import LAWS as LAWS
from derivations.terms.term import Relation, Term

Size = Dim | int | str


class ShapeError(ValueError):
    """The shapes fit only if the two sizes in `clash` are equal."""

    def __init__(self, message: str, clash: tuple[Dim, Dim] = (ZERO, ONE)) -> None:
        super().__init__(message)
        self.clash = clash


def fit(found: Shape, needed: Shape, message: str) -> None:
    for clash in zip(found, needed, strict=True):
        if clash[0] != clash[1]:
            raise ShapeError(message.replace("{found}", describe(found)).replace("{needed}", describe(needed)), clash)


def square(a: Term, what: str) -> Shape:
    fit(a.shape, (a.shape[0], a.shape[0]), what + " needs a square matrix, but this is {found}")
    return a.shape


def scalar(a: Term, what: str) -> Term:
    fit(a.shape, SCALAR, what + " must be a scalar, but this is {found}")
    return a


def column_height(a: Term, what: str) -> Dim:
    fit(a.shape, (a.shape[0], ONE), what + " needs a column vector, but this is {found}")
    return a.shape[0]


# ---- Leaves


def num(value: Fraction | int) -> Term:
    """An exact number; ``data`` is a Fraction."""
    return Term("num", data=Fraction(value))


def pi() -> Term:
    """The constant π."""
    return Term("pi")


def size(dim: Size) -> Term:
    """A size used as a number; ``data`` is its Dim. A size with no name in it is a `num`."""
    dim = Dim.of(dim)
    return Term("size", data=dim) if dim.parts else num(dim.constant)


def sym(label: str, rows: Size = 1, columns: Size = 1) -> Term:
    """A fixed real symbol; ``data`` is its label, in LaTeX."""
    return Term("sym", data=label, shape=(Dim.of(rows), Dim.of(columns)))


def random(label: str, rows: Size = 1, columns: Size = 1) -> Term:
    """A random symbol. Its law, if anything is known of it, is in the context."""
    return Term("random", data=label, shape=(Dim.of(rows), Dim.of(columns)))


def groups(label: str, rows: Size, count: Size) -> Term:
    """A fixed matrix of indicators: each row has a single 1, in the column of its group, and no group is empty."""
    return Term("groups", data=label, shape=(Dim.of(rows), Dim.of(count)))


def counts(grouping: Term) -> Term:
    """The vector of group sizes, whose entries are the n_i."""
    return Term("counts", (grouping,), shape=(grouping.shape[1], ONE))


def index(label: str, limit: Size, within: tuple[Term, Term] | None = None) -> Term:
    """An index that runs from 1 to `limit`; ``data`` is (label, Dim).

    With ``within=(grouping, i)`` it runs over those of the `limit` rows that are in group i, so the textbook's
    y_ij is ``entry(y, j)`` and its sum from 1 to n_i is ``sum(j, ...)``. Such an index is no number.
    """
    return Term("index", within or (), (label, Dim.of(limit)))


def eye(n: Size) -> Term:
    return Term("eye", shape=(Dim.of(n), Dim.of(n)))


def zero(rows: Size, columns: Size = 1) -> Term:
    return Term("zero", shape=(Dim.of(rows), Dim.of(columns)))


def ones(n: Size) -> Term:
    return Term("ones", shape=(Dim.of(n), ONE))


def unit(i: Term) -> Term:
    """The column with a 1 at the index i, and 0 elsewhere."""
    return Term("unit", (i,), shape=(i.data[1], ONE))


def name(label: str, body: Term, *arguments: Term) -> Term:
    """A defined name: it prints as `label` and means `body`.

    In the label, #1, #2, ... stand for the arguments (indices, as in ``h_{#1}``), which the body already holds.
    """
    return Term("name", (body, *arguments), label, body.shape)


# ---- Arithmetic


def add(*terms: Term) -> Term:
    """A sum of terms of one shape; a - b is ``add(a, neg(b))``."""
    for term in terms[1:]:
        fit(term.shape, terms[0].shape, "cannot add {needed} and {found}")
    return Term("add", terms, shape=terms[0].shape) if len(terms) > 1 else terms[0]


def neg(a: Term) -> Term:
    return Term("neg", (a,), shape=a.shape)


def sub(a: Term, b: Term) -> Term:
    return add(a, neg(b))


def mul(*factors: Term) -> Term:
    """A product, taken from left to right, where a scalar scales whatever it meets.

    A run that only fits as a scalar, such as xᵀy in A xᵀy, is grouped into a product of its own.
    """
    shape, kept, rest = SCALAR, [], list(factors)
    while rest:
        factor = rest.pop(0)
        if shape[1] != ONE and factor.shape[0] == ONE and not factor.is_scalar:
            end = next((k for k, later in enumerate(rest, 1) if later.shape[1] == ONE and not later.is_scalar), 0)
            factor, rest = mul(factor, *rest[:end]), rest[end:]
        if shape == SCALAR:
            shape = factor.shape
        elif not factor.is_scalar:
            if shape[1] != factor.shape[0]:
                message = f"cannot multiply {describe(shape)} by {describe(factor.shape)}"
                raise ShapeError(message, (shape[1], factor.shape[0]))
            shape = (shape[0], factor.shape[1])
        kept.append(factor)
    return Term("mul", tuple(kept), shape=shape) if len(kept) > 1 else kept[0]


def div(a: Term, b: Term) -> Term:
    """a / b, for a scalar b that is not 0."""
    return Term("div", (a, scalar(b, "a divisor")), shape=a.shape)


def transpose(a: Term) -> Term:
    return Term("transpose", (a,), shape=(a.shape[1], a.shape[0]))


def inv(a: Term) -> Term:
    """The inverse of a square matrix or a scalar, where there is one."""
    return Term("inv", (a,), shape=square(a, "an inverse"))


def pinv(a: Term) -> Term:
    """The Moore–Penrose inverse."""
    return Term("pinv", (a,), shape=(a.shape[1], a.shape[0]))


def sqrt(a: Term) -> Term:
    """The root ⪰ 0 of a symmetric matrix, or a scalar, that is ⪰ 0."""
    return Term("sqrt", (a,), shape=square(a, "a square root"))


def power(a: Term, exponent: Term) -> Term:
    """a to a scalar power.

    If the exponent is a `num` that is whole or a half, this is a power of a, of `sqrt`, or of their `inv`, and a⁰ = I.
    So it is if it is a whole number made of sizes and indices. Otherwise a is a scalar > 0.
    """
    scalar(exponent, "an exponent")
    return Term("power", (a, exponent), shape=square(a, "a power"))


def log(a: Term) -> Term:
    """The natural logarithm of a scalar > 0."""
    return Term("log", (scalar(a, "the argument of log"),))


def exp(a: Term) -> Term:
    return Term("exp", (scalar(a, "the argument of exp"),))


def abs(a: Term) -> Term:
    return Term("abs", (scalar(a, "the argument of an absolute value"),))


# ---- Matrices and their parts


def trace(a: Term) -> Term:
    square(a, "a trace")
    return Term("trace", (a,))


def det(a: Term) -> Term:
    square(a, "a determinant")
    return Term("det", (a,))


def rank(a: Term) -> Term:
    return Term("rank", (a,))


def norm(a: Term) -> Term:
    """The root of the sum of the squares of all entries: Euclidean for a vector, Frobenius for a matrix."""
    return Term("norm", (a,))


def _position(i: Term, limit: Dim) -> Term:
    """A position is an index, or a `num`, `size` or `position` counted from 1 (undefined beyond the limit)."""
    if i.op == "index":
        fit((i.data[1], ONE), (limit, ONE), f"the index runs to {i.data[1]}, but there are {limit} entries")
    elif i.op not in ("size", "position") and not (i.op == "num" and i.data.denominator == 1 and i.data >= 1):
        raise ValueError("a subscript must be an index, a size or a whole number from 1")
    return i


def entry(a: Term, i: Term, j: Term | None = None) -> Term:
    """Entry i of a column, or entry (i, j) of a matrix."""
    if j is None:
        return Term("entry", (a, _position(i, column_height(a, "a single subscript"))))
    return Term("entry", (a, _position(i, a.shape[0]), _position(j, a.shape[1])))


def row(a: Term, i: Term) -> Term:
    """Row i, as a row."""
    return Term("row", (a, _position(i, a.shape[0])), shape=(ONE, a.shape[1]))


def column(a: Term, j: Term) -> Term:
    return Term("column", (a, _position(j, a.shape[1])), shape=(a.shape[0], ONE))


def part(a: Term, skipped: Size, height: Size) -> Term:
    """The `height` rows that follow the first `skipped`; ``data`` is the Dim `skipped`."""
    skipped, height = Dim.of(skipped), Dim.of(height)
    if not (skipped.at_least(ZERO) and a.shape[0].at_least(skipped.plus(height))):
        raise ValueError(f"there may be no such rows in a matrix of {a.shape[0]}")
    return Term("part", (a,), skipped, (height, a.shape[1]))


def block(rows: Sequence[Sequence[Term]]) -> Term:
    """A matrix of blocks or scalars; ``args`` lists them row by row, and ``data`` is the number in a row."""
    heights, widths = [line[0].shape[0] for line in rows], [cell.shape[1] for cell in rows[0]]
    for line, height in zip(rows, heights, strict=True):
        if len(line) != len(widths):
            raise ValueError("the rows of a matrix must have the same number of entries")
        for cell, width in zip(line, widths, strict=True):
            fit(cell.shape, (height, width), "this block is {found}, but its place is {needed}")
    cells = tuple(cell for line in rows for cell in line)
    return Term("block", cells, len(widths), (reduce(Dim.plus, heights), reduce(Dim.plus, widths)))


def diag(a: Term) -> Term:
    """The diagonal matrix of a column, or the diagonal of a square matrix as a column."""
    n = a.shape[0]
    return Term("diag", (a,), shape=(n, n) if a.shape[1] == ONE else (square(a, "diag")[0], ONE))


def vector(i: Term, body: Term) -> Term:
    """The column whose entry i is `body`."""
    return Term("vector", (i, scalar(body, "an entry")), shape=(i.data[1], ONE))


def sum(i: Term, body: Term) -> Term:
    """The sum over the whole range of the index i."""
    return Term("sum", (i, body), shape=body.shape)


def prod(i: Term, body: Term) -> Term:
    """The product over the whole range of the index i."""
    return Term("prod", (i, scalar(body, "a factor of a product")))


# ---- Moments and laws


def mean(a: Term) -> Term:
    return Term("mean", (a,), shape=a.shape)


def var(a: Term) -> Term:
    """The variance of a scalar, or the covariance matrix of a column."""
    return Term("var", (a,), shape=(column_height(a, "Var"), a.shape[0]))


def cov(a: Term, b: Term) -> Term:
    """E[(a - Ea)(b - Eb)ᵀ]."""
    return Term("cov", (a, b), shape=(column_height(a, "Cov"), column_height(b, "Cov")))


def _located(op: str, centre: Term, spread: Term) -> Term:
    n = column_height(centre, "a mean")
    fit(spread.shape, (n, n), "the covariance is {found}, but this mean needs {needed}")
    return Term(op, (centre, spread), shape=centre.shape)


def normal(centre: Term, spread: Term) -> Term:
    """The normal law, whose covariance may be singular."""
    return _located("normal", centre, spread)


def moments(centre: Term, spread: Term) -> Term:
    """Any law with this mean and covariance."""
    return _located("moments", centre, spread)


def bernoulli(chances: Term) -> Term:
    """Independent entries in {0, 1}, with these chances of a 1."""
    return Term("bernoulli", (chances,), shape=(column_height(chances, "Bernoulli"), ONE))


def chi2(degrees: Term) -> Term:
    """The central χ² law. Here and in `student` and `fisher`, degrees of freedom are at least 1."""
    return Term("chi2", (scalar(degrees, "degrees of freedom"),))


def student(degrees: Term) -> Term:
    return Term("student", (scalar(degrees, "degrees of freedom"),))


def fisher(above: Term, below: Term) -> Term:
    return Term("fisher", (scalar(above, "degrees of freedom"), scalar(below, "degrees of freedom")))


# ---- Calculus


def grad(f: Term, variable: Term) -> Term:
    """The derivative at the variable's own value, with all other symbols (random ones too) held fixed.

    It has the shape of the variable if f is a scalar, and that of f if the variable is one. Between two columns it
    has a row for each entry of the variable. The variable is a symbol; or a name, which then varies freely; or the
    square of a positive scalar symbol (σ²).
    """
    if f.is_scalar or variable.is_scalar:
        return Term("grad", (f, variable), shape=variable.shape if f.is_scalar else f.shape)
    return Term("grad", (f, variable), shape=(column_height(variable, "a Jacobian"), column_height(f, "a Jacobian")))


def hessian(f: Term, variable: Term) -> Term:
    n = column_height(variable, "a Hessian")
    return Term("hessian", (scalar(f, "the function of a Hessian"), variable), shape=(n, n))


def argmin(f: Term, variable: Term) -> Term:
    """The one value of the variable that makes f least, among those that the hypotheses on it allow.

    The variable is a fixed symbol or the square of a positive one. Its value outside is untouched.
    """
    return Term("argmin", (scalar(f, "an objective"), variable), shape=variable.shape)


def argmax(f: Term, variable: Term) -> Term:
    return Term("argmax", (scalar(f, "an objective"), variable), shape=variable.shape)


# ---- Relations


def relation(op: str, left: Term, right: Term) -> Relation:
    """Relate two terms whose shapes fit the relation."""
    if left.op in LAWS or (right.op in LAWS) != (op == "~"):
        raise ValueError("a law belongs on the right of ~, and only there")
    if right.op in ("given", "dlim") or (left.op in ("given", "dlim") and op != "~"):
        raise ValueError("a conditional or limiting law belongs on the left of ~, and only there")
    if op != "perp":
        fit(left.shape, right.shape, "the left side is {found}, but the right side is {needed}")
    if op in ("<=", "<", ">=", ">"):
        scalar(left, "each side of an inequality")
    elif op in ("preceq", "prec", "succeq", "succ"):
        square(left, "the Loewner order")
    return Relation(op, left, right)
