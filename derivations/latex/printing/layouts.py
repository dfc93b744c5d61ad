"""The cells of a layout."""

from derivations.latex.printer import Level, Piece, Printer, prints
from derivations.terms import Term


@prints("cell")
def _cell(p: Printer, term: Term, fitted: bool) -> Piece:
    places = ", ".join(map(p.bare, term.args))
    return Piece(p.style.either(rf"\mathbf{{e}}_{{{places}}}", f"e({places})"), Level.ATOM)
