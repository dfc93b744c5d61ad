"""Arrays of rational numbers over one denominator: every float is one, so nothing here rounds."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sympy import ZZ
from sympy.polys.matrices import DomainMatrix

from derivations.testing.problems import Array


@dataclass(frozen=True)
class Rational:
    """An array of Python integers, divided by a positive one."""

    numerator: Any
    denominator: int = 1

    @classmethod
    def of(cls, values: ArrayLike) -> Rational:
        array = np.asarray(values, dtype=float)
        ratios = [value.as_integer_ratio() for value in array.ravel().tolist()]
        common = max((below for _, below in ratios), default=1)  # they are all powers of two
        above = np.array([above * (common // below) for above, below in ratios], dtype=object)
        return cls(above.reshape(array.shape), common)

    @property
    def T(self) -> Rational:
        return Rational(self.numerator.T, self.denominator)

    def __getitem__(self, index: Any) -> Rational:
        return Rational(self.numerator[index], self.denominator)

    def __add__(self, other: Rational) -> Rational:
        above = self.numerator * other.denominator + other.numerator * self.denominator
        return Rational(above, self.denominator * other.denominator)

    def __sub__(self, other: Rational) -> Rational:
        return self + Rational(-other.numerator, other.denominator)

    def __mul__(self, other: Rational) -> Rational:
        return Rational(self.numerator * other.numerator, self.denominator * other.denominator)

    def __matmul__(self, other: Rational) -> Rational:
        return Rational(self.numerator @ other.numerator, self.denominator * other.denominator)

    def row_sums(self) -> Rational:
        return Rational(self.numerator.sum(axis=1), self.denominator)

    def signs(self) -> Array:
        return np.sign(self.numerator).astype(float)

    def rounded(self) -> Array:
        """The nearest floats: Python rounds a quotient of integers correctly."""
        return np.asarray(self.numerator / self.denominator, dtype=float)

    def solve(self, right: Rational) -> Rational:
        """Return the inverse of this matrix times the matrix ``right``."""
        above, below = self._over_integers().solve_den(right._over_integers(), method="rref")
        entries = np.array([int(entry) for entry in above.to_list_flat()], dtype=object).reshape(above.shape)
        return Rational(entries * (self.denominator * (1 if below > 0 else -1)), abs(int(below)) * right.denominator)

    def independent_columns(self) -> list[int]:
        """The columns that are not combinations of earlier ones."""
        return list(self._over_integers().rref_den()[2])

    def _over_integers(self) -> DomainMatrix:
        rows = [[ZZ(entry) for entry in row] for row in self.numerator.tolist()]
        return DomainMatrix(rows, self.numerator.shape, ZZ).to_sparse()
