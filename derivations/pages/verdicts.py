"""How every page shows a verdict, and what it says that each one means."""

import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from derivations.library.writers.notation import as_latex
from derivations.pages.markup import Markup, join, math, tag


class Look(NamedTuple):
    tone: str
    sign: str
    meaning: str


LOOKS = {
    "refuted": Look("bad", "✗", "An exact example meets the assumptions and breaks it, or its shapes do not fit."),
    "query": Look("warn", "?", "It looks like a slip, but the page may mean something else. Have a second look."),
    "proved": Look("good", "✓", "A proof was checked for all sizes, under the assumptions shown."),
    "tested": Look("warn", "~", "It held on every example that was tried, but no proof was found."),
    "undecided": Look("plain", "·", "It was neither proved nor refuted, so it may be right or wrong."),
    "unread": Look("plain", "·", "It was not understood, so it was not checked."),
    "assumed": Look("plain", "", "It was taken as a definition or a premise, and later steps may rest on it."),
}
_IS_NAME = re.compile(r"[a-z][a-z_ -]{2,}|.*(?:regproof|--).*|\\[A-Za-z]+|.*\.\w{2,5}")


def badge(verdict: str) -> Markup:
    return tag("span", verdict, class_=f"badge {LOOKS[verdict].tone}", title=LOOKS[verdict].meaning)


def legend() -> Markup:
    entries = (tag("p", badge(verdict), " ", look.meaning) for verdict, look in LOOKS.items())
    return tag("details", tag("summary", "What the verdicts mean"), *entries, class_="legend")


def message(text: str, is_about_spelling: bool = False) -> Markup:
    """A message as a sentence. The formulas between its backticks are typeset, unless it is about how to type them."""

    def quoted(piece: str) -> Markup:
        formula = math(piece)
        is_name = _IS_NAME.fullmatch(piece) and (piece[0] != "\\" or "<mi" not in formula)
        return tag("code", piece) if is_name or is_about_spelling or 'class="source"' in formula else formula

    first, _, rest = text.partition("\n")  # further lines point at a place in the source
    first = re.sub(r"^[a-z]+(?= )(?<!regproof)(?<!^[b-z])", lambda word: word[0].capitalize(), first)
    pieces = re.split(r"`([^`]+)`", first + "." * (first[-1:] not in ".?:"))
    sentence = tag("p", *(quoted(piece) if k % 2 else piece for k, piece in enumerate(pieces)))
    return join([sentence, tag("pre", re.sub(r"(?m)^    ", "", rest)) if rest else None])


def labelled(label: str, *body: object) -> Markup:
    return join([tag("p", label, class_="label"), *body])


def formulas(label: str, items: Iterable[str], *first: Markup) -> Markup | None:
    shown = [*first, *map(math, items)]
    return labelled(label, tag("div", join(shown, " "), class_="list scroll")) if shown else None


def counterexample(found: Mapping[str, Any]) -> Markup:
    """A counterexample, from its JSON: the values that matter, and then what the two sides come to."""
    settings = [line for line in found["lines"] if line != found["why"] and not re.match("left  =|right =", line)]
    values = (math(as_latex(each)) for line in settings for each in re.split(r", (?=[^ ,]+ = )", line))
    sides = (
        tag("span", f"{side} side: ", text if re.search("[a-z]{3}", text) else math(as_latex(text)))
        for side, text in (("left", found["left"]), ("right", found["right"]))
    )
    why = message(found["why"]) if found["why"] in found["lines"] else None
    rows = [
        tag("div", join(values, " "), class_="list scroll"),
        why,
        tag("div", join(sides, " "), class_="list scroll sides"),
    ]
    return labelled("Counterexample", *rows)
