"""Finding an optimum by solving the gradient, and showing that every other point is worse."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from typing import TYPE_CHECKING, NamedTuple

from derivations.kernel.algebra import UNIT, Atom, Poly, chain, function, of, total
from derivations.kernel.indices import substitute
from derivations.kernel.moments import degree
from derivations.kernel.rules import equations, functions, optima, order
from derivations.kernel.state import leaf
from derivations.search import convexity, determinants, extremal, inverses, logarithms, signs
from derivations.search.polynomials import eye_like, is_square, monomial, powers_of
from derivations.search.quadratics import by_traces, gradient, matrix_quadratic, quadratic
from derivations.search.reciprocals import reciprocal
from derivations.search.tables import writes
from derivations.terms import ONE, SCALAR, Term, mentions
from derivations.terms.optima import best_value
from derivations.terms.rewrite import unfolded

if TYPE_CHECKING:
    from derivations.search.attempt import ProofAttempt
    from derivations.search.term_writer import TermWriter


class Layer(NamedTuple):
    """A monotone function around an argument. The layer above is `scale` times this function, plus a constant."""

    kind: str
    cost: Poly  # the argument, times `sign`, so that less is better
    sign: int
    scale: Poly


def settle(w: ProofAttempt, term: Term, visit: Callable[[Term], Poly]) -> None:
    """Replace an argmin or argmax by its value, if that can be proved."""
    state, optimum = w.state, w.state.goal.optima[term]
    number, b = state.goal.number[term], leaf(optimum.rival)
    cost = visit(optimum.at_rival) * (1 if term.op == "argmin" else -1)
    layers = _layers(w, cost, b)
    constrained = any(relation.op == "=" for relation in optimum.constraints)
    _attained(w, term, layers, b)
    value = state.goal.number.get(best_value(term))
    if value is not None and extremal.settle(w, value, visit):
        return
    point = None if constrained else _stationary(w, layers[-1][1], b, value is None)
    point = _claimed(w, term, visit) if point is None else point
    point = _by_multipliers(w, term, visit) if point is None and constrained else point
    if point is None or not (definition := w.attempt(optima.choose, number, point)):
        return
    w.equations.eliminate(definition, leaf(optimum.chosen))
    if term in state.assumed and inverses.invertible(w, point):
        w.assume("!=", point)
    for part in (optimum.at_chosen, *(side for relation in optimum.constraints for side in relation[1:])):
        visit(part)
    w.equations.run(inverses.EAGER_PAIRS)
    for op, p in optima.obligations(state, term):
        inverses.invertible(w, p) if op == "!=" else op == "=" or signs.show(w, p, op == ">")
    if value is not None:
        _worse(w, layers, b, point, gap := optima.excess(state, term), strict=False)
        if z := w.attempt(optima.unbeaten, value, gap):
            w.equations.eliminate(z, _atom(state.values[best_value(term)]))
        if sum(term in parts for parts in state.goal.parts.values()) == 1:
            return
    notes = w.notes()
    if (gap := w.attempt(optima.suppose_rival, number)) is None:
        return
    step = optima.offset(state, term)
    w.assume(">", step.T * step) if state.sign(step.T * step) else None
    if step.shape == SCALAR:
        w.attempt(equations.factors_invertible, step * step, step, step)
        w.assume("!=", step)
    _worse(w, layers, b, point, gap, strict=True)
    z = optima.optimal(state, gap)
    vars(w).update(notes)
    w.equations.eliminate(z, _atom(state.values[term]))


@writes("chosen")
def _written_value(writer: TermWriter, a: Atom) -> Term | None:
    state = writer.w.state
    return next((t for t in state.goal.terms if t.op == "optimum" and state.value(t).atom == a), None)


def _letter(w: ProofAttempt, b: Atom) -> Atom:
    """The rival as it now stands in polynomials, where a symmetric matrix is a letter of its own."""
    return w.reduce(of(b)).atom or b


def _log_det_form(w: ProofAttempt, cost: Poly, b: Atom) -> tuple[Poly, Poly, bool] | None:
    """α, S and whether the cost is α log det B + tr(B⁻¹S) rather than α log det B + tr(BS), up to a constant."""
    z = _letter(w, b)
    logs = (
        powers_of(cost, _atom(function("log", function("det", of(z)))))
        if is_square(of(z)) != (b.shape == SCALAR)
        else {}
    )
    for inverted in (True, False) if logs.keys() == {0, 1} else ():
        if parts := by_traces(logs[0], _atom(function("inv", of(z))) if inverted else z):
            s = total((c * (chain(word) if word else eye_like(of(z))) for c, word in parts), z.shape)
            return logs[1], w.reduce((s + s.T) * Fraction(1, 2)), inverted
    return None


def _attained(w: ProofAttempt, term: Term, layers: list[Layer], b: Atom) -> None:
    """An optimum of α log b + β/b exists only if β is not 0."""
    last, flip = layers[-1], 1 if term.op == "argmin" else -1
    if len(layers) > 2 or not (logs := _log_form(w, last.cost, b)) or reciprocal(w, logs[1]) is not None:
        return
    alpha, beta, power = logs[0] * last.sign, logs[1] * last.sign, -1 if logs[2] else 1
    if last.kind == "exp":
        logarithms.exp(w, alpha * function("log", of(b)) + beta * (function("inv", of(b)) if logs[2] else of(b)))
    signs.show(w, of(b), strict=True)
    for t in w.state.goal.terms:
        if t in w.state.needs and b in w.state.needs[t][1].leaves and w.state.needs[t][0] == ">=":
            signs.show(w, w.state.needs[t][1], strict=True)
    for factor in (alpha, scale := last.scale * flip):
        reciprocal(w, factor)
    if w.applies(optima.attained, w.state.goal.number[term], last.kind, scale, alpha, beta, power):
        w.assume("!=", beta)


def _atom(p: Poly) -> Atom:
    assert p.atom is not None
    return p.atom


def _by_multipliers(w: ProofAttempt, term: Term, visit: Callable[[Term], Poly]) -> Poly | None:
    """The least of cᵀMc + 2cᵀr where Ac + d = 0. They are read at the chosen point, of which nothing is assumed."""
    optimum = w.state.goal.optima[term]
    c, sides = leaf(optimum.chosen), [side for relation in optimum.constraints for side in relation[1:]]
    form = quadratic(w, visit(optimum.at_chosen) * (1 if term.op == "argmin" else -1), c)
    if len(sides) != 2 or not form or not signs.show(w, form[0], strict=True):
        return None
    gap, k = visit(sides[0]) - visit(sides[1]), inverses.inverse(w, form[0], 3)
    if k is None or gap.shape[1] != ONE or degree(gap, frozenset({c})) != 1:
        return None
    a, free = w.reduce(gradient(gap.T, c)).T, -w.reduce(k * form[1])
    inner = inverses.inverse(w, w.reduce(a * k * a.T), 3)
    return None if inner is None else w.reduce(free - k * a.T * inner * w.reduce(substitute(gap, {c: free})))


def _claimed(w: ProofAttempt, term: Term, visit: Callable[[Term], Poly]) -> Poly | None:
    _, left, right = w.state.goal.relation
    other = right if unfolded(left) is term else left
    return None if other.shape != term.shape or mentions(other, term) else visit(other)


def _layers(w: ProofAttempt, cost: Poly, b: Atom) -> list[Layer]:
    """Peel off monotone functions."""
    layers = [Layer("", cost, 1, UNIT)]
    while True:
        moving = {tuple(a for a in m if b in a.leaves) for m, _ in cost.terms} - {()}
        if len(moving) != 1:
            return layers
        [m] = moving
        bases = [a.data[0].atom if a.kind == "inv" else a for a in m]
        if all(a and a.kind == "exp" for a in bases):
            exponents = (a.data[0] * (1 if a is old else -1) for a, old in zip(bases, m, strict=True) if a)
            kind, inner = "exp", total(exponents, SCALAR)
        elif len(m) == 1 and m[0].kind in ("sqrt", "log"):
            kind, inner = m[0].kind, m[0].data[0]
        else:
            return layers
        scale = total(
            (monomial(tuple(a for a in n if a not in m), c) for (n, _), c in cost.terms.items() if m[0] in n), SCALAR
        )
        if (signed := signs.signed(w, scale, strict=True)) is None:
            return layers
        cost = inner if signed == scale else -inner
        layers.append(Layer(kind, cost, 1 if signed == scale else -1, scale))


def _log_form(w: ProofAttempt, cost: Poly, b: Atom) -> tuple[Poly, Poly, bool] | None:
    """α, β and whether the cost is α log b + β/b rather than α log b + βb, up to a constant."""
    logs = powers_of(cost, _atom(function("log", of(b)))) if b.shape == SCALAR else {}
    if logs.keys() != {0, 1}:
        return None
    for inverted, a in ((True, _atom(function("inv", of(b)))), (False, b)):
        if (rest := powers_of(logs[0], a)).keys() - {0} == {1}:
            return logs[1], rest[1], inverted
    return None


def _stationary(w: ProofAttempt, cost: Poly, b: Atom, unique: bool) -> Poly | None:
    def solver(m: Poly) -> Poly | None:
        if signs.show(w, m, strict=True):
            return inverses.inverse(w, m, 3)
        return None if unique else inverses.pseudoinverse(w, m)

    if form := quadratic(w, cost, b):
        return None if (k := solver(form[0])) is None else -w.reduce(k * form[1])
    if b.shape[1] != ONE and (form := matrix_quadratic(cost, b)):
        k, other = solver(form[0]), solver(form[1])
        return None if k is None or other is None else -w.reduce(k * form[2] * other)
    if det := _log_det_form(w, cost, b):
        k = reciprocal(w, det[0]) if det[2] else inverses.inverse(w, det[1])
        return None if k is None else w.reduce(k * det[1] if det[2] else -det[0] * k)
    if logs := _log_form(w, cost, b):
        alpha, beta, inverted = logs
        u = reciprocal(w, alpha if inverted else beta)
        return None if u is None else w.reduce(beta * u if inverted else -alpha * u)
    return None


def _worse(w: ProofAttempt, layers: list[Layer], b: Atom, point: Poly, gap: Poly, strict: bool) -> None:
    cost, step = layers[-1][1], of(b) - point
    inner = gap if len(layers) == 1 else cost - w.reduce(substitute(cost, {b: point}))
    if form := quadratic(w, cost, b):
        if signs.show(w, form[0], strict):
            w.give(w.attempt(order.positive, inner, [((), step, form[0])]))
    elif b.shape[1] != ONE and (form := matrix_quadratic(cost, _letter(w, b))):
        for m, n in (form[:2], form[1::-1]):
            if (
                signs.show(w, m, strict)
                and signs.show(w, n, strict)
                and (z := w.attempt(optima.definite_trace, step, m, n))
            ):
                w.give(w.attempt(order.positive, inner, [signs.itself(z)]))
    elif det := _log_det_form(w, cost, b):
        pair: tuple[Poly, ...] = (point, of(b)) if det[2] else (of(b), point)
        weight = det[0] if det[2] else -det[0]
        if all(signs.show(w, p, strict=True) for p in (*pair, weight)) and (k := inverses.inverse(w, pair[1])):
            for p in pair:
                logarithms.log(w, determinants.det(w, p))
                w.equations.add(w.attempt(functions.congruent, "log", d := function("det", p), w.reduce(d)) or p * 0)
            w.equations.run(0)
            if z := w.attempt(optima.divergence, *pair, k):
                w.give(w.attempt(order.positive, inner, [signs.itself(z, weight)]))
    elif (logs := _log_form(w, cost, b)) and (u := reciprocal(w, of(b) if logs[2] else point)) is not None:
        t = (point if logs[2] else of(b)) * u
        weight = logs[0] if logs[2] else -logs[0]
        if signs.show(w, t, strict=True) and signs.show(w, weight, strict=True):
            logarithms.log(w, t)
            reciprocal(w, t - UNIT)
            w.attempt(order.positive, inner, [signs.itself(order.tangent(w.state, t), weight)])
    else:
        convexity.above_tangents(w, cost, b, point, inner, strict)
    for kind, cost, sign, _ in layers[:0:-1]:
        pair = (cost * sign, w.reduce(substitute(cost * sign, {b: point})))[::sign]
        if kind != "sqrt" and signs.show(w, pair[0] - pair[1], strict):
            for end in pair:
                (logarithms.log if kind == "log" else logarithms.exp)(w, end)
            w.give(w.attempt(order.increasing, kind, *pair))
    signs.show(w, gap, strict)
