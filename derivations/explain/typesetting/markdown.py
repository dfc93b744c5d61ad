"""A derivation as Markdown, for KaTeX, MathJax and Quarto."""

import re
from collections.abc import Sequence

from derivations.explain.typesetting.latex import PAGE, Link, formula_rows, inline, words_width, wrapped
from derivations.explain.typesetting.lines import Line, Section, phrase
from derivations.latex import to_latex


def _in_text_mode(string: str) -> str:
    """KaTeX and MathJax disagree on escapes inside \\text, so special characters are set outside it."""
    special = {"\\": r"\backslash ", "^": r"\hat{}", "~": r"\sim ", "<": r"\lt ", ">": r"\gt ", "`": "'"}
    pieces = re.findall(r"[^#$%&_{}\\^~<>`]+|.", string)
    return "".join(special.get(p, "\\" + p if p in "#$%&_{}" else rf"\text{{{p}}}") for p in pieces)


def _aligned(lines: Sequence[Line]) -> str:
    """Reasons go beside the lines if all of them fit there, and otherwise below."""
    groups, used = formula_rows(lines, PAGE)
    beside = used + 2 + 0.85 * max(words_width(line.reason) for line in lines) <= PAGE + 6
    rows = []
    for line, group in zip(lines, groups, strict=True):
        parts = [rf"{{\small {phrase(p, _in_text_mode, to_latex)}}}" for p in wrapped(line.reason, PAGE - 6) if p]
        if beside:
            rows += [*group[:-1], f"{group[-1]} && {' '.join(parts)}"]
        else:
            rows += [*group, *(rf"&\qquad {part}" for part in parts)]
    return "\\begin{aligned}\n" + " \\\\\n".join(rows) + "\n\\end{aligned}"


def document(sections: Sequence[Section], link: Link) -> str:
    blocks = []
    for heading, claim, lines in sections:
        if heading:
            plain = re.sub(r"[\\`*_\[\]<>#|$]", r"\\\g<0>", heading)
            blocks.append(f"*{plain}.* {inline(claim)}")
        if lines:
            blocks.append(f"$$\n{_aligned(lines)}\n$$")
        cited = dict.fromkeys(name for line in lines for name in line.theorems)
        if cited and link:
            blocks.append(f"Uses {', '.join(map(link, cited))}.")
    return "\n\n".join(blocks)
