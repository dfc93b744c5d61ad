"""The words of an R formula, and how R writes them back in the name of a term."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Literal, NamedTuple, cast

from numeric.analysis.errors import AnalysisError
from numeric.analysis.values import number_text

MAX_CHARACTERS = 50_000
MAX_DEPTH = 30

Kind = Literal["name", "number", "text", "sign"]

_NAME = r"(?:[^\W\d]|\.(?!\d))[\w.]*"
_TOKEN = re.compile(
    rf"""\s*(?:
        (?P<name>`[^`]+`|{_NAME})
      | (?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?L?)
      | (?P<text>"[^"]*"|'[^']*')
      | (?P<sign>%in%|%%|%/%|\*\*|[<>=!]=|[-+*/^:~(),<>=!&|])
    )""",
    re.VERBOSE,
)
_TYPOGRAPHY = str.maketrans("−–∼˜“”‘’", "--~~\"\"''")
_RESERVED = {"if", "else", "repeat", "while", "function", "for", "in", "next", "break"}
_SPACED = {"+", "-", "*", "==", "!=", "<", ">", "<=", ">=", "&", "|", "=", "%in%"}


class FormulaToken(NamedTuple):
    kind: Kind
    text: str  # without backticks or quotes

    def __str__(self) -> str:
        if self.kind == "text":
            return f'"{self.text}"'
        if self.kind == "number":
            return self.text if self.text.endswith("L") else number_text(float(self.text))
        return quoted(self.text) if self.kind == "name" else self.text

    def is_sign(self, *signs: str) -> bool:
        return self.kind == "sign" and self.text in signs

    @property
    def nesting(self) -> int:
        return self.is_sign("(") - self.is_sign(")")


def quoted(name: str) -> str:
    """Write a column's name as a formula needs it: between backticks, unless it is a plain word."""
    plain = re.fullmatch(_NAME, name) and not name.startswith("_") and name not in _RESERVED
    return name if plain else f"`{name}`"


def tokenize(formula: str) -> list[FormulaToken]:
    """Split a formula into tokens, and check that its brackets match."""
    if len(formula) > MAX_CHARACTERS:
        raise AnalysisError(f"the formula is longer than the limit of {MAX_CHARACTERS:,} characters")
    typed = unicodedata.normalize("NFC", formula).rstrip()
    plain = typed.translate(_TYPOGRAPHY)
    tokens: list[FormulaToken] = []
    position = depth = 0
    while position < len(plain):
        match = _TOKEN.match(plain, position)
        if match is None:
            raise AnalysisError(
                f"cannot read the formula from {typed[position:].strip()[:30]!r} on; "
                "a name with unusual characters goes between backticks, as in `cost ($)`"
            )
        kind = cast(Kind, match.lastgroup)
        text = typed[match.start(kind) + 1 : match.end() - 1] if match[kind][0] in "`\"'" else match[kind]
        tokens.append(FormulaToken(kind, "^" if (kind, text) == ("sign", "**") else text))
        position, depth = match.end(), depth + tokens[-1].nesting
        if depth < 0:
            raise AnalysisError("the formula closes a bracket that it has not opened")
        if depth > MAX_DEPTH:
            raise AnalysisError(f"the formula has brackets nested deeper than the limit of {MAX_DEPTH}")
    if depth:
        raise AnalysisError("the formula leaves a bracket open")
    return tokens


def deparse(tokens: Sequence[FormulaToken]) -> str:
    """Write an expression with R's spacing.

    >>> deparse(tokenize("I( -x ^ 2+a / 1.0 )")), deparse(tokenize("poly(x,3,raw=TRUE)"))
    ('I(-x^2 + a/1)', 'poly(x, 3, raw = TRUE)')
    """
    pieces = []
    after_operand = False
    for token in tokens:
        if after_operand and token.is_sign(*_SPACED):
            pieces.append(f" {token} ")
        else:
            pieces.append(", " if token.is_sign(",") else str(token))
        after_operand = token.kind != "sign" or token.is_sign(")")
    return "".join(pieces)
