"""How far a failure may be our misreading, and so how much evidence a refutation needs."""

import re

from derivations.documents.context.page import LAWS, ORDERS, Page, Step
from derivations.documents.formulas.atoms import latex, split
from derivations.documents.formulas.symbols import (
    called,
    free_indices,
    has_derivative,
    has_two_fonts,
    is_plain_moment,
    lone,
    moments,
    used,
)
from derivations.documents.judging import roles
from derivations.documents.judging.edits import Evidence
from derivations.documents.judging.trials import Failed, Trial
from derivations.documents.readings.choices import Meaning
from derivations.documents.readings.drafting import Readings
from derivations.documents.readings.reading import Reading
from derivations.latex import Misfit

MAX_UNKNOWN = 5  # symbols of a step that may be refuted


def evidence_needed(readings: Readings, trial: Trial, failed: Failed) -> Evidence | None:
    """Return the kinds of evidence that would show this failure to be a slip, or None if nothing would."""
    step, reading = readings.step, failed.reading
    if reading.lost or len(reading.unknown) > MAX_UNKNOWN:
        return None
    if premises := reading.of_origin("premise"):
        return _for_a_line(step, reading, next(iter(premises.values())).step)
    if step.name and not _is_restated(step, reading.meaning(step.name), reading.meanings[step.name].firm):
        meaning = reading.meaning(step.name)
        is_listed = meaning.step and meaning.step.place.paragraph == step.place.paragraph  # as one case among several
        is_near = meaning.origin in ("page", "usual") and "conditional" not in step.moods and not is_listed
        return Evidence.OF_A_NAME if is_near and not step.is_short and not reading.unknown else None
    if not failed.counterexample:
        return _for_shapes(readings, trial, reading)
    kinds = _for_a_value(readings, reading)
    if kinds and Evidence.NO_EDIT not in kinds and _may_recount(readings.page, step):
        kinds &= ~Evidence.OFF_BY_ONE
    if kinds and Evidence.TERM not in kinds and reading.of_origin("described") and not has_derivative(step.atoms):
        kinds &= ~Evidence.MATRIX  # the description may go on to say that P X = X
    return kinds & Evidence.NO_SCALING if kinds and _may_be_scaled(step) else kinds


def _for_a_line(step: Step, reading: Reading, before: Step | None) -> Evidence | None:
    """A line must follow from the last if an arrow says so, or if both are displayed and it brings in nothing new."""
    is_next = before and (step.chain.arrow or (step.chain.display and before.chain.display))
    if not (before and is_next and step.symbols.keys() <= before.symbols.keys()):
        return None
    if "conditional" in step.moods and not step.chain.arrow:
        return Evidence.STRONG
    if reading.unknown:
        return Evidence.STRONG if _has_unknown_matrix(reading) else Evidence.STRONG | Evidence.SIZE
    return Evidence.GENTLE if step.chain.arrow else Evidence.OF_ALGEBRA


def _for_shapes(readings: Readings, trial: Trial, reading: Reading) -> Evidence:
    """A clash speaks for itself if the page gives every shape, or if no shapes at all fit a step of algebra."""
    step = readings.step
    never_fits = not trial.unread and not any(each.counterexample for each in trial.failed)
    is_algebra = not has_derivative(step.atoms) and called(step.atoms).keys() <= readings.page.plain
    is_plain = (reading.is_firm and not reading.unknown) or (never_fits and is_algebra and _is_derived(step))
    is_special = "conditional" in step.moods and not reading.unknown  # two sizes may be equal here
    return Evidence.NONE if is_plain and not is_special else Evidence.GENTLE


def _for_a_value(readings: Readings, reading: Reading) -> Evidence | None:
    page, step = readings.page, readings.step
    if roles.may_be_solved(step, reading):
        return None if step.is_closed or step.is_short else Evidence.STRONG
    if reading.unknown or any(given.endswith("is random}") for given in reading.givens):
        if step.is_closed or step.op in ORDERS:
            return None
        return _for_algebra(page, step, reading)
    if _drops_pi(step):
        return Evidence.OF_A_NAME
    if step.name or step.is_closed or step.op in ORDERS:
        return Evidence.WEAK if step.name and "recalled" in step.moods else Evidence.GENTLE
    is_conditional = "conditional" in step.moods if step.op in LAWS else page.near("conditional", step, before=1)
    if is_conditional or not reading.is_firm or page.in_section("exotic", step):
        return Evidence.GENTLE
    if step.op in LAWS or moments(step.left.atoms)[0]:  # the page has stated the model from which this follows
        return Evidence.NONE if step.chain.display else Evidence.WEAK
    return Evidence.GENTLE


