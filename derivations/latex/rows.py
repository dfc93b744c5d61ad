"""The layout of a display: which rows and columns go on from the last, and which start a new statement."""

import re
from collections.abc import Iterator

from derivations.latex import spellings as sp
from derivations.latex.errors import fault
from derivations.latex.tokens import Token, spell, step

_REASON = re.compile(r"\(? ?(by|using|from|see|cf|definition)\b")
_JOINS = sp.STATEMENTS | {"+", "-", "*", "/", ","}


def _rows(tokens: list[Token]) -> Iterator[list[Token]]:
    """Split a display into its rows and columns. Within brackets a break is a space, and matrices are left whole."""
    row: list[Token] = []
    matrices = depth = gap = 0
    for token, after in zip(tokens, [*tokens[1:], None], strict=True):
        matrices += (token.text == r"\begin") - (token.text == r"\end")
        depth += step(token)
        aligns = not row or not after or row[-1].text in _JOINS or after.text in _JOINS
        if matrices and token.text in ("&", "\\\\"):
            row.append(token._replace(text="&&" if token.text == "&" else token.text))
        elif depth and token.text in (*sp.BREAKS, "&"):
            gap = sp.WIDE
        elif token.text in sp.BREAKS or (token.text == "&" and not aligns):
            if [t.text for t in row] != ["&"]:
                yield row
                row = []
        elif not _REASON.match(token.text) or (after and after.text not in sp.BREAKS):
            row.append(token._replace(gap=gap or token.gap))
            gap = 0
    yield row


def joined_rows(tokens: list[Token], one_statement: bool) -> list[Token]:
    """Drop alignment, equation numbers and reasons in words, and put a comma where a new statement starts."""
    out: list[Token] = []
    related = False
    for aligned in _rows(tokens) if tokens else ():
        row = [token for token in aligned if token.text != "&"]
        if not row or (related and out[-1].text not in _JOINS and re.fullmatch(r"\([\d.]+\)[.,]?", spell(row))):
            continue
        relates = any(token.text in sp.STATEMENTS for token in row)
        if out and out[-1].text in _JOINS and row[0].text == out[-1].text:
            out.pop()  # a sign that is repeated after a break
        elif related and relates and out[-1].text not in _JOINS and not one_statement:
            signed = row[0].text in ("+", "-") and aligned[0].text != "&"
            if signed and len(row) == len(aligned):
                raise fault("does this row go on from the last? Mark it with &", row[0].start, row[0].end)
            out += [Token(",", row[0].start, row[0].start)] * (signed or row[0].text not in _JOINS)
        out += row
        related |= relates
    return out
