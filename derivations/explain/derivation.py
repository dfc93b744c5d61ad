"""A derivation as data: lines, the reason for each, and the lemmas and theorems that they cite."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from derivations.explain.typesetting import beamer, latex, markdown, terminal
from derivations.explain.typesetting.lines import Line, Section, Words, citing, phrase
from derivations.latex import to_latex, to_text
from derivations.terms import Relation, Term


@dataclass(frozen=True)
class Step:
    """One line. If its left side is the right side of the line before, it continues that chain."""

    relation: Relation
    words: Words
    cites: tuple[Derivation, ...] = ()
    assuming: tuple[Relation, ...] = ()
    """Equations being solved: the line follows from them and the givens."""

    by_normalisation: bool = False
    """Whether the kernel's word is all that can be said for the line."""

    provided: tuple[Relation, ...] = ()
    """What must hold for the line to be defined, beyond the givens."""

    @property
    def latex(self) -> str:
        return to_latex(self.relation)

    @property
    def text(self) -> str:
        return to_text(self.relation)

    @property
    def theorems(self) -> dict[str, str]:
        """The title of each theorem that it cites, by the theorem's name."""
        return {cited.name: cited.title for cited in self.cites if cited.name is not None}

    @property
    def reason(self) -> str:
        """The reason as prose, with its formulas between dollar signs."""
        return phrase(citing(self.words, [*self.theorems.values()]), str, lambda formula: f"${to_latex(formula)}$")

    @property
    def reason_text(self) -> str:
        return phrase(citing(self.words, [*self.theorems.values()]), str, to_text)

    def continues(self, before: Step) -> bool:
        left = self.relation.left.args[0] if self.relation.op == before.relation.op == "propto" else self.relation.left
        chained = left is before.relation.right and self.assuming == before.assuming
        return chained and "perp" not in (self.relation.op, before.relation.op)

    def to_json(self) -> dict[str, Any]:
        line: dict[str, Any] = {"latex": self.latex, "reason": self.reason}
        if self.assuming:
            line["assuming"] = [to_latex(equation) for equation in self.assuming]
        if self.cites:
            line["lemmas"] = [lemma.to_json() for lemma in self.cites]
        return line


@dataclass(frozen=True)
class Derivation:
    """The argument for a claim."""

    claim: Relation
    steps: tuple[Step, ...] = ()
    name: str | None = None
    """Set for a theorem that is proved elsewhere: it is cited, and not printed again as a lemma."""

    title: str = ""

    @property
    def lemmas(self) -> tuple[Derivation, ...]:
        """The lemmas that it proves on the way, each once, and each after those that it uses."""
        found: dict[Relation, Derivation] = {}

        def visit(derivation: Derivation) -> None:
            for step in derivation.steps:
                for lemma in step.cites:
                    if lemma.name is None and lemma.claim not in found:
                        visit(lemma)
                        found.setdefault(lemma.claim, lemma)

        visit(self)
        return tuple(found.values())

    def all_steps(self) -> Iterator[Step]:
        """Its own lines, then those of its lemmas."""
        for part in (self, *self.lemmas):
            yield from part.steps

    @property
    def theorems(self) -> dict[str, str]:
        """The title of each theorem that it or a lemma cites, by the theorem's name."""
        return {name: title for step in self.all_steps() for name, title in step.theorems.items()}

    @property
    def by_normalisation(self) -> bool:
        """Whether any line, here or in a lemma, is left to the kernel."""
        return any(step.by_normalisation for step in self.all_steps())

    def sections(self) -> list[Section]:
        """The main argument and then each lemma, with the steps chained and the lemmas numbered."""
        lemmas = self.lemmas
        numbers = {lemma.claim: number for number, lemma in enumerate(lemmas, 1)}

        def line(step: Step, before: Step | None) -> Line:
            cited = sorted({numbers[lemma.claim] for lemma in step.cites if lemma.name is None})
            note = f"Lemma{'s' * (len(cited) > 1)} {', '.join(map(str, cited))}"
            op, left, right = step.relation
            limit = left.op == "dlim"
            shown = None if before and step.continues(before) else left.args[0] if limit else left
            return Line(shown, op, right, citing(step.words, [note] * bool(cited)), step.theorems, limit)

        headings = ["", *(f"Lemma {k}" + f" ({each.title})" * bool(each.title) for k, each in enumerate(lemmas, 1))]
        return [
            Section(heading, part.claim, list(map(line, part.steps, (None, *part.steps))))
            for heading, part in zip(headings, (self, *lemmas), strict=True)
        ]

    def to_json(self) -> dict[str, Any]:
        titled = {"claim": to_latex(self.claim)} | ({"title": self.title} if self.title else {})
        return titled | ({"steps": [s.to_json() for s in self.steps]} if self.name is None else {"name": self.name})

    def to_text(self, width: int = 100) -> str:
        """Aligned Unicode, for a terminal of this many columns."""
        return terminal.text(self.sections(), width)

    def to_latex(self, link: latex.Link = None) -> str:
        """Plain amsmath. `link` gives the text-mode LaTeX that cites a theorem, from its name."""
        return latex.document(self.sections(), link)

    def to_beamer(self, conditions: Sequence[str] = ()) -> str:
        """As many Beamer frames as it takes. The conditions, in LaTeX, are stated under the main argument."""
        return beamer.frames(self.sections(), conditions)

    def to_markdown(self, link: latex.Link = None) -> str:
        """Markdown for KaTeX, MathJax and Quarto. `link` gives the Markdown that cites a theorem, from its name."""
        return markdown.document(self.sections(), link)

    def __str__(self) -> str:
        return self.to_text()

    def _repr_markdown_(self) -> str:
        return self.to_markdown()

    def _repr_latex_(self) -> str:
        return self.to_latex()


@dataclass(frozen=True, eq=False)
class Known:
    """A result that the reader has met, and that may be cited wherever the kernel proves it."""

    relation: Relation
    name: str
    title: str
    variables: tuple[Term, ...] = ()
    """Its own symbols, which stand for any others of their shapes."""

    written: Callable[[], Sequence[Step]] | None = None
    """Its author's derivation. Results that have one come in order, and each may rest on those before it."""

    general: bool = False
    """Whether it is general mathematics. The rules know that, so it serves only a claim that it is, in any letters."""

    @property
    def citation(self) -> Derivation:
        return Derivation(self.relation, name=self.name, title=self.title)
