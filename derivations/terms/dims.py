"""Symbolic sizes: whole numbers such as n, p + 1, p_1 + p_2 or n·m."""

from __future__ import annotations

from collections.abc import Mapping
from functools import lru_cache, reduce
from math import prod
from typing import NamedTuple


def factors(name: str) -> list[str]:
    """The sizes in a product. Its name lists them in order, with a dot between."""
    return name.split("·")


class Dim(NamedTuple):
    """A constant plus whole multiples of named sizes, each of which is at least 1, and of their products."""

    constant: int = 0
    parts: tuple[tuple[str, int], ...] = ()

    @staticmethod
    def of(size: Dim | int | str) -> Dim:
        if isinstance(size, Dim):
            return size
        return Dim(size) if isinstance(size, int) else Dim(0, ((size, 1),))

    def plus(self, other: Dim, times: int = 1) -> Dim:
        """Return self + times · other."""
        parts = dict(self.parts)
        for name, count in other.parts:
            parts[name] = parts.get(name, 0) + times * count
        return Dim(self.constant + times * other.constant, tuple(sorted(p for p in parts.items() if p[1])))

    def minus(self, other: Dim) -> Dim:
        return self.plus(other, -1)

    def times(self, other: Dim) -> Dim:
        total = Dim().plus(other, self.constant).plus(Dim(0, self.parts), other.constant)
        for first, a in self.parts:
            for second, b in other.parts:
                total = total.plus(Dim.of("·".join(sorted(factors(first) + factors(second)))), a * b)
        return total

    @property
    def names(self) -> set[str]:
        return {factor for name, _ in self.parts for factor in factors(name)}

    def substitute(self, values: Mapping[str, Dim]) -> Dim:
        total = Dim(self.constant)
        for name, count in self.parts:
            total = total.plus(reduce(Dim.times, (values.get(f, Dim.of(f)) for f in factors(name))), count)
        return total

    def at_least(self, other: Dim) -> bool:
        """Whether self ≥ other whatever the named sizes are."""
        gap = self.minus(other)
        least = gap.constant + sum(count for _, count in gap.parts)
        if any("·" in name for name, _ in gap.parts):  # count each size from 0, and multiply out
            gap = gap.substitute({name: Dim(1, ((name, 1),)) for name in gap.names})
        return least >= 0 and all(count > 0 for _, count in gap.parts)

    def value(self, sizes: Mapping[str, int]) -> int:
        total = self.constant
        for name, count in self.parts:
            total += count * (sizes[name] if name in sizes else prod(sizes[f] for f in factors(name)))
        return total

    def __str__(self) -> str:
        pieces = [(count, name) for name, count in sorted(self.parts, key=lambda part: part[1] < 0)]
        if self.constant or not pieces:
            pieces.append((self.constant, ""))
        text = "".join(
            f" {'-' if count < 0 else '+'} {'' if abs(count) == 1 and name else abs(count)}{name}"
            for count, name in pieces
        )
        return text.removeprefix(" + ").strip()


Shape = tuple[Dim, Dim]
ZERO, ONE = Dim(0), Dim(1)
SCALAR: Shape = (ONE, ONE)


@lru_cache(maxsize=4096)
def describe(shape: Shape) -> str:
    """Return a shape as people write it, such as ``n×(p + 1)``."""
    return "×".join(f"({dim})" if " " in str(dim) else str(dim) for dim in shape)
