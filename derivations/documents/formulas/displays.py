"""The chains of relations on a page, joined across displays and set among its words."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby, pairwise
from typing import NamedTuple

from derivations.documents.formats.source import Piece, Span
from derivations.documents.formulas.ellipses import general_item
from derivations.documents.formulas.patterns import adjoints, written_out
from derivations.latex import ReadError
from derivations.latex import spellings as sp
from derivations.latex.lexer import lex
from derivations.latex.nodes import Grammar, Node
from derivations.latex.statements import Chain, chains
from derivations.latex.tex import TexToken
from derivations.latex.tokens import Token, Tokens
from derivations.latex.trees import walk

PAGE = Grammar(page=True)
REMEMBERED = 2048  # formulas, so that those above an edit are not parsed again
_LAST_WORD = re.compile(r"\b[A-Za-z]+\Z")
_OPERATIONS = ("+", "-", "*")


class Side(NamedTuple):
    node: Node
    span: Span


@dataclass(eq=False)
class Part:
    """A chain, at the place where it starts. With one side and no operator, it only mentions an expression.

    A side that is missing, as before an = that goes on from nothing, is an `empty` node.
    """

    sides: list[Side]
    operators: list[str]
    marks: list[Token]  # of the operators, with the notes over them
    conditions: tuple[Chain, ...]
    piece: Piece
    arrow: str = ""  # implies, iff or because
    words: str = ""  # those before it in its formula
    remarks: str = ""  # those beside it and after it
    ignored: bool = False  # a comment has asked for that

    @property
    def display(self) -> bool:
        return self.piece.kind == "display"


def cut(tokens: Sequence[TexToken]) -> list[Chain]:
    """The chains of one formula, with their shorthand written out. Raises `ReadError` only beyond a limit."""
    found = _chains(lex(tokens, page=True))
    return [chain._replace(sides=tuple(map(written_out, chain.sides))) for chain in found]


def statements(pieces: Iterable[Piece]) -> list[Piece | Part]:
    """Put the chains of each formula in its place. One that is beyond a limit becomes a problem."""
    joiner = _Joiner()
    for piece in pieces:
        try:
            (joiner.formula if piece.kind in ("inline", "display") else joiner.aside)(piece)
        except ReadError as error:
            joiner.aside(Piece("problem", piece.span, error.message))
    parts = [item for item in joiner.items if isinstance(item, Part)]
    starred = adjoints(side.node for part in parts for side in part.sides)
    for part in parts:
        part.sides = [side._replace(node=written_out(side.node, starred)) for side in part.sides]
    return joiner.items


@lru_cache(maxsize=REMEMBERED)
def _lexed(tokens: tuple[TexToken, ...]) -> Tokens:
    return _without_marks(lex(tokens, page=True))


def _without_marks(tokens: Tokens) -> Tokens:
    """An arrow that touches a letter, where nothing could tend to it, marks a vector. Then so do all like it."""
    marks = {
        k
        for k, (token, letter) in enumerate(pairwise(tokens))
        if token.text == "to" and token.start + 1 == letter.start and letter.text.lstrip("\\").isalpha()
    }
    if not any(not k or tokens[k - 1].text in (*sp.STATEMENTS, *sp.BRACKETS) for k in marks):
        return tokens
    bold = (t._replace(font="bold", start=t.start - 1) if k - 1 in marks else t for k, t in enumerate(tokens))
    return tuple(token for k, token in enumerate(bold) if k not in marks)


@lru_cache(maxsize=REMEMBERED)
def _chains(tokens: Tokens) -> list[Chain]:
    found: list[Chain] = []
    for _, group in groupby(chains(tokens, PAGE), lambda chain: id(chain.marks or chain)):
        shared = list(group)  # as in x₁, …, xₙ > 0
        names = [chain.sides[0] for chain in shared]
        if names[2:] and (general := general_item(names)):
            run = Chain(general[1:], ("in",))
            shared = [shared[0]._replace(sides=(general[0], *shared[0].sides[1:]), conditions=(run,))]
        found += [_without_dots(chain) for chain in shared if chain.sides[0].kind != "dots" or chain.sides[2:]]
    return found


def _without_dots(chain: Chain) -> Chain:
    """a = … = b says that a = b."""
    sides, operators, marks = list(chain.sides), list(chain.operators), list(chain.marks)
    for k in reversed(range(1, len(sides) - 1)):
        if sides[k].kind in ("dots", "empty") and operators[k - 1] == operators[k]:
            del sides[k], operators[k], marks[k]
    return chain._replace(sides=tuple(sides), operators=tuple(operators), marks=tuple(marks))


def _side(node: Node, formula: Span) -> Side:
    """The tokens of a macro's arguments have their own places, so a node may reach beyond its first and last."""
    parts = list(walk(node))
    return Side(node, Span(formula.source, min(part.start for part in parts), max(part.end for part in parts)))


