"""Findings as text for a terminal, and as annotations for GitHub."""

import re
import textwrap
from collections.abc import Iterator

from derivations.documents.findings import Excerpt, Finding

WIDTH = 110
_REAL = r"\in \mathbb{R}"  # that a symbol is a scalar goes without saying
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def marked(excerpt: Excerpt) -> tuple[str, int, int]:
    """Return the line and the columns to mark, cut round the marked part if it is long."""
    _, text, start, end = excerpt
    if len(text) > WIDTH + 20:
        first, last = max(0, start - 30), min(end + 30, start + 2 * WIDTH)
        text = "…" * (first > 0) + text[first:last] + "…" * (last < len(text))
        start, end = (offset - first + (first > 0) for offset in (start, min(end, last)))
    return text.rstrip(), start, max(start + 1, end)


def _notes(finding: Finding) -> Iterator[tuple[str, list[str]]]:
    """Yield each labelled note of a finding, as lines."""
    if finding.severity and (finding.read_with or finding.model not in (None, "none")):
        model = [f"the model `{finding.model}`"] * (finding.model != "none")
        joined = "; ".join(
            given.replace(" ", "\xa0") for given in (*model, *finding.read_with) if not given.endswith(_REAL)
        )
        lines = textwrap.wrap(joined, WIDTH - 15, break_long_words=False, break_on_hyphens=False)
        yield from [("read with", [line.replace("\xa0", " ") for line in lines])] * bool(lines)
    if finding.example:
        yield "counterexample", list(finding.example)
    if finding.fix:
        yield "help", [f"{finding.fix}  is proved"]
    if finding.help:
        yield "help", [finding.help]


def as_text(finding: Finding) -> str:
    label = f"{finding.severity}[{finding.code}]" if finding.severity else finding.verdict
    margin = " " * len(str(max((excerpt.number for excerpt in finding.excerpt), default=0)))
    lines = [f"{finding.place}: {label}: {finding.message}"]
    if (finding.severity or finding.verdict == "unread") and finding.excerpt:
        lines.append(f"{margin} |")
        for excerpt in finding.excerpt:
            text, start, end = marked(excerpt)
            lines += [f"{excerpt.number:>{len(margin)}} | {text}", f"{margin} | {' ' * start}{'^' * (end - start)}"]
    else:
        lines.append(f"{margin} | {finding.claim}")
    for name, (first, *rest) in _notes(finding):
        lines += [f"{margin} = {name}: {first}", *(f"{margin}     {line}" for line in rest)]
    return _CONTROL.sub(" ", "\n".join(lines)) + "\n"


def as_annotation(finding: Finding) -> str:
    """Return a workflow command, which GitHub shows beside the line. A notebook's lines are not the file's."""

    def escaped(text: str, also: str = "") -> str:
        return re.sub(f"[%\r\n{also}]", lambda found: f"%{ord(found[0]):02X}", text)

    where = f"file={escaped(finding.file, ':,')}"
    if finding.excerpt and not finding.cell:
        first, last = finding.excerpt[0], finding.excerpt[-1]
        where += f",line={first.number},endLine={last.number}"
        where += f",col={first.start + 1},endColumn={last.end + 1}" * (first is last)
    level = finding.severity or "notice"
    return f"::{level} title=regproof ({finding.code or finding.verdict}),{where}::{escaped(as_text(finding).rstrip())}"
