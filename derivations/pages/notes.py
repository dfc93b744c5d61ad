"""Checked notes as their author sees them, with each step marked in place. The report and the browser page show this.

Only pieces that were judged are drawn, so a file that only lent its macros never appears.
"""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from derivations.documents.checked import Checked
from derivations.documents.findings import Finding
from derivations.documents.formats.kinds import LATEX, SUFFIXES, guessed_suffix
from derivations.documents.formats.macros import Macros
from derivations.documents.formats.projects import Document
from derivations.documents.formats.source import Piece, Source
from derivations.pages import latex_prose, markdown_prose, verdicts
from derivations.pages.findings import MarkedStep, Proof
from derivations.pages.markup import Markup, join, tag, typeset
from derivations.pages.mathml import Highlight
from derivations.pages.shell import Entry
from derivations.pages.verdicts import LOOKS

_SLOT_OR_END = re.compile(rf"{markdown_prose.SLOT.pattern}|</div>|</h\d>|</pre>|\Z")
_ABSOLUTE_FOLDER = re.compile(r"^(?:[A-Za-z]:)?[\\/](?:[^\\/:,]+[\\/])*")
_Key = tuple[str, int | None]  # a file, and a cell of it


def _short_names(files: Sequence[str]) -> dict[str, str]:
    """Name each file with only as many of its folders as tell it from the others."""
    endings = {
        file: ["/".join(parts[-count:]) for count in range(1, len(parts) + 1)]
        for file in files
        for parts in [Path(file).absolute().parts[1:]]
    }
    uses = Counter(ending for each in endings.values() for ending in each)
    return {file: next((ending for ending in each if uses[ending] == 1), each[-1]) for file, each in endings.items()}


def _extent(finding: Finding, starts: Sequence[int]) -> range:
    """The offsets of what a finding points at. `starts` are those of the lines."""
    if not finding.excerpt:
        return range(start := starts[finding.line - 1] + finding.column - 1, start + 1)
    first, last = finding.excerpt[0], finding.excerpt[-1]
    start = starts[first.number - 1] + first.start
    return range(start, max(starts[last.number - 1] + last.end, start + 1))


def _formula(piece: Piece, steps: Sequence[tuple[MarkedStep, range]]) -> Markup:
    """Where steps overlap, a mistake is marked, or else the first. One that gets no mark has its sign at the end."""
    owners: dict[int, Highlight] = {}
    for step, extent in sorted(steps, key=lambda pair: (pair[0].is_flagged, -pair[1].start)):
        owners |= dict.fromkeys(extent, step.mark)
    if piece.kind == "problem":
        drawn = Markup("") if piece.span.text.startswith("\\") else tag("code", piece.span.text[:200], class_="source")
    else:
        drawn = typeset(piece.tokens, piece.span.text, "display" if piece.kind == "display" else "inline", owners.get)
    shown = set(re.findall(r'data-step="([^"]+)"', drawn))
    missed = (step for step, _ in steps if step.id not in shown)
    return drawn + join(Markup("<span{}>{}</span>").format(Markup(step.mark.attributes), step.kind) for step in missed)


def _text(source: Source, pieces: list[Piece], steps: list[MarkedStep], proof: Proof) -> Markup:
    """A file or a cell. A step's card follows its display, or the paragraph of its formula."""
    slotted = [piece for piece in pieces if piece.kind in ("inline", "display", "problem")]
    slotted.sort(key=lambda piece: piece.span.start)
    suffix = Path(source.file).suffix.lower()
    suffix = suffix if suffix in (*SUFFIXES, ".txt") else guessed_suffix(source.text)
    if suffix in LATEX:
        html = latex_prose.rendered(pieces, slotted)
    else:
        html = markdown_prose.rendered(source.text, [piece.span for piece in slotted], by_lines=suffix == ".txt")
    lines, starts = [0, *(found.end() for found in re.finditer("\n", source.text))], [p.span.start for p in slotted]
    inside = defaultdict[int, list[tuple[MarkedStep, range]]](list)
    for step in steps:
        extent = _extent(step.finding, lines)
        number = bisect_right(starts, extent.start) - 1
        inside[number if number >= 0 and extent.start < slotted[number].span.end else -1].append((step, extent))
    waiting: list[Markup] = []

    def filled(found: re.Match[str]) -> str:
        if found[1] is None:
            rest = [step.card(proof) for left in inside.values() for step, _ in left] if not found[0] else []
            cards, waiting[:] = join([*waiting, *rest]), []
            return f"{cards}{found[0]}" if found[0] == "</div>" else f"{found[0]}{cards}"
        piece, own = slotted[int(found[1])], inside.pop(int(found[1]), [])
        cards = join(step.card(proof) for step, _ in own)
        waiting.append(cards * (piece.kind != "display"))
        return _formula(piece, own) + cards * (piece.kind == "display")

    return Markup(_SLOT_OR_END.sub(filled, html))


