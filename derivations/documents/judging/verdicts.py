"""The verdict on one step, from its role, from how it fares under each reading, and from what would mend it."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from itertools import chain

from derivations.documents.context.expressions import ZERO, Expr
from derivations.documents.context.facts import EQUALS, ORDERS, is_density, key_of, solved, target
from derivations.documents.context.passage import Passage, Standing
from derivations.documents.judging.evidence import Evidence, Repair, gather
from derivations.documents.judging.slips import PLAIN, slips
from derivations.documents.judging.trials import settle
from derivations.documents.readings import densities
from derivations.documents.readings.goals import ways
from derivations.documents.readings.reading import Goal, Reading
from derivations.instances import Counterexample

FEW_READINGS = 6  # for a part of a step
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


class Judge:
    def __init__(self, passage: Passage) -> None:
        self.passage, self.step, self.here = passage, passage.step, passage.here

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
        is_named = left and step.k == 0 and left[0].label
        if right and is_new and not (is_named or is_density(right[0]) or right[0].label in step.left.labels):
            return right[0]
        is_simple = left and (left[0].label or all(arg.kind == "name" for arg in left[0].args[:1]))
        return left[0] if left and is_simple and step.k == 0 else None

    @cached_property
    def is_fresh(self) -> bool:
        """Whether nothing gives the subject a meaning yet, so that there is nothing to check."""
        subject, passage = self.subject, self.passage
        if subject is None:
            return False
        if self.step.right.kind == "law" or subject.is_moment:
            about = target(subject) if not subject.is_moment else subject.args[0]
            if about.kind != "name" or len(set(subject.args[: 2 * subject.is_moment])) > 1:
                return False
            stem = next(iter(about.stems))
            before = [f for f in (*passage.laws(stem), *passage.moments(stem)) if f.steps[-1:] < (self.step.number,)]
            defined = [f for label in (about.label, stem) for f in passage.definitions(label) if f.is_default]
            is_given = passage.is_noise(stem) or (about.data.stem in "yY" and not any(f.statement for f in defined))
            return not before and (is_given or not defined) and not self.step.right.is_chancy * subject.is_moment
        if not subject.label or self.step.right.labels & {subject.label}:
            return False
        name = (subject if subject.kind == "name" else subject.args[0]).data
        labels = {subject.label, name.stem, name.stem + "_{#}", name.stem.upper()}
        is_met = any(map(passage.is_met, labels))
        is_usual = any(map(passage.definitions, {key_of(subject), *labels})) or any(
            densities.meanings(passage, subject)
        )
        return not is_met and not is_usual

    @property
    def is_stated(self) -> bool:
        """Whether the author puts it forward as a premise."""
        return self.step.op in (":=", "=:") or (
            self.step.k == 0 and self.here.lead in _STATED and not self.here.follows
        )

    # ---- The table

    def outcome(self) -> Outcome:
        op = self.step.op
        if self.here.is_silenced:
            return Outcome("assumed", "a comment silences it", "premise")
        if "disowned" in self.here.moods:
            return Outcome("assumed", "the text does not vouch for it", "identity")
        if op in ("in", "!=", ":") or (op in ORDERS and self._is_bound()):
            return Outcome("assumed", "it is taken as a condition", "premise")
        if self.is_fresh:
            return Outcome("assumed", "it is taken as a definition", "premise")
        whole: Evidence | None = None
        parts: list[Evidence] = []
        for k, (goals, is_whole) in enumerate(ways(self.passage)):
            if whole and not is_whole and self._is_settled(whole):
                break
            found = [
                gather(self.passage, goal, *([] if is_whole else [FEW_READINGS if k < 3 else 3])) for goal in goals
            ]
            unproved = [evidence for evidence in found if not evidence.proved]
            if not unproved and (doubt := self._doubt(found[0])):
                return doubt
            if not unproved:
                return self._proved(found, is_whole)
            if is_whole:
                whole = found[0]
            elif len(unproved) == 1:
                parts += unproved
        return self._unproved(whole, parts)

    def _is_bound(self) -> bool:
        sides = self.step.left, self.step.right
        return all(
            side.kind in ("name", "number", "neg") or (len(side.parts) < 4 and not side.is_chancy) for side in sides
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
        if (
            self.subject
            and self.subject.kind == "name"
            and (self.here.lead == "define" or is_model)
            and standing == "custom"
        ):
            return Outcome("assumed", "it is taken as a definition", standing)
        reading = reading._replace(facts=tuple(facts))
        return Outcome("proved", "", standing, None, reading, conditions=judgement.conditions, is_whole=is_whole)

    def _unproved(self, whole: Evidence | None, parts: list[Evidence]) -> Outcome:
        evidences = [whole, *parts] if whole else parts
        held = next((evidence.held for evidence in evidences if evidence.held), None)
        if held and not self.is_stated:
            return Outcome("tested", held[1].message, "derived", reading=held[0], is_whole=bool(whole and whole.held))
        is_checked = self.step.op not in ("approx", "~", "perp") or self.step.right.kind == "law"
        for evidence in evidences[:2] if is_checked and not held else ():
            if suspicion := self._suspicion(evidence, evidence is whole):
                return suspicion
        if self.subject and self.subject.label:
            is_departure = any(
                not f.statement and f.left.label == self.subject.label
                for e in evidences
                for r in e.failed
                for f in r.facts
            )
            is_plain = not any(reading.opaque for e in evidences for reading in e.failed[:1])
            standing: Standing = "departure" if is_departure and is_plain else "premise"
            if self.here.lead != "result" or self.step.op != "=":
                return Outcome("assumed", "it is taken as a definition", standing)
            return Outcome("undecided", "it does not follow from the page as read; later steps may use it", "open")
        if self.is_stated or self.subject or (self.step.right == ZERO and (self.step.k or self.here.lead == "solve")):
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

    # ---- Whether a failure is a slip

    def _doubt(self, evidence: Evidence) -> Outcome | None:
        """An assumption that makes a term 0, or a matrix I, proves a slip in it too. It should not be needed."""
        assert evidence.proved
        proved = evidence.proved[0]
        is_guessed = not evidence.is_natural(proved) or any(not f.is_firm and f.op != ":=" for f in proved.facts)
        if not (is_guessed or (proved.equations and self.step.k and self.step.right != ZERO)):
            return None
        kinds = ("sign", "number", "inverse", "power", "order", "scalar") if is_guessed else ("sign",)
        for reading in [r for r in evidence.failed if not r.equations and not r.unmatched][:2]:
            for slip in chain(slips(reading, True), slips(reading, False, (2,)) if is_guessed else ()):
                if slip.kind in kinds and settle(reading.context, reading.claim(slip.mended)).verdict == "proved":
                    repair = Repair(slip, reading, True)
                    return Outcome("undecided", "", "mistake", "false-claim", reading, repair, fault=slip.side)
        return None

    def _suspicion(self, evidence: Evidence, is_whole: bool) -> Outcome | None:
        goal = evidence.goal
        size = sum(part.kind == "name" for side in (goal.left, goal.right) for part in side.parts)
        decimals = any(
            p.kind == "number" and p.data.denominator > 4 for side in (goal.left, goal.right) for p in side.parts
        )
        if decimals or self.step.op in (":=", "=:") or (self.here.lead == "if" and self.step.k == 0):
            return None
        if goal.op in ORDERS and (self.is_stated or not evidence.failed or len(evidence.failed[0].unmatched) > 1):
            return None
        repair = evidence.repair(not self.is_stated and size >= 4, self.subject)
        odd = self._odd_side(evidence) if is_whole else None
        if not repair and not odd:
            return self._closed(evidence) if size >= 6 and not self.is_stated else None
        reading = repair.reading if repair else evidence.failed[0]
        kind = repair.slip.kind if repair else "chain"
        is_plain = kind in (*PLAIN, "shape")
        if not odd and ((size < 3 and not reading.facts) or (not is_plain and (self.is_stated or size < 4))):
            return None
        found = settle(reading.context, reading.claim()).counterexample if kind not in ("shape", "hat") else None
        is_sure = (is_plain or odd) and is_whole and not reading.opaque and "loose" not in self.here.moods
        is_sure = is_sure and all(fact.is_firm for fact in reading.facts) and (found or kind == "shape")
        is_sure = is_sure and not self.is_stated and (not repair or repair.is_proved)
        code = "shape-mismatch" if kind == "shape" else "does-not-follow" if reading.equations else "false-claim"
        if self.subject and any(f.left.label == self.subject.label and f.statement for f in reading.facts):
            code = "changed-definition" if self.subject.label else code
            is_sure = is_sure and (code != "changed-definition" or "recalled" in self.here.moods)
        fault = odd or (repair.slip.side if repair else None)
        return Outcome(
            "refuted" if is_sure else "undecided", "", "mistake", code, reading, repair, found, (), fault, is_whole
        )

    def _closed(self, evidence: Evidence) -> Outcome | None:
        """A link of a chain that fails although its sides have the same symbols, and all were understood."""
        reading = next((r for r in evidence.failed if not (r.unmatched or r.vague or r.equations)), None)
        is_link = self.step.k and self.passage.standing.get(self.step.number - 1) in (
            "derived",
            "identity",
            "custom",
            "premise",
        )
        if (
            not reading
            or not is_link
            or self.passage.equations
            or "loose" in self.here.moods
            or self.step.right == ZERO
        ):
            return None
        found = settle(reading.context, reading.claim()).counterexample
        return found and Outcome("undecided", "", "mistake", "false-claim", reading, None, found)

    def _odd_side(self, evidence: Evidence) -> int | None:
        """The side of a chain without which the chain holds."""
        sides, operators, k = self.here.sides, self.here.operators, self.step.k
        if not evidence.failed or evidence.failed[0].opaque or len(evidence.failed[0].unmatched) > 1:
            return None
        if operators[k : k + 2] == ("=", "=") and sides[k] != sides[k + 2]:
            skipped = gather(self.passage, Goal("=", sides[k], sides[k + 2]), FEW_READINGS)
            if skipped.proved and not gather(self.passage, Goal("=", sides[k + 1], sides[k + 2]), FEW_READINGS).proved:
                return 2
        return None
