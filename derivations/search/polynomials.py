"""Taking polynomials apart: coefficients, common factors, exact division and factorisation."""

from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache
from math import gcd, isqrt, lcm, prod

from derivations.kernel.algebra import (
    BINDING,
    FUNCTIONS,
    UNIT,
    Atom,
    Key,
    Number,
    Poly,
    Word,
    chain,
    identity,
    of,
    product,
    total,
)
from derivations.kernel.rewriting import without
from derivations.terms import SCALAR, Shape

MAX_FACTORED, MAX_DEGREES = 60, 24  # past so many terms, or this sum of degrees, SymPy is not asked for factors


def coefficients(p: Poly) -> dict[Word, Poly]:
    """The scalar that multiplies each word."""
    table: dict[Word, dict[Key, Number]] = {}
    for (m, w), c in p.terms.items():
        table.setdefault(w, {})[m, ()] = c
    return {w: Poly(terms) for w, terms in table.items()}


def word_poly(word: Word, shape: Shape) -> Poly:
    return Poly({((), word): 1}, shape)


def monomial(m: Word, c: Number = 1) -> Poly:
    return Poly({(tuple(sorted(m)), ()): c})


def eye_like(p: Poly) -> Poly:
    return identity(p.shape[0])


def is_square(p: Poly) -> bool:
    return p.shape[0] == p.shape[1]


def argument(a: Atom) -> Poly:
    """What a function was applied to, for an atom that may be transposed."""
    return a.data[0].T if a.flipped else a.data[0]


def atoms_in(p: Poly, deep: bool = False) -> list[Atom]:
    """The atoms of p and of its scalar words and diagonals, untransposed; with `deep`, of all functions' arguments."""
    found: dict[Atom, None] = {}
    for m, w in p.terms:
        _gather(m + w, deep, found)
    return list(found)


def _gather(atoms: Word, deep: bool, found: dict[Atom, None]) -> None:
    for a in atoms:
        a = a.T if a.flipped else a
        if a in found:
            continue
        if a.kind in ("word", "trace"):
            _gather(a.data, deep, found)
        elif a.kind == "diag" or (deep and a.kind in FUNCTIONS | BINDING):
            for m, w in a.data[0].terms:
                _gather(m + w, deep, found)
        found[a] = None


def powers_of(p: Poly, a: Atom) -> dict[int, Poly]:
    """Write p as Σ aᵏ pₖ, for a scalar atom a."""
    table: dict[int, dict[Key, Number]] = {}
    for (m, w), c in p.terms.items():
        table.setdefault(m.count(a), {})[tuple(b for b in m if b != a), w] = c
    return {k: Poly(terms, p.shape) for k, terms in table.items()}


def ratio(p: Poly, q: Poly) -> Fraction | None:
    """The number c with p = c·q, if there is one."""
    if not q or p.terms.keys() != q.terms.keys() or p.shape != q.shape:
        return None
    key = next(iter(q.terms))
    c = Fraction(p.terms[key]) / q.terms[key]
    return c if all(p.terms[key] == c * value for key, value in q.terms.items()) else None


def _graded(key: Key) -> tuple[Word, int, Word]:
    return key[1], len(key[0]), key[0][::-1]


def divide(p: Poly, d: Poly) -> Poly | None:
    """p / d for a scalar d, if it goes exactly."""
    if not d:
        return None
    lead = max(d.terms, key=_graded)
    rest = dict(p.terms)
    quotient: dict[Key, Number] = {}
    while rest:
        m, w = top = max(rest, key=_graded)
        if (cofactor := without(m, lead[0])) is None:
            return None
        c = quotient[cofactor, w] = Fraction(rest[top]) / d.terms[lead]
        for (n, _), e in d.terms.items():
            key = (tuple(sorted(cofactor + n)), w)
            if left := rest.pop(key, 0) - c * e:
                rest[key] = left
    return Poly(quotient, p.shape) * 1


def normalised(p: Poly) -> tuple[Fraction, Poly]:
    """Write p as a number times a polynomial with coprime whole coefficients, the simplest term's positive."""
    values = p.terms.values()
    c = Fraction(gcd(*(v.numerator for v in values)), lcm(*(v.denominator for v in values)))
    simplest = min(p.terms, key=lambda key: (len(key[1]), sum(a.kind != "size" for a in key[0]), len(key[0]), key))
    c = c if p.terms[simplest] > 0 else -c
    return c, p * (1 / c)


def _ordered(p: Poly) -> Poly:
    """Equal polynomials share a remembered result, so it must not depend on the order in which their terms came."""
    return Poly(dict(sorted(p.terms.items(), reverse=True)), p.shape)


