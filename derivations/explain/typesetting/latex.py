"""A derivation as amsmath, with its lines broken to fit the page."""

import re
from collections.abc import Callable, Sequence

from derivations.explain.typesetting import widths
from derivations.explain.typesetting.lines import Line, Section, Words, phrase
from derivations.latex import to_latex
from derivations.terms import Relation, Term

PAGE = 33.0  # ems: the 345 pt of an article page, less a margin of error
Link = Callable[[str], str] | None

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


def escaped(string: str) -> str:
    """Plain text, made safe for LaTeX's text mode."""
    return "".join(_ESCAPES.get(mark, mark) for mark in string)


def inline(formula: Term | Relation) -> str:
    return f"${to_latex(formula)}$"


def formula_rows(lines: Sequence[Line], page: float) -> tuple[list[list[str]], float]:
    """Return the rows of an alignment for each line, and the width of the whole."""
    lefts = ["" if line.left is None else to_latex(line.left) for line in lines]
    bodies = [f"{line.sign[0]} {to_latex(line.right, fitted=line.fitted)}" for line in lines]
    widest = max(map(widths.width, bodies), default=0)
    spare = max(min(page - widest, page / 3), 4.5)
    indent = max((size for size in map(widths.width, lefts) if size <= spare), default=0)
    groups, room = [], page - indent
    for left, body in zip(lefts, bodies, strict=True):
        rows = []
        if widths.width(left) > indent:
            first, *rest = widths.broken(left, room)
            rows, left = [f"&{first}", *(rf"&\qquad {piece}" for piece in rest)], ""
        first, *rest = widths.broken(body, room - 1)
        groups.append([*rows, f"{left} &{first}".lstrip(), *(rf"&\qquad {{}}{piece}" for piece in rest)])
    used = max((widths.width(row.partition("&")[2]) for rows in groups for row in rows), default=0)
    return groups, indent + used


def words_width(words: Words) -> float:
    return sum(widths.prose_width(word) if isinstance(word, str) else widths.width(to_latex(word)) for word in words)


def wrapped(words: Words, room: float) -> list[Words]:
    pieces = [p for word in words for p in (re.findall(r"\s*\S+|\s+", word) if isinstance(word, str) else [word])]
    rows: list[Words] = [()]
    for piece in pieces:
        if rows[-1] and words_width((*rows[-1], piece)) > room:
            rows.append(())
        rows[-1] += (piece,)
    return rows


def tagged_rows(lines: Sequence[Line], page: float, link: Link = None) -> list[list[str]]:
    """The rows of each line, with its reason as a tag, since amsmath moves a tag below a row that leaves no room."""
    groups = []
    for line, group in zip(lines, formula_rows(lines, page)[0], strict=True):
        links = ", ".join(map(link, line.theorems)) if link else ""
        parts = wrapped(line.words if link else line.reason, max(page - 5 * len(line.theorems) * bool(link), page / 2))
        reasons = [phrase(part, escaped, inline).strip() for part in parts]
        reasons[-1] = f"{reasons[-1]} ({links})" if reasons[-1] and links else reasons[-1] or links
        tags = [rf" \tag*{{\footnotesize {reason}}}" if reason else "" for reason in reasons]
        groups.append([*group[:-1], group[-1] + tags[0], *("&" + tag for tag in tags[1:])])
    return groups


def alignment(lines: Sequence[Line], groups: Sequence[list[str]]) -> str:
    body = ""
    for line, rows in zip(lines, groups, strict=True):
        body += (" \\\\\n" if line.left is None else " \\\\[1ex]\n") * bool(body) + " \\\\\n".join(rows)
    return "\\begin{align*}\n" + body + "\n\\end{align*}"


def document(sections: Sequence[Section], link: Link) -> str:
    blocks = []
    for heading, claim, lines in sections:
        short = widths.width(to_latex(claim)) + widths.prose_width(heading) < PAGE - 2
        opening = f"\\noindent\\textit{{{escaped(heading)}.}}{f' {inline(claim)}.' * short}\n" if heading else ""
        blocks.append(opening + (alignment(lines, tagged_rows(lines, PAGE, link)) if lines else ""))
    return "\n\n".join(blocks)
