"""Trying a claim under one reading after another."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from derivations.documents.readings.reading import Reading
from derivations.instances import Counterexample, Examination, examine, satisfy
from derivations.latex import Claim, Misfit
from derivations.terms import subterms
from derivations.terms.term import MOMENTS
from derivations.verdicts.judgement import Judgement, judge

MAX_SEARCHES = 2  # for a proof of one step
MAX_MUDDLED = 4  # readings that were not read, or that have symbols of unknown meaning
FEWEST = 4  # instances
BUDGET = 60_000  # rewriting steps in a search
# Authors add a scalar to a vector, square a vector and divide by one, and mean something plain by it.
_ALLOWED = re.compile(r"add.*\b1×1|a power|a divisor|square root|subscript|index|argument of")


class Held(NamedTuple):
    reading: Reading
    judgement: Judgement | None  # None if no proof was asked for


class Failed(NamedTuple):
    reading: Reading
    counterexample: Counterexample | None  # None if the shapes do not fit


@dataclass
class Trial:
    """What the readings of a claim came to."""

    held: Held | None = None
    failed: list[Failed] = field(default_factory=list)
    unread: list[Reading] = field(default_factory=list)
    open: Held | None = None  # a reading that neither held nor failed

    @property
    def first(self) -> Reading | None:
        return next(iter([failed.reading for failed in self.failed] + self.unread), None)


def tried(readings: Iterable[Reading], prove: bool, thorough: bool = True) -> Trial:
    """Stop at the first reading that is proved or, without `prove`, that holds on instances.

    Without `thorough`, one instance is enough.
    """
    trial, searches, muddled = Trial(), 0, 0
    for reading in readings:
        claim = reading.parsed
        muddled += bool(reading.unknown or reading.lost) or not isinstance(claim, Claim | Misfit)
        if muddled > MAX_MUDDLED and all(each.reading.unknown or each.reading.lost for each in trial.failed):
            break
        if not isinstance(claim, Claim) or is_vacuous(claim):
            if cannot_fit(reading):
                trial.failed.append(Failed(reading, None))
            else:
                trial.unread.append(reading)
        elif not _is_contrived(reading, claim, trial):
            searches += _try(trial, reading, claim, prove, thorough and not trial.held)
        is_settled = trial.held and (not trial.held.judgement or trial.held.judgement.proof)
        if is_settled or searches >= (MAX_SEARCHES if trial.held else 3 * MAX_SEARCHES):
            break
    return trial


def _try(trial: Trial, reading: Reading, claim: Claim, prove: bool, thorough: bool) -> bool:
    """Add one reading to a trial. Return whether a proof was sought."""
    found = examine(claim.context, claim.relations[0], "glance")
    if not found.witness and not reading.of_origin("assumption", "premise"):
        found = examine(claim.context, claim.relations[0], "quick")
    judgement = None
    if found.witness and not found.counterexample:
        judgement = judge(claim.context, claim.relations[0], False, BUDGET) if prove else None
        if thorough and (not judgement or judgement.verdict == "tested"):
            found = examined(claim)
            if judgement and found.tried < FEWEST:
                judgement = replace(
                    judgement, verdict="undecided", message="no proof was found, and few instances settle it"
                )
    if counterexample := found.counterexample or (judgement and judgement.counterexample):
        trial.failed.append(Failed(reading, counterexample))
    elif judgement.verdict != "undecided" if judgement else found.tried:
        trial.held = Held(reading, judgement) if not trial.held or (judgement and judgement.proof) else trial.held
    elif not reading.is_free and (found.witness or not reading.of_origin("assumption", "premise", "hedge")):
        trial.open = trial.open or Held(reading, judgement)
    return judgement is not None


def examined(claim: Claim) -> Examination:
    """Try a claim on enough instances that it cannot hold by luck."""
    found = examine(claim.context, claim.relations[0], "quick")
    is_enough = found.counterexample or not found.witness or found.tried >= FEWEST
    return found if is_enough else examine(claim.context, claim.relations[0], "thorough")


def _is_contrived(reading: Reading, claim: Claim, trial: Trial) -> bool:
    """Whether the step fits only with unlikely shapes: x as a scalar in xᵀ, or X as a square matrix in X⁻¹."""
    relation = claim.relations[0]
    scalars = {term for term in claim.inferred if term.is_scalar}
    if any(term.op == "transpose" and term.args[0] in scalars for term in subterms(relation.left, relation.right)):
        return True
    misfits = [failed.reading for failed in trial.failed if not failed.counterexample]
    if reading.is_free and reading.setting.family == "none" and trial.open and not trial.open.judgement:
        return True  # in the model it is nowhere defined
    if not reading.is_free or not trial.failed:
        return False
    has_capital = any(re.fullmatch(r"[A-Z]", term.data) for term in scalars)
    return has_capital or (
        reading.setting.family == "none" and any(other.setting.family != "none" for other in misfits)
    )


def says_nothing(reading: Reading) -> bool:
    """Whether the claim only equates an expression with itself, or a name with its very definition."""
    if not isinstance(reading.parsed, Claim):
        return False
    _, left, right = reading.parsed.relations[0]
    return left is right or any(a.op == "name" and a.args[0] is b for a, b in ((left, right), (right, left)))


def is_vacuous(claim: Claim) -> bool:
    """Whether moments are taken only of things that this reading holds fixed, as the page surely does not."""
    relation = claim.relations[0]
    taken = [term for term in subterms(relation.left, relation.right) if term.op in MOMENTS]
    return bool(taken) and not any(argument.random for term in taken for argument in term.args)


def cannot_fit(reading: Reading) -> bool:
    """Whether the shapes clash, and not merely in one of the ways that authors allow themselves."""
    error = reading.parsed
    if not isinstance(error, Misfit) or _ALLOWED.search(error.message):
        return False
    return satisfy(error.context, error.clash) is not None
