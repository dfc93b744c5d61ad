"""Texts, and places in them."""

from __future__ import annotations

import re
from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from derivations.latex.tex import TexToken


@dataclass(frozen=True, eq=False)
class Source:
    """A file, or one cell of a notebook (counted from 1)."""

    file: str
    text: str
    cell: int | None = None

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self.text))]

    def place(self, offset: int) -> tuple[int, int]:
        """Return the line and the column of an offset, both from 1."""
        line = bisect_right(self._starts, offset)
        return line, offset - self._starts[line - 1] + 1

    def line(self, number: int) -> str:
        end = self._starts[number] - 1 if number < len(self._starts) else len(self.text)
        return self.text[self._starts[number - 1] : end]


class Span(NamedTuple):
    source: Source
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]

    @property
    def line(self) -> int:
        return self.source.place(self.start)[0]

    def __str__(self) -> str:
        cell = f"cell {self.source.cell}, " if self.source.cell else ""
        return f"{cell}line {self.line}"


class Piece(NamedTuple):
    """A stretch of a document. A `problem` is one that could not be taken in, and its text says why."""

    kind: Literal["prose", "break", "heading", "inline", "display", "directive", "problem"]
    span: Span
    text: str = ""
    tokens: tuple[TexToken, ...] = ()


class Mark(NamedTuple):
    """What a format's own syntax says of a stretch of text. `inner` is the part of it that is TeX."""

    kind: Literal["inline", "display", "heading", "break", "directive", "include", "lend", "settings", "problem"]
    end: int
    inner: tuple[int, int] = (0, 0)
    values: tuple[str, ...] = ()  # a title, a message, the names of files or the text of settings


class Marked(NamedTuple):
    """A text with what is never typeset blanked, not cut out, so that offsets stay true. Marks are by their starts."""

    text: str
    marks: dict[int, Mark]

    def unmarked(self) -> str:
        """The text, with what is marked blanked too."""
        characters = list(self.text)
        for start, mark in self.marks.items():
            characters[start : mark.end] = blank(self.text[start : mark.end])
        return "".join(characters)


def blank(text: str) -> str:
    return "\n".join(" " * len(line) for line in text.split("\n"))


class Limit(ValueError):
    """A formula is beyond a stated limit of size or nesting."""
