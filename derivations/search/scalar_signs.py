"""Ways to show that a scalar is ≥ 0. Each yields the parts of a sum of squares for the kernel to check."""

from __future__ import annotations

from fractions import Fraction
from itertools import permutations
from typing import TYPE_CHECKING

from derivations.kernel.algebra import UNIT, Poly, chain, of, ones, size, total, trace
from derivations.kernel.indices import generic, is_unit
from derivations.kernel.rewriting import without
from derivations.kernel.rules import equations, order
from derivations.search import cones, inverses, logarithms, matrix_signs, reciprocals, roots, signs
from derivations.search.known_signs import injective
from derivations.search.polynomials import (
    atoms_in,
    divide,
    eye_like,
    monomial,
    powers_of,
)
from derivations.search.quadratics import quadratic
from derivations.terms import ONE, SCALAR

if TYPE_CHECKING:
    from derivations.search.attempt import ProofAttempt
    from derivations.search.signs import Ways


def ways(w: ProofAttempt, r: Poly, strict: bool, depth: int) -> Ways:
    methods = (_single_atom, cones.combinations, _by_cases, _quadratic_forms, _traces, _termwise)
    for method in (*methods, matrix_signs.compared_squares, _scalar_squares, _monotone):
        yield from method(w, r, strict, depth)


def _single_atom(w: ProofAttempt, r: Poly, strict: bool, depth: int) -> Ways:
    a = r.atom
    if a is None or depth < 1:
        return
    if a.kind == "det" and signs.show(w, a.data[0], strict, depth):
        order.invariants(w.state, a.data[0])
        yield [signs.itself(r)]
    if a.kind == "sqrt":
        yield [signs.itself(r)] if not strict or reciprocals.reciprocal(w, r, depth) is not None else []
    for k in range(len(a.data)) if a.kind == "trace" else ():  # tr(SB) = tr(S^½ B S^½)
        s, b = of(a.data[k]), chain(a.data[k + 1 :] + a.data[:k])
        if b != UNIT and signs.show(w, s, strict, depth - 1) and signs.show(w, b, strict, depth - 1):
            half = roots.root(w, s)
            injective(w, half, depth)
            order.invariants(w.state, order.positive(w.state, half.T * b * half, [((), half, b)]))
            yield [signs.itself(trace(half.T * b * half))]


def _traces(w: ProofAttempt, r: Poly, strict: bool, depth: int) -> Ways:
    """Write the scalar as the trace of a matrix, with each word turned to start at the same letter."""
    words = [a.data for m, _ in r.terms for a in m if a.kind == "trace"]
    if not words or depth < 1:
        return
    for first in list(dict.fromkeys(b for a in max(words, key=len) for b in (a, a.T)))[:6]:
        n, pieces = first.shape[0], []
        for (m, _), c in r.terms.items():
            a = max((a for a in m if a.kind == "trace"), key=lambda a: len(a.data), default=None)
            turns = [w2[k:] + w2[:k] for w2 in (a.data,) for k in range(len(w2))] if a else []
            turns = [turn for turn in turns if turn[0].shape[0] == n]
            rest = monomial(m, c)
            if a and turns:
                best = max(turns, key=lambda t: (t[0] == t[-1].T == first, t[-1] == first.T, t[0] == first))
                pieces.append((divide(rest, of(a)) or rest) * (chain(best) + chain(best).T) * Fraction(1, 2))
            elif (u := reciprocals.reciprocal(w, trace(one := eye_like(of(first))), 0)) is not None:
                pieces.append(rest * u * one)
        matrix = w.reduce(total(pieces, (n, n)))
        if signs.show(w, matrix, strict, depth - 1):
            order.invariants(w.state, matrix)
            yield [signs.itself(trace(matrix))]


def _summand(r: Poly, e: Poly) -> Poly | None:
    """A g with r = Σ g over the index e, if each term of r is plainly such a sum."""
    n, pieces = e.shape[0], []
    for (m, _), c in r.terms.items():
        ways = [(a, UNIT) for a in m if of(a) == size(n)]
        for a in (a for a in m if a.kind in ("word", "trace")):
            for k, letter in enumerate(a.data):
                plain = "diag" in (letter.kind, a.data[k - 1].kind) or "ones" in (letter.kind, a.data[k - 1].kind)
                if letter.shape[0] == n and (plain or len(a.data) == 2 or a.kind == "trace"):
                    ways.append((a, trace(chain(a.data[:k]) * e * e.T * chain(a.data[k:]))))
        if not ways:
            return None
        a, opened = ways[-1]
        pieces.append(monomial(without(m, (a,)) or (), c) * opened)
    return total(pieces, SCALAR)


def _termwise(w: ProofAttempt, r: Poly, strict: bool, depth: int) -> Ways:
    """A sum is ≥ 0 if each of its terms is."""
    sizes = dict.fromkeys(a.shape[0] for a in atoms_in(r) if a.kind in ("ones", "diag") and depth > 0)
    for e in (of(generic(n, r.leaves)) for n in sizes):
        if (g := _summand(r, e)) is not None and signs.show(w, g := w.reduce(g), strict, depth - 1):
            yield [signs.itself(equations.sum_over(w.state, ">" if strict else ">=", g, e))]


