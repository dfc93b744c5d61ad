"""Showing that a scalar is ≥ 0 or a matrix ⪰ 0, by writing it as a sum of squares and of things known to be so."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from itertools import permutations
from typing import TYPE_CHECKING

from derivations.kernel.algebra import UNIT, Atom, Poly, chain, function, of, ones, product, size, total, trace
from derivations.kernel.indices import generic, is_unit
from derivations.kernel.rewriting import without
from derivations.kernel.rules import equations, order
from derivations.kernel.rules.order import Part
from derivations.search import cones, inverses, logarithms, reciprocals, roots
from derivations.search.polynomials import (
    argument,
    atoms_in,
    coefficients,
    divide,
    eye_like,
    factored,
    is_square,
    monomial,
    powers_of,
    prefixes,
    ratio,
    sandwiched,
)
from derivations.search.quadratics import quadratic
from derivations.terms import ONE, SCALAR

if TYPE_CHECKING:
    from derivations.search.workspace import Workspace

Ways = Iterator[list[Part]]
MAX_TERMS, MAX_DEGREE = 150, 60


def show(w: Workspace, p: Poly, strict: bool = False, depth: int = 3) -> bool:
    """Make the kernel know that P ⪰ 0, or P ≻ 0. `depth` bounds the nesting of guesses."""
    state, op = w.state, ">" if strict else ">="
    if state.holds(op, p) or not is_square(p):
        return is_square(p)
    r = w.reduce(p)
    if w.failed.get((r, strict), -1) < depth and len(r.terms) <= MAX_TERMS and _degree(r) <= MAX_DEGREE:
        w.failed[r, strict] = depth
        state.rewriter.spend(40 + len(r.terms) ** 2)
        for parts in _ways(w, r, strict, depth):
            if strict:
                for _, b, _ in parts:
                    _injective(w, b, depth)
            if w.applies(order.positive, p, parts) and (state.holds(op, p) or _definite(w, p, r)):
                w.attempt(order.positive, r, [itself(p)]) if r != p else None
                w.failed.pop((r, strict), None)
                return True
    return state.holds(op, r) and w.applies(order.positive, p, [itself(r)])


def _degree(r: Poly) -> int:
    return max((len(m) + len(word) for m, word in r.terms), default=0)


def signed(w: Workspace, f: Poly, strict: bool = False, depth: int = 3) -> Poly | None:
    """f or −f, whichever can be shown ⪰ 0."""
    return next((g for d in sorted({0, depth}) for g in (f, -f) if show(w, g, strict, d)), None)


def itself(s: Poly, *scalars: Poly) -> Part:
    return scalars, eye_like(s), s


def _definite(w: Workspace, p: Poly, r: Poly) -> bool:
    if p.shape == SCALAR:
        top, _ = reciprocals.fraction(w, r)
        if top and all(reciprocals.known_nonzero(w, f) for f in factored(top)[1]):
            reciprocals.reciprocal(w, p, 0)
    else:
        inverses.invertible(w, p, 0)
    return w.applies(order.definite, p)


def _injective(w: Workspace, b: Poly, depth: int) -> None:
    """Try to show that BᵀB ≻ 0."""
    gram = b.T * b
    if b.constant or w.state.is_invertible(b) or w.state.sign(gram) or w.applies(order.injective, b, b.T):
        return
    for parts in _known(w, w.reduce(gram), True):
        w.attempt(order.positive, gram, parts)
    if not w.state.sign(gram) and is_square(b) and depth > 0:
        inverses.invertible(w, b, depth - 1)
    if not w.state.sign(gram) and len(b.terms) == 1:
        [(m, word)] = b.terms
        if len(word) > 1 and not m:  # a product of injective letters is injective
            first, rest = of(word[0]), chain(word[1:])
            _injective(w, first, depth)
            _injective(w, rest, depth)
            if w.applies(order.positive, first.T * first, [((), first, eye_like(first))]):
                w.attempt(order.positive, gram, [((), rest * b.terms[m, word], first.T * first)])
    for op, fact in w.given if not w.state.sign(gram) else ():  # BᵀSB is invertible, or LB = I
        for known in (fact, fact + eye_like(fact)) if op == "=" and is_square(fact) else (fact,):
            if op != ">=" and known.shape == gram.shape and (left := _left_factor(known, b)) is not None:
                k = inverses.inverse(w, known, 0) if op != "=" else UNIT
                if k is not None and w.applies(order.injective, b, k * left):
                    return


def _left_factor(p: Poly, b: Poly) -> Poly | None:
    return next((rest.T for a, rest in prefixes(p.T) if a == b.T and rest.constant is None), None)


def _ways(w: Workspace, r: Poly, strict: bool, depth: int) -> Ways:
    if not r:
        yield []
        return
    yield from _known(w, r, strict)
    top, below = reciprocals.fraction(w, r)
    if not top:
        yield []
        return
    c, factors, rest = factored(top)
    pieces = [*factors, *([rest] if rest != UNIT else [])]
    if below or len(pieces) != 1 or abs(c) != 1:
        yield from _by_factors(w, c, pieces, below, strict, depth)
        if below or abs(c) != 1 or r.shape != SCALAR:
            return
    if r.shape != SCALAR and not w.vanishes(r - r.T):
        return
    for method in _FOR_SCALARS if r.shape == SCALAR else _FOR_MATRICES:
        yield from method(w, r, strict, depth)


def _known(w: Workspace, r: Poly, strict: bool) -> Ways:
    if r.constant is not None and r.constant > 0:
        yield [itself(r)]
    for s, definite in list(w.state.signs.items()):
        if s.shape == r.shape and definite >= strict and (c := ratio(r, w.reduce(s))) and c > 0:
            yield [itself(s, UNIT * c)]
    for op, s in w.given:  # a factor of a given, when the other factors are positive
        if (
            op[0] == ">"
            and s.shape == r.shape
            and (op == ">" or not strict)
            and (s_top := reciprocals.fraction(w, s))[0]
        ):
            lead = next(iter(coefficients(r)))
            c_s = divide(coefficients(s_top[0]).get(lead, Poly({})), coefficients(r)[lead])
            if c_s and (s_top[1] or c_s.constant is None) and c_s * r == s_top[0]:
                u = reciprocals.reciprocal(w, c_s * reciprocals.over(s_top[1]), 1)
                if u is not None and show(w, u, strict, 2):
                    yield [itself(s, u)]


def _by_factors(w: Workspace, c: Fraction, pieces: list[Poly], below: list[Poly], strict: bool, depth: int) -> Ways:
    """A product has the sign of its factors. The longest is left for last, when the sign that it needs is known."""
    known, unsigned = [], []
    for d, k in Counter(below).items():
        u = function("inv", d)
        known += [order.positive(w.state, u * u, [((), u, UNIT)])] * ((k + 1) // 2)
        pieces = pieces + [d] * (k % 2)
    counts = sorted(Counter(pieces).items(), key=lambda item: (item[0].shape != SCALAR, len(item[0].terms)))
    for f, k in counts:
        if k > 1:
            reciprocals.reciprocal(w, f, max(depth - 1, 0)) if strict else None
            known += [order.positive(w.state, f * f, [((), f, UNIT)])] * (k // 2)
    odd = [f for f, k in counts if k % 2]
    sign = 1 if c > 0 else -1
    for f in odd:
        g = signed(w, f, strict, 0 if f is odd[-1] else depth)
        if g is None:
            unsigned.append(f)
        else:
            known.append(g)
            sign *= 1 if g == f else -1
    last = product(unsigned) * sign
    if (len(unsigned) < len(odd) or below or abs(c) != 1 or len(odd) < len(pieces) or len(odd) == 1) and (
        last == UNIT or (unsigned and show(w, last, strict, depth))
    ):
        every = sorted([UNIT * abs(c), *known, last], key=lambda p: p.shape != SCALAR)
        yield [itself(every[-1], *every[:-1])]


def eigenvalue(w: Workspace, r: Poly, s: Poly) -> Poly | None:
    """The scalar c with RSR = cR, if there is one."""
    top, below = reciprocals.fraction(w, r * s * r)
    base, under = reciprocals.fraction(w, r)
    if not base:
        return None
    word, coefficient = min(coefficients(base).items(), key=lambda item: len(item[1].terms))
    c = divide(coefficients(top).get(word, Poly({})), coefficient)
    return None if c is None or c * base != top else w.reduce(c * reciprocals.over(below) * product(under))


# ---- Matrices


def _peeled(w: Workspace, r: Poly, strict: bool, depth: int) -> Ways:
    if (found := sandwiched(r)) and show(w, found[1], strict, depth):
        yield [((), *found)]


def _inverse_letter(w: Workspace, r: Poly, strict: bool, depth: int) -> Ways:
    if (a := r.atom) and a.kind == "inv" and show(w, argument(a), strict, depth):
        yield [((), r, argument(a))]


def _diagonal(w: Workspace, r: Poly, strict: bool, depth: int) -> Ways:
    if (found := inverses.diagonal_entry(w, r)) and show(w, found[0], strict, depth):
        entry, e = found[0], of(found[1])
        placed = order.positive(w.state, e * entry * e.T, [((), e.T, entry)])
        whole = equations.sum_over(w.state, ">=", placed, e)
        if strict and (k := inverses.inverse(w, r, 0)) is None:
            k = next(inverses.templates(w, r), None)
            w.attempt(equations.inverse, r, k) if k is not None else None
        yield [itself(whole)]


def _projection(w: Workspace, r: Poly, strict: bool, depth: int) -> Ways:
    if len(r.terms) > 40 or depth < 1:
        return
    for s in (eye_like(r), *cones.metrics(w, r)):
        c = eigenvalue(w, r, s)
        if c and show(w, c, depth=depth - 1) and w.applies(order.projection, r, s, c):
            yield [itself(r)]
            return


def _conjugated(w: Workspace, r: Poly, strict: bool, depth: int) -> Ways:
    """Clear a matrix denominator K = P⁻¹: R = Kᵀ(PᵀRP)K."""
    letters = [a for a in atoms_in(r) if a in w.letters and a.shape == r.shape and depth > 0]
    for a in sorted(letters, key=lambda a: -len(w.letters[a].terms))[:2]:
        inner = w.reduce(w.letters[a].T * r * w.letters[a])
        if show(w, inner, strict, depth - 1):
            yield [((), of(a), inner)]


def _pivoted(w: Workspace, r: Poly, strict: bool, depth: int) -> Ways:
    """Take out one block by its Schur complement."""
    for e in map(of, w.state.rewriter.partitions.get(r.shape[0], ()) if depth > 0 else ()):
        pivot = w.reduce(e.T * r * e)
        if pivot and show(w, pivot, True, depth - 1) and (k := inverses.inverse(w, pivot)) is not None:
            b = w.reduce(k * e.T * r)
            if show(w, rest := w.reduce(r - b.T * pivot * b), depth=depth):
                yield [((), b, pivot), itself(rest)]
            return


# ---- Scalars


def _single_atom(w: Workspace, r: Poly, strict: bool, depth: int) -> Ways:
    a = r.atom
    if a is None or depth < 1:
        return
    if a.kind == "det" and show(w, a.data[0], strict, depth):
        order.invariants(w.state, a.data[0])
        yield [itself(r)]
    if a.kind == "sqrt":
        yield [itself(r)] if not strict or reciprocals.reciprocal(w, r, depth) is not None else []
    for k in range(len(a.data)) if a.kind == "trace" else ():  # tr(SB) = tr(S^½ B S^½)
        s, b = of(a.data[k]), chain(a.data[k + 1 :] + a.data[:k])
        if b != UNIT and show(w, s, strict, depth - 1) and show(w, b, strict, depth - 1):
            half = roots.root(w, s)
            _injective(w, half, depth)
            order.invariants(w.state, order.positive(w.state, half.T * b * half, [((), half, b)]))
            yield [itself(trace(half.T * b * half))]


def _traces(w: Workspace, r: Poly, strict: bool, depth: int) -> Ways:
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
        if show(w, matrix, strict, depth - 1):
            order.invariants(w.state, matrix)
            yield [itself(trace(matrix))]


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


def _termwise(w: Workspace, r: Poly, strict: bool, depth: int) -> Ways:
    """A sum is ≥ 0 if each of its terms is."""
    sizes = dict.fromkeys(a.shape[0] for a in atoms_in(r) if a.kind in ("ones", "diag") and depth > 0)
    for e in (of(generic(n, r.leaves)) for n in sizes):
        if (g := _summand(r, e)) is not None and show(w, g := w.reduce(g), strict, depth - 1):
            yield [itself(equations.sum_over(w.state, ">" if strict else ">=", g, e))]


def _quadratic_forms(w: Workspace, r: Poly, strict: bool, depth: int) -> Ways:
    """Read the scalar as a quadratic in some column, and complete the square."""
    columns = [a for a in atoms_in(r) if a.shape[1] == ONE != a.shape[0] and (a in a.leaves or is_unit(a))]
    for z in sorted(columns, key=lambda a: (a.kind != "index", a.kind != "random", a.kind == "slice"))[:4]:
        if z.kind == "slice":
            yield from _entry(w, r, of(z), strict, depth)
        elif form := quadratic(w, r, z):
            yield from (_at_unit if is_unit(z) else _completed)(w, of(z), form, strict, depth)


def _entry(w: Workspace, r: Poly, e: Poly, strict: bool, depth: int) -> Ways:
    a = r.atom
    on_diagonal = a and a.kind == "word" and len(a.data) > 2 and of(a.data[-1]) == e == of(a.data[0].T)
    if a and on_diagonal and show(w, core := chain(a.data[1:-1]), strict, depth):
        yield [((), e, core)]


def _at_unit(w: Workspace, e: Poly, form: tuple[Poly, Poly, Poly], strict: bool, depth: int) -> Ways:
    """Since eᵀe = 1ᵀe = 1, the other terms can be made quadratic too."""
    matrix, linear, constant = form
    one = ones(e.shape[0])
    matrix = matrix + linear * one.T + one * linear.T
    for filler in (eye_like(matrix), one * one.T) if constant else (eye_like(matrix),):
        whole = w.reduce(matrix + constant * filler)
        if show(w, whole, strict, depth):
            yield [((), e, whole)]


def _completed(w: Workspace, z: Poly, form: tuple[Poly, Poly, Poly], strict: bool, depth: int) -> Ways:
    matrix, linear, rest = form
    if depth < bool(linear or rest) or not show(w, matrix, depth=depth):
        return
    show(w, matrix, True, depth) if strict else None
    if linear:
        c = eigenvalue(w, matrix, eye_like(matrix))
        k = reciprocals.reciprocal(w, c, depth - 1) if c and w.vanishes(matrix * linear - c * linear) else None
        k = inverses.inverse(w, matrix, depth - 1) if k is None else k
        if k is None:
            return
        shift = w.reduce(k * linear)
        z, rest = z + shift, w.reduce(rest - shift.T * linear)
    if (strict and show(w, rest, True, depth - 1)) or show(w, rest, depth=depth - 1):
        yield [((), z, matrix), itself(rest)]


def binary_splits(w: Workspace, r: Poly) -> Iterator[tuple[Poly, Poly, Poly]]:
    """Each b with b² = b in which the scalar is linear, with its values at b = 1 and at b = 0."""
    for a in dict.fromkeys(a for m, _ in r.terms for a in m if a.kind in ("word", "sym", "random")):
        if ((a, a), ()) in w.state.rewriter.rules or any(v.kind == "random" for v in a.leaves):
            b, layers = of(a), powers_of(r, a)
            if max(layers) == 1 and w.vanishes(b * b - b):
                zero = layers.get(0, Poly({}))
                yield b, zero + layers[1], zero


def _by_cases(w: Workspace, r: Poly, strict: bool, depth: int) -> Ways:
    for b, one, zero in binary_splits(w, r) if depth > 0 and any(op == "=" for op, _ in w.given) else ():
        if show(w, one, strict, depth) and show(w, zero, strict, depth):
            if strict and (u := reciprocals.reciprocal(w, one)) and (v := reciprocals.reciprocal(w, zero)):
                w.attempt(equations.inverse, r, b * u + (UNIT - b) * v)
            yield [((), b, one), ((), UNIT - b, zero)]
        return


def _scalar_squares(w: Workspace, r: Poly, strict: bool, depth: int) -> Ways:
    for a in dict.fromkeys(a for m, _ in r.terms for a in m if m.count(a) == 2 and depth > 0):
        layers, zero = powers_of(r, a), Poly({})
        if max(layers) == 2 and len(r.terms) > 1:
            form = (layers[2], layers.get(1, zero) * Fraction(1, 2), layers.get(0, zero))
            yield from _completed(w, of(a), form, strict, depth)


def _roots(r: Poly) -> list[Atom]:
    return [a for a in atoms_in(r) if a.kind == "sqrt"]


def _compared_squares(w: Workspace, r: Poly, strict: bool, depth: int) -> Ways:
    """A − B ⪰ 0 if A ⪰ 0 and A² ⪰ B², where one of the two holds a root."""
    for s in _roots(r)[:3] if depth > 0 else ():
        inside = Poly({key: c for key, c in r.terms.items() if s in key[0] + key[1]}, r.shape)
        for a in dict.fromkeys((inside, r - inside)) if inside and inside != r else ():
            b = a - r
            fewer = len(_roots(w.reduce(a * a - b * b))) < len(_roots(r))
            if show(w, a, depth=depth - 1) and show(w, a * a - b * b, strict, depth if fewer else depth - 1):
                yield [itself(order.compare_squares(w.state, a, b))] if w.vanishes(b - b.T) else []


def _monotone(w: Workspace, r: Poly, strict: bool, depth: int) -> Ways:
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


def _order_of_values(w: Workspace, kind: str, a: Poly, b: Poly) -> None:
    if show(w, a - b, True, 1) or show(w, a - b, depth=1):
        w.give(w.attempt(order.increasing, kind, a, b))


def _tangent(w: Workspace, kind: str, a: Poly, b: Poly) -> None:
    u = reciprocals.reciprocal(w, b, 1) if kind == "log" else None
    t = logarithms.exp(w, a - b) if u is None else w.reduce(a * u)
    if show(w, t, True, 2):
        logarithms.log(w, t)
        w.give(w.attempt(order.tangent, t))


def _combinations(w: Workspace, r: Poly, strict: bool, depth: int) -> Ways:
    return cones.combinations(w, r, strict, depth)


_FOR_MATRICES = (
    _inverse_letter,
    _diagonal,
    _peeled,
    _projection,
    _combinations,
    _pivoted,
    _conjugated,
    _compared_squares,
)
_FOR_SCALARS = (
    _single_atom,
    _combinations,
    _by_cases,
    _quadratic_forms,
    _traces,
    _termwise,
    _compared_squares,
    _scalar_squares,
    _monotone,
)
