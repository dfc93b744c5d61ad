"""Responses sorted into groups by one or more factors."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from numeric.common.inputs import Indices, Vector, as_codes, as_vector, shared_index
from numeric.errors import require


@dataclass(frozen=True)
class Grouping:
    """A level for each row, numbered from 0. Every level occurs."""

    codes: Indices
    levels: list[Any]

    @classmethod
    def of(cls, codes: Indices, levels: list[Any]) -> "Grouping":
        used, renumbered = np.unique(codes, return_inverse=True)
        return cls(renumbered, [levels[code] for code in used])


def grouped(y: ArrayLike, factors: Mapping[str, Any]) -> tuple[Vector, list[Grouping], int]:
    """Return y and the factors on the rows that have them all, and how many rows do not."""
    values = as_vector(y, "y")
    require(not np.isinf(values).any(), "y has an infinite value")
    shared_index(y, *factors.values())
    coded = [as_codes(labels, name, len(values)) for name, labels in factors.items()]
    complete = np.all([~np.isnan(values), *(codes >= 0 for codes, _ in coded)], axis=0)
    groupings = [Grouping.of(codes[complete], levels) for codes, levels in coded]
    for name, grouping in zip(factors, groupings, strict=True):
        require(len(grouping.levels) > 1, f"{name} needs at least two levels among the complete rows")
    return values[complete], groupings, int((~complete).sum())


@dataclass(frozen=True)
class Cells:
    """All that an analysis of variance needs to know of the groups."""

    sizes: Vector  # total weights
    means: Vector
    deviations: Vector  # from the grand mean, without the rounding of `means`
    within_ss: float

    @property
    def between_ss(self) -> float:
        return float(self.sizes @ self.deviations**2)


def summarise(y: Vector, codes: Indices, weights: Vector | None = None) -> Cells:
    """Take each mean twice: the second is what rounding took from the first. Theorem: ``oneway_decomposition``."""
    w = np.ones(len(y)) if weights is None else weights
    sizes = np.bincount(codes, w).astype(float, copy=False)
    rough = np.bincount(codes, w * y) / sizes
    within = y - rough[codes]
    correction = np.bincount(codes, w * within) / sizes
    within -= correction[codes]
    deviations = rough - np.average(rough, weights=sizes) + correction
    deviations -= np.average(deviations, weights=sizes)
    return Cells(sizes, rough + correction, deviations, float((w * within**2).sum()))
