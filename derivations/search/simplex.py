"""Exact non-negative solutions of linear equations."""

from collections.abc import Hashable, Mapping, Sequence
from fractions import Fraction
from typing import TypeVar

Row = TypeVar("Row", bound=Hashable)
MAX_PIVOTS = 60


def _usable(columns: Sequence[Mapping[Row, Fraction | int]], target: Mapping[Row, Fraction | int]) -> list[int] | None:
    """Drop each column with an entry that nothing could cancel; None if that puts the target out of reach."""
    kept = list(range(len(columns)))
    while True:
        signs = {(key, value > 0) for j in kept for key, value in columns[j].items()}
        if not all((key, value > 0) in signs for key, value in target.items()):
            return None
        usable = [j for j in kept if all(key in target or (key, v < 0) in signs for key, v in columns[j].items())]
        if usable == kept:
            return kept
        kept = usable


def nonnegative_combination(
    columns: Sequence[Mapping[Row, Fraction | int]], target: Mapping[Row, Fraction | int]
) -> dict[int, Fraction] | None:
    """Find x ≥ 0 with Σ xⱼ columnⱼ = target, by the first phase of the simplex method with Bland's rule."""
    if (usable := _usable(columns, target)) is None:
        return None
    table: dict[Row, dict[int, Fraction]] = {key: {-1: Fraction(value)} for key, value in target.items()}
    for j in usable:
        for key, value in columns[j].items():
            table.setdefault(key, {})[j] = Fraction(value)
    rows = [{j: -v for j, v in row.items()} if row.get(-1, 0) < 0 else row for row in table.values()]
    basis: dict[int, int] = {}  # row ↦ its column; the other rows still hold an artificial variable
    for _ in range(MAX_PIVOTS):
        gains: dict[int, Fraction] = {}
        for k, row in enumerate(rows):
            for j, value in row.items() if k not in basis else ():
                gains[j] = gains.get(j, 0) + value
        if not gains.get(-1):
            return {j: rows[k][-1] for k, j in basis.items() if rows[k].get(-1)}
        entering = min((j for j, gain in gains.items() if j >= 0 and gain > 0), default=None)
        if entering is None:
            return None
        bounds = (
            (row.get(-1, 0) / row[entering], basis.get(k, -1), k)
            for k, row in enumerate(rows)
            if row.get(entering, 0) > 0
        )
        leaving = min(bounds)[2]
        pivot = rows[leaving] = {j: v / rows[leaving][entering] for j, v in rows[leaving].items()}
        basis[leaving] = entering
        for row in rows:
            if row is not pivot and (factor := row.get(entering)):
                for j, value in pivot.items():
                    if left := row.pop(j, 0) - factor * value:
                        row[j] = left
    return None
