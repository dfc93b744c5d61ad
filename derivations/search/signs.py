"""Showing that a scalar is ≥ 0 or a matrix ⪰ 0, for whichever part of the search needs that.

Signs need inverses, roots and logarithms, which need signs in turn. So the work is done above all of them, in
`squares`, and is reached from here through a table.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from derivations.kernel.algebra import Poly, product
from derivations.kernel.rules import order
from derivations.kernel.rules.order import Part
from derivations.search.polynomials import (
    coefficients,
    divide,
    eye_like,
    is_square,
)
from derivations.search.quotients import fraction, over
from derivations.search.tables import finds_signs

if TYPE_CHECKING:
    from derivations.search.attempt import ProofAttempt

Ways = Iterator[list[Part]]
MAX_TERMS, MAX_DEGREE = 150, 60


def show(w: ProofAttempt, p: Poly, strict: bool = False, depth: int = 3) -> bool:
    """Make the kernel know that P ⪰ 0, or P ≻ 0. `depth` bounds the nesting of guesses."""
    state, op = w.state, ">" if strict else ">="
    if state.holds(op, p) or not is_square(p):
        return is_square(p)
    r = w.reduce(p)
    if w.failed.get((r, strict), -1) < depth and len(r.terms) <= MAX_TERMS and _degree(r) <= MAX_DEGREE:
        w.failed[r, strict] = depth
        state.rewriter.spend(40 + len(r.terms) ** 2)
        if any(search(w, p, r, strict, depth) for search in finds_signs):
            w.failed.pop((r, strict), None)
            return True
    return state.holds(op, r) and w.applies(order.positive, p, [itself(r)])


def _degree(r: Poly) -> int:
    return max((len(m) + len(word) for m, word in r.terms), default=0)


def signed(w: ProofAttempt, f: Poly, strict: bool = False, depth: int = 3) -> Poly | None:
    """f or −f, whichever can be shown ⪰ 0."""
    return next((g for d in sorted({0, depth}) for g in (f, -f) if show(w, g, strict, d)), None)


def itself(s: Poly, *scalars: Poly) -> Part:
    return scalars, eye_like(s), s


def eigenvalue(w: ProofAttempt, r: Poly, s: Poly) -> Poly | None:
    """The scalar c with RSR = cR, if there is one."""
    top, below = fraction(w, r * s * r)
    base, under = fraction(w, r)
    if not base:
        return None
    word, coefficient = min(coefficients(base).items(), key=lambda item: len(item[1].terms))
    c = divide(coefficients(top).get(word, Poly({})), coefficient)
    return None if c is None or c * base != top else w.reduce(c * over(below) * product(under))
