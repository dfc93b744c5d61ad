"""A derivation as terminal text, LaTeX and Markdown."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from derivations.explain import layout
from derivations.explain.derivation import Derivation, Step, Words, phrase
from derivations.latex import to_latex, to_text
from derivations.latex.styles import SIGNS
from derivations.terms import Relation, Term

PAGE = 33.0  # ems: the 345 pt of an article page, less a margin of error

_ESCAPES = {
    **{mark: "\\" + mark for mark in "#$%&_{}"},
    "\\": r"\textbackslash{}",
    "^": r"\^{}",
    "~": r"\~{}",
    "<": "$<$",
    ">": "$>$",
    "|": "$|$",
    "–": "--",
}
Link = Callable[[str], str] | None


class Line(NamedTuple):
    """A step as it is shown: `left` is None where it continues a chain."""

    left: Term | None
    op: str
    right: Term
    words: Words
    theorems: tuple[str, ...]

    @property
    def fitted(self) -> bool:
        """Whether the left side tells the shape of the right."""
        return self.op != "perp"


def lines(steps: Sequence[Step], numbers: Mapping[Relation, int]) -> list[Line]:
    """Chain the steps, and add the numbers of the cited lemmas to their reasons."""
    shown, before = [], None
    for step in steps:
        op, left, right = step.relation
        cited = sorted({numbers[lemma.claim] for lemma in step.cites if lemma.name is None})
        note = f"Lemma{'s' * (len(cited) > 1)} {', '.join(map(str, cited))}"
        words = (*step.words, f" ({note})" if step.words else note) if cited else step.words
        theorems = tuple(lemma.name for lemma in step.cites if lemma.name is not None)
        chained = before is not None and left is before.relation.right and before.assuming == step.assuming
        shown.append(Line(None if chained and op != "perp" else left, op, right, words, theorems))
        before = step
    return shown


def sections(derivation: Derivation) -> Iterator[tuple[int, Relation, list[Line]]]:
    """Yield (number, claim, lines) for the derivation itself, which is number 0, and then for each lemma."""
    lemmas = derivation.lemmas
    numbers = {lemma.claim: number for number, lemma in enumerate(lemmas, 1)}
    for number, part in enumerate((derivation, *lemmas)):
        yield number, part.claim, lines(part.steps, numbers)


def _citing(reason: str, line: Line, link: Callable[[str], str]) -> str:
    names = ", ".join(map(link, line.theorems))
    return f"{reason} ({names})" if reason and names else reason or names


# ---- Terminals


def text(derivation: Derivation, width: int) -> str:
    blocks = []
    for number, claim, shown in sections(derivation):
        rows = _text_rows(shown, width - 2)
        blocks.append("\n".join([f"Lemma {number}: {to_text(claim)}"] * bool(number) + ["  " + row for row in rows]))
    return "\n\n".join(blocks)


def _columns(string: str) -> int:
    return sum(not unicodedata.combining(mark) for mark in string)


def _text_rows(shown: Sequence[Line], width: int) -> list[str]:
    lefts = ["" if line.left is None else to_text(line.left) for line in shown]
    indent = max((size for size in map(_columns, lefts) if size <= width // 4), default=2)
    bodies = [f"{SIGNS[line.op][1]} {to_text(line.right, fitted=line.op != 'perp')}" for line in shown]
    reasons = [_citing(phrase(line.words, str, to_text), line, str) for line in shown]
    fitting = [_columns(b) for b, r in zip(bodies, reasons, strict=True) if indent + _columns(b + r) + 4 <= width]
    stop = (
        indent + 4 + min(max(fitting, default=0), max(width - indent - 4 - max(map(_columns, reasons), default=0), 0))
    )
    rows = []
    for left, body, reason in zip(lefts, bodies, reasons, strict=True):
        if _columns(left) > indent:
            rows.append(left)
            left = ""
        row = f"{' ' * (indent - _columns(left))}{left} {body}"
        gap = max(stop - _columns(row), 3)
        if _columns(row + reason) + gap <= width:
            rows.append((row + " " * gap + reason).rstrip())
        else:
            rows += [row, " " * max(min(stop, width - _columns(reason)), indent + 5) + reason]
    return rows


# ---- LaTeX and Markdown


def _math_rows(shown: Sequence[Line]) -> tuple[list[list[str]], float]:
    """Return the rows of an alignment for each line, and the width of the whole."""
    lefts = ["" if line.left is None else to_latex(line.left) for line in shown]
    bodies = [f"{SIGNS[line.op][0]} {to_latex(line.right, fitted=line.op != 'perp')}" for line in shown]
    widest = max(map(layout.width, bodies), default=0)
    spare = max(min(PAGE - widest, PAGE / 3), 4.5)
    indent = max((size for size in map(layout.width, lefts) if size <= spare), default=0)
    groups, room = [], PAGE - indent
    for left, body in zip(lefts, bodies, strict=True):
        rows = []
        if layout.width(left) > indent:
            first, *rest = layout.broken(left, room)
            rows, left = [f"&{first}", *(rf"&\qquad {piece}" for piece in rest)], ""
        first, *rest = layout.broken(body, room - 1)
        groups.append([*rows, f"{left} &{first}".lstrip(), *(rf"&\qquad {{}}{piece}" for piece in rest)])
    used = max((layout.width(row.partition("&")[2]) for rows in groups for row in rows), default=0)
    return groups, indent + used


def escaped(string: str) -> str:
    """Plain text, made safe for LaTeX's text mode."""
    return "".join(_ESCAPES.get(mark, mark) for mark in string)