class _Joiner:
    def __init__(self) -> None:
        self.items: list[Piece | Part] = []
        self.last: Part | None = None  # the latest chain, while no word has followed it
        self.displayed: Part | None = None  # the latest chain in a display, in this section
        self.tail: Tokens = ()  # the tokens of the last side of the latest formula
        self.written: list[Part] = []  # the relations of the latest formula that had any
        self.arrow = ""  # one that ended the latest formula
        self.silent = False  # a comment has asked to ignore the next formula
        self.equals: Token | None = None  # a sign that the prose has just written
        self.head = ""  # a function that the prose has just named, as in Var$(y)$

    def aside(self, piece: Piece) -> None:
        if piece.kind == "directive" and piece.text.lower().startswith("ignore"):
            end = self.written[-1].sides[-1].span if self.written else None
            is_beside = end and end.source is piece.span.source and end._replace(start=end.end).line == piece.span.line
            self.silent = not is_beside
            for part in self.written if is_beside else ():
                part.ignored = True
        words = piece.text.strip() if piece.kind == "prose" else ""
        self.equals = Token("=", piece.span.start, piece.span.end) if words == "=" and self.last else None
        name = "".join(_LAST_WORD.findall(piece.text[-12:])) if words else ""
        self.head = name if name == "E" or name in sp.WORDS or name in sp.CALLED_WORDS else ""
        if not self.equals:
            self.items.append(piece)
        if re.search(r"\w", words) or piece.kind in ("heading", "problem"):
            self.last, self.arrow = None, ""
        if piece.kind in ("heading", "problem"):
            self.displayed = None

    def formula(self, piece: Piece) -> None:
        tokens, head, self.head = _lexed(tuple(piece.tokens)), self.head, ""
        if head and piece.kind == "inline" and tokens and tokens[0].text in ("(", "["):
            tokens = _lexed((*(TexToken(c, tokens[0].start, tokens[0].start) for c in head), *piece.tokens))
        if not tokens:
            return
        tokens = (self.equals, *tokens) if self.equals else tokens
        before = None if self.arrow else self.last or (self.displayed if piece.kind == "display" else None)
        goes_on = bool(before) and before is self.last and self.breaks_side(tokens, piece)
        if goes_on:
            is_same_text = self.last is not None and self.last.sides[-1].span.source is piece.span.source
            tail = (
                self.tail if is_same_text else [t._replace(start=tokens[0].start, end=tokens[0].end) for t in self.tail]
            )
            tokens = (*tail, *tokens[self.tail[-1].text == tokens[0].text :])
        written: list[Part] = []
        for k, chain in enumerate(_chains(tokens)):
            part = self.part(chain, piece)
            if not k and before and not chain.link and (goes_on or chain.continues or self.hangs(before)):
                part = _joined(before, part, goes_on)
            else:
                self.items.append(part)
            written += [part] * bool(part.operators)
            self.last, self.arrow = part, ""
            if piece.kind == "display" and (not k or not chain.words or chain.words == "and"):
                self.displayed = part
        for part in written:
            part.ignored |= self.silent or piece.text == "ignore"
        if written:
            self.written, self.silent = written, False
        start = self.last.sides[-1].node.start if self.last else 0
        self.tail = tuple(token for token in tokens if token.start >= start)
        self.arrow, self.equals = tokens[-1].text[1:] if tokens[-1].text in sp.ARROWS else self.arrow, None

    def part(self, chain: Chain, piece: Piece) -> Part:
        sides = [_side(node, piece.span) for node in chain.sides]
        arrow = chain.link or self.arrow
        return Part(
            sides, [*chain.operators], [*chain.marks], chain.conditions, piece, arrow, chain.words, chain.remarks
        )

    def hangs(self, part: Part) -> bool:
        return part is self.last and bool(part.operators) and part.sides[-1].node.kind == "empty"

    def breaks_side(self, tokens: Tokens, piece: Piece) -> bool:
        """Whether a sum or a product was broken between the last formula and this one."""
        if not self.tail or any(token.text in (",", ".") for token in self.tail[-1:]):
            return False
        is_statement = tokens[0].text == "-" and any(token.text in sp.STATEMENTS for token in tokens)
        adds = piece.kind == "display" and tokens[0].text in _OPERATIONS and not is_statement
        return self.tail[-1].text in _OPERATIONS or (adds and self.last is self.displayed)


def _joined(before: Part, after: Part, replaces: bool) -> Part:
    """`replaces` says that the first side of `after` is the whole of the side that `before` broke off in."""
    if replaces or (before.sides[-1].node.kind == "empty" and after.sides[0].node.kind != "empty"):
        before.sides[-1] = after.sides[0]
    elif before.operators and before.sides[-1].node.kind == "empty":  # the sign is written at both ends
        del before.sides[-1], before.operators[-1], before.marks[-1]
    before.sides += after.sides[1:]
    before.operators += after.operators
    before.marks += after.marks
    before.conditions += after.conditions
    before.remarks = f"{before.remarks} {after.remarks}".strip()
    return before
