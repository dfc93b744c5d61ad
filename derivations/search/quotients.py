"""Polynomials with reciprocals in them, as fractions in lowest terms."""

from __future__ import annotations

from typing import TYPE_CHECKING

from derivations.kernel.algebra import Poly, function, product
from derivations.search.polynomials import divide

if TYPE_CHECKING:
    from derivations.search.attempt import ProofAttempt


def fraction(w: ProofAttempt, p: Poly) -> tuple[Poly, list[Poly]]:
    """Write p in lowest terms, as a polynomial over a list of irreducible denominators."""
    top, taken = w.state.rewriter.cleared(p)
    below = []
    for d in (w.state.rewriter.denominators[u] for u in taken):
        if (quotient := divide(top, d)) is not None:
            top = quotient
        else:
            below.append(d)
    return top, below


def over(below: list[Poly]) -> Poly:
    return product(function("inv", d) for d in below)


def lowest_terms(w: ProofAttempt, p: Poly) -> Poly:
    top, below = fraction(w, p)
    return top * over(below)
