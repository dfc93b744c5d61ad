"""Whether one step is the odd one out: its units, or its sizes, clash with those that the formulas round it share."""

from __future__ import annotations

import re
from collections.abc import Container, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple, Protocol

from derivations.documents.balances.linear import Balance, Form, Link, Solution
from derivations.documents.context.customs import NOISES, formula
from derivations.documents.context.definitions import Definitions
from derivations.documents.context.expressions import ZERO, Expr, bare, letter_of, summands
from derivations.documents.context.facts import Fact, is_density, is_fitted, target
from derivations.documents.context.page import Statement

MAX_GROUNDS = 2  # with more formulas, a clash is more often a letter in two uses
MAX_LINKS, MAX_BALANCES = 16, 100  # of one statement, and of one link
BEFORE, JUST_BEFORE = 30, 4  # statements
_OF_ESTIMATE = re.compile(r"[_^]\{(?i:MLE?|MAP|[OGW]?LS|ridge|lasso|IV)\}|\\hat ?")


class Calculus(Protocol):
    ahead: int  # how many later statements may show that a letter has a new meaning

    def applies(self) -> bool: ...

    def balances(self, link: Link) -> Sequence[Balance]: ...

    def stated(self) -> Iterable[Form]: ...

    def is_broken(self, balance: Balance, before: Solution, after: Solution, usual: Sequence[Link]) -> bool: ...


class Walk(Protocol):
    """It notes what must agree in the formulas that it is shown."""

    balances: list[Balance]

    def law(self, subject: Expr, law: Expr) -> None: ...

    def same(self, terms: Iterable[Expr]) -> object: ...


def balances_in(link: Link, walk: Walk, tying: Container[str]) -> tuple[Balance, ...]:
    """Those inside each side, and those between the sides if one is a law or the relation is `tying`."""
    op, left, right = link
    if right.kind == "law" and left.kind != "law":
        walk.law(target(left), right)
    elif op in tying:
        walk.same((left, right))
    else:
        walk.same((left,)), walk.same((right,))
    return tuple(walk.balances)


class Clash(NamedTuple):
    balance: Balance
    grounds: tuple[Link, ...]  # the other formulas of the page that it takes
    is_firm: bool


@lru_cache(maxsize=4096)
def parameter(label: str) -> str:
    """Without the hats and the words that mark an estimate, which has the unit and the shape of what it estimates."""
    return _OF_ESTIMATE.sub("", bare(label))


def is_model(passage: Definitions) -> bool:
    """Whether the step ends in an error term, or gives a law to a symbol with no formula. Then it starts afresh."""
    step, subject = passage.step, target(passage.step.left)
    if step.right.kind == "law":
        is_lone = subject.kind == "name" and not is_density(step.left) and not is_fitted(subject)
        return not step.k and is_lone and not any(fact.statement for fact in passage.definitions(subject.label))
    last = list(summands(step.right))[-1][1]
    last = last.args[1] if last.kind == "mul" and len(last.args) == 2 and last.args[0].label == r"\sigma" else last
    has_error = step.right.kind == "add" and last.kind == "name" and letter_of(last.label) in NOISES
    return not step.k and has_error and not is_fitted(last)


