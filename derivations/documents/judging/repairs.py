"""Mending a step by one small edit. A repair is offered only once it is proved."""

import re
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from derivations.documents.context.page import ORDERS
from derivations.documents.formulas.atoms import Atoms, latex, split
from derivations.documents.formulas.chains import RELATIONS
from derivations.documents.formulas.symbols import has_derivative, moments, used
from derivations.documents.formulas.typography import parse
from derivations.documents.judging.edits import MAX_EDITS, Evidence, edits, evidence
from derivations.documents.judging.notation import as_the_author_would, tidy
from derivations.documents.judging.trials import BUDGET, Failed, examined, is_vacuous
from derivations.documents.readings.drafting import Readings
from derivations.documents.readings.reading import Reading
from derivations.instances import Instance, NoValueError, examine
from derivations.instances.budget import Budget
from derivations.instances.checking import outcome
from derivations.instances.evaluation import Scope
from derivations.instances.problem import Problem
from derivations.latex import Claim, ReadError, read_claim
from derivations.latex.reading import read_sides
from derivations.verdicts.judgement import judge
from derivations.verdicts.repair import repair
from derivations.verdicts.slips import Slips, Stock

MAX_TRIED = 160  # edits that are read, under one reading


class Repair(NamedTuple):
    text: str | None  # in the author's notation; None if the edit held on instances but was not proved
    side: str | None
    premise: str | None = None  # the line before, if that is what was edited


def mended(readings: Readings, failed: Failed, needed: Evidence, fault: str | None) -> Repair | None:
    """Find an edit, of one of these kinds, after which the step holds under the same reading.

    Edits of the right side come first, unless the left is known to be at `fault`.
    """
    reading, counterexample = failed
    premises = [given for meaning in reading.of_origin("premise").values() for given in meaning.givens]
    known = used(parse(reading.claim)).keys() | reading.meanings.keys()
    unproved, shapes = None, shapes_of(reading)
    left = reading.claim[: len(latex(split(parse(reading.claim), *RELATIONS)[0])) + 2]
    texts = (re.sub(r"\^\{ ?1\}", "", text) for text in edits(readings, reading, needed))
    kinds = {text: kind for text in texts if (kind := evidence(reading.claim, text)) in needed}
    for text in sorted(
        kinds, key=lambda t: (t.startswith(left) == (fault == "left"), kinds[t].value, len(t.replace(" ", "")))
    )[:MAX_TRIED]:
        if latex(atoms := parse(text)) in (reading.claim, *premises):
            continue
        is_same = used(atoms).keys() <= known
        claim = read_with(text, reading, *shapes) if is_same else readings.like(reading, atoms).parsed
        if not isinstance(claim, Claim) or (is_same and counterexample and _fails_on(claim, counterexample.instance)):
            continue
        if is_vacuous(claim) or not holds(claim) or claim.relations[0].left is claim.relations[0].right:
            continue
        verdict = judge(claim.context, claim.relations[0], False, BUDGET).verdict
        if verdict == "proved":
            return _written(readings, reading, atoms)
        if verdict == "tested" and kinds[text] in Evidence.STRONG and not examined(claim).counterexample:
            unproved = _written(readings, reading, atoms)._replace(text=None)
            break
    return unproved or (_mended_premise(reading, premises[0]) if premises and readings.step.chain.arrow else None)


def _mended_premise(reading: Reading, premise: str) -> Repair | None:
    """The slip may be a sign in the line before, which this line then puts right."""
    left, right = read_sides(premise, reading.model, reading.givens)[0]
    for text in islice(Slips(premise, left, right, Stock([], [], {})).claims(True), MAX_EDITS):
        if evidence(premise, text) in Evidence.STRONG and latex(parse(text)) != reading.claim:
            givens = tuple(text if given == premise else given for given in reading.givens)
            claim = read_with(reading.claim, replace(reading, givens=givens), *shapes_of(reading))
            if claim and holds(claim) and judge(claim.context, claim.relations[0], False, BUDGET).verdict == "proved":
                return Repair(None, None, tidy(text))
    return None


def read_with(text: str, reading: Reading, *more: str) -> Claim | None:
    try:
        return read_claim(text, reading.model, (*more, *reading.givens))
    except ReadError:
        return None


def _fails_on(claim: Claim, instance: Instance) -> bool:
    """Most edits still fail on the step's own counterexample, which is quicker to try than a new instance."""
    problem = Problem(claim.context, claim.relations[0])
    try:
        found = problem.fits(instance.sizes, instance.values) and outcome(
            Scope(instance, claim.context, Budget()), claim.relations[0]
        )
    except NoValueError:
        return False
    return bool(found and found[0].status == "fails")


def holds(claim: Claim) -> bool:
    found = examine(claim.context, claim.relations[0], "glance")
    return bool(found.witness) and not found.counterexample


def shapes_of(reading: Reading) -> list[str]:
    """Declare the shapes that were inferred, so that no edit holds by making vectors into scalars."""
    inferred = reading.parsed.inferred if isinstance(reading.parsed, Claim) else ()
    return [
        rf"{t.data} \in \mathbb{{R}}^{{{t.shape[0]} \times {t.shape[1]}}}" for t in inferred if r"\vec" not in t.data
    ]


def worked_out(readings: Readings, reading: Reading) -> Repair | None:
    """A repair for a step that is known to be wrong, by working out its left side."""
    left = readings.step.left.atoms
    asks = readings.step.op == "=" and (has_derivative(left) or moments(left)[0])
    fix = repair(reading.claim, reading.model, reading.givens) if asks else None
    is_plain = fix and (fix.model, fix.given) == (reading.model, reading.givens)
    return _written(readings, reading, parse(fix.claim)) if fix and is_plain else None


def _written(readings: Readings, reading: Reading, atoms: Atoms) -> Repair:
    step = readings.step
    old, new = (split(each, *RELATIONS) for each in (parse(reading.claim), atoms))
    changed = [latex(a) != latex(b) for a, b in zip(old, new, strict=False)]
    op = atoms[len(new[0])].head if step.op in ORDERS else step.op
    left, right = (
        as_the_author_would(readings.page, step, side, new[k] if changed[k] else side.atoms)
        for k, side in enumerate((step.left, step.right))
    )
    return Repair(f"{left} {op} {right}", None if changed[0] == changed[1] else "left" if changed[0] else "right")