@lru_cache(maxsize=4096)
def factored(p: Poly) -> tuple[Fraction, tuple[Poly, ...], Poly]:
    """Write p ≠ 0 as a number, irreducible scalars (with repeats) and a matrix with no scalar factor, or 1."""
    table = coefficients(p := _ordered(p))
    found = []
    for factor in _irreducibles(normalised(min(table.values(), key=lambda c: len(c.terms)))[1]):
        if (quotient := divide(p, factor)) is not None:
            found.append(factor)
            p = quotient
    c, rest = normalised(p)
    return c, tuple(found), rest


@lru_cache(maxsize=4096)
def _irreducibles(p: Poly) -> tuple[Poly, ...]:
    if p.constant is not None:
        return ()
    p = _ordered(p)
    counts = [Counter(m) for m, _ in p.terms]
    common = counts[0].copy()
    for count in counts[1:]:
        common &= count
    if common:
        rest = divide(p, monomial(tuple(common.elements())))
        assert rest is not None
        return (*map(of, common.elements()), *_irreducibles(normalised(rest)[1]))
    atoms = sorted({a for count in counts for a in count})
    degrees = {a: max(count[a] for count in counts) for a in atoms}
    prime = [a for a in atoms if degrees[a] == 1] or [a for a in atoms if degrees[a] == 2 and _has_no_root(p, a, atoms)]
    if not prime:
        small = len(p.terms) <= MAX_FACTORED and sum(degrees.values()) <= MAX_DEGREES
        return _by_sympy(p, atoms) if small else (p,)
    # As a polynomial in such an atom p is irreducible, so it splits only as far as its coefficients share factors.
    lead = min((powers_of(p, x)[degrees[x]] for x in prime), key=lambda a: len(a.terms))
    found = []
    for factor in _irreducibles(normalised(lead)[1]):
        if (quotient := divide(p, factor)) is not None:
            found.append(factor)
            p = quotient
    return (*found, normalised(p)[1])


def _has_no_root(p: Poly, x: Atom, atoms: list[Atom]) -> bool:
    """Whether the discriminant of a quadratic in x is seen, at one point, to be no square."""
    point = {a: 101 + 37 * k * k for k, a in enumerate(atoms)} | {x: 1}
    c, b, a = (
        sum(v * prod(map(point.__getitem__, m)) for (m, _), v in p.terms.items() if m.count(x) == k) for k in range(3)
    )
    discriminant = int(b * b - 4 * a * c)
    return discriminant < 0 or isqrt(discriminant) ** 2 != discriminant


def _by_sympy(p: Poly, atoms: list[Atom]) -> tuple[Poly, ...]:
    from sympy.polys.domains import ZZ
    from sympy.polys.rings import ring

    polynomials = ring([f"x{k}" for k in range(len(atoms))], ZZ)[0]
    _, factors = polynomials({tuple(map(m.count, atoms)): int(c) for (m, _), c in p.terms.items()}).factor_list()

    def back(factor: dict[tuple[int, ...], int]) -> Poly:
        terms = (
            monomial(tuple(a for a, k in zip(atoms, exponents, strict=True) for _ in range(k)), int(c))
            for exponents, c in factor.items()
        )
        return normalised(total(terms, SCALAR))[1]

    return tuple(back(factor) for factor, times in factors for _ in range(times))


def prefixes(p: Poly) -> Iterator[tuple[Poly, Poly]]:
    """Each way to write p = A·B, where the word A starts every word of p; shortest first."""
    words = [w for _, w in p.terms]
    for k in range(1, min(map(len, words), default=0) + 1):
        if any(w[:k] != words[0][:k] for w in words):
            return
        a = chain(words[0][:k])
        yield a, Poly({(m, w[k:]): c for (m, w), c in p.terms.items()}, (a.shape[1], p.shape[1]))


def sandwiched(p: Poly) -> tuple[Poly, Poly] | None:
    """B and M with p = BᵀMB, where B is a single letter."""
    for a, rest in prefixes(p):
        for b, core in prefixes(rest.T):
            return (a.T, core.T) if a == b else None
        break
    return None


def rank_one_part(p: Poly) -> tuple[Poly, Poly] | None:
    """Columns u and v such that p − uvᵀ has fewer outer products in it."""
    pieces = []
    for (m, w), c in p.terms.items():
        k = next((k for k, letter in enumerate(w[:-1], 1) if letter.shape[1] == SCALAR[1]), 0)
        if k:
            pieces.append((monomial(m, c), w[:k], w[k:]))
    if not pieces:
        return None
    _, left, right = pieces[0]
    u = total((c * chain(a) for c, a, b in pieces if b == right), chain(left).shape)
    row = total((c * chain(b) for c, a, b in pieces if a == left), chain(right).shape)
    pivot = total((c for c, a, b in pieces if (a, b) == (left, right)), SCALAR)
    for first, second in ((u, divide(row, pivot)), (divide(u, pivot), row)):
        if first is not None and second is not None:
            return first, second.T
    return u, chain(right).T


def power(p: Poly, k: int) -> Poly:
    return product([p] * k) if k else UNIT
