"""Means and conditional means. Each is tried through the tower rule, under each condition that the goal speaks of."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from derivations.kernel.algebra import BINDING, FUNCTIONS, UNIT, Atom, Poly, RuleError, Word, chain, function, of
from derivations.kernel.dependence import Knowledge, as_row, field, stretches, support, support_of
from derivations.kernel.draws import MAX_ROWS, first_draw
from derivations.kernel.expectation import Expectation
from derivations.kernel.indices import generic, is_generic
from derivations.kernel.moments import randoms
from derivations.kernel.rules import conditioning, equations, functions
from derivations.search.polynomials import argument
from derivations.search.tables import begins, concludes, normalises, prepares
from derivations.search.tactics import laws
from derivations.terms import ONE, Term
from derivations.terms.conditioning import conditions_of
from derivations.terms.rewrite import unfolded

if TYPE_CHECKING:
    from derivations.search.attempt import ProofAttempt

MEANS = ("mean", "mean_given")
MAX_MEANS = 80
Field = tuple[Poly, ...]


def means_in(p: Poly) -> list[Atom]:
    """The means in a polynomial, each after those inside it."""
    found: dict[Atom, None] = {}
    seen: set[Atom] = set()

    def visit(a: Atom) -> None:
        a = a.T if a.flipped else a
        if a in seen:
            return
        seen.add(a)
        if a.kind in ("word", "trace"):
            for letter in a.data:
                visit(letter)
        elif a.kind in FUNCTIONS or a.kind in BINDING:
            for letter in (letter for m, word in a.data[0].terms for letter in m + word):
                visit(letter)
        if a.kind in MEANS:
            found[a] = None

    for m, word in p.terms:
        for a in m + word:
            visit(a)
    return list(found)


def fields(w: ProofAttempt) -> list[Field]:
    """The conditions of the goal's conditional means. One on a draw is taken on all draws, which tell no more."""
    drawn, found = Expectation(w.state).drawn, dict[Field, None]()
    for t in w.state.goal.terms:
        if t.op == "mean_given" and t in w.state.values and t not in w.state.goal.rewritten:
            known = [w.lower(c) for c in t.args[1:]]
            found[field(of(row[0]) if (row := as_row(c)) and row[0] in drawn else c for c in known)] = None
    return list(filter(None, found))


@begins
def _begin(w: ProofAttempt) -> None:
    w.first_time("hypotheses taken")
    if w.state.almost_surely:
        _for_each_draw(w)
        for value in list(w.state.values.values()) if is_conditional(w) else ():
            settle(w, value)


def is_conditional(w: ProofAttempt) -> bool:
    goal = w.state.goal
    return bool(goal.context.samples) or any(t.op == "mean_given" for t in goal.terms)


def _for_each_draw(w: ProofAttempt) -> None:
    """What holds of any draw is needed of the first, and of each that a mean over the sample runs through."""
    drawn = Expectation(w.state).drawn
    for op, p in list(w.given):
        for e in {e for z, e in support_of(p) if z in drawn and e and is_generic(e)}:
            units = [first_draw(e.shape[0])]
            while op == "=" and len(units) < MAX_ROWS:
                units.append(generic(e.shape[0], [*units, *p.leaves]))
            for unit in units:
                made = w.first_time("instance", op, p, e, unit) and w.attempt(
                    equations.instance, op, p, of(e), of(unit)
                )
                if made:
                    w.assume(op, made)
    w.equations.run(0)


@prepares(*MEANS)
def _prepare(w: ProofAttempt, t: Term) -> None:
    if ("hypotheses taken",) in w.done and is_conditional(w):
        w.lower(t)
        for p in (p for known in fields(w) for p in known if as_row(p) is None):
            _of_an_expression(w, p, t)
        settle(w, w.state.values[t])


@prepares("var")
def _as_one_letter(w: ProofAttempt, t: Term) -> None:
    """A variance matrix that is inverted is easier to work with as a letter than as E[xxᵀ] − E[x]E[x]ᵀ."""
    if t.is_scalar or not any(u.op in ("inv", "sqrt") and unfolded(u.args[0]) is t for u in w.state.goal.terms):
        return
    p = w.lower(t)
    alone = [a for a in means_in(p) if of(a).terms.keys() <= p.terms.keys() and a.shape == p.shape]
    if len(p.terms) > 1 and len(alone) == 1 and (z := w.attempt(functions.symmetric, p)):
        w.equations.eliminate(z, alone[0])


@normalises(*MEANS)
def _normalise(w: ProofAttempt, a: Atom) -> None:
    if w.state.almost_surely:
        _settle(w, a, is_stale=True)


def settle(w: ProofAttempt, p: Poly) -> None:
    """Put the means in a polynomial in their normal forms."""
    w.equations.run(0)
    for a in dict.fromkeys([*means_in(p), *means_in(w.reduce(p))]):
        _settle(w, a)


