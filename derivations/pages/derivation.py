"""A derivation as HTML: aligned lines that wrap on a narrow screen, each with its reason."""

from collections.abc import Callable, Iterator, Sequence

from derivations.explain import Derivation, layout, render
from derivations.explain.derivation import phrase
from derivations.latex import to_latex
from derivations.pages.markup import Markup, join, math, tag

WIDEST_LEFT = 9.0  # ems; a wider left side takes a line of its own
Link = Callable[[str], Markup]


def _rows(lines: Sequence[render.Line], link: Link) -> Iterator[Markup]:
    for line in lines:
        left = "" if line.left is None else to_latex(line.left)
        if layout.width(left) > WIDEST_LEFT:
            yield tag("div", math(left, "large"), class_="alone scroll")
            left = ""
        words = Markup(phrase(line.words, Markup.escape, lambda formula: math(to_latex(formula))))
        reason = tag("div", join([words or None, *map(link, line.theorems)], "; "), class_="reason scroll")
        right = math(f"{render.SIGNS[line.op][0]} {to_latex(line.right, fitted=line.fitted)}", "large")
        yield tag("div", math(left, "large") if left else None, class_="left")
        yield tag("div", tag("div", right, class_="right scroll"), reason, class_="line")


def derivation(argument: Derivation, link: Link = lambda name: tag("code", name)) -> Markup:
    """Its lines, and then its lemmas. `link` shows a theorem that is cited by name."""
    parts = []
    for number, claim, lines in render.sections(argument):
        parts += [tag("p", tag("em", f"Lemma {number}. "), math(to_latex(claim)))] * bool(number)
        parts.append(tag("div", *_rows(lines, link), class_="derivation"))
    return join(parts)