class Notes:
    def __init__(self, checked: Checked, documents: Sequence[Document]) -> None:
        self.checked = checked
        self.pieces: dict[_Key, list[Piece]] = defaultdict(list)
        readers: dict[_Key, Source] = {}  # a file that is taken in twice is shown once
        macros: dict[str, Macros] = {}
        for document in documents:
            for piece in document.pieces:
                source = piece.span.source
                if readers.setdefault((source.file, source.cell), source) is source:
                    self.pieces[source.file, source.cell].append(piece)
                    macros.setdefault(source.file, document.macros)
        self.names = _short_names(list(macros))
        taken, self.steps = Counter[str](), list[MarkedStep]()
        for finding in checked:
            name = self.names[finding.file] * (len(self.names) > 1)
            line = finding.excerpt[0].number if finding.excerpt else finding.line
            address = re.sub(r"[^A-Za-z0-9]+", "-", f"{name} {f'cell {finding.cell}' * bool(finding.cell)} line {line}")
            taken[address := address.lstrip("-")] += 1
            address += f".{taken[address]}" * (taken[address] > 1)
            self.steps.append(MarkedStep(finding, address, name, macros[finding.file]))

    @property
    def contents(self) -> list[Entry]:
        mistakes = Counter(finding.file for finding in self.checked.refuted)
        return [
            Entry(f"file-{number}", name + f" ({mistakes[file]} refuted)" * bool(mistakes[file]))
            for number, (file, name) in enumerate(self.names.items())
        ]

    def overview(self) -> Markup:
        """The counts, which filter; then the mistakes, which lead to their places."""
        counts = Counter(step.kind for step in self.steps)
        filters = (
            tag(
                "button",
                f"{counts[kind]} {'queries' if kind == 'query' and counts[kind] > 1 else kind}",
                type="button",
                class_=f"badge {look.tone}",
                title=look.meaning,
                data_filter=kind,
                aria_pressed="false",
            )
            for kind, look in LOOKS.items()
            if counts[kind]
        )
        flagged = sorted((step for step in self.steps if step.is_flagged), key=lambda step: step.kind == "query")
        errors = (_ABSOLUTE_FOLDER.sub("", error) for error in self.checked.errors)
        return tag(
            "div",
            *(tag("div", verdicts.message(error), class_="note bad") for error in errors),
            tag("p", self.checked.coverage, class_="coverage"),
            tag("div", *filters, class_="filters", role="group", aria_label="Show only the steps with a verdict"),
            tag("ol", *(step.entry() for step in flagged), class_="mistakes") if flagged else None,
            verdicts.legend(),
            class_="overview",
        )

    def sections(self, proof: Proof) -> Iterator[Markup]:
        steps, texts = defaultdict[_Key, list[MarkedStep]](list), defaultdict[str, list[Markup]](list)
        for step in self.steps:
            steps[step.finding.file, step.finding.cell].append(step)
        for key, pieces in self.pieces.items():
            if not key[1] or any(piece.kind != "break" for piece in pieces):  # a cell may hold only a script
                texts[key[0]].append(_text(pieces[0].span.source, pieces, steps[key], proof))
        for number, (file, name) in enumerate(self.names.items()):
            heading = tag("h2", name) if len(self.names) > 1 else None
            yield tag("section", heading, *texts[file], id=f"file-{number}", class_="notes")
