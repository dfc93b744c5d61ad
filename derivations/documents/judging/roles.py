"""Telling a claim from a definition, an assumption, an equation being solved, or a formula that the text disowns."""

import re

from derivations.documents.context.page import EQUALS, LAWS, ORDERS, Page, Step
from derivations.documents.formulas.atoms import latex, walk
from derivations.documents.formulas.dots import DOTS
from derivations.documents.formulas.symbols import has_derivative, is_constant, key, lone, moments, whole
from derivations.documents.judging.outcome import Outcome
from derivations.documents.readings.drafting import Readings
from derivations.documents.readings.reading import Reading


def by_form(step: Step) -> Outcome | None:
    """Settle the steps that need no reading."""
    if step.chain.silenced or step.directives.off:
        return Outcome("assumed", "a comment silences it")
    if step.role:
        return Outcome("assumed", step.role)
    if step.op == r"\ne":
        return Outcome("assumed", "it is a condition")
    if step.op not in (*EQUALS, *ORDERS, *LAWS):
        return Outcome("unread", f"the relation {step.op} is not checked", help="only exact relations are checked")
    if not step.left.atoms or not step.right.atoms:
        return Outcome("unread", "one side is missing", help="write both sides inside the same formula")
    if step.right.latex == DOTS:
        return Outcome("assumed", "it stands for what is left out")
    if step.op == "=:":
        return Outcome("assumed", "it defines a name")
    if any(re.fullmatch(r"\?|\d*\.\d{2,}", atom.head) for atom in walk(step.atoms)):
        return Outcome("assumed", "it gives a computed or rounded value")
    return None


def defines(readings: Readings, first: Reading) -> bool:
    """Whether the step gives a name its meaning: it says so, or the name has none yet."""
    step, premise = readings.step, readings.page.premise(readings.step)
    if not step.subject or not step.name or "disowned" in step.moods:
        return False
    if step.op == ":=" or (step.lead == "define" and not premise and not step.k):
        return True
    if step.name in step.right.latex.split() or (
        premise and step.name in premise.symbols and premise.name != step.name
    ):
        return False
    reading = readings.like(first, (step.subject.symbol,))
    meaning = reading.meaning(step.name)
    if meaning.step and meaning.step.number > step.number:
        return meaning is reading.meanings[step.name]
    parameters = meaning.definition.head.parameters if meaning.definition else ()
    is_other_function = bool(step.subject.parameters) and latex(parameters) != latex(step.subject.parameters)
    return meaning.origin in ("unknown", "described") or is_other_function


def names_the_left(page: Page, step: Step) -> bool:
    """Whether the right side is a new name for the left."""
    named = lone(step.right.atoms)
    found = page.definitions.get(key(named), []) if named else []
    return any(definition.step is step and definition.body == step.left.atoms for definition in found)


def is_solution(page: Page, step: Step) -> bool:
    """Whether the step solves the equation on the line before for the name on its left."""
    before = page.premise(step)
    return bool(
        before and step.name in before.symbols and not before.subject and step.symbols.keys() <= before.symbols.keys()
    )


def no_claim(page: Page, step: Step, reading: Reading | None) -> str | None:
    """Say why a step that was not found to hold is no claim, if it is none."""
    if "disowned" in step.moods:
        return "the text does not vouch for it"
    if (
        step.lead in ("assume", "if")
        and "recalled" not in step.moods
        and (not step.k or step.is_closed or step.is_short)
    ):
        return "it is an assumption"
    is_stationary = has_derivative(step.chain.sides[0].atoms) and (step.k > 0 or step.right.latex == "0")
    if step.is_closed and (is_stationary or step.lead == "solve") and not step.chain.arrow:
        return "it is an equation being solved"
    if step.subject and (
        is_constant(step.right.atoms) or step.op != "=" or (step.lead in ("where", "define") and not step.k)
    ):
        return f"it sets {step.left.span.text}"
    if step.op == r"\sim" and lone(step.left.atoms) and not (reading and is_determined(step, reading)):
        return "it gives a symbol its law"
    if (
        step.op in ORDERS
        and step.is_short
        and (len(step.chain.ops) == 1 or not (reading and is_determined(step, reading)))
    ):
        return "it is a condition"
    if step in page.hypotheses and not (reading and is_determined(step, reading)):
        return "it is a condition on its symbols"
    return None


def may_be_solved(step: Step, reading: Reading) -> bool:
    """Whether a step that fails may be a condition, or an equation for the model's coefficients."""
    if len(step.chain.ops) > 1 and not step.is_closed and not step.subject:
        return False
    is_plain = step.op in EQUALS and not moments(step.atoms)[0] and (step.is_closed or not has_derivative(step.atoms))
    has_coefficient = (
        not {reading.setting.a, reading.setting.b}.isdisjoint(map(whole, step.symbols))
        or reading.setting.b in step.symbols
    )
    return not is_determined(step, reading) or (
        is_plain and has_coefficient and reading.meaning(reading.setting.b).origin != "page"
    )


def is_determined(step: Step, reading: Reading) -> bool:
    """Whether the step speaks of something that has a value of its own: a defined name, a moment or a derivative."""
    is_defined = any(reading.meaning(name).origin in ("page", "usual") for name in step.symbols)
    is_averaged = any(not lone(argument) for argument in moments(step.atoms)[0])
    return is_defined or is_averaged or has_derivative(step.atoms)
