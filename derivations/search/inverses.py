"""Inverses of matrices. One that has a shape we know is written out; any other is a new letter K with PK = KP = I."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from derivations.kernel.algebra import UNIT, Atom, Poly, function, identity, of, product, total
from derivations.kernel.indices import generic, summed
from derivations.kernel.rules import equations, functions, order
from derivations.search import signs
from derivations.search.polynomials import (
    argument,
    coefficients,
    eye_like,
    factored,
    is_square,
    prefixes,
    rank_one_part,
)
from derivations.search.reciprocals import fraction, over, reciprocal
from derivations.search.tables import inverts
from derivations.terms import ONE, SCALAR

if TYPE_CHECKING:
    from derivations.search.attempt import ProofAttempt

EAGER_PAIRS = 30  # overlaps that are worked out as soon as there is a new letter


def inverse(w: ProofAttempt, p: Poly, depth: int = 2) -> Poly | None:
    """Return P⁻¹, if P can be shown to be invertible."""
    if p.shape == SCALAR:
        return reciprocal(w, p, depth)
    r = w.reduce(p)
    if not r or not is_square(p):
        return None
    q = known(w, r)
    if q is None and invertible(w, p, depth):
        w.attempt(equations.factors_invertible, p, r, UNIT)
        q = w.inverses[r] = _constructed(w, r)
    if q is not None and not w.state.is_invertible(p):
        w.attempt(equations.inverse, p, q)
    return None if q is None else w.reduce(q)


def of_givens(w: ProofAttempt) -> None:
    """Bring in the inverse of each matrix that is given as invertible, although the goal does not write it."""
    for op, p in list(w.given):
        if op in (">", "!=") and p.shape != SCALAR:
            inverse(w, p, 0)


def known(w: ProofAttempt, r: Poly) -> Poly | None:
    if r.constant:
        return function("inv", r)
    if r in w.inverses:
        return w.inverses[r]
    for p, q in list(w.inverses.items()):
        if p.shape == r.shape:
            for old, other in ((p, q), (q, p), (p.T, q.T)):
                if w.vanishes(r - old):
                    return other
    return None


def invertible(w: ProofAttempt, p: Poly, depth: int = 2) -> bool:
    """Show that P is invertible, without making its inverse where that can be helped."""
    state = w.state
    if p.shape == SCALAR:
        return reciprocal(w, p, depth) is not None
    if state.is_invertible(p) or not is_square(p):
        return is_square(p)
    r = w.reduce(p)
    for old in [*state.invertibles, *(s for s, strict in state.signs.items() if strict)]:
        if old.shape == p.shape and r in (w.reduce(old), w.reduce(old.T)):
            return w.applies(equations.factors_invertible, old if r == w.reduce(old) else old.T, p, UNIT)
    for gram, a, b in ((p.T * p, p.T, p), (p * p.T, p, p.T)):
        if any(op == ">" and s.shape == p.shape and w.reduce(s) == w.reduce(gram) for op, s in w.given):
            return signs.show(w, gram, True, 0) and w.applies(equations.factors_invertible, gram, a, b)
    if state.is_invertible(function("det", r)) and w.applies(functions.det_nonzero, r):
        return invertible(w, p, 0)
    if not r or not w.first_time("invertible", r, depth, len(w.given)):
        return False
    if w.vanishes(r - r.T) and signs.show(w, p, strict=True, depth=depth):
        return True
    return any(w.applies(equations.inverse, p, q) for q in _by_parts(w, r, depth))


def _constructed(w: ProofAttempt, r: Poly) -> Poly:
    for q in templates(w, r):
        w.equations.run(EAGER_PAIRS, lambda q=q: w.vanishes(r * q - eye_like(r)))  # type: ignore[misc]
        if w.applies(equations.inverse, r, q):
            return w.reduce(q)
    k = function("inv", r)
    assert k.atom is not None
    w.letters[k.atom] = r
    w.inverses[r] = k
    w.equations.age(k.atom)
    for z in equations.cancel(w.state, r):
        w.equations.add(z)
    w.equations.run(EAGER_PAIRS)
    return k


def templates(w: ProofAttempt, r: Poly) -> Iterator[Poly]:
    """Guesses at the inverse of an invertible matrix, in terms of simpler inverses."""
    yield from _by_parts(w, r, 2)
    a = r.atom
    if a and a.kind == "sqrt":
        square = a.data[0]
        if w.applies(order.positive, square, [((), r, eye_like(r))]) and (k := inverse(w, square)) is not None:
            yield r * k
    yield from _by_blocks(w, r)
    yield from _by_update(w, r)
    for s, k, inner in similar(w, r):
        if w.applies(equations.factors_invertible, r, s, inner * k):
            w.attempt(equations.factors_invertible, inner * k, inner, k)
        if (q := inverse(w, inner)) is not None:
            yield s * q * k


def similar(w: ProofAttempt, r: Poly) -> Iterator[tuple[Poly, Poly, Poly]]:
    """S, S⁻¹ and a shorter M with R = SMS⁻¹, as when R is given by its eigenvectors."""
    for a in dict.fromkeys(word[0] for _, word in r.terms if len(word) > 2 and word[0].shape == r.shape):
        if (k := known(w, of(a))) is not None:
            inner = w.reduce(k * r * of(a))
            if sum(len(word) for _, word in inner.terms) < sum(len(word) for _, word in r.terms):
                yield of(a), k, inner


def _by_parts(w: ProofAttempt, r: Poly, depth: int) -> Iterator[Poly]:
    """Invert a scalar multiple, a product of square matrices or a diagonal matrix piece by piece."""
    for guesses in inverts:
        yield from guesses(w, r, depth)
    top, below = fraction(w, r)
    if not top:
        return
    c, factors, rest = factored(top)
    scale = product(factors) * over(below) * c
    splits = [(scale, rest)] if rest != r else []
    if len(coefficients(r)) == 1 and not splits:
        splits = [(a, b) for a, b in prefixes(r) if is_square(a) and b.constant is None][:1]
    for a, b in splits:
        w.attempt(equations.factors_invertible, r, a, b)
        first, second = inverse(w, a, depth), inverse(w, b, depth)
        if first is not None and second is not None:
            yield second * first
    if not splits and (found := diagonal_entry(w, r)):
        entry, i = found
        e = of(i)
        if w.state.is_invertible(r):
            _transfer(w, r, entry, e.T, e, e.T * function("inv", r) * e)
        if (u := reciprocal(w, entry, depth)) is not None:
            yield summed(e * u * e.T, i)


def diagonal_entry(w: ProofAttempt, r: Poly) -> tuple[Poly, Atom] | None:
    """Entry i, for a generic i, of a matrix that is written as diagonal."""
    if r.shape == SCALAR or not is_square(r) or any(a.kind != "diag" for _, word in r.terms for a in word):
        return None
    i = generic(r.shape[0], r.leaves)
    return w.reduce(of(i.T) * r * of(i)), i


def _transfer(w: ProofAttempt, p: Poly, c: Poly, left: Poly, right: Poly, x: Poly) -> None:
    """Show that C is invertible because P is: CX − I is left·(PP⁻¹ − I)·right."""
    if not w.state.is_invertible(c):
        z = equations.cancel(w.state, p)[0]
        if w.applies(equations.combine, c * x - eye_like(c), [(left, z, right)]):
            w.attempt(equations.inverse, c, x)


def _by_blocks(w: ProofAttempt, r: Poly) -> Iterator[Poly]:
    blocks = [of(e) for e in w.state.rewriter.partitions.get(r.shape[0], ())]
    if blocks and all(e.shape[1] == ONE for e in blocks) and len(blocks) <= 4:
        yield from _by_cofactors(w, r, blocks)
    elif blocks:
        ready = [w.state.is_invertible(w.reduce(e.T * r * e)) for e in blocks]
        backwards = (ready[-1] and not ready[0]) != w.last_pivot_first
        for pivots in (blocks[::-1], blocks) if backwards else (blocks, blocks[::-1]):
            if (q := _by_elimination(w, r, pivots)) is not None:
                yield q


def _by_cofactors(w: ProofAttempt, r: Poly, units: list[Poly]) -> Iterator[Poly]:
    table = [[w.reduce(e.T * r * f) for f in units] for e in units]
    det = function("det", r)
    value = det - functions.det_small(w.state, r)
    functions.det_nonzero(w.state, r)
    equations.factors_invertible(w.state, det, value, UNIT)

    def cofactor(i: int, j: int) -> Poly:
        return functions.leibniz([row[:j] + row[j + 1 :] for row in table[:i] + table[i + 1 :]]) * (-1) ** (i + j)

    if (u := reciprocal(w, value)) is not None:
        yield u * total((f * cofactor(i, j) * e.T for i, e in enumerate(units) for j, f in enumerate(units)), r.shape)


def _by_elimination(w: ProofAttempt, r: Poly, blocks: list[Poly]) -> Poly | None:
    """Gauss–Jordan elimination by blocks. The last Schur complement is invertible because the whole is."""
    q, one = Poly({}, r.shape), eye_like(r)
    for e in blocks:
        column, row = w.reduce((one - q * r) * e), w.reduce(e.T * (one - r * q))
        schur = w.reduce(row * r * e)
        if e is blocks[-1]:
            _transfer(w, r, schur, row, e, e.T * function("inv", r) * e)
        if signs.show(w, r, strict=True, depth=0) and w.applies(order.injective, column, e.T):
            w.attempt(order.positive, schur, [((), column, r)])
        if (k := inverse(w, schur)) is None:
            return None
        q = w.reduce(q + column * k * row)
    return q


def _by_update(w: ProofAttempt, r: Poly) -> Iterator[Poly]:
    """Sherman and Morrison's formula. Its denominator is not 0, because the whole is invertible."""
    if r.shape[0] in w.state.rewriter.partitions or not (outer := rank_one_part(r)):
        return
    u, v = outer
    base = r - u * v.T
    if (k := inverse(w, base)) is not None:
        c = w.reduce(UNIT + v.T * k * u)
        _transfer(w, r, c, -(v.T * k), u, UNIT - v.T * function("inv", r) * u)
        if (scale := reciprocal(w, c)) is not None:
            yield k - scale * w.reduce(k * u) * w.reduce(v.T * k)


