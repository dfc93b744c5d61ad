"""The one test of whether two terms are the same: but for rearrangement, or but for school algebra.

A term's normal form is a polynomial in its matrices, whose words are the kernel's. Names stay folded. Scalars that
algebra cannot look into get arbitrary floating-point values, so an equality found here is a guess, for the kernel.
"""

import math
from collections.abc import Callable, Hashable
from random import Random

from derivations.explain import forms
from derivations.kernel import algebra
from derivations.kernel.algebra import Atom, Word, flip
from derivations.terms import ONE, Term, build
from derivations.terms.term import BINDERS

Poly = dict[Word, float]
Bound = tuple[tuple[Term, int], ...]  # the indices bound around a term, each with the place that it stands for
LONGEST = 200  # words in a product; a longer one is not multiplied out
_SCALAR_FUNCTIONS: dict[str, Callable[[float], float]] = {
    "inv": lambda x: 1 / x,
    "sqrt": lambda x: math.sqrt(abs(x)) if x >= 0 else math.sqrt(-x) * 1.0137,
    "log": lambda x: math.log(abs(x)),
    "exp": math.exp,
}


def _frozen(poly: Poly) -> Hashable:
    return frozenset((word, float(f"{value:.9e}")) for word, value in poly.items())


def _transposed(poly: Poly) -> Poly:
    return {flip(word): value for word, value in poly.items()}


def _sum(parts: list[tuple[Word, float]]) -> Poly:
    total: Poly = {}
    scale: Poly = {}
    for word, value in parts:
        total[word], scale[word] = total.get(word, 0) + value, scale.get(word, 0) + abs(value)
    return {word: value for word, value in total.items() if abs(value) > 1e-11 * scale[word]}


