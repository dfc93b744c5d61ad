"""Signs that follow at once from what is known: multiples of a given, and Gram matrices of injective ones."""

from __future__ import annotations

from typing import TYPE_CHECKING

from derivations.kernel.algebra import UNIT, Poly, chain, of
from derivations.kernel.rules import order
from derivations.search import inverses, reciprocals, signs
from derivations.search.polynomials import coefficients, divide, eye_like, is_square, prefixes, ratio

if TYPE_CHECKING:
    from derivations.search.attempt import ProofAttempt
    from derivations.search.signs import Ways


def known_multiples(w: ProofAttempt, r: Poly, strict: bool) -> Ways:
    if r.constant is not None and r.constant > 0:
        yield [signs.itself(r)]
    for s, definite in list(w.state.signs.items()):
        if s.shape == r.shape and definite >= strict and (c := ratio(r, w.reduce(s))) and c > 0:
            yield [signs.itself(s, UNIT * c)]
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
                if u is not None and signs.show(w, u, strict, 2):
                    yield [signs.itself(s, u)]


def injective(w: ProofAttempt, b: Poly, depth: int) -> None:
    """Try to show that BᵀB ≻ 0."""
    gram = b.T * b
    if b.constant or w.state.is_invertible(b) or w.state.sign(gram) or w.applies(order.injective, b, b.T):
        return
    for parts in known_multiples(w, w.reduce(gram), True):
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
