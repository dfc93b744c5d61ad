"""Dimensional analysis. A formula of statistics stays true when the data are measured in other units.

Each symbol has an unknown unit, and a product has a power of each. Terms that are added or equated must have one unit,
and an exponent has none.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from derivations.documents.balances.clashes import balances_in, is_model, parameter
from derivations.documents.balances.linear import Balance, Form, Link, Solution, combined
from derivations.documents.context.definitions import Definitions
from derivations.documents.context.expressions import (
    ONE,
    TWO,
    ZERO,
    Expr,
    constant,
    is_capital,
    letter_of,
    named,
)
from derivations.documents.context.facts import EQUALS, NORMAL, ORDERS, is_density
from derivations.documents.context.habits import FUNCTIONS
from derivations.documents.context.shapes import SCALARS

_POWERS = {"neg": 1, "transpose": 1, "norm": 1, "inv": -1, "pinv": -1, "sqrt": 0.5}
_OF_CALLS = dict.fromkeys(("mean", "sd", "se", "trace", "diag", "bias", "pm", "mp", "itself"), 1)
_OF_CALLS |= {"var": 2, r"\hat var": 2, "corr": 0, "rank": 0}
_PIVOTS = ("chi2", "student", "fisher")
_PURE = frozenset({"n", "N", "I", r"\pi", r"\rho"})
_UNITS = frozenset({"I", "I_{##}", r"\delta_{##}"})
_PLAIN_NUMBERS = (0.5, 1, 2, 4)  # any other may be an example's, and have a unit


def _key(e: Expr) -> str:
    """Symbols that share a unit: y, its entries, its mean and its fit; and X with its rows."""
    name = (e if e.kind == "name" else e.args[0]).data
    is_member = set(name.subscript) <= {"#", "*"} and letter_of(name.stem) not in SCALARS
    key = parameter(name.stem if is_member else name.label).removeprefix(r"\bar").strip()
    return (key.lower() if key in ("X", "Y") else key) + "()" * (e.kind == "apply")


class _Walk:
    def __init__(self) -> None:
        self.balances: list[Balance] = []

    def balance(self, a: Expr, first: Form | None, b: Expr, second: Form | None) -> None:
        if first is not None and second is not None and (gap := combined((1, first), (-1, second))):
            self.balances.append(Balance(a, b, gap, not (first and second)))

    def same(self, terms: Iterable[Expr]) -> Form | None:
        known = [(term, form) for term in terms if (form := self.unit(term)) is not None]
        for term, form in known[1:]:
            self.balance(*known[0], term, form)
        return known[0][1] if known else None

    def product(self, *factors: tuple[float, Expr]) -> Form | None:
        forms = [(times, form) for times, factor in factors if (form := self.unit(factor)) is not None]
        return combined(*forms) if len(forms) == len(factors) else None

    def law(self, subject: Expr, law: Expr) -> None:
        unit, parameters = self.unit(subject), [self.unit(each) for each in law.arguments]
        if law.data[0] in _PIVOTS:
            self.balance(subject, unit, law, {})
        elif law.data == NORMAL:
            self.balance(subject, unit, law.args[0], parameters[0])
            if letter_of(law.args[1].label) not in (r"\sigma", "s"):  # which may be meant as R means it
                self.balance(subject, unit and combined((2, unit)), law.args[1], parameters[1])

    def unit(self, e: Expr) -> Form | None:
        """None if it may have any unit."""
        kind, args = e.kind, e.args
        if kind == "number":
            return {} if e.data in _PLAIN_NUMBERS else None
        if kind == "name":
            return {} if letter_of(e.label) in _PURE else {_key(e): 1}
        if kind in _POWERS:
            return self.product((_POWERS[kind], args[0]))
        if kind == "mul":
            return self.product(*((1, arg) for arg in args))
        if kind in ("div", "derivative"):
            return self.product((1, args[0]), *((-1, below) for below in args[1:]))
        if kind == "add":
            return self.same(args)
        if kind == "power" and (exponent := constant(args[1])) is not None:
            return self.product((float(exponent), args[0]))
        if kind == "call" and e.data == ("cov", 2):
            return self.product(*((1, arg) for arg in e.arguments))
        if kind == "call" and e.data[0] in _OF_CALLS and e.data[1] == 1:
            return self.product((_OF_CALLS[e.data[0]], args[0]))
        if kind == "call" and e.data == ("exp", 1):
            self.balance(args[0], self.unit(args[0]), ONE, {})
            return {}
        if kind == "density" and args[1].kind == "law":
            self.law(*args)
            return None
        inner = [self.unit(arg) for arg in (args if kind != "unclear" else ())]
        if kind == "apply" and not is_density(e) and (e.label in FUNCTIONS or not any(arg.args for arg in e.args)):
            return {_key(e): 1}
        if kind == "optimum" and len(args) == 2:
            return inner[e.data.startswith("arg")]
        is_kept = kind == "sized" or (kind == "big" and e.data[0] != "prod")
        is_kept |= kind == "entry" and bool(args[1].indices)
        is_kept |= kind == "abs" and not any(map(is_capital, e.labels))  # or else it may be a determinant
        return inner[0] if is_kept else None


@lru_cache(maxsize=1 << 14)
def _balances(link: Link) -> tuple[Balance, ...]:
    _, left, right = link
    is_labelled = any(part.kind == "power" and part.args[1] == ONE for part in (*left.parts, *right.parts))
    if is_labelled or left == Expr("power", (named("X"), TWO)):  # x¹ and x² are two regressors; X² is Pearson's
        return ()
    return balances_in(link, _Walk(), (*EQUALS, *ORDERS, "approx"))


class Units:
    """A step breaks them if it leaves some symbol with no unit, and lets the data be rescaled in fewer ways."""

    ahead = 20

    def __init__(self, passage: Definitions) -> None:
        self.passage, setting, step = passage, passage.setting, passage.step
        letters = setting.y, setting.x, setting.e, r"\sigma", "x", "y"
        self.data = [*map(named, letters), *_varying(step.left, step.right)]

    def applies(self) -> bool:
        """A supposition, a model or a value may set the scale, or give letters new meanings."""
        passage, step = self.passage, self.passage.step
        is_value = step.right != ZERO and not (step.left.labels - _UNITS and step.right.labels - _UNITS)
        is_short = len(step.left.parts) + len(step.right.parts) < 5
        is_short |= len(passage.own) < 2 and not passage.has_moments
        is_supposed = not step.k and (passage.here.lead in ("if", "assume") or is_short)
        return not (is_value or is_supposed or is_model(passage))

    def balances(self, link: Link) -> Sequence[Balance]:
        return _balances(link)

    def stated(self) -> Iterable[Form]:
        return ()

    def is_broken(self, balance: Balance, before: Solution, after: Solution, usual: Sequence[Link]) -> bool:
        parts = [part.args[0] if part.kind == "neg" else part for part in (balance.first, balance.second)]
        lone = [part for part in parts if part.kind == "name" and abs(balance.gap.get(_key(part), 0)) == 1]
        is_told = any(not before.of({k: v for k, v in balance.gap.items() if k != _key(term)}) for term in lone)
        is_told &= len(balance.gap) > 1  # as w - p tells that w has no unit
        is_told |= balance.is_pure and ("exp", 1) in (part.data for part in parts)  # and y η - exp(η) that y is a count
        if is_told or after.zeros <= before.zeros:
            return False
        data = [{_key(e): 1.0} for e in (*self.data, *_varying(*(link.right for link in usual)))]
        return after.rank(data) < before.rank(data)


def _varying(*sides: Expr) -> Iterator[Expr]:
    for part in (part for side in sides for part in side.parts):
        if part.is_moment and part.data[0] != "mean":
            yield from (arg for arg in part.arguments if arg.kind == "name")