def one_sided(w: ProofAttempt, p: Poly, depth: int = 1) -> Poly | None:
    """A left inverse if the columns of P are independent, or a right inverse if its rows are."""
    for a in (p, p.T):
        if signs.show(w, a.T * a, strict=True, depth=depth) and (k := inverse(w, a.T * a)) is not None:
            return k * p.T if a is p else p.T * k
    return None


def pseudoinverse(w: ProofAttempt, p: Poly) -> Poly:
    """Return P⁺: written out if it can be, and otherwise as a letter that obeys Penrose's equations."""
    k = function("inv", p)
    if k.atom is None or not w.first_time("pseudoinverse", k) or not w.is_live(k.atom):
        return w.reduce(k)
    of_givens(w)
    for q in _pseudoinverses(w, w.reduce(p)):
        if q is not None and q != k and (z := w.attempt(equations.pseudoinverse, p, q)) is not None:
            w.equations.eliminate(z, k.atom)
            return w.reduce(q)
    for z in equations.penrose(w.state, p):
        w.equations.add(z)
    w.equations.run(2 * EAGER_PAIRS)
    return k


def _pseudoinverses(w: ProofAttempt, r: Poly) -> Iterator[Poly | None]:
    yield r.T
    if (a := r.atom) and a.kind == "inv":
        yield argument(a)
    yield inverse(w, r, 1)
    yield one_sided(w, r)
    top, below = fraction(w, r)
    if not top:
        return
    c, factors, rest = factored(top)
    if rest != r and (u := reciprocal(w, product(factors) * over(below) * c)) is not None:
        yield u * pseudoinverse(w, rest)
    for left, right in prefixes(r) if len(r.terms) == 1 and rest == r else ():
        if right.constant is None:
            yield pseudoinverse(w, right) * pseudoinverse(w, left)
    if is_square(r) and (scale := signs.eigenvalue(w, r, identity(r.shape[0]))) is not None:
        yield None if (u := reciprocal(w, scale)) is None else u * u * r
