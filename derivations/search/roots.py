"""Square roots. A scalar root is split over its factors, as far as their signs are known."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from typing import TYPE_CHECKING

from derivations.kernel.algebra import UNIT, Poly, function, of, product
from derivations.kernel.indices import summed
from derivations.kernel.rules import functions
from derivations.search import inverses, signs
from derivations.search.polynomials import argument, eye_like, factored, power, prefixes, sandwiched
from derivations.search.reciprocals import fraction, over
from derivations.terms import SCALAR

if TYPE_CHECKING:
    from derivations.search.attempt import ProofAttempt


def primes(c: Fraction) -> Counter[int]:
    """The exponents of a positive number's small prime factors, and of what is left after them."""
    found: Counter[int] = Counter()
    for n, step in ((c.numerator, 1), (c.denominator, -1)):
        for d in range(2, 1000):
            while n % d == 0:
                found[d] += step
                n //= d
            if n < d * d:
                break
        found[n] += step
    del found[1]
    return found


def root(w: ProofAttempt, p: Poly) -> Poly:
    """Return P^½, for P ⪰ 0."""
    letter = function("sqrt", p)
    if letter.atom is None or not w.first_time("root", p) or not signs.show(w, p):
        return w.reduce(letter)
    r = w.reduce(p)
    known = (s for old, s in list(w.roots.items()) if old.shape == p.shape and w.vanishes(old - p))
    for guesses in (known, _scalar_roots(w, r) if p.shape == SCALAR else _matrix_roots(w, r)):
        for s in guesses:
            if s != letter and signs.show(w, s) and (z := w.attempt(functions.root, p, s)) is not None:
                w.equations.eliminate(z, letter.atom)
                return w.reduce(s)
    w.roots[p] = letter
    w.equations.age(letter.atom)
    z = functions.root_squared(w.state, p)
    w.equations.orient(z, next(iter((letter * letter).terms)))
    w.equations.run(inverses.EAGER_PAIRS)
    return letter


def _scalar_roots(w: ProofAttempt, r: Poly) -> Iterator[Poly]:
    top, below = fraction(w, r)
    if not top:
        yield top
        return
    c, factors, _ = factored(top)
    pieces, unsigned, sign = [], [], 1 if c > 0 else -1
    for prime, k in primes(abs(c)).items():
        pieces.append(UNIT * Fraction(prime) ** (k // 2))
        if k % 2:
            pieces.append(root(w, UNIT * prime))
    for f, k in Counter([*factors, *below]).items():  # √(a/b) = √(ab) / |b|
        signed = signs.signed(w, f)
        if signed is None and (k > 1 or f in below):
            size = root(w, f * f) if r != f * f and signs.show(w, f * f) else function("sqrt", f * f)
        else:
            size = f if signed is None else signed
        pieces += [power(size, k // 2), power(size * over([f, f]), below.count(f))]
        if k % 2 and signed is None:
            unsigned.append(f)
        elif k % 2 and signed is not None:
            sign *= 1 if signed == f else -1
            pieces.append(function("sqrt", signed) if signed == r else root(w, signed))
    rest = product(unsigned) * sign
    if rest != r and signs.show(w, rest):
        yield w.reduce(product([*pieces, root(w, rest)]))


def _matrix_roots(w: ProofAttempt, r: Poly) -> Iterator[Poly]:
    if w.vanishes(r * r - r):
        yield r
    top, below = fraction(w, r)
    c, factors, rest = factored(top)
    scale = product(factors) * over(below) * c
    if rest != r and signs.show(w, scale) and signs.show(w, rest):
        yield root(w, scale) * root(w, rest)
    elif found := inverses.diagonal_entry(w, r):
        entry, i = found
        if signs.show(w, entry):
            yield summed(of(i) * root(w, entry) * of(i.T), i)
    if (a := r.atom) and a.kind == "inv" and signs.show(w, argument(a), strict=True):
        yield root(w, argument(a)) * r
    yield from (a for a, b in prefixes(r) if a == b)
    if (found_pair := sandwiched(r)) and found_pair[1].constant is None:
        b, core = found_pair
        if w.vanishes(b * b.T - eye_like(core)) and signs.show(w, core):
            yield b.T * root(w, core) * b


def commute(w: ProofAttempt, letters: list[Poly]) -> None:
    """A root commutes with whatever commutes with its square."""
    matrices = [p for p in w.roots if p.shape != SCALAR]
    for p in matrices:
        for q in matrices:
            for b in letters:
                if b.shape == (p.shape[0], q.shape[0]) and (z := w.attempt(functions.roots_intertwine, p, b, q)):
                    w.equations.add(z)
