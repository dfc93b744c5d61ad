"""Finding the normal numerator and the χ² denominator that a claim about a law needs."""

from __future__ import annotations

from fractions import Fraction
from typing import TYPE_CHECKING

from derivations.kernel.algebra import UNIT, Poly, product
from derivations.kernel.moments import degree, randoms
from derivations.kernel.rules import laws
from derivations.search import signs
from derivations.search.polynomials import divide, factored
from derivations.search.reciprocals import fraction, over, reciprocal

if TYPE_CHECKING:
    from derivations.search.workspace import Workspace


def _degree(p: Poly) -> int:
    return degree(p, frozenset(randoms(p)))


def lowest_terms(w: Workspace, p: Poly) -> Poly:
    top, below = fraction(w, p)
    return top * over(below)


def student_parts(w: Workspace, statistic: Poly) -> tuple[Poly, Poly, Poly] | None:
    """Z, r and 1/r², with the statistic equal to Zr, where r ≥ 0 and Z is linear."""
    top, below = fraction(w, statistic)
    if not top:
        return None
    c, factors, _ = factored(top)
    numerator = [f for f in factors if _degree(f) == 1 or not (_degree(f) or signs.show(w, f, depth=1))]
    z, r = product(numerator) * Fraction(1 if c > 0 else -1), over(below) * abs(c)
    r = w.reduce(product([r, *(f for f in factors if f not in numerator)]))
    signed = signs.signed(w, r)
    if signed is None:
        return None
    square, under = fraction(w, r * r)
    inverse = reciprocal(w, square)
    return None if inverse is None else (z if signed == r else -z, signed, lowest_terms(w, inverse * product(under)))


def fisher_parts(w: Workspace, statistic: Poly) -> tuple[Poly, Poly] | None:
    """The statistic as a polynomial over the one random denominator."""
    top, below = fraction(w, statistic)
    random = [d for d in below if randoms(d)]
    return (top * over([d for d in below if not randoms(d)]), product(random)) if random else None


def conclude(w: Workspace) -> bool:
    op, left, right = w.state.goal.relation
    if op == "perp":
        return w.applies(laws.independent)
    statistic, *parameters = map(w.lower, (left, *right.args))
    if right.op in ("normal", "moments"):
        return w.applies(laws.normal)
    if right.op == "chi2":
        return w.applies(laws.chi_squared, lowest_terms(w, statistic))
    if right.op == "student" and (parts := student_parts(w, statistic)):
        return w.applies(laws.student, parts[0], parts[1], parts[2] * parameters[0])
    if right.op == "fisher" and (ratio := fisher_parts(w, statistic)):
        (a, b), (above, below) = parameters, ratio
        mean = w.state.mean(below)
        u = reciprocal(w, b)
        if u is not None and reciprocal(w, below) is not None:
            return w.applies(laws.fisher, above * a * u, below, mean * u)
    return False


def spread_of(w: Workspace, q: Poly) -> tuple[Poly, Poly] | None:
    """The v and d for which a quadratic form would be v χ²_d: its mean is vd, and its variance 2v²d."""
    mean, below = fraction(w, w.state.mean(q))
    variance, under = fraction(w, laws.variance(w.state, q))
    v = divide(variance * product(below), mean * 2)
    d = None if v is None else divide(mean * product(under), v)
    return None if v is None or d is None else (v * over(under), lowest_terms(w, d * over(below) * UNIT))
