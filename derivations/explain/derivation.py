"""A derivation as data: lines, the reason for each, and the lemmas that they cite."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from derivations.latex import to_latex, to_text
from derivations.terms import Relation, Term

Words = tuple[str | Term | Relation, ...]
"""A phrase: plain text (never LaTeX) with terms and relations in it."""


def phrase(words: Words, plain: Callable[[str], str], formula: Callable[[Term | Relation], str]) -> str:
    return "".join(plain(word) if isinstance(word, str) else formula(word) for word in words)


def listed(formulas: Sequence[Term | Relation]) -> Words:
    """The words "a, b and c"."""
    pieces = [piece for formula in formulas for piece in (", ", formula)][1:]
    return (*pieces[:-2], " and ", pieces[-1]) if len(formulas) > 1 else tuple(pieces)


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
    def reason(self) -> str:
        """The reason as prose, with its formulas between dollar signs."""
        return phrase(self.words, str, lambda formula: f"${to_latex(formula)}$")

    @property
    def reason_text(self) -> str:
        return phrase(self.words, str, to_text)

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
    """Set for a theorem that is proved elsewhere: it is cited by this name, and not printed again as a lemma."""

    @property
    def lemmas(self) -> tuple[Derivation, ...]:
        """The unnamed lemmas that it rests on, each once, and each after those that it uses."""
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
    def by_normalisation(self) -> bool:
        """Whether any line, here or in a lemma, is left to the kernel."""
        return any(step.by_normalisation for step in self.all_steps())

    def to_json(self) -> dict[str, Any]:
        if self.name is not None:
            return {"claim": to_latex(self.claim), "name": self.name}
        return {"claim": to_latex(self.claim), "steps": [step.to_json() for step in self.steps]}

    def to_text(self, width: int = 100) -> str:
        """Aligned Unicode, for a terminal of this many columns."""
        from derivations.explain import render

        return render.text(self, width)

    def to_latex(self, link: Callable[[str], str] | None = None) -> str:
        """Plain amsmath. `link` gives the text-mode LaTeX that cites a named theorem."""
        from derivations.explain import render

        return render.latex(self, link)

    def to_markdown(self, link: Callable[[str], str] | None = None) -> str:
        """Markdown for KaTeX, MathJax and Quarto. `link` gives the Markdown that cites a named theorem."""
        from derivations.explain import render

        return render.markdown(self, link)

    def __str__(self) -> str:
        return self.to_text()

    def _repr_markdown_(self) -> str:
        return self.to_markdown()

    def _repr_latex_(self) -> str:
        return self.to_latex()
