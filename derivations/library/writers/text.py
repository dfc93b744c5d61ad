"""Theorems as Unicode text, for a terminal."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Collection
from typing import TYPE_CHECKING

from derivations.latex import to_text
from derivations.library.writers import wording
from derivations.library.writers.notation import as_unicode

if TYPE_CHECKING:
    from derivations.library.catalogue import Chapter
    from derivations.library.statement import Theorem

_TIE = "\N{NO-BREAK SPACE}"


def _paragraph(prose: str, width: int) -> str:
    """Wrap prose, but not inside a formula."""
    text = wording.formatted(prose, str, lambda latex: as_unicode(latex).replace(" ", _TIE), "`{}`".format)
    return textwrap.fill(text, width, break_long_words=False, break_on_hyphens=False).replace(_TIE, " ")


def _displayed(claim: str, width: int) -> str:
    """Indent a claim; one that is too long is broken before each relation."""
    return "    " + (claim if len(claim) + 4 <= width else re.sub(r" (?=[=<>≤≥≺≻⪯⪰~] )", "\n      ", claim))


def theorem(theorem: Theorem, width: int = 100) -> str:
    blocks = [
        f"{theorem.title} ({theorem.name}): {theorem.verdict}",
        _paragraph(wording.setting(theorem), width),
        _displayed(wording.claim(theorem, to_text), width),
        _paragraph(wording.conditions(theorem), width),
        _paragraph(theorem.sentence, width),
        theorem.derivation.to_text(width),
    ]
    for judgement in theorem.judgements:
        if judgement.verdict in ("tested", "undecided"):
            blocks.append(f"{judgement.verdict}: {to_text(judgement.relation)}\n    {judgement.message}")
    for found in theorem.failures:
        example = found.counterexample.lines() + [f"in {to_text(found.relation)}"] * (
            len(theorem.statement.relations) > 1
        )
        opening = _paragraph(f"{wording.warning(found)} {wording.invitation(theorem, found)}", width)
        blocks.append("\n    ".join([opening, *example]))
    return "\n\n".join(filter(None, blocks))


def listing(chapters: Collection[Chapter], theorems: Collection[Theorem], width: int = 100) -> str:
    """A line for each of these library theorems, by chapter: its claim if that fits, or else its title."""
    column = max(len(theorem.name) for theorem in theorems) + 4

    def row(theorem: Theorem) -> str:
        claim = wording.claim(theorem, to_text)
        return f"  {theorem.name}".ljust(column) + (claim if column + len(claim) <= width else theorem.title)

    groups = ([chapter.title, *(row(t) for t in chapter.theorems if t in theorems)] for chapter in chapters)
    blocks = ["\n".join(group) for group in groups if group[1:]]
    return "\n\n".join([*blocks, "`regproof show NAME` prints one with its assumptions and its derivation."])