class Vote:
    """A clash stands only if the other formulas near the step, all together, have none like it."""

    def __init__(self, passage: Definitions, calculus: Calculus) -> None:
        self.passage, self.calculus, step = passage, calculus, passage.step
        old = calculus.balances(Link("", step.left, ZERO)) if step.k else ()
        own = [each for each in calculus.balances(Link(step.op, step.left, step.right)) if each not in old]
        self.own = [each for each in own if not each.is_pure or len(each.gap) > 1]
        self.fixed = [*calculus.stated(), *(each.gap for each in own if each not in self.own)]  # as in 1 - p
        self.usual: list[Link] = []
        self.is_defining = not step.k and passage.here.lead == "define"

    def clash(self) -> Clash | None:
        if not 0 < len(self.own) <= MAX_BALANCES or not self.calculus.applies():
            return None
        chain, meant = self._links(self.passage.here, self.passage.step.k), self._meant()
        near, before, after = self._around()
        tiers = chain, [*chain, *meant], [*chain, *meant, *near], [*chain, *meant, *before]
        if not self._fault(tiers[-1]) or not (self._fault(chain, False) or self._fault([*tiers[-1], *after])):
            return None
        tier, grounds = next((k, list(dict.fromkeys(links))) for k, links in enumerate(tiers) if self._fault(links))
        for link in grounds[::-1]:
            rest = [other for other in grounds if other != link]
            grounds = rest if self._fault(rest) else grounds
        fault = self._fault(grounds)
        assert fault
        limits = (0, 0, 0, 0) if self.is_defining else (MAX_GROUNDS, MAX_GROUNDS, bool(self.calculus.ahead), 0)
        return Clash(fault, tuple(grounds), len(grounds) <= limits[tier])

    def _around(self) -> Iterator[list[Link]]:
        """The links just before the step, all that are still at hand, and those after it."""
        passage, here, statements = self.passage, self.passage.here, self.passage.facts.statements
        earlier = list(filter(passage.is_at_hand, statements[max(0, here.number - BEFORE) : here.number][::-1]))
        later = statements[here.number + 1 : here.number + 1 + self.calculus.ahead]
        for some in (earlier[:JUST_BEFORE], earlier, [each for each in later if each.section - here.section < 2]):
            yield [link for each in some for link in self._links(each, len(each.operators))]

    def _fault(self, links: Iterable[Link], has_customs: bool = True) -> Balance | None:
        """The first balance of the step that these formulas leave no room for."""
        usual = self.usual if has_customs else []
        found = map(self.calculus.balances, dict.fromkeys((*links, *usual)))
        gaps = (each.gap for balances in found for each in balances[:MAX_BALANCES])
        before = Solution().meeting((*gaps, *self.fixed))
        for balance in self.own:
            if self.calculus.is_broken(balance, before, after := before.meeting([balance.gap]), usual):
                return balance
            before = after
        return None

    def _links(self, statement: Statement, end: int) -> list[Link]:
        """The last few before this one. A statement that holds a mistake has none."""
        sides, places = statement.sides, range(max(0, end - MAX_LINKS), end)
        judged = (statement.first + k for k in places if statement.first + k < self.passage.step.number)
        if any(self.passage.standing.get(number) == "mistake" for number in judged):
            return []
        links = [Link(statement.operators[k], sides[k], sides[k + 1]) for k in places]
        return links if statement.operators else [Link("", sides[0], ZERO)]

    def _meant(self) -> list[Link]:
        """The page's definitions and laws of the step's symbols, and of theirs. Customs are set apart, as `usual`."""
        passage, setting = self.passage, self.passage.setting
        found: list[Link] = []
        labels, seen = passage.own, set[str]()
        for _ in range(3):
            facts = [fact for label in sorted(labels - seen) for fact in self._facts(label)]
            for fact in facts:
                (found if fact.statement else self.usual).append(Link(fact.op, fact.left, fact.right))
            seen, labels = seen | labels, frozenset().union(*(fact.right.labels for fact in facts))
        letters = {letter_of(label).lower() for label in passage.own}
        is_shown = not letters.isdisjoint(letter_of(x).lower() for x in (setting.y, setting.b, setting.e))
        is_stated = passage.facts.has_line if setting.is_line else passage.facts.has_regression
        is_shown &= bool(passage.step.k) or passage.step.left.label.partition("_{#")[0] != setting.y  # a new model
        is_stated &= setting.y in ("y", "Y", "t") and not self.is_defining
        if is_shown and is_stated and not passage.says("nonlinear", 1):
            model = "<y> = <a> + <b> <x> + <e>" if setting.is_line else "<y> = <X> <b> + <e>"
            self.usual += [Link(*formula(setting.filled(text))) for text in (model, r"\sigma = <e>")]
        return found

    def _facts(self, label: str) -> Iterator[Fact]:
        passage, stem, here = self.passage, label.partition("_{#")[0], self.passage.here
        defaults = [fact for fact in passage.definitions(label) if fact.is_default]
        stated = [fact for fact in defaults if fact.statement]
        usual = [fact for fact in defaults if len(label) > 1 and fact.left.kind == "name"]
        is_subject = not passage.step.k and passage.step.left.label == label
        usual = [fact for fact in usual if fact.right.has_moments or not (is_subject and self.is_defining)]
        is_anew = is_subject and not (here.follows or here.lead == "result")
        for fact in (*(stated or usual)[:1], *passage.laws(stem)[:1], *passage.moments(stem)[:2]):
            if not fact.statement or (passage.distance(fact.statement) <= 0.7 and not is_anew):
                yield fact
