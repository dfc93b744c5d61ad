"""Choosing sizes that the shapes and the hypotheses allow."""

from collections.abc import Iterator, Mapping
from itertools import islice
from random import Random

from derivations.instances.budget import Budget
from derivations.instances.checking import Condition
from derivations.instances.errors import WorkLimitError
from derivations.instances.evaluation import Valuation
from derivations.instances.instance import Instance
from derivations.instances.problem import MAX_SIZE, InstanceProblem
from derivations.terms import ONE, Dim, Relation, Term
from derivations.terms.rewrite import as_dim, unfolded
from derivations.terms.term import parts_of

Sizes = dict[str, int]
MAX_TRIALS = 2_000
_ORDERS = {"<": (-1, 1), "<=": (-1, 0), ">=": (1, 0), ">": (1, 1)}


def _margins(stated: Relation) -> Iterator[Dim]:
    """Sizes that a hypothesis keeps from being negative."""
    left, right = as_dim(stated.left), as_dim(stated.right)
    if left is not None and right is not None and stated.op in _ORDERS:
        direction, gap = _ORDERS[stated.op]
        yield Dim(-gap).plus(left.minus(right), direction)
    for side, other in ((unfolded(stated.left), right), (unfolded(stated.right), left)):
        if stated.op == "=" and side.op == "rank" and other is not None:
            yield from (dim.minus(other) for dim in side.args[0].shape)
        if stated.op == "=" and side.op == "mul" and "eye" in (stated.left.op, stated.right.op):
            yield from (arg.shape[1].minus(side.shape[0]) for arg in side.args if not arg.is_scalar)


def _positions(term: Term) -> Iterator[Dim]:
    """Sizes that a fixed subscript, a grouping or a law's degrees of freedom keep from being negative."""
    if term.op in ("entry", "row", "column"):
        limits = term.args[0].shape[term.op == "column" :]
        places = zip(limits, map(as_dim, term.args[1:]), strict=False)
        yield from (limit.minus(place) for limit, place in places if place is not None)
    elif term.op == "groups":
        yield term.shape[0].minus(term.shape[1])
    elif term.op in ("chi2", "student", "fisher"):
        yield from (degrees.minus(ONE) for degrees in map(as_dim, term.args) if degrees is not None)


class SizeChooser:
    def __init__(self, problem: InstanceProblem, conditions: list[Condition], budget: Budget) -> None:
        self.problem, self.budget = problem, budget
        margins = {dim.minus(ONE) for dim in problem.dims}
        margins.update(m for stated in problem.context.hypotheses for m in _margins(stated))
        margins.update(m for term in problem.terms for m in _positions(term))
        if any(abs(margin.constant) >= MAX_SIZE for margin in margins if margin.constant < 0 or not margin.parts):
            raise WorkLimitError(f"sizes ({MAX_SIZE})")
        gaps = [part for margin in margins if any(count < 0 for _, count in margin.parts) for part in margin.parts]
        below, above = ({name for name, count in gaps if count * side > 0} for side in (-1, 1))
        self.names = sorted(problem.sizes, key=lambda name: (name not in below, name in above))  # the smaller first
        self.margins: list[list[Dim]] = [[] for _ in range(len(self.names) + 1)]
        for margin in margins:
            self.margins[self._last(margin)].append(margin)
        self.tests: list[list[Condition]] = [[] for _ in self.margins]
        for condition in conditions:
            if not condition.symbols and condition.relation:
                parts = [part for side in condition.relation[1:] for part in parts_of(side)]
                dims = [part.data for part in parts if part.op in ("size", "part")]
                dims += [part.data[1] for part in parts if part.op == "index"] + [d for p in parts for d in p.shape]
                self.tests[max(map(self._last, dims))].append(condition)

    def _last(self, dim: Dim) -> int:
        """How many sizes must have been chosen before this one is known."""
        return max((self.names.index(name) + 1 for name in dim.names), default=0)

    def _allows(self, sizes: Sizes) -> bool:
        if any(margin.value(sizes) < 0 for margin in self.margins[len(sizes)]):
            return False
        tests = self.tests[len(sizes)]
        return not tests or all(t.holds(Valuation(Instance(sizes), self.problem.context, self.budget)) for t in tests)

    def near(self, wishes: Mapping[str, int], slack: int = 0) -> Sizes | None:
        """Allowed sizes close to the wishes. A size that others push up goes `slack` further, if it may."""
        trials = iter(range(MAX_TRIALS))

        def extend(sizes: Sizes) -> Iterator[Sizes]:
            if next(trials, None) is None or not self._allows(sizes):
                return
            if len(sizes) == len(self.names):
                if all(dim.value(sizes) <= 2 * MAX_SIZE for dim in self.problem.dims):
                    yield sizes
                return
            name = self.names[len(sizes)]
            needs = [
                -(start // count)
                for margin in self.margins[len(sizes) + 1]
                if (count := margin.value({**sizes, name: 1}) - (start := margin.value({**sizes, name: 0}))) > 0
                and margin != Dim(-1, ((name, 1),))
            ]
            wish = min(max([wishes.get(name, 1), *(need + slack for need in needs)]), MAX_SIZE)
            for n in (*range(wish, min(wish + 3, MAX_SIZE)), *range(wish - 1, 0, -1), *range(wish + 3, MAX_SIZE + 1)):
                yield from extend({**sizes, name: n})

        return next(extend({}), None)

    def drawn(self, rng: Random, least: int, most: int) -> Sizes | None:
        slack = rng.choice((0, 0, 1, 1, 2, most - 2))
        return self.near({name: rng.randint(least, most) for name in self.names}, slack)

    def below(self, sizes: Sizes) -> list[Sizes]:
        """Some allowed sizes that are smaller than these, the smallest first."""
        found = [self.near({}), self.near({}, 1), self.near({}, 2), self.near(dict.fromkeys(sizes, 2))]
        for name in islice(sizes, 6):
            found += [self.near({name: 2}), self.near({name: 2}, 1), self.near({name: 3})]
            found.append(self.near({**sizes, name: max(1, sizes[name] - 1)}))
        smaller = {tuple(s.items()): s for s in found if s is not None and sum(s.values()) < sum(sizes.values())}
        return sorted(smaller.values(), key=lambda s: sum(s.values()))
