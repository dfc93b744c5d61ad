"""Determinants and ranks, reduced to those of simpler matrices."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from derivations.kernel.algebra import UNIT, Atom, Poly, function, identity, of, product, trace
from derivations.kernel.rules import equations, functions
from derivations.search import inverses, logarithms, signs
from derivations.search.polynomials import (
    argument,
    atoms_in,
    coefficients,
    eye_like,
    factored,
    is_square,
    prefixes,
    word_poly,
)
from derivations.search.reciprocals import fraction, over, reciprocal
from derivations.terms import ONE, SCALAR

if TYPE_CHECKING:
    from derivations.search.attempt import ProofAttempt


def det(w: ProofAttempt, p: Poly) -> Poly:
    value = function("det", p)
    a = value.atom
    if p.shape != SCALAR and a is not None and w.is_live(a) and w.first_time("det", a, len(w.inverses)):
        z = next(filter(None, _equations(w, p)), None)
        if z is not None:
            w.equations.eliminate(z, a)
        w.equations.age(a)
        w.equations.run(0)
        if inverses.invertible(w, p, 0) and not w.state.is_invertible(value):
            functions.det_nonzero(w.state, p)
            w.assume("!=", value)
    return w.reduce(value)


def _product(w: ProofAttempt, p: Poly, a: Poly, b: Poly) -> Poly | None:
    if not w.vanishes(p - a * b):
        return None
    det(w, a)
    det(w, b)
    return w.attempt(functions.det_product, p, a, b)


def _equations(w: ProofAttempt, p: Poly) -> Iterator[Poly | None]:
    r, one = w.reduce(p), eye_like(p)
    c = signs.eigenvalue(w, r, one) if r else UNIT
    if c is not None and (u := reciprocal(w, trace(c * one - r))) is not None:  # a projection other than I
        z = equations.trace_zero(w.state, functions.det_singular(w.state, p, c * one - r))
        yield w.attempt(equations.combine, function("det", p), [(u, z, UNIT)])
    blocks = [of(e) for e in w.state.rewriter.partitions.get(p.shape[0], ())]
    if blocks and all(e.shape[1] == ONE for e in blocks):
        yield w.attempt(functions.det_small, p)
    for e in blocks:  # all but one block column is that of I
        if w.vanishes(r - one - (r - one) * e * e.T):
            det(w, w.reduce(e.T * r * e))
            yield _exchanged(w, p, (r - one) * e, e.T)
    for e in sorted(blocks, key=lambda e: not w.state.is_invertible(w.reduce(e.T * r * e))):
        kept = one + (r - one) * e * e.T
        yield _product(w, p, one + (r - one) * (one - e * e.T), kept)
        if (k := inverses.inverse(w, w.reduce(e.T * r * e))) is not None:
            yield _product(w, p, kept, w.reduce(r + (e - r * e) * k * e.T * r))
    if r != p:
        det(w, r)
        yield w.attempt(functions.congruent, "det", p, r)
    if found := inverses.diagonal_entry(w, r):
        z = functions.det_diagonal(w.state, p, found[0], of(found[1]))
        for a in atoms_in(function("det", p) - z):
            logarithms.repeated_product(w, a) if a.kind in ("power", "prod") else None
        yield z
    for a, inverted in list(w.letters.items()):  # I − cP⁻¹ is P⁻¹(P − cI)
        if a.shape == r.shape and len(r.terms) > 1 and a in atoms_in(r) and len(w.reduce(inverted * r).terms) == 1:
            yield _product(w, p, of(a), w.reduce(inverted * r))
    if r:
        yield from _of_products(w, r)
        yield from _of_updates(w, r)
    for v in (of(b) for _, fact in w.given for a in atoms_in(fact) for b in {a, a.T} if b.shape[0] == p.shape[0]):
        if z := w.attempt(functions.det_singular, p, v):
            w.equations.push(0, [(v.T, z, UNIT)])


def _of_products(w: ProofAttempt, r: Poly) -> Iterator[Poly | None]:
    one = eye_like(r)
    top, below = fraction(w, r)
    c, factors, rest = factored(top)
    if rest != r and () not in coefficients(r):
        yield _product(w, r, product(factors) * over(below) * c * one, rest)
    for whole in (r, r.T):
        yield from (_product(w, whole, a, b) for a, b in prefixes(whole) if is_square(a) and b.constant is None)
    for s, k, inner in inverses.similar(w, r):
        yield _product(w, r, s, inner * k)
    a = r.atom
    if a and a.kind == "sqrt" and w.vanishes(r * r - a.data[0]):
        det(w, a.data[0])
        w.equations.add(functions.det_product(w.state, a.data[0], r, r))
    other = argument(a) if a and a.kind == "inv" else inverses.known(w, r) if a else None
    if other is not None and (z := w.attempt(functions.det_product, one, r, other)):
        if a and a.kind == "inv" and (u := reciprocal(w, det(w, other))) is not None:
            yield w.attempt(equations.combine, function("det", r) - u, [(-u, z, UNIT)])
        w.equations.add(z)


def _of_updates(w: ProofAttempt, r: Poly) -> Iterator[Poly | None]:
    """det(A + W) = det A · det(I + A⁻¹W), and the word W is then turned to its smallest size."""
    table, one = coefficients(r), eye_like(r)
    if len(table) < 2:
        return
    base = min(table, key=lambda word: (len(word), word))
    first = table[base] * word_poly(base, r.shape)
    if first != one:
        if (k := inverses.inverse(w, first, 1)) is not None and (len(table) == 2 or base):
            yield _product(w, r, first, w.reduce(k * r))
        return
    options = [*prefixes(r - one), *((b.T, a.T) for a, b in prefixes((r - one).T))]

    def plainness(p: Poly) -> tuple[bool, list[tuple[int, ...]]]:
        return p.shape != SCALAR, min(sorted(coefficients(p)), sorted(coefficients(p.T)))

    if options:
        a, b = min(options, key=lambda pair: plainness(w.reduce(pair[1] * pair[0])))
        if plainness(w.reduce(b * a)) < plainness(r - one):
            yield _exchanged(w, r, a, b)
    word, *others = coefficients(update := r - one)
    if not others and len(word) > 1 and all(a.shape == r.shape for a in word):  # I + W is W(I + W⁻¹)
        k = inverses.inverse(w, update, 0)
        if k is not None and len(k.terms) == 1 and _letters(k) < _letters(update):
            yield _product(w, r, update, one + k)


def _letters(p: Poly) -> list[Atom]:
    return sorted(min(a, a.T) for _, word in p.terms for a in word)


def _exchanged(w: ProofAttempt, p: Poly, a: Poly, b: Poly) -> Poly | None:
    det(w, identity(b.shape[0]) + b * a)
    return w.attempt(functions.det_exchange, p, a, b)


def rank(w: ProofAttempt, p: Poly, given: bool = False) -> None:
    """Write a rank as the trace of a projection. For the rank in a hypothesis, only if that needs no new letter."""
    a = function("rank", p).atom
    assert a is not None
    if not given:
        inverses.of_givens(w)
    guesses = _plain_inverses(w, p) if given else [_generalised(w, w.reduce(p))]
    for q in guesses:
        if z := w.attempt(equations.rank, p, q):
            w.equations.eliminate(z, a)
            w.equations.run(0)
            break


def rank_bounds(w: ProofAttempt, p: Poly) -> None:
    """A product has no greater rank than a factor, be that the identity."""
    rows, columns = identity(p.shape[0]), identity(p.shape[1])
    ways = [(rows, rows, p), (p, columns, columns)]
    ways += [way for a, b in prefixes(p) for way in ((rows, a, b), (a, b, columns))]
    for left, q, right in ways:
        rank(w, q)
        w.assume(">=", equations.rank_bound(w.state, p, left, q, right))


def _plain_inverses(w: ProofAttempt, p: Poly) -> Iterator[Poly]:
    yield p.T
    if is_square(p):
        yield eye_like(p)


def _generalised(w: ProofAttempt, r: Poly) -> Poly:
    """Some Q with RQR = R."""

    def guesses() -> Iterator[Poly | None]:
        yield from _plain_inverses(w, r)
        yield inverses.inverse(w, r, 1)
        known = [p for p in [*w.inverses, *w.inverses.values()] if p.shape == r.shape[::-1]]
        yield from known
        top, below = fraction(w, r)
        c, factors, rest = factored(top)
        if rest != r and (u := reciprocal(w, product(factors) * over(below) * c)) is not None:
            yield u * _generalised(w, rest)
        for a, b in [*prefixes(r), *((b.T, a.T) for a, b in prefixes(r.T))]:
            if a.constant is None and b.constant is None:
                yield _generalised(w, b) * _generalised(w, a)
        if is_square(r) and (scale := signs.eigenvalue(w, r, eye_like(r))) is not None:
            yield None if (u := reciprocal(w, scale)) is None else u * eye_like(r)

    found = next((q for q in guesses() if q is not None and w.vanishes(r * q * r - r)), None)
    return inverses.pseudoinverse(w, r) if found is None else found
