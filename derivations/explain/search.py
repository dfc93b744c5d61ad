"""Best-first search over rewrites. After each choice, the rules that always help are applied until none fits."""

from __future__ import annotations

import heapq
from collections.abc import Callable, Hashable, Iterable, Iterator
from itertools import chain, count, zip_longest
from typing import TYPE_CHECKING, NamedTuple

from derivations.explain import forms
from derivations.explain.moves import Move, applied, bridge, choices, forced
from derivations.explain.routes import Route, routes
from derivations.terms import Term

if TYPE_CHECKING:
    from derivations.explain.board import Board

PENDING = frozenset({"mean", "var", "cov", "grad", "hessian", "argmin", "argmax"})
LONGEST = 24  # moves from one side
LARGEST = 130  # the size of a line


class Path(NamedTuple):
    term: Term
    moves: tuple[Move, ...] = ()
    cost: float = 0.0

    def then(self, move: Move) -> Path:
        effort = (
            move.cost + sum(0.2 + 0.25 * forms.size(lemma.left) for lemma in move.lemmas) + forms.size(move.after) / 30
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
    return sum(sub.op in PENDING for sub in forms.visible(term))


class Frontier:
    """The terms reached from one side, in order of promise."""

    def __init__(self, board: Board, start: Term, goal: Term | None) -> None:
        self.board, self.goal = board, goal
        self._wanted = set(forms.visible(goal)) if goal else None
        self._queue: list[tuple[float, int, Path]] = []
        self._costs: dict[Term, float] = {}
        self._order = count()
        self._start = start

    def begin(self) -> Iterator[Path]:
        yield from self._follow(Path(self._start))
        if self._queue[0][2].moves and not pending(self._start):
            self._push(Path(self._start), 1.5)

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
    sides = (Frontier(board, left, right), Frontier(board, right, left))
    reached: tuple[dict[Hashable, list[Path]], ...] = ({}, {})
    best: Meeting | None = None
    turns = [0, 0]

    def record(side: int, paths: Iterable[Path]) -> None:
        nonlocal best
        for path in paths:
            key = board.equal(path.term)
            reached[side].setdefault(key, []).append(path)
            for other in reached[1 - side].get(key, ()):
                a, b = (other, path) if side else (path, other)
                if (best is None or a.cost + b.cost < best.cost) and (middle := bridge(board, a.term, b.term)):
                    best = min(filter(None, (best, Meeting(a, middle, b))), key=lambda meeting: meeting.cost)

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
    search(min(budget, 4 if board.summaries else 10))
    for route in routes(board, left, right):
        if best is None and board.spend(3):
            walks = [walked(board, start, route) for start in (left, right)]
            for pair in zip_longest(*walks):
                for side, path in enumerate(pair):
                    record(side, [path] if path else [])
                if best is not None:
                    break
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
    """The reachable term of least score, giving up `patience` turns after the last improvement."""
    frontier = Frontier(board, term, None)
    best: tuple[float, Path] | None = None
    paths, idle = frontier.begin(), 0
    for _ in range(budget):
        for path in paths:
            value = score(path.term)
            if value is not None and (best is None or value + 0.05 * path.cost < best[0]):
                best, idle = (value + 0.05 * path.cost, path), 0
        idle += best is not None
        if idle > patience or frontier.promise() == float("inf") or not board.spend():
            break
        paths = frontier.advance()
    for route in routes(board, term, term) if thorough else ():
        paths = walked(board, term, route) if board.spend(3) else iter(())
        scored = [(value + 0.02 * path.cost, path) for path in paths if (value := score(path.term)) is not None]
        best = min([*scored, *filter(None, [best])], key=lambda pair: pair[0], default=None)
    return best[1] if best else None
