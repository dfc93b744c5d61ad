"""The layout of a formula: which rows and columns go on from the last, and which start a new statement."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from derivations.latex import spellings as sp
from derivations.latex.errors import Cause, fault
from derivations.latex.tokens import PROSE, Gap, Token, Tokens, is_digit, outermost, relates, spell

_OPENS_A_CLAUSE = re.compile(
    r"\W*\(|\W*(?:and|or|where|with|if|iff|for|so|since|as|when|then|thus|hence|but|by|because|under|given|let|is|are"
    r"|such|subject|s\.t|i\.?e|i\.?i\.?d|independent(ly)?|using|from|which|provided|assuming)\b",
    re.IGNORECASE,
)
_NUMBER = re.compile(r"\(([\d.]+[a-z]?|\*+)\)")
_AWAITS = sp.JOINS - {*sp.PREDICATES.values()} | sp.OPERATORS | {*sp.FUNCTIONS, r"\mid"}
_MARKS = sp.ARROWS | {";", r"\forall"}


@dataclass
class Clause:
    """A run of mathematics, and the punctuation, words and arrows that stand before it."""

    marks: list[Token]
    tokens: list[Token]


def _is_remark(token: Token, before: Token | None, after: Token | None, is_open: bool) -> bool:
    """Whether upright text is prose about the formula, and no operand in it."""
    if token.font not in ("text", "rm") or not token.note or token.text in sp.OPERATORS or token.text in sp.FUNCTIONS:
        return False
    if (after and after.text in ("_", "^")) or (token.text in sp.LAWS and after and after.text == "("):
        return False
    if _OPENS_A_CLAUSE.match(token.note) and not (is_open and token.note.startswith("(")):
        return True
    is_operand = is_open or (after is not None and after.text in sp.JOINS and after.gap < Gap.ROW and not before)
    if is_operand or (after is not None and after.text in sp.STATEMENTS and after.gap < Gap.ROW):
        return False
    is_set_off = after is not None and after.gap >= Gap.WIDE and after.text not in sp.JOINS and after.text != "("
    is_apart = token.gap >= Gap.COLUMN and (after is None or after.text != "(" or after.gap > Gap.NONE)
    return is_apart or is_set_off or token.text.startswith(PROSE)


def _is_reason(rest: Tokens) -> bool:
    return len(rest) == 2 and rest[0].text.startswith(PROSE) and rest[1].text == ")"


def _segments(tokens: Tokens) -> Iterator[Token | Tokens]:
    """Yield each mark, and each run between marks, columns and rows that is not waiting for an operand."""
    places = outermost(tokens)
    start, is_open, is_conditioned = 0, False, False
    for j, k in enumerate(places):
        token, after = tokens[k], tokens[k + 1] if k + 1 < len(tokens) else None
        text = token.text
        if text in ("_", "^") or (j and tokens[places[j - 1]].text in ("_", "^")):
            continue
        is_mark = text in _MARKS or (text == "," and not token.note and not is_conditioned)
        is_mark |= text == "." and (after is None or after.gap > Gap.THIN or after.font == "text")
        is_mark |= (text == ":" and not is_digit(tokens[k - 1].text)) or (text == ":" and tokens[k - 2].text == "_")
        if is_mark or _is_remark(token, tokens[k - 1] if k > start else None, after, is_open):
            if k > start:
                yield tokens[start:k]
            yield token
            start, is_open, is_conditioned = k + 1, False, False
            continue
        if text == "(" and token.gap >= Gap.WIDE and not is_open and _is_reason(tokens[k + 1 : k + 3]):
            if k > start:
                yield tokens[start:k]
            yield tokens[k + 1]._replace(gap=token.gap)
            start = k + 3
            continue
        if k > start and token.gap >= Gap.COLUMN and not is_open:
            yield tokens[start:k]
            start = k
        is_open = text in _AWAITS
        is_conditioned = (text == r"\mid" and bool(after and after.text != "_")) or is_conditioned
        is_conditioned &= text == "=" or text not in sp.STATEMENTS
    if start < len(tokens):
        yield tokens[start:]


def clauses(tokens: Tokens, page: bool) -> list[Clause]:
    """Cut a formula into clauses. The last has no tokens, and holds the marks at the end."""
    segments = list(_segments(tokens))
    found: list[Clause] = []
    marks: list[Token] = []
    main: Clause | None = None  # a new row goes on from this, and not from a reason in the margin
    related: set[int] = set()  # the clauses that hold a relation
    in_margin = False
    for k, segment in enumerate(segments):
        first = segment if isinstance(segment, Token) else segment[0]
        in_margin &= first.gap < Gap.ROW
        if isinstance(segment, Token):
            marks.append(segment)
            in_margin |= bool(found) and segment.font != ""
            continue
        if found and first.gap >= Gap.COLUMN and _NUMBER.fullmatch(spell(segment)):
            continue
        after = segments[k + 1] if k + 1 < len(segments) else ()
        aligns = not isinstance(after, Token) and bool(after) and after[0].text in sp.STATEMENTS
        aligns = aligns and after[0].gap < Gap.ROW  # type: ignore[union-attr]
        before = main if first.gap >= Gap.ROW else found[-1] if found else None
        if before and _goes_on(segment, marks, id(before) in related, aligns, page):
            before.tokens += segment
            if before is not found[-1]:
                continue
            before.marks += [mark._replace(note="after " + mark.note) for mark in marks if mark.font]
        else:
            before = Clause(marks, list(segment))
            found.append(before)
            main = main if in_margin and (marks and marks[-1].note != "and") else before
        related.update([id(before)] * relates(segment))
        marks = []
    return [*found, Clause(marks, [])]


def _goes_on(segment: Tokens, marks: list[Token], is_related: bool, aligns: bool, page: bool) -> bool:
    """Whether a run belongs to the clause before it. `aligns` says that a relation follows in the next column."""
    first, has_relation = segment[0], aligns or relates(segment)
    if any(mark.text in sp.ARROWS for mark in marks):
        return False
    if first.text in sp.STATEMENTS:
        return True
    if marks and not (first.gap >= Gap.ROW and marks[-1].font):
        return False
    if first.text in sp.JOINS:
        if not (has_relation and is_related) or (first.gap in (Gap.COLUMN, Gap.ALIGNED_ROW) and not aligns):
            return True
        if first.text not in sp.SIGNS or aligns:
            return first.text not in sp.SIGNS
        if not page:
            raise fault("does this row go on from the last? Mark it with &", first.start, first.end, Cause.AMBIGUOUS)
        return first.text != "-"
    if marks or (first.text == "(" and outermost(segment) == [0] and relates(segment[1:-1])):
        return False
    if is_related:
        return not has_relation and first.gap >= Gap.ROW
    return first.gap == Gap.COLUMN
