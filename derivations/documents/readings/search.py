"""The readings of a goal, cheapest first.

The first takes nothing from the page. Each later one changes one choice of an earlier one, and a choice is tried sooner
if it concerns a symbol that only one side has, since the sides of a true step mostly end with the same symbols.
"""

from __future__ import annotations

import heapq
from collections.abc import Hashable, Iterator, Mapping
from itertools import count
from typing import NamedTuple

from derivations.documents.context.expressions import bare, is_capital
from derivations.documents.context.facts import is_density, loosely
from derivations.documents.context.passage import NULLS, Passage
from derivations.documents.readings.choices import Choices, Met
from derivations.documents.readings.moments import CONSTANTS
from derivations.documents.readings.reading import CONDITIONS, Reading, StepGoal, read
from derivations.documents.readings.sizes import MisfitError, UnreadableError
from derivations.documents.readings.symbols import BAYES, BLOCKS, FROZEN, GENERIC, LAWLESS, SCALARS, UNFOLD, UNHATTED
from derivations.terms import ShapeError

MAX_READINGS, MAX_COST = 24, 4.5
Outcome = Reading | MisfitError | UnreadableError
Picks = Mapping[Hashable, int]
FULLEST: Picks = {UNFOLD: 1, CONDITIONS: 1}
_OF_SHAPES = (
    "kind",
    "sizes",
    "across",
    "upright",
    "unclear",
    "broadcast",
    "layout",
    "split",
    "squared length",
    "unit matrix",
)


class Attempt(NamedTuple):
    picks: Picks
    cost: float
    outcome: Outcome


def _kind(choice: Hashable) -> Hashable:
    """A choice is named by its kind, or by a pair of its kind and what it is about."""
    return choice[0] if isinstance(choice, tuple) else choice


def attempt(passage: Passage, goal: StepGoal, choices: Choices) -> Outcome:
    try:
        return read(passage, goal, choices)
    except (MisfitError, UnreadableError) as failure:
        failure.__context__ = None  # which would keep the whole reader alive
        return failure.with_traceback(None)
    except ShapeError as error:  # met only once the sizes were settled
        return MisfitError(str(error))


def _leaps(passage: Passage, goal: StepGoal) -> Iterator[tuple[Picks, float]]:
    """Choices that change a whole reading."""
    yield FULLEST, 0.1
    yield {CONDITIONS: 1}, 0.7
    parts = [*goal.left.parts, *goal.right.parts]
    labels = goal.left.labels | goal.right.labels
    if not any(part.kind in ("transpose", "norm") or part.bold for part in parts):
        yield {SCALARS: 1}, 0.6
    if any(part.is_moment for part in parts) and any(
        p.kind == "big" for side in passage.here.sides for p in side.parts
    ):
        yield {"sample": 1, UNFOLD: 1, CONDITIONS: 1}, 1.0
    moments = [{part for part in side.parts if part.is_moment} for side in (goal.left, goal.right)]
    for fact in (
        [f for f in passage.equations if f.left.has_moments or f.right.has_moments][:1]
        if any(moments) and goal.may_assume
        else ()
    ):
        yield {FROZEN: 1, ("assume", fact): 1}, fact.cost
    if any(part.data[0] != "mean" for part in moments[1]):  # a rule for variances holds under any law
        yield {LAWLESS: 1}, 0.5
    if moments[0] & moments[1] or (any(moments) and not all(moments) and passage.step.k == 0):
        yield {FROZEN: 1}, 0.8
    if any(
        part.kind == "transpose" and part.args[0].indices and is_capital(part.args[0].label or "x") for part in parts
    ):
        yield {BLOCKS: 1}, 0.5
    densities = [part.label for part in parts if is_density(part)]
    if len(densities) > 2 and not any(label[-1].isdigit() for label in densities):  # p_0 and p_1 have no one joint
        yield {BAYES: 1, UNFOLD: 1}, 0.2
    for fact in (fact for fact in passage.equations if goal.op == "~" and fact.note in NULLS):
        yield {**FULLEST, ("assume", fact): 1}, fact.cost / 10
    members = {part for part in parts if part.kind == "name" and part.indices}
    is_one = len({*goal.left.indices, *goal.right.indices}) <= 1 or (passage.has_moments and len(members) == 1)
    if is_one and not any(part.kind == "big" for part in parts):
        is_apart = all(passage.kinds(label[:-4])[0] in ("scalar", "soft") for label in labels if label[:-4] in labels)
        if is_apart:
            yield {GENERIC: 1, UNFOLD: 1, CONDITIONS: 1}, 0.9 if goal.left.indices or goal.right.indices else 1.8
    is_solved = not (passage.has_moments or any(label != bare(label) in labels for label in labels))
    for fact in [f for f in passage.equations if f.steps][:2] if is_solved and goal.may_assume else ():
        hats = [
            {label for label in side if label != bare(label)} for side in (labels, fact.left.labels | fact.right.labels)
        ]
        if hats[0] != hats[1]:
            yield {UNHATTED: 1, ("assume", fact): 1}, fact.cost + 0.3


