"""Drawing data that satisfy any givens, for code that works in floating point."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from random import Random
from typing import NamedTuple

import numpy as np

from derivations.errors import InputError
from derivations.instances import Instance, NoValueError
from derivations.instances.budget import Budget
from derivations.instances.building import Builder
from derivations.instances.checking import conditions
from derivations.instances.evaluation import Valuation
from derivations.instances.matrices import Matrix
from derivations.instances.problem import InstanceProblem
from derivations.instances.sizes import SizeChooser
from derivations.terms import Context, Relation, Term, build, subterms
from derivations.testing.sensitivity import Point

#: Small integers; integers that hide no factor, being never 0 or ±1; tenths; and positive integers.
STYLES = ("small", "generic", "fine", "positive")
WELL_CONDITIONED = 1e4  # the most for a matrix that is inverted, such as XᵀX
ATTEMPTS, PATIENCE = 12, 200  # at a well-conditioned instance, and at any
STEPS = 40_000  # of exact arithmetic, for one attempt


class Wish(NamedTuple):
    """What is asked of an instance. The givens may overrule it."""

    sizes: dict[str, int]
    slack: int  # how far a size exceeds those that it must exceed
    style: str
    seed: int


class Drawer:
    """Builds instances of a context in which all of the terms have a value."""

    def __init__(self, context: Context, terms: Sequence[Term] = (), hard: bool = False) -> None:
        self.context, self.terms, self.hard = context, terms, hard
        whole = build.add(build.num(0), *(build.norm(term) for term in terms))
        self.problem = InstanceProblem(context, Relation("=", whole, whole))
        self.conditions = list(conditions(self.problem))
        try:
            self.chooser = SizeChooser(self.problem, self.conditions, Budget(10**12))
        except NoValueError as error:
            raise InputError(f"the givens pass the limit on {error}") from None
        self.inverted = [t.args[0] for t in subterms(*terms) if _inverts(t) and not t.args[0].is_scalar]

    def draw(self, wish: Wish) -> Point:
        """The first instance that is well conditioned, or else the best of a few."""
        rng = Random(wish.seed)
        found: list[tuple[float, Point]] = []
        for point in self._attempts(wish, rng):
            if self.hard:
                return self.point(_hardened(point.instance, rng)) or point
            found.append((self.condition(point), point))
            if found[-1][0] <= WELL_CONDITIONED or len(found) == ATTEMPTS:
                break
        if not found:
            raise InputError(
                "no data were found that satisfy the givens and give the formula a value, within the limit on exact "
                "arithmetic; leave large sizes as letters"
            )
        return min(found, key=lambda pair: pair[0])[1]

    def _attempts(self, wish: Wish, rng: Random) -> Iterator[Point]:
        builder = Builder(self.problem, self.conditions, rng, Budget())
        for attempt in range(PATIENCE):
            builder.budget = Budget(STEPS * (1 + attempt // 10))
            if attempt < 2:
                sizes, style = self.chooser.near(wish.sizes, wish.slack), wish.style
            else:
                sizes, style = self.chooser.drawn(rng, 2 - attempt // 50, 4), rng.choice((wish.style, *STYLES))
            with suppress(NoValueError):
                scope = None if sizes is None else builder.build(sizes, style, self.hard and rng.random() < 0.2)
                if scope and (point := self._valued(scope)):
                    yield point

    def point(self, instance: Instance) -> Point | None:
        """The point of an instance, if it satisfies the givens and gives every term a value."""
        scope = Valuation(instance, self.context, Budget(10 * STEPS))
        with suppress(NoValueError):
            if all(condition.holds(scope) for condition in self.conditions):
                return self._valued(scope)
        return None

    def _valued(self, scope: Valuation) -> Point | None:
        for term in self.terms:  # within the scope's own budget
            if not [scope.value(term, at) for at in scope.places(term)]:
                return None
        point = Point(self.context, scope.instance, scope)
        return point if all(np.isfinite(point.exact(term)).all() for term in self.terms) else None

    def condition(self, point: Point) -> float:
        """The largest condition number of a matrix that is inverted."""
        worst = 1.0
        for term in self.inverted:
            with suppress(NoValueError), np.errstate(all="ignore"):
                worst = max(worst, *np.nan_to_num(np.linalg.cond(point.exact(term)), nan=np.inf))
        return worst


def _inverts(term: Term) -> bool:
    negative = term.op == "power" and term.args[1].op == "num" and term.args[1].data < 0
    return negative or term.op in ("inv", "pinv", "det")


def _hardened(instance: Instance, rng: Random) -> Instance:
    """Make one value awkward: a column nearly a copy of another, far from 0, or on another scale."""
    if not instance.values:
        return instance
    [label] = rng.choices(list(instance.values), [len(value) * len(value[0]) for value in instance.values.values()])
    value: Matrix = instance.values[label]
    large = Fraction(2 ** rng.randint(12, 24))
    kinds = [lambda row: row[-1] + large, lambda row: row[-1] * large, lambda row: row[-1] / large]
    kinds += [lambda row: row[0] + row[-1] / large] * 3 * (len(value[0]) > 1)
    last = rng.choice(kinds)
    return replace(instance, values={**instance.values, label: [[*row[:-1], last(row)] for row in value]})
