"""Best-first search over the table of rules. After each choice, those that always help are applied until none fits."""

import heapq
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import partial
from itertools import chain, count, zip_longest

from derivations.explain import forms
from derivations.explain.derivation import Known
from derivations.explain.rewrite_paths import BRIDGE, Meeting, RewritePath, bridge
from derivations.explain.rules import blocks, brackets, table
from derivations.explain.rules.rule import Rule, first
from derivations.explain.setting import Setting
from derivations.explain.stationary_points import stationary
from derivations.terms import Context, Relation, Term
from derivations.terms.rewrite import summands
from derivations.terms.term import OPTIMA

LONGEST = 24  # moves from one side
LARGEST = 130  # the size of a line
TURNS = 120  # of all the searches for one claim together
Score = Callable[[Term], float | None]


def effort_to_read(setting: Setting, term: Term) -> float | None:
    """The size of a finished result, counting against it what one would want multiplied out."""
    if setting.unfinished(term):
        return None
    rough = sum(sub.op in ("trace", "rank", "sum", "vector", "unit", "part") for sub in forms.visible(term))
    loose = sum(
        sub.op in ("entry", "row", "column") and sub.args[0].op not in ("name", "sym", "random", "counts")
        for sub in forms.visible(term)
    )
    derived = sum(sub.op == "name" and sub.random and not sub.is_scalar for sub in forms.visible(term))
    unsplit = blocks.splits_columns(term) and any(
        sub.op == "name" and sub.args[0].op == "block" for sub in forms.visible(term)
    )
    return forms.size(term) + 0.6 * derived + 4 * unsplit + 2 * rough + 2 * loose + 0.01 * len(summands(term))


class Engine(Setting):
    def __init__(self, context: Context, claim: Relation, known: tuple[Known, ...] = (), tidying: bool = False) -> None:
        super().__init__(context, claim, known, tidying)
        self.turns = TURNS
        self.paths: dict[tuple[Term, bool], RewritePath | None] = {}
        self._simplest: dict[Term, Term] = {}

    def spend(self) -> bool:
        """Take a turn of search, if any are left."""
        self.turns -= 1
        return self.turns > 0

    def suits(self, new: Term, old: Term) -> bool:
        """Whether a rewrite keeps to the language of the argument."""
        return not self.in_sums or forms.in_scalars(new) or not forms.in_scalars(old)

    def _extended(self, path: RewritePath, rules: Iterable[Rule]) -> Iterator[RewritePath]:
        hits = ((each, each.everywhere(self, path.term)) for each in rules)
        return (
            path.then(self, found, each, 0.7) for each, found in hits if found and self.suits(found.term, path.term)
        )

    def forced(self, path: RewritePath) -> RewritePath | None:
        earlier = {move.before for move in path.moves}
        return next((p for p in self._extended(path, table.ALWAYS) if p.term not in earlier), None)

    def settled(self, path: RewritePath) -> Iterator[RewritePath]:
        """Yield the path, and then its extension by each forced move."""
        yield path
        while len(path.moves) < LONGEST and (longer := self.forced(path)):
            if forms.size(longer.term) > LARGEST:
                return
            yield (path := longer)

    def walked(self, start: Term, route: table.Route) -> Iterator[RewritePath]:
        """Yield the path after each move of a route. The rules of a stage apply until none fits."""
        path, seen = RewritePath(start), {start}
        yield path
        for stage in route:
            while len(path.moves) < 2 * LONGEST:
                options = filter(None, chain([self.forced(path)], self._extended(path, stage)))
                longer = next((p for p in options if p.term not in seen and forms.size(p.term) <= LARGEST), None)
                if longer is None:
                    break
                seen.add(longer.term)
                yield (path := longer)

    def best_path(self, term: Term, score: Score, patience: int) -> RewritePath | None:
        """The way to the term of least score, giving up `patience` turns after the last improvement.

        With much patience the routes are followed too, and the best term on them is polished by a short search.
        """
        best: tuple[float, RewritePath] | None = None

        def improves(paths: Iterable[RewritePath]) -> bool:
            nonlocal best
            before = best
            for path in paths:
                value = score(path.term)
                if value is not None and (best is None or value + 0.04 * path.cost < best[0]):
                    value += 0.04 * path.cost + 3 * bool(path.moves and self.forced(RewritePath(path.term)))
                    best = (value, path) if best is None or value < best[0] else best
            return best is not before

        def search(start: RewritePath) -> None:
            frontier, idle = Frontier(self, start, None), 0
            improves(frontier.begin())
            for _ in range(3 * patience or 12):
                idle += best is not None
                if idle > patience or frontier.promise() == float("inf") or not self.spend():
                    return
                idle *= not improves(frontier.advance())

        search(RewritePath(term))
        for route in table.routes(self.in_sums, term) if patience > 3 or self.in_sums else ():
            if (best is None or forms.size(best[1].term) > 4) and improves(self.walked(term, route)) and best:
                search(best[1])
        return best[1] if best else None

    def guess(self, term: Term, score: Score, patience: int) -> Term | None:
        with self.unchecked():
            path = self.best_path(term, score, patience)
        return path.term if path else None

    def folded(self, term: Term) -> Term:
        with self.unchecked():
            for _ in range(12):
                if (found := first(table.FOLDING, self, term)) is None:
                    break
                term = found.term
        return term

    def simplest(self, term: Term) -> Term:
        if term not in self._simplest:
            self._simplest[term] = start = self.folded(term)
            if forms.size(start) > 4 and "add" in forms.ops(start):
                with self.speaking(in_sums=False):
                    self._simplest[term] = self.guess(start, forms.size, patience=2) or start
        return self._simplest[term]

    def worked_out(self, term: Term, patience: int = 3) -> Term | None:
        if term.op in OPTIMA:
            return found.point if (found := stationary(self, term)) else None
        key = (term, self.in_sums)
        if key not in self.paths:
            self.paths[key] = None
            self.working.append(term)
            with self.unchecked():
                self.rewrites = {}
                self.paths[key] = self.best_path(term, partial(effort_to_read, self), patience)
            self.working.pop()
        return path.term if (path := self.paths[key]) else None


