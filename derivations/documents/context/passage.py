"""What one step may lean on: the facts near it that still stand, and the customs that the page has not withdrawn."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from dataclasses import replace
from functools import cached_property

from derivations.documents.balances import flaws
from derivations.documents.context import customs
from derivations.documents.context.customs import formula
from derivations.documents.context.definitions import Definitions
from derivations.documents.context.expressions import (
    ZERO,
    Expr,
    is_capital,
    letter_of,
    named,
    substituted,
)
from derivations.documents.context.facts import Fact, Facts, loosely, solved
from derivations.documents.context.page import Link, Page
from derivations.documents.context.surroundings import AT_HAND, History, Standing, once, source

__all__ = ["NULLS", "Passage", "Standing"]
MAX_EQUATIONS = 5
NULLS = ("the null hypothesis holds", "the means are equal")


class Passage(Definitions):
    def __init__(self, page: Page, facts: Facts, step: Link, history: History, is_narrow: bool = False) -> None:
        super().__init__(page, facts, step, history, is_narrow)
        self.options: dict[Hashable, list[tuple[Fact, Expr]]] = {}  # the definitions that fit each use of a symbol

    @cached_property
    def narrowed(self) -> Passage:
        """A long page gives one letter many meanings. This has only the recent ones, and custom for the rest."""
        return Passage(self.page, self.facts, self.step, self.history, True)

    @cached_property
    def flaw(self) -> flaws.Flaw | None:
        return flaws.flaw(self)

    @once
    def conditions(self, stem: str) -> tuple[Fact, ...]:
        """What the page says of this symbol alone."""
        stated = self.live(self.facts.conditions.get(stem, []), ahead=True)
        kept = [f for f in stated if f.statement and self.distance(f.statement) < 1 and self.is_premise(f)]
        kept = [
            f
            for f in kept
            if not (f.op == "=" and (f.right.has("matrix") or (f.left.kind == "name" and f.right.has("number"))))
        ]
        is_design = stem == self.setting.x  # what is said of a design alone is a special case
        special = [replace(f, is_firm=False) for f in kept if f.statement and self.is_near(f.statement, 4)]
        found = [*(f for f in kept if not f.steps), *(f for f in (special if is_design else kept) if f.steps)][:3]
        traits = list(self.traits(stem).keys() & customs.PROPERTIES.keys())
        usual = customs.LETTERS | (customs.FACTORS if self.says("factors", 2) else {})
        guessed = [usual[letter_of(stem)]] if letter_of(stem) in usual and stem[0] != "K" * (stem != "K") else []
        guessed += ["symmetric"] * (stem in self.facts.covariances and stem != "I")
        guessed = [] if {"projection", "idempotent"} & {*traits} else guessed  # it is then no orthogonal factor
        unlikely = {"symmetric", "idempotent"} if is_design and self.facts.settings else set()  # said of XᵀX
        for trait in sorted({*traits, *guessed} - unlikely) if is_capital(stem) else ():
            for op, *sides in map(formula, customs.PROPERTIES[trait]):
                left, right = (substituted(side, {named("Z"): named(stem)}) for side in sides)
                found.append(Fact(op, left, right, note=f"`{stem}` is {trait}", is_firm=trait in traits))
        return tuple(found)

    @cached_property
    def equations(self) -> tuple[Fact, ...]:
        """Equations that the step may follow from, the likeliest first."""
        own = loosely(self.step.left, self.step.right)
        letters = {letter_of(stem) for stem in own}
        found: dict[tuple[Expr, Expr], Fact] = {}
        for fact in self._equations():
            assert fact.statement
            shared = letters & {letter_of(stem) for stem in loosely(fact.left, fact.right)}
            is_idle = all(self.standing.get(number) == "identity" for number in fact.steps) and bool(fact.steps)
            defined = solved(fact.left, fact.right)
            is_defining = defined and defined[0].label and fact.right.kind != "number" and fact.right.label != "I"
            is_defining = is_defining or any(side.has("optimum", "opaque") for side in (fact.left, fact.right))
            is_related = len(shared) >= min(2, len(letters)) or self.is_near(fact.statement, 1)
            is_related &= self.has_moments or not (fact.left.has_moments or fact.right.has_moments)
            labels = fact.left.labels | fact.right.labels  # in the normal equations, β is not the β of the model
            is_related &= not (self._has_noise and fact.right == ZERO and {self.setting.y, self.setting.b} <= labels)
            is_idle = is_idle or (fact.right != ZERO and fact.statement.sides[0] != fact.left and self.is_shaky(fact))
            if is_related and not is_idle and not is_defining and self.distance(fact.statement) < 0.8:
                found.setdefault((fact.left, fact.right), fact)
        ranked = list(found.values())  # the latest, and then those in the step's own symbols
        ranked[1:] = sorted(ranked[1:], key=lambda fact: not loosely(fact.left, fact.right) <= own)[: MAX_EQUATIONS - 1]
        return (*(replace(fact, cost=0.5 + 0.4 * k) for k, fact in enumerate(ranked)), *self._hedges())

    @cached_property
    def given_equations(self) -> list[Fact]:
        return [fact for fact in self.live(self.facts.equations) if not fact.steps and fact.left.kind != "power"]

    def _equations(self) -> Iterator[Fact]:
        """With each derivative that is worked out comes the equation that sets it to 0."""
        is_solving = self.step.k == 0 or self.step.right == ZERO
        is_solving &= not self.step.left.has("derivative") and not self.has_moments
        for fact in self.live(self.facts.equations):
            if fact.left.has("derivative") and fact.right != ZERO:
                if is_solving:
                    yield replace(fact, left=fact.right, right=ZERO, note="the derivative is 0")
            elif fact.steps:
                yield fact

    def _hedges(self) -> Iterator[Fact]:
        if self.has_moments and ("H_0" in self.own or self.says("null", paragraphs=2)):
            letter = self.setting.b.partition("_")[0]
            keys = letter, letter + "_{#}"
            stated = (f for key in keys for f in self.around(self.facts.definitions.get(key, []), source))
            nulls = [f for f in stated if source(f).lead == "if" and f.right.kind == "name" and self._is_before(f)]
            yield from (replace(f, op="=", cost=0.4, note=NULLS[0]) for f in nulls[-1:])
        if self.group_sizes and self.has_moments and self.says("null"):
            yield Fact(*formula(r"\mu_i = \mu_0"), cost=0.5, note=NULLS[1])
        for mood, note, *forms in customs.HEDGES:
            if mood == "intercept":
                is_said = self.says(mood, 99) and not self.says("origin", 1)
            else:
                is_said = self.says(mood, paragraphs=3) and (mood != "null" or self.has_moments)
            for setting in self.settings[:1] if is_said else ():
                if form := forms[setting.is_line]:
                    yield Fact(*formula(setting.filled(form)), cost=1.5, note=note)

    def _is_before(self, fact: Fact) -> bool:
        return 0 < self.here.number - source(fact).number <= 2 * AT_HAND
