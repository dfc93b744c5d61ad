"""What every format prints: sections of lines, each with a reason in words."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from derivations.latex.styles import SIGNS
from derivations.terms import Relation, Term

Words = tuple[str | Term | Relation, ...]
"""A phrase: plain text (never LaTeX) with terms and relations in it."""


def phrase(words: Words, plain: Callable[[str], str], formula: Callable[[Term | Relation], str]) -> str:
    return "".join(plain(word) if isinstance(word, str) else formula(word) for word in words)


def listed(formulas: Sequence[Term | Relation]) -> Words:
    """The words "a, b and c"."""
    pieces = [piece for formula in formulas for piece in (", ", formula)][1:]
    return (*pieces[:-2], " and ", pieces[-1]) if len(formulas) > 1 else tuple(pieces)


def citing(words: Words, sources: Sequence[str]) -> Words:
    """A reason, followed by what it cites."""
    cited = "; ".join(sources)
    return (*words, f" ({cited})" if words else cited) if cited else words


class Line(NamedTuple):
    """A step as it is shown: `left` is None where it continues a chain."""

    left: Term | None
    op: str
    right: Term
    words: Words
    theorems: dict[str, str]
    """The title of each theorem that it cites, by the theorem's name."""

    in_the_limit: bool = False

    @property
    def sign(self) -> tuple[str, str]:
        """The relation, in LaTeX and in text."""
        return (r"\xrightarrow{d}", "→ᵈ") if self.in_the_limit else SIGNS[self.op]

    @property
    def fitted(self) -> bool:
        """Whether the left side tells the shape of the right."""
        return self.op != "perp"

    @property
    def reason(self) -> Words:
        return citing(self.words, list(self.theorems.values()))


class Section(NamedTuple):
    """The main argument, which has no heading, or a lemma."""

    heading: str
    claim: Relation
    lines: list[Line]
