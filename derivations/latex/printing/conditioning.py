"""Conditional moments and limits."""

from derivations.latex.printer import Level, Printed, Printer, prints
from derivations.terms import Relation, Term
from derivations.terms.conditioning import PLAIN, conditions_of
from derivations.terms.operators import OPERATORS


@prints(*PLAIN, "given")
def _conditional(p: Printer, term: Term, fitted: bool) -> Printed:
    conditions = conditions_of(term)
    sides = (", ".join(map(p.bare, side)) for side in (term.args[: -len(conditions)], conditions))
    inside = p.style.either(r" \mid ", " | ").join(sides)
    if term.op == "given":
        return Printed(inside, Level.OPTIMUM)
    names = OPERATORS[PLAIN[term.op]].call
    text = p.style.either(*names) + p.style.fence(inside) if names else "E" + p.style.fence(inside, "[", "]")
    return Printed(text, Level.ATOM)


@prints("event")
def _event(p: Printer, term: Term, fitted: bool) -> Printed:
    return Printed(p.formula(Relation("=", *term.args), False), Level.OPTIMUM)


@prints("plim", "dlim")
def _sequential(p: Printer, term: Term, fitted: bool) -> Printed:
    sign = p.style.either(rf"\operatorname{{{term.op}}}", term.op)
    return Printed(f"{sign} {p.at(Level.OPEN, term.args[0], fitted)}", Level.OPTIMUM)


@prints("lim")
def _limit(p: Printer, term: Term, fitted: bool) -> Printed:
    style, (f, variable, *point) = p.style, term.args
    if not point:
        goal = "-" * (term.data < 0) + style.either(r"\infty", "∞")
    elif term.data:
        goal = style.script(p.at(Level.LOWERED, point[0]), "^", "+" if term.data > 0 else "-")
    else:
        goal = p.bare(point[0])
    sign = style.script(style.either(r"\lim", "lim"), "_", p.bare(variable) + style.either(r" \to ", "→") + goal)
    return Printed(f"{sign} {p.at(Level.OPEN, f, fitted)}", Level.OPTIMUM)
