"""Writing a polynomial as a sum of squares and of things known to be ⪰ 0, for the kernel to check."""

from __future__ import annotations

from collections import Counter
from fractions import Fraction
from typing import TYPE_CHECKING

from derivations.kernel.algebra import UNIT, Poly, function, product
from derivations.kernel.rules import order
from derivations.search import inverses, matrix_signs, reciprocals, scalar_signs, signs
from derivations.search.known_signs import injective, known_multiples
from derivations.search.polynomials import factored
from derivations.search.tables import finds_signs
from derivations.terms import SCALAR

if TYPE_CHECKING:
    from derivations.search.attempt import ProofAttempt
    from derivations.search.signs import Ways


@finds_signs
def _as_squares(w: ProofAttempt, p: Poly, r: Poly, strict: bool, depth: int) -> bool:
    for parts in _ways(w, r, strict, depth):
        if strict:
            for _, b, _ in parts:
                injective(w, b, depth)
        if w.applies(order.positive, p, parts) and (w.state.holds(">" if strict else ">=", p) or _definite(w, p, r)):
            w.attempt(order.positive, r, [signs.itself(p)]) if r != p else None
            return True
    return False


def _definite(w: ProofAttempt, p: Poly, r: Poly) -> bool:
    if p.shape == SCALAR:
        top, _ = reciprocals.fraction(w, r)
        if top and all(reciprocals.known_nonzero(w, f) for f in factored(top)[1]):
            reciprocals.reciprocal(w, p, 0)
    else:
        inverses.invertible(w, p, 0)
    return w.applies(order.definite, p)


def _ways(w: ProofAttempt, r: Poly, strict: bool, depth: int) -> Ways:
    if not r:
        yield []
        return
    yield from known_multiples(w, r, strict)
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


def _by_factors(w: ProofAttempt, c: Fraction, pieces: list[Poly], below: list[Poly], strict: bool, depth: int) -> Ways:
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
        g = signs.signed(w, f, strict, 0 if f is odd[-1] else depth)
        if g is None:
            unsigned.append(f)
        else:
            known.append(g)
            sign *= 1 if g == f else -1
    last = product(unsigned) * sign
    if (len(unsigned) < len(odd) or below or abs(c) != 1 or len(odd) < len(pieces) or len(odd) == 1) and (
        last == UNIT or (unsigned and signs.show(w, last, strict, depth))
    ):
        every = sorted([UNIT * abs(c), *known, last], key=lambda p: p.shape != SCALAR)
        yield [signs.itself(every[-1], *every[:-1])]