def readings(passage: Passage, goal: StepGoal, limit: int = MAX_READINGS) -> Iterator[Attempt]:
    order, leaps = count(), list(_leaps(passage, goal))
    queue: list[tuple[float, int, float, Picks]] = [(0, next(order), 0, {})]
    seen: set[frozenset[tuple[Hashable, int]]] = set()
    claims: dict[Hashable, Reading] = {}
    while queue and len(seen) < limit:
        _, _, cost, picks = heapq.heappop(queue)
        if (key := frozenset(picks.items())) in seen:
            continue
        seen.add(key)
        choices = Choices(picks)
        outcome = attempt(passage, goal, choices)
        if isinstance(outcome, Reading):
            claim = outcome.relation, outcome.varied, outcome.context, outcome.conditions
            if claim in claims and UNFOLD not in picks:
                continue
            if claim not in claims or picks == FULLEST:
                yield Attempt(picks, cost, claims.setdefault(claim, outcome))
        else:
            yield Attempt(picks, cost, outcome)
        for change, price, delay in _changes(passage, goal, choices, outcome, leaps):
            if cost + price + delay <= MAX_COST:
                heapq.heappush(queue, (cost + price + delay, next(order), cost + price, {**picks, **change}))


def _changes(
    passage: Passage, goal: StepGoal, choices: Choices, outcome: Outcome, leaps: list[tuple[Picks, float]]
) -> Iterator[tuple[Picks, float, float]]:
    """The choices that might help after this outcome, each with its cost and how much later than that it is tried."""
    picks = choices.picks
    open_choices = {which: met for which, met in choices.met.items() if which not in picks}
    delays: dict[Hashable, float] = {}
    delay = 0.3
    if isinstance(outcome, MisfitError):
        delay += 0.5 * sum(_kind(which) == "kind" for which in picks)
        for which in open_choices:
            kind, subject = which if isinstance(which, tuple) else (which, None)
            if kind != "assume" and (not isinstance(subject, str) or subject in outcome.labels):
                delays[which] = 0.6 if kind in _OF_SHAPES else 0.3
    elif isinstance(outcome, Reading):
        delay, delays = _after_failure(passage, outcome, open_choices)
        if UNFOLD not in picks and (opened := _opened(passage, outcome, open_choices)):
            yield {**opened, CONDITIONS: 1}, 0.05 if _kind(next(iter(opened))) == "opened" else 0.9, 0
    is_early = not any(isinstance(which, tuple) and which[0] != "kind" for which in picks)
    is_opened = "opened" in map(_kind, picks)
    for change, price in leaps:
        is_hopeful = len(change) > 1 or not getattr(outcome, "strays", ())
        if (
            not change.keys() <= picks.keys()
            and (UNFOLD not in picks or len(change) == 1)
            and (is_early or (UNFOLD in change and not is_opened))
            and is_hopeful
        ):
            is_idle = isinstance(outcome, MisfitError) and change.keys() <= {UNFOLD, CONDITIONS, UNHATTED}
            yield change, price, 0.3 * bool(picks) + 2 * is_idle
    for which, extra in delays.items():
        if goal.may_assume or _kind(which) != "assume":
            met = open_choices[which]
            # What fails under a definition fails without it too, unless the symbol then has a law of its own.
            is_needed = isinstance(outcome, Reading) and met.usual and not passage.has_moments
            tried = {met.taken, 0 if is_needed or ("opened", which) in picks else met.taken}
            yield from (({which: k}, price, delay + extra) for k, price in enumerate(met.costs) if k not in tried)


def _opened(passage: Passage, reading: Reading, choices: Mapping[Hashable, Met]) -> Picks:
    """Definitions for the symbols that only one side has, each the one that leads best to the other such symbols.

    What both sides have stays as it is written, so a stale definition of it does no harm.
    """
    wanted = loosely(*(reading.origins[label] for label in reading.unshared))
    present = loosely(*reading.origins.values())
    direct, indirect, unusual = (dict[Hashable, int]() for _ in range(3))
    for which, met in choices.items():
        if _kind(which) != "means" or met.taken or not (own := loosely(met.concerns[0]) & wanted):
            continue
        others = wanted - own if met.concerns[0].kind == "name" else wanted

        def worth(k: int, met: Met = met, others: frozenset[str] = others) -> float:
            body = met.concerns[k]
            gained = len(loosely(body) & others) + 0.5 * bool(passage.reach(body) & others)
            return 0.5 * gained - 0.25 * len(loosely(body) - present) - met.costs[k]

        if not met.usual:
            fitting = (k for k in range(1, len(met.costs)) if frozenset() < loosely(met.concerns[k]) <= present)
            if (first := next(fitting, 0)) and met.costs[first] < 2 and not unusual:
                unusual[which] = first
            continue
        best = max(met.usual, key=worth)
        is_direct = loosely(met.concerns[best]) <= present or loosely(met.concerns[best]) & others
        if is_direct or reading.equations or passage.reach(met.concerns[best]) & (present - own):
            (direct if is_direct else indirect)["opened", which] = best
    return direct or indirect or unusual


def _after_failure(
    passage: Passage, reading: Reading, choices: Mapping[Hashable, Met]
) -> tuple[float, dict[Hashable, float]]:
    """A stray symbol must be removed or matched, so only the choices that concern one such symbol are worth trying."""

    def concerning(stems: frozenset[str]) -> list[Hashable]:
        return [which for which, met in choices.items() if any(stems & passage.reach(e) for e in met.concerns)]

    delay = 0.3 * min(len(reading.unmatched), 5)
    if reading.strays:
        helpful = [concerning(loosely(stray)) for stray in reading.strays]
        delay += 1.5 * helpful.count([])
        others = [which for which in choices if _kind(which) in ("sample", "integrals", CONSTANTS, "entries", "law")]
        return delay, dict.fromkeys([*min(filter(None, helpful), key=len, default=[]), *others], 0)
    unmatched = loosely(*(reading.origins[label] for label in reading.unmatched))
    delays: dict[Hashable, float] = {}
    for which, met in choices.items():
        kind = _kind(which)
        is_idle = kind == "means" and not unmatched & loosely(met.concerns[0])
        delays[which] = 2 if kind in ("kind", "sizes") else 0.8 * is_idle
    return delay, delays
