"""Non-negative combinations of known squares, found by linear programming."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from typing import TYPE_CHECKING

from derivations.kernel.algebra import UNIT, Key, Poly, Word, chain, flip, identity, of, ones, product, size, total
from derivations.kernel.rewriting import without
from derivations.kernel.rules import order
from derivations.kernel.rules.order import Part
from derivations.search import inverses, reciprocals, signs
from derivations.search.polynomials import atoms_in, eye_like, monomial, sandwiched
from derivations.search.simplex import nonnegative_combination
from derivations.terms import ONE, SCALAR, Dim

if TYPE_CHECKING:
    from derivations.search.attempt import ProofAttempt

MAX_CANDIDATES = 120


def metrics(w: ProofAttempt, r: Poly) -> list[Poly]:
    """Matrices ≻ 0 of the shape of R, in which it might be a projection."""
    found = [s for op, s in w.given if op == ">" and s.shape == r.shape]
    for k, p in list(w.letters.items()):
        if k.shape == r.shape and signs.show(w, p, True, 1) and signs.show(w, of(k), True, 1):
            found += [p, of(k)]
    for a in atoms_in(r):
        if a.kind in ("diag", "symmetric") and a.shape == r.shape and signs.show(w, of(a), True, 1):
            q = inverses.inverse(w, of(a), 1)
            found += [q] if q is not None and signs.show(w, q, True, 1) else []
    return list({w.reduce(s): s for s in found}.values())[:6]


def _fill_pool(w: ProofAttempt) -> None:
    """For each inverse K = (cBᵀSB + rest)⁻¹, learn that S⁻¹ ⪰ cBKBᵀ. With S = I and no rest, that is I ⪰ H."""
    for letter, p in list(w.letters.items()):
        if not w.first_time("pool", letter, len(w.letters)) or not signs.show(w, p, True, 2):
            continue
        k = of(letter)
        if signs.show(w, k, True, 1):
            w.pool[k] = None
        for c, b, s in _summands(w, w.reduce(p)):
            rest = w.reduce(p - c * b.T * s * b)
            if signs.show(w, c, True, 0) and signs.show(w, s, True, 1) and signs.show(w, rest, depth=2):
                signs.show(w, rest, True, 1)
                if (inverse := inverses.inverse(w, s, 0)) is not None:
                    t = w.reduce(inverse - c * b * k * b.T)
                    if t and w.applies(order.positive, t, [((), t, s), ((c,), k * b.T, rest)]):
                        w.pool[t] = None
        if (found := sandwiched(w.reduce(p))) and found[1].constant is None:
            b, m = found
            if w.applies(order.projection, t := w.reduce(m - m * b * k * b.T * m), eye_like(m), UNIT):
                w.pool[t] = None


def _summands(w: ProofAttempt, p: Poly) -> Iterator[tuple[Poly, Poly, Poly]]:
    for (m, word), c in p.terms.items():
        for k in range(len(word) // 2 + 1) if c > 0 else ():
            if k and word[-k:] == flip(word[:k]) and len(word) - 2 * k <= 1:
                b = chain(word[-k:])
                yield monomial(m, c), b, chain(word[k:-k]) if len(word) > 2 * k else eye_like(b)
    for other in list(w.letters.values()):
        if other.shape == p.shape and w.reduce(other) != p:
            yield UNIT, eye_like(p), other


def _centring(w: ProofAttempt, n: Dim) -> Poly:
    c = size(n) * identity(n) - ones(n) * ones(n).T
    if w.first_time("centring", n) and signs.show(w, size(n), True, 0):
        w.attempt(order.projection, c, identity(n), size(n))
    return c


def _cauchy_schwarz(w: ProofAttempt, word: Word) -> Iterator[Poly]:
    """For a quadratic form uᵀSu, the matrices (uᵀSu)S⁻¹ − uuᵀ and (uᵀSu)S − SuuᵀS."""
    if word[0] != word[-1].T or len(word) > 5:
        return
    u, c = of(word[-1]), chain(word)
    s = chain(word[1:-1]) if len(word) > 2 else eye_like(u)
    if signs.show(w, s, True, 1) and (k := inverses.inverse(w, s, 0)) is not None and signs.show(w, k, True, 1):
        order.positive(w.state, c, [((), u, s)])
        for metric, other, v in ((s, k, u), (k, s, s * u)):
            m = w.reduce(c * other - v * v.T)
            if w.state.holds(">=", m) or w.applies(order.projection, m, metric, c):
                yield m


def _kernels(w: ProofAttempt, r: Poly, depth: int) -> list[tuple[Poly, Poly]]:
    """What is known to be ⪰ 0, each with the same thing cleared of denominators."""
    if depth > 1 and any(a.kind == "inv" and a.shape != SCALAR for a in atoms_in(r)):
        _fill_pool(w)
    known = [s for op, s in w.given if op[0] == ">"] + list(w.pool)
    sizes = [a for s in known if s.shape == SCALAR for a in atoms_in(s) if a.kind == "size"]
    for a in dict.fromkeys(atoms_in(r) + sizes * any(a.kind == "size" for a in atoms_in(r))):
        if a.kind == "size":
            known.append(order.dimension(w.state, identity(Dim.of(a.data[0]))) if w.first_time(a) else of(a) - UNIT)
        elif a.kind == "word" and depth > 1 and any(a in m and len(m) > 1 for m, _ in r.terms):
            known += _cauchy_schwarz(w, a.data)
        elif a.kind in ("sqrt", "inv", "diag") and a.shape != SCALAR and depth > 0:
            signs.show(w, of(a), True, depth - 1) or signs.show(w, of(a), depth=depth - 1)
            known.append(of(a))
    for n in sorted({a.shape[0] for a in atoms_in(r) if a.shape[1] == ONE != a.shape[0] and depth > 0}):
        if any(a.kind == "ones" or of(a) == size(n) for a in atoms_in(r)):
            known.append(_centring(w, n))
    found = {}
    for s in known:
        top, below = reciprocals.fraction(w, s)
        if below and w.state.holds(">=", s) and signs.show(w, product(below), True, 1):
            w.attempt(order.positive, top, [signs.itself(s, product(below))])
            s = top
        if top and w.state.holds(">=", s):
            found[top] = s
    return [(s, top) for top, s in found.items()]


def _factors(w: ProofAttempt, m: Word, depth: int) -> tuple[Poly, ...] | None:
    """The monomial as a product of scalars ≥ 0, if it plainly is one."""
    found: list[Poly] = []
    for a, k in Counter(m).items():
        p = of(a)
        if w.state.holds(">", p) or (k % 2 and (signs.show(w, p, True, depth) or signs.show(w, p, depth=depth))):
            found += [p] * k
        elif k % 2:
            return None
        else:
            found += [p * p if w.state.holds(">=", p * p) else order.positive(w.state, p * p, [((), p, UNIT)])] * (
                k // 2
            )
    return tuple(found)


def _readings(key: Key) -> Iterator[tuple[Word, Word]]:
    """The term as scalars times a word: its own word, or for a scalar term any of the words in it."""
    m, word = key
    if word:
        yield key
    for a in dict.fromkeys(m) if not word else ():
        if a.kind == "word":
            yield without(m, (a,)) or (), a.data


def _candidates(w: ProofAttempt, r: Poly, key: Key, kernels: list[tuple[Poly, Poly]], depth: int) -> Iterator[Part]:
    """Things ⪰ 0 in which this term occurs."""
    inner = max(depth - 1, 0) if len(r.terms) > 1 else 0

    def scaled(m: Word | None, b: Poly, s: Poly) -> Iterator[Part]:
        if m is not None and (factors := _factors(w, m, min(inner, 1))) is not None:
            yield factors, b, s

    if not key[1] and (len(r.terms) > 1 or len(key[0]) > 1 or r.shape != SCALAR):
        yield from scaled(key[0], eye_like(r), eye_like(r))
    for s, top in kernels:
        for m, word in top.terms if s.shape == r.shape else ():
            if word == key[1]:
                yield from scaled(without(key[0], m), eye_like(r), s)
    for m, word in _readings(key):
        for k in range(1, len(word) // 2 + 1):
            if word[-k:] != flip(word[:k]):
                break
            b, core = chain(word[-k:]), word[k:-k]
            if not core:
                yield from scaled(m, b, eye_like(b))
            for s, top in kernels:
                for n, middle in top.terms if s.shape[0] == b.shape[0] else ():
                    if middle == core:
                        yield from scaled(without(m, n), b, s)
            if len(core) <= 1 and depth > 0 and key in r.terms and (row := _row(r, key, m, word, k)) is not None:
                s = chain(core) if core else eye_like(b)
                if signs.show(w, s, depth=0):
                    yield from scaled(m, row, s)
                    yield from scaled(m, (row + b) * Fraction(1, 2), s)  # a cross term may be its own transpose


def _row(r: Poly, key: Key, m: Word, word: Word, k: int) -> Poly | None:
    """Complete the square uᵀSu to (u + v)ᵀS(u + v), by the terms uᵀSv."""
    start, pieces = word[: len(word) - k], []
    for other, c in r.terms.items():
        for n, text in _readings(other):
            for turned in {text, flip(text)} if r.shape == SCALAR else (text,):
                if (
                    n == m
                    and turned[: len(start)] == start
                    and turned != word
                    and (len(turned) > len(start) or r.shape[0] == start[-1].shape[1])
                ):
                    share = Fraction(c) / r.terms[key] / (2 if r.shape == SCALAR else 1)
                    pieces.append((chain(turned[len(start) :]) if len(turned) > len(start) else eye_like(r)) * share)
    u = chain(word[-k:])
    return total([u, *pieces], u.shape) if pieces and r.terms[key] > 0 and u.shape[0] != ONE else None


def combinations(w: ProofAttempt, r: Poly, strict: bool, depth: int) -> Iterator[list[Part]]:
    kernels = _kernels(w, r, depth)
    found: dict[Poly, Part] = {}
    seen, frontier = set(r.terms), list(r.terms)
    for _ in range(min(depth + 1, 3)):
        for key in frontier:
            for part in _candidates(w, r, key, kernels, depth) if len(found) < MAX_CANDIDATES else ():
                scalars, b, s = part
                found.setdefault(w.reduce(product(scalars) * (b.T * s * b)), part)
        values = list(found)
        w.state.rewriter.spend(sum(len(value.terms) for value in values) * 3)
        for weights in _solutions(w, r, values, found, strict):
            yield [((UNIT * x, *found[values[j]][0]), *found[values[j]][1:]) for j, x in weights.items()]
        frontier = [key for key in dict.fromkeys(key for value in values for key in value.terms) if key not in seen]
        seen.update(frontier)
        if not frontier:
            return


def _solutions(
    w: ProofAttempt, r: Poly, values: list[Poly], parts: dict[Poly, Part], strict: bool
) -> Iterator[dict[int, Fraction]]:
    columns = [value.terms for value in values]
    weights = nonnegative_combination(columns, r.terms)
    if weights is None:
        return
    yield weights
    definite = [j for j, v in enumerate(values) if all(map(w.state.sign, (*parts[v][0], parts[v][2])))]
    for j in [j for j in definite if j not in weights][:8] if strict else ():  # again, with a little of one put in
        little = Fraction(1, 1000)
        w.state.rewriter.spend(20 * len(values))
        if (others := nonnegative_combination(columns, (r - values[j] * little).terms)) is not None:
            yield {**others, j: others.get(j, 0) + little}
