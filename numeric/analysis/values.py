"""The values that a column or a variable of a formula can have. Missing numbers are NaN."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Numbers: TypeAlias = NDArray[np.float64]
Mask: TypeAlias = NDArray[np.bool_]
Indices: TypeAlias = NDArray[np.intp]

TRUTH = ("FALSE", "TRUE")


@dataclass(frozen=True)
class Factor:
    """Categories. Row i has the level ``levels[codes[i]]``, or none if its code is −1; the first is the baseline."""

    codes: Indices
    levels: tuple[str, ...]
    ordered: bool = False
    logical: bool = False  # TRUE and FALSE, which also count as 1 and 0

    @staticmethod
    def of_numbers(x: Numbers) -> "Factor":
        """Make a level of each value, in increasing order."""
        values = np.unique(x[~np.isnan(x)])
        labels = [level_text(value) for value in values.tolist()]
        distinct = Factor(np.where(np.isnan(x), -1, np.searchsorted(values, x)), tuple(labels))
        return distinct.with_levels(list(dict.fromkeys(labels)))  # 0.1 + 0.2 and 0.3 are one level

    @staticmethod
    def of_truth(true: Mask, missing: Mask) -> "Factor":
        return Factor(np.where(missing, -1, true).astype(np.intp), TRUTH, logical=True)

    def with_levels(self, levels: Sequence[str]) -> "Factor":
        """Recode to these levels, in this order. A row of any other level becomes missing."""
        position = {level: k for k, level in enumerate(levels)}
        recoded = np.array([*(position.get(level, -1) for level in self.levels), -1], dtype=np.intp)
        return replace(self, codes=recoded[self.codes], levels=tuple(levels))

    def after_levels(self, known: Sequence[str]) -> "Factor":
        """Recode to these levels, followed by any others that there are."""
        return self.with_levels(list(dict.fromkeys([*known, *self.levels])))

    def counts(self) -> Indices:
        """Return the number of rows at each level."""
        return np.bincount(self.codes + 1, minlength=len(self.levels) + 1)[1:]

    def without_unused(self) -> "Factor":
        return self.with_levels([level for level, count in zip(self.levels, self.counts(), strict=True) if count])


@dataclass(frozen=True)
class Block:
    """Several columns that enter a model together, as those of ``poly(x, 3)`` do."""

    columns: Sequence[Numbers]
    suffixes: Sequence[str]


Column: TypeAlias = Numbers | Factor
Value: TypeAlias = Column | Block


def is_missing(value: Value) -> Mask:
    if isinstance(value, Block):
        return np.logical_or.reduce([np.isnan(column) for column in value.columns])
    return value.codes < 0 if isinstance(value, Factor) else np.isnan(value)


def select(value: Value, rows: Indices | Mask | slice) -> Value:
    """Keep some rows, and of a factor's levels those that still occur."""
    if isinstance(value, Block):
        return Block([column[rows] for column in value.columns], value.suffixes)
    if isinstance(value, Factor):
        kept = replace(value, codes=value.codes[rows])
        return kept if kept.logical else kept.without_unused()
    return value[rows]


def level_text(x: float) -> str:
    """Write a number as a level. R reads whole numbers as integers, which it writes in full.

    So are those here that 15 digits would not tell apart.
    """
    return str(int(x)) if x.is_integer() and not 2**31 <= abs(x) < 1e15 and abs(x) < 1e20 else number_text(x)


def number_text(x: float) -> str:
    """Write a number as R does in a name: to 15 digits, with an exponent only where that is shorter.

    >>> [number_text(x) for x in (2.0, 0.50, 1e5, 123456.0, 1e-4)]
    ['2', '0.5', '1e+05', '123456', '1e-04']
    """
    x = float(f"{x:.15g}") + 0.0
    plain, scientific = np.format_float_positional(x, trim="-"), np.format_float_scientific(x, trim="-")
    return min(plain, scientific, key=len)
