"""Symbolic sizes: whole numbers such as n, p + 1 or p_1 + p_2."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple


class Dim(NamedTuple):
    """A constant plus whole multiples of named sizes, each of which is at least 1."""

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

    def at_least(self, other: Dim) -> bool:
        """Whether self ≥ other whatever the named sizes are."""
        gap = self.minus(other)
        return all(count > 0 for _, count in gap.parts) and gap.constant + sum(c for _, c in gap.parts) >= 0

    def value(self, sizes: Mapping[str, int]) -> int:
        return self.constant + sum(count * sizes[name] for name, count in self.parts)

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


def describe(shape: Shape) -> str:
    """Return a shape as people write it, such as ``n×(p + 1)``."""
    return "×".join(f"({dim})" if " " in str(dim) else str(dim) for dim in shape)
