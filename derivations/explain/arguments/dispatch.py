"""Hands a claim to the arguments for its kind, and falls back on its author's derivation or on the kernel's word."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial

from derivations.explain import forms
from derivations.explain.arguments import equations, inequalities, large_samples, laws, posteriors
from derivations.explain.derivation import Derivation
from derivations.explain.rewrite_paths import joined
from derivations.explain.rewrite_search import LARGEST, TURNS, Engine
from derivations.explain.typesetting.lines import listed
from derivations.explain.writer import Stuck, Way, Writer, left_to_the_kernel, suits_sums
from derivations.terms import Relation, conditions

FAULTS = (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError)
"""The search is untrusted, so a fault in it costs the argument and never the verdict."""


LIGHT = (False, False, 5)  # the burden of a derivation that is as good as any


def _ways(writer: Writer, claim: Relation) -> Iterator[Way]:
    if claim in writer.setting.context.hypotheses:
        return iter([partial(writer.hence, claim, (), "by assumption")])
    if claim.op == "propto" or claim.left.op in ("given", "dlim"):
        return (large_samples if claim.left.op == "dlim" else posteriors).ways(writer, claim)
    return {"=": equations, "~": laws, "perp": laws}.get(claim.op, inequalities).ways(writer, claim)


def _with_provisos(engine: Engine, derivation: Derivation) -> Derivation:
    """Say so if the lines divide by something that neither the givens nor the claim keep from being 0."""
    own = proof.conditions if (proof := engine.proof(derivation.claim)) else ()
    needed = {c: None for step in derivation.all_steps() for c in step.provided}
    by_size = sorted(needed, key=lambda c: forms.size(c.left), reverse=True)
    distinct = {(c.op, engine.values(c.left) or c.left): c for c in (*by_size, *own)}
    extra = [c for c in distinct.values() if c not in own and forms.size(c.left) < 12 and not engine.proof(c, own)]
    if not extra or not forms.ops(derivation.claim.left).isdisjoint({"plim", "dlim"}):  # it need hold only in the end
        return derivation
    *steps, last = derivation.steps
    words = joined([last.words, ("these lines assume ", *listed(extra))])
    return replace(derivation, steps=(*steps, replace(last, words=words)))


def _searched(writer: Writer, claim: Relation) -> Derivation:
    """A whole argument if one is found, else one with lemmas left to the kernel, else the kernel's word."""
    for turns in (TURNS, TURNS // 8) if max(map(forms.size, claim[1:])) <= LARGEST else ():
        writer.setting.turns = turns
        with suppress(Stuck, *FAULTS):
            return writer.derivation(claim)
        writer.relent()
    return left_to_the_kernel(claim)


def _as_written(writer: Writer, claim: Relation) -> Derivation | None:
    """The derivation that the author of a theorem gave, checked again in this context."""
    citations = writer.setting.citations
    if citations.own is None or not (steps := citations.written(citations.own)):
        return None
    if any(forms.pending(left) and right.random and not left.random for _, left, right in (s.relation for s in steps)):
        return None  # it takes out of a moment what was fixed in the author's model, and is random in this
    with suppress(Stuck, *FAULTS):
        lines = [writer.line(step.relation, *step.words, cites=step.cites) for step in steps]
        if citations.is_respelled:
            lines.append(writer.line(claim, "the same, in other terms"))
        return Derivation(claim, tuple(lines))
    return None


def _burden(derivation: Derivation, matrices: bool) -> tuple[bool, bool, int]:
    """How much there is against it: a line with no argument, matrices where sums were wanted, and length."""
    steps = list(derivation.all_steps())
    sides = [side for step in steps if step.relation.op != "~" for side in step.relation[1:]]
    foreign = not matrices and suits_sums(derivation.claim.left) and not all(map(forms.in_scalars, sides))
    return derivation.by_normalisation, foreign, max(len(steps), LIGHT[2])


def argued(engine: Engine, claim: Relation, matrices: bool = False) -> Derivation | None:
    """Argue a claim as a lecturer would, or return None if the kernel cannot prove it."""
    found = _argued(engine, conditions.split(claim)[0], matrices)
    return found and replace(found, claim=claim)


def _argued(engine: Engine, claim: Relation, matrices: bool) -> Derivation | None:
    if not engine.proof(claim):
        return None
    writer = Writer(engine, _ways, matrices)
    written = None if matrices else partial(_as_written, writer, claim)
    standard = suits_sums(claim.left) or (engine.citations.own and engine.citations.own.general)
    if written and standard and (found := written()) and _burden(found, matrices) == LIGHT:
        return _with_provisos(engine, found)
    found = _searched(writer, claim)
    if written and _burden(found, matrices) > LIGHT:
        found = min(filter(None, (found, written())), key=lambda derivation: _burden(derivation, matrices))
    return _with_provisos(engine, found)