def _settle(w: ProofAttempt, a: Atom, is_stale: bool = False) -> None:
    a = a.T if a.flipped else a
    core, *outer = a.data
    if sum(key[0] == "mean" for key in w.done) > MAX_MEANS:
        return
    is_stale = is_stale or w.reduce(core) != core or bool(w.state.goal.context.samples and not outer)
    is_known = not outer and is_conditional(w) and _by_its_law(w, core)
    is_due = is_known or (is_stale and w.first_time("mean", a, w.reduce(core)) and _comes_to_more(w, a))
    if is_due and (z := w.attempt(conditioning.average, of(a))):
        _use(w, z, a)
    for known in fields(w):
        inner = field([*known, *outer])
        is_news = inner != field(outer) and not Knowledge(inner).has(core)
        if is_news and w.first_time("mean", a, inner):
            _through(w, core, inner, tuple(outer), a)
    for p, inner in _unfolded(core, tuple(outer)):
        if w.is_live(a) and w.first_time("mean", a, p):
            _through(w, p, inner, tuple(outer), a)


def _comes_to_more(w: ProofAttempt, a: Atom) -> bool:
    core, *outer = map(w.reduce, a.data)
    with suppress(RuleError):
        return Expectation(w.state)(core, tuple(outer)) != w.reduce(of(a))
    return False


def _by_its_law(w: ProofAttempt, core: Poly) -> bool:
    """Work out the mean of a function of symbols with laws, which came out of a conditional mean."""
    if not (set(randoms(core)) <= Expectation(w.state).lawful.keys() and w.first_time("by its law", core)):
        return False
    with suppress(RuleError):
        return laws.find_mean(w, core)
    return False


def _through(w: ProofAttempt, p: Poly, inner: Field, outer: Field, a: Atom) -> None:
    try:
        q = Expectation(w.state)(p, inner)
    except RuleError:
        return
    settle(w, q)
    if z := w.attempt(conditioning.tower, p, w.reduce(q), inner, outer):
        _use(w, z, a)


def _unfolded(core: Poly, outer: Field) -> Iterator[tuple[Poly, Field]]:
    """What a mean of just one conditional mean is the mean of."""
    m = core.atom
    if m and m.kind == "mean_given" and all(map(Knowledge(m.data[1:]).has, outer)):
        yield m.data[0].T if m.flipped else m.data[0], m.data[1:]


def _use(w: ProofAttempt, z: Poly, a: Atom) -> None:
    """Eliminate the mean that has most conditional means in it; among equals, the one that was worked on."""
    alone = [b for b in means_in(z) if of(b).terms.keys() <= z.terms.keys() and b.shape == z.shape and w.is_live(b)]
    if alone:
        w.equations.eliminate(z, max(alone, key=lambda b: (len(means_in(b.data[0])), b == a)))
    else:
        w.equations.add(z)
    settle(w, z)


def _of_an_expression(w: ProofAttempt, g: Poly, t: Term) -> None:
    """A condition of several terms comes out of a mean only as a whole."""
    known = [w.lower(c) for c in t.args[1:]]
    for p in (UNIT, w.lower(t.args[0])) if len(g.terms) > 1 and g.shape[1] == ONE else ():
        if w.first_time("known factor", g, p, *known) and (
            z := w.attempt(conditioning.known_factor, g, p.T, UNIT, known)
        ):
            w.equations.add(z)


def close_wires(w: ProofAttempt, p: Poly) -> None:
    """A mean with fixed columns inside it can be written with any of them outside, so take all in and start again."""
    for a in {a for m, _ in w.reduce(p).terms for a in m if a.kind == "word"}:
        places = [
            k for k, b in enumerate(a.data) if b.kind == "mean" and any(_has_wires(m) for m, _ in b.data[0].terms)
        ]
        if len(places) == 1 and not support_of(of(a)) and w.first_time("wires", a):
            [k] = places
            sides = chain(a.data[:k]), argument(a.data[k]), chain(a.data[k + 1 :])
            if z := w.attempt(conditioning.known_factor, *sides, ()):
                w.equations.add(z)
    w.equations.run(0)


def _has_wires(scalars: Word) -> bool:
    return any(not support(part) for a in scalars if a.kind == "word" for part in stretches(a.data))


def _on_events(w: ProofAttempt) -> None:
    """A mean given a condition is constant on each event that fixes that condition."""
    terms = w.state.goal.terms
    events = {c for t in terms for c in conditions_of(t) if c.op == "event" and c.args[0].is_scalar}
    for t in (t for t in terms if t.op == "mean_given" and len(t.args) == 2 and t in w.state.values):
        for c in sorted((c for c in events if c.args[0] is t.args[1]), key=repr):
            condition, value = map(w.lower, c.args)
            b = w.reduce(UNIT - function("inv", condition - value) * (condition - value))
            if z := w.attempt(conditioning.on_event, b, w.lower(t.args[0]), condition, value):
                w.equations.add(z)


@concludes
def _conclude(w: ProofAttempt, effort: int) -> bool:
    relation = w.state.goal.relation
    if relation.op == "=" and effort == 1 and w.state.almost_surely:
        _on_events(w)
        close_wires(w, w.state.difference(relation)[1])
    return relation.op == "perp" and w.applies(conditioning.apart)
