"""Making a failing data set as small and as plain as it can be while it still fails."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator

import numpy as np

from derivations.testing.problems import Array, Problem

#: The work to spend, counted in tries on a small data set.
BUDGET = 250


def _complexity(problem: Problem) -> tuple[float, ...]:
    """The one meaning of "simpler": fewer rows and columns, then fewer different values, then shorter numbers."""
    values = np.concatenate([np.ravel(value) for value in problem.arguments.values()])
    if len(values) > 300:
        table = np.column_stack([problem.X, problem.y, problem.row_weights])
        return problem.n, problem.p, int(np.count_nonzero(np.diff(table, axis=0))), len(problem.code())
    return problem.n, problem.p, 0, sum(len(repr(value)) for value in values.tolist()), np.abs(values).sum()


def shrink(problem: Problem, admits: Callable[[Problem], bool], fails: Callable[[Problem], bool]) -> Problem:
    """Return the simplest failing problem that the budget finds, starting from one that fails."""
    budget, simplest = float(BUDGET), _complexity(problem)

    def improves(candidate: Problem) -> bool:
        nonlocal problem, budget, simplest
        if budget <= 0 or not (complexity := _complexity(candidate)) < simplest or not admits(candidate):
            return False
        budget -= 1 + candidate.n * candidate.p / 1000 + (candidate.p / 12) ** 3
        budget -= 0 if candidate.V is None else (candidate.n / 50) ** 2
        if not fails(candidate):
            return False
        problem, simplest = candidate, complexity
        return True

    while budget > 0:
        start = problem
        for moves in (_fewer_columns, _fewer_rows, _plainer_arrays):
            while any(map(improves, moves(problem))):
                pass
        if problem.n <= 30:
            for name, value in problem.arguments.items():
                for index in np.ndindex(np.shape(value)):
                    any(map(improves, _plainer_entry(problem, name, index)))
        if problem is start:
            break
    return problem


def _fewer_columns(problem: Problem) -> Iterator[Problem]:
    for size in sorted({problem.p // 2, problem.p // 4, 1} - {0}, reverse=True):
        for start in range(problem.p - size, problem.intercept - 1, -size):
            gone = np.arange(start, start + size)
            yield problem.but(X=np.delete(problem.X, gone, axis=1))
            if problem.like != "logistic" and problem.p > size:
                # Taking the columns' share out of y keeps the residual as small as it was.
                share = problem.X[:, gone] @ np.linalg.lstsq(problem.X, problem.y, rcond=None)[0][gone]
                yield problem.but(X=np.delete(problem.X, gone, axis=1), y=problem.y - share)
    if problem.p > 2 and problem.like != "logistic":
        # Ill-conditioning that is spread over many columns survives in a mix of the two extreme directions.
        X = problem.X @ np.linalg.svd(problem.X, full_matrices=False)[2][[0, -1]].T @ [[1, 1], [1, -1]]
        yield problem.but(X=X, y=X[:, 0])


def _fewer_rows(problem: Problem) -> Iterator[Problem]:
    rows = np.arange(problem.n)
    for size in (problem.n >> k for k in range(1, problem.n.bit_length())):
        # If size itself is what fails, one place to cut is as good as another.
        starts = range(problem.n - size, -1, -size)
        for start in starts if problem.n <= 30 else itertools.islice(starts, 1):
            yield problem.rows(np.delete(rows, slice(start, start + size)))


def _rounded(values: Array, digits: int) -> Array:
    return np.array([float(f"{value:.{digits}g}") for value in np.ravel(values)]).reshape(np.shape(values))


def _with(problem: Problem, name: str, value: Array) -> Problem:
    return problem.but(**{name: float(value) if name == "lam" else value + 0.0})  # adding zero removes −0


def _plainer_arrays(problem: Problem) -> Iterator[Problem]:
    if problem.V is not None:
        yield problem.but(V=np.eye(problem.n))
        yield problem.but(V=np.diag(np.diag(problem.V)))
    elif problem.n > 30:
        for runs in (2, 3, 2 * problem.p, 4 * problem.p):
            yield problem.rows(np.arange(problem.n) * runs // problem.n * (problem.n // runs))
    for name, value in problem.arguments.items():
        if name in ("weights", "lam"):
            yield _with(problem, name, np.sign(value))
        yield _with(problem, name, np.round(value))
        if largest := np.abs(value).max():
            yield _with(problem, name, np.round(value * (3 / largest)) if name != "y" else np.sign(value))
        for digits in (1, 2, 4, 8):
            yield _with(problem, name, _rounded(value, digits))


def _plainer_entry(problem: Problem, name: str, index: tuple[int, ...]) -> Iterator[Problem]:
    values = np.array(getattr(problem, name), dtype=float)
    value = float(values[index])
    if value == 0:
        return
    magnitude = 10.0 ** np.round(np.log10(abs(value)))
    for plainer in dict.fromkeys((0.0, 1.0, 2.0, abs(value), float(f"{magnitude:.0e}"), float(f"{value:.1g}"))):
        values[index] = plainer
        if name == "V":
            values[index[::-1]] = plainer
        yield _with(problem, name, values)
