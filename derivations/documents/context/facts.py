"""What the statements of a page could be used for, sorted so that a step finds those on its own symbols."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import NamedTuple

from derivations.documents.context import shapes
from derivations.documents.context.customs import NOISES, Regression, settings_in
from derivations.documents.context.expressions import (
    ONE,
    TWO,
    ZERO,
    Expr,
    Name,
    bare,
    call,
    lag_of,
    letter_of,
    named,
    operation,
    summands,
    template,
)
from derivations.documents.context.integrals import is_total
from derivations.documents.context.page import Page, Statement

EQUALS = ("=", ":=", "=:")
ORDERS = ("<", "<=", ">", ">=", "succ", "succeq", "prec", "preceq")
NORMAL = ("normal", 2)
DATA = frozenset({"y", "t", "d"})  # to condition on these is to learn from them
_DENSITIES = frozenset({"p", "P", r"\pi", "Pr"})
_RATES = (r"\mu", r"\lambda")
_OBJECTIVES = frozenset({*"LlJSQCER", r"\ell", "RSS", "SSE", "SSR", "MSE", "NLL", "loss"})
_COMPLEMENT = operation("add", ONE, Expr("neg", (named(r"\pi"),)))
_UNDOING = {"inv": "inv", "transpose": "transpose", "neg": "neg"}


@dataclass(frozen=True)
class Fact:
    """A relation that a reading may take for granted. As a definition, its left side stands for its right side."""

    op: str
    left: Expr
    right: Expr
    cost: float = 0
    is_default: bool = True  # whether it is taken when all definitions are
    is_firm: bool = True  # whether a step that just misses under it is likely a slip
    note: str = ""  # what a custom assumes, in words
    statement: Statement | None = field(default=None, compare=False)  # None for a custom
    steps: tuple[int, ...] = field(default=(), compare=False)  # those whose word it takes

    @property
    def stems(self) -> frozenset[str]:
        return self.left.stems | self.right.stems


def is_density(e: Expr) -> bool:
    return e.kind == "apply" and (
        letter_of(e.label) in _DENSITIES or (letter_of(e.label) in "fqg" and bool(e.given)) or _is_likelihood(e)
    )


def _is_likelihood(e: Expr) -> bool:
    """L(y | θ) is a density, and L(θ | y) a function of θ."""
    return e.label == "L" and bool(e.given) and letter_of(e.args[1].label or "L") in "yY"


def target(e: Expr) -> Expr:
    """What a density, a conditioned symbol or an event such as Y = y is about."""
    if is_density(e) or (e.kind == "call" and e.data[0] == "itself") or e.kind == "relation":
        inner = e.args[:1] if e.kind == "relation" else e.arguments
        return target(inner[0]) if len(inner) == 1 else e
    return e


@lru_cache(maxsize=1 << 14)
def loosely(*expressions: Expr) -> frozenset[str]:
    """The symbols, whatever their index or case: authors pass freely between Y, y and y_i."""
    return frozenset(stem.lower() if len(stem) == 1 else stem for e in expressions for stem in e.stems)


@lru_cache(maxsize=8192)
def key_of(e: Expr) -> Hashable | None:
    """Under what a definition of this is filed, if it can have one."""
    if is_density(e):
        return "density", e.label if e.label[-1].isdigit() else "", loosely(*e.arguments)
    if e.kind in ("name", "apply"):
        return e.label or None
    if is_total(e) or (e.kind == "density" and e.args[1].data != NORMAL):
        return template(e)
    is_simple = e.kind == "call" and all(arg.kind in ("name", "apply") for arg in e.args)
    is_opaque = e.kind == "call" and e.data[0] not in ("log", "exp", "trace", "det", "rank", "diag") and not e.is_moment
    return template(e) if is_simple or is_opaque or e.is_moment or e.kind in ("derivative", "accent") else None


def _odds(e: Expr) -> Expr | None:
    """The p of p / (1 - p)."""
    is_odds = e.kind == "div" and e.args[0].label and e.args[1] == operation("add", ONE, Expr("neg", e.args[:1]))
    return e.args[0] if is_odds else None


def solved(side: Expr, value: Expr) -> tuple[Expr, Expr] | None:
    """Take σ² = v, S⁻¹ = v or -log p(y) = v for a definition of what is inside."""
    if side.kind in _UNDOING:
        return solved(side.args[0], Expr(_UNDOING[side.kind], (value,)))
    if side.kind == "div" and side.args[0] == ONE and side.args[1].kind == "name":
        return side.args[1], Expr("inv", (value,))
    if side.kind == "power" and side.args[1] == TWO and side.args[0].kind == "name":
        return side.args[0], Expr("sqrt", (value,))
    if side.kind == "call" and side.data == ("log", 1) and (side.args[0].kind == "apply" or _odds(side.args[0])):
        return solved(side.args[0], call("exp", value))
    if side.kind == "call" and side.data == ("log", 1) and letter_of(side.args[0].label) in _RATES:
        return side.args[0], call("exp", value)
    if side.kind == "call" and side.data == ("logit", 1) and side.args[0].label:
        return side.args[0], Expr("inv", (operation("add", ONE, call("exp", Expr("neg", (value,)))),))
    if chance := _odds(side):
        return chance, Expr("div", (value, operation("add", ONE, value)))
    return (side, value) if key_of(side) is not None else None


class Shown(NamedTuple):
    statement: Statement
    kind: str
    weight: float


class Facts:
    def __init__(self, page: Page) -> None:
        self.definitions: dict[Hashable, list[Fact]] = defaultdict(list)
        self.laws: dict[frozenset[str], list[Fact]] = defaultdict(list)
        self.objectives: dict[str, list[Fact]] = defaultdict(list)  # by their one argument
        self.normals: list[Fact] = []  # the normal laws
        self.moments: dict[str, list[Fact]] = defaultdict(list)  # by each symbol under the moment
        self.conditions: dict[str, list[Fact]] = defaultdict(list)  # on one symbol
        self.equations: list[Fact] = []
        self.retractions: dict[str, list[Fact]] = defaultdict(list)  # their note says of what: "mean" or "variance"
        self.kinds: dict[str, list[Shown]] = defaultdict(list)
        self.sizes: dict[str, list[tuple[Statement, tuple[Expr, ...]]]] = defaultdict(list)
        self.described: dict[str, list[Statement]] = defaultdict(list)
        self.settings: list[tuple[Statement, Regression]] = []
        self.group_sizes: list[tuple[Statement, Expr]] = []  # the n_i to which sums run
        self.is_pi_a_chance = False  # whether the page has 1 - π
        self.covariances: set[str] = set()
        self.bold: set[str] = set()
        self.written: Counter[Expr] = Counter()  # in how many sides each formula stands
        self.first_seen: dict[str, int] = {}
        self.averaged: dict[str, list[Statement]] = defaultdict(list)  # where each symbol stands alone in a moment
        self.statements = page.statements
        for statement in (*(each for stated in page.givens.values() for each in stated), *page.statements):
            self.add(statement)
        if r"\beta" in self.first_seen and r"\hat b" not in self.first_seen:  # then y = Xb + e is the fit
            is_fit = any("y" in loosely(fact.right) for fact in self.definitions.get("b", ()))
            self.settings = [(statement, each.with_estimate() if is_fit else each) for statement, each in self.settings]
        self.has_regression = bool(self.settings) or any(shown.kind == "tall" for shown in self.kinds.get("X", ()))
        self.has_line = any(setting.is_line for _, setting in self.settings)

    def add(self, statement: Statement) -> None:
        sides = statement.sides
        for side in sides:
            for label, kind, weight in shapes.shown_by(side, tuple(part.bold for part in side.parts)):
                self.kinds[label].append(Shown(statement, kind, weight))
            limits = (part.args[2] for part in side.parts if part.kind == "big" and len(part.args) == 3)
            self.group_sizes += [(statement, n) for n in limits if n.kind == "name" and n.data.subscript == ("#",)]
            spreads = (part.args[1] for part in side.parts if part.kind == "law" and part.data == NORMAL)
            self.covariances.update(label for spread in spreads if len(spread.labels) < 3 for label in spread.labels)
            self.covariances.update(filter(None, map(_weighting, side.parts)))
            self.is_pi_a_chance |= r"\pi" in side.labels and _COMPLEMENT in side.parts
            self.written.update({part for part in side.parts if part.args})
            self.bold.update(part.label for part in side.parts if part.bold)
            for part in (part for part in side.parts if part.is_moment):
                for arg in (arg for arg in part.arguments if arg.kind == "name"):
                    self.averaged[next(iter(arg.stems))].append(statement)
        self.settings += [(statement, setting) for setting in list(settings_in(sides))[:1]]
        self._describe(statement)
        if len(sides) > 1 and (against := _against_custom(sides[0], statement.operators[0], sides[1])):
            for stem in sides[0].stems & NOISES:
                self.retractions[stem].append(Fact("!=", sides[0], sides[1], note=against, statement=statement))
        if not statement.is_restricted and "disowned" not in statement.moods:
            for fact in _facts(statement, self.first_seen):
                self._file(fact)
        for label in (label for side in sides for label in side.labels if statement.operators):
            self.first_seen.setdefault(label, statement.number)

    def _describe(self, statement: Statement) -> None:
        label, traits = statement.sides[0].label, statement.traits
        sizes = [self.statements[int(k)].sides[0] for k in traits.get("size") or traits.get("length") or ()]
        sizes = list(sizes[0].args) if len(sizes) == 1 and "size" in traits else sizes
        members = statement.sides[-1]
        is_declared = statement.operators[-1:] == ("in",) and members.kind == "set"
        sizes = list(members.args) if is_declared else sizes
        if sizes or is_declared:
            flat = tuple(size == ZERO or size.data == 1 for size in sizes)
            kinds = {(): "scalar", (False,): "column", (False, True): "column", (True, False): "row"}
            self.kinds[label].append(Shown(statement, kinds.get(flat, "matrix"), shapes.SURE))
            self.sizes[label].append((statement, tuple(sizes)))
        for kind in traits.keys() & {"matrix", "column", "row", "scalar"}:
            self.kinds[label].append(Shown(statement, kind, 2.6))
        if traits:
            name, before = statement.sides[0].data, self.statements[statement.number - 1].sides[0]
            is_last = before.kind == "name" and before.data == Name(name.stem, ("1",))  # of a list Z_1, ..., Z_n
            self.described[name.stem if is_last else next(iter(statement.sides[0].stems))].append(statement)

    def _file(self, fact: Fact) -> None:
        left, stems = fact.left, fact.stems
        if fact.op == ":=":
            self.definitions[key_of(left)].append(fact)
            if left.kind == "apply" and left.data == 1 and left.label in _OBJECTIVES and fact.is_default:
                self.objectives[left.args[1].label].append(fact)
            is_normal = fact.right.kind == "density" and fact.right.args[1].data == NORMAL
            self.normals += [replace(fact, op="~", right=fact.right.args[1])] if is_normal else []
        elif fact.op == "~":
            self.laws[loosely(target(left))].append(fact)
            self.normals += [fact] * (fact.right.data == NORMAL)
        elif left.is_moment and not fact.right.has_moments:
            is_prior = fact.op == "=" and loosely(*left.given).isdisjoint(DATA - loosely(*left.arguments) - {"d", "t"})
            for stem in frozenset().union(*(arg.stems for arg in left.arguments)) if is_prior else ():
                self.moments[stem].append(fact)
        elif len(stems - {"I"}) == 1 and left.kind != "call":
            self.conditions[next(iter(stems - {"I"}))].append(fact)
        elif fact.op == "=" and stems:
            self.equations.append(fact)


def _against_custom(left: Expr, op: str, right: Expr) -> str:
    """Which usual moment of the errors this denies, as E[ε | X] ≠ 0 and u_t = ρ u_{t-1} + e_t do; or else ""."""
    if left.kind == "name" and left.data.subscript == ("#",) and op == "=":
        earlier = (part.data for part in right.parts if part.kind == "name" and lag_of(part.data))
        return "variance" * any(name.stem == left.data.stem for name in earlier)
    if not left.is_moment or any(part.kind not in ("name", "mul", "transpose") for part in left.parts[1:]):
        return ""
    is_pair = len(left.indices) == 2 and len(frozenset().union(*(arg.stems for arg in left.arguments))) == 1
    if op == "!=" and right == ZERO:
        return "variance" if is_pair else "mean"
    return "variance" * (is_pair and op == "=" and r"\rho" in map(letter_of, right.labels))


def _weighting(e: Expr) -> str:
    """The S of a quadratic form xᵀS⁻¹x, which is a covariance."""
    forms = zip(e.args, e.args[1:], e.args[2:], strict=False) if e.kind == "mul" else ()
    found = (s.args[0] for a, s, b in forms if s.kind == "inv" and a == Expr("transpose", (b,)))
    return next((s.label for s in found if letter_of(s.label or "A") not in "AB"), "")


def _facts(statement: Statement, seen: dict[str, int]) -> Iterator[Fact]:
    sides, operators = statement.sides, statement.operators

    def fact(op: str, left: Expr, right: Expr, first: int, last: int, cost: float = 0, default: bool = True) -> Fact:
        steps = tuple(range(statement.first + first, statement.first + last)) if statement.number >= 0 else ()
        return Fact(op, left, right, cost, default, statement=statement, steps=steps)

    for k, op in enumerate(operators):
        right = sides[k + 1].args[1] if sides[k + 1].kind == "density" and op != "=" else sides[k + 1]
        is_run = all(before in EQUALS for before in operators[:k])
        if right.kind == "law":
            yield from (fact("~", sides[j], right, j, k + 1) for j in {0 if is_run else k, k})
        elif op in ORDERS:
            yield fact(op, sides[k], right, k, k + 1)
        elif op in EQUALS and (len(operators) == 1 or right.kind == "number" or right.label == "I"):
            yield fact("=", sides[k], right, k, k + 1)
    reach = next((k for k, op in enumerate(operators) if op not in (*EQUALS, "propto")), len(operators))
    for j in dict.fromkeys([reach, reach - 1, 1]):
        if not 1 <= j <= reach or sides[j].kind == "law":
            continue
        value, is_plain = sides[j], j == reach and reach > 1 and sides[j].kind in ("name", "number")
        is_shared = value.kind == "name" and sides[reach].kind == "number"  # as in x̄ = ȳ = 0
        if "propto" in operators[:j]:
            is_logarithm = sides[0].kind == "call" or letter_of(sides[0].label) in (r"\ell", "l")
            value = operation("add" if is_logarithm else "mul", Expr("constant", data=sides[0]), value)
        if definition := solved(sides[0], value):
            yield fact(":=", *definition, 0, j, 0.6 * is_plain + 0.2 * (j != reach), not (is_plain or is_shared))
        if 1 < j == reach and "propto" not in operators:
            yield fact("=", sides[0], value, 0, j)
    for j in range(1, reach + 1):
        is_lone = operators[j - 1] != "propto" and sides[j].kind in ("name", "apply", "power")
        if is_lone and (definition := solved(sides[j], sides[j - 1])):
            is_new = definition[0].label not in seen and sides[j - 1].kind != "name"
            yield fact(":=", *definition, j - 1, j, 0 if is_new else 1, is_new)
        if j == 1 < reach and is_named_twice(sides) and (definition := solved(sides[1], sides[2])):
            yield fact(":=", *definition, 1, 2)
    if reach and sides[0].kind == "name" and len(terms := list(summands(sides[1]))) > 1:
        (sign, last), rest = terms[-1], [Expr("neg", (term,)) if s > 0 else term for s, term in terms[:-1]]
        if sign > 0 and last.kind == "name" and bare(letter_of(last.label)) in NOISES:
            yield fact(":=", last, operation("add", sides[0], *rest), 0, 1, 0.5, is_fitted(sides[1]))


def is_named_twice(sides: tuple[Expr, ...]) -> bool:
    """Whether a chain starts with two names for one formula, as σ̂² = s² = ... does."""
    named_sides = [(definition := solved(side, ZERO)) and definition[0].kind == "name" for side in sides[:3]]
    return len(sides) > 2 and all(named_sides[:2]) and not named_sides[2] and bool(sides[2].labels)


def is_gathering(name: Expr, value: Expr) -> bool:
    """Whether this only says that y holds the y_i, as every reading takes for granted."""
    is_listed = value.has("matrix", "opaque") or any(p.kind == "big" and p.data[0] == "vector" for p in value.parts)
    return is_listed and loosely(name) <= {*loosely(value), *map(letter_of, loosely(value))}


def is_fitted(e: Expr) -> bool:
    return any(label.startswith(r"\hat") for label in e.labels)
