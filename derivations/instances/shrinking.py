"""Simpler neighbours of an instance."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from derivations.instances.instance import Instance
from derivations.instances.matrices import Matrix, cells, folded, table
from derivations.instances.problem import InstanceProblem
from derivations.instances.scalars import Number, Scalar, Surd


def _effort(x: Scalar) -> int:
    if isinstance(x, Number):
        return 100 if isinstance(x, Surd) else 1000
    return 2 * abs(x.numerator) + (x < 0) + 4 * (x.denominator - 1)


def cost(value: Matrix) -> int:
    """How much a value asks of someone who checks it by hand."""
    return sum(map(_effort, cells(value)))


def _wholesale(value: Matrix) -> Iterator[Matrix]:
    shape = len(value), len(value[0])
    yield table(*shape, lambda i, j: 0)
    yield table(*shape, lambda i, j: int(i == j))
    yield [[(x > 0) - (x < 0) for x in row] for row in value]


def _entrywise(value: Matrix) -> Iterator[Matrix]:
    """Change one entry; in a symmetric matrix, its mirror image too."""
    symmetric = [tuple(row) for row in value] == list(zip(*value, strict=True))
    for i, row in enumerate(value):
        for j, x in enumerate(row):
            for y in dict.fromkeys((0, 1, -1, 2, x.numerator // (2 * x.denominator))):
                if _effort(y) < _effort(x) and not (symmetric and j > i):
                    changed = [list(line) for line in value]
                    changed[i][j] = y
                    if symmetric:
                        changed[j][i] = y
                    yield changed


def _smaller(problem: InstanceProblem, instance: Instance) -> Iterator[Instance]:
    """Lower one size, by striking the same row and column out of every value that has that size."""
    for name, n in instance.sizes.items():
        for k in range(n) if n > 1 else ():
            values = dict(instance.values)
            for symbol in problem.symbols:
                rows, columns = (name in dim.names for dim in symbol.shape)
                rows = rows and not (symbol in problem.drawn and problem.has_chance)
                kept = [row for i, row in enumerate(values[symbol.data]) if not (rows and i == k)]
                values[symbol.data] = [[x for j, x in enumerate(row) if not (columns and j == k)] for row in kept]
            if problem.fits(sizes := {**instance.sizes, name: n - 1}, values):
                yield replace(instance, sizes=sizes, values=values)


def _fewer_cases(problem: InstanceProblem, instance: Instance) -> Iterator[Instance]:
    """Strike some cases out of a law that is a list of them: a half, every other one, or one."""
    for symbols in (
        problem.lawless,
        *([s for s in sample if s in problem.drawn] for sample in problem.context.samples),
    ):
        heights = {s: 1 if s in problem.drawn else s.shape[0].value(instance.sizes) for s in symbols}
        cases = {s.data: folded(instance.values[s.data], height) for s, height in heights.items()}
        count = max(map(len, cases.values()), default=0) if problem.has_chance else 0
        halves = [range(count // 2), range(count // 2, count), range(0, count, 2), range(1, count, 2)]
        for struck in [*halves, *(range(k, k + 1) for k in range(count))] if count > 1 else ():
            kept = {s: cells([case for k, case in enumerate(listed) if k not in struck]) for s, listed in cases.items()}
            yield replace(instance, values={**instance.values, **kept})


def _revalued(instance: Instance, changes: Callable[[Matrix], Iterator[Matrix]]) -> Iterator[Instance]:
    for label, value in instance.values.items():
        before = cost(value)
        for changed in changes(value):
            if cost(changed) < before:
                yield replace(instance, values={**instance.values, label: changed})


def simpler(problem: InstanceProblem, instance: Instance) -> Iterator[Instance]:
    yield from _smaller(problem, instance)
    yield from _fewer_cases(problem, instance)
    if instance.skew > 1:
        yield replace(instance, skew=1)
    yield from _revalued(instance, _wholesale)
    yield from _revalued(instance, _entrywise)
