"""What `check` says of each relation, and of a whole run."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

VERDICTS = ("proved", "refuted", "tested", "undecided", "unread", "assumed")
CODES = {
    "false-claim": "an exact example breaks the relation",
    "shape-mismatch": "the shapes cannot fit",
    "does-not-follow": "a line of a solution does not follow from the one before",
    "changed-definition": "a name is restated with another value",
}


def _several(count: int, one: str, many: str = "") -> str:
    return f"{count} {one if count == 1 else many or one + 's'}"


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


@dataclass
class Checked:
    """The findings of a run, in the order of the documents. `errors` name the files that could not be read."""

    findings: list[Finding]
    files: list[str]
    errors: list[str] = field(default_factory=list)

    def __iter__(self) -> Iterator[Finding]:
        return iter(self.findings)

    def __len__(self) -> int:
        return len(self.findings)

    def __getitem__(self, index: int) -> Finding:
        return self.findings[index]

    @property
    def refuted(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.verdict == "refuted"]

    @property
    def queries(self) -> list[Finding]:
        """The steps that look like slips, under a reading that is not certain."""
        return [finding for finding in self.findings if finding.severity == "warning"]

    @property
    def counts(self) -> dict[str, int]:
        counted = Counter(finding.verdict for finding in self.findings)
        return {verdict: counted[verdict] for verdict in VERDICTS}

    @property
    def summary(self) -> str:
        counts = ", ".join(f"{count} {verdict}" for verdict, count in self.counts.items())
        return f"{_several(len(self), 'relation')} in {_several(len(self.files), 'file')}: {counts}"

    @property
    def coverage(self) -> str:
        """How much was checked, in plain words."""
        counts, queries = self.counts, len(self.queries)
        steps, settled = len(self) - counts["assumed"], counts["proved"] + counts["refuted"]
        if not steps:
            return "Nothing was checked: no step was found that claims something."
        found = [_several(counts["refuted"], "error"), _several(queries, "query", "queries")]
        rest = steps - settled - queries
        unsettled = f" Mistakes may remain in the {_several(rest, 'step')} that could not be settled." * bool(rest)
        return (
            f"Checked {settled} of {_several(steps, 'step')}, not counting premises: {' and '.join(found)}.{unsettled}"
        )

    def __repr__(self) -> str:
        from derivations.documents.output import as_text

        shown = (as_text(finding) for finding in self if finding.severity)
        return "\n".join([*self.errors, *shown, self.summary, self.coverage])
