"""Tokens, each of which keeps its place in the text."""

from collections.abc import Sequence
from typing import NamedTuple

from derivations.latex import spellings as sp

MAX_NESTING = 40


class Token(NamedTuple):
    text: str
    start: int
    end: int
    bold: bool = False
    gap: int = 0  # how wide a typed space, such as \;, comes before it


Tokens = tuple[Token, ...]


def step(token: Token) -> int:
    """How a token changes the depth of brackets."""
    return (token.text in sp.BRACKETS) - (token.text in sp.CLOSERS)


def split(tokens: Sequence[Token], separator: str) -> list[Tokens]:
    """Split at each separator that is outside all brackets."""
    pieces: list[list[Token]] = [[]]
    depth = 0
    for token in tokens:
        depth += step(token)
        if depth == 0 and token.text == separator:
            pieces.append([])
        else:
            pieces[-1].append(token)
    return [tuple(piece) for piece in pieces]


def spell(tokens: Sequence[Token]) -> str:
    """The tokens as the one LaTeX text that stands for all their spellings."""
    texts = [token.text for token in tokens if token.text not in ("{", "}")]
    following = [*texts[1:], ""]
    return "".join(a + " " * (a[:1] == "\\" and b[:1].isalpha()) for a, b in zip(texts, following, strict=False))
