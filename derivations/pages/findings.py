"""One finding of `check` on a page: its mark in the formula, its card, and its line in the list of mistakes."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from derivations.documents.findings import Finding
from derivations.documents.formats.macros import Macros
from derivations.documents.formats.source import Limit
from derivations.documents.output import marked
from derivations.latex.tex import scan
from derivations.pages import verdicts
from derivations.pages.markup import Markup, copy_button, join, tag, typeset
from derivations.pages.mathml import Highlight
from derivations.pages.verdicts import LOOKS, badge, labelled

if TYPE_CHECKING:
    from derivations.explain import Derivation

Reading = tuple[str, str, tuple[str, ...]]  # a claim, its model and its givens
Proof = Callable[[Reading], Markup]


def kind_of(finding: Finding) -> str:
    """Its verdict, unless it is a query."""
    return "query" if finding.severity == "warning" else finding.verdict


def reading_of(finding: Finding) -> Reading | None:
    is_proved = finding.verdict == "proved"
    return (finding.read_as, finding.model or "none", finding.given) if is_proved and finding.read_as else None


def derivations_of(reading: Reading) -> list[Derivation]:
    from derivations.latex import read_claim
    from derivations.verdicts.derivation_options import DerivationOptions

    with suppress(Exception):  # the verdict stands without its derivation
        return DerivationOptions().derivations(read_claim(*reading), *reading[1:])
    return []


@dataclass(eq=False)
class MarkedStep:
    finding: Finding
    id: str
    file: str  # as the page names it, or "" if the page has only one
    macros: Macros

    @property
    def kind(self) -> str:
        return kind_of(self.finding)

    @property
    def is_flagged(self) -> bool:
        return self.kind in ("refuted", "query")

    @property
    def place(self) -> str:
        finding = self.finding
        line = finding.excerpt[0].number if finding.excerpt else finding.line
        return ", ".join(filter(None, [self.file, f"cell {finding.cell}" * bool(finding.cell), f"line {line}"]))

    @property
    def classes(self) -> str:
        return f"{self.kind} {LOOKS[self.kind].tone}"

    @cached_property
    def mark(self) -> Highlight:
        label = f"{self.kind}: {self.place}"
        attributes = Markup(' class="mark {}" data-step="{}" tabindex="0" role="button" aria-label="{}"')
        sign = tag("span", LOOKS[self.kind].sign, class_=f"sign {self.classes}", data_step=self.id, title=self.kind)
        return Highlight(attributes.format(self.classes, self.id, label), sign)

    def formula(self, source: str) -> Markup:
        """Typeset something in the author's own notation."""
        with suppress(Limit):
            return typeset(self.macros.expand(scan(source)), source, "inline")
        return tag("code", source)

    @property
    def claim(self) -> Markup:
        finding = self.finding
        return self.formula(finding.typeset) if finding.typeset else tag("code", finding.claim)

    def entry(self) -> Markup:
        place = tag("a", self.place, href=f"#{self.id}", data_step=self.id)
        return tag("li", badge(self.kind), place, tag("span", self.claim, class_="scroll"))

    def _source(self) -> Markup:
        lines = (text[start:end] for text, start, end in map(marked, self.finding.excerpt))
        return labelled("In the source", tag("pre", join(lines, "\n")))

    def _repair(self, fix: str) -> Markup:
        return labelled("This is proved", tag("div", self.formula(fix), copy_button("Copy", fix), class_="list scroll"))

    def card(self, proof: Proof) -> Markup:
        finding, reading = self.finding, reading_of(self.finding)
        model = [tag("span", "the model ", tag("code", finding.model))] * (finding.model not in (None, "none"))
        body = [
            verdicts.message(finding.message or LOOKS[self.kind].meaning),
            self._repair(finding.fix) if finding.fix else None,
            verdicts.message(finding.help) if finding.help else None,
            verdicts.counterexample(finding.counterexample) if finding.counterexample else None,
            proof(reading) if reading else None,
            verdicts.formulas("Provided that", finding.conditions),
            verdicts.formulas("Read with", finding.read_with, *model) if self.kind != "unread" else None,
            self._source() if self.kind == "unread" and finding.excerpt else None,
        ]
        place = tag("a", self.place, href=f"#{self.id}", title="A link to this step", class_="place")
        return tag(
            "details",
            tag("summary", badge(self.kind), tag("span", self.claim, class_="scroll"), place),
            *body,
            id=self.id,
            class_=f"step note {self.classes}",
            data_kind=self.kind,
            open=self.is_flagged,
        )
