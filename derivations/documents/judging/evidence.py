"""What the readings of a step show: a proof, or how it fails."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property

from derivations.documents.context.passage import Passage
from derivations.documents.judging.probe import probe
from derivations.documents.judging.trials import glance, settle
from derivations.documents.judging.vacuity import is_vacuous
from derivations.documents.readings.reading import Reading, StepGoal
from derivations.documents.readings.search import FULLEST, MAX_READINGS, Attempt, readings
from derivations.documents.readings.sizes import MisfitError
from derivations.verdicts.judgement import Judgement

MAX_PROOFS = 4  # searches for a proof of one goal
MAX_GLANCES = 4  # readings of one goal that are put to the exact evaluator, where floats cannot tell
FEW_READINGS = 6  # for a part of a step


@dataclass
class Evidence:
    """All that was found out about one goal."""

    passage: Passage
    goal: StepGoal
    proved: tuple[Reading, Judgement] | None = None
    held: tuple[Reading, Judgement] | None = None  # it has no counterexample, and no proof
    failures: list[Attempt] = field(default_factory=list)
    misfits: list[Attempt] = field(default_factory=list)
    unread: str = ""
    is_masked: bool = False  # whether it has a proof that is vacuous

    @cached_property
    def failed(self) -> list[Reading]:
        """The readings under which it fails, those that leave least unexplained first."""
        ranked = sorted(self.failures, key=lambda each: len(each.outcome.unshared) + 0.6 * each.cost)  # type: ignore[union-attr]
        return list({id(each.outcome): each.outcome for each in ranked if isinstance(each.outcome, Reading)}.values())

    @cached_property
    def fullest(self) -> Reading | None:
        """The reading that takes all definitions and conditions, so that a counterexample respects them."""
        full = (each.outcome for each in self.failures if each.picks == FULLEST)
        return next((reading for reading in full if isinstance(reading, Reading)), None)

    def is_hopeless(self, reading: Reading) -> bool:
        """Whether a reading is dear to test and seldom holds: it has equations and several symbols of its own, or is
        a law in which a defined symbol is left free."""
        if reading.strays or not self.failures:
            return False
        assumed, own = sum(not fact.note for fact in reading.equations), len(reading.unshared)
        tried = sum(bool(getattr(each.outcome, "equations", ())) for each in self.failures)
        if assumed and own > (0 if assumed > 1 else 2 if tried > 1 else 3):
            return True
        is_loose_law = self.goal.op == "~" and bool(reading.unmatched & reading.vague)
        return (is_loose_law or own > (1 if assumed else 3)) and _is_slow(reading)

    def is_natural(self, reading: Reading) -> bool:
        """With enough assumed, some edit mends anything. So a slip is sought only from the line before."""
        latest = self.passage.here.first - 4
        is_next = all(fact.steps[-1] >= latest if fact.steps else fact.cost < 1 for fact in reading.equations)
        is_far_fetched = any(
            not (fact.is_default or fact.note)
            and not (fact.statement and (fact.right.labels or self.passage.is_near(fact.statement, 2)))
            for fact in reading.facts
        )
        return len(reading.equations) <= 1 and is_next and not is_far_fetched


def fails(reading: Reading) -> bool:
    if reading.strays:
        return True
    quick = probe(reading.context, reading.claim())
    return not quick if quick is not None else bool(glance(reading.context, reading.claim()).counterexample)


def _is_slow(reading: Reading) -> bool:
    return not reading.strays and probe(reading.context, reading.claim()) is None


def gather(passage: Passage, goal: StepGoal, limit: int = MAX_READINGS) -> Evidence:
    """Try the readings of a goal in turn, until one is proved."""
    evidence, proofs, glances = Evidence(passage, goal), 0, 0
    for each in readings(passage, goal, limit):
        reading = each.outcome
        if isinstance(reading, MisfitError):
            evidence.misfits.append(each)
        elif not isinstance(reading, Reading):
            evidence.unread = evidence.unread or str(reading)
        elif any(reading is earlier.outcome for earlier in evidence.failures):
            evidence.failures.append(each)
        elif evidence.is_hopeless(reading) or (_is_slow(reading) and (glances := glances + 1) > MAX_GLANCES):
            continue
        elif fails(reading):
            evidence.failures.append(each)
        elif not (reading.equations and _is_slow(reading)) or glance(reading.context, reading.claim()).witness:
            judgement = settle(reading.context, reading.claim())
            if judgement.verdict == "proved" and not is_vacuous(passage, reading, judgement):
                evidence.proved = reading, judgement
                break
            evidence.is_masked |= judgement.verdict == "proved"
            if judgement.verdict == "refuted":
                evidence.failures.append(each)
            is_telling = reading.relation.op == "=" and not any(h.op == "=" for h in reading.context.hypotheses)
            if (
                judgement.verdict == "tested"
                and (is_telling or not evidence.failures)
                and evidence.is_natural(reading)
                and not is_vacuous(passage, reading, judgement)
            ):
                evidence.held = evidence.held or (reading, judgement)
            if (proofs := proofs + 1) == MAX_PROOFS:
                break
    return evidence
