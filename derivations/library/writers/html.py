"""Theorems as HTML, with MathML and links between them."""

import re
from collections.abc import Sequence

from derivations.library.catalogue import keywords
from derivations.library.statement import Failure, Theorem
from derivations.library.writers import latex, wording
from derivations.library.writers.wording import Book
from derivations.models import MODELS
from derivations.pages import Entry, Markup, join, math, page, tag
from derivations.pages.derivation import derivation
from derivations.pages.markup import copy_button
from derivations.pages.verdicts import badge


def _prose(text: str, models: Sequence[str] = ()) -> Markup:
    def code(name: str) -> str:
        return tag("a", tag("code", name), href=f"#model-{name}") if name in models else tag("code", name)

    tied = re.sub(r"(?<=\S)\$([,.])(?= |$)", r"\1$", text)  # or a line could begin with the comma
    return Markup(wording.formatted(tied, Markup.escape, lambda source: math(wording.typeset(source)), code))


def _statement(theorem: Theorem, models: Sequence[str], conditions: str = "") -> Markup:
    return tag(
        "div",
        tag("p", _prose(wording.setting(theorem), models)),
        tag("div", math(wording.claim(theorem) + ("," if conditions else "."), "large"), class_="claim scroll"),
        tag("p", _prose(conditions)) if conditions else None,
        class_="statement",
    )


def _models(names: Sequence[str]) -> Markup:
    """What each model is, with its givens and definitions."""
    return join(
        tag("p", tag("strong", tag("code", name)), ": ", _prose(wording.model(name), names), id=f"model-{name}")
        for name in names
    )


def sections(theorems: Sequence[Theorem]) -> Markup:
    """The theorems, and then the models that they name."""
    names, used = {theorem.name for theorem in theorems}, {theorem.model for theorem in theorems} - {"none"}
    models = [name for name in MODELS if name in used or (used and name == "linear")]  # the others refer to it
    articles = (
        tag(
            "article",
            tag("h3", theorem.title, tag("small", tag("code", theorem.name))),
            _statement(theorem, models),
            tag("p", _prose(theorem.sentence)),
            derivation(theorem.derivation, names),
            id=theorem.name,
            class_="theorem",
        )
        for theorem in theorems
    )
    return join([*articles, tag("h3", "The models") if models else None, _models(models)])


def _failure(theorem: Theorem, found: Failure, models: Sequence[str]) -> Markup:
    example = _prose(wording.example(theorem, found), models)
    return tag("p", tag("strong", _prose(wording.warning(found))), " ", example, class_="note warn")


def _article(theorem: Theorem, chapter: str, book: Book, models: Sequence[str]) -> Markup:
    name, number = tag("a", tag("code", theorem.name), href=f"#{theorem.name}"), book.numbers[theorem.name]
    users = [
        tag("a", book.numbers[other.name], href=f"#{other.name}", title=other.title)
        for other in book.theorems
        if theorem in other.cites
    ]
    words = " ".join([keywords(theorem, chapter), *(step.latex for step in theorem.derivation.steps)])
    fields = (number, theorem.title, theorem.name, wording.claim(theorem), words)
    return tag(
        "article",
        tag("h3", f"{number}\N{EN SPACE}{theorem.title}", tag("small", name, " ", badge(theorem.verdict))),
        _statement(theorem, models, wording.conditions(theorem)),
        tag("p", _prose(theorem.sentence)),
        derivation(theorem.derivation, book.numbers),
        *(_failure(theorem, found, models) for found in theorem.failures),
        tag(
            "footer",
            tag("span", "Used in " * bool(users), join(users, ", ")),
            copy_button("Copy as LaTeX", latex.excerpt(theorem)),
        ),
        id=theorem.name,
        class_="theorem",
        data_search="\n".join(" ".join(field.split()) for field in fields),
    )


def book(book: Book) -> str:
    models = book.models
    body, contents = [], []
    for k, (title, theorems, introduction) in enumerate(book.chapters, 1):
        heading = f"{k}\N{EN SPACE}{title}"
        articles = join((_article(theorem, title, book, models) for theorem in theorems), "\n")
        body.append(tag("section", tag("h2", heading), tag("p", _prose(introduction)), articles, id=f"chapter-{k}"))
        contents.append(Entry(f"chapter-{k}", heading, [Entry(theorem.name, theorem.title) for theorem in theorems]))
    if len(book.chapters) > 1:
        links = (tag("a", chapter.title, href=f"#chapter-{k}") for k, chapter in enumerate(book.chapters, 1))
        body.insert(0, tag("ol", *(tag("li", link) for link in links), class_="chapters"))
    if models:
        body.append(tag("section", tag("h2", "The models"), _models(models), id="the-models"))
        contents.append(Entry("the-models", "The models"))
    search = "Words, formula or number"
    return page(book.title, *body, subtitle=_prose(book.preface), contents=contents, search=search)
