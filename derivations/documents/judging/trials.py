"""Trying a claim under one reading after another."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from derivations.documents.readings.drafting import Reading
from derivations.instances import Counterexample, examine, satisfy
from derivations.latex import Claim, Misfit
from derivations.terms import subterms
from derivations.terms.term import MOMENTS
from derivations.verdicts.judgement import Judgement, judge

MAX_SEARCHES = 2  # for a proof of one step
MAX_MUDDLED = 6  # readings that were not read, or that have symbols of unknown meaning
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


def tried(readings: Iterable[Reading], prove: bool, thorough: bool = False) -> Trial:
    """Stop at the first reading that is proved or, without `prove`, that holds on a few instances."""
    trial, searches, muddled = Trial(), 0, 0
    for reading in readings:
        claim = reading.parsed
        muddled += bool(reading.unknown or reading.lost) or not isinstance(claim, Claim | Misfit)
        if muddled > MAX_MUDDLED and all(each.reading.unknown or each.reading.lost for each in trial.failed):
            break
        if reading.setting.family == "none" and _has_misfit(trial):
            continue  # with its symbols free, X^{-1} would fit
        if not isinstance(claim, Claim):
            if cannot_fit(reading):
                trial.failed.append(Failed(reading, None))
            else:
                trial.unread.append(reading)
            continue
        if _is_vacuous(claim):
            trial.unread.append(reading)
            continue
        found = examine(claim.context, claim.relations[0], "glance")
        if not found.counterexample and not prove:
            found = examine(claim.context, claim.relations[0], "quick")
        judgement = judge(claim.context, claim.relations[0], False, BUDGET) if prove and not found.counterexample else None
        if thorough and judgement and judgement.verdict == "tested" and not trial.held:
            found = examine(claim.context, claim.relations[0], "thorough")
        if counterexample := found.counterexample or (judgement and judgement.counterexample):
            trial.failed.append(Failed(reading, counterexample))
        elif not (judgement.verdict != "undecided" if judgement else found.tried):
            is_impossible = not found.witness and reading.of_origin("assumption", "premise", "hedge")
            trial.open = trial.open or (None if is_impossible else Held(reading, judgement))
        elif not judgement or judgement.verdict == "proved":
            trial.held = Held(reading, judgement)
            break
        else:
            trial.held = trial.held or Held(reading, judgement)
        searches += judgement is not None
        if searches >= (MAX_SEARCHES if trial.held else 3 * MAX_SEARCHES):
            break
    return trial


def _has_misfit(trial: Trial) -> bool:
    misfits = (failed.reading for failed in trial.failed if not failed.counterexample)
    return any(reading.setting.family != "none" for reading in misfits)


def _is_vacuous(claim: Claim) -> bool:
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
