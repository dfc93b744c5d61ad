"""The cells of a layout."""

from derivations.latex.printer import Level, Printed, Printer, prints
from derivations.terms import Term


@prints("cell")
def _cell(p: Printer, term: Term, fitted: bool) -> Printed:
    places = ", ".join(map(p.bare, term.args))
    return Printed(p.style.either(rf"\mathbf{{e}}_{{{places}}}", f"e({places})"), Level.ATOM)
