"""A derivation as Beamer frames, each of which fits a slide of the default size. Heights are in points."""

import re
from collections.abc import Iterator, Sequence

from derivations.explain.typesetting import latex, widths
from derivations.explain.typesetting.lines import Line, Section
from derivations.latex import to_latex

SLIDE = 29.5  # ems of \small type across the text of a slide, less a margin of error
HEIGHT = 235.0  # what is left under a title; the heights of rows are estimated on the tall side
ROW, DISPLAY = 15.0, 22.0  # a plain row, and the space round a display


def _height(row: str) -> float:
    formula, _, tag = row.partition(r"\tag*")
    stacked = max((matrix.count("\\\\") + 1 for matrix in formula.split(r"\begin")[1:]), default=0)
    tall = [ROW, 15.0 * stacked + 3, 26.0 * (r"\frac" in formula), 37.0 * bool(re.search(r"\\(sum|prod)", formula))]
    fraction_of_tall = 8.0 * bool(re.search(r"\\frac.*\\(sum|frac|sqrt)|\\sqrt.*\\frac", formula))
    return max(tall) + fraction_of_tall + 4 * bool(re.search(r"\\(frac|sum|begin)", tag))


def _scaled(row: str) -> str:
    """Scale down a row that cannot be broken, such as a wide matrix."""
    left, _, rest = row.partition("&")
    formula, tag, reason = rest.partition(r" \tag*")
    room = SLIDE - max(widths.width(left), 4.5)
    if widths.width(formula) <= room + 4.5:
        return row
    return rf"{left}&\resizebox{{{room:.0f}em}}{{!}}{{$\displaystyle {formula}$}}{tag}{reason}"


def _heights(lines: Sequence[Line], groups: Sequence[list[str]]) -> Iterator[float]:
    """A reason that does not fit beside the widest row may take a row of its own."""
    used = latex.formula_rows(lines, SLIDE)[1]
    for line, rows in zip(lines, groups, strict=True):
        widest = max(widths.width(row.partition(r"\tag*")[0].partition("&")[2]) for row in rows)
        slack = SLIDE - used + (used - widest) / 2
        yield sum(map(_height, rows)) + 12 * (0.9 * latex.words_width(line.reason) + 1 > slack) + 4 * bool(line.left)


def _pieces(section: Section) -> Iterator[tuple[str, float]]:
    """Yield the section in parts that each fit a frame, with their heights. A chain that is cut starts again."""
    heading, claim, lines = section
    stated = f" {latex.inline(claim)}." * (widths.width(to_latex(claim)) + widths.prose_width(heading) < SLIDE - 2)
    text, height = (f"\\textit{{{latex.escaped(heading)}.}}{stated}\n", ROW + 4) if heading else ("", 0.0)
    while lines:
        for count in range(len(lines), 0, -1):
            groups = [list(map(_scaled, rows)) for rows in latex.tagged_rows(lines[:count], SLIDE)]
            needed = height + DISPLAY + sum(_heights(lines[:count], groups))
            if needed <= HEIGHT:
                break
        yield text + latex.alignment(lines[:count], groups), needed
        text, height, lines = "", 0.0, lines[count:]


def frames(sections: Sequence[Section], conditions: Sequence[str]) -> str:
    pieces = [list(_pieces(section)) for section in sections]
    if conditions:
        pieces[0].append((f"This holds provided {', '.join(f'${c}$' for c in conditions)}.\\par", 2 * ROW))
    bodies: list[str] = []
    room = 0.0
    for text, height in (piece for section in pieces for piece in section):
        if height > room:
            bodies.append("")
            room = HEIGHT
        bodies[-1] += text + "\n"
        room -= height
    claim = to_latex(sections[0].claim)
    title = f"${claim}$" if widths.width(claim) < 0.6 * SLIDE and r"\begin" not in claim else "Derivation"
    return "\n\n".join(
        f"\\begin{{frame}}{{{title}{' (continued)' * bool(k)}}}\n\\small\n{body}\\end{{frame}}"
        for k, body in enumerate(bodies)
    )