def _words_width(words: Words) -> float:
    return sum(layout.prose_width(word) if isinstance(word, str) else layout.width(to_latex(word)) for word in words)


def _wrapped(words: Words, room: float) -> list[Words]:
    pieces = [p for word in words for p in (re.findall(r"\s*\S+|\s+", word) if isinstance(word, str) else [word])]
    rows: list[Words] = [()]
    for piece in pieces:
        if rows[-1] and _words_width((*rows[-1], piece)) > room:
            rows.append(())
        rows[-1] += (piece,)
    return rows


def _inline(formula: Term | Relation) -> str:
    return f"${to_latex(formula)}$"


def _align(shown: Sequence[Line], link: Link) -> str:
    """Reasons are tags, since amsmath moves a tag below a line that leaves it no room."""
    body = ""
    for line, group in zip(shown, _math_rows(shown)[0], strict=True):
        room = PAGE - sum(layout.prose_width(name) + 1 for name in line.theorems)
        reasons = [phrase(part, escaped, _inline).strip() for part in _wrapped(line.words, max(room, PAGE / 2))]
        reasons[-1] = _citing(reasons[-1], line, link or escaped)
        tags = [rf" \tag*{{\footnotesize {reason}}}" if reason else "" for reason in reasons]
        rows = [*group[:-1], group[-1] + tags[0], *("&" + tag for tag in tags[1:])]
        body += (" \\\\\n" if line.left is None else " \\\\[1ex]\n") * bool(body) + " \\\\\n".join(rows)
    return "\\begin{align*}\n" + body + "\n\\end{align*}"


def latex(derivation: Derivation, link: Link) -> str:
    blocks = []
    for number, claim, shown in sections(derivation):
        stated = f" {_inline(claim)}." if layout.width(to_latex(claim)) < PAGE - 6 else ""
        heading = f"\\noindent\\textit{{Lemma {number}.}}{stated}\n" if number else ""
        blocks.append(heading + (_align(shown, link) if shown else ""))
    return "\n\n".join(blocks)


def _in_text_mode(string: str) -> str:
    """KaTeX and MathJax disagree on escapes inside \\text, so special characters are set outside it."""
    special = {"\\": r"\backslash ", "^": r"\hat{}", "~": r"\sim ", "<": r"\lt ", ">": r"\gt ", "`": "'"}
    pieces = re.findall(r"[^#$%&_{}\\^~<>`]+|.", string)
    return "".join(special.get(p, "\\" + p if p in "#$%&_{}" else rf"\text{{{p}}}") for p in pieces)


def aligned(shown: Sequence[Line]) -> str:
    """An ``aligned`` environment: reasons go beside the lines if all of them fit there, and otherwise below."""
    groups, used = _math_rows(shown)
    reasons = [(*line.words, *(f" ({name})" for name in line.theorems)) for line in shown]
    beside = used + 2 + 0.85 * max(map(_words_width, reasons), default=0) <= PAGE + 6
    rows = []
    for words, group in zip(reasons, groups, strict=True):
        parts = [rf"{{\small {phrase(part, _in_text_mode, to_latex)}}}" for part in _wrapped(words, PAGE - 6) if part]
        if beside:
            rows += [*group[:-1], f"{group[-1]} && {' '.join(parts)}"]
        else:
            rows += [*group, *(rf"&\qquad {part}" for part in parts)]
    return "\\begin{aligned}\n" + " \\\\\n".join(rows) + "\n\\end{aligned}"


def markdown(derivation: Derivation, link: Link) -> str:
    blocks = []
    for number, claim, shown in sections(derivation):
        if number:
            blocks.append(f"*Lemma {number}.* {_inline(claim)}")
        if shown:
            blocks.append(f"$$\n{aligned(shown)}\n$$")
        cited = dict.fromkeys(name for line in shown for name in line.theorems)
        if cited and link:
            blocks.append(f"Uses {', '.join(map(link, cited))}.")
    return "\n\n".join(blocks)
