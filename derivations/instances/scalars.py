"""Scalars: ints, Fractions and the kinds of `Number`, which mix freely under +, - and *.

``if x`` is false only for the rational 0; `is_zero` and `sign` decide, or raise `UnsureError`.
"""

from __future__ import annotations

from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from fractions import Fraction
from math import gcd, isqrt
from typing import Any

from derivations.instances.errors import UndefinedError, UnsureError, WorkLimitError

Scalar = Any  # int | Fraction | Number
DIGITS = 50
MAX_BITS = 100_000
_DOWN, _UP = Context(DIGITS, ROUND_FLOOR), Context(DIGITS, ROUND_CEILING)


class Number:
    """A scalar that is not rational. Of two operands, the one of higher `level` does the arithmetic."""

    level: int

    def plus(self, other: Scalar) -> Scalar:
        raise NotImplementedError

    def times(self, other: Scalar) -> Scalar:
        raise NotImplementedError

    def reciprocal(self) -> Scalar:
        return enclose(self).reciprocal()

    def sign(self) -> int:
        return enclose(self).sign()

    def sqrt(self) -> Scalar:
        return enclose(self).sqrt()

    def log(self) -> Scalar:
        return enclose(self).log()

    def exp(self) -> Scalar:
        return enclose(self).exp()

    def is_zero(self) -> bool:
        return self.sign() == 0

    def __add__(self, other: Scalar) -> Scalar:
        if not other:
            return self
        return other.plus(self) if getattr(other, "level", 0) > self.level else self.plus(other)

    def __mul__(self, other: Scalar) -> Scalar:
        if not other:
            return 0
        return other.times(self) if getattr(other, "level", 0) > self.level else self.times(other)

    __radd__, __rmul__ = __add__, __mul__

    def __float__(self) -> float:
        return float(enclose(self).low)

    def __neg__(self) -> Scalar:
        return self.times(-1)

    def __sub__(self, other: Scalar) -> Scalar:
        return self + -other

    def __rsub__(self, other: Scalar) -> Scalar:
        return -self + other


