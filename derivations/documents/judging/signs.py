"""The signs by which a slip is told from a step that rests on something unsaid. `odds.py` weighs them."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

from derivations.documents.context.expressions import ZERO, Expr, is_capital, letter_of
from derivations.documents.context.facts import ORDERS, is_density, key_of
from derivations.documents.judging.evidence import Evidence
from derivations.documents.judging.repairs import Repair
from derivations.documents.judging.slips import moved
from derivations.documents.readings.reading import Reading
from derivations.terms import ONE, Relation, subterms

_PROVED = ("derived", "identity", "custom")
_KINDS = {"order": "transpose", "operator": "sign", "index": "symbol", "swap": "symbol", "data": "symbol"}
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


def has_scalar_capital(relation: Relation) -> bool:
    """Whether a letter that is kept for matrices was read as a number."""
    scalars = (term.data for term in subterms(*relation[1:]) if term.op == "sym" and term.is_scalar)
    return any(is_capital(label) and letter_of(label) in "ABHMPQUVW" for label in scalars)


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
    yield "a law", goal.op == "~"
    yield "only a part", not case.is_whole
    yield "moments", any(part.is_moment for part in parts)
    yield "conditional moments", any(part.is_moment and bool(part.given) for part in parts)
    yield "means under several conditions", len({part.given for part in parts if part.is_moment}) > 1
    yield "integrals or unknown operators", any(part.kind == "opaque" for part in parts)
    yield "blocks with an index", any(part.indices and part.bold and is_capital(part.label) for part in parts)
    yield "densities", any(is_density(part) or part.kind == "density" for part in parts)
    yield "derivatives", any(part.kind == "derivative" for part in parts)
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
    yield "said loosely", "loose" in here.moods
    yield "could define", case.subject is not None
    yield "could define, if mended", case.subject is not None and bool(case.repair)
    yield "could define data", case.subject is not None and case.subject.label.lower()[:2] in ("y", "y_")
    yield "the chain holds without it", case.is_odd
    yield "put as a definition", case.is_stated and here.lead == "define"
    yield "the right side is written again", passage.is_repeated(passage.step.right)
    yield "defined again soon", bool(case.subject and passage.is_defined_soon(case.subject.label))
    yield "inline", not here.is_display
    yield "read narrowly", passage.is_narrow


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
    stray = [side.indices for side in repair.reading.relation[1:]]
    yield "mend binds a stray index", stray[0] != stray[1] and slip.mended.left.indices == slip.mended.right.indices
    yield "mend on the left", slip.side == 1
    yield "mend makes the sides the same", slip.mended.left is slip.mended.right
    bodies = [side.args[0] for side in slip.mended[1:] if side.op == "name"]
    yield "mend repeats a definition", any(body in slip.mended for body in bodies)
    yield "a capital is a scalar", has_scalar_capital(slip.mended)
    yield "mend moves a free array", any(a.op != "name" and not a.is_scalar for a in changed)
    yield "mend takes away", slip.new in slip.old.args
    yield "mend puts back", slip.old in slip.new.args
    yield (
        "mend on a lone matrix",
        not slip.old.is_scalar and slip.old.op in ("sym", "name") and slip.old is not slip.new,
    )
    yield "mend moves a vague symbol", any(atom.data in repair.reading.vague for atom in changed)
    yield "symbols moved", min(len(changed), 3)
    yield "mended as written", not repair.reading.facts
    cost = next((each.cost for each in case.evidence.failures if each.outcome is repair.reading), 0)
    yield "cost of the reading", min(cost, 2)


def _of_reading(case: Case) -> Iterator[Sign]:
    if not (reading := case.reading):
        return
    passage, subject = case.evidence.passage, case.subject
    stated = [fact for fact in reading.facts if fact.statement and fact.op != "~"]
    usual = [fact for fact in reading.facts if not fact.statement and fact.op == ":="]
    yield "facts", math.log2(1 + len(reading.facts))
    yield "far facts", min(1, max((passage.distance(f.statement) for f in stated if f.statement), default=0))
    yield "facts that are not at hand", not all(passage.is_at_hand(f.statement) for f in stated if f.statement)
    yield "doubtful facts", any(not (fact.is_firm and fact.is_default) for fact in reading.facts if fact.op == ":=")
    yield "facts that were not settled", any(passage.is_shaky(fact) for fact in stated)
    yield "customs", bool(usual)
    yield "the numbers of an example", any(fact.op == ":=" and not fact.right.labels for fact in stated)
    yield "an equation", bool(reading.equations)
    yield "opaque symbols", bool(reading.opaque)
    yield "definitions passed over", bool(reading.vague - reading.opaque)
    yield "symbols on one side", min(len(reading.unmatched), 4)
    yield "balanced, with no mend", not case.repair and not reading.unmatched and not reading.vague
    if not (case.repair or reading.unmatched or reading.equations) and passage.step.k:
        yield "size, if balanced with no mend in a chain", math.log2(len(case.evidence.goal.right.parts))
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
        yield "against the line before", bool(fact.statement and passage.here.number - fact.statement.number < 3)
        break
