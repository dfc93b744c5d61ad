"""Whether a step that fails is the page's mistake, or only something that we do not know.

It is refuted only if every plausible reading fails, and the evidence of a slip outweighs the doubt about the reading.
The evidence is a small edit that mends the step, or a chain that holds once one expression is left out. The less of
the page was understood, the less like a special case that edit must be.
"""

from derivations.documents.context.page import EQUALS, Step
from derivations.documents.formulas.atoms import Atom
from derivations.documents.formulas.symbols import (
    called,
)
from derivations.documents.judging import doubts, repairs, roles
from derivations.documents.judging.edits import Evidence
from derivations.documents.judging.excuses import is_excused
from derivations.documents.judging.outcome import Outcome
from derivations.documents.judging.repairs import Repair
from derivations.documents.judging.trials import Failed, Trial, cannot_fit, says_nothing, tried
from derivations.documents.readings.drafting import Readings
from derivations.documents.readings.reading import Reading
from derivations.instances import examine
from derivations.latex import Claim, ReadError

MAX_HEDGED = 40  # readings
MAX_HINTS = 6  # hedged readings of a step that will not be refuted, tried only to say what it may assume
_TAKEN = ("assumption", "premise", "hedge")
MAX_MENDED = 3  # readings under which a repair is sought


def weigh(readings: Readings, trial: Trial) -> Outcome:
    failed = min(trial.failed, key=_obscurity)
    doubt = _doubt(readings.step, failed.reading)
    if doubts.is_beyond_us(readings, trial, failed):
        return doubt
    fault = _bridge(readings, failed.reading)
    is_slip, repair = bool(fault), None
    for suspect in _suspects(trial, failed):
        needed = Evidence.NONE if fault else doubts.evidence_needed(readings, trial, suspect)
        is_slip |= suspect is failed and needed is Evidence.NONE
        if needed is not None and (repair := repairs.mended(readings, suspect, needed, fault)):
            is_slip, failed = True, suspect
            break
    is_slip = is_slip and not is_excused(failed.reading)
    most = 0 if fault else MAX_HEDGED if is_slip else MAX_HINTS * (doubt.verdict == "undecided")
    hedged = tried(readings.each(most, hedged=True), prove=False, thorough=is_slip)
    if hedged.held and doubt.verdict != "assumed":
        return _holds_only_if(hedged.held.reading, failed.reading)
    return _refuted(readings, failed, fault, repair) if is_slip and not hedged.held else doubt


def _obscurity(failed: Failed) -> tuple[bool, int, bool]:
    return failed.reading.is_free, len(failed.reading.unknown), failed.counterexample is None


def _suspects(trial: Trial, plainest: Failed) -> list[Failed]:
    """The readings under which the step may be a slip: the plainest, then those that take most of what is assumed."""
    others = [each for each in trial.failed if each is not plainest and not (each.reading.is_free or each.reading.lost)]
    following = [each for each in others if each.reading.of_origin("premise")][:1]
    others = [each for each in others if not each.reading.of_origin("premise")]
    others.sort(key=lambda each: -len(each.reading.of_origin(*_TAKEN)))
    return [plainest, *following, *others][: 2 if plainest.reading.unknown else MAX_MENDED]


def _bridge(readings: Readings, reading: Reading) -> str | None:
    """Return the side without which the chain would hold, if there is one."""
    step = readings.step
    sides, ops = step.chain.sides, step.chain.ops
    if not doubts.trusts_the_chain(step, reading):
        return None
    for fault, k in (("right", step.k), ("left", step.k - 1)):
        if k < 0 or k + 2 >= len(sides) or not set(ops[k : k + 2]) <= set(EQUALS):
            continue
        held = tried(readings.each(6, claim=(*sides[k].atoms, Atom("="), *sides[k + 2].atoms)), prove=False).held
        is_general = (
            held
            and held.reading.of_origin(*_TAKEN).keys() <= reading.of_origin(*_TAKEN).keys()
            and not says_nothing(held.reading)
        )
        if held and is_general and _guesses(reading) <= _guesses(held.reading):
            return fault
    return None


