"""A derivation as aligned Unicode text."""

import re
import unicodedata
from collections.abc import Sequence

from derivations.explain.typesetting.lines import Line, Section, phrase
from derivations.latex import to_text


def text(sections: Sequence[Section], width: int) -> str:
    blocks = []
    for heading, claim, lines in sections:
        opening = _broken(f"{heading}: {to_text(claim)}", width, 4) if heading else []
        blocks.append("\n".join([*opening, *("  " + row for row in _rows(lines, width - 2))]))
    return "\n\n".join(blocks)


def _columns(string: str) -> int:
    return sum(not unicodedata.combining(mark) for mark in string)


def _broken(row: str, width: int, indent: int, before: str = r" [-+=≤≥~] ") -> list[str]:
    """Break a long row before a sign, inside as few brackets as may be."""
    places = [m.start() for m in re.finditer(before, row) if indent + 8 < _columns(row[: m.start()]) <= width]
    if _columns(row) <= width or not places:
        return [row]
    at = min(places, key=lambda k: (sum(map(row[:k].count, "([")) - sum(map(row[:k].count, ")]")), -k))
    return [row[:at], *_broken(" " * indent + row[at + 1 :], width, indent, before)]


def _rows(lines: Sequence[Line], width: int) -> list[str]:
    lefts = ["" if line.left is None else to_text(line.left) for line in lines]
    indent = max((size for size in map(_columns, lefts) if size <= width // 4), default=2)
    bodies = [f"{line.sign[1]} {to_text(line.right, fitted=line.fitted)}" for line in lines]
    reasons = [phrase(line.reason, str, to_text) for line in lines]
    room = width - indent - 4
    beside = [(_columns(b), _columns(r)) for b, r in zip(bodies, reasons, strict=True) if _columns(b + r) <= room]
    stop = indent + 4 + min(max((b for b, _ in beside), default=0), room - max((r for _, r in beside), default=0))
    rows = []
    for left, body, reason in zip(lefts, bodies, reasons, strict=True):
        if _columns(left) > indent:
            rows += _broken(left, width, 4)
            left = ""
        *above, row = _broken(f"{' ' * (indent - _columns(left))}{left} {body}", width, indent + 5)
        gap = max(stop - _columns(row), 3)
        if _columns(row + reason) + gap <= width:
            rows += [*above, (row + " " * gap + reason).rstrip()]
        else:
            margin = max(min(stop, width - _columns(reason)), indent + 5)
            rows += [*above, row, *_broken(" " * margin + reason, width, margin, " ")]
    return rows
