"""Theorems as Markdown, for KaTeX, MathJax, Quarto and Jupyter."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from derivations.explain.typesetting import widths
from derivations.explain.typesetting.latex import PAGE
from derivations.library.writers import wording
from derivations.library.writers.wording import Book

if TYPE_CHECKING:
    from derivations.library.statement import Theorem


def prose(text: str) -> str:
    def plain(piece: str) -> str:
        return re.sub(r"[\\`*_\[\]<>#|$]", r"\\\g<0>", piece)

    return wording.formatted(text, plain, lambda latex: f"${wording.typeset(latex).strip()}$", lambda code: f"`{code}`")


def _display(latex: str) -> str:
    lines = widths.broken(latex, PAGE + 5)
    body = " \\\\\n".join(lines)
    return f"$$\n{body}\n$$" if len(lines) == 1 else f"$$\n\\begin{{gathered}}\n{body}\n\\end{{gathered}}\n$$"


def theorem(theorem: Theorem, book: Book | None = None) -> str:
    numbers = book.numbers if book else {}

    def link(name: str) -> str:
        return f"[Theorem {numbers[name]}](#{name})" if name in numbers else f"`{name}`"

    title = prose(theorem.title)
    blocks = [
        f'<a id="{theorem.name}"></a>\n\n### {numbers[theorem.name]} {title}' if book else f"**{title}**",
        f"`{theorem.name}`: {theorem.verdict}",
        prose(wording.setting(theorem)),
        _display(wording.displayed(theorem)),
        prose(wording.conditions(theorem)),
        prose(theorem.sentence),
        theorem.derivation.to_markdown(link if book else None),
        *(
            f"> **{prose(wording.warning(found))}** {prose(wording.example(theorem, found))}"
            for found in theorem.failures
        ),
    ]
    return "\n\n".join(filter(None, blocks))


def book(book: Book) -> str:
    contents = [f"{k}. [{prose(chapter.title)}](#chapter-{k})" for k, chapter in enumerate(book.chapters, 1)]
    blocks = [f"# {prose(book.title)}", prose(book.preface), "\n".join(contents)]
    if book.models:
        blocks += ["## The models", *(prose(f"`{name}`: {wording.model(name)}") for name in book.models)]
    for k, chapter in enumerate(book.chapters, 1):
        blocks += [f'<a id="chapter-{k}"></a>', f"## {k} {prose(chapter.title)}", prose(chapter.introduction)]
        blocks += [theorem(each, book) for each in chapter.theorems]
    return "\n\n".join(filter(None, blocks)) + "\n"
