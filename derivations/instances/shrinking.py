"""Simpler neighbours of an instance."""

from collections.abc import Iterator
from dataclasses import replace

from derivations.instances.instance import Instance
from derivations.instances.matrices import Matrix, cells, table
from derivations.instances.scalars import Scalar


def _cost(x: Scalar) -> int:
    return 2 * abs(x.numerator) + (x < 0) + 4 * (x.denominator - 1)


def _total(value: Matrix) -> int:
    return sum(map(_cost, cells(value)))


def complexity(instance: Instance) -> tuple[int, int]:
    return sum(instance.sizes.values()), sum(map(_total, instance.values.values()))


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
            for y in dict.fromkeys((0, 1, -1, 2, int(x / 2))):
                if _cost(y) < _cost(x) and not (symmetric and j > i):
                    changed = [list(line) for line in value]
                    changed[i][j] = y
                    if symmetric:
                        changed[j][i] = y
                    yield changed


def simpler(instance: Instance) -> Iterator[Instance]:
    if instance.skew > 1:
        yield replace(instance, skew=1)
    for changes in (_wholesale, _entrywise):
        for label, value in instance.values.items():
            for changed in changes(value):
                if _total(changed) < _total(value):
                    yield replace(instance, values={**instance.values, label: changed})
