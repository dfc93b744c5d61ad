"""Whether a step that fails is the page's mistake, or only something that we do not know.

It is refuted only if every plausible reading fails, and the evidence of a slip outweighs the doubt about the reading.
The evidence is a small edit that mends the step, or a chain that holds once one expression is left out. The less of
the page was understood, the less like a special case that edit must be.
"""

import re

from derivations.documents.context.page import EQUALS, LAWS, ORDERS, Step
from derivations.documents.formulas.atoms import Atom, latex, walk
from derivations.documents.formulas.symbols import called, has_derivative, has_two_fonts, key, moments, used
from derivations.documents.judging import repairs, roles
from derivations.documents.judging.edits import Evidence
from derivations.documents.judging.outcome import Outcome
from derivations.documents.judging.repairs import Repair
from derivations.documents.judging.trials import Failed, Trial, cannot_fit, says_nothing, tried
from derivations.documents.readings.drafting import Reading, Readings
from derivations.instances import examine
from derivations.latex import Claim, Misfit, ReadError

MAX_HEDGED = 40  # readings
MAX_HINTS = 6  # hedged readings of a step that will not be refuted, tried only to say what it may assume
MAX_UNKNOWN = 5  # symbols of a step that may be refuted
_TAKEN = ("assumption", "premise", "hedge")
MAX_MENDED = 3  # readings under which a repair is sought


def weigh(readings: Readings, trial: Trial) -> Outcome:
    step = readings.step
    failed = min(
        trial.failed, key=lambda each: (each.reading.is_free, len(each.reading.unknown), each.counterexample is None)
    )
    doubt = _doubt(step, failed.reading)
    if _is_beyond_us(readings, trial, failed):
        return doubt
    fault = _bridge(readings, failed.reading)
    never_fits = not trial.unread and not any(each.counterexample for each in trial.failed)
    suspects = [
        (each, needed)
        for each in _suspects(trial, failed)
        if (needed := _needed(readings, each, never_fits)) is not None
    ]
    if not suspects and not fault:
        return doubt
    for suspect, needed in suspects or [(failed, Evidence.STRONG)]:
        if repair := repairs.mended(readings, suspect, Evidence.NONE if fault else needed, fault):
            failed = suspect
            break
    is_slip = bool(fault or repair or suspects[0][1] == Evidence.NONE) and not repairs.is_excused(failed.reading)
    most = 0 if fault else MAX_HEDGED if is_slip else MAX_HINTS * (doubt.verdict == "undecided")
    hedged = tried(readings.each(most, hedged=True), prove=False, thorough=is_slip)
    if hedged.held and doubt.verdict != "assumed":
        return _holds_only_if(hedged.held.reading, failed.reading)
    return _refuted(readings, failed, fault, repair) if is_slip and not hedged.held else doubt


def _suspects(trial: Trial, failed: Failed) -> list[Failed]:
    """The readings under which the step may be a slip: the plainest, and those that take what the page assumes."""
    assuming = [each for each in trial.failed if each.reading.of_origin("premise")][:1]
    assuming += sorted(trial.failed, key=lambda each: -len(each.reading.of_origin("assumption", "hedge")))
    others = [
        each
        for each in (*assuming, *trial.failed)
        if each is not failed and not (each.reading.is_free or each.reading.lost)
    ]
    return list({id(each): each for each in (failed, *others)}.values())[: 2 if failed.reading.unknown else MAX_MENDED]


