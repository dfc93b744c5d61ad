"""The values of terms in floating point, on one instance. It is quick and inexact, so it never gives a verdict.

A scalar is a float, and anything else a list of rows. Derivatives are central differences. A moment is an average
over a few equally likely outcomes, which for symbols with a law have the right mean and covariance.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache, reduce
from operator import add, mul
from random import Random
from typing import Any

from derivations.terms import ONE, Dim, Term

Rows = list[list[float]]
Value = Any  # a float, or Rows
Places = Mapping[Term, int]
OUTCOMES = 4  # of the symbols that have no law
_STEP = 1e-4
_MOMENTS = frozenset({"mean", "var", "cov"})
_LINEAR = frozenset(
    {"random", "name", "add", "neg", "transpose", "trace", "entry", "row", "column", "part", "block", "diag"}
    | {"sum", "vector"}
)
_SIZES = {"n": 5, "N": 5, "T": 5, "m": 4, "p": 2, "k": 2, "d": 2, "K": 2, "M": 2}  # rows outnumber columns


class NoFloatError(ArithmeticError):
    """This has no value here."""


def cells(a: Value) -> list[float]:
    return [a] if isinstance(a, float) else [x for row in a for x in row]


def shaped(flat: Sequence[float], width: int) -> Value:
    return flat[0] if len(flat) == 1 else [list(flat[k : k + width]) for k in range(0, len(flat), width)]


def width_of(a: Value) -> int:
    return 1 if isinstance(a, float) else len(a[0])


def _rows(a: Value) -> Rows:
    return [[a]] if isinstance(a, float) else a


def _turned(a: Value) -> Value:
    return a if isinstance(a, float) else list(map(list, zip(*a, strict=True)))


def _plus(a: Value, b: Value) -> Value:
    return a + b if isinstance(a, float) else [list(map(add, r, s)) for r, s in zip(a, b, strict=True)]


def _times(a: Value, b: Value) -> Value:
    if isinstance(a, float):
        return a * b if isinstance(b, float) else [[a * x for x in row] for row in b]
    if isinstance(b, float):
        return _times(b, a)
    columns = list(zip(*b, strict=True))
    product = [[sum(map(mul, row, column)) for column in columns] for row in a]
    return product[0][0] if len(product) == len(columns) == 1 else product


def _eye(n: int) -> Value:
    return shaped([float(j == k) for j in range(n) for k in range(n)], n)


def reduced(a: Rows, width: int, tiny: float = 1e-9) -> tuple[Rows, int, float]:
    """Gauss–Jordan elimination on the first columns. Also returns their rank and their determinant."""
    rows, rank, det = list(a), 0, 1.0
    floor = tiny * max(abs(x) for row in a for x in row[:width])
    for k in range(width):
        best = max(range(rank, len(rows)), key=lambda j: abs(rows[j][k]), default=None)
        if best is None or abs(pivot := rows[best][k]) <= floor:
            det = 0.0
            continue
        det *= pivot if best == rank else -pivot
        rows[best], rows[rank] = rows[rank], [x / pivot for x in rows[best]]
        top = rows[rank]
        rows = [row if row is top else [x - row[k] * y for x, y in zip(row, top, strict=True)] for row in rows]
        rank += 1
    return rows, rank, det


def _inverse(a: Value) -> Value:
    if isinstance(a, float):
        if abs(a) < 1e-11:  # it may be 0 but for rounding
            raise NoFloatError
        return 1 / a
    rows, rank, _ = reduced([row + unit for row, unit in zip(a, _eye(len(a)), strict=True)], len(a), 1e-6)
    if rank < len(a) or max(map(abs, cells(a))) < 1e-11:
        raise NoFloatError
    return [row[len(a) :] for row in rows]


def _pseudo_inverse(a: Value) -> Value:
    if len(_rows(a)) < width_of(a):
        return _turned(_pseudo_inverse(_turned(a)))
    return _times(_inverse(_times(_turned(a), a)), _turned(a))


def cholesky(a: Value) -> Rows:
    """The lower root of a matrix that is symmetric and positive definite."""
    a = _rows(a)
    low = [[0.0] * len(a) for _ in a]
    for j, row in enumerate(a):
        for k in range(j + 1):
            rest = row[k] - sum(map(mul, low[j], low[k]))
            if abs(row[k] - a[k][j]) > 1e-8 or (j == k and rest < 1e-9):
                raise NoFloatError
            low[j][k] = math.sqrt(rest) if j == k else rest / low[k][k]
    return low


def orthonormal(a: Value) -> Value:
    """A matrix with orthonormal columns that span the same space."""
    return _times(a, _turned(_inverse(shaped(cells(cholesky(_times(_turned(a), a))), width_of(a)))))


def projection(a: Value) -> Value:
    return _times(a, _pseudo_inverse(a))


def _power(a: Value, exponent: float) -> Value:
    if isinstance(a, float):
        return math.pow(a if exponent >= 0 else _inverse(a), abs(exponent))
    if not exponent.is_integer() or abs(exponent) > 8:
        raise NoFloatError
    return reduce(_times, [a if exponent > 0 else _inverse(a)] * int(abs(exponent)), _eye(len(a)))


def _diagonal(a: Value) -> Value:
    if width_of(a) > 1:
        return [[row[k]] for k, row in enumerate(a)]
    column = cells(a)
    return shaped([x * (j == k) for j, x in enumerate(column) for k in range(len(column))], len(column))


def _rank(a: Value) -> float:
    return float(reduced(_rows(a), width_of(a), 1e-7)[1]) if max(map(abs, cells(a))) > 1e-9 else 0.0


_FUNCTIONS: dict[str, Callable[..., Value]] = {
    "add": lambda *terms: reduce(_plus, terms),
    "mul": lambda *factors: reduce(_times, factors),
    "neg": lambda a: _times(-1.0, a),
    "div": lambda a, b: _times(_inverse(b), a),
    "transpose": _turned,
    "inv": _inverse,
    "pinv": _pseudo_inverse,
    "power": _power,
    "sqrt": lambda a: _power(a, 0.5),
    "log": math.log,
    "exp": math.exp,
    "abs": abs,
    "pi": lambda: math.pi,
    "trace": lambda a: sum(row[k] for k, row in enumerate(_rows(a))),
    "det": lambda a: reduced(_rows(a), width_of(a))[2],
    "rank": _rank,
    "norm": lambda a: math.hypot(*cells(a)),
    "diag": _diagonal,
    "entry": lambda a, i, j=1.0: _rows(a)[int(i) - 1][int(j) - 1],
    "row": lambda a, i: shaped(_rows(a)[int(i) - 1], width_of(a)),
    "column": lambda a, j: shaped([row[int(j) - 1] for row in _rows(a)], 1),
}


@lru_cache(maxsize=4096)
def generic(label: str, height: int, width: int, outcome: int = 0, is_definite: bool = False) -> Value:
    """A value with no accident in it. Numbers and columns lie between 0 and 1, and a square is well conditioned."""
    draw = Random(f"{label} {outcome}").uniform
    if 1 in (height, width):
        return shaped([draw(0.2, 0.9) for _ in range(height * width)], width)
    a = [[draw(-0.5, 0.5) + (j % width == k) * draw(1, 1.6) for k in range(width)] for j in range(height)]
    return _times(_times(0.6, a), _turned(a)) if is_definite else a


@lru_cache(maxsize=1 << 15)
def moved_by(term: Term) -> frozenset[Term | None]:
    """The symbols and names in a term. None stands for whatever may be in the laws behind a moment."""
    own = {term} if term.op in ("sym", "random", "name") else {None} if term.op in _MOMENTS else set()
    return frozenset(own).union(*map(moved_by, term.args))


class FloatInstance:
    """Values for the symbols, and for every term that has been asked. With a `parent`, only some values are new."""

    def __init__(self, laws: Mapping[Term, Term], given: dict[Any, Value], parent: FloatInstance | None = None) -> None:
        self.laws, self.given, self.parent = laws, given, parent
        self.known = dict(given)  # by term; with its indices; or, for a symbol with no law, with its outcome
        self.changed = {key[0] if isinstance(key, tuple) else key for key in given} | {None}
        self.is_outcome = False
        self.outcomes: dict[frozenset[Term], list[FloatInstance]] = {}
        self.definite: set[Term] = set()

    def moved(self, given: dict[Any, Value]) -> FloatInstance:
        return FloatInstance(self.laws, given, self)

    def assign(self, given: dict[Any, Value]) -> None:
        self.given, self.known, self.outcomes = given, dict(given), {}

    def size(self, dim: Dim) -> int:
        if any("·" in name for name, _ in dim.parts):
            raise NoFloatError
        return dim.constant + sum(times * _SIZES.get(name, 3) for name, times in dim.parts)

    def extent(self, dim: Dim) -> int:
        """A size of 1 by accident would pass for a scalar."""
        size = self.size(dim)
        if not 1 + (dim != ONE) <= size <= 12:
            raise NoFloatError
        return size

    def drawn(self, symbol: Term, outcome: int) -> Value:
        if (symbol, outcome) in self.known:
            return self.known[symbol, outcome]
        if self.parent:
            return self.parent.drawn(symbol, outcome)
        return generic(symbol.data, *map(self.extent, symbol.shape), outcome, symbol in self.definite)

    def value(self, term: Term, at: Places) -> Value:
        key = (term, *[at[i] for i in term.indices], None) if term.indices else term
        found = self.known.get(key)
        if found is None:
            if self.parent and (not term.random if self.is_outcome else self.changed.isdisjoint(moved_by(term))):
                return self.parent.value(term, at)
            found = self.known[key] = self.worked_out(term, at)
        return found

    def worked_out(self, term: Term, at: Places) -> Value:
        op, args = term.op, term.args
        if function := _FUNCTIONS.get(op):
            return function(*[self.value(arg, at) for arg in args])
        if op == "name":
            return self.value(args[0], at)
        if op in ("num", "size"):
            return float(term.data if op == "num" else self.size(term.data))
        if op in ("sym", "random"):
            if term in self.laws:
                self.spread(term)  # a generic value is possible only if the law has no constraint
            return self.drawn(term, 0)
        if op in ("index", "sum", "prod", "vector") and (term if op == "index" else args[0]).args:
            raise NoFloatError  # an index within a group
        if op == "index":
            return float(at[term])
        if op in ("sum", "prod", "vector"):
            items = [self.value(args[1], {**at, args[0]: k + 1}) for k in range(self.extent(args[0].data[1]))]
            return shaped(items, 1) if op == "vector" else reduce(_plus if op == "sum" else _times, items)
        if op in _MOMENTS:
            return self.moment(term, at)
        if op in ("grad", "hessian"):
            inner = Term("grad", args, shape=args[1].shape) if op == "hessian" else args[0]
            return self.derivative(inner, args[1], at)
        return self.array(term, at)

    def array(self, term: Term, at: Places) -> Value:
        height, width = map(self.extent, term.shape)
        if term.op in ("zero", "ones", "eye"):
            return _eye(height) if term.op == "eye" else shaped([float(term.op == "ones")] * height * width, width)
        if term.op not in ("unit", "part", "block"):
            raise NoFloatError
        parts = [_rows(self.value(arg, at)) for arg in term.args]
        if term.op == "unit":
            return shaped([float(k + 1 == parts[0][0][0]) for k in range(height)], 1)
        if term.op == "part":
            return shaped(cells(parts[0][self.size(term.data) :][:height]), width)
        lines = [parts[k : k + term.data] for k in range(0, len(parts), term.data)]
        return shaped([x for line in lines for rows in zip(*line, strict=True) for x in cells(rows)], width)

    def derivative(self, f: Term, variable: Term, at: Places) -> Value:
        is_square = variable.op == "power"
        target = variable.args[0] if is_square else variable
        if target.op not in ("sym", "random", "name") or target.indices:
            raise NoFloatError
        point = self.value(variable, at)
        flat, slopes = cells(point), []
        for k in range(len(flat)):
            moved = [shaped([*flat[:k], flat[k] + h, *flat[k + 1 :]], width_of(point)) for h in (_STEP, -_STEP)]
            above, below = (self.moved({target: math.sqrt(x) if is_square else x}).value(f, at) for x in moved)
            slopes.append(_times(0.5 / _STEP, _plus(above, _times(-1.0, below))))
        if len(slopes) == 1:
            return slopes[0]
        return shaped(slopes, width_of(point)) if f.is_scalar else list(map(cells, slopes))

    # ---- Moments

    def spread(self, symbol: Term) -> Rows:
        law = self.laws[symbol]
        if law.op not in ("normal", "moments") or law.random or law.indices:
            raise NoFloatError
        return cholesky(self.value(law.args[1], {}))

    def degree(self, term: Term) -> float:
        """Of a term as a polynomial in the symbols that have a law."""
        if term.depends.isdisjoint(self.laws):
            return 0
        degrees = [self.degree(arg) for arg in term.args]
        if term.op == "power" and term.args[1].op == "num" and term.args[1].data == 2:
            return 2 * (self.degree(term.args[0].args[0]) if term.args[0].op == "norm" else degrees[0])
        if term.op in _LINEAR or (term.op == "div" and not degrees[1]):
            return max(degrees, default=1)
        return sum(degrees) if term.op == "mul" else math.inf

    def spanning(self, symbols: frozenset[Term]) -> list[FloatInstance]:
        """Outcomes of these symbols. One coordinate of those with a law at a time steps up or down from its mean."""
        if symbols not in self.outcomes:
            roots = {symbol: self.spread(symbol) for symbol in symbols if symbol in self.laws}
            means = {symbol: self.value(self.laws[symbol].args[0], {}) for symbol in roots}
            reach = math.sqrt(sum(map(len, roots.values())))
            points = [
                means | {symbol: _plus(means[symbol], _times(sign * reach, shaped(column, 1)))}
                for symbol, root in roots.items()
                for column in zip(*root, strict=True)
                for sign in (1, -1)
            ]
            free = symbols - roots.keys()
            draws = [{symbol: self.drawn(symbol, k) for symbol in free} for k in range(OUTCOMES if free else 1)]
            self.outcomes[symbols] = [self.moved(point | draw) for point in points or [{}] for draw in draws]
            for outcome in self.outcomes[symbols]:
                outcome.is_outcome = True
        return self.outcomes[symbols]

    def moment(self, term: Term, at: Places) -> Value:
        pair = term.args * 2 if term.op == "var" else term.args
        if sum(map(self.degree, pair)) > 2:
            raise NoFloatError
        outcomes = self.spanning(frozenset().union(*(arg.depends for arg in pair)))

        def average(values: list[Value]) -> Value:
            return _times(1 / len(values), reduce(_plus, values))

        samples = [[outcome.value(arg, at) for outcome in outcomes] for arg in pair]
        if term.op == "mean":
            return average(samples[0])
        centres = [_times(-1.0, average(sample)) for sample in samples]
        a, b = ([cells(_plus(x, centre)) for x in sample] for sample, centre in zip(samples, centres, strict=True))
        return _times(1 / len(outcomes), _times(_turned(a), b))
