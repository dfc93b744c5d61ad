"""What is said of a theorem in every format. Prose has its formulas between dollars, and code between backticks."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

from derivations.errors import InputError
from derivations.instances.display import contrasted
from derivations.latex import to_latex
from derivations.library.writers.notation import as_latex
from derivations.models import MODELS
from derivations.terms import Relation, Term

if TYPE_CHECKING:
    from derivations.library.catalogue import Chapter
    from derivations.library.statement import Failure, Theorem

Format = Callable[[str], str]


class Book:
    """Chapters of numbered theorems."""

    def __init__(self, title: str, chapters: Sequence[Chapter]) -> None:
        self.title, self.chapters = title, tuple(chapters)
        self.theorems = [theorem for chapter in self.chapters for theorem in chapter.theorems]
        self.numbers = {
            theorem.name: f"{major}.{minor}"
            for major, chapter in enumerate(self.chapters, 1)
            for minor, theorem in enumerate(chapter.theorems, 1)
        }
        if twice := [name for name, count in Counter(t.name for t in self.theorems).items() if count > 1]:
            raise InputError(f"the book has more than one theorem named {twice[0]}")

    @property
    def preface(self) -> str:
        counts = Counter(theorem.verdict for theorem in self.theorems)
        others = "".join(f", {count} marked {verdict}" for verdict, count in counts.items() if verdict != "proved")
        return (
            f"Theorems: {counts['proved']} proved{others}. A theorem is proved when regproof's kernel has checked its "
            "claim and every line of its derivation, for all sizes, and an exact instance meets its assumptions. "
            "The reasons beside the lines, and the remarks, are for the reader. Vectors are columns, a free index "
            "means “for every”, and a claim is made wherever both of its sides are defined."
        )

    @property
    def models(self) -> list[str]:
        """The models that it uses."""
        used = {t.model for t in self.theorems} | {found.model for t in self.theorems for found in t.failures}
        return [name for name in MODELS if name in used and MODELS[name].givens]


def formatted(prose: str, plain: Format, formula: Format, code: Format) -> str:
    """Write prose in some format, given how that format writes each of its three kinds of piece."""
    pieces = re.split(r"(\$.+?\$|`.+?`)", prose)
    return "".join(
        (formula if piece[0] == "$" else code)(piece[1:-1]) if k % 2 else plain(piece) for k, piece in enumerate(pieces)
    )


def typeset(latex: str) -> str:
    """A formula as it was typed, but with words such as SSE upright, as the printer sets them."""
    return re.sub(r"(?<![\\A-Za-z])(?<!\\mathrm\{)([RT]SS|SS[A-Z]+|S[XY]{2}|GLS)(?![A-Za-z])", r"\\mathrm{\1}", latex)


def listed(formulas: Iterable[str]) -> str:
    pieces = [f"${formula}$" for formula in formulas]
    return " and ".join(filter(None, [", ".join(pieces[:-1]), *pieces[-1:]]))


def claim(theorem: Theorem, write: Callable[[Relation | Term], str] = to_latex) -> str:
    """The claim as it was read, with the middle terms of a chain written once."""
    relations = theorem.statement.relations
    text = write(relations[0])
    for before, relation in pairwise(relations):
        whole = write(relation)
        text += whole.removeprefix(write(relation.left)) if relation.left is before.right else f", {whole}"
    return text


def _placed(model: str, given: Sequence[str]) -> str:
    parts = [f"in the model `{model}`"] * (model != "none") + [f"given {listed(map(typeset, given))}"] * bool(given)
    words = ", ".join(parts)
    return words and f"{words[0].upper()}{words[1:]},"


def setting(theorem: Theorem) -> str:
    """The words that lead up to the claim."""
    return _placed(theorem.model, theorem.given) or "For all values,"


def conditions(theorem: Theorem) -> str:
    return f"provided that {listed(map(to_latex, theorem.conditions))}." if theorem.conditions else ""


def displayed(theorem: Theorem) -> str:
    """The claim, with the punctuation that it takes as part of a sentence."""
    return claim(theorem) + ("," if theorem.conditions else ".")


def model(name: str) -> str:
    """What a model assumes and names; or how it differs from `linear`, if it has most of that."""
    own, base = MODELS[name].givens, MODELS["linear"].givens
    dropped = [given for given in base if given not in own]
    sentences = [MODELS[name].description]
    if name != "linear" and 2 * len(dropped) < len(base):
        but = f" except {listed(map(typeset, dropped))}" if dropped else ""
        sentences.append(f"It has the givens of `linear`{but}.")
        own = tuple(given for given in own if given not in base)
    for opening, defining in (("It assumes", False), ("It defines", True)):
        if chosen := [typeset(given) for given in own if (":=" in given) == defining]:
            sentences.append(f"{opening} {listed(chosen)}.")
    return " ".join(filter(None, sentences))


def warning(found: Failure) -> str:
    return "It is false." if found.without is None else f"It fails without {found.without}."


def invitation(theorem: Theorem, found: Failure) -> str:
    """The words that lead up to a counterexample: what it assumes that the theorem does not."""
    added = [given for given in found.given if given not in theorem.given]
    where = _placed("none" if found.model == theorem.model else found.model, added)
    return f"{where} take" if where else "Take"


def example(theorem: Theorem, found: Failure) -> str:
    """The counterexample that shows an assumption to be needed."""
    instance = found.counterexample
    left, right = (f"${as_latex(side)}$" for side in contrasted(instance.left, instance.right))
    if isinstance(instance.left, str) or isinstance(instance.right, str):
        outcome = instance.why
    elif found.relation.op in ("~", "perp"):
        outcome = f"{instance.why}: {left} against {right}"
    elif len(theorem.statement.relations) > 1:
        outcome = f"the sides of ${to_latex(found.relation)}$ are {left} and {right}"
    else:
        outcome = f"the left side is {left}, and the right is {right}"
    return f"{invitation(theorem, found)} {listed(map(as_latex, instance.settings))}. Then {outcome}."
