"""A derivation for a reader: a slide's worth, citing what the course has covered, or proving that too."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal

from derivations.explain import forms
from derivations.explain.arguments.dispatch import FAULTS, argued
from derivations.explain.derivation import Derivation, Known, Step
from derivations.explain.rewrite_paths import joined
from derivations.explain.rewrite_search import Engine
from derivations.explain.writer import left_to_the_kernel
from derivations.search import find_proof
from derivations.terms import Context, Relation

Level = Literal["brief", "course", "full"]
SLIDE, ROUTINE = 5, 4  # lines


@dataclass(frozen=True)
class Audience:
    level: Level = "course"
    known: tuple[Known, ...] = ()
    matrices: bool = False  # whether to use them even where sums would do


def explain(
    context: Context, relation: Relation, reader: Audience | None = None, tidying: bool = False
) -> Derivation | None:
    """Argue a claim as a lecturer would, or return None if the kernel cannot prove it.

    With `tidying`, scalars may be factored, as they were in finding a closed form.
    """
    reader = reader or Audience()
    with suppress(*FAULTS):
        return _for_reader(Engine(context, relation, reader.known, tidying), relation, reader)
    return left_to_the_kernel(relation) if find_proof(context, relation) else None


def _for_reader(engine: Engine, claim: Relation, reader: Audience) -> Derivation | None:
    derivation = argued(engine, claim, reader.matrices)
    if derivation is None or reader.level == "full":
        return derivation and _full(engine, derivation, reader)
    derivation = _recited(derivation, _without_routine)
    return _brief(engine, derivation) if reader.level == "brief" else derivation


def _recited(derivation: Derivation, change: Callable[[Step], Step]) -> Derivation:
    return replace(derivation, steps=tuple(map(change, derivation.steps)))


def _without_routine(step: Step) -> Step:
    """A lemma that takes a few routine lines, as P² = P does, is stated and left to the reader."""
    cites, words = list[Derivation](), step.words
    for cited in step.cites:
        cited = _recited(cited, _without_routine)
        shown = cited.claim in (*step.words, step.relation) or "idempotent" in step.reason_text
        equations = all(line.relation.op == "=" and not forms.pending(line.relation.left) for line in cited.steps)
        if cited.name or cited.lemmas or cited.by_normalisation or not (shown and equations) or cited.steps[ROUTINE:]:
            cites.append(cited)
            continue
        theorems = [theorem for line in cited.steps for theorem in line.cites]
        if cited.claim == step.relation and not (theorems or words):
            words = joined(line.words for line in cited.steps)
        cites += theorems
    return replace(step, words=words, cites=tuple(dict.fromkeys(cites)))


def _full(engine: Engine, derivation: Derivation, reader: Audience) -> Derivation:
    """Prove each theorem that is cited, from those before it. One of general mathematics is only named."""
    theorems = {known.name for known in reader.known if known.written}
    own = {known.name for known in reader.known} - theorems
    proved: dict[Relation, Derivation | None] = {}

    def lemma(cited: Derivation) -> Derivation | None:
        if cited.name is None or cited.name in own:
            return _recited(cited, expanded)
        if cited.claim not in proved:
            proved[cited.claim] = None
            stated = [k.relation for k in engine.citations.results if k.name == cited.name]
            claim = cited.claim if cited.claim in stated or not stated else stated[0]
            found = explain(engine.context, claim, replace(reader, level="course")) if stated else None
            proved[cited.claim] = found and replace(_recited(found, expanded), title=cited.title)
        return proved[cited.claim]

    def expanded(step: Step) -> Step:
        lemmas = {cited: lemma(cited) for cited in step.cites}
        named = [(cited.title,) for cited, found in lemmas.items() if found is None]
        return replace(step, words=joined([step.words, *named]), cites=tuple(filter(None, lemmas.values())))

    return _recited(derivation, expanded)


def _without_lemmas(step: Step) -> Step:
    """A lemma is stated and not proved, and the line cites the theorems that the lemma did."""
    lemmas = [cited for cited in step.cites if cited.name is None]
    stated = [(each.claim,) for each in lemmas if each.claim != step.relation and each.claim not in step.words]
    theorems = (c for each in lemmas for s in each.all_steps() for c in s.cites if c.name is not None)
    kept = {cited.name: cited for cited in (*step.cites, *theorems) if cited.name is not None}
    words = joined([step.words, *stated]) or ("a short calculation",) * (not kept)
    return replace(step, words=words, cites=tuple(kept.values())[:3])


def _brief(engine: Engine, derivation: Derivation) -> Derivation:
    """Drop the lemmas, and then the longest middle terms of chains, until a slide holds it."""
    steps = list(map(_without_lemmas, derivation.steps))
    while len(steps) > SLIDE and (merged := _shortened(engine, steps)):
        steps = merged
    return replace(derivation, steps=tuple(steps))


def _shortened(engine: Engine, steps: Sequence[Step]) -> list[Step] | None:
    def worth_keeping(k: int) -> float:
        return sum(len(s.reason_text) for s in steps[k : k + 2]) - 2 * forms.size(steps[k].relation.right)

    for k in sorted((k for k in range(len(steps) - 1) if steps[k + 1].continues(steps[k])), key=worth_keeping):
        a, b = steps[k : k + 2]
        whole = Relation(b.relation.op if a.relation.op == "=" else a.relation.op, a.relation.left, b.relation.right)
        if "=" in (a.relation.op, b.relation.op) and engine.proof(whole, a.assuming):
            cites, unargued = tuple(dict.fromkeys(a.cites + b.cites)), a.by_normalisation or b.by_normalisation
            return [*steps[:k], Step(whole, joined([a.words, b.words]), cites, a.assuming, unargued), *steps[k + 2 :]]
    return None
