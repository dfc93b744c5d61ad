"""Conditions on indices."""

from derivations.latex.printer import Level, Printed, Printer, prints
from derivations.terms import Term, build
from derivations.terms.conditions import comparisons


@prints("indicator")
def _indicator(p: Printer, term: Term, fitted: bool) -> Printed:
    opener, closer = p.style.either(r"\mathbb{1}\{", "𝟙{"), p.style.either(r"\}", "}")
    return Printed(opener + p.listed(comparisons(term)) + closer, Level.ATOM)


@prints("cases")
def _cases(p: Printer, term: Term, fitted: bool) -> Printed:
    test, then, otherwise = term.args
    if otherwise.op == "zero":
        return p.piece(build.mul(test, then), fitted)
    form = p.style.either(
        r"\begin{cases} %s & \text{if } %s \\ %s & \text{otherwise} \end{cases}", "(%s if %s, otherwise %s)"
    )
    return Printed(form % (p.bare(then), p.listed(comparisons(test)) or p.bare(test), p.bare(otherwise)), Level.RAISED)


@prints("where", "position")
def _unseen(p: Printer, term: Term, fitted: bool) -> Printed:
    """The conditions of a relation are written after it."""
    return p.piece(term.args[0], fitted)
