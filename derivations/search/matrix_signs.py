"""Ways to show that a symmetric matrix is ⪰ 0. Each yields the parts of a sum of squares for the kernel to check."""

from __future__ import annotations

from typing import TYPE_CHECKING

from derivations.kernel.algebra import Atom, Poly, of
from derivations.kernel.rules import equations, order
from derivations.search import cones, inverses, signs
from derivations.search.polynomials import (
    argument,
    atoms_in,
    eye_like,
    sandwiched,
)

if TYPE_CHECKING:
    from derivations.search.attempt import ProofAttempt
    from derivations.search.signs import Ways


def ways(w: ProofAttempt, r: Poly, strict: bool, depth: int) -> Ways:
    methods = (_inverse_letter, _diagonal, _peeled, _projection, cones.combinations, _pivoted, _conjugated)
    for method in (*methods, compared_squares):
        yield from method(w, r, strict, depth)


def _peeled(w: ProofAttempt, r: Poly, strict: bool, depth: int) -> Ways:
    if (found := sandwiched(r)) and signs.show(w, found[1], strict, depth):
        yield [((), *found)]


def _inverse_letter(w: ProofAttempt, r: Poly, strict: bool, depth: int) -> Ways:
    if (a := r.atom) and a.kind == "inv" and signs.show(w, argument(a), strict, depth):
        yield [((), r, argument(a))]


def _diagonal(w: ProofAttempt, r: Poly, strict: bool, depth: int) -> Ways:
    if (found := inverses.diagonal_entry(w, r)) and signs.show(w, found[0], strict, depth):
        entry, e = found[0], of(found[1])
        placed = order.positive(w.state, e * entry * e.T, [((), e.T, entry)])
        whole = equations.sum_over(w.state, ">=", placed, e)
        if strict and (k := inverses.inverse(w, r, 0)) is None:
            k = next(inverses.templates(w, r), None)
            w.attempt(equations.inverse, r, k) if k is not None else None
        yield [signs.itself(whole)]


def _projection(w: ProofAttempt, r: Poly, strict: bool, depth: int) -> Ways:
    if len(r.terms) > 40 or depth < 1:
        return
    for s in (eye_like(r), *cones.metrics(w, r)):
        c = signs.eigenvalue(w, r, s)
        if c and signs.show(w, c, depth=depth - 1) and w.applies(order.projection, r, s, c):
            yield [signs.itself(r)]
            return


def _conjugated(w: ProofAttempt, r: Poly, strict: bool, depth: int) -> Ways:
    """Clear a matrix denominator K = P⁻¹: R = Kᵀ(PᵀRP)K."""
    letters = [a for a in atoms_in(r) if a in w.letters and a.shape == r.shape and depth > 0]
    for a in sorted(letters, key=lambda a: -len(w.letters[a].terms))[:2]:
        inner = w.reduce(w.letters[a].T * r * w.letters[a])
        if signs.show(w, inner, strict, depth - 1):
            yield [((), of(a), inner)]


def _pivoted(w: ProofAttempt, r: Poly, strict: bool, depth: int) -> Ways:
    """Take out one block by its Schur complement."""
    for e in map(of, w.state.rewriter.partitions.get(r.shape[0], ()) if depth > 0 else ()):
        pivot = w.reduce(e.T * r * e)
        if pivot and signs.show(w, pivot, True, depth - 1) and (k := inverses.inverse(w, pivot)) is not None:
            b = w.reduce(k * e.T * r)
            if signs.show(w, rest := w.reduce(r - b.T * pivot * b), depth=depth):
                yield [((), b, pivot), signs.itself(rest)]
            return


def _roots(r: Poly) -> list[Atom]:
    return [a for a in atoms_in(r) if a.kind == "sqrt"]


def compared_squares(w: ProofAttempt, r: Poly, strict: bool, depth: int) -> Ways:
    """A − B ⪰ 0 if A ⪰ 0 and A² ⪰ B², where one of the two holds a root."""
    for s in _roots(r)[:3] if depth > 0 else ():
        inside = Poly({key: c for key, c in r.terms.items() if s in key[0] + key[1]}, r.shape)
        for a in dict.fromkeys((inside, r - inside)) if inside and inside != r else ():
            b = a - r
            fewer = len(_roots(w.reduce(a * a - b * b))) < len(_roots(r))
            if signs.show(w, a, depth=depth - 1) and signs.show(
                w, a * a - b * b, strict, depth if fewer else depth - 1
            ):
                yield [signs.itself(order.compare_squares(w.state, a, b))] if w.vanishes(b - b.T) else []
