"""A convex function lies above its tangent, so a point at which the slopes of an objective cancel is the best."""

from __future__ import annotations

from fractions import Fraction
from typing import TYPE_CHECKING

from derivations.kernel.algebra import UNIT, Atom, Poly, function, of, total
from derivations.kernel.indices import generic, substitute, summed
from derivations.kernel.rules import equations, optima, order
from derivations.kernel.rules.order import Part
from derivations.search import logarithms, roots, signs
from derivations.search.polynomials import powers_of
from derivations.search.quadratics import quadratic
from derivations.search.reciprocals import reciprocal
from derivations.terms import ONE, SCALAR

if TYPE_CHECKING:
    from derivations.search.attempt import ProofAttempt


def above_tangents(w: ProofAttempt, cost: Poly, b: Atom, point: Poly, gap: Poly, strict: bool) -> None:
    """Show that the gap, which is the cost at b less that at the point, is the sum of what each term has to spare."""
    parts: list[Part] = []
    for a in dict.fromkeys(a for m, _ in cost.terms for a in m if b in a.leaves):
        weight = powers_of(cost, a).get(1)
        if weight is not None and b not in weight.leaves:
            parts += (
                _smooth(w, a, weight, b, point) if a.kind in ("log", "exp") else _kinked(w, cost, a, weight, b, point)
            )
    if not parts:
        return
    rest = w.reduce(gap - total((scalars[0] * s for scalars, _, s in parts), SCALAR))
    if (form := quadratic(w, rest, b)) and signs.show(w, form[0], strict):
        parts.append(((), of(b) - point, form[0]))
    w.give(w.attempt(order.positive, gap, parts))


def _smooth(w: ProofAttempt, a: Atom, weight: Poly, b: Atom, point: Poly) -> list[Part]:
    """Both −log and exp lie above their tangents because log t ≤ t − 1."""
    there = w.reduce(substitute(a.data[0], {b: point}))
    if a.kind == "exp":
        there, weight = (value := logarithms.exp(w, there)), weight * value
    here, weight = (a.data[0], -weight) if a.kind == "log" else (of(a), weight)
    if (u := reciprocal(w, there)) is None or not all(signs.show(w, p, strict=True) for p in (here * u, weight)):
        return []
    logarithms.log(w, t := here * u)
    if reciprocal(w, t - UNIT) is None and (z := w.reduce(function("log", t))) and reciprocal(w, z) is not None:
        w.attempt(optima.away_from_one, t)
        reciprocal(w, t - UNIT)
    return [signs.itself(order.tangent(w.state, t), weight)]


def _kinked(w: ProofAttempt, cost: Poly, a: Atom, weight: Poly, b: Atom, point: Poly) -> list[Part]:
    """λ|x| ≥ sx if |s| ≤ λ, for each entry x of b, where s cancels the slope of the quadratic beside λ‖b‖₁."""
    e = generic(b.shape[0], cost.leaves | point.leaves)
    unit = UNIT if b.shape == SCALAR else of(e)
    x = unit.T * of(b)
    size = function("sqrt", x * x)
    if b.shape[1] != ONE or of(a) != (size if unit is UNIT else summed(size, e)):
        return []
    if not (form := quadratic(w, cost - weight * of(a), b)):
        return []
    s = w.reduce(unit.T * (form[0] * point + form[1]) * -2)
    roots.root(w, x * x)
    halves = [((weight + s * sign) * Fraction(1, 2), size - x * sign) for sign in (1, -1)]
    for sign in (1, -1):  # for a given such as |s| ≤ λ
        w.give(p if signs.show(w, p := roots.root(w, s * s) + s * sign) else None)
    if not all(signs.show(w, p) for half in halves for p in half):
        return []
    spare = order.positive(w.state, weight * size - s * x, [signs.itself(p, c) for c, p in halves])
    return [signs.itself(spare if unit is UNIT else equations.sum_over(w.state, ">=", spare, unit), UNIT)]
