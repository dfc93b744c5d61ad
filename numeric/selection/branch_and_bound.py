"""The best subset of every size, by branch and bound.

A node is a model whose columns are each fixed or still free. Its two children fix and drop the free column that
matters most. Dropping columns never lowers the SSE, so a node that cannot beat any record is cut off with all that
lies below it. Theorem: ``sse_decreases_with_columns``.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from numeric.algorithms.qr import drop_aliased, lengths, triangle, triangular_inverse
from numeric.common.inputs import Indices, Mask, Matrix, Vector
from numeric.common.progress import status
from numeric.errors import DataError, require

MOST_COLUMNS = 62  # a subset is the bits of an integer
MOST_NODES = 30_000_000
MOST_BASES = 5_000
_BATCH = 512  # nodes that are handled together


class _Nodes(NamedTuple):
    """Nodes with the same number of free columns. Every field has an entry for each."""

    subset: NDArray[np.int64]
    size: Indices
    rss: Vector
    free: NDArray[np.int64]  # the bit of each free column
    root: Matrix  # the free columns' rows of a T with TTᵀ = (XᵀX)⁻¹ and β̂ = T effects
    effects: Matrix

    def take(self, which: Mask | slice) -> "_Nodes":
        return _Nodes._make(field[which] for field in self)


class _Search:
    def __init__(self, largest: int, p: int) -> None:
        self.rss = np.where(np.arange(p + 1) <= largest, np.inf, -np.inf)  # the record for each size
        self.subsets = np.zeros(p + 1, dtype=np.int64)
        self.visited = 0

    def record(self, subset: NDArray[np.int64], size: Indices, rss: Vector) -> None:
        better = np.flatnonzero(rss < self.rss[size])
        for i in better[np.argsort(rss[better])]:
            if rss[i] < self.rss[size[i]]:
                self.rss[size[i]], self.subsets[size[i]] = rss[i], subset[i]

    def branch(self, nodes: _Nodes) -> _Nodes:
        """Return the children of the nodes that may yet beat a record."""
        m = nodes.free.shape[1]
        variance = np.einsum("ijk,ijk->ij", nodes.root, nodes.root)
        coef = np.einsum("ijk,ik->ij", nodes.root, nodes.effects)
        cost = coef**2 / variance  # of dropping each column alone. Theorem: ``extra_sum_of_squares``
        order = np.argsort(cost, axis=1)
        bound = nodes.rss[:, None] + np.take_along_axis(cost, order, axis=1)  # r columns cost at least the r-th least
        alive = np.flatnonzero((bound < self.rss[nodes.size[:, None] - np.arange(1, m + 1)]).any(axis=1))
        rest, top = (alive[:, None], order[alive, :-1]), (alive, order[alive, -1])
        subset, size, rss, effects = nodes.subset[alive], nodes.size[alive], nodes.rss[alive], nodes.effects[alive]
        fixed = _Nodes(subset, size, rss, nodes.free[rest], nodes.root[rest], effects)

        unit = nodes.root[top] / np.sqrt(variance[top])[:, None]  # the direction that the fit loses with the column
        root = fixed.root - np.einsum("ijk,ik->ij", fixed.root, unit)[:, :, None] * unit[:, None, :]
        effects = effects - np.einsum("ik,ik->i", effects, unit)[:, None] * unit
        dropped = _Nodes(subset - nodes.free[top], size - 1, rss + cost[top], fixed.free, root, effects)
        self.record(dropped.subset, dropped.size, dropped.rss)
        return _Nodes._make(map(np.concatenate, zip(fixed, dropped, strict=True)))

    def explore(self, R: Matrix, columns: list[int], fixed: int) -> Iterator[None]:
        """Search the subsets of independent columns that include the first `fixed`. R is their joint triangle."""
        k, bits = len(columns), 1 << np.array(columns, dtype=np.int64)
        tail = np.cumsum(R[::-1, -1] ** 2)[::-1]
        self.record(np.cumsum([0, *bits]), np.arange(k + 1), tail)
        start = (bits.sum(), k, tail[-1], bits[fixed:], triangular_inverse(R[:-1, :-1])[fixed:], R[:-1, -1])
        stack = [_Nodes(*(np.array([field]) for field in start))]
        while stack:
            nodes = stack.pop()
            if len(nodes.rss) > _BATCH:
                half = len(nodes.rss) // 2
                stack += [nodes.take(slice(half, None)), nodes.take(slice(half))]
            elif nodes.free.size:
                self.visited += len(nodes.rss)
                stack.append(self.branch(nodes))
                yield


def _bases(A: Matrix, fixed: list[int], free: list[int], largest: int) -> Iterator[tuple[Matrix, list[int], int]]:
    """Split a node until its columns are independent: of columns that are aliased together, one must go."""
    columns = fixed + free
    kept, R = drop_aliased(triangle(A[:, [*columns, -1]]))
    if len(kept) == len(columns):
        yield R, columns, len(fixed)
        return
    j = min(set(range(len(columns))) - set(kept))
    combination = np.linalg.lstsq(A[:, columns[:j]], A[:, columns[j]], rcond=0)[0]
    tied = [columns[i] for i in [j, *np.flatnonzero(np.abs(combination) > 1e-11)] if i >= len(fixed)]
    for i in range(min(len(tied), largest - len(fixed) + 1)):
        yield from _bases(A, fixed + tied[:i], [column for column in free if column not in tied[: i + 1]], largest)


def _forward_order(A: Matrix) -> list[int]:
    """Return the columns in the order of forward selection, whose models make good first records."""
    X, y = A[:, :-1].copy(), A[:, -1]
    order: list[int] = []
    for _ in range(X.shape[1]):
        size = np.maximum(lengths(X), 1e-10)
        gain = np.abs(y @ X) / size
        gain[order] = -1
        order.append(j := int(gain.argmax()))
        X -= np.outer(X[:, j], X[:, j] @ X) / size[j] ** 2
    return order


def best_of_each_size(joint: Matrix, largest: int) -> list[list[int]]:
    """Return the columns of least SSE for the sizes from 0 to `largest`, which is at most their rank.

    `joint` has the response as its last column.
    """
    p = joint.shape[1] - 1
    require(p <= MOST_COLUMNS, f"best subsets takes at most {MOST_COLUMNS} columns, not {p}: try stepwise or the lasso")
    size = lengths(joint)
    A, search = joint / np.where(size > 0, size, 1), _Search(largest, p)
    with status("best subsets") as show:
        for count, basis in enumerate(_bases(A, [], _forward_order(A), largest)):
            require(
                count < MOST_BASES, "too many columns are aliased for an exact search: drop some, or lower max_size"
            )
            for _ in search.explore(*basis):
                if search.visited > MOST_NODES:
                    raise DataError(
                        f"best subsets gave up after {MOST_NODES:,} models: lower max_size, or try stepwise"
                    )
                show(f"{search.visited:,} models")
    return [[j for j in range(p) if subset >> j & 1] for subset in search.subsets[: largest + 1].tolist()]
