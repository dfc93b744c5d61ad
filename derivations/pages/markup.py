"""The pieces of a page: elements, tables, and mathematics as MathML."""

import re
from collections.abc import Collection, Iterable, Sequence
from typing import Literal

from markupsafe import Markup

from derivations.latex.tex import TexToken, scan
from derivations.pages import mathml

_VOID = frozenset({"br", "hr", "img", "input", "meta"})
Style = Literal["inline", "large", "display"]  # a large formula has the sizes of a display, and wraps like text


def join(parts: Iterable[object], between: str = "") -> Markup:
    """Put pieces one after another, leaving out any that is None."""
    return Markup.escape(between).join(Markup.escape(part) for part in parts if part is not None)


def tag(name: str, /, *children: object, **attributes: object) -> Markup:
    """Return an element. Write ``class_`` for class and ``aria_label`` for aria-label; None leaves a thing out.

    >>> str(tag("td", "a < b", class_="number"))
    '<td class="number">a &lt; b</td>'
    """
    written = join(
        Markup(' {}="{}"').format(key.rstrip("_").replace("_", "-"), "" if value is True else str(value))
        for key, value in attributes.items()
        if value is not None and value is not False
    )
    opening = Markup("<{}{}>").format(name, written)
    return opening if name in _VOID else opening + join(children) + Markup("</{}>").format(name)


def typeset(tokens: Sequence[TexToken], source: str, style: Style, marker: mathml.Marker | None = None) -> Markup:
    """Typeset a formula's tokens. If they are malformed, show its source."""
    try:
        drawn = (
            mathml.display(tokens, marker) if style == "display" else mathml.inline(tokens, marker, style == "large")
        )
    except mathml.Malformed:
        return tag("code", source, class_="source")
    return tag("div" if style == "display" else "span", Markup(drawn), class_=f"formula {style}")


def math(latex: str, style: Style = "inline") -> Markup:
    """Typeset a formula, written without dollars."""
    return typeset(scan(latex), latex, style)


def prose(text: str) -> Markup:
    """Typeset a sentence in which formulas stand between dollars."""
    pieces = re.split(r"(?<!\\)\$(.+?)(?<!\\)\$", text, flags=re.DOTALL)
    return join(math(piece) if k % 2 else piece for k, piece in enumerate(pieces))


def copy_button(label: str, text: str) -> Markup:
    return tag("button", label, type="button", data_copy=text)


def table(header: Iterable[object], rows: Iterable[Iterable[object]], numbers: Collection[int] = ()) -> Markup:
    """Return a table that scrolls on a narrow screen. The columns in `numbers`, from 0, are set flush right."""

    def line(cell: str, values: Iterable[object]) -> Markup:
        return tag(
            "tr", *(tag(cell, value, class_="number" if k in numbers else None) for k, value in enumerate(values))
        )

    body = tag("tbody", *(line("td", row) for row in rows))
    return tag("div", tag("table", tag("thead", line("th", header)), body), class_="scroll")
