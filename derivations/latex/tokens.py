"""Tokens, each of which keeps its place in the text."""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

from derivations.latex import spellings as sp

MAX_NESTING = 40
PROSE = "\\text{"  # how a token of several words starts


class Gap(IntEnum):
    """What is typeset before a token."""

    NONE = 0
    THIN = 1
    WIDE = 2
    COLUMN = 3
    QUAD = 4
    ROW = 5
    ALIGNED_ROW = 6  # a new row that starts with &


class Token(NamedTuple):
    text: str
    start: int
    end: int
    font: str = ""
    gap: Gap = Gap.NONE
    spaced: bool = False  # the source has a blank before it
    note: str = ""  # what its spelling also told: the words over a relation, or the side that a bar faces

    @property
    def bold(self) -> bool:
        return self.font in ("bold", "bb")


Tokens = tuple[Token, ...]
_STEPS = dict.fromkeys(sp.BRACKETS, 1) | dict.fromkeys(sp.CLOSERS, -1)


def is_digit(text: str) -> bool:
    return text.isascii() and text.isdigit()


def step(token: Token) -> int:
    """How a token changes the depth of brackets."""
    return _STEPS.get(token.text, 0)


def outermost(tokens: Sequence[Token]) -> list[int]:
    """The positions of the tokens that are outside all brackets, and of those that open the outermost ones."""
    found, depth = [], 0
    for k, token in enumerate(tokens):
        if not depth:
            found.append(k)
        depth += _STEPS.get(token.text, 0)
    return found


def split(tokens: Sequence[Token], separator: str) -> list[Tokens]:
    """Split at each separator that is outside all brackets."""
    cuts = [k for k in outermost(tokens) if tokens[k].text == separator]
    return [tuple(tokens[a + 1 : b]) for a, b in zip([-1, *cuts], [*cuts, len(tokens)], strict=True)]


def relates(tokens: Sequence[Token]) -> bool:
    return any(tokens[k].text in sp.STATEMENTS for k in outermost(tokens))


def spell(tokens: Sequence[Token]) -> str:
    """The tokens as the one text that stands for all their spellings. It has no braces."""
    if len(tokens) == 1:
        return tokens[0].text
    texts = [token.text for token in tokens if token.text not in ("{", "}")]
    following = [*texts[1:], ""]
    return "".join(a + " " * (a[:1] == "\\" and b[:1].isalpha()) for a, b in zip(texts, following, strict=False))
