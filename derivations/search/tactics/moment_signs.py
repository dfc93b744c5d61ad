"""Inequalities between means. They come from the means of squares, from Cauchy and Schwarz, and from tangents."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations, islice, permutations
from typing import TYPE_CHECKING

from derivations.kernel.algebra import UNIT, Poly, RuleError, chain, function, identity, of, product
from derivations.kernel.dependence import Knowledge, field
from derivations.kernel.expectation import Expectation
from derivations.kernel.rules import conditioning, order
from derivations.search import inverses, logarithms, roots, signs
from derivations.search.polynomials import coefficients
from derivations.search.tables import concludes, prepares
from derivations.search.tactics.conditioning import MEANS, Field, fields, means_in, settle
from derivations.terms import ONE, SCALAR, Term
from derivations.terms.conditioning import PLAIN, conditions_of
from derivations.terms.rewrite import unfolded

if TYPE_CHECKING:
    from derivations.search.attempt import ProofAttempt

MAX_SQUARES = 12


@concludes
def _learn(w: ProofAttempt, effort: int) -> bool:
    goal = w.state.goal
    if effort == 1 and goal.relation.op not in ("=", "~", "perp") and w.state.almost_surely:
        moments = [t for t in goal.terms if PLAIN.get(t.op, t.op) in ("mean", "var", "cov") and t in w.state.values]
        for learn in (_of_signs, _of_weights, _of_squares, _of_products, _of_tangents) if moments else ():
            with suppress(RuleError):
                learn(w, moments)
    return False


def _known(w: ProofAttempt, t: Term) -> Field:
    return field(w.lower(c) for c in conditions_of(t) if c in w.state.values)


def _give_mean(w: ProofAttempt, p: Poly, known: Field) -> None:
    """Take the mean of what is ⪰ 0."""
    if (mean := w.attempt(conditioning.monotone, ">" if w.state.sign(p) else ">=", p, known)) is not None:
        settle(w, mean)
        w.give(mean)


def _of_signs(w: ProofAttempt, moments: list[Term]) -> None:
    given = [p for op, p in w.given if op[0] == ">" and not Knowledge(()).has(p)]
    for known in dict.fromkeys(_known(w, t) for t in moments):
        for p in given:
            _give_mean(w, p, known)
    for t in (t for t in moments if t.op in MEANS):
        if signs.show(w, p := w.lower(t.args[0]), True, 1) or signs.show(w, p, depth=2):
            _give_mean(w, p, _known(w, t))


def _operands(w: ProofAttempt, t: Term) -> list[Poly]:
    """The columns of which a term is a first or a second moment."""
    parts = t.args[: len(t.args) - len(conditions_of(t))]
    inner = unfolded(parts[0])
    if t.op in MEANS and inner.op in ("power", "mul"):
        parts = inner.args[:1] if inner.op == "power" else inner.args if len(inner.args) == 2 else parts
    parts = tuple(part.args[0] if part.op in ("norm", "transpose") else part for part in parts)
    found = [w.lower(part) for part in parts if part.random and part.shape[1] == ONE and part in w.state.values]
    is_higher = inner.op == "power" and inner.args[1].op == "num" and inner.args[1].data in (3, 4, 6, 8)
    return found + [
        product([p] * ((int(inner.args[1].data) + 1) // 2)) for p in found if is_higher and p.shape == SCALAR
    ]


def _differences(w: ProofAttempt, moments: list[Term]) -> Iterator[Poly]:
    """What is left of each operand by each of its means and projections, and by each other operand."""
    expect, operands = Expectation(w.state), list(dict.fromkeys(p for t in moments for p in _operands(w, t)))
    for a in operands:
        yield from (b - c for b, c in combinations([a, a * 0, *(expect(a, known) for known in ((), *fields(w)))], 2))
    for a, b in combinations(operands, 2):
        if a.shape == b.shape:
            yield a - b
            yield a + b
        for y, x in ((a, b), (b, a)):
            for u, v in ((y, x), (y - expect(y), x - expect(x))):
                if (k := inverses.inverse(w, expect(v * v.T), 0)) is not None:
                    yield u - expect(u * v.T) * k * v


def _of_squares(w: ProofAttempt, moments: list[Term]) -> None:
    shape = w.state.goal.relation.left.shape
    for d in islice(dict.fromkeys(filter(None, map(w.reduce, _differences(w, moments)))), 2 * MAX_SQUARES):
        b = d if shape == SCALAR else d.T
        square = order.positive(w.state, b.T * b, [((), b, identity(b.shape[0]))])
        for known in dict.fromkeys(_known(w, t) for t in moments):
            _give_mean(w, square, known)


def _of_weights(w: ProofAttempt, moments: list[Term]) -> None:
    """For weights a > 0 and b of one xxᵀ: E[a xxᵀ] ⪰ E[b xxᵀ] E[b²/a xxᵀ]⁻¹ E[b xxᵀ], as the mean of a square."""
    cores = [p for p in dict.fromkeys(w.lower(t.args[0]) for t in moments if t.op == "mean") if len(p.terms) == 1]
    expect = Expectation(w.state)
    for first, second in permutations(cores, 2):
        [(word, a)], [(other, b)] = coefficients(first).items(), coefficients(second).items()
        x = chain(word[: len(word) // 2])
        if word and word == other and x * x.T == chain(word) and signs.show(w, a, True, 1):
            z = w.reduce(b * (inverses.inverse(w, a) or UNIT) * x)
            if (k := inverses.inverse(w, expect(w.reduce(a * z * z.T)), 0)) is not None:
                d = x - expect(second) * k * z
                _give_mean(w, order.positive(w.state, a * d * d.T, [((a,), d.T, UNIT)]), ())


@prepares("mean")
def _second_moment(w: ProofAttempt, t: Term) -> None:
    """E[xxᵀ] ⪰ 0, which an inverse or an optimum may need."""
    if any(s not in w.state.goal.context.laws for s in t.args[0].depends) and w.state.almost_surely:
        for a in (a for a in means_in(w.lower(t)) if a.kind == "mean" and a.T == a and w.state.sign(of(a)) is None):
            word = next(iter(a.data[0].terms))[1]
            x = chain(word[: len(word) // 2])
            if word and x * x.T == a.data[0]:
                square = order.positive(w.state, x * x.T, [((), x.T, identity(x.shape[1]))])
                w.give(w.attempt(conditioning.monotone, ">=", square, ()))


def _of_products(w: ProofAttempt, moments: list[Term]) -> None:
    expect = Expectation(w.state)
    operands = list(dict.fromkeys(p for t in moments for p in _operands(w, t) if p.shape == SCALAR))
    for known in dict.fromkeys(_known(w, t) for t in moments):
        for a, b in islice(combinations(operands, 2), MAX_SQUARES):
            for pair in ((a, b), (a - expect(a, known), b - expect(b, known))):
                settle(w, gap := conditioning.schwarz(w.state, *pair, known))
                w.give(gap)


def _of_tangents(w: ProofAttempt, moments: list[Term]) -> None:
    """Jensen's inequality: a convex function lies above its tangent at the mean."""
    for t in (t for t in moments if t.op in MEANS and t.is_scalar):
        f, known = unfolded(t.args[0]), _known(w, t)
        if f.op not in ("exp", "log", "inv", "div", "sqrt", "abs"):
            continue
        a = w.lower(f.args[-1])
        m = Expectation(w.state)(a, known)
        if f.op in ("log", "inv", "div", "sqrt") and signs.show(w, a, f.op != "sqrt", 2):
            _give_mean(w, a, known)
        for gap in _gaps(w, f.op, w.lower(f), a, m):
            if signs.show(w, gap, depth=3):
                _give_mean(w, gap, known)


def _gaps(w: ProofAttempt, op: str, value: Poly, a: Poly, m: Poly) -> Iterator[Poly]:
    if op == "abs":
        yield from (value - a, value + a)
    elif op == "sqrt":
        root = roots.root(w, m)
        yield root * (root - value) * (root - value)
    elif op == "exp":
        for p in (m, a - m):
            logarithms.exp(w, p)
        tangent = order.tangent(w.state, function("exp", a - m))
        yield order.positive(w.state, function("exp", m) * tangent, [signs.itself(tangent, function("exp", m))])
    elif (u := inverses.inverse(w, m)) is not None and op != "log":
        yield value * (a * u - UNIT) * (a * u - UNIT)
    elif u is not None and signs.show(w, a * u, True):
        for p in (m, a * u):
            logarithms.log(w, p)
        yield order.tangent(w.state, a * u)
