"""Inequalities that the way a goal is written suggests. They are learnt when the plain search for a sign has failed."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations, permutations
from typing import TYPE_CHECKING

from derivations.kernel.algebra import UNIT, Poly, chain, flip, function, identity, of, ones, trace
from derivations.kernel.indices import generic, is_generic, summed
from derivations.kernel.rules import equations, order
from derivations.search import determinants, logarithms, roots, signs
from derivations.search.polynomials import atoms_in, eye_like
from derivations.search.reciprocals import fraction
from derivations.terms import ONE, SCALAR, Term
from derivations.terms.rewrite import unfolded

if TYPE_CHECKING:
    from derivations.search.attempt import ProofAttempt

MAX_PAIRS = 6


def learn(w: ProofAttempt, p: Poly) -> None:
    """Learn what may help to show that p ⪰ 0."""
    _given_forms(w)
    terms = [t for t in w.state.goal.terms if t in w.state.values]
    for t in terms:
        if w.first_time("sign", t):
            _of_term(w, t)
    if p.shape == SCALAR and w.first_time("lemmas", r := w.reduce(p)):
        _determinants(w, r)
        _cauchy_schwarz(w, fraction(w, r)[0])
        _termwise(w, terms)
        _absolute_values(w, terms)


def squeeze(w: ProofAttempt, p: Poly) -> None:
    """Show that P = 0 since the given inequalities make its squared length ≤ 0, as when projections are ordered."""
    given = [s for op, s in w.given if op == ">=" and s.shape != SCALAR and len(s.terms) > 1][:3]
    letters = [of(a) for a in atoms_in(p) if a.shape[0] != ONE][:4]
    for s in given:
        for b in (b for b in (eye_like(s), *letters) if b.shape[0] == s.shape[0]):
            order.invariants(w.state, square := order.positive(w.state, b.T * s * b, [((), b, s)]))
            w.give(trace(square))
    if given and signs.show(w, -trace(p.T * p), depth=2) and w.applies(order.null, p, eye_like(p)):
        w.equations.add(p)


def _given_forms(w: ProofAttempt) -> None:
    """A given S ⪰ 0, between the two sides of each column that an equation speaks of."""
    columns = [of(a) for op, p in w.given if op == "=" for a in atoms_in(p) if a.shape[1] == ONE != a.shape[0]]
    for s in [s for op, s in w.given if op[0] == ">" and s.shape != SCALAR]:
        for u in columns:
            if u.shape[0] == s.shape[0] and w.first_time("form", s, u):
                form = order.positive(w.state, u.T * s * u, [((), u, s)])
                signs.show(w, form, True, 1)
                w.give(form)


def _of_term(w: ProofAttempt, t: Term) -> None:
    goal = w.state.goal
    if t.op == "rank":
        determinants.rank_bounds(w, w.lower(t.args[0]))
        if t.args[0].op == "add" and len(t.args[0].args) == 2:
            parts = [w.lower(part) for part in t.args[0].args]
            for part in parts:
                determinants.rank(w, part)
            w.give(equations.rank_of_sum(w.state, *parts))
    elif t.op == "entry" and t.args[1:] == (t.args[1],) * 2 and t.args[0].shape[0] == t.args[0].shape[1]:
        a, e = w.lower(t.args[0]), w.state.unit(t.args[1], t.args[0].shape[0])
        for s in (a, eye_like(a) - a):
            if signs.show(w, s, depth=2):
                w.give(order.positive(w.state, e.T * s * e, [((), e, s)]))
    elif t.op == "sum" and t not in goal.rewritten:
        _sum_up(w, *_summand(w, t))
    elif t.op == "mul" and len(t.args) <= 3 and _mirrors(t.args[0], t.args[-1]):  # as every square is written
        b = w.lower(t.args[-1])
        s = w.lower(t.args[1]) if len(t.args) == 3 else eye_like(b)
        if signs.show(w, s, depth=2) and (square := w.attempt(order.positive, b.T * s * b, [((), b, s)])):
            order.invariants(w.state, square)
            w.give(square)


def _mirrors(a: Term, b: Term) -> bool:
    return (a.op == "transpose" and a.args[0] is b) or (a is b and a.is_scalar)


def _absolute_values(w: ProofAttempt, terms: list[Term]) -> None:
    """|a| ≥ ±a, and |a||b| ≥ ±ab."""
    found = [(w.lower(t), w.lower(t.args[0])) for t in terms if t.op == "abs"][:4]
    for (size, value), (other_size, other) in combinations([(UNIT, UNIT), *found], 2):
        for gap in (size * other_size - value * other, size * other_size + value * other):
            w.give(gap if signs.show(w, gap, depth=2) else None)


# ---- Sums


def _summand(w: ProofAttempt, t: Term) -> tuple[Poly, Poly]:
    """The unit column of the index, and the term that is summed, of a sum or of a product uᵀv."""
    if t.op == "sum":
        index, body = w.state.goal.parts[t]
        return w.state.unit(index, index.data[1]), w.lower(body)
    row, column = map(w.lower, t.args)
    e = of(generic(column.shape[0], row.leaves | column.leaves))
    return e, w.reduce((row * e) * (e.T * column))


def _sum_up(w: ProofAttempt, e: Poly, value: Poly) -> None:
    for g in (value, -value) if e.atom and is_generic(e.atom) else ():
        if signs.show(w, g, True, 2) or signs.show(w, g, depth=2):
            w.give(w.attempt(equations.sum_over, ">" if w.state.sign(g) else ">=", g, e))
            return


def _termwise(w: ProofAttempt, terms: list[Term]) -> None:
    """Compare the two sides, if both are sums over one range, term by term."""

    def is_sum(t: Term) -> bool:
        inner = t.op == "mul" and len(t.args) == 2 and t.is_scalar and t.args[1].shape[0] != ONE
        return t in terms and (inner or (t.op == "sum" and t not in w.state.goal.rewritten))

    sides = [unfolded(side) for side in w.state.goal.relation[1:]]
    if all(map(is_sum, sides)):
        (e, g), (f, h) = (_summand(w, side) for side in sides)
        if e == f:
            _sum_up(w, e, g - h)


# ---- Determinants


def _determinants(w: ProofAttempt, r: Poly) -> None:
    """det is increasing in the Loewner order, and log det lies below its tangent at I."""
    written = [w.lower(t.args[0]) for t in w.state.goal.terms if t.op == "det" and t in w.state.values]
    matrices = list(dict.fromkeys([*(a.data[0] for a in atoms_in(r, deep=True) if a.kind == "det"), *written]))[:4]
    for a, b in permutations(matrices, 2):
        if a.shape == b.shape and signs.show(w, b, depth=2) and (signs.show(w, a - b, True, 1) or signs.show(w, a - b)):
            w.give(w.attempt(order.increasing, "det", a, b))
    for a in matrices if any(a.kind == "log" for a in atoms_in(r)) else ():
        if signs.show(w, a, True, 2):
            order.invariants(w.state, a)
            logarithms.log(w, function("det", a))
            w.give(order.tangent(w.state, a))


# ---- Cauchy and Schwarz


def _as_squares(w: ProofAttempt, factor: Poly) -> Iterator[tuple[Poly, Poly]]:
    """Each U and S ⪰ 0 for which this scalar is tr(UᵀSU)."""
    a = factor.atom
    for t in w.state.goal.terms:
        if t.op == "counts" and w.vanishes(factor - ones(t.shape[0]).T * (column := w.lower(t))):
            yield from _weighted(w, column)
    if a and a.kind in ("word", "trace"):
        turns = [a.data[k:] + a.data[:k] for k in range(len(a.data) if a.kind == "trace" else 1)]
        for word in turns[:4]:
            k = next((k for k in range(len(word) // 2, 0, -1) if word[-k:] == flip(word[:k])), 0)
            ways = [(chain(word[-k:]), word[k:-k])] if k else []
            for u, core in ways + [(identity(word[0].shape[0]), word)] * (a.kind == "trace"):
                if signs.show(w, s := chain(core) if core else eye_like(u), depth=2):
                    yield u, s
        for word in (a.data, flip(a.data)) if a.kind == "word" else ():
            if word[0].kind == "ones":
                yield from _weighted(w, chain(word[1:]))


def _weighted(w: ProofAttempt, column: Poly) -> Iterator[tuple[Poly, Poly]]:
    """The sum of a column of positive entries is 1ᵀD1."""
    i = generic(column.shape[0], column.leaves)
    if signs.show(w, d := w.reduce(summed(of(i) * (of(i.T) * column) * of(i.T), i)), depth=2):
        yield ones(column.shape[0]), d


def _cauchy_schwarz(w: ProofAttempt, r: Poly) -> None:
    """For two squared lengths that are multiplied in a positive term, bound their product by their inner product."""
    pairs = dict.fromkeys(pair for (m, _), c in r.terms.items() if c > 0 for pair in combinations(sorted(set(m)), 2))
    lengths = [pair for pair in pairs if all(a.kind in ("word", "trace", "size") for a in pair)]
    for a, b in lengths[:MAX_PAIRS]:
        for (u, s), (v, t) in ((x, y) for x in _as_squares(w, of(a)) for y in _as_squares(w, of(b))):
            if u.shape != v.shape:
                continue
            if w.vanishes(s - t):
                w.give(order.cauchy_schwarz(w.state, u, s, v))
            elif w.vanishes(s * t - eye_like(s)):
                w.give(order.cauchy_schwarz(w.state, u, s, t * v))
            else:
                w.give(order.cauchy_schwarz(w.state, roots.root(w, s) * u, eye_like(s), roots.root(w, t) * v))
