"""The layout of a formula: which rows and columns go on from the last, and which start a new statement."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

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
_LEADS_ON = ("and", "so", "then", "thus", "hence")
_MARKS = sp.ARROWS | {";", r"\forall"}


@dataclass
class Clause:
    """A run of mathematics, and the punctuation, words and arrows that stand before it."""

    marks: list[Token]
    tokens: list[Token]
    remarks: list[Token] = field(default_factory=list)  # the words between its rows
    is_related: bool = False


def _is_remark(token: Token, before: Token | None, after: Token | None, is_open: bool) -> bool:
    """Whether upright text is prose about the formula, and no operand in it."""
    if token.font == "between":
        return True
    if token.font not in ("text", "rm") or not token.note or token.text in sp.OPERATORS or token.text in sp.FUNCTIONS:
        return False
    if (after and after.text in ("_", "^")) or (token.text in sp.LAWS and after and after.text == "("):
        return False
    if _OPENS_A_CLAUSE.match(token.note) and not token.note.isupper() and not (is_open and token.note[0] == "("):
        return True
    is_operand = is_open or (after is not None and after.text in sp.JOINS and after.gap < Gap.ROW and not before)
    if is_operand or (after is not None and after.text in sp.STATEMENTS and after.gap < Gap.ROW):
        return False
    is_set_off = after is not None and after.gap >= Gap.WIDE and after.text not in sp.JOINS and after.text != "("
    is_apart = token.gap >= Gap.COLUMN and (after is None or after.text != "(" or after.gap > Gap.NONE)
    return is_apart or is_set_off or token.text.startswith(PROSE)


def _is_reason(rest: Tokens) -> bool:
    return len(rest) == 2 and rest[0].text.startswith(PROSE) and rest[1].text == ")"


def _is_punctuation(tokens: Tokens, k: int, is_conditioned: bool) -> bool:
    """Not so are the commas of 1,000 and y | x, z, the point of 0.5 and the colon of 1:n."""
    token, after = tokens[k], tokens[k + 1 : k + 2]
    if token.text == ",":
        return not token.note and not is_conditioned
    if token.text == ".":
        return not after or after[0].gap > Gap.THIN or after[0].font == "text" or after[0].text in (*_MARKS, ",")
    if token.text == ":":
        return not is_digit(tokens[k - 1].text) or tokens[k - 2].text == "_"
    return token.text in _MARKS


def _with_implications(tokens: Tokens, places: list[int]) -> Tokens:
    """A thin arrow that leads to an equation, from another or from nothing, says "so", and is no limit."""
    signs = [k for k in places if tokens[k].text in sp.STATEMENTS or tokens[k].text == "," or tokens[k].gap >= Gap.ROW]
    out = list(tokens)
    for before, k, after in zip([0, *signs], signs, signs[1:], strict=False):
        leads = (
            tokens[after].text == "=" and tokens[after].gap < Gap.ROW and tokens[k].text == "to" and not tokens[k].note
        )
        if leads and (k == 0 or tokens[k].gap >= Gap.ROW or tokens[before].text == "="):
            out[k] = tokens[k]._replace(text=r"\implies")
    return tuple(out)


def _segments(tokens: Tokens) -> Iterator[Token | Tokens]:
    """Yield each mark, and each run between marks, columns and rows that is not waiting for an operand."""
    places = outermost(tokens)
    tokens = _with_implications(tokens, places)
    start, is_open, is_conditioned = 0, False, False
    for j, k in enumerate(places):
        token, after = tokens[k], tokens[k + 1] if k + 1 < len(tokens) else None
        text = token.text
        if text in ("_", "^") or (j and tokens[places[j - 1]].text in ("_", "^")):
            continue
        is_reason = text == "(" and token.gap >= Gap.WIDE and not is_open and _is_reason(tokens[k + 1 : k + 3])
        is_mark = is_reason or _is_punctuation(tokens, k, is_conditioned)
        is_mark = is_mark or _is_remark(token, tokens[k - 1] if k > start else None, after, is_open)
        if is_mark or (token.gap >= Gap.COLUMN and not is_open):
            if k > start:
                yield tokens[start:k]
            start, is_conditioned = k, False
        if is_mark:
            yield tokens[k + 1]._replace(gap=token.gap) if is_reason else token
            start += 3 if is_reason else 1
        is_open = text in _AWAITS
        if text == r"\mid" or (text in sp.STATEMENTS and text != "="):
            is_conditioned = text == r"\mid" and after is not None and after.text != "_"
    if start < len(tokens):
        yield tokens[start:]


def _aligns(following: Sequence[Token | Tokens]) -> bool:
    """Whether a relation stands in the next column."""
    firsts = (segment[0] for segment in following if not isinstance(segment, Token))
    return any(first.text in sp.STATEMENTS and first.gap < Gap.ROW for first in firsts)


def clauses(tokens: Tokens, page: bool) -> list[Clause]:
    """Cut a formula into clauses. The last has no tokens, and holds the marks at the end."""
    segments = list(_segments(tokens))
    found: list[Clause] = []
    marks: list[Token] = []
    current: Clause | None = None  # what the last run went into
    main: Clause | None = None  # a new row goes on from this, and not from what stands in the margin
    margin: Clause | None = None
    for k, segment in enumerate(segments):
        if isinstance(segment, Token):
            marks.append(segment)
            continue
        first = segment[0]
        if found and first.gap >= Gap.COLUMN and _NUMBER.fullmatch(spell(segment)):
            continue
        gap = max(token.gap for token in (*marks, first))
        is_second_column = first.gap == Gap.QUAD and first.text in sp.STATEMENTS and current is main and not marks
        clause = main if gap >= Gap.ROW else margin if margin and is_second_column else current
        if clause and _goes_on(segment, marks, clause.is_related, _aligns(segments[k + 1 : k + 2]), page):
            clause.tokens += segment
            clause.remarks += [mark for mark in marks if mark.font]
        else:
            clause = Clause(marks, list(segment))
            found.append(clause)
            leads_on = any(mark.text in (r"\implies", r"\iff") or mark.note in _LEADS_ON for mark in marks)
            is_marginal = main is not None and main.is_related and gap < Gap.ROW and not leads_on
            main, margin = (main, clause) if is_marginal else (clause, None)
        clause.is_related |= relates(segment)
        current, marks = clause, []
    return [*found, Clause(marks, [])]


def is_aside(tokens: Sequence[Token]) -> bool:
    """Whether this is a whole relation in brackets."""
    return tokens[0].text in ("(", "[") and outermost(tokens) == [0] and relates(tokens[1:-1])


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
    if marks or is_aside(segment):
        return False
    if is_related:
        return not has_relation and first.gap >= Gap.ROW
    return first.gap == Gap.COLUMN
