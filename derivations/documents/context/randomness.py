"""What is random at one step, and which of the page's laws and moments still stand there."""

from __future__ import annotations

from functools import cached_property

from derivations.documents.context.expressions import (
    TWO,
    ZERO,
    Expr,
    call,
    letter_of,
    named,
)
from derivations.documents.context.facts import Fact, loosely
from derivations.documents.context.kinds import Kinds
from derivations.documents.context.surroundings import once, source

MAX_NORMALS = 12


class Randomness(Kinds):
    @once
    def laws(self, stem: str) -> list[Fact]:
        found = self._unretracted(stem, self.live(self.facts.laws.get(loosely(named(stem)), []), ahead=True))
        if self.is_noise(stem) and found and self.is_premise(found[0]) and self.is_near(source(found[0]), 1):
            return [fact for fact in found if fact.statement is found[0].statement or not fact.steps]
        return found

    @once
    def retractions(self, stem: str) -> list[Fact]:
        """What has lately been said against the usual moments of these errors."""
        found = self.around(self.facts.retractions.get(stem, []), source) if self.is_noise(stem) else []
        return [f for f in found if source(f).number < self.here.number and self.is_at_hand(source(f))]

    def _unretracted(self, stem: str, facts: list[Fact]) -> list[Fact]:
        since = max((source(fact).number for fact in self.retractions(stem)), default=-1)
        return [fact for fact in facts if source(fact).number >= since or not fact.steps]

    @cached_property
    def normals(self) -> list[Fact]:
        """The normal laws that were stated last."""
        return self.live(self.facts.normals)[:MAX_NORMALS]

    @cached_property
    def normals_about(self) -> list[Fact]:
        """The normal laws beside the step, which may follow the formulas for their parameters."""
        near = (f for f in self.around(self.facts.normals, source) if source(f) is not self.here)
        ahead = [f for f in near if 0 < source(f).number - self.here.number < 14 and self.is_near(source(f), 3)]
        return [*(f for f in self.normals[:3] if self.is_near(source(f), 3)), *ahead[:1]]

    def blocks(self, e: Expr) -> tuple[Expr, ...]:
        """The blocks of a matrix that is written out here, or in a definition of this symbol."""
        e = e.args[0] if e.kind == "transpose" and e.args[0].kind == "matrix" else e
        stated = self.live(self.facts.definitions.get(e.label, []), ahead=True) if e.kind == "name" else []
        found = (e.args[-1] if e.kind == "relation" else e, *(fact.right for fact in stated))
        return next((each.args for each in found if each.kind == "matrix"), ())

    @once
    def moments(self, stem: str) -> list[Fact]:
        """The stated moments in which this symbol takes part. Results are left out: they follow from the rest."""
        found = [fact for fact in self.live(self.facts.moments.get(stem, []), ahead=True) if self.is_premise(fact)]
        found, traits, subject = self._unretracted(stem, found), self.traits(stem), named(stem)
        for name, trait in (("mean", "mean"), ("var", "variance")):
            found += [Fact("=", call(name, subject), self.formula(k)) for k in traits.get(trait, ())]
        precisions = (Expr("inv", (self.formula(k),)) for k in traits.get("precision", ()))
        return found + [Fact("=", call("var", subject), variance) for variance in precisions]

    def noise(self) -> tuple[Expr | None, Expr | None]:
        """The mean and the variance that errors have by custom, unless the words take them away."""
        is_marked = r"\sigma_0" in self.own and r"\sigma" not in self.own and not self.says("null", 1)  # the true value
        against = {fact.note for stem in {self.setting.e, r"\varepsilon"} for fact in self.retractions(stem)}
        variance = (
            None if against or self.says("unequal", 1) else Expr("power", (named(r"\sigma" + "_0" * is_marked), TWO))
        )
        return (None, None) if "mean" in against or self.says("endogenous") else (ZERO, variance)

    @cached_property
    def is_design_random(self) -> bool:
        return self.says("endogenous", 1) or self.says("unconditional", paragraphs=0)

    def is_random(self, stem: str) -> bool:
        traits = self.traits(stem)
        if traits.keys() & {"random", "draws", "fixed"}:
            return bool(traits.keys() & {"random", "draws"})
        if stem == self.setting.x and self.says("unconditional", paragraphs=0):
            return True
        is_averaged = any(
            self.distance(statement) < 0.7
            for statement in self.recent(self.facts.averaged.get(stem, []), lambda each: each)
        )
        has_law = any(law.left.stems == {stem} or stem in "yY" for law in self.laws(stem))
        is_usual = letter_of(stem) in "yY" or self.is_noise(stem) or stem.startswith(r"\hat")
        return is_averaged or has_law or is_usual