def _quadratic_forms(w: ProofAttempt, r: Poly, strict: bool, depth: int) -> Ways:
    """Read the scalar as a quadratic in some column, and complete the square."""
    columns = [a for a in atoms_in(r) if a.shape[1] == ONE != a.shape[0] and (a in a.leaves or is_unit(a))]
    for z in sorted(columns, key=lambda a: (a.kind != "index", a.kind != "random", a.kind == "slice"))[:4]:
        if z.kind == "slice":
            yield from _entry(w, r, of(z), strict, depth)
        elif form := quadratic(w, r, z):
            yield from (_at_unit if is_unit(z) else _completed)(w, of(z), form, strict, depth)


def _entry(w: ProofAttempt, r: Poly, e: Poly, strict: bool, depth: int) -> Ways:
    a = r.atom
    on_diagonal = a and a.kind == "word" and len(a.data) > 2 and of(a.data[-1]) == e == of(a.data[0].T)
    if a and on_diagonal and signs.show(w, core := chain(a.data[1:-1]), strict, depth):
        yield [((), e, core)]


def _at_unit(w: ProofAttempt, e: Poly, form: tuple[Poly, Poly, Poly], strict: bool, depth: int) -> Ways:
    """Since eᵀe = 1ᵀe = 1, the other terms can be made quadratic too."""
    matrix, linear, constant = form
    one = ones(e.shape[0])
    matrix = matrix + linear * one.T + one * linear.T
    for filler in (eye_like(matrix), one * one.T) if constant else (eye_like(matrix),):
        whole = w.reduce(matrix + constant * filler)
        if signs.show(w, whole, strict, depth):
            yield [((), e, whole)]


def _completed(w: ProofAttempt, z: Poly, form: tuple[Poly, Poly, Poly], strict: bool, depth: int) -> Ways:
    matrix, linear, rest = form
    if depth < bool(linear or rest) or not signs.show(w, matrix, depth=depth):
        return
    signs.show(w, matrix, True, depth) if strict else None
    if linear:
        c = signs.eigenvalue(w, matrix, eye_like(matrix))
        k = reciprocals.reciprocal(w, c, depth - 1) if c and w.vanishes(matrix * linear - c * linear) else None
        k = inverses.inverse(w, matrix, depth - 1) if k is None else k
        if k is None:
            return
        shift = w.reduce(k * linear)
        z, rest = z + shift, w.reduce(rest - shift.T * linear)
    if (strict and signs.show(w, rest, True, depth - 1)) or signs.show(w, rest, depth=depth - 1):
        yield [((), z, matrix), signs.itself(rest)]


def _by_cases(w: ProofAttempt, r: Poly, strict: bool, depth: int) -> Ways:
    for b, one, zero in logarithms.binary_splits(w, r) if depth > 0 and any(op == "=" for op, _ in w.given) else ():
        if signs.show(w, one, strict, depth) and signs.show(w, zero, strict, depth):
            if strict and (u := reciprocals.reciprocal(w, one)) and (v := reciprocals.reciprocal(w, zero)):
                w.attempt(equations.inverse, r, b * u + (UNIT - b) * v)
            yield [((), b, one), ((), UNIT - b, zero)]
        return


def _scalar_squares(w: ProofAttempt, r: Poly, strict: bool, depth: int) -> Ways:
    for a in dict.fromkeys(a for m, _ in r.terms for a in m if m.count(a) == 2 and depth > 0):
        layers, zero = powers_of(r, a), Poly({})
        if max(layers) == 2 and len(r.terms) > 1:
            form = (layers[2], layers.get(1, zero) * Fraction(1, 2), layers.get(0, zero))
            yield from _completed(w, of(a), form, strict, depth)


def _monotone(w: ProofAttempt, r: Poly, strict: bool, depth: int) -> Ways:
    """Give the linear programme the order of the logarithms and exponentials, and then their tangents."""
    found = [a for m, _ in r.terms for a in m if a.kind in ("log", "exp")]
    if not found or depth < 1 or "monotone" in w.done or not w.first_time("monotone", r):
        return
    points = {"log": [UNIT], "exp": [Poly({})]}
    for a in dict.fromkeys(found):
        points[a.kind].append(a.data[0])
    points["log"] += [of(a) for a in atoms_in(r, deep=True) if a.kind == "exp" and len(points["log"]) > 1][:1]
    pairs = [(kind, *pair) for kind, known in points.items() for pair in permutations(known[:4], 2)]
    for learn in (_order_of_values, _tangent):
        w.done.add("monotone")  # the signs that this asks for must not start it again
        for kind, first, second in pairs:
            learn(w, kind, first, second)
        w.done.discard("monotone")
        yield from cones.combinations(w, r, strict, depth)


def _order_of_values(w: ProofAttempt, kind: str, a: Poly, b: Poly) -> None:
    if signs.show(w, a - b, True, 1) or signs.show(w, a - b, depth=1):
        w.give(w.attempt(order.increasing, kind, a, b))


def _tangent(w: ProofAttempt, kind: str, a: Poly, b: Poly) -> None:
    u = reciprocals.reciprocal(w, b, 1) if kind == "log" else None
    t = logarithms.exp(w, a - b) if u is None else w.reduce(a * u)
    if signs.show(w, t, True, 2):
        logarithms.log(w, t)
        w.give(w.attempt(order.tangent, t))
