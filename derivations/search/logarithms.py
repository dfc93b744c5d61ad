"""Logarithms, exponentials, powers and products: log splits over factors, and exp over summands."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from math import gcd, lcm
from typing import TYPE_CHECKING

from derivations.kernel.algebra import UNIT, Atom, Poly, function, of, product
from derivations.kernel.rules import equations, functions
from derivations.search import roots, signs
from derivations.search.polynomials import factored, monomial, power, powers_of, ratio
from derivations.search.reciprocals import fraction, over, reciprocal

if TYPE_CHECKING:
    from derivations.search.attempt import ProofAttempt


def log(w: ProofAttempt, p: Poly) -> Poly:
    """Return log p, for p > 0."""
    value = function("log", p)
    a = value.atom
    if a is None or a.kind != "log" or not w.first_time("log", p) or not signs.show(w, p, strict=True):
        return w.reduce(value)
    if _by_cases(w, a):
        return w.reduce(value)
    reciprocal(w, p)  # so that its factors are known not to be 0
    if (inner := p.atom) and inner.kind == "sqrt" and signs.show(w, inner.data[0], strict=True):
        log(w, inner.data[0])
        z = w.attempt(functions.logarithm, inner.data[0], [(p, 2)])
    else:
        powers = _positive_factors(w, p)
        for f, _ in powers if powers != [(p, 1)] else ():
            log(w, f)
        z = w.attempt(functions.logarithm, p, powers)
    if z:
        w.equations.eliminate(z, a)
    return w.reduce(value)


def binary_splits(w: ProofAttempt, r: Poly) -> Iterator[tuple[Poly, Poly, Poly]]:
    """Each b with b² = b in which the scalar is linear, with its values at b = 1 and at b = 0."""
    for a in dict.fromkeys(a for m, _ in r.terms for a in m if a.kind in ("word", "sym", "random")):
        if ((a, a), ()) in w.state.rewriter.rules or any(v.kind == "random" for v in a.leaves):
            b, layers = of(a), powers_of(r, a)
            if max(layers) == 1 and w.vanishes(b * b - b):
                zero = layers.get(0, Poly({}))
                yield b, zero + layers[1], zero


def _by_cases(w: ProofAttempt, a: Atom) -> bool:
    """Write a function of a variable that is 0 or 1 by its two values."""
    for b, one, zero in binary_splits(w, w.reduce(a.data[0])):
        for value in (one, zero):
            (log if a.kind == "log" else exp)(w, value)
        if z := w.attempt(functions.binary_cases, a.kind, a.data[0], b, one, zero):
            w.equations.eliminate(z, a)
            return True
    return False


def _positive_factors(w: ProofAttempt, p: Poly) -> list[tuple[Poly, int]]:
    top, below = fraction(w, p)
    if not top:  # the givens contradict each other
        return []
    c, factors, _ = factored(top)
    counts = Counter(factors)
    counts.subtract(below)
    powers = [(UNIT * prime, k) for prime, k in roots.primes(abs(c)).items()]
    rest = UNIT * (1 if c > 0 else -1)
    for f, k in counts.items():
        if (signed := signs.signed(w, f, strict=True)) is not None:
            powers.append((signed, k))
            rest = rest * (1 if signed == f else -1) ** (k % 2)
        elif k % 2 == 0 and signs.show(w, f * f, strict=True):
            powers.append((f * f, k // 2))
        else:
            rest = rest * (power(f, k) if k > 0 else over([f] * -k))
    return powers if rest == UNIT or not signs.show(w, rest, strict=True) else [*powers, (rest, 1)]


def exp(w: ProofAttempt, p: Poly) -> Poly:
    """Return exp p, as a product of powers of exponentials of single terms."""
    value = function("exp", p)
    if value.atom is None or not w.first_time("exp", p) or _by_cases(w, value.atom):
        return w.reduce(value)
    top, below = fraction(w, p)
    terms = w.reduce(p).terms if len(below) < 2 else w.reduce(top * over(below)).terms
    powers = [_multiple(w, monomial(m), Fraction(c)) for (m, _), c in terms.items()]
    if powers != [(p, 1)] and (z := w.attempt(functions.exponential, p, powers)):
        inverse = reciprocal(w, product(power(function("exp", a), -k) for a, k in powers if k < 0))
        rest = product(power(function("exp", a), k) for a, k in powers if k > 0)
        if inverse is not None and (z := w.attempt(equations.combine, value - rest * inverse, [(inverse, z, UNIT)])):
            w.equations.eliminate(z, value.atom)
    return w.reduce(value)


def _multiple(w: ProofAttempt, m: Poly, c: Fraction) -> tuple[Poly, int]:
    """Write c·m as a whole multiple of one base, of which every earlier multiple of m is a multiple too."""
    earlier = [(base, k) for base in w.exponents if (k := ratio(base, m))]
    sizes = [abs(c), *(k for _, k in earlier), *([Fraction(1)] if abs(c) <= 50 else [])]
    step = Fraction(gcd(*(k.numerator for k in sizes)), lcm(*(k.denominator for k in sizes)))
    base, value = m * step, function("exp", m * step)
    if base not in w.exponents and value.atom:
        w.exponents.append(base)
        w.equations.age(value.atom)
        for old, k in earlier:
            w.exponents.remove(old)
            if z := w.attempt(functions.exponential, old, [(base, int(k / step))]):
                w.equations.eliminate(z, _atom(function("exp", old)))
        _undo_log(w, m, step)
    return base, int(c / step)


def _undo_log(w: ProofAttempt, m: Poly, step: Fraction) -> None:
    """exp(log a) = a, and exp(½ log a) = √a."""
    if not ((a := m.atom) and a.kind == "log" and (z := w.attempt(functions.exp_of_log, a.data[0]))):
        return
    value = function("exp", m * step)
    if step == 1:
        w.equations.eliminate(z, _atom(value))
    elif step.numerator == 1 and (split := w.attempt(functions.exponential, m, [(m * step, step.denominator)])):
        whole = equations.combine(w.state, z - split, [(UNIT, z, UNIT), (-UNIT, split, UNIT)])
        if step.denominator == 2 and (same := w.attempt(functions.root, a.data[0], value)):
            roots.root(w, a.data[0])
            w.equations.eliminate(same, _atom(value))
        else:
            w.equations.add(whole)


def _atom(p: Poly) -> Atom:
    assert p.atom is not None
    return p.atom


def repeated_product(w: ProofAttempt, a: Atom) -> None:
    """Write a power, or a product over an index, as an exponential where its factors are positive."""
    if a.shape != UNIT.shape or not w.first_time("product", a) or not signs.show(w, a.data[0], strict=True):
        return
    inner = log(w, a.data[0])
    if a.kind == "power":
        z = w.attempt(functions.power_of_positive, *a.data)
    else:
        z = w.attempt(functions.product_of_positive, of(a), inner)
    if z:
        exp(w, _atom(of(a) - z).data[0]) if (of(a) - z).atom else None
        w.equations.eliminate(z, a)
