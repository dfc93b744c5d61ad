"""A page as a list of statements, each with its place, the words round it, and what the author has said in comments."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from derivations.documents.context import prose
from derivations.documents.context.directives import Directives, Given
from derivations.documents.context.expressions import Expr
from derivations.documents.context.notation import Notation
from derivations.documents.formats.source import Piece, Span
from derivations.documents.formulas.displays import Part, Side, statements

MAX_QUESTION = 6  # words after a display, if a question mark still bears on it


@dataclass(eq=False)
class Statement:
    """A chain of relations, or a bare expression."""

    number: int
    sides: tuple[Expr, ...]
    operators: tuple[str, ...]
    written: tuple[Side, ...]
    directives: Directives
    first: int  # the number of its first step
    is_display: bool = False
    follows: bool = False  # an arrow leads to it
    is_restricted: bool = False  # it holds only under a condition, as for i ≠ j
    is_silenced: bool = False
    paragraph: int = 0
    section: int = 0
    lead: str = ""
    moods: frozenset[str] = frozenset()  # of its sentence
    traits: prose.Traits = field(default_factory=dict)  # of the symbol on its left

    @property
    def spans(self) -> tuple[Span, ...]:
        return tuple(side.span for side in self.written)


class Link(NamedTuple):
    """One link of a chain."""

    statement: Statement
    k: int

    @property
    def number(self) -> int:
        return self.statement.first + self.k

    @property
    def op(self) -> str:
        return self.statement.operators[self.k]

    @property
    def left(self) -> Expr:
        return self.statement.sides[self.k]

    @property
    def right(self) -> Expr:
        return self.statement.sides[self.k + 1]


@dataclass
class _Sentence:
    paragraph: int
    section: int
    text: str = ""
    held: list[tuple[Statement, int, int]] = field(default_factory=list)  # each with its place in the text


class Page:
    def __init__(self, pieces: Iterable[Piece], directives: Directives) -> None:
        items = list(statements(pieces))
        self.notation = Notation.of(side.node for item in items if isinstance(item, Part) for side in item.sides)
        self.statements: list[Statement] = []
        self.steps: list[Link] = []
        self.problems: list[tuple[int, Piece]] = []  # each with the number of the step after it
        self.moods: dict[str, list[tuple[int, int]]] = {}  # the paragraphs and sections in which each is found
        self.givens: dict[Given, list[Statement]] = {}  # numbered below 0
        self._directives = directives
        sentences = list(self._sentences(items))
        moods = [prose.moods(sentence.text) for sentence in sentences]
        for k, (_, following) in enumerate(pairwise(sentences)):
            is_comment = not any(statement.operators for statement, _, _ in following.held)
            if "disowned" in moods[k + 1] and is_comment and prose.REFERS_BACK.match(following.text):
                moods[k] |= {"disowned"}
        for sentence, found in zip(sentences, moods, strict=True):
            self._hint(sentence, found)

    def _sentences(self, items: Sequence[Part | Piece]) -> Iterator[_Sentence]:
        """Gather words and formulas. A sentence runs on across a blank line before or after a display."""
        sentence, section, is_broken, after_display = _Sentence(0, 0), 0, False, False
        for item in items:
            is_prose = isinstance(item, Piece) and item.kind == "prose" and bool(item.text.strip())
            words = item.text if isinstance(item, Piece) else ""
            runs_on = item.display if isinstance(item, Part) else after_display and re.match(r"\s*[a-z,]", words)
            if (is_prose or isinstance(item, Part)) and is_broken:
                if not runs_on or section != sentence.section:
                    yield sentence
                    sentence = _Sentence(sentence.paragraph + 1, section)
                is_broken = False
            elif is_prose and after_display and re.match(r"\s*[A-Z]", words):
                yield sentence
                sentence = _Sentence(sentence.paragraph, section)
            if isinstance(item, Part):
                self._add(item, sentence)
                after_display = item.display
            elif item.kind == "prose":
                *whole, rest = prose.ENDS.sub(lambda end: end[0] + "\0", item.text).split("\0")
                for text in whole:
                    sentence.text += prose.words(text)
                    yield sentence
                    sentence = _Sentence(sentence.paragraph, section)
                sentence.text += prose.words(rest)
                after_display &= not re.search(r"\w", item.text)
            elif item.kind in ("break", "heading"):
                is_broken, section = True, section + (item.kind == "heading")
            else:
                self._obey(item)
        yield sentence

    def _obey(self, piece: Piece) -> None:
        try:
            if piece.kind == "directive":
                self._directives = self._directives.after(piece)
                return
        except ValueError as error:
            piece = piece._replace(text=str(error))
        if not self._directives.off:
            self.problems.append((len(self.steps), piece))

    def _add(self, part: Part, sentence: _Sentence) -> None:
        for given in (given for given in self._directives.stated if given not in self.givens):
            self.givens[given] = [
                Statement(
                    -1, tuple(map(self.notation.read, chain.sides)), chain.operators, (), Directives(None, (given,)), 0
                )
                for chain in given.chains
            ]
        sides = tuple(self.notation.read(side.node) for side in part.sides)
        operators = tuple(part.operators) if len(sides) > 1 else ()
        made = Statement(
            len(self.statements), sides, operators, tuple(part.sides), self._directives, len(self.steps), part.display
        )
        made.follows, made.paragraph, made.section = bool(part.arrow), sentence.paragraph, sentence.section
        made.is_restricted = any(condition.operators not in ((), ("in",)) for condition in part.conditions)
        made.is_silenced = self._directives.off or part.ignored
        self.statements.append(made)
        self.steps += [Link(made, k) for k in range(len(operators))]
        is_size = sides[0].kind == "mul" and sides[0].data == (1,) and len(sides[0].args) == 2
        sentence.text += f" {prose.words(part.words.replace('H_{0}', 'null'))} " * bool(part.words)
        start = len(sentence.text)
        sentence.text += f"${made.number}{'x' * is_size}$"
        sentence.held.append((made, start, len(sentence.text)))

    def _hint(self, sentence: _Sentence, moods: frozenset[str]) -> None:
        for mood in moods:
            self.moods.setdefault(mood, []).append((sentence.paragraph, sentence.section))
        lead, done = None, 0
        for statement, start, end in sentence.held:
            rest = sentence.text[end:].split()
            is_asked = "".join(rest).endswith("?") and not (statement.is_display and len(rest) > MAX_QUESTION)
            statement.moods = moods | {"disowned"} if is_asked else moods
            if statement.operators:
                statement.lead = lead = prose.lead(sentence.text[done:start], lead)
                done = end
        subjects = [held for held in sentence.held if held[0].sides[0].kind == "name" and not held[0].is_display]
        for k, traits in prose.descriptions(sentence.text, [(start, end) for _, start, end in subjects]):
            subjects[k][0].traits = traits
