"""Reading a scalar as a quadratic in one column or one scalar."""

from __future__ import annotations

from fractions import Fraction
from typing import TYPE_CHECKING

from derivations.kernel.algebra import UNIT, Atom, Poly, of
from derivations.kernel.indices import generic, substitute, summed
from derivations.kernel.moments import degree, derivative
from derivations.terms import ONE

if TYPE_CHECKING:
    from derivations.search.workspace import Workspace


def _gradient(p: Poly, z: Atom) -> Poly:
    """The derivative of a scalar or a row, with a row for each entry of z."""
    if z.shape[0] == ONE:
        return derivative(p, z, UNIT)
    e = generic(z.shape[0], p.leaves | {z})
    return summed(of(e) * derivative(p, z, of(e)), e)


def quadratic(w: Workspace, p: Poly, z: Atom) -> tuple[Poly, Poly, Poly] | None:
    """M, r and s with p = zᵀMz + 2zᵀr + s."""
    if z.shape[1] != ONE or degree(p, frozenset({z})) != 2:
        return None
    origin = {z: Poly({}, z.shape)}
    slope = w.reduce(_gradient(p, z) * Fraction(1, 2))
    if degree(slope, frozenset({z})) > 1:
        return None
    return w.reduce(_gradient(slope.T, z)), w.reduce(substitute(slope, origin)), w.reduce(substitute(p, origin))
