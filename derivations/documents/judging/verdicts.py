"""The verdict on one step, from its role, from how it fares under each reading, and from what would mend it."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

from derivations.documents.balances.flaws import Flaw, lost_sum
from derivations.documents.context.expressions import ZERO, Expr
from derivations.documents.context.facts import (
    EQUALS,
    ORDERS,
    Fact,
    is_density,
    is_gathering,
    is_named_twice,
    key_of,
    solved,
    target,
)
from derivations.documents.context.passage import Passage
from derivations.documents.context.surroundings import Standing
from derivations.documents.judging.evidence import FEW_READINGS, Evidence, gather
from derivations.documents.judging.repairs import Repair
from derivations.documents.judging.suspicions import Suspect, Suspicion, doubt
from derivations.documents.readings.goals import ways
from derivations.documents.readings.meanings import meanings
from derivations.documents.readings.posteriors import implied_laws
from derivations.documents.readings.reading import Reading
from derivations.documents.readings.search import MAX_READINGS
from derivations.instances import Counterexample

_UNSETTLED = "it does not follow from the page as read; later steps may use it"
_STATED = ("define", "assume", "if", "where")


@dataclass(frozen=True)
class Outcome:
    verdict: str
    message: str
    standing: Standing = "open"
    code: str | None = None
    reading: Reading | None = None
    repair: Repair | None = None
    counterexample: Counterexample | None = None
    conditions: tuple[object, ...] = ()
    fault: int | None = None  # the side at fault: 1 for the left, 2 for the right
    is_whole: bool = True  # whether the reading is of the whole step, and not of a part

    @property
    def is_mistake(self) -> bool:
        return self.standing == "mistake"

    @property
    def is_open(self) -> bool:
        return self.verdict in ("assumed", "undecided", "unread") and not self.is_mistake


class Judge:
    def __init__(self, passage: Passage) -> None:
        self.passage, self.step, self.here = passage, passage.step, passage.here
        self.tried: list[Evidence] = []

    # ---- The role of the step

    @cached_property
    def subject(self) -> Expr | None:
        """What the step would define, if it is a definition: only something that stands alone can be defined."""
        step = self.step
        if step.right.kind == "law":
            return step.left if (step.k == 0 and target(step.left).kind == "name") or is_density(step.left) else None
        if step.op not in (*EQUALS, "propto"):
            return None
        left, right = solved(step.left, step.right), solved(step.right, step.left)
        is_new = right and right[0].label and not self.passage.is_met(right[0].label)
        is_first = step.k == 0 or (step.k == 1 and is_named_twice(self.here.sides))
        is_named = left and is_first and left[0].label
        if right and is_new and not (is_named or is_density(right[0]) or right[0].label in step.left.labels):
            return right[0]
        is_simple = left and (left[0].label or all(arg.kind == "name" for arg in left[0].args[:1]))
        is_own = left and left[0] is not step.left and left[0].label in step.right.labels
        return left[0] if left and is_simple and is_first and not is_own else None

    @cached_property
    def is_fresh(self) -> bool:
        """Whether nothing gives the subject a meaning yet, so that there is nothing to check."""
        subject, passage = self.subject, self.passage
        if subject is None:
            return False
        if self.step.right.kind == "law" or subject.is_moment:
            about = target(subject) if not subject.is_moment else subject.args[0]
            if about.kind != "name" or (subject.is_moment and len(set(subject.arguments)) > 1):
                return False
            if subject.kind != "name" and (implied_laws(passage, subject) or any(meanings(passage, subject))):
                return False
            stem = next(iter(about.stems))
            before = [f for f in (*passage.laws(stem), *passage.moments(stem)) if f.steps[-1:] < (self.step.number,)]
            defined = [f for label in (about.label, stem) for f in passage.definitions(label) if f.is_default]
            defined += meanings(passage, about) if about.label.startswith(r"\bar") else []
            is_given = passage.is_noise(stem) or (about.data.stem in "yY" and not any(f.statement for f in defined))
            return not before and (is_given or not defined) and not self.step.right.has_moments * subject.is_moment
        if subject.kind == "name" and is_gathering(subject, self.step.right):
            return True
        if not subject.label or self.step.right.labels & {subject.label}:
            return False
        name = (subject if subject.kind == "name" else subject.args[0]).data
        labels = {subject.label, name.stem, name.stem + "_{#}", name.stem.upper()}
        is_met = any(map(passage.is_met, labels))
        is_usual = any(map(passage.definitions, {key_of(subject), *labels})) or any(meanings(passage, subject))
        return not is_met and not is_usual

    @property
    def is_stated(self) -> bool:
        """Whether the author puts it forward as a premise."""
        if self.step.op in (":=", "=:"):
            return True
        here, subject = self.here, self.subject
        if here.is_display and here.lead == "where" and not subject:
            return False
        if here.is_display and here.lead == "define" and not (subject and subject.label):
            return False  # "is written as" defines nothing, unless a name stands alone
        return self.step.k == 0 and here.lead in _STATED and not here.follows

    @property
    def _is_said_to_follow(self) -> bool:
        return self.here.lead == "result" or self.here.follows

    def _is_rewritten(self, subject: Expr) -> bool:
        """Whether the step only gives another formula, in old symbols, for what has just had one."""
        passage, labels = self.passage, self.step.right.labels
        before = (fact.statement for fact in passage.definitions(key_of(subject)) if fact.steps)
        is_defined = any(each and each.number < self.here.number and passage.is_near(each, 4) for each in before)
        return is_defined and self.here.is_display and bool(labels) and all(map(passage.is_met, labels))

    # ---- The table

    def outcome(self) -> Outcome:
        op = self.step.op
        if self.here.is_silenced:
            return Outcome("assumed", "a comment silences it", "premise")
        if "disowned" in self.here.moods:
            return Outcome("assumed", "the text does not vouch for it", "identity")
        if op in ("in", "!=", ":") or (op in ORDERS and self._is_bound()):
            return Outcome("assumed", "it is taken as a condition", "premise")
        if flaw := lost_sum(self.passage):  # nor may the same slip in the line before prove it
            return _flawed(flaw)
        outcome = self._taken() if self.is_fresh else self._tried()
        if outcome.is_open and self._is_clouded and not (narrow := Judge(self.passage.narrowed)).is_fresh:
            second = narrow._tried()
            if second.verdict == "proved":
                return second
        flaw = self.passage.flaw if outcome.is_open else None
        return _flawed(flaw) if flaw and flaw.is_firm else outcome

    def _taken(self) -> Outcome:
        """A law that is said to follow is a result, though nothing on the page could lead to it."""
        if self.step.right.kind == "law" and self._is_said_to_follow and self.step.left.kind != "name":
            return Outcome("undecided", _UNSETTLED, "premise")
        return Outcome("assumed", "it is taken as a definition", "premise")

    @property
    def _is_clouded(self) -> bool:
        """Whether what was said long ago may be why the step is not proved."""
        if not self.tried or not self.here.is_display or self.is_stated:
            return False
        first = self.tried[0]
        used = (fact.statement for each in first.failures[:4] for fact in each.outcome.facts)  # type: ignore[union-attr]
        return self.passage.forgets and (
            len(first.misfits) > len(first.failures) or not all(map(self.passage.is_at_hand, filter(None, used)))
        )

    def _tried(self) -> Outcome:
        whole: Evidence | None = None
        parts: list[Evidence] = []
        for k, (goals, is_whole) in enumerate(ways(self.passage)):
            if whole and not is_whole and self._is_settled(whole):
                break
            found = [
                gather(self.passage, goal, self._effort if is_whole else FEW_READINGS if k < 3 else 3) for goal in goals
            ]
            self.tried += found
            unproved = [evidence for evidence in found if not evidence.proved]
            if not unproved and (suspicion := doubt(found[0])):
                return _mistake(suspicion, is_whole)
            if not unproved:
                return self._proved(found, is_whole)
            if is_whole:
                whole = found[0]
            elif len(unproved) == 1:
                parts += unproved
        return self._unproved(whole, parts)

    @property
    def _effort(self) -> int:
        """How many readings to try. What is put forward as a premise, or is very short, seldom repays many."""
        size = len(self.step.left.parts) + len(self.step.right.parts)
        if self.passage.is_narrow:
            return FEW_READINGS
        if not self.here.is_display:
            return FEW_READINGS if size < 5 or self.is_stated else MAX_READINGS // 2
        return MAX_READINGS // 2 if size < 5 or self.is_stated else MAX_READINGS

    def _is_bound(self) -> bool:
        sides = self.step.left, self.step.right
        return all(
            side.kind in ("name", "number", "neg") or (len(side.parts) < 4 and not side.has_moments) for side in sides
        ) and not any(self.passage.definitions(label) for side in sides for label in side.labels)

    @staticmethod
    def _is_settled(whole: Evidence) -> bool:
        """Whether its parts could add nothing: all of it was understood, and it fails."""
        return (
            whole.goal.op == "=" and bool(whole.failed) and not whole.held and not any(r.opaque for r in whole.failed)
        )

    def _proved(self, found: list[Evidence], is_whole: bool) -> Outcome:
        proofs = [evidence.proved for evidence in found if evidence.proved]
        (reading, judgement), facts = proofs[0], [fact for each, _ in proofs for fact in each.facts]
        stated = [fact for fact in facts if fact.steps and self.passage.standing.get(fact.steps[0]) != "custom"]
        standing: Standing = "derived" if stated or reading.equations else "custom" if facts else "identity"
        standing = "custom" if reading.equations and self.subject and self.subject.kind == "name" else standing
        is_model = any(not fact.statement and fact.left.label[:2] in ("y", "Y", "y_", "Y_") for fact in facts)
        is_model &= bool(self.subject) and self.step.left.label[:2] in ("y", "Y", "y_", "Y_")
        if (
            self.subject
            and self.subject.kind == "name"
            and (self.here.lead == "define" or is_model)
            and standing == "custom"
        ):
            return Outcome("assumed", "it is taken as a definition", standing)
        if self._restates_custom(stated, reading):
            return Outcome("assumed", "it is taken as a definition", "premise")
        reading = reading._replace(facts=tuple(facts))
        return Outcome("proved", "", standing, None, reading, conditions=judgement.conditions, is_whole=is_whole)

    def _restates_custom(self, stated: list[Fact], reading: Reading) -> bool:
        """Whether the step gives the errors a moment that only custom could prove."""
        subject = self.step.left
        if self.step.k or reading.equations or self.step.right.has_moments:
            return False
        stems = {stem for argument in subject.arguments for stem in argument.stems} if subject.is_moment else set()
        is_of_noise = len(stems) == 1 and self.passage.is_noise(*stems) and self.step.right != ZERO
        return is_of_noise and self.here.lead != "result" and all(fact.right == ZERO for fact in stated)

    def _unproved(self, whole: Evidence | None, parts: list[Evidence]) -> Outcome:
        evidences = [whole, *parts] if whole else parts
        held = next((evidence.held for evidence in evidences if evidence.held), None)
        if held and not self.is_stated:
            return Outcome("tested", held[1].message, "derived", reading=held[0], is_whole=bool(whole and whole.held))
        is_checked = self.step.op not in ("approx", "~", "perp") or self.step.right.kind == "law"
        is_checked &= not self.passage.is_narrow  # it is read again only in the hope of a proof
        is_checked &= not any(evidence.goal.is_of_sample for evidence in evidences)  # a term may only tend to 0
        for evidence in evidences[:2] if is_checked and not held else ():
            if suspicion := Suspect(evidence, self.subject, self.is_stated, evidence is whole).suspicion():
                return _mistake(suspicion, evidence is whole)
        if self.subject and self.subject.label:
            is_departure = any(
                f.left.label == self.subject.label and f.op == ":="
                for e in evidences
                for r in e.failed
                for f in r.facts
            )
            is_plain = not any(reading.opaque for e in evidences for reading in e.failed[:1])
            standing: Standing = "departure" if is_departure and is_plain else "premise"
            if not self.is_stated and (self._is_said_to_follow or (is_density(self.subject) and self.subject.given)):
                return Outcome("undecided", _UNSETTLED, "open")
            if not self.is_stated and self._is_rewritten(self.subject):
                return Outcome("undecided", _UNSETTLED, standing)
            return Outcome("assumed", "it is taken as a definition", standing)
        is_law = self.subject and self.step.right.kind == "law" and self.here.lead != "result"
        is_set = self.here.lead == "solve" or (self.step.k and not self.here.sides[0].has_moments)
        if self.is_stated or is_law or (self.step.right == ZERO and self.step.op == "=" and is_set):
            return Outcome("assumed", "it is taken as a condition", "premise")
        failed = whole.failed if whole else []
        if failed and not failed[0].opaque:
            return Outcome("undecided", "it fails as read, but may rest on something unsaid", reading=failed[0])
        if failed:
            return Outcome("unread", f"the meaning of `{min(failed[0].opaque, key=len)}` is not known")
        if whole and whole.misfits:
            return Outcome("unread", f"no shapes were found that fit: {whole.misfits[0].outcome}")
        if whole and not whole.unread:
            return Outcome("undecided", "no instance was found that settles it")
        return Outcome("unread", whole.unread if whole else "a relation of this kind is not checked")


def _flawed(flaw: Flaw) -> Outcome:
    return _mistake(Suspicion(flaw.code, False, None, fault=2, note=flaw.note), True)


def _mistake(suspicion: Suspicion, is_whole: bool) -> Outcome:
    code, is_sure, reading, repair, found, fault, note = suspicion
    verdict = "refuted" if is_sure else "undecided"
    message = f"this looks like a slip: {note}" if note else ""
    return Outcome(verdict, message, "mistake", code, reading, repair, found, (), fault, is_whole)