class Surd(Number):
    """An irrational sum of rational multiples of roots of whole numbers.

    No two radicands differ by a square factor, so their roots are linearly independent and the sum is not 0.
    """

    level = 1

    def __init__(self, parts: dict[int, Scalar]) -> None:
        self.parts = parts

    @staticmethod
    def of(pairs: list[tuple[int, Scalar]]) -> Scalar:
        parts: dict[int, Scalar] = {1: 0}
        for radicand, weight in pairs:
            for known in parts:
                root = isqrt(known * radicand)
                if root * root == known * radicand:
                    parts[known] += weight * ratio(root, known)
                    break
            else:
                parts[radicand] = weight
        parts = {radicand: weight for radicand, weight in parts.items() if weight}
        if len(parts) > 8:
            return enclose(Surd(parts))
        return Surd(parts) if parts.keys() - {1} else parts.get(1, 0)

    def plus(self, other: Scalar) -> Scalar:
        return Surd.of([*self.parts.items(), *(other.parts.items() if isinstance(other, Surd) else [(1, other)])])

    def times(self, other: Scalar) -> Scalar:
        if not isinstance(other, Surd):
            return Surd({radicand: weight * other for radicand, weight in self.parts.items()})
        pairs = ((m, n, gcd(m, n), a * b) for m, a in self.parts.items() for n, b in other.parts.items())
        return Surd.of([(m * n // common**2, weight * common) for m, n, common, weight in pairs])

    def reciprocal(self) -> Scalar:
        if len(self.parts) > 2:
            return super().reciprocal()
        conjugate = Surd({m: weight * (-1) ** k for k, (m, weight) in enumerate(self.parts.items())})
        return conjugate * reciprocal(self * conjugate)


class Interval(Number):
    """A real number that lies between two decimals. Every operation rounds outwards."""

    level = 2

    def __init__(self, low: Decimal, high: Decimal) -> None:
        if max(abs(low.adjusted()) if low else 0, abs(high.adjusted()) if high else 0) > MAX_BITS // 4:
            raise WorkLimitError("the size of a number")
        self.low, self.high = low, high

    @staticmethod
    def around(low: Decimal, high: Decimal) -> Interval:
        """Widen two results that were rounded to the nearest, as those of `decimal`'s exp, ln and sqrt are."""
        return Interval(_DOWN.next_minus(low) if low else low, _UP.next_plus(high) if high else high)

    def plus(self, other: Scalar) -> Scalar:
        other = enclose(other)
        return Interval(_DOWN.add(self.low, other.low), _UP.add(self.high, other.high))

    def times(self, other: Scalar) -> Scalar:
        other = enclose(other)
        pairs = [(a, b) for a in (self.low, self.high) for b in (other.low, other.high)]
        return Interval(min(_DOWN.multiply(a, b) for a, b in pairs), max(_UP.multiply(a, b) for a, b in pairs))

    def reciprocal(self) -> Scalar:
        if not self.sign():
            raise UndefinedError
        return Interval(_DOWN.divide(1, self.high), _UP.divide(1, self.low))

    def sign(self) -> int:
        if self.low <= 0 <= self.high and self.low != self.high:
            raise UnsureError
        return (self.low > 0) - (self.high < 0)

    def sqrt(self) -> Scalar:
        if self.sign() < 0:
            raise UndefinedError
        return Interval.around(_DOWN.sqrt(self.low), _UP.sqrt(self.high))

    def log(self) -> Scalar:
        if self.sign() <= 0:
            raise UndefinedError
        return Interval.around(_DOWN.ln(self.low), _UP.ln(self.high))

    def exp(self) -> Scalar:
        if self.high > MAX_BITS or self.low < -MAX_BITS:
            raise WorkLimitError("the size of a number")
        return Interval.around(_DOWN.exp(self.low), _UP.exp(self.high))


PI = Interval(
    Decimal("3.1415926535897932384626433832795028841971693993751"),
    Decimal("3.1415926535897932384626433832795028841971693993752"),
)


def enclose(x: Scalar) -> Interval:
    if isinstance(x, Interval):
        return x
    if isinstance(x, Surd):
        return enclose(sum(enclose(radicand).sqrt() * weight for radicand, weight in x.parts.items()))
    if isinstance(x, Number):
        raise UnsureError
    return Interval(_DOWN.divide(x.numerator, x.denominator), _UP.divide(x.numerator, x.denominator))


def ratio(above: int, below: int) -> int | Fraction:
    """The quotient of two ints, as an int where it is one, since ints are far quicker."""
    return Fraction(above, below) if above % below else above // below


def reciprocal(x: Scalar) -> Scalar:
    if isinstance(x, Number):
        return x.reciprocal()
    if not x:
        raise UndefinedError
    return ratio(x.denominator, x.numerator)


def sign(x: Scalar) -> int:
    return x.sign() if isinstance(x, Number) else (x.numerator > 0) - (x.numerator < 0)


def is_zero(x: Scalar) -> bool:
    return x.is_zero() if isinstance(x, Number) else not x


def differs(x: Scalar) -> bool:
    """Whether x is certainly not 0."""
    try:
        return not is_zero(x)
    except UnsureError:
        return False


def sqrt(x: Scalar) -> Scalar:
    if isinstance(x, Number):
        return x.sqrt()
    if x < 0:
        raise UndefinedError
    radicand, weight = x.numerator * x.denominator, ratio(1, x.denominator)
    for prime in (2, 3, 5, 7):
        while radicand and radicand % prime**2 == 0:
            radicand, weight = radicand // prime**2, weight * prime
    return Surd.of([(radicand, weight)])


def log(x: Scalar) -> Scalar:
    return 0 if x == 1 else (x if isinstance(x, Number) else enclose(x)).log()


def exp(x: Scalar) -> Scalar:
    return 1 if x == 0 else (x if isinstance(x, Number) else enclose(x)).exp()


def bounded(x: Scalar) -> Scalar:
    for part in x.parts.values() if isinstance(x, Surd) else () if isinstance(x, Number) else (x,):
        if part.numerator.bit_length() + part.denominator.bit_length() > MAX_BITS:
            raise WorkLimitError("the size of a number")
    return x


def power(x: Scalar, exponent: int | Fraction) -> Scalar:
    """x to a power that is whole or a half."""
    if exponent.denominator == 2:
        x = sqrt(x)
    if exponent < 0:
        x = reciprocal(x)
    result: Scalar = 1
    for bit in bin(abs(exponent.numerator))[2:]:
        result = bounded(result * result * (x if bit == "1" else 1))
    return result