class NormalForm:
    """With `distribute`, brackets, transposes, traces, entries and sums are opened; without, only reordered."""

    def __init__(self, distribute: bool, symmetric: Callable[[Term], bool]) -> None:
        self._distribute, self._symmetric = distribute, symmetric
        self._polys: dict[tuple[Term, Bound], Poly] = {}
        self._keys: dict[Term, Hashable] = {}
        self._letters: dict[Hashable, Atom] = {}
        self._terms: dict[Atom, Term] = {}
        self._values: dict[Hashable, float] = {}
        self._random = Random(0)

    def __call__(self, term: Term) -> Hashable:
        if term not in self._keys:
            self._keys[term] = _frozen(self.poly(term))
        return self._keys[term]

    def poly(self, term: Term, bound: Bound = ()) -> Poly:
        bound = bound if any(i in term.indices for i, _ in bound) else ()
        if (term, bound) not in self._polys:
            try:
                poly = self._read(term, bound)
            except (ArithmeticError, ValueError):
                poly = self._atom(term, bound)
            self._polys[term, bound] = poly
        return self._polys[term, bound]

    def _read(self, t: Term, bound: Bound) -> Poly:
        op, args, whole = t.op, t.args, forms.exponent(t)
        if op in ("num", "zero", "eye"):
            return _sum([((), float(t.data) if op == "num" else float(op == "eye"))])
        if op == "size":
            return _sum([((), t.data.constant), *(((), count * self._value(name)) for name, count in t.data.parts)])
        if op == "add":
            return _sum([pair for arg in args for pair in self.poly(arg, bound).items()])
        if op == "neg":
            return {word: -value for word, value in self.poly(args[0], bound).items()}
        if op == "mul":
            return self._product(args, bound)
        if op == "div":
            return self._times(self._factor(args[0], bound), {(): 1 / self._factor(args[1], bound).get((), 0)})
        if op == "transpose" and (self._distribute or not args[0].args or args[0].op == "name" or t.is_scalar):
            return _transposed(self.poly(args[0], bound))
        if whole and args[0].op == "norm" and whole % 2 == 0 and args[0].args[0].shape[1] == ONE:
            column = self._factor(args[0].args[0], bound)
            return _sum([((), self._times(_transposed(column), column).get((), 0) ** int(whole / 2))])
        if whole is not None and whole.denominator == 1 and (t.is_scalar or 0 <= whole <= 4):
            base = self._factor(args[0], bound)
            return {(): base.get((), 0) ** int(whole)} if t.is_scalar else self._product(args[:1] * int(whole), bound)
        if whole is not None and t.is_scalar:
            return {(): _SCALAR_FUNCTIONS["sqrt"](self._factor(args[0], bound).get((), 0)) ** int(2 * whole)}
        if op in _SCALAR_FUNCTIONS and t.is_scalar and (self._distribute or op == "inv"):
            return _sum([((), _SCALAR_FUNCTIONS[op](self._factor(args[0], bound).get((), 0)))])
        if op == "name" and forms.is_alias(t):
            return self.poly(args[0], bound)
        if listed := forms.listed_entry(t):
            return self.poly(listed, bound)
        if self._distribute and op in ("entry", "row", "column", "trace"):
            return self._part(t, bound)
        if self._distribute and op == "sum":
            return self._total(args[0], args[1], bound)
        return self._atom(t, bound)

    def _total(self, i: Term, body: Term, bound: Bound) -> Poly:
        """A sum is linear, and counts its terms: so is a sum over two places, with weights that add up to the count."""
        count, share = self.poly(forms.count(i), bound)[()], self._value("share")
        weights = enumerate((count * share, count * (1 - share)))
        parts = ((weight, self.poly(body, (*bound, (i, place)))) for place, weight in weights)
        return _sum([(word, weight * value) for weight, poly in parts for word, value in poly.items()])

    def _part(self, t: Term, bound: Bound) -> Poly:
        """A trace, or what unit vectors pick out of a matrix."""
        whole, (rows, columns) = self.poly(t.args[0], bound), t.args[0].shape
        if t.op == "trace":
            size = self.poly(build.size(rows))[()]
            return _sum([((), value * (self._trace(word) if word else size)) for word, value in whole.items()])
        if t.op != "column" and rows != ONE:
            whole = self._times(_transposed(self._atom(Term("unit", t.args[1:2], shape=(rows, ONE)), bound)), whole)
        if (t.op == "column" or len(t.args) == 3) and columns != ONE:
            whole = self._times(whole, self._atom(Term("unit", t.args[-1:], shape=(columns, ONE)), bound))
        return whole

    def _trace(self, word: Word) -> float:
        """The value of a trace, or of a 1×1 word. Inside one, a symmetric matrix is its own transpose."""
        if word not in self._values:
            ends = (
                tuple(a.T if a.flipped and self._symmetric(self._terms[a.T]) else a for a in w)
                for w in (word, flip(word))
            )
            turns = [w[k:] + w[:k] for w in ends for k in range(len(w))]
            closed = [algebra.split(turn)[0] for turn in turns if turn[0].shape[0] == ONE]
            pieces = closed[0] if closed else ()
            self._values[word] = (
                math.prod(self._trace(a.data) for a in pieces) if pieces[1:] else self._value(("trace", min(turns)))
            )
        return self._values[word]

    def _product(self, factors: tuple[Term, ...], bound: Bound) -> Poly:
        total: Poly = {(): 1.0}
        for factor in factors:
            total = self._times(total, self._factor(factor, bound))
        return total

    def _factor(self, t: Term, bound: Bound) -> Poly:
        poly = self.poly(t, bound)
        if self._distribute or t.op not in ("add", "size"):
            return poly
        sign = math.copysign(1, poly[min(poly)]) if poly else 1  # so that a - b is -(b - a)
        return self._named(("bracket", _frozen({word: sign * value for word, value in poly.items()})), t, sign)

    def _times(self, left: Poly, right: Poly) -> Poly:
        if len(left) * len(right) > LONGEST:
            raise OverflowError
        parts = []
        for start, a in left.items():
            for end, b in right.items():
                scalars, word = algebra.split(start + end)
                parts.append((word, math.prod((self._trace(each.data) for each in scalars), start=a * b)))
        return _sum(parts)

    def _value(self, key: Hashable) -> float:
        if key not in self._values:
            self._values[key] = self._random.uniform(0.3, 0.9)
        return self._values[key]

    def _atom(self, t: Term, bound: Bound) -> Poly:
        if t.op == "index":
            place, group = dict(bound).get(t), (_frozen(self.poly(arg, bound)) for arg in t.args)
            return self._named(t if place is None else ("place", place, t.data[1], *group), t)
        if t.op in BINDERS:
            inner = (*bound, (t.args[0], -1 - len(bound)))
            limits = (t.args[0].data[1], *(_frozen(self.poly(arg, bound)) for arg in t.args[0].args))
            return self._named((t.op, limits, _frozen(self.poly(t.args[1], inner))), t)
        if t.op == "name" and t.args[0].op == "entry":  # h_i and h_ii are one thing, but need unfolding to be H_ii
            return self._named(("name", _frozen(self.poly(t.args[0], bound))), t)
        args = t.args[1:] if t.op == "name" else t.args
        return self._named((t.op, t.data, t.shape, *(_frozen(self.poly(arg, bound)) for arg in args)), t)

    def _named(self, key: Hashable, t: Term, sign: float = 1.0) -> Poly:
        if t.is_scalar:
            return {(): sign * self._value(key)}
        letter = self._letters.setdefault(key, algebra.atom("letter", (len(self._letters),), t.shape))
        self._terms.setdefault(letter, t)
        return {(letter,): sign}