def _needed(readings: Readings, failed: Failed, never_fits: bool) -> Evidence | None:
    """Return how much evidence would show that this failure is a slip, or None if nothing would."""
    page, step, reading = readings.page, readings.step, failed.reading
    is_chained = len(step.chain.ops) > 1 and not step.is_closed and not step.subject
    is_free = any(given.endswith("is random}") for given in reading.givens) and failed.counterexample is not None
    is_understood = not (reading.unknown or is_free)
    is_firm = all(meaning.firm for meaning in reading.meanings.values())
    is_conditional = "conditional" in step.moods if step.op in LAWS else page.near("conditional", step, before=1)
    is_plain = is_firm and not (is_conditional or page.in_section("exotic", step))
    if reading.lost or len(reading.unknown) > MAX_UNKNOWN:
        return None
    if premises := reading.of_origin("premise"):
        source = next(iter(premises.values())).step
        is_line = step.chain.arrow or (source and step.chain.display and source.chain.display)
        if not (is_line and source and step.symbols.keys() <= source.symbols.keys()):
            return None
        return Evidence.GENTLE if step.chain.arrow and is_understood else Evidence.STRONG
    if step.name and not _is_restated(step, reading):
        return None
    if not failed.counterexample:
        is_algebra = (
            is_chained
            and step.chain.display
            and not has_derivative(step.atoms)
            and not called(step.atoms).keys() - page.plain
        )
        return Evidence.NONE if (is_understood and is_firm) or (is_algebra and never_fits) else Evidence.GENTLE
    if roles.may_be_solved(step, reading):
        return None if step.is_closed or len(step.atoms) <= roles.SHORT else Evidence.STRONG
    if not is_understood:
        return None if step.is_closed or step.op in ORDERS else Evidence.STRONG
    if step.name or step.is_closed or step.op in ORDERS:
        return Evidence.WEAK if step.name and "recalled" in step.moods else Evidence.GENTLE
    if not is_plain:
        return Evidence.GENTLE
    is_derived = is_chained or step.op in LAWS or bool(moments(step.left.atoms)[0])
    return Evidence.NONE if is_derived and step.chain.display else Evidence.WEAK


def _is_restated(step: Step, reading: Reading) -> bool:
    """Whether the name on the left has a meaning that the page can hardly be changing here."""
    meaning = reading.meaning(step.name or "")
    if "conditional" in step.moods or (not reading.meanings[step.name or ""].firm and "recalled" not in step.moods):
        return False
    is_derived = step.lead == "result" or len(step.chain.ops) > 1 or step.chain.arrow is not None
    return (meaning.origin == "usual" and meaning.firm) or (
        meaning.origin == "page" and (is_derived or "recalled" in step.moods)
    )


def _bridge(readings: Readings, reading: Reading) -> str | None:
    """Return the side without which the chain would hold, if there is one."""
    step = readings.step
    sides, ops = step.chain.sides, step.chain.ops
    left, right = (
        {name for name in used(side.atoms) if reading.meaning(name).origin == "unknown"}
        for side in (step.left, step.right)
    )
    if left != right or reading.lost or roles.may_be_solved(step, reading):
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
        if held and is_general and set(reading.unknown) <= set(held.reading.unknown):
            return fault
    return None


def _is_beyond_us(readings: Readings, trial: Trial, failed: Failed) -> bool:
    """Whether the step is of a kind where a failure says more of the reading than of the page."""
    page, step, reading = readings.page, readings.step, failed.reading
    indices = {index.head for atom in walk(step.atoms) if "#" in key(atom) for index in atom.sub}
    indices -= set(re.findall(r"\\(?:sum|prod)_\{?(\w)", latex(step.atoms)))
    is_stochastic = step.op in LAWS or bool(moments(step.atoms)[0])
    is_abuse = any(isinstance(other.parsed, Misfit) and not other.unknown for other in trial.unread)
    return bool(
        "loose" in step.moods
        or len(indices) > 1  # it may be meant for i ≠ j
        or (r"\pi" in step.left.latex) != (r"\pi" in step.right.latex)  # a log-likelihood has dropped its constant
        or (is_stochastic and failed.counterexample and page.in_section("exotic", step))
        or (reading.setting.family == "other" and reading.setting.y in used(step.atoms))
        or (not failed.counterexample and (is_abuse or has_two_fonts(step.atoms)))
    )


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
    if not failed or not all(meaning.firm for meaning in failed[0].meanings.values()):
        return None
    assert isinstance(failed[0].parsed, ReadError)
    message = f"the shapes do not fit: {failed[0].parsed.message}"
    return Outcome("refuted", message, failed[0], "shape-mismatch", "right")
