"""Reading a scalar as a quadratic in one scalar, column or matrix."""

from __future__ import annotations

from fractions import Fraction
from typing import TYPE_CHECKING

from derivations.kernel.algebra import UNIT, Atom, Poly, Word, chain, flip, identity, of, total
from derivations.kernel.indices import generic, substitute, summed
from derivations.kernel.moments import degree, derivative
from derivations.search.polynomials import divide
from derivations.terms import ONE, Dim

if TYPE_CHECKING:
    from derivations.search.attempt import ProofAttempt


def gradient(p: Poly, z: Atom) -> Poly:
    """The derivative of a scalar or a row, with a row for each entry of z."""
    if z.shape[0] == ONE:
        return derivative(p, z, UNIT)
    e = generic(z.shape[0], p.leaves | {z})
    return summed(of(e) * derivative(p, z, of(e)), e)


def quadratic(w: ProofAttempt, p: Poly, z: Atom) -> tuple[Poly, Poly, Poly] | None:
    """M, r and s with p = zᵀMz + 2zᵀr + s."""
    if z.shape[1] != ONE or degree(p, frozenset({z})) != 2:
        return None
    origin = {z: Poly({}, z.shape)}
    slope = w.reduce(gradient(p, z) * Fraction(1, 2))
    if degree(slope, frozenset({z})) > 1:
        return None
    return w.reduce(gradient(slope.T, z)), w.reduce(substitute(slope, origin)), w.reduce(substitute(p, origin))


def _product(word: Word, n: Dim) -> Poly:
    return chain(word) if word else identity(n)


def _opened(a: Atom, z: Atom) -> Word | None:
    """The W for which a trace or a 1×1 word is tr(zᵀW)."""
    words = (a.data, flip(a.data)) if a.kind in ("trace", "word") else ()
    return next((word[k + 1 :] + word[:k] for word in words for k, x in enumerate(word) if x == z.T), None)


def by_traces(p: Poly, z: Atom) -> list[tuple[Poly, Word]] | None:
    """The part of p that depends on a matrix letter, as a list of c and W that stands for Σ c tr(zᵀW)."""
    found = []
    for (m, _), c in p.terms.items():
        moving = [a for a in m if a.kind in ("trace", "word") and {z, z.T} & set(a.data)]
        if len(moving) > 1:
            return None
        for a in moving:
            found.append((Poly({(tuple(b for b in m if b != a), ()): c}), _opened(a, z) or ()))
    return found


def matrix_quadratic(p: Poly, z: Atom) -> tuple[Poly, Poly, Poly] | None:
    """M, N and R with p = tr(zᵀMzN) + 2 tr(zᵀR) + a constant."""
    rows, columns = z.shape
    pairs, linear = [], []
    for c, word in by_traces(p, z) or ():
        if z in word:
            k = word.index(z)
            pairs.append((c, _product(word[:k], rows), _product(word[k + 1 :], columns)))
        elif z.T in word:
            return None
        else:
            linear.append(c * _product(word, rows) * Fraction(1, 2))
    if not pairs:
        return None
    pivot, first, second = pairs[0]
    m = total((c * left for c, left, right in pairs if right == second), (rows, rows))
    n = divide(total((c * right for c, left, right in pairs if left == first), (columns, columns)), pivot)
    return None if n is None else ((m + m.T) * Fraction(1, 2), (n + n.T) * Fraction(1, 2), total(linear, z.shape))