def _guesses(reading: Reading) -> set[str]:
    return {*reading.unknown, *(given for given in reading.givens if given.endswith("is random}"))}


def _doubt(step: Step, reading: Reading) -> Outcome:
    """The verdict on a step that fails, if it is not shown to be a mistake."""
    if step.subject:
        return Outcome("assumed", f"it gives {step.left.span.text} a new meaning", reading)
    if roles.may_be_solved(step, reading):
        return Outcome("assumed", "it is a condition on its symbols, or an equation being solved", reading)
    if reading.unknown:
        names = ", ".join(reading.unknown[:4])
        return Outcome("unread", f"it depends on the meaning of {names}", reading, help=to_declare(reading))
    advice = "check it by hand; if it rests on an assumption, add the comment `regproof: given ...`"
    message = "it fails as read, but the page may assume something that was not understood"
    return Outcome("undecided", message, reading, help=advice)


def to_declare(reading: Reading) -> str | None:
    if not (names := reading.unknown):
        return None
    asked = f"{', '.join(names[:4])} {'is' if len(names) == 1 else 'are'}"
    return f"say what {asked}, in the text or by a comment: `regproof: given {names[0]} := ...`"


def _holds_only_if(hedged: Reading, plain: Reading) -> Outcome:
    notes = [meaning.note for meaning in hedged.of_origin("hedge").values()]
    givens = [given for given in hedged.givens if given not in plain.givens]
    condition = " and ".join(notes or givens[-1:]) or "another model is meant"
    advice = f"if that is meant, say so, or add the comment `regproof: given {givens[-1]}`" if givens else None
    return Outcome("undecided", f"it fails as stated, but not if {condition}", plain, help=advice)


def _refuted(readings: Readings, failed: Failed, fault: str | None, repair: Repair | None) -> Outcome:
    step, (reading, counterexample) = readings.step, failed
    premise = next(iter(reading.of_origin("premise").values()), None)
    code, message = "false-claim", "this does not hold"
    if isinstance(reading.parsed, ReadError):
        code, message = "shape-mismatch", f"the shapes do not fit: {reading.parsed.message}"
    elif premise and premise.step:
        code, message = "does-not-follow", f"this does not follow from {premise.step.left.span}"
    elif step.name and (source := reading.meaning(step.name).step):
        code, message = "changed-definition", f"this is not the {step.left.span.text} of {source.left.span}"
    if isinstance(reading.parsed, Claim):  # the smallest one
        counterexample = (
            examine(reading.parsed.context, reading.parsed.relations[0], "quick").counterexample or counterexample
        )
    repair = repair or repairs.worked_out(readings, reading)
    advice = "the chain holds if this expression is left out" if fault and not repair else None
    advice = f"it follows from {repair.premise}" if repair and repair.premise else advice
    fault = fault or (repair.side if repair else None) or ("right" if step.k or step.subject else None)
    return Outcome("refuted", message, reading, code, fault, (), counterexample, repair and repair.text, advice)


def of_definition(readings: Readings) -> Outcome | None:
    """A definition is the author's to make, but its shapes must fit."""
    step = readings.step
    body = step.right.atoms
    if step.moods & {"disowned", "loose"} or len(body) < 2 or called(body) or step.k < len(step.chain.ops) - 1:
        return None
    failed = []
    for hedged in (False, True):
        for reading in readings.each(MAX_HEDGED, hedged, claim=(*body, Atom("="), *body)):
            if not reading.is_free and (reading.unknown or reading.lost or not cannot_fit(reading)):
                return None
            failed.append(reading)
    if not failed or not failed[0].is_firm:
        return None
    assert isinstance(failed[0].parsed, ReadError)
    message = f"the shapes do not fit: {failed[0].parsed.message}"
    return Outcome("refuted", message, failed[0], "shape-mismatch", "right")
