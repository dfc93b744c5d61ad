"""Showing that a scalar is ≥ 0 or a matrix ⪰ 0, by writing it as a sum of squares and of things known to be so."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from typing import TYPE_CHECKING

from derivations.kernel.algebra import UNIT, Poly, chain, function, of, product
from derivations.kernel.rules import order
from derivations.kernel.rules.order import Part
from derivations.search import inverses, matrix_signs, reciprocals, scalar_signs
from derivations.search.polynomials import (
    coefficients,
    divide,
    eye_like,
    factored,
    is_square,
    prefixes,
    ratio,
)
from derivations.terms import SCALAR

if TYPE_CHECKING:
    from derivations.search.workspace import Workspace

Ways = Iterator[list[Part]]
MAX_TERMS, MAX_DEGREE = 150, 60


def show(w: Workspace, p: Poly, strict: bool = False, depth: int = 3) -> bool:
    """Make the kernel know that P ⪰ 0, or P ≻ 0. `depth` bounds the nesting of guesses."""
    state, op = w.state, ">" if strict else ">="
    if state.holds(op, p) or not is_square(p):
        return is_square(p)
    r = w.reduce(p)
    if w.failed.get((r, strict), -1) < depth and len(r.terms) <= MAX_TERMS and _degree(r) <= MAX_DEGREE:
        w.failed[r, strict] = depth
        state.rewriter.spend(40 + len(r.terms) ** 2)
        for parts in _ways(w, r, strict, depth):
            if strict:
                for _, b, _ in parts:
                    injective(w, b, depth)
            if w.applies(order.positive, p, parts) and (state.holds(op, p) or _definite(w, p, r)):
                w.attempt(order.positive, r, [itself(p)]) if r != p else None
                w.failed.pop((r, strict), None)
                return True
    return state.holds(op, r) and w.applies(order.positive, p, [itself(r)])


def _degree(r: Poly) -> int:
    return max((len(m) + len(word) for m, word in r.terms), default=0)


def signed(w: Workspace, f: Poly, strict: bool = False, depth: int = 3) -> Poly | None:
    """f or −f, whichever can be shown ⪰ 0."""
    return next((g for d in sorted({0, depth}) for g in (f, -f) if show(w, g, strict, d)), None)


def itself(s: Poly, *scalars: Poly) -> Part:
    return scalars, eye_like(s), s


def _definite(w: Workspace, p: Poly, r: Poly) -> bool:
    if p.shape == SCALAR:
        top, _ = reciprocals.fraction(w, r)
        if top and all(reciprocals.known_nonzero(w, f) for f in factored(top)[1]):
            reciprocals.reciprocal(w, p, 0)
    else:
        inverses.invertible(w, p, 0)
    return w.applies(order.definite, p)


def injective(w: Workspace, b: Poly, depth: int) -> None:
    """Try to show that BᵀB ≻ 0."""
    gram = b.T * b
    if b.constant or w.state.is_invertible(b) or w.state.sign(gram) or w.applies(order.injective, b, b.T):
        return
    for parts in _known(w, w.reduce(gram), True):
        w.attempt(order.positive, gram, parts)
    if not w.state.sign(gram) and is_square(b) and depth > 0:
        inverses.invertible(w, b, depth - 1)
    if not w.state.sign(gram) and len(b.terms) == 1:
        [(m, word)] = b.terms
        if len(word) > 1 and not m:  # a product of injective letters is injective
            first, rest = of(word[0]), chain(word[1:])
            injective(w, first, depth)
            injective(w, rest, depth)
            if w.applies(order.positive, first.T * first, [((), first, eye_like(first))]):
                w.attempt(order.positive, gram, [((), rest * b.terms[m, word], first.T * first)])
    for op, fact in w.given if not w.state.sign(gram) else ():  # BᵀSB is invertible, or LB = I
        for known in (fact, fact + eye_like(fact)) if op == "=" and is_square(fact) else (fact,):
            if op != ">=" and known.shape == gram.shape and (left := _left_factor(known, b)) is not None:
                k = inverses.inverse(w, known, 0) if op != "=" else UNIT
                if k is not None and w.applies(order.injective, b, k * left):
                    return


def _left_factor(p: Poly, b: Poly) -> Poly | None:
    return next((rest.T for a, rest in prefixes(p.T) if a == b.T and rest.constant is None), None)


def _ways(w: Workspace, r: Poly, strict: bool, depth: int) -> Ways:
    if not r:
        yield []
        return
    yield from _known(w, r, strict)
    top, below = reciprocals.fraction(w, r)
    if not top:
        yield []
        return
    c, factors, rest = factored(top)
    pieces = [*factors, *([rest] if rest != UNIT else [])]
    if below or len(pieces) != 1 or abs(c) != 1:
        yield from _by_factors(w, c, pieces, below, strict, depth)
        if below or abs(c) != 1 or r.shape != SCALAR:
            return
    if r.shape != SCALAR and not w.vanishes(r - r.T):
        return
    yield from (scalar_signs if r.shape == SCALAR else matrix_signs).ways(w, r, strict, depth)


def _known(w: Workspace, r: Poly, strict: bool) -> Ways:
    if r.constant is not None and r.constant > 0:
        yield [itself(r)]
    for s, definite in list(w.state.signs.items()):
        if s.shape == r.shape and definite >= strict and (c := ratio(r, w.reduce(s))) and c > 0:
            yield [itself(s, UNIT * c)]
    for op, s in w.given if r else ():  # a factor of a given, when the other factors are positive
        if (
            op[0] == ">"
            and s.shape == r.shape
            and (op == ">" or not strict)
            and (s_top := reciprocals.fraction(w, s))[0]
        ):
            lead = next(iter(coefficients(r)))
            c_s = divide(coefficients(s_top[0]).get(lead, Poly({})), coefficients(r)[lead])
            if c_s and (s_top[1] or c_s.constant is None) and c_s * r == s_top[0]:
                u = reciprocals.reciprocal(w, c_s * reciprocals.over(s_top[1]), 1)
                if u is not None and show(w, u, strict, 2):
                    yield [itself(s, u)]


def _by_factors(w: Workspace, c: Fraction, pieces: list[Poly], below: list[Poly], strict: bool, depth: int) -> Ways:
    """A product has the sign of its factors. The longest is left for last, when the sign that it needs is known."""
    known, unsigned = [], []
    for d, k in Counter(below).items():
        u = function("inv", d)
        known += [order.positive(w.state, u * u, [((), u, UNIT)])] * ((k + 1) // 2)
        pieces = pieces + [d] * (k % 2)
    counts = sorted(Counter(pieces).items(), key=lambda item: (item[0].shape != SCALAR, len(item[0].terms)))
    for f, k in counts:
        if k > 1:
            reciprocals.reciprocal(w, f, max(depth - 1, 0)) if strict else None
            known += [order.positive(w.state, f * f, [((), f, UNIT)])] * (k // 2)
    odd = [f for f, k in counts if k % 2]
    sign = 1 if c > 0 else -1
    for f in odd:
        g = signed(w, f, strict, 0 if f is odd[-1] else depth)
        if g is None:
            unsigned.append(f)
        else:
            known.append(g)
            sign *= 1 if g == f else -1
    last = product(unsigned) * sign
    if (len(unsigned) < len(odd) or below or abs(c) != 1 or len(odd) < len(pieces) or len(odd) == 1) and (
        last == UNIT or (unsigned and show(w, last, strict, depth))
    ):
        every = sorted([UNIT * abs(c), *known, last], key=lambda p: p.shape != SCALAR)
        yield [itself(every[-1], *every[:-1])]


def eigenvalue(w: Workspace, r: Poly, s: Poly) -> Poly | None:
    """The scalar c with RSR = cR, if there is one."""
    top, below = reciprocals.fraction(w, r * s * r)
    base, under = reciprocals.fraction(w, r)
    if not base:
        return None
    word, coefficient = min(coefficients(base).items(), key=lambda item: len(item[1].terms))
    c = divide(coefficients(top).get(word, Poly({})), coefficient)
    return None if c is None or c * base != top else w.reduce(c * reciprocals.over(below) * product(under))
