"""The signs by which a slip is told from a step that rests on something unsaid. `odds.py` weighs them."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

from derivations.documents.context.expressions import ZERO, Expr, is_capital
from derivations.documents.context.facts import ORDERS, is_density, key_of
from derivations.documents.context.passage import Passage
from derivations.documents.judging.evidence import Evidence, fails
from derivations.documents.judging.repairs import Repair
from derivations.documents.judging.slips import moved
from derivations.documents.readings.choices import Choices
from derivations.documents.readings.reading import Reading, StepGoal
from derivations.documents.readings.search import attempt
from derivations.terms import ONE, subterms

_PROVED = ("derived", "identity", "custom")
_KINDS = {"order": "transpose", "operator": "sign", "index": "symbol", "swap": "symbol", "data": "symbol"}
_OF_FACTORS = ("inverse", "factor", "transpose", "order")  # what an orthogonal or a diagonal factor may explain
Sign = tuple[str, float]


class Case(NamedTuple):
    """A step that fails. `subject` is what it would define, and `is_odd` says that its chain holds without it."""

    evidence: Evidence
    subject: Expr | None
    is_stated: bool
    is_whole: bool
    repair: Repair | None
    is_odd: bool

    @property
    def reading(self) -> Reading | None:
        return self.repair.reading if self.repair else next(iter(self.evidence.failed), None)


def signs(case: Case) -> dict[str, float]:
    found = [*_of_step(case), *_of_place(case), *_of_mend(case), *_of_reading(case)]
    return {name: float(value) for name, value in found if value}


def _of_step(case: Case) -> Iterator[Sign]:
    goal = case.evidence.goal
    parts = (*goal.left.parts, *goal.right.parts)
    labels = goal.left.labels | goal.right.labels
    size = math.log2(1 + min(sum(part.kind == "name" for part in parts), 24))
    yield "size", size
    yield "size, if mended", size * bool(case.repair)
    yield "symbols on both sides", len(goal.left.labels & goal.right.labels) / max(1, len(labels))
    yield "very short", len(parts) < 7 and not goal.left.has("call")
    yield "a bound", goal.op in ORDERS
    yield "one symbol", len(labels) < 2
    yield "right side is 0", goal.right == ZERO
    yield "a 0 is put in", any(ZERO in part.args for part in goal.right.parts if part.kind in ("add", "mul", "div"))
    yield "a law", goal.op == "~"
    yield "it holds in a degenerate way", case.evidence.is_masked
    yield "only a part", not case.is_whole
    yield "means under several conditions", len({part.given for part in parts if part.is_moment}) > 1
    yield "blocks with an index", any(part.indices and part.bold and is_capital(part.label) for part in parts)
    yield "densities", any(is_density(part) or part.kind == "density" for part in parts)
    yield "derivatives", any(part.kind == "derivative" for part in parts)
    shared = {*goal.left.parts} & {*goal.right.parts}
    yield "sides much alike", len(shared) / len({*parts})
    yield "exponentials", any(part.kind == "call" and part.data[0] in ("exp", "log") for part in parts)
    yield "free indices", bool(goal.left.indices or goal.right.indices)
    yield "blocks", any(part.kind == "matrix" for part in parts)


def _of_place(case: Case) -> Iterator[Sign]:
    passage = case.evidence.passage
    here, k = passage.here, passage.step.k
    yield "inside a chain", k > 0
    yield "after a proved link", k > 0 and passage.record[0] in _PROVED
    yield "steps proved just before", sum(each in _PROVED for each in passage.record) / len(passage.record)
    yield "steps open just before", passage.record.count("open") / len(passage.record)
    yield "said to follow", not k and (here.follows or here.lead == "result" or "recalled" in here.moods)
    yield "put as a premise", case.is_stated
    yield "could define", case.subject is not None
    yield "could define, if mended", case.subject is not None and bool(case.repair)
    yield "could define data", case.subject is not None and case.subject.label.lower()[:2] in ("y", "y_")
    yield "the chain holds without it", case.is_odd
    yield "the right side is written again", passage.is_repeated(passage.step.right)
    flaw = passage.flaw if case.is_whole else None
    if flaw:
        yield flaw.code if flaw.is_firm else f"{flaw.code}, through other formulas", True
    yield "inline", not here.is_display


def _of_mend(case: Case) -> Iterator[Sign]:
    if not (repair := case.repair):
        yield "the chain holds without it, with no mend", case.is_odd
        yield "no shapes fit", not case.evidence.failures
        yield "no shapes fit, in a chain", not case.evidence.failures and case.evidence.passage.step.k > 0
        return
    slip = repair.slip
    changed = moved(slip.old, slip.new)
    yield f"mended by: {_KINDS.get(slip.kind, slip.kind)}", True
    yield "shapes fit another way", slip.kind == "shape" and bool(case.evidence.failures)
    yield "mend not proved", not repair.is_proved
    yield "mend on the left", slip.side == 1
    yield "mend makes the sides the same", slip.mended.left is slip.mended.right
    bodies = [side.args[0] for side in slip.mended[1:] if side.op == "name"]
    yield "mend repeats a definition", any(body in slip.mended for body in bodies)
    yield "mend puts back", slip.old in slip.new.args
    yield "mend moves a vague symbol", any(atom.data in repair.reading.vague for atom in changed)
    yield "symbols moved", min(len(changed), 3)
    is_factored = case.evidence.passage.says("factors", 2) and not slip.old.is_scalar
    yield "mend of a matrix, where the page has factorisations", is_factored and slip.kind in _OF_FACTORS
    labels = [str(atom.data) for atom in changed]
    may_be_zero = all(x.startswith(r"\bar") or x.endswith("_0") for x in labels)
    yield "mend moves what may be 0", slip.kind == "term" and may_be_zero
    yield "mend moves a density", any(is_density(repair.reading.origins.get(x, ZERO)) for x in labels)
    yield "mended, inside a chain", case.evidence.passage.step.k > 0
    yield "mended as written", not repair.reading.facts
    cost = next((each.cost for each in case.evidence.failures if each.outcome is repair.reading), 0)
    yield "cost of the reading", min(cost, 2)


def _fails_next(passage: Passage) -> bool:
    """A wrong expression spoils the link out of it as well, whereas an unsaid fact serves one link."""
    here, k = passage.here, passage.step.k
    if here.operators[k : k + 2] != ("=", "="):
        return False
    reading = attempt(passage, StepGoal("=", here.sides[k + 1], here.sides[k + 2]), Choices({}))
    return isinstance(reading, Reading) and len(reading.unmatched) < 2 and fails(reading)


def _of_reading(case: Case) -> Iterator[Sign]:
    if not (reading := case.reading):
        return
    passage, subject = case.evidence.passage, case.subject
    stated = [fact for fact in reading.facts if fact.statement and fact.op != "~"]
    usual = [fact for fact in reading.facts if not fact.statement and fact.op == ":="]
    readings = case.evidence.failed[:3]
    yield "the same symbols, as written", any(not (each.facts or each.unmatched or each.opaque) for each in readings)
    yield "a symbol has a property in words", any("special" in passage.traits(stem) for stem in passage.stems)
    yield "far facts", min(1, max((passage.distance(f.statement) for f in stated if f.statement), default=0))
    yield "facts that were not settled", any(passage.is_shaky(fact) for fact in stated)
    yield "customs", bool(usual)
    yield "the next link fails too", not (case.is_odd or reading.unmatched or reading.vague) and _fails_next(passage)
    defined = (fact.left.stems for fact in reading.facts if fact.op == ":=" and fact.left.kind == "name")
    yield "a symbol is both defined and free", not reading.origins.keys().isdisjoint(frozenset().union(*defined))
    yield "opaque symbols", bool(reading.opaque)
    yield "symbols on one side", min(len(reading.unmatched), 4)
    free = [t for t in subterms(*reading.relation[1:]) if t.op in ("sym", "random") and ONE not in t.shape]
    is_plain = not (case.repair or reading.unmatched or reading.vague or reading.equations)
    yield (
        "balanced, with no mend or square matrix",
        is_plain and not any(t.shape[0] == t.shape[1] for t in free) and not passage.has_moments,
    )
    yield "balanced, with no mend or fact", not (case.repair or reading.unmatched or reading.vague or reading.facts)
    meanings = [fact for fact in passage.definitions(key_of(subject)) if fact.statement] if subject else []
    yield "a letter in several uses", sum(map(passage.is_premise, meanings)) > 1
    for fact in (fact for fact in reading.facts if subject and fact.left.label == subject.label != ""):
        is_result = bool(fact.statement) and not passage.is_premise(fact)
        yield "against a result" if is_result else "against a definition" if fact.statement else "against custom", True
        break