def _for_algebra(page: Page, step: Step, reading: Reading) -> Evidence:
    """A displayed step that only carries its unknown symbols along hardly rests on what they mean."""
    left, right = _unknown_by_side(step, reading)
    is_calculus = has_derivative(step.left.atoms) and step.chain.display
    is_carried = is_calculus or (_is_derived(step) and left == right)
    is_random = any(given.endswith("is random}") for given in reading.givens)
    if not is_carried or is_random or _drops_pi(step) or "conditional" in step.moods or page.so_far("binary", step):
        return Evidence.STRONG
    if is_calculus:
        return Evidence.GENTLE & ~Evidence.ORDER
    return Evidence.STRONG | Evidence.FACTOR if _has_unknown_matrix(reading) else Evidence.OF_ALGEBRA


def _has_unknown_matrix(reading: Reading) -> bool:
    """Such a matrix may have any property, as in P X = X or J J = n J."""
    return any(re.fullmatch(r"[A-Z](?:_\d)?|\\[A-Z][a-z]+", name) for name in reading.unknown)


def _unknown_by_side(step: Step, reading: Reading) -> list[set[str]]:
    return [
        {name for name in used(side.atoms) if reading.meaning(name).origin == "unknown"}
        for side in (step.left, step.right)
    ]


def trusts_the_chain(step: Step, reading: Reading) -> bool:
    """Whether a chain that holds without one expression would show that expression to be wrong."""
    left, right = _unknown_by_side(step, reading)
    is_expansion = len(split(step.right.atoms, "+", "-")) > 2  # a shorter one may have used that a mean is zero
    is_guessed = left != right or reading.lost or (left and moments(step.atoms)[0] and not is_expansion)
    return not (is_guessed or _drops_pi(step) or _may_be_scaled(step) or roles.may_be_solved(step, reading))


def _may_recount(page: Page, step: Step) -> bool:
    """Whether the step brings in the number of columns, which authors count with the intercept or without."""
    return page.so_far("intercept", step) and not used(step.left.atoms).keys() & used(step.right.atoms) & set("pkK")


def _may_be_scaled(step: Step) -> bool:
    """Whether the chain is set to zero, so that a step may drop a factor."""
    is_zero = "0" in (step.chain.sides[0].latex, step.chain.sides[-1].latex)
    return is_zero and not (step.is_closed or has_derivative(step.atoms))


def _drops_pi(step: Step) -> bool:
    """Whether this may be a log-likelihood that loses its constant, as authors allow themselves."""
    return (r"\pi" in step.left.latex) != (r"\pi" in step.right.latex)


def _is_derived(step: Step) -> bool:
    """Whether this is a step between two expressions of a displayed chain."""
    return step.chain.display and len(step.chain.ops) > 1 and not step.is_closed and not step.subject


def _is_restated(step: Step, meaning: Meaning, is_firm: bool) -> bool:
    """Whether the name on the left has a meaning that the page can hardly be changing here."""
    is_recalled = "recalled" in step.moods
    if "conditional" in step.moods or not (is_firm or is_recalled):
        return False
    if meaning.origin == "usual":
        return meaning.firm
    is_argued = step.lead == "result" or len(step.chain.ops) > 1 or step.chain.arrow is not None
    return meaning.origin == "page" and (is_argued or is_recalled)


def is_beyond_us(readings: Readings, trial: Trial, failed: Failed) -> bool:
    """Whether the step is of a kind where a failure says more of the reading than of the page."""
    page, step, reading = readings.page, readings.step, failed.reading
    if (
        "loose" in step.moods
        or all(side.atoms[0].head in (r"\min", r"\max") for side in (step.left, step.right))  # two problems, not values
        or len(free_indices(step.atoms)) > 1  # it may be meant for i ≠ j
        or (reading.setting.family == "other" and reading.setting.y in step.symbols)
    ):
        return True
    if failed.counterexample:
        is_averaged = bool(moments(step.atoms)[0])
        is_null = is_averaged and "null" in step.moods and reading.setting.family == "matrix"  # which one is unsaid
        return is_null or ((step.op in LAWS or is_averaged) and page.in_section("exotic", step))
    is_allowed = any(isinstance(other.parsed, Misfit) and not other.unknown for other in trial.unread)
    return is_allowed or _is_of_data(step, reading) or _is_of_one_draw(step, reading) or has_two_fonts(step.atoms)


def _is_of_one_draw(step: Step, reading: Reading) -> bool:
    """Whether the design's letter may be one random row, as in E[X Xᵀ]."""
    averaged = [run for run in moments(step.atoms)[0] if reading.setting.x in used(run)]
    is_unconditional = reading.setting.family == "matrix" and "|" not in step.chain.latex
    return is_unconditional and bool(averaged) and not any("^{- 1}" in latex(run) for run in averaged)


def _is_of_data(step: Step, reading: Reading) -> bool:
    """Whether a moment such as Var(x) may be that of the sample, or of one observation."""
    averaged = [run for run in moments(step.atoms)[0] if lone(run) and not run[0].head.startswith(r"\hat")]
    is_whole = any(is_plain_moment(side.atoms) for side in (step.left, step.right))
    return bool(averaged) and (is_whole or reading.setting.family == "simple")