class Frontier:
    """The terms reached from one side, in order of promise."""

    def __init__(self, engine: Engine, start: RewritePath, goal: Term | None) -> None:
        self.engine, self.goal = engine, goal
        self._wanted = set(forms.visible(goal)) if goal else None
        self._queue: list[tuple[float, int, RewritePath]] = []
        self._costs: dict[Term, float] = {}
        self._order = count()
        self._start = start

    def begin(self) -> Iterator[RewritePath]:
        yield from self._follow(self._start)
        if not forms.pending(self._start.term) and all(path is not self._start for *_, path in self._queue):
            self._push(self._start, 1.5)

    def promise(self) -> float:
        return self._queue[0][0] if self._queue else float("inf")

    def advance(self) -> Iterator[RewritePath]:
        """Try each choice at the most promising term, and yield the new paths."""
        path = heapq.heappop(self._queue)[2]
        if len(path.moves) < LONGEST:
            for each in table.CHOICES:
                for rewrites in each.options(self.engine, path.term, self.goal):
                    longer = path
                    for rewrite in rewrites:
                        longer = longer.then(self.engine, rewrite, each, each.cost)
                    if forms.size(longer.term) <= LARGEST and self.engine.suits(longer.term, path.term):
                        yield from self._follow(longer)

    def _follow(self, start: RewritePath) -> Iterator[RewritePath]:
        for path in self.engine.settled(start):
            if self._costs.get(path.term, float("inf")) <= path.cost + 0.3:
                return
            self._costs[path.term] = path.cost
            yield path
        self._push(path, 0)

    def _push(self, path: RewritePath, delay: float) -> None:
        foreign = 0.0
        if self._wanted is not None:
            foreign = sum(
                sub.op in ("name", "sym", "random") and sub not in self._wanted for sub in forms.visible(path.term)
            )
        if any(move.rule is brackets.add_and_subtract for move in path.moves) and path.moves[-1].lemmas:
            delay -= 5  # the cross term has gone, so the trick is working
        guess = 0.18 * forms.size(path.term) + 0.4 * foreign + 1.5 * forms.pending(path.term)
        heapq.heappush(self._queue, (0.6 * path.cost + guess + delay, next(self._order), path))


def connect(engine: Engine, left: Term, right: Term, budget: int) -> Meeting | None:
    """Rewrite both sides until they differ only by a little algebra. If a short search fails, follow the set routes."""
    sides = (Frontier(engine, RewritePath(left), right), Frontier(engine, RewritePath(right), left))
    reached: tuple[dict[Hashable, list[RewritePath]], ...] = ({}, {})
    best: Meeting | None = None
    turns = [0, 0]

    def record(side: int, paths: Iterable[RewritePath]) -> None:
        nonlocal best
        for path in paths:
            if path.moves and brackets.collect.everywhere(engine, path.term):
                continue
            key = engine.equal(path.term)
            reached[side].setdefault(key, []).append(path)
            for other in reached[1 - side].get(key, ()):
                a, b = (other, path) if side else (path, other)
                if (best is None or a.cost + b.cost < best.cost) and (middle := bridge(engine, a.term, b.term)):
                    best = min(filter(None, (best, Meeting(a, middle, b))), key=lambda meeting: meeting.cost)

    def follow(route: table.Route) -> None:
        for pair in zip_longest(*(engine.walked(start, route) for start in (left, right))):
            if best is not None:
                return
            for side, path in enumerate(pair):
                record(side, [path] if path else [])

    def search(limit: int) -> None:
        spare = 3
        while sum(turns) < limit and (best is None or (best.cost > 2.5 and (spare := spare - 1) >= 0)):
            live = [side for side in (0, 1) if sides[side].promise() < float("inf")]
            if not live or not engine.spend():
                return
            side = min(live, key=lambda k: turns[k] if min(turns) * 2 <= max(turns) else sides[k].promise())
            turns[side] += 1
            record(side, sides[side].advance())

    for side, frontier in enumerate(sides):
        record(side, frontier.begin())
    follow(table.TOTALS)
    search(min(budget, 4 if engine.in_sums else 10))
    for route in table.routes(engine.in_sums, left, right):
        follow(route)
    if best is None:
        search(budget)
    if best is None:  # a longer line of algebra is better than none
        pairs = ((a, b) for key, paths in reached[0].items() for a in paths for b in reached[1].get(key, ()))
        far = (Meeting(a, middle, b) for a, b in pairs if (middle := bridge(engine, a.term, b.term, 1.7 * BRIDGE)))
        best = min(far, key=lambda meeting: meeting.cost, default=None)
    return best
