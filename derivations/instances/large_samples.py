"""A sample as it grows, with n = 1/h².

A draw takes finitely many values, so a statistic depends only on how often each is drawn: pₐ/h² + Zₐ/h times, where the
Z tend to normals. Thus a matrix of n rows is kept as one row for each value, and a sum over n weighs it by that count.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from copy import copy
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache, reduce
from itertools import islice
from itertools import product as combinations
from math import prod

from derivations.instances import joint_laws, matrices, scalars
from derivations.instances.errors import UnsureError
from derivations.instances.evaluation import Places, Valuation
from derivations.instances.gaussian import Gaussian
from derivations.instances.matrices import Matrix, cells, product, scale
from derivations.instances.polynomials import variable
from derivations.instances.problem import is_polynomial
from derivations.instances.scalars import Scalar, is_zero, ratio, reciprocal, sign
from derivations.instances.truncated_series import Kind, TruncatedSeries
from derivations.terms import SCALAR, Context, Dim, Term, build
from derivations.terms.conditioning import of_first_draw
from derivations.terms.limits import GROWING, SEQUENTIAL, N
from derivations.terms.operators import LINEAR, MOMENTS
from derivations.terms.rewrite import unfolded, with_args
from derivations.terms.term import parts_of

MAX_VALUES, MAX_DEGREE = 36, 4
_ROW_BY_ROW = ("name", "add", "neg", "transpose", "div", "ones", "zero", "vector")
Draw = list[tuple[Scalar, dict[Term, list[Scalar]]]]  # the law of one draw: chances, each with a row of some symbols


def grows(*dims: Dim) -> bool:
    return any(GROWING in dim.names for dim in dims)


def _dims(term: Term) -> list[Dim]:
    return [*term.shape, *([term.data[1]] if term.op == "index" else [term.data] if term.op == "size" else [])]


@lru_cache(maxsize=4096)
def involves_n(term: Term) -> bool:
    return any(grows(*_dims(part)) for part in parts_of(term))


def is_steady(context: Context, *terms: Term) -> bool:
    """Whether the terms involve n only as the range of single draws, so that their law is the same for all n."""
    parts = {part for term in terms for part in parts_of(term)}
    symbols = {part for part in parts if part.op == "random"}
    drawn = {s for s in symbols if s.shape[0] == N}

    def stays(t: Term) -> bool:
        if t.op in ("row", "entry") and t.args[0] in drawn:
            return not any(map(involves_n, t.args[2:]))
        return not grows(*_dims(t)) and all(map(stays, t.args[:1] if t.op == "name" else t.args))

    laws = [context.laws[s] for s in symbols - drawn if s in context.laws]
    return symbols.isdisjoint(context.sequences) and all(map(stays, (*terms, *laws)))


def _is_of_sequences(context: Context, moment: Term) -> bool:
    symbols = {s for arg in moment.args for s in arg.depends}
    return bool(symbols) and symbols <= set(context.sequences) and all(map(is_polynomial, moment.args))


def _degree(term: Term, symbol: Term) -> tuple[int, int]:
    """The degree of a term in one row of a symbol, and the highest that is summed over in it."""
    if symbol not in term.depends or term is symbol:
        return int(term is symbol), 0
    degrees, summed = zip(*(_degree(arg, symbol) for arg in term.args), strict=True)
    exponent = term.args[1].data if term.op == "power" and term.args[1].op == "num" else -1
    if term.op == "mul":
        own = sum(degrees)
    elif term.op == "norm" or (exponent >= 0 and exponent.denominator == 1):
        own = degrees[0] * (2 if term.op == "norm" else int(exponent))
    else:
        own = max(degrees) * (1 if term.op in LINEAR or (term.op == "div" and not degrees[1]) else MAX_DEGREE + 1)
    by_rows = grows(*term.shape) or any(grows(i.data[1]) for i in term.indices)
    return own * by_rows, max(own, *summed)


def _quadrature(nodes: range, moments: list[Scalar]) -> list[tuple[Scalar, int]]:
    """The law on some whole numbers that has these moments, from that of order 0."""
    powers = [[x**k for x in nodes] for k in range(len(nodes))]
    chances = cells(product(matrices.inverse(powers), [[m] for m in moments]))
    if any(sign(c) < 0 for c in chances):
        raise UnsureError
    return [(c, x) for c, x in zip(chances, nodes, strict=True) if c]


def _law_of_a_row(scope: Valuation, symbol: Term, terms: list[Term]) -> Draw:
    """The limit of a polynomial of degree d in the draws depends only on their moments up to 2d."""
    law = scope.context.laws[symbol]
    is_each = law.op == "each" and not involves_n(law.args[1])
    if law.random or not (is_each or (law.op in ("normal", "bernoulli") and all(map(_is_alike, law.args)))):
        raise UnsureError
    if law.op == "bernoulli":
        return [(c, {symbol: [bit]}) for c, (bit,) in joint_laws.coin_tosses([scope.scalar(law.args[0], {})])]
    degree = max(1, *(_degree(term, symbol)[1] for term in terms))
    if degree > MAX_DEGREE:
        raise UnsureError
    orders, first = range(2 * degree + 1), build.entry(symbol, build.num(1))
    if is_each:
        moments = [scope.scalar(build.mean(build.power(first, build.num(k))), {}) if k else 1 for k in orders]
        if degree == 1:  # two values will do
            deviation = scalars.sqrt(moments[2] - moments[1] * moments[1])
            return [(Fraction(1, 2), {symbol: [moments[1] + x * deviation]}) for x in (-1, 1)]
        return [(c, {symbol: [x]}) for c, x in _quadrature(orders, moments)]
    centre, spread = (scope.scalar(arg, {}) for arg in law.args)
    standard = _quadrature(range(-degree, degree + 1), [0 if k % 2 else prod(range(1, k, 2)) for k in orders])
    return [(c, {symbol: [centre + x * scalars.sqrt(spread)]}) for c, x in standard]


def _is_alike(parameter: Term) -> bool:
    """Whether a mean or a covariance is a multiple of 1 or of I, the same for all n."""
    factors = [f for f in (parameter.args if parameter.op == "mul" else [parameter]) if involves_n(f)]
    return len(factors) == 1 and factors[0].op in ("ones", "eye", "zero")


def _law_of_a_draw(scope: Valuation, terms: list[Term]) -> Draw:
    symbols = {s for term in terms for s in term.depends if s.shape[0] == N}
    parts = [_law_of_a_row(scope, s, terms) for s in sorted(symbols & scope.context.laws.keys(), key=repr)]
    for sample in scope.context.samples:
        if used := [s for s in sample if s in symbols]:
            rows = list(zip(*(scope.instance.values[s.data] for s in used), strict=True))
            parts.append([(ratio(1, len(rows)), dict(zip(used, row, strict=True))) for row in rows])
    if prod(map(len, parts)) > MAX_VALUES:
        raise UnsureError
    return [
        (prod(c for c, _ in case), {s: r for _, rows in case for s, r in rows.items()}) for case in combinations(*parts)
    ]


class GrowingSample(Valuation):
    """Values as series in h, whose coefficients are polynomials in normal variables that have these `variances`."""

    def __init__(self, finite: Valuation, terms: list[Term], depth: int) -> None:
        self.finite, self.kind, self.draw = finite, Kind(depth, 6), _law_of_a_draw(finite, terms)
        sizes = {**finite.instance.sizes, GROWING: len(self.draw)}
        super().__init__(replace(finite.instance, sizes=sizes), finite.context, finite.budget)
        self.variances: list[Scalar] = [0] * finite.unknowns
        self.sequences: dict[Term, Matrix] = {}
        self.shared: list[Scalar] = []  # standard normals that all given limiting laws use, if they are to be dependent
        self.counts, left, rest = [], Fraction(1), 0
        for p, _ in self.draw:  # each count is binomial, given those before it
            share = p * reciprocal(left)
            z = rest * share + (self.fresh(p * (1 - share)) if depth > 1 and not is_zero(1 - share) else 0)
            self.counts.append(TruncatedSeries.of({-2: p, -1: z}, self.kind, -1 if depth == 1 else float("inf")))
            left, rest = left - p, rest - z

    def fresh(self, variance: Scalar) -> Scalar:
        self.variances.append(variance)
        return variable(len(self.variances) - 1)

    def where(self, values: Mapping[Term, Matrix], changes: Callable[[Term], bool]) -> Valuation:
        raise UnsureError

    def work_out(self, term: Term, at: Places) -> Matrix:
        if not (term.random or involves_n(term) or term.op in MOMENTS) and is_steady(self.context, term):
            return self.finite.value(term, at)
        if term.op in ("mean", "var", "cov") and _is_of_sequences(self.context, term):
            return self._moment(term, at)
        if term.op in MOMENTS:
            term = of_first_draw(term, [[s for s in parts_of(term) if s.op == "random" and s.shape[0] == N]])
            if any(grows(i.data[1]) for i in term.indices) or not (term.op == "plim" or is_steady(self.context, term)):
                raise UnsureError
            if term.random:
                raise UnsureError
            return self.finite.value(term, at)
        if term.op == "random":
            return self._symbol(term)
        if term.op == "size":
            n = TruncatedSeries.of({-2: 1}, self.kind)
            return [[term.data.value({**self.instance.sizes, GROWING: n})]]
        if term.op == "power" and term.args[0] is build.size(N) and term.args[1].op == "num":
            return [[TruncatedSeries.of({-2 * term.args[1].data: 1}, self.kind)]]
        if term.op == "power" and (unfolded(term.args[0]).op == "norm" or involves_n(term.args[1])):
            return self.value(_plain_power(term), at)
        if not grows(*(dim for t in (term, *term.args) if t.op != "size" for dim in _dims(t))):
            return super().work_out(term, at)
        if any(grows(dim) and dim != N for dim in term.shape):
            raise UnsureError
        return self._by_rows(term, at)

    def _by_rows(self, term: Term, at: Places) -> Matrix:
        """An n×n matrix is kept as the function of two draws that it multiplies by, so that I is 1/count."""
        a = term.args[0] if term.args else term
        picks_a_draw = term.op in ("row", "entry") and term.args[1].op == "index" and not grows(a.shape[1])
        side_by_side = (term.op == "block" and term.data == len(term.args)) or term.op == "column"
        if term.op in _ROW_BY_ROW or picks_a_draw or (side_by_side and not grows(a.shape[1], term.shape[1])):
            return super().work_out(term, at)
        if term.op == "sum" and not grows(a.data[1]):
            return super().work_out(term, at)
        if term.op == "sum" and a.data[1] == N and not a.args:
            bodies = (scale(count, self.value(term.args[1], {**at, a: k})) for k, count in enumerate(self.counts))
            return reduce(matrices.add, bodies)
        if term.op == "norm" and not grows(a.shape[1]):
            return self.value(_plain_norm(a), at)
        if term.op == "eye" or (term.op == "diag" and not grows(a.shape[1])):
            entries = cells(self.value(build.ones(N) if term.op == "eye" else a, at))
            return matrices.diagonal([x * reciprocal(count) for x, count in zip(entries, self.counts, strict=True)])
        if term.op != "mul":
            raise UnsureError
        result, so_far = [[1]], build.num(1)
        for factor in term.args:
            value = self.value(factor, at)
            if so_far.shape != SCALAR and factor.shape[0] == N:
                value = [scale(count, [row])[0] for count, row in zip(self.counts, value, strict=True)]
            self.budget.spend(4 * len(result) * len(value) * len(value[0]))
            result, so_far = product(result, value), build.mul(so_far, factor)
        return result

    def _moment(self, term: Term, at: Places) -> Matrix:
        """The sequences are just what their series say, so a polynomial in them has the mean of each coefficient."""
        if term.op != "mean":
            a, b = term.args[0], build.transpose(term.args[-1])
            return self.value(build.sub(build.mean(build.mul(a, b)), build.mul(build.mean(a), build.mean(b))), at)
        value = self.value(term.args[0], at)
        gaussian = Gaussian(self.variances, self.finite.unknowns, self.budget.spend)

        def mean(x: Scalar) -> Scalar:
            if not isinstance(x, TruncatedSeries):
                return gaussian.mean(x)
            return TruncatedSeries.of({k: gaussian.mean(c) for k, c in x.terms.items()}, self.kind, x.error)

        return [[mean(x) for x in row] for row in value]

    def _symbol(self, symbol: Term) -> Matrix:
        if symbol in self.draw[0][1]:
            return [rows[symbol] for _, rows in self.draw]
        law = self.context.laws.get(symbol)
        if law and law.op == "normal" and not (law.random or involves_n(law)):  # it is the same for all n
            return self.sequences.setdefault(symbol, joint_laws.draws[law.op](self.finite, law, self.fresh))
        if symbol not in self.context.sequences:
            raise UnsureError
        if symbol not in self.sequences:
            self.sequences[symbol] = self.finite.value(symbol, {})
            self.sequences[symbol] = self._solved(symbol) or self.sequences[symbol]
        return self.sequences[symbol]

    def _solved(self, symbol: Term) -> Matrix | None:
        """A sequence that has its given limit, or else its given mean and variance."""
        sides = [(unfolded(a), b) for h in self.context.hypotheses if h.op in ("=", "~") for a, b in (h[1:], h[:0:-1])]
        for side, other in sorted(sides, key=lambda pair: pair[0].op):
            if side.op in SEQUENTIAL and symbol in side.args[0].depends and not side.indices:
                fresh = [s for s in self.context.sequences if s in side.args[0].depends and s not in self.sequences]
                for group in ([symbol], [symbol, *fresh]):
                    if sum(prod(self.shape(s)) for s in group) == prod(self.shape(side)):
                        return self._fitted(group, side, other)
        stated = {a.op: b for a, b in sides if a.op in ("mean", "var") and a.args[0] is symbol and not b.indices}
        if "var" not in stated:
            return self.value(stated["mean"], {}) if stated else None
        value = self.value(stated["mean"], {}) if "mean" in stated else self.sequences[symbol]
        for variance, axis in matrices.squares(self.value(stated["var"], {})):
            value = matrices.add(value, scale(self.fresh(1) * scalars.sqrt(variance), matrices.transpose([axis])))
        return value

    def _fitted(self, group: list[Term], side: Term, limit: Term) -> Matrix:
        """Solve As + b = limit + v/√n for the entries s of some sequences, where v is their value in the instance."""
        count = prod(self.shape(side))

        def placed(entries: list[Scalar]) -> dict[Term, Matrix]:
            rest = iter(entries)
            return {s: matrices.folded(list(islice(rest, prod(self.shape(s)))), self.shape(s)[1]) for s in group}

        def at(entries: list[Scalar]) -> Matrix:
            trial = copy(self)
            trial.known = {**placed(entries)}
            return [cells(trial.value(side.args[0], {}))]

        start = at([0] * count)
        slopes = [matrices.subtract(at(unit), start)[0] for unit in matrices.identity(count)]
        target = cells(self._with_law(limit) if side.op == "dlim" else self.finite.value(limit, {}))
        error = scale(
            TruncatedSeries.of({1: 1}, self.kind), [[x for s in group for x in cells(self.finite.value(s, {}))]]
        )
        gap = matrices.subtract(matrices.add([target], error), start)
        self.sequences |= placed(product(gap, matrices.inverse(slopes))[0])
        return self.sequences[group[0]]

    def _with_law(self, law: Term) -> Matrix:
        used = iter(range(MAX_VALUES))

        def dependent(variance: Scalar) -> Scalar:
            if (k := next(used)) == len(self.shared):
                self.shared.append(self.fresh(1))
            return self.shared[k] * scalars.sqrt(variance)

        if law.op not in joint_laws.draws or law.random:
            raise UnsureError
        return joint_laws.draws[law.op](self.finite, law, dependent if self.instance.skew == 2 else self.fresh)


def _plain_norm(a: Term) -> Term:
    return build.sqrt(build.trace(build.mul(build.transpose(a), a)))


def _plain_power(term: Term) -> Term:
    base, exponent = unfolded(term.args[0]), term.args[1]
    if not base.is_scalar:
        raise UnsureError
    if involves_n(exponent):
        return build.exp(build.mul(exponent, build.log(base)))
    square = _plain_norm(base.args[0])
    return square.args[0] if exponent is build.num(2) else with_args(term, (square, exponent))
