"""The hunt for a witness and for the smallest counterexample."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import count, islice
from random import Random
from typing import Literal, NamedTuple

from derivations.instances.budget import STEPS, Budget
from derivations.instances.building import Builder
from derivations.instances.checking import conditions, outcome
from derivations.instances.counterexample import Counterexample
from derivations.instances.errors import WorkLimitError
from derivations.instances.evaluation import Places, Valuation
from derivations.instances.evidence import InstanceEvidence
from derivations.instances.instance import Instance
from derivations.instances.matrices import cells
from derivations.instances.matrix_families import POOLS
from derivations.instances.problem import InstanceProblem
from derivations.instances.shrinking import cost, simpler
from derivations.instances.sizes import SizeChooser, Sizes
from derivations.terms import Context, Dim, Relation, build, subterms
from derivations.terms.labels import plain


class _Effort(NamedTuple):
    instances: int  # stop when the claim has held on so many
    attempts: int
    steps: int  # stop after so many, once there is a witness
    patience: int  # or after so many without one
    shrinking: int  # steps for making a counterexample smaller
    rounds: int  # how often to try each style of small values, at each smaller size


MAX_OPEN = 60  # instances on which the claim is defined but cannot be settled
_STYLES = [style for style in POOLS if style != "extreme"]
_EFFORTS = {
    "glance": _Effort(1, 12, 1_000, 8_000, 0, 0),
    "quick": _Effort(6, 80, 2_000, 50_000, 30_000, 1),
    "thorough": _Effort(300, 600, 400_000, 800_000, 200_000, 4),
}


@dataclass(frozen=True)
class Examination:
    witness: Instance | None = None
    """An instance that satisfies the givens and makes both sides defined."""

    counterexample: Counterexample | None = None
    tried: int = 0
    """The number of instances on which the claim was checked and held."""

    sizes: str = ""
    limit: str | None = None
    """The name of a limit that was reached."""

    settled: float = 0
    """The share of the instances that were built on which the claim could be checked."""


class _Failure(NamedTuple):
    scope: Valuation
    finding: InstanceEvidence
    at: Places

    def complexity(self) -> tuple[int, int]:
        sides = [side for side in (self.finding.left, self.finding.right) if not isinstance(side, str)]
        instance = self.scope.instance
        return sum(instance.sizes.values()), sum(map(cost, [*instance.values.values(), *sides]))


class _Hunt:
    def __init__(self, context: Context, relation: Relation) -> None:
        self.relation, self.problem = relation, InstanceProblem(context, relation)
        self.conditions = list(conditions(self.problem))
        self.rng, self.budget = Random(0), Budget(STEPS)
        self.chooser = SizeChooser(self.problem, self.conditions, self.budget)
        self.builder = Builder(self.problem, self.conditions, self.rng, self.budget)

    def schedule(self, spare: frozenset[str]) -> Iterator[tuple[Sizes | None, str, bool]]:
        """Sizes, a style of values, and whether to favour degenerate ones. Generic instances come first.

        After those, the `spare` sizes stay small.
        """
        names, near = self.chooser.names, self.chooser.near
        inverts_chance = any(
            t.op in ("inv", "det") and t.random and not t.args[0].is_scalar for t in self.problem.terms
        )
        if self.problem.has_chance and (self.problem.drawn or self.builder.conditional or inverts_chance):
            yield from self.smallest_first()
        yield near({name: 2 + (k % 3 == 1) for k, name in enumerate(names)}, 1), "generic", False
        yield near({}), "generic", False
        yield near(dict.fromkeys(names, 2)), "small", False
        yield near({name: 3 - k % 2 for k, name in enumerate(names)}), "fine", False
        yield near(dict.fromkeys(names, 2), 3), "generic", False
        for k in count():
            period = 16 if 2 * self.builder.built > k else 64  # hypotheses that are hard to fit are tried small
            bounds = {3: (1, 7), 7: (6, 7), 15: (6, 8)}.get(period - 1 - k % period, (1, (2, 3, 2, 4)[k % 4]))
            sizes = self.chooser.drawn(self.rng, *bounds)
            sizes = near({name: n for name, n in sizes.items() if name not in spare}) if sizes and spare else sizes
            yield sizes, self.rng.choice(_STYLES), k % 3 != 0

    def smallest_first(self) -> Iterator[tuple[Sizes | None, str, bool]]:
        """Where moments cost most. A sample has as many draws as any other size, so that a fit can be defined."""
        draws = {name for symbol in self.problem.drawn for name in symbol.shape[0].names}

        def near(wishes: dict[str, int], spare: int) -> Sizes | None:
            sizes = self.chooser.near(wishes)
            return sizes and self.chooser.near(sizes | dict.fromkeys(draws, max(sizes.values()) + spare))

        yield near({}, 1), "generic", False
        yield near(dict.fromkeys(self.chooser.names, 2), 0), "generic", False
        for k in count():
            wishes = {name: self.rng.randint(1, (2, 1, 2, 3)[k % 4]) for name in self.chooser.names}
            yield near(wishes, k % 3 == 0), self.rng.choice(_STYLES), k % 4 == 3

    def spare_sizes(self) -> frozenset[str]:
        """Those of symbols that no hypothesis ties to the claim, as a model's n is to one about A and B."""
        groups = [self.problem.needs(*h[1:]) for h in self.problem.context.hypotheses]
        needed = self.problem.needs(*self.relation[1:])
        for group in groups * len(groups):
            needed |= group if group & needed else set()
        parts = list(subterms(*needed, *self.relation[1:]))
        dims = [dim for t in parts for dim in t.shape] + [t.data for t in parts if t.op == "size"]
        unused = {name for s in self.problem.symbols if s not in needed for dim in s.shape for name in dim.names}
        return frozenset(unused - {name for dim in dims for name in dim.names})

    def run(self, effort: _Effort) -> Examination:
        witness, limit, largest = None, None, dict.fromkeys(self.problem.sizes, 1)
        held: set[tuple[object, ...]] = set()
        checked: list[bool] = []
        spare = self.spare_sizes() if effort is _EFFORTS["thorough"] else frozenset()
        for attempt, (sizes, style, degenerate) in enumerate(islice(self.schedule(spare), effort.attempts)):
            if sizes is None and attempt:
                break
            try:
                scope = None if sizes is None else self.builder.build(sizes, style, degenerate)
                found = outcome(scope, self.relation) if scope else None
            except WorkLimitError as error:
                limit, scope, found = str(error), None, None
                self.budget.spent += effort.patience // 100
            checked += [bool(found and found[0].status != "open")] * bool(scope)
            if scope and found:
                witness = witness or scope.instance
                if found[0].status == "fails":
                    failure = self.shrunk(_Failure(scope, *found), effort)
                    return Examination(witness, Counterexample.of(self.problem, self.relation, *failure), len(held))
                self.budget.spent += effort.steps // MAX_OPEN * (found[0].status == "open")
                if found[0].status != "open":
                    held.add(
                        (*scope.instance.sizes.values(), *(tuple(cells(v)) for v in scope.instance.values.values()))
                    )
                    largest = {name: max(n, scope.instance.sizes[name]) for name, n in largest.items()}
            if len(held) >= effort.instances or self.budget.spent > (effort.steps if witness else effort.patience):
                break
        if witness and effort is _EFFORTS["thorough"] and (extreme := self.at_the_extremes()):
            failure = self.shrunk(extreme, effort)
            return Examination(witness, Counterexample.of(self.problem, self.relation, *failure), len(held))
        sizes_text = ", ".join(f"{plain(name)} ≤ {n}" for name, n in largest.items()) if held else ""
        return Examination(witness, None, len(held), sizes_text, limit, sum(checked) / max(len(checked), 1))

    def at_the_extremes(self) -> _Failure | None:
        """Huge and tiny values, and one long size at a time: what a bound such as tr(H) ≤ 10 needs to fail."""
        near = self.chooser.near
        self.budget.steps = self.budget.spent + STEPS  # however much the ordinary instances took
        trials: list[tuple[Sizes, str]] = [({}, "extreme")] * 16
        trials += [({name: n}, "small") for n in (12, 25) for name in self.chooser.names[:3]]
        for wanted, style in trials if self.relation.op not in ("=", "~", "perp") else ():
            with suppress(WorkLimitError), self.budget.at_most(60_000):
                if (sizes := near(wanted)) is not None and (
                    found := self.failure(self.builder.build(sizes, style, False))
                ):
                    return found
        return None

    def failure(self, scope: Valuation | None) -> _Failure | None:
        found = outcome(scope, self.relation) if scope else None
        return _Failure(scope, *found) if scope and found and found[0].status == "fails" else None

    def shrunk(self, best: _Failure, effort: _Effort) -> _Failure:
        """Look for a failure of smaller sizes, and then simplify its values one at a time."""
        if not effort.shrinking:
            return best
        with suppress(WorkLimitError), self.budget.at_most(effort.shrinking):
            for found in self.rebuilt(dict(best.scope.instance.sizes), effort.rounds):
                best = min(best, found, key=_Failure.complexity)
        with suppress(WorkLimitError), self.budget.at_most(effort.shrinking):
            while simple := next(filter(None, map(self.checked, simpler(self.problem, best.scope.instance))), None):
                best = simple
        self.budget.steps = self.budget.spent + STEPS  # for showing it
        return best

    def rebuilt(self, largest: Sizes, rounds: int) -> Iterator[_Failure]:
        """Failures with small values, at the smallest sizes that have any.

        One is enough, unless equations tie symbols together so that no value can be simplified alone.
        """
        linked = any(len(c.symbols) > 1 for c in self.conditions if c.relation and c.relation.op == "=")
        styles = ("small", "binary", "small", "positive", "small", "generic") * rounds * (3 if linked else 1)
        for sizes in [*self.chooser.below(largest), largest]:
            built = (self.builder.build(sizes, style, k > 6 and k % 2 == 0) for k, style in enumerate(styles))
            failures = filter(None, map(self.failure, built))
            if first := next(failures, None):
                yield first
                yield from islice(failures, 8 * linked)
                return

    def checked(self, instance: Instance) -> _Failure | None:
        scope = Valuation(instance, self.problem.context, self.budget)
        return self.failure(scope) if all(condition.holds(scope) for condition in self.conditions) else None


def examine(context: Context, relation: Relation, effort: Literal["glance", "quick", "thorough"]) -> Examination:
    """Try a claim on instances of its givens. The result is the same on every run and every machine."""
    try:
        return _Hunt(context, relation).run(_EFFORTS[effort])
    except WorkLimitError as error:
        return Examination(limit=str(error))


def satisfy(context: Context, clash: tuple[Dim, Dim]) -> Instance | None:
    """An instance of the givens in which two sizes differ."""
    sizes = [build.size(dim) for dim in clash]
    differing = replace(context, hypotheses=(*context.hypotheses, Relation("!=", *sizes)))
    found = examine(differing, Relation("=", *sizes), "quick")
    return found.counterexample.instance if found.counterexample else None
