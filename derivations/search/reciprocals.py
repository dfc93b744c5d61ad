"""Scalar denominators. Each is split into irreducible factors, and only those get an atom 1/d."""

from __future__ import annotations

from typing import TYPE_CHECKING

from derivations.kernel.algebra import UNIT, Poly, function, product
from derivations.kernel.rules import equations, functions, order
from derivations.search import signs
from derivations.search.polynomials import divide, factored
from derivations.search.quotients import fraction as fraction
from derivations.search.quotients import over as over
from derivations.terms import SCALAR

if TYPE_CHECKING:
    from derivations.search.attempt import ProofAttempt


def reciprocal(w: ProofAttempt, p: Poly, depth: int = 2) -> Poly | None:
    """Return 1/p, if p can be shown not to be 0."""
    top, below = fraction(w, p)
    if not top:
        return None
    if w.state.is_invertible(p):
        _spread(w, p)
    c, factors, _ = factored(top)
    if not all(_nonzero(w, f, depth) for f in dict.fromkeys(factors)):
        return None
    result = w.reduce(product([*below, *(_of_irreducible(w, f) for f in factors)]) * (1 / c))
    return result if w.state.is_invertible(p) or w.applies(equations.inverse, p, result) else None


def _spread(w: ProofAttempt, p: Poly) -> None:
    """From p ≠ 0, learn that none of its factors is 0."""
    top, below = fraction(w, p)
    if top and w.first_time("spread", top):
        for f in dict.fromkeys(factored(top)[1]):
            rest = divide(top, f)
            if rest is not None and not w.state.is_invertible(f):
                w.attempt(equations.factors_invertible, p, f, rest * over(below))
                w.failed.clear()


def known_nonzero(w: ProofAttempt, f: Poly) -> bool:
    """Whether an irreducible f is a factor of something given as not 0."""
    if not w.state.is_invertible(f):
        for op, p in w.given:
            if op in (">", "!=") and p.shape == SCALAR:
                _spread(w, p)
    return w.state.is_invertible(f)


def _nonzero(w: ProofAttempt, f: Poly, depth: int) -> bool:
    if known_nonzero(w, f):
        return True
    a = f.atom
    if a and a.kind == "sqrt" and reciprocal(w, a.data[0], depth) is not None:
        return w.applies(equations.factors_invertible, a.data[0], f, f)
    if a and a.kind == "det" and w.applies(functions.det_nonzero, a.data[0]):
        return True
    if signs.show(w, f, strict=True, depth=depth):
        return True
    return signs.show(w, -f, strict=True, depth=depth) and w.applies(equations.factors_invertible, -f, f, -UNIT)


def _of_irreducible(w: ProofAttempt, f: Poly) -> Poly:
    a, u = f.atom, function("inv", f)
    if a and a.kind == "sqrt" and w.applies(order.positive, a.data[0], [((), f, UNIT)]):
        inner = reciprocal(w, a.data[0], 0)
        if inner is not None:
            return f * inner
    if w.first_time("reciprocal", f):
        z = equations.cancel(w.state, f)[0]
        w.equations.orient(z, max(z.terms, key=w.equations.key))
    return u
