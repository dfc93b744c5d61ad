"""Γ at whole numbers and halves, and the distribution functions and quantiles of the standard laws, in intervals."""

from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from itertools import count
from math import prod

from derivations.instances.errors import UndefinedError, UnsureError, WorkLimitError
from derivations.instances.moment_variables import Opaque, Unknown
from derivations.instances.scalars import PI, Interval, Number, Scalar, enclose, exp, power, reciprocal, sign

HALF = Fraction(1, 2)
MAX_ARGUMENT, MAX_TERMS, MAX_GUESSES = 200, 600, 60
_NEGLIGIBLE, _WIDTH = Decimal("1e-36"), Fraction(1, 10**29)


def gamma(a: Scalar) -> Scalar:
    if isinstance(a, Opaque):
        return Unknown()
    if sign(a) <= 0:
        raise UndefinedError
    if isinstance(a, Number) or a.denominator > 2 or a > MAX_ARGUMENT:
        raise UnsureError
    return prod(a - k for k in range(1, int(a + HALF))) * power(PI, (a.denominator - 1) * HALF)


def _series(x: Interval, ratio: Callable[[int], Fraction], limit: Fraction) -> Interval:
    """1 + Σ r₀ ⋯ rₖ xᵏ⁺¹ for x > 0, where the ratios tend monotonically to their limit."""
    term = total = enclose(1)
    for k in range(MAX_TERMS):
        step = ratio(k)
        term *= x * step
        total += term
        if term.high < _NEGLIGIBLE and (x * max(step, limit)).high < Decimal("0.9"):
            return total + Interval(Decimal(0), 10 * _NEGLIGIBLE)  # the rest is less than a geometric series
    raise WorkLimitError("the terms of a series")


def _incomplete_gamma(a: Fraction, x: Scalar) -> Scalar:
    front = power(enclose(x), a) * exp(-x) * reciprocal(gamma(a + 1))
    return front * _series(enclose(x), lambda k: 1 / (a + 1 + k), Fraction(0))


def _incomplete_beta(a: Fraction, b: Fraction, x: Scalar) -> Scalar:
    if (x := enclose(x)).low > Decimal("0.51"):
        return 1 - _incomplete_beta(b, a, 1 - x)
    front = power(x, a) * power(1 - x, b) * gamma(a + b) * reciprocal(gamma(a + 1) * gamma(b))
    return front * _series(x, lambda k: (a + b + k) / (a + 1 + k), Fraction(1))


def cdf(family: str, degrees: tuple[Scalar, ...], x: Scalar) -> Scalar:
    """The chance of at most x, under the standard normal law, or a central χ², t or F on whole degrees of freedom."""
    if any(isinstance(d, Number) or d.denominator != 1 for d in degrees):
        raise UnsureError
    if family in ("normal", "student"):
        square = ("fisher", (1, *degrees)) if degrees else ("chi2", (1,))
        return HALF + sign(x) * HALF * cdf(*square, x * x)
    if sign(x) <= 0:
        return 0
    if family == "chi2":
        return _incomplete_gamma(degrees[0] * HALF, x * HALF)
    a, b = degrees
    return _incomplete_beta(a * HALF, b * HALF, a * x * reciprocal(a * x + b))


@lru_cache(maxsize=256)
def quantile(family: str, degrees: tuple[Scalar, ...], chance: Scalar) -> Scalar:
    """Found by the Illinois method, and then shown to lie between two close numbers."""
    if sign(chance) <= 0 or sign(1 - chance) <= 0:
        raise UndefinedError
    if isinstance(chance, Number):
        raise UnsureError
    if family in ("normal", "student") and chance <= HALF:
        return 0 if chance == HALF else -quantile(family, degrees, 1 - chance)

    def excess(x: Fraction) -> Fraction:
        return Fraction(enclose(cdf(family, degrees, x) - chance).low)

    a, b = Fraction(0), next(Fraction(4**k) for k in count() if k > 20 or excess(Fraction(4**k)) > 0)
    at_a, at_b = excess(a), excess(b)
    for _ in range(MAX_GUESSES):
        if abs(at_b) < _WIDTH / 10**3 or at_a == at_b:
            break
        guess = Fraction(enclose(b - at_b * (b - a) / (at_b - at_a)).low)
        there = excess(guess)
        (a, at_a), b, at_b = (b, at_b) if there * at_b < 0 else (a, at_a / 2), guess, there
    low, high = b * (1 - _WIDTH), b * (1 + _WIDTH)
    if sign(cdf(family, degrees, low) - chance) >= 0 or sign(cdf(family, degrees, high) - chance) <= 0:
        raise UnsureError
    return Interval(enclose(low).low, enclose(high).high)
