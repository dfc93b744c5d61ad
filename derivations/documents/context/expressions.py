"""A formula as a page means it: the syntax tree without its spans, with calls, indices and divisions made plain.

Two expressions are equal if they say the same, wherever they stand. So they are the keys of definitions, of opaque
symbols and of remembered verdicts.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from derivations.terms.labels import ACCENTS

MOMENTS = frozenset({"mean", "var", "cov", "corr", "sd"})
_OF_CHANCE = MOMENTS | {"se", r"\hat var"}
_LETTER = re.compile(rf"(?:\\(?:{'|'.join(ACCENTS)})(?![a-z]) ?|\\Delta (?=\S))*\{{?(\\?[A-Za-z]+)")


class Name(NamedTuple):
    """A symbol. Its subscript has a # for each of the `indices`: x_{i1} is ("x", ("#", "1"), ("i",))."""

    stem: str
    subscript: tuple[str, ...] = ()
    indices: tuple[str, ...] = ()

    @property
    def label(self) -> str:
        """What all members of a family share, as in ``x_{#1}``."""
        return _lowered(self.stem, self.subscript)

    @property
    def places(self) -> tuple[str, ...]:
        indices = iter(self.indices)
        return tuple(next(indices) if part == "#" else part for part in self.subscript)

    @property
    def latex(self) -> str:
        return _lowered(self.stem, self.places)

    def at(self, places: Mapping[str, str]) -> Name:
        """With other indices. A digit in the place of an index becomes a part of the name."""
        new = iter([places.get(index, index) for index in self.indices])
        parts = [(next(new), True) if part == "#" else (part, False) for part in self.subscript]
        parts = [(part, is_index and not part.isdigit()) for part, is_index in parts]
        return Name(self.stem, tuple("#" if i else p for p, i in parts), tuple(p for p, i in parts if i))


@lru_cache(maxsize=4096)
def _lowered(stem: str, parts: tuple[str, ...]) -> str:
    text = "".join(part + " " * (part[0] == "\\") for part in parts).strip()
    return stem + (f"_{text}" if len(text) == 1 and text != "#" else f"_{{{text}}}" if text else "")


@lru_cache(maxsize=4096)
def letter_of(label: str) -> str:
    """The letter or the word under the accents and scripts."""
    found = _LETTER.match(label)
    return found[1] if found else label or "?"


def is_capital(label: str) -> bool:
    letter = letter_of(label)
    return letter[1].isupper() if letter[0] == "\\" and len(letter) > 1 else len(letter) == 1 and letter.isupper()


def is_greek(label: str) -> bool:
    return letter_of(label)[0] == "\\"


def capital(stem: str) -> str:
    letter = letter_of(stem)
    head, _, tail = stem.partition("^")
    raised = "\\" + letter[1:].removeprefix("var").title() if letter[0] == "\\" else letter.upper()
    return raised.join(head.rsplit(letter, 1)) + "^" * bool(tail) + tail


def hatted(label: str, accent: str = r"\hat") -> str:
    return accent + " " * (label[:1] != "\\") + label


def bare(label: str) -> str:
    """Without the hat or the star that marks an estimate."""
    return re.sub(r"^\\hat(?![a-z]) ?|\^\*", "", label)


class Expr:
    """One node. `written` is its LaTeX and `bold` its font; neither is a part of what it says.

    kind       args                      data
    name                                 a Name
    apply      head, arguments, given    the number of arguments
    call, law  arguments, given          its name, and the number of arguments
    big        body, first[, last]       ("sum", "prod", "vector" or "average"; the index, or "" if it is unsaid)
    unclear    the readings
    opaque     whatever is inside        what tells it from others
    """

    def __init__(
        self, kind: str, args: tuple[Expr, ...] = (), data: Any = None, written: Callable[[], str] | None = None
    ) -> None:
        self.kind, self.args, self.data, self.written, self.bold = kind, args, data, written, False
        self._hash = hash((kind, args, data))
        self.label: str = data.label if kind == "name" else args[0].label if kind == "apply" else ""
        """Of a symbol, or of the function that is applied here."""

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return self is other or (
            isinstance(other, Expr)
            and self._hash == other._hash
            and (self.kind, self.data, self.args) == (other.kind, other.data, other.args)
        )

    def __repr__(self) -> str:
        return self.latex

    @cached_property
    def latex(self) -> str:
        if self.kind in ("name", "number"):
            return self.data.latex if self.kind == "name" else str(self.data)
        if self.written:
            return self.written()
        if self.kind == "apply":
            lists = (", ".join(map(repr, items)) for items in (self.arguments, self.given) if items)
            return repr(self.args[0]) + "(" + r" \mid ".join(lists) + ")"
        return rf"\operatorname{{{self.kind}}}({', '.join(map(repr, self.args))})"

    def with_args(self, *args: Expr) -> Expr:
        return (
            self
            if args == self.args
            else Expr(self.kind, args, self.data, None if self.kind == "apply" else self.written)
        )

    @cached_property
    def parts(self) -> tuple[Expr, ...]:
        """This node and all below it."""
        return (self, *(part for arg in self.args for part in arg.parts))

    @cached_property
    def labels(self) -> frozenset[str]:
        return frozenset(part.data.label for part in self.parts if part.kind == "name")

    @cached_property
    def stems(self) -> frozenset[str]:
        """The labels, with each family under the name of its whole."""
        names = (part.data for part in self.parts if part.kind == "name")
        return frozenset(
            name.stem if name.indices or name.subscript[:1] == ("*",) != name.subscript else name.label
            for name in names
        )

    @cached_property
    def indices(self) -> tuple[str, ...]:
        """The free indices, in order."""
        found = self.data.indices if self.kind == "name" else [i for arg in self.args for i in arg.indices]
        bound = self.index if self.kind == "big" else None
        return tuple(i for i in dict.fromkeys(found) if i != bound)

    @property
    def index(self) -> str:
        """The index of a sum. If it is unsaid, it is the first in the body."""
        return self.data[1] or next(iter(self.args[0].indices), "")

    @property
    def is_moment(self) -> bool:
        return self.kind == "call" and self.data[0] in MOMENTS

    @property
    def arguments(self) -> tuple[Expr, ...]:
        return self.args[1 : 1 + self.data] if self.kind == "apply" else self.args[: self.data[1]]

    @property
    def given(self) -> tuple[Expr, ...]:
        return self.args[1 + self.data :] if self.kind == "apply" else self.args[self.data[1] :]

    def has(self, *kinds: str) -> bool:
        return any(part.kind in kinds for part in self.parts)

    @cached_property
    def has_moments(self) -> bool:
        return any(part.kind == "law" or (part.kind == "call" and part.data[0] in _OF_CHANCE) for part in self.parts)


