"""Text as TeX reads it: commands and single characters. Macros are expanded on these tokens, before the lexer."""

import re
from typing import NamedTuple


class TexToken(NamedTuple):
    """One that comes from the body of a macro has the place of the macro's call."""

    text: str
    start: int
    end: int


TOKEN = re.compile(r"\\[A-Za-z]+|\\[\s\S]|#\d|%\*%|(?P<comment>%.*\n?[ \t]*)|(?P<space>\s+)|.")


def scan(text: str, start: int = 0, end: int | None = None) -> list[TexToken]:
    r"""Comments go, and any white space is one " ". R's ``%*%`` is one token, and no comment.

    >>> [token.text for token in scan(r"\hat y_{12} % fitted")]
    ['\\hat', ' ', 'y', '_', '{', '1', '2', '}', ' ']
    """
    matches = TOKEN.finditer(text, start, len(text) if end is None else end)
    return [TexToken(" " if m.lastgroup else m[0], *m.span()) for m in matches if m.lastgroup != "comment"]
