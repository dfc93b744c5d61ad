"""Counting steps, each about one operation on two small fractions, so that limits are alike on every machine."""

from collections.abc import Iterator
from contextlib import contextmanager

from derivations.instances.errors import WorkLimitError
from derivations.instances.matrices import Matrix, is_diagonal
from derivations.instances.scalars import Number, bounded

STEPS = 1_200_000


class Budget:
    def __init__(self, steps: int = STEPS) -> None:
        self.steps, self.spent = steps, 0

    def spend(self, steps: int) -> None:
        self.spent += steps
        if self.spent > self.steps:
            raise WorkLimitError("the steps of exact arithmetic")

    @contextmanager
    def at_most(self, steps: int) -> Iterator[None]:
        """Allow a part of the work only so many of the steps that are left, and charge no more if it gives up."""
        whole, self.steps = self.steps, min(self.steps, self.spent + steps)
        try:
            yield
        finally:
            self.steps, self.spent = whole, self.spent if self.steps == whole else min(self.spent, self.steps)

    def eliminate(self, a: Matrix, passes: int = 1) -> None:
        """Pay for Gaussian elimination, in which numbers grow with the size of the matrix."""
        short, long = sorted((len(a), len(a[0])))
        if is_diagonal(a):
            self.spend(short * long)
        else:
            if any(isinstance(x, Number) for row in a for x in row):  # a determinant of polynomials multiplies out
                passes *= 2 * short * (1 + _length(a[0][0]) // 2) ** (short - 1)
            self.spend(passes * short * short * long * weight(a) * (1 + short // 8) // 2)


def _length(x: object) -> int:
    """How many terms a polynomial has, or all those in a product of powers or a series."""
    inner = [*getattr(x, "factors", ()), getattr(x, "constant", 0)] if hasattr(x, "factors") else []
    terms = getattr(x, "terms", None) or getattr(x, "weights", {})
    nested = isinstance(next(iter(terms.values()), 0), Number)
    return len(terms) + sum(map(_length, [*inner, *(terms.values() if nested else ())]))


def weight(a: Matrix) -> int:
    """About how many steps an operation on one entry takes, going by the first and the last."""
    found = 1
    for x in (a[0][0], a[-1][-1]):
        if isinstance(x, Number):
            found = max(found, 4 + _length(x))
        elif (bits := x.numerator.bit_length() + x.denominator.bit_length()) >= 256:
            bounded(x)
            found = max(found, 1 + (bits >> 8) + (bits >> 10) ** 2)
    return found
