"""What `check` says of a whole run."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from derivations.documents.findings import VERDICTS, Finding
from derivations.documents.output import as_text


def _several(count: int, one: str, many: str = "") -> str:
    return f"{count} {one if count == 1 else many or one + 's'}"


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
        shown = (as_text(finding) for finding in self if finding.severity)
        return "\n".join([*self.errors, *shown, self.summary, self.coverage])
