"""Conditional moments, and the draws of a sample.

A condition is a random term, whose value is known, or an `event`. Fixed terms tell nothing, and are dropped.
"""

from collections.abc import Collection, Sequence

from derivations.terms import build
from derivations.terms.operators import MOMENTS, declare
from derivations.terms.rewrite import substitute, with_args
from derivations.terms.term import Term

PLAIN = {"mean_given": "mean", "var_given": "var", "cov_given": "cov"}  # each without its conditions
_X, _Y = build.random("x"), build.random("y")

declare("mean_given", averages=1, example=lambda: mean(_Y, _X))
declare("var_given", averages=1, example=lambda: var(_Y, _X))
declare("cov_given", averages=2, example=lambda: cov(_Y, build.mul(_X, _Y), _X))
declare("given", averages=1, example=lambda: given(_Y, _X))
declare("event", averages=2, example=lambda: mean(_Y, event(_X, build.num(1))))


def _conditioned(op: str, plain: Term, operands: Sequence[Term], conditions: Sequence[Term]) -> Term:
    kept = dict.fromkeys(c for c in conditions if c.random or c.op == "event")
    return Term(op, (*operands, *kept), shape=plain.shape) if kept else plain


def mean(a: Term, *conditions: Term) -> Term:
    """E[a | conditions]."""
    return _conditioned("mean_given", build.mean(a), (a,), conditions)


def var(a: Term, *conditions: Term) -> Term:
    return _conditioned("var_given", build.var(a), (a,), conditions)


def cov(a: Term, b: Term, *conditions: Term) -> Term:
    return _conditioned("cov_given", build.cov(a, b), (a, b), conditions)


def given(a: Term, *conditions: Term) -> Term:
    """On the left of ~, and only there: a, under its conditional law."""
    return _conditioned("given", a, (a,), conditions)


def event(a: Term, b: Term) -> Term:
    """As a condition, and only there: that a = b, which must have a positive chance."""
    build.fit(a.shape, b.shape, "the left side is {found}, but the right side is {needed}")
    return Term("event", (a, b))


def conditions_of(term: Term) -> tuple[Term, ...]:
    """What a moment is conditional on; nothing, for any other term."""
    return term.args[1 + (term.op == "cov_given") :] if term.op in PLAIN or term.op == "given" else ()


def rows_used(terms: Sequence[Term], sample: Collection[Term]) -> set[Term] | None:
    """The positions of the rows through which alone the terms' values use a sample; None if they may use any."""
    found: set[Term] = set()
    for term in terms:
        if term in sample:
            return None
        if term.op in ("row", "entry") and term.args[0] in sample:
            found.add(term.args[1])
        elif not term.depends.isdisjoint(sample):
            inner = rows_used(conditions_of(term) or term.args, sample)
            if inner is None or any(not place.indices <= term.indices for place in inner):
                return None
            found |= inner
    return found


def of_first_draw(term: Term, samples: Collection[Collection[Term]]) -> Term:
    """Put draw 1 for draw i in each moment that is the same for all i, so that E[xᵢxᵢᵀ] has no free index."""
    if not term.indices:
        return term
    if term.op in MOMENTS and not term.random and len(term.indices) == 1:
        [i], drawn = term.indices, {symbol for sample in samples for symbol in sample}
        if _only_draws(term, i, drawn):
            return substitute(term, {i: build.num(1)})
    changed = with_args(term, [of_first_draw(arg, samples) for arg in term.args])
    return changed.args[0] if term.op == "name" and not changed.args[0].indices else changed


def _only_draws(term: Term, i: Term, drawn: Collection[Term]) -> bool:
    """Whether i only picks rows of samples, and these occur in no other way."""
    if term.op in ("row", "entry") and term.args[0] in drawn:
        return term.args[1] is i and i not in term.args[2:]
    inner = term.args[:1] if term.op == "name" else term.args
    return term is not i and term not in drawn and all(_only_draws(arg, i, drawn) for arg in inner)
