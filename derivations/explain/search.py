"""Best-first search over rewrites. After each choice, the rules that always help are applied until none fits."""

from __future__ import annotations

import heapq
from collections.abc import Callable, Hashable, Iterable, Iterator
from itertools import chain, count, zip_longest
from typing import TYPE_CHECKING, NamedTuple

from derivations.explain import forms
from derivations.explain.moves import Move, applied, bridge, choices, forced
from derivations.explain.routes import TOTALS, Route, routes
from derivations.explain.rules import brackets, matrices
from derivations.explain.rules.blocks import splits_columns
from derivations.terms import Term

if TYPE_CHECKING:
    from derivations.explain.board import Board

LONGEST = 24  # moves from one side
LARGEST = 130  # the size of a line


class Path(NamedTuple):
    term: Term
    moves: tuple[Move, ...] = ()
    cost: float = 0.0

    def then(self, move: Move) -> Path:
        effort = (
            move.cost
            + sum(min(0.2 + 0.25 * forms.size(lemma.left), 1.6) for lemma in move.lemmas)
            + forms.size(move.after) / 30
        )
        return Path(move.after, (*self.moves, move), self.cost + effort)


def settled(board: Board, path: Path) -> Iterator[Path]:
    """Yield the path, and then its extension by each forced move."""
    yield path
    while len(path.moves) < LONGEST and (move := forced(board, path.term)):
        if any(move.after is earlier.before for earlier in path.moves) or forms.size(move.after) > LARGEST:
            return
        path = path.then(move)
        yield path


def pending(term: Term) -> int:
    return sum(sub.op in forms.PENDING for sub in forms.visible(term))


class Frontier:
    """The terms reached from one side, in order of promise."""

    def __init__(self, board: Board, start: Path, goal: Term | None) -> None:
        self.board, self.goal = board, goal
        self._wanted = set(forms.visible(goal)) if goal else None
        self._queue: list[tuple[float, int, Path]] = []
        self._costs: dict[Term, float] = {}
        self._order = count()
        self._start = start

    def begin(self) -> Iterator[Path]:
        yield from self._follow(self._start)
        if not pending(self._start.term) and all(path is not self._start for *_, path in self._queue):
            self._push(self._start, 1.5)

    def promise(self) -> float:
        return self._queue[0][0] if self._queue else float("inf")

    def advance(self) -> Iterator[Path]:
        """Try each choice at the most promising term, and yield the new paths."""
        path = heapq.heappop(self._queue)[2]
        if len(path.moves) < LONGEST:
            for moves in choices(self.board, path.term, self.goal):
                longer = path
                for move in moves:
                    longer = longer.then(move)
                if forms.size(longer.term) <= LARGEST:
                    yield from self._follow(longer)

    def _follow(self, start: Path) -> Iterator[Path]:
        for path in settled(self.board, start):
            if self._costs.get(path.term, float("inf")) <= path.cost + 0.3:
                return
            self._costs[path.term] = path.cost
            yield path
        self._push(path, 0)

    def _push(self, path: Path, delay: float) -> None:
        foreign = 0.0
        if self._wanted is not None:
            foreign = sum(
                sub.op in ("name", "sym", "random") and sub not in self._wanted for sub in forms.visible(path.term)
            )
        if any(move.rule is brackets.add_and_subtract for move in path.moves) and path.moves[-1].lemmas:
            delay -= 5  # the cross term has gone, so the trick is working
        guess = 0.18 * forms.size(path.term) + 0.4 * foreign + 1.5 * pending(path.term)
        heapq.heappush(self._queue, (0.6 * path.cost + guess + delay, next(self._order), path))


class Meeting(NamedTuple):
    """Moves from the left, the algebra that joins their end to that of the moves from the right, and those."""

    left: Path
    middle: Move
    right: Path

    @property
    def cost(self) -> float:
        return self.left.cost + self.middle.cost + self.right.cost + 0.15 * len(self.right.moves)


def connect(board: Board, left: Term, right: Term, budget: int) -> Meeting | None:
    """Rewrite both sides until they differ only by a little algebra. If a short search fails, follow the set routes."""
    sides = (Frontier(board, Path(left), right), Frontier(board, Path(right), left))
    reached: tuple[dict[Hashable, list[Path]], ...] = ({}, {})
    best: Meeting | None = None
    turns = [0, 0]

    def record(side: int, paths: Iterable[Path]) -> None:
        nonlocal best
        for path in paths:
            if path.moves and applied(matrices.collect, board, path.term):
                continue
            key = board.equal(path.term)
            reached[side].setdefault(key, []).append(path)
            for other in reached[1 - side].get(key, ()):
                a, b = (other, path) if side else (path, other)
                if (best is None or a.cost + b.cost < best.cost) and (middle := bridge(board, a.term, b.term)):
                    best = min(filter(None, (best, Meeting(a, middle, b))), key=lambda meeting: meeting.cost)

    def follow(route: Route) -> None:
        for pair in zip_longest(*(walked(board, start, route) for start in (left, right))):
            if best is not None:
                return
            for side, path in enumerate(pair):
                record(side, [path] if path else [])

    def search(limit: int) -> None:
        spare = 3
        while sum(turns) < limit and (best is None or (best.cost > 2.5 and (spare := spare - 1) >= 0)):
            live = [side for side in (0, 1) if sides[side].promise() < float("inf")]
            if not live or not board.spend():
                return
            side = min(live, key=lambda k: turns[k] if min(turns) * 2 <= max(turns) else sides[k].promise())
            turns[side] += 1
            record(side, sides[side].advance())

    for side, frontier in enumerate(sides):
        record(side, frontier.begin())
    follow(TOTALS)
    search(min(budget, 4 if board.summaries and splits_columns(left, right) else 10))
    for route in routes(board, left, right):
        follow(route)
    if best is None:
        search(budget)
    return best


def walked(board: Board, start: Term, route: Route) -> Iterator[Path]:
    """Yield the path after each move of a route. The rules of a stage apply until none fits."""
    path, seen = Path(start), {start}
    yield path
    for stage in route:
        while len(path.moves) < 2 * LONGEST:
            moves = chain([forced(board, path.term)], (applied(rule, board, path.term) for rule in stage))
            move = next((m for m in moves if m and m.after not in seen and forms.size(m.after) <= LARGEST), None)
            if move is None:
                break
            seen.add(move.after)
            path = path.then(move)
            yield path


def best_form(
    board: Board, term: Term, score: Callable[[Term], float | None], budget: int, patience: int, thorough: bool = False
) -> Path | None:
    """The reachable term of least score, giving up `patience` turns after the last improvement.

    With `thorough`, the set routes are followed too, and the best term on them is polished by a short search.
    """
    best: tuple[float, Path] | None = None

    def improves(paths: Iterable[Path]) -> bool:
        nonlocal best
        before = best
        for path in paths:
            value = score(path.term)
            if value is not None and (best is None or value + 0.04 * path.cost < best[0]):
                value += 0.04 * path.cost + 3 * bool(path.moves and forced(board, path.term))
                best = (value, path) if best is None or value < best[0] else best
        return best is not before

    def search(start: Path) -> None:
        frontier, idle = Frontier(board, start, None), 0
        improves(frontier.begin())
        for _ in range(budget):
            idle += best is not None
            if idle > patience or frontier.promise() == float("inf") or not board.spend():
                return
            idle *= not improves(frontier.advance())

    search(Path(term))
    for route in routes(board, term) if thorough else ():
        if (best is None or forms.size(best[1].term) > 4) and improves(walked(board, term, route)) and best:
            search(best[1])
    return best[1] if best else None
