"""Theorems as terminal text, LaTeX, Markdown and HTML. `wording` has the sentences that the formats share."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from derivations.errors import InputError
from derivations.files import BOOK, check_output, write_output
from derivations.library import catalogue

if TYPE_CHECKING:
    from markupsafe import Markup

FORMATS = {".tex": "latex", ".md": "markdown", ".qmd": "markdown", ".html": "html", ".htm": "html"}
TITLE = "The Theorems of Regression"


def book_format(path: str | Path) -> str:
    """The format that the path's ending names. It is an error if a book may not be written there."""
    kind = FORMATS.get(Path(path).suffix.lower())
    if kind is None:
        raise InputError(f"cannot tell the format of {path}: its name must end in .tex, .md or .html")
    check_output(path, BOOK)
    return kind


def write_book(path: str | Path, chapters: Sequence[catalogue.Chapter] | None = None, title: str = TITLE) -> None:
    """Check the theorems and write them in the format that the path's ending names. By default, the whole library."""
    from derivations.library.writers.wording import Book

    kind = book_format(path)
    book = Book(title, catalogue.chapters() if chapters is None else chapters)
    write_output(path, import_module(f"{__name__}.{kind}").book(book), BOOK)


def theorem_sections(names: Iterable[str]) -> Markup:
    """An ``<article id=NAME>`` for each of these library theorems and each that they cite, for `derivations.pages`.

    To be quick, it shows statements and derivations without checking them again, and so without verdicts.
    """
    from derivations.library.writers import html

    return html.sections(catalogue.with_cited(map(catalogue.named, names)))
