"""Dual numbers, which carry an exact derivative through any calculation."""

from derivations.instances import scalars
from derivations.instances.errors import UnsureError
from derivations.instances.scalars import Number, Scalar, reciprocal

FIRST_LEVEL = 10


class Dual(Number):
    """value + slope · ε, where ε² = 0. Each nested derivative has its own ε, told apart by `level`."""

    def __init__(self, value: Scalar, slope: Scalar, level: int) -> None:
        self.value, self.slope, self.level = value, slope, level

    def plus(self, other: Scalar) -> Scalar:
        value, slope = split(other, self.level)
        return Dual(self.value + value, self.slope + slope, self.level)

    def times(self, other: Scalar) -> Scalar:
        value, slope = split(other, self.level)
        return Dual(self.value * value, self.slope * value + self.value * slope, self.level)

    def reciprocal(self) -> Scalar:
        inverse = reciprocal(self.value)
        return Dual(inverse, -self.slope * inverse * inverse, self.level)

    def sign(self) -> int:
        """The sign in a whole neighbourhood."""
        if scalars.is_zero(self.value):
            raise UnsureError
        return scalars.sign(self.value)

    def sqrt(self) -> Scalar:
        root = scalars.sqrt(self.value)
        return Dual(root, self.slope * reciprocal(2 * root), self.level)

    def log(self) -> Scalar:
        return Dual(scalars.log(self.value), self.slope * reciprocal(self.value), self.level)

    def exp(self) -> Scalar:
        value = scalars.exp(self.value)
        return Dual(value, self.slope * value, self.level)


def split(x: Scalar, level: int) -> tuple[Scalar, Scalar]:
    """The value and the slope of x, for the innermost ε."""
    return (x.value, x.slope) if isinstance(x, Dual) and x.level == level else (x, 0)
