"""Theorems as HTML, with MathML and links between them."""

import re
from collections.abc import Container, Mapping, Sequence

from derivations.explain import Derivation
from derivations.explain.typesetting import widths
from derivations.explain.typesetting.lines import Line, phrase
from derivations.latex import to_latex
from derivations.latex.styles import SIGNS
from derivations.library.catalogue import keywords
from derivations.library.statement import Failure, Theorem
from derivations.library.writers import wording
from derivations.library.writers.wording import Book
from derivations.pages import Entry, Markup, join, math, page, tag

TONES = {"proved": "good", "refuted": "bad"}
ROOM = 36.0  # ems


def _prose(text: str, models: Sequence[str] = ()) -> Markup:
    def code(name: str) -> str:
        return tag("a", tag("code", name), href=f"#model-{name}") if name in models else tag("code", name)

    tied = re.sub(r"(?<=\S)\$([,.])(?= |$)", r"\1$", text)  # or a line could begin with the comma
    return Markup(wording.formatted(tied, Markup.escape, lambda latex: math(wording.typeset(latex)), code))


def _formula(latex: str) -> Markup:
    return join(tag("span", math(rf"\displaystyle {{}}{piece}")) for piece in widths.broken(latex, ROOM))


def _link(theorem: Theorem, labels: Mapping[str, str]) -> Markup:
    if theorem.name not in labels:
        return tag("code", theorem.name)
    return tag("a", labels[theorem.name], href=f"#{theorem.name}", title=theorem.title)


def derivation(argument: Derivation, linked: Container[str]) -> Markup:
    """A derivation and its lemmas. The theorems that it cites are links, if they are among those on the page."""
    return join(
        join([tag("h4", f"{heading}: ", math(to_latex(claim))) if heading else None, _lines(lines, linked)])
        for heading, claim, lines in argument.sections()
    )


def _lines(lines: Sequence[Line], linked: Container[str]) -> Markup:
    rows = []
    for line in lines:
        left = "" if line.left is None else to_latex(line.left)
        if widths.width(left) > ROOM / 4:
            rows.append(tag("div", _formula(left), class_="alone"))
            left = ""
        words = Markup(phrase(line.words, Markup.escape, lambda formula: math(to_latex(formula))))
        cited = (tag("a", title, href=f"#{name}") if name in linked else title for name, title in line.theorems.items())
        reason = join([words or None, *cited], "; ")
        right = _formula(f"{SIGNS[line.op][0]} {to_latex(line.right, fitted=True)}")
        rows.append(tag("div", _formula(left) if left else None, class_="left"))
        rows.append(tag("div", tag("div", right, class_="right"), tag("div", reason, class_="reason"), class_="line"))
    return tag("div", *rows, class_="derivation")


def _statement(theorem: Theorem, models: Sequence[str] = (), conditions: str = "") -> Markup:
    return tag(
        "div",
        tag("p", _prose(wording.setting(theorem), models)),
        tag("div", _formula(wording.claim(theorem) + ("," if conditions else ".")), class_="claim"),
        tag("p", _prose(conditions)) if conditions else None,
        class_="statement",
    )


def sections(theorems: Sequence[Theorem]) -> Markup:
    labels = {theorem.name: theorem.title for theorem in theorems}
    return join(
        tag(
            "article",
            tag("h3", theorem.title, tag("small", tag("code", theorem.name))),
            _statement(theorem),
            tag("p", _prose(theorem.sentence)),
            derivation(theorem.derivation, labels),
            id=theorem.name,
            class_="theorem",
        )
        for theorem in theorems
    )


def _failure(theorem: Theorem, found: Failure, models: Sequence[str]) -> Markup:
    example = _prose(wording.example(theorem, found), models)
    return tag("p", tag("strong", _prose(wording.warning(found))), " ", example, class_="note warn")


def _article(theorem: Theorem, chapter: str, book: Book, labels: Mapping[str, str], models: Sequence[str]) -> Markup:
    name = tag("a", tag("code", theorem.name), href=f"#{theorem.name}")
    badge = tag("span", theorem.verdict, class_=f"badge {TONES.get(theorem.verdict, 'warn')}")
    users = [_link(other, book.numbers) for other in book.theorems if theorem in other.cites]
    return tag(
        "article",
        tag("h3", f"{book.numbers[theorem.name]}\N{EN SPACE}{theorem.title}", tag("small", name, " ", badge)),
        _statement(theorem, models, wording.conditions(theorem)),
        tag("p", _prose(theorem.sentence)),
        derivation(theorem.derivation, labels),
        *(_failure(theorem, found, models) for found in theorem.failures),
        tag("p", "Used in ", join(users, ", "), class_="used") if users else None,
        id=theorem.name,
        class_="theorem",
        data_search=keywords(theorem, chapter),
    )


def book(book: Book) -> str:
    labels = {name: f"Theorem {number}" for name, number in book.numbers.items()}
    models = book.models
    body, contents = [], []
    if models:
        described = (tag("p", _prose(f"`{name}`: {wording.model(name)}"), id=f"model-{name}") for name in models)
        body.append(tag("section", tag("h2", "The models"), *described, id="the-models", class_="group"))
        contents.append(Entry("the-models", "The models"))
    for k, (title, theorems, introduction) in enumerate(book.chapters, 1):
        heading = f"{k}\N{EN SPACE}{title}"
        articles = join((_article(theorem, title, book, labels, models) for theorem in theorems), "\n")
        opening = [tag("h2", heading), tag("p", _prose(introduction), class_="introduction")]
        body.append(tag("section", *opening, articles, id=f"chapter-{k}", class_="group"))
        contents.append(Entry(f"chapter-{k}", heading, [Entry(theorem.name, theorem.title) for theorem in theorems]))
    return page(book.title, *body, subtitle=_prose(book.preface), contents=contents, search="Search the theorems")
