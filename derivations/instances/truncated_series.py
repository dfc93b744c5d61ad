"""Numbers that vary with an h → 0⁺: the first few terms of a series in powers of h, and the order of its error."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from math import factorial, inf, prod
from typing import Any, NamedTuple

from derivations.instances import scalars
from derivations.instances.errors import NoLimitError, UndefinedError, UnsureError
from derivations.instances.evidence import is_tiny
from derivations.instances.scalars import Number, Scalar, differs


class ImpreciseError(UnsureError):
    """More terms might settle it."""


class Kind(NamedTuple):
    depth: int  # how many powers of h are kept, from the leading one
    level: float  # as in `Number`: coefficients are of lower levels


class TruncatedSeries(Number):
    """Σ terms[k]·hᵏ + O(h^error). Signs and zeros are those for all small h."""

    def __init__(self, terms: dict[Any, Scalar], error: float, kind: Kind) -> None:
        self.terms, self.error, self.kind, self.level = terms, error, kind, kind.level  # type: ignore[assignment]

    @staticmethod
    def of(terms: dict[Any, Scalar], kind: Kind, error: float = inf) -> Scalar:
        terms = {k: c for k, c in terms.items() if c and k < error}
        if terms and max(terms) >= min(terms) + kind.depth:
            error = min(k for k in terms if k >= min(terms) + kind.depth)
            terms = {k: c for k, c in terms.items() if k < error}
        return terms.get(0, 0) if error == inf and terms.keys() <= {0} else TruncatedSeries(terms, error, kind)

    @property
    def low(self) -> float:
        return min(self.terms, default=self.error)

    def _like(self, other: Scalar) -> TruncatedSeries:
        return other if isinstance(other, TruncatedSeries) else TruncatedSeries({0: other}, inf, self.kind)

    def plus(self, other: Scalar) -> Scalar:
        other = self._like(other)
        terms = {k: self.terms.get(k, 0) + other.terms.get(k, 0) for k in self.terms | other.terms}
        return TruncatedSeries.of(terms, self.kind, min(self.error, other.error))

    def times(self, other: Scalar) -> Scalar:
        other = self._like(other)
        error = min(self.error + other.low, other.error + self.low)
        terms: dict[int, Scalar] = {}
        for j, a in self.terms.items():
            for k, b in other.terms.items():
                if j + k >= self.low + other.low + self.kind.depth:
                    error = min(error, j + k)
                elif j + k < error:
                    terms[j + k] = terms.get(j + k, 0) + a * b
        return TruncatedSeries.of(terms, self.kind, error)

    def _lead(self) -> tuple[int, Scalar]:
        if not self.terms:
            raise ImpreciseError
        k = min(self.terms)
        if not differs(self.terms[k]):
            raise UnsureError
        return k, self.terms[k]

    def _composed(self, coefficient: Callable[[int], Scalar], scale: Scalar, shift: int) -> Scalar:
        """Σ coefficient(j)·rʲ, where r is what follows the term in h^shift, divided by that power and times `scale`."""
        rest = TruncatedSeries.of(
            {k - shift: c * scale for k, c in self.terms.items() if k > shift}, self.kind, self.error - shift
        )
        if not rest:
            return coefficient(0)
        count = self.kind.depth + (not coefficient(0))
        result: Scalar = TruncatedSeries({}, 0, self.kind)
        for j in reversed(range(count)):
            result = result * rest + coefficient(j)
        return result

    def _power(self, exponent: Fraction) -> Scalar:
        k, c = self._lead()
        binomial = self._composed(
            lambda j: Fraction(prod(exponent - i for i in range(j)), factorial(j)), scalars.reciprocal(c), k
        )
        return TruncatedSeries.of({k * exponent: scalars.power(c, exponent)}, self.kind) * binomial

    def reciprocal(self) -> Scalar:
        return self._power(Fraction(-1))

    def sqrt(self) -> Scalar:
        if self.sign() < 0:
            raise UndefinedError
        return self._power(Fraction(1, 2))

    def log(self) -> Scalar:
        k, c = self._lead()
        start = scalars.log(c)
        if k:
            raise UnsureError
        return start + self._composed(lambda j: j and Fraction((-1) ** (j + 1), j), scalars.reciprocal(c), 0)

    def exp(self) -> Scalar:
        if self.error <= 0 and not self.terms:
            raise ImpreciseError
        if self.low < 0:
            raise UnsureError
        return scalars.exp(self.terms.get(0, 0)) * self._composed(lambda j: Fraction(1, factorial(j)), 1, 0)

    def sign(self) -> int:
        return scalars.sign(self._lead()[1])

    def is_zero(self) -> bool:
        return not self._lead()


def limit(x: Scalar) -> Scalar:
    """The value at h = 0.

    A growing term that is too near 0 to tell is added to it. It would leave no limit if it were not 0, so a value that
    differs still refutes; and no value is then certainly equal.
    """
    if not isinstance(x, TruncatedSeries):
        return x
    growing = [c for k, c in x.terms.items() if k < 0]
    if any(map(differs, growing)):
        raise NoLimitError("grows without bound")
    if not all(map(is_tiny, growing)):
        raise UnsureError
    if x.error <= 0:
        raise ImpreciseError
    return sum(growing, x.terms.get(0, 0))
