"""What stands round one step: which facts are still live, what the words say, and which regression it is in."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property, partial
from typing import Concatenate, Literal, ParamSpec, TypeVar, cast

from derivations.documents.context.customs import Regression
from derivations.documents.context.expressions import (
    TWO,
    ZERO,
    Expr,
    bare,
    letter_of,
    named,
)
from derivations.documents.context.facts import Fact, Facts
from derivations.documents.context.page import Link, Page, Statement
from derivations.documents.context.prose import Traits

# How a judged step stands. An `identity` needs no fact; a `custom` holds by custom alone; a `departure` is a premise
# that goes against custom; what is `open` was not settled, and a `mistake` is refuted or queried.
Standing = Literal["premise", "departure", "custom", "derived", "identity", "open", "mistake"]
MEMORY = 60  # how many statements on one symbol are looked at, on each side of a step
AT_HAND, IN_SECTION = 12, 40  # for how many statements a fact stays in a reader's mind: anywhere, and in its section
_RANKS = {"premise": 0, "departure": 0, "custom": 0, "open": 0.3, "derived": 1, "identity": 1}
_OF_A_LINE = ("_0", "_1", "xx}", "xy}", "XX", "XY", "SSX", r"\bar x", r"\bar X")  # how the names of a straight line end
S = TypeVar("S")
T = TypeVar("T")
P = ParamSpec("P")


def once(method: Callable[Concatenate[S, P], T]) -> cached_property[Callable[P, T]]:
    """Each object remembers what this method answered. One that is never asked pays nothing."""
    return cached_property(lambda self: cast("Callable[P, T]", cache(partial(method, self))))


def source(fact: Fact) -> Statement:
    assert fact.statement
    return fact.statement


@dataclass
class History:
    """What has become of the steps so far."""

    standing: dict[int, Standing] = field(default_factory=dict)
    uses: dict[Statement, Statement] = field(default_factory=dict)  # where a proof last took each for granted


class Surroundings:
    """If it `is_narrow`, it has forgotten the shapes and results that are no longer at hand, and the old meanings of
    a symbol that has had several. A symbol's only premise, and what the words said, are never forgotten."""

    def __init__(self, page: Page, facts: Facts, step: Link, history: History, is_narrow: bool = False) -> None:
        self.page, self.facts, self.step, self.here, self.is_narrow = page, facts, step, step.statement, is_narrow
        self.history, self.standing = history, history.standing
        self.own = step.left.labels | step.right.labels
        self.stems = step.left.stems | step.right.stems
        self.has_moments = step.left.has_moments or step.right.has_moments

    def around(self, items: Sequence[T], place: Callable[[T], Statement]) -> list[T]:
        """Of a list in the order of the page, the givens and those near the step. So a long page costs no more."""
        givens, k = (bisect_left(items, n, key=lambda item: place(item).number) for n in (0, self.here.number))
        return [*items[:givens], *items[max(givens, k - MEMORY) : k + MEMORY]]

    def recent(self, items: Sequence[T], place: Callable[[T], Statement]) -> list[T]:
        return [item for item in self.around(items, place) if not self.is_narrow or self.is_at_hand(place(item))]

    def is_at_hand(self, statement: Statement) -> bool:
        """Whether it was stated, or used in a proof, a short while ago."""
        latest = self.history.uses.get(statement, statement)
        reach = IN_SECTION if latest.section == self.here.section else AT_HAND
        return statement.number < 0 or -AT_HAND <= self.here.number - latest.number <= reach

    def was_just_used(self, statement: Statement) -> bool:
        """Whether the proof of the statement before this one took it for granted."""
        return self.history.uses.get(statement, self.here).number == self.here.number - 1

    @cached_property
    def forgets(self) -> bool:
        return not self.is_at_hand(self.facts.statements[0])

    def distance(self, statement: Statement) -> float:
        if statement.number < 0:  # a given
            return 0
        sections, formulas = abs(self.here.section - statement.section), abs(self.here.number - statement.number)
        return min(sections, 3) * 0.3 + min(formulas, 200) / 400

    def is_near(self, statement: Statement, paragraphs: int) -> bool:
        is_within = abs(self.here.paragraph - statement.paragraph) <= paragraphs
        return statement.number < 0 or (statement.section == self.here.section and is_within)

    def _is_explained(self, fact: Fact) -> bool:
        """Whether a later statement says what the symbols of this one are, as in "where w = ..."."""
        statement, label = source(fact), fact.left.label
        is_clause = statement.lead in ("where", "define") or not (statement.is_display or statement.lead)
        is_new = fact.op == ":=" and label in self.step.right.labels and not self.is_met(label)
        is_new &= not statement.follows and statement.lead != "result" and label not in self.setting
        is_soon = statement.number <= self.here.number + 14
        if not self.step.k and self.step.left.kind == "name" and self.step.left.label in fact.right.labels:
            return False  # it rests on the step, and not the step on it
        return is_soon and ((is_clause and self.is_near(statement, 1)) or (is_new and self.is_near(statement, 3)))

    def live(self, facts: Sequence[Fact], ahead: bool = False) -> list[Fact]:
        """Those that come before the step and still stand: the givens, and then the nearest first."""
        found = [fact for fact in self.around(facts, source) if self._is_live(fact, ahead)]
        if self.is_narrow:
            premises = {(fact.left, source(fact)) for fact in found if self.is_premise(fact)}
            versions = Counter(left for left, _ in premises)
            found = [f for f in found if self.is_at_hand(source(f)) or (self.is_premise(f) and versions[f.left] == 1)]
        return [*(f for f in reversed(found) if not f.steps), *(f for f in reversed(found) if f.steps)]

    def _is_live(self, fact: Fact, ahead: bool) -> bool:
        statement = source(fact)
        if not fact.steps:
            return statement.directives.given[0] in self.here.directives.stated
        if any(self.standing.get(number) == "mistake" for number in fact.steps):
            return False
        if fact.steps[-1] >= self.step.number:
            return ahead and statement is not self.here and self._is_explained(fact)
        is_case = statement.lead == "if" and not (statement.is_display and fact.op == ":=")
        is_example = fact.op == ":=" and not fact.right.labels
        return self.is_near(statement, 4) or not (is_case or is_example)

    def rank(self, fact: Fact) -> float:
        """0 for a premise, and 1 for what follows from premises."""
        return _RANKS[self.standing.get(fact.steps[0], "premise")] if fact.steps else 0

    def is_shaky(self, fact: Fact) -> bool:
        """Whether it takes the word of a link in a chain that was not settled, and is no mere property."""
        inner = (number for number in fact.steps if fact.statement and number > fact.statement.first)
        return fact.right.label != "I" and any(self.standing.get(number) == "open" for number in inner)

    def is_superseded(self, fact: Fact) -> bool:
        """Whether the page has since given the subject of this definition another meaning."""
        since = self.page.steps[max(fact.steps[-1] + 1, self.step.number - MEMORY) : self.step.number]
        anew = (step for step in since if not step.k and step.left == fact.left and step.statement is not self.here)
        return any(self.standing.get(step.number) in ("premise", "departure") for step in anew)

    def is_premise(self, fact: Fact) -> bool:
        return self.rank(fact) < 1

    @cached_property
    def record(self) -> tuple[Standing, ...]:
        """How the last four steps stand, the latest first. Those of another section count as premises."""
        steps = self.page.steps[max(0, self.step.number - 4) : self.step.number][::-1]
        found = [self.standing.get(s.number, "premise") for s in steps if s.statement.section == self.here.section]
        return (*found, "premise", "premise", "premise", "premise")[:4]

    def is_met(self, label: str) -> bool:
        """Whether a relation before this statement has the symbol."""
        return self.facts.first_seen.get(label, self.here.number) < self.here.number

    @cached_property
    def is_pi_a_number(self) -> bool:
        """On a page where π is a probability, it is the number only beside a 2."""
        products = (part.args for side in self.here.sides for part in side.parts if part.kind == "mul")
        return not self.facts.is_pi_a_chance or any(factors[:2] == (TWO, named(r"\pi")) for factors in products)

    def is_repeated(self, e: Expr) -> bool:
        return self.facts.written[e] > 1

    def is_used(self, label: str) -> bool:
        return label in self.facts.first_seen

    # ---- Words

    def says(self, mood: str, sections: int = 0, paragraphs: int | None = None) -> bool:
        """Whether the page has had this mood within so many sections, and paragraphs. If no paragraphs are counted,
        the next one may have it too."""
        places = self.page.moods.get(mood, [])
        latest = bisect_left(places, (self.here.paragraph + 1 + (paragraphs is None), 0))
        return any(
            0 <= self.here.section - section <= sections
            and (paragraphs is None or self.here.paragraph - p <= paragraphs)
            for p, section in places[max(0, latest - MEMORY) : latest]
        )

    @once
    def traits(self, stem: str) -> Traits:
        said: Traits = {}
        for statement in self.around(self.facts.described.get(stem, []), lambda statement: statement):
            if statement.paragraph <= self.here.paragraph + 1 and self.here.section - statement.section <= 2:
                said = said | statement.traits
        return said

    def formula(self, number: str) -> Expr:
        return self.facts.statements[int(number)].sides[-1] if number.isdigit() and number != "0" else ZERO

    # ---- The regression

    @cached_property
    def settings(self) -> tuple[Regression, ...]:
        """The nearest regression of each family, in the step's own letters. The one that the step shows comes first."""

        stated, letters = self.recent(self.facts.settings, lambda pair: pair[0]), set(map(bare, self.stems))
        intercepts = {setting.a for _, setting in stated if setting.is_line}

        def remoteness(pair: tuple[Statement, Regression]) -> tuple[bool, bool, int]:
            is_other = pair[1].a == "0" and not letters.isdisjoint(intercepts)
            return is_other, pair[0].number > self.here.number, abs(pair[0].number - self.here.number)

        nearest: dict[bool, Regression] = {}
        for _, setting in sorted(stated, key=remoteness):
            nearest.setdefault(setting.is_line, setting)
        is_line = any(stem.endswith(_OF_A_LINE) for stem in self.stems - {"H_0", "H_1"})
        for family in (is_line, not is_line):
            nearest.setdefault(family, Regression(family, x="x" if family else "X", b=r"\beta" + "_1" * family))
        meant = [f.right for label in self.own for f in self.live(self.facts.definitions.get(label, []))[:1]]
        is_matrical = any(e.has("transpose") for e in (self.step.left, self.step.right, *meant * (not is_line)))
        if is_line or is_matrical:
            nearest = {not is_matrical: nearest[not is_matrical]} | nearest
        return tuple(map(self._as_typed, nearest.values()))

    def _as_typed(self, setting: Regression) -> Regression:
        """Authors pass between y and Y, x and X, and between u and ε."""
        letters = set(map(letter_of, self.stems))
        if setting.y not in letters and setting.y.swapcase() in letters:
            setting = setting._replace(y=setting.y.swapcase())
        if setting.is_line and setting.x not in letters and setting.x.swapcase() in letters:
            setting = setting._replace(x=setting.x.swapcase())
        is_other = r"\varepsilon" in self.stems and setting.e not in self.stems
        errors = (f for key in (setting.e, setting.e + "_{#}") for f in self.live(self.facts.definitions.get(key, [])))
        is_other = is_other and not any(r"\varepsilon" in fact.right.stems for fact in errors)  # as in u = ρx + ε
        return setting._replace(e=r"\varepsilon") if is_other else setting

    @property
    def setting(self) -> Regression:
        return self.settings[0]

    def is_noise(self, stem: str) -> bool:
        return stem.partition("_")[0].partition("^")[0] in self._noises

    @cached_property
    def _noises(self) -> set[str]:
        """The letters of the errors. An e of a regression further off may be a residual here."""
        further = {setting.e for _, setting in self.around(self.facts.settings, lambda pair: pair[0])} - {"e"}
        return {r"\varepsilon", *further, *(setting.e for setting in self.settings)}

    def is_noise_in(self, e: Expr) -> bool:
        return any(map(self.is_noise, e.stems))
