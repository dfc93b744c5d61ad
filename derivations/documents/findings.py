"""What `check` says of each relation."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, NamedTuple

VERDICTS = ("proved", "refuted", "tested", "undecided", "unread", "assumed")
CODES = {
    "false-claim": "an exact example breaks the relation",
    "shape-mismatch": "the shapes cannot fit",
    "unit-mismatch": "terms that are added or equated have different units",
    "stray-index": "an index stands outside its sum, or a sum lacks its index",
    "does-not-follow": "a line of a solution does not follow from the one before",
    "changed-definition": "a name is restated with another value",
}


class Excerpt(NamedTuple):
    """A line of the source, with the columns to mark (from 0; the end is left out)."""

    number: int
    text: str
    start: int
    end: int


@dataclass
class Finding:
    """One relation, or one step of a chain. Its lines hold both sides; the excerpt marks the one at fault."""

    file: str
    cell: int | None
    line: int
    end_line: int
    column: int
    verdict: str
    claim: str  # as the author wrote it
    message: str = ""
    severity: str | None = None  # "error" if it is refuted, and "warning" if it is a query
    code: str | None = None
    read_as: str | None = None  # the claim, model and givens that `regproof prove` would take
    model: str | None = None
    given: tuple[str, ...] = ()
    conditions: tuple[str, ...] = ()
    counterexample: dict[str, Any] | None = None
    fix: str | None = None  # a proved repair
    help: str | None = None
    excerpt: tuple[Excerpt, ...] = field(default=(), repr=False)
    example: tuple[str, ...] = field(default=(), repr=False)  # the counterexample, as lines of text
    typeset: str = field(default="", repr=False)  # the claim, with its macros expanded
    read_with: tuple[str, ...] = field(default=(), repr=False)  # the givens, in the notation of the page
    extent: tuple[int, int] = field(default=(0, 0), repr=False)  # of the step, in the text of its file or cell
    edit: tuple[int, int, str] | None = field(default=None, repr=False)  # what to put where in that text, for the fix
    comment: str | None = field(default=None, repr=False)  # the words after `regproof:` that would settle the step

    @property
    def place(self) -> str:
        """Where the marked expression starts, as editors and Ruff write it."""
        line, column = (self.excerpt[0].number, self.excerpt[0].start + 1) if self.excerpt else (self.line, self.column)
        return f"{self.file}:{f'cell {self.cell}:' if self.cell else ''}{line}:{column}"

    def to_json(self) -> dict[str, Any]:
        hidden = ("excerpt", "example", "typeset", "read_with", "extent", "edit", "comment")
        shown = {
            key: list(value) if isinstance(value, tuple) else value
            for key, value in vars(self).items()
            if key not in hidden
        }
        return shown | {"place": self.place}