def number(value: int | Fraction) -> Expr:
    return Expr("number", data=Fraction(value))


def named(name: Name | str, bold: bool = False) -> Expr:
    symbol = Expr("name", data=Name(name) if isinstance(name, str) else name)
    symbol.bold = bold
    return symbol


def operation(kind: str, *args: Expr) -> Expr:
    return args[0] if kind in ("add", "mul") and len(args) == 1 else Expr(kind, args)


def call(name: str, *args: Expr) -> Expr:
    return Expr("call", args, (name, len(args)))


def over(op: str, index: str, body: Expr) -> Expr:
    """A sum, a product, a vector or an average over all of an index."""
    return Expr("big", (body, ONE), (op, index))


ZERO, ONE, TWO = map(number, range(3))


def constant(e: Expr) -> Fraction | None:
    values = [constant(arg) for arg in e.args] if e.kind in ("neg", "div") else [None]
    if e.kind == "number":
        return e.data
    match values:
        case [Fraction() as a]:
            return -a
        case [Fraction() as a, Fraction() as b] if b:
            return a / b
    return None


def rewritten(e: Expr, rule: Callable[[Expr], Expr | None]) -> Expr:
    """Replace the outermost parts for which the rule has something."""
    return rule(e) or e.with_args(*(rewritten(arg, rule) for arg in e.args))


def reindexed(e: Expr, places: Mapping[str, str]) -> Expr:
    """Put other indices, or digits, for free ones. An index that a sum binds is renamed if it is in the way."""
    places = {old: new for old, new in places.items() if old != new and old in e.indices}
    if not places:
        return e
    if e.kind == "name":
        return named(e.data.at(places), e.bold)
    if e.kind == "big" and e.index in places.values():
        e = rebound(e, {*places.values(), *e.indices})
    body = [reindexed(arg, places) for arg in e.args]
    return Expr("big", tuple(body), (e.data[0], e.index), e.written) if e.kind == "big" else e.with_args(*body)


def signed(sign: int, term: Expr) -> Expr:
    return term if sign > 0 else Expr("neg", (term,))


def lag_of(name: Name) -> int:
    """The -2 of y_{t-2}."""
    found = re.fullmatch(r"#([-+]\d)", "".join(name.subscript))
    return int(found[1]) if found else 0


def lagged(e: Expr, index: str, lag: int) -> Expr:
    """The same, so many periods later."""

    def rule(part: Expr) -> Expr | None:
        if part.kind != "name" or part.indices != (index,) or not (part.data.subscript == ("#",) or lag_of(part.data)):
            return None
        total = lag_of(part.data) + lag
        return named(part.data._replace(subscript=("#", *f"{total:+}") if total else ("#",)), part.bold)

    return rewritten(e, rule)


def rebound(e: Expr, taken: set[str]) -> Expr:
    new = fresh_letter(e, taken)
    return Expr("big", (reindexed(e.args[0], {e.index: new}), *e.args[1:]), (e.data[0], new), e.written)


def fresh_letter(e: Expr, taken: set[str]) -> str:
    used = taken | {index for part in e.parts for index in part.indices}
    return next(new for k in range(len(used) + 1) for letter in "ijlrs" if (new := letter + "'" * k) not in used)


def substituted(e: Expr, values: Mapping[Expr, Expr]) -> Expr:
    """Put values for the parameters of a function. A parameter x also stands in x_j, if its value is a symbol."""
    wholes = {old.data.stem: new for old, new in values.items() if not old.data.subscript and new.kind == "name"}
    brought = {index for new in values.values() for index in new.indices}

    def rule(part: Expr) -> Expr | None:
        if part.kind == "big" and part.index in brought:
            return rewritten(rebound(part, brought), rule)
        if part.kind == "apply" and values.get(part.args[0], part.args[0]).kind != "name":  # so n(n - 1) is a product
            return rewritten(Expr("mul" if len(part.args) == 2 else "opaque", part.args), rule)
        if part.kind == "name" and part not in values and part.data.indices and part.data.stem in wholes:
            stem, subscript, indices = wholes[part.data.stem].data
            return named(Name(stem, subscript + part.data.subscript, indices + part.data.indices), part.bold)
        return values.get(part)

    return rewritten(e, rule)


def summands(e: Expr, sign: int = 1) -> Iterator[tuple[int, Expr]]:
    if e.kind in ("add", "neg"):
        for arg in e.args:
            yield from summands(arg, -sign if e.kind == "neg" else sign)
    else:
        yield sign, e


@lru_cache(maxsize=4096)
def template(e: Expr) -> Expr:
    """With its free indices numbered, so that f(x_i) and f(x_j) are the same."""
    return reindexed(e, {index: f"#{k}" for k, index in enumerate(e.indices)})
