"""Comments by which an author helps: ``regproof: given PᵀP = I``."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from derivations.documents.formats.scanner import Piece
from derivations.documents.formats.source import Token
from derivations.documents.formulas.atoms import latex
from derivations.documents.formulas.typography import read
from derivations.latex import ReadError
from derivations.latex.reading import read_sides
from derivations.models import MODELS

USAGE = "after `regproof:` write model NAME, given STATEMENT, macro DEFINITION, reset, ignore, off or on"


def read_given(tokens: Sequence[Token]) -> str:
    """Return a given in its usual spelling. Only its syntax is checked, since its symbols are those of the page."""
    given = latex(read(tokens))
    try:
        read_sides(given, "none")
    except ReadError as error:
        raise ValueError(f"this given cannot be read: {error.message}") from error
    return given


@dataclass(frozen=True)
class Directives:
    """What the author has said so far."""

    model: str | None = None
    given: tuple[str, ...] = ()
    off: bool = False

    def after(self, comment: Piece) -> Directives:
        word, rest = [*re.split(r"[\s=:]+", comment.text, maxsplit=1), ""][:2]
        match word.lower():
            case "model" if rest.strip("\"'") in MODELS:
                return replace(self, model=rest.strip("\"'"))
            case "model":
                raise ValueError(f"there is no model `{rest}`; the models are {', '.join(MODELS)}")
            case "given" if rest:
                return replace(self, given=(*self.given, read_given(comment.tokens)))
            case "reset":
                return replace(self, model=None, given=())
            case "off" | "on":
                return replace(self, off=word.lower() == "off")
            case "ignore" | "macro":  # these are dealt with where formulas are read
                return self
        raise ValueError(USAGE)
