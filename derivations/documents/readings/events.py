"""A mean given an event, as in E[Y | D = 1]: it is linear, and inside it D is 1."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from derivations.documents.context.expressions import (
    Expr,
    is_capital,
    is_greek,
    letter_of,
    operation,
    rewritten,
    signed,
    substituted,
    summands,
)
from derivations.documents.context.facts import Fact, key_of
from derivations.documents.context.passage import Passage


def given_event(passage: Passage, e: Expr) -> Iterator[Fact]:
    events = [given for given in e.given if given.kind == "relation" and given.data == ("=",)]
    values = {event.args[0]: event.args[1] for event in events if event.args[0].kind == "name"}
    if e.data != ("mean", 1) or not values:
        return
    inner = e.args[0]
    if inner.kind != "name" or inner in values:
        if (linear := _mean(passage, inner, e.given, values)) != e:
            yield Fact(":=", e, linear, 0.1, note="a conditional mean is linear")
        return
    general = Expr("call", (inner, *(given.args[0] if given in events else given for given in e.given)), e.data)
    for fact in (fact for fact in passage.definitions(key_of(general)) if fact.left == general):
        yield replace(fact, left=e, right=substituted(fact.right, values), is_default=True)
    for fact in (fact for fact in passage.definitions(inner.label) if fact.left == inner and fact.statement):
        yield replace(fact, left=e, right=_mean(passage, fact.right, e.given, values), is_default=True)


def at_other_values(passage: Passage, e: Expr) -> Iterator[Fact]:
    """E[Y | X = x] = a + b x gives E[Y | X = x + 1] too."""
    for fact in passage.moments(next(iter(e.args[0].stems))) if len(set(_means_of(passage, e))) > 1 else ():
        is_alike = (fact.left.data, fact.left.arguments, len(fact.left.given)) == (e.data, e.arguments, len(e.given))
        pairs = [_values(*pair) for pair in zip(fact.left.given, e.given, strict=True)] if is_alike else [None]
        if all(pairs):
            yield replace(fact, op=":=", left=e, right=substituted(fact.right, dict(filter(None, pairs))), cost=0.1)


def _means_of(passage: Passage, e: Expr) -> Iterator[Expr]:
    parts = (*passage.step.left.parts, *passage.step.right.parts)
    return (part for part in parts if part.is_moment and part.arguments == e.arguments)


def _values(old: Expr, new: Expr) -> tuple[Expr, Expr] | None:
    """The symbol that a condition had for its value, and what stands in its place."""
    if old.kind == new.kind == "relation" and old.data == new.data == ("=",) and old.args[0] == new.args[0]:
        return (old.args[1], new.args[1]) if old.args[1].kind == "name" else None
    is_shifted = (
        new.kind == "add" and old in new.args and (new.labels == old.labels or not is_capital(old.label or "X"))
    )
    return (old, new) if old.kind == "name" and (old == new or is_shifted) else None


def _mean(passage: Passage, e: Expr, given: tuple[Expr, ...], values: dict[Expr, Expr]) -> Expr:
    def is_fixed(part: Expr) -> bool:
        if part in values or part in given or part.is_moment or part.kind == "number":
            return True
        if part.kind == "name":
            is_parameter = is_greek(part.label) and not part.indices and letter_of(part.label) != r"\varepsilon"
            return is_parameter and not passage.is_random(part.label)
        return bool(part.args) and all(map(is_fixed, part.args))

    def known(part: Expr) -> Expr:
        return rewritten(part, lambda inner: inner if inner.is_moment else values.get(inner))

    if is_fixed(e):
        return known(e)
    if e.kind in ("add", "neg"):
        return operation("add", *(signed(sign, _mean(passage, term, given, values)) for sign, term in summands(e)))
    if e.kind == "mul" and sum(not is_fixed(factor) for factor in e.args) == 1:
        return operation("mul", *(_mean(passage, factor, given, values) for factor in e.args))
    return Expr("call", (e, *given), ("mean", 1), lambda: rf"\mathbb{{E}}[{e!r} \mid {', '.join(map(repr, given))}]")
