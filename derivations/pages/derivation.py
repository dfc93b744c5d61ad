"""A derivation as HTML: aligned lines that wrap on a narrow screen, each with its reason."""

from collections.abc import Container, Iterator, Sequence

from derivations.explain import Derivation
from derivations.explain.typesetting import widths
from derivations.explain.typesetting.lines import Line, phrase
from derivations.latex import to_latex
from derivations.pages.markup import Markup, join, math, tag

WIDEST_LEFT = 9.0  # ems; a wider left side takes a line of its own


def _rows(lines: Sequence[Line], linked: Container[str]) -> Iterator[Markup]:
    for line in lines:
        left = "" if line.left is None else to_latex(line.left)
        if widths.width(left) > WIDEST_LEFT:
            yield tag("div", math(left, "large"), class_="alone scroll")
            left = ""
        words = Markup(phrase(line.words, Markup.escape, lambda formula: math(to_latex(formula))))
        cited = (tag("a", title, href=f"#{name}") if name in linked else title for name, title in line.theorems.items())
        reason = tag("div", join([words or None, *cited], "; "), class_="reason scroll")
        right = math(f"{line.sign[0]} {to_latex(line.right, fitted=line.fitted)}", "large")
        yield tag("div", math(left, "large") if left else None, class_="left")
        yield tag("div", tag("div", right, class_="right scroll"), reason, class_="line")


def derivation(argument: Derivation, linked: Container[str] = ()) -> Markup:
    """Its lines, and then its lemmas. The theorems that it cites are links, if their names are in `linked`."""
    parts = []
    for heading, claim, lines in argument.sections():
        parts += [tag("p", tag("em", f"{heading}. "), math(to_latex(claim)))] * bool(heading)
        parts.append(tag("div", *_rows(lines, linked), class_="derivation"))
    return join(parts)
