"""Comments by which an author helps: ``regproof: given PᵀP = I``."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from derivations.documents.context.notation import PAGE
from derivations.documents.formats.source import Piece
from derivations.latex import ReadError
from derivations.latex.lexer import lex
from derivations.latex.nodes import Grammar
from derivations.latex.statements import Chain, chains
from derivations.latex.tex import TexToken, scan
from derivations.models import MODELS

USAGE = "after `regproof:` write model NAME, given STATEMENT, macro DEFINITION, reset, ignore, off or on"


class Given(NamedTuple):
    latex: str
    chains: tuple[Chain, ...]


def read_given(tokens: Sequence[TexToken]) -> Given:
    """Only its syntax is checked, since its symbols are those of the page."""
    try:
        if not all(chain.operators for chain in chains(lex(tokens), Grammar())):
            raise ValueError(r"a given is a relation, a definition (:=) or a declaration (\in)")
        latex = "".join(token.text + " " * bool(re.fullmatch(r"\\[A-Za-z]+", token.text)) for token in tokens)
        return Given(" ".join(latex.split()), tuple(chains(lex(tokens, page=True), PAGE)))
    except ReadError as error:
        raise ValueError(f"this given cannot be read: {error.message}") from error


@lru_cache(maxsize=16)
def _givens_of(model: tuple[str, ...]) -> tuple[Given, ...]:
    return tuple(read_given(scan(text)) for text in model)


class Directives(NamedTuple):
    """What the author has said so far."""

    model: str | None = None
    given: tuple[Given, ...] = ()
    off: bool = False

    @property
    def stated(self) -> tuple[Given, ...]:
        """The givens of the model, and then the author's."""
        return (*_givens_of(MODELS[self.model].givens if self.model else ()), *self.given)

    def after(self, comment: Piece) -> Directives:
        word, rest = [*re.split(r"[\s=:]+", comment.text, maxsplit=1), ""][:2]
        match word.lower():
            case "model" if rest.strip("\"'") in MODELS:
                return self._replace(model=rest.strip("\"'"))
            case "model":
                raise ValueError(f"there is no model `{rest}`; the models are {', '.join(MODELS)}")
            case "given" if rest:
                return self._replace(given=(*self.given, read_given(comment.tokens)))
            case "reset":
                return self._replace(model=None, given=())
            case "off" | "on":
                return self._replace(off=word.lower() == "off")
            case "ignore" | "macro":  # these are dealt with where formulas are read
                return self
        raise ValueError(USAGE)
