"""What an editor is told of one checked text: diagnostics, quick fixes and hovers."""

import re
from collections.abc import Callable, Iterator, Sequence

from lsprotocol import types

from derivations.documents.findings import Finding
from derivations.documents.formats.kinds import LATEX
from derivations.documents.formats.source import Piece, Source
from derivations.errors import InputError

_SEVERITIES = {"error": types.DiagnosticSeverity.Error, "warning": types.DiagnosticSeverity.Warning}
_IN_FENCE = re.compile(r"(?m)^[ \t>]*([`~:]{3,}) *\{?math.*\n?(?:(?![ \t>]*\1).*\n)*.*\Z")
_COMMENTS = {**dict.fromkeys(LATEX, "% regproof: {}\n"), ".txt": "# regproof: {}\n"}


class Answers:
    """`units` measures text as the editor does, which is in UTF-16 unless it asks for another encoding."""

    def __init__(self, source: Source, suffix: str, units: Callable[[str], int]) -> None:
        self.source, self.suffix, self.units = source, suffix, units
        self.findings: Sequence[Finding] = ()
        self.pieces: Sequence[Piece] = ()
        self.error: str | None = None  # why nothing could be checked

    def _position(self, line: int, column: int) -> types.Position:
        return types.Position(line - 1, self.units(self.source.line(line)[: column - 1]))

    def _range(self, start: int, end: int) -> types.Range:
        return types.Range(self._position(*self.source.place(start)), self._position(*self.source.place(end)))

    def _marked(self, finding: Finding) -> types.Range:
        """The side that is at fault."""
        if not finding.excerpt:
            return self._range(*finding.extent)
        first, last = finding.excerpt[0], finding.excerpt[-1]
        return types.Range(self._position(first.number, first.start + 1), self._position(last.number, last.end + 1))

    def _diagnostic(self, finding: Finding) -> types.Diagnostic:
        advice = [f"{finding.fix}  is proved" if finding.fix else "", finding.help]
        message = "\n".join(filter(None, [finding.message, *advice]))
        severity = _SEVERITIES[finding.severity or ""]
        return types.Diagnostic(self._marked(finding), message, severity, finding.code, source="regproof")

    def diagnostics(self) -> list[types.Diagnostic]:
        """Errors and queries; and, more quietly, what could not be read at all."""
        found = [self._diagnostic(finding) for finding in self.findings if finding.severity]
        notes = [(piece.span.start, piece.span.end, piece.text) for piece in self.pieces if piece.kind == "problem"]
        for start, end, message in [*notes, *[(0, 0, self.error)] * bool(self.error)]:
            severity = types.DiagnosticSeverity.Information
            found.append(
                types.Diagnostic(self._range(start, end), f"not checked: {message}", severity, source="regproof")
            )
        return found

    def _at(self, place: types.Range) -> list[Finding]:
        """The steps that a range touches. A side belongs to two, and the one that leads to it comes first."""

        def touches(other: types.Range) -> bool:
            return other.start <= place.end and place.start <= other.end

        found = [finding for finding in self.findings if touches(self._range(*finding.extent))]
        return sorted(found, key=lambda finding: not (finding.severity and touches(self._marked(finding))))

    def fixes(self, uri: str, place: types.Range) -> Iterator[types.CodeAction]:
        for finding in self._at(place):
            offers = [(f"Repair: {finding.fix}", finding.edit)] if finding.edit else []
            for words in filter(None, [finding.comment, "ignore" if finding.severity else None]):
                offers.append((f"Add the comment “regproof: {words}”", self._comment(finding, words)))
            for title, (start, end, text) in offers:
                yield types.CodeAction(
                    title,
                    types.CodeActionKind.QuickFix,
                    diagnostics=[self._diagnostic(finding)] if finding.severity else None,
                    is_preferred=title.startswith("Repair"),
                    edit=types.WorkspaceEdit(changes={uri: [types.TextEdit(self._range(start, end), text)]}),
                )

    def _comment(self, finding: Finding, words: str) -> tuple[int, int, str]:
        """Put a comment just before the step's formula, where it changes nothing that is typeset."""
        last, text = finding.extent[1], self.source.text
        spans = (piece.span for piece in self.pieces if piece.tokens and piece.span.start < last <= piece.span.end)
        start = next((span.start for span in spans), finding.extent[0])
        if self.suffix not in _COMMENTS and (fence := _IN_FENCE.search(text, max(0, start - 5000), start + 1)):
            start = fence.start(1)
        line_start = text.rfind("\n", 0, start) + 1
        start = line_start if self.suffix == ".txt" else start
        margin, comment = text[line_start:start], _COMMENTS.get(self.suffix, "<!-- regproof: {} -->").format(words)
        return start, start, comment if margin.strip(" \t>") else f"{comment.rstrip()}\n{margin}"

    def hover(self, position: types.Position, as_markdown: bool) -> types.Hover | None:
        finding = next(iter(self._at(types.Range(position, position))), None)
        if not finding:
            return None
        text = "\n".join(_account(finding))
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])  # so that it all stays text
        kind, value = (
            (types.MarkupKind.Markdown, f"{fence}text\n{text}\n{fence}")
            if as_markdown
            else (types.MarkupKind.PlainText, text)
        )
        return types.Hover(types.MarkupContent(kind, value), self._range(*finding.extent))


def _account(finding: Finding) -> Iterator[str]:
    """A step's verdict and reading, and then its counterexample or its derivation."""
    yield f"{'query' if finding.severity == 'warning' else finding.verdict}: {finding.message}"
    model = [f"the model {finding.model}"] * (finding.model not in (None, "none"))
    notes: dict[str, Sequence[str | None]] = {
        "read as": [finding.read_as],
        "given": [*model, *finding.read_with],
        "provided": finding.conditions,
        "instance": finding.example,
        "repair": [finding.fix and f"{finding.fix}  is proved"],
        "help": [finding.help],
    }
    for name, lines in notes.items():
        yield from (f"  {f'{name}:' * (k == 0):<10}{line}" for k, line in enumerate(filter(None, lines)))
    if finding.verdict == "proved" and finding.read_as:
        from derivations.verdicts.prove import prove

        try:
            result = prove(finding.read_as, finding.model, finding.given)
        except InputError:
            return
        for derivation in result.derivations if result else ():
            yield from ("", derivation.to_text())
