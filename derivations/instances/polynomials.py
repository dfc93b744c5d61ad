"""Polynomials in numbered variables, and products of their powers.

The variables are independent normal ones, or unknowns to be solved for. "Zero" and "positive" mean almost everywhere.
"""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction
from functools import cached_property
from math import prod

from derivations.instances import matrices, scalars
from derivations.instances.errors import UndefinedError, UnsureError, WorkLimitError
from derivations.instances.matrices import Matrix
from derivations.instances.scalars import Number, Scalar, differs, ratio

Monomial = tuple[int, ...]  # its variables, in order, with repeats
MAX_PRODUCTS, MAX_DEGREE = 20_000, 64
HALF = Fraction(1, 2)


class Polynomial(Number):
    """A polynomial that is not constant: the sum of its `terms`, divided by `below` so that most stay ints."""

    level = 3

    def __init__(self, terms: dict[Monomial, Scalar], below: int = 1) -> None:
        self.terms, self.below = terms, below

    @staticmethod
    def of(terms: dict[Monomial, Scalar], below: int) -> Scalar:
        terms = {monomial: weight for monomial, weight in terms.items() if weight}
        return Polynomial(terms, below) if any(terms) else terms.get((), 0) * ratio(1, below)

    @cached_property
    def coefficients(self) -> dict[Monomial, Scalar]:
        share = ratio(1, self.below)
        return {monomial: weight * share for monomial, weight in self.terms.items()}

    @cached_property
    def _monomials(self) -> frozenset[Monomial]:
        return frozenset(self.terms)

    def __hash__(self) -> int:
        return hash(self._monomials)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Polynomial) or self._monomials != other._monomials:
            return False
        return self.terms == other.terms if self.below == other.below else self.coefficients == other.coefficients

    def plus(self, other: Scalar) -> Scalar:
        others, below = parts(other)
        share = Fraction(self.below, below)
        mine, theirs = share.denominator, share.numerator
        terms = {monomial: weight * mine for monomial, weight in self.terms.items()}
        for monomial, weight in others.items():
            terms[monomial] = terms.get(monomial, 0) + weight * theirs
        return Polynomial.of(terms, self.below * mine)

    def times(self, other: Scalar) -> Scalar:
        others, below = parts(other)
        if not isinstance(other, Polynomial):
            return Polynomial({m: weight * others[()] for m, weight in self.terms.items()}, self.below * below)
        if len(self.terms) * len(others) > MAX_PRODUCTS or degree(self) + degree(other) > MAX_DEGREE:
            raise WorkLimitError("the size of a polynomial")
        terms: dict[Monomial, Scalar] = {}
        for first, a in self.terms.items():
            for second, b in others.items():
                monomial = tuple(sorted(first + second))
                terms[monomial] = terms.get(monomial, 0) + a * b
        return Polynomial.of(terms, self.below * below)

    def is_zero(self) -> bool:
        if not any(map(differs, self.terms.values())):
            raise UnsureError
        return False

    def reciprocal(self) -> Scalar:
        return Powers.factored(self).reciprocal()

    def sign(self) -> int:
        return Powers.factored(self).sign()

    def sqrt(self) -> Scalar:
        return Powers.factored(self).sqrt()

    def exp(self) -> Scalar:
        return Exponentials({self: 1})

    @cached_property
    def is_positive(self) -> bool:
        """Whether it is known to be a sum of squares."""
        count = 1 + max(max(monomial, default=0) for monomial in self.terms)
        return degree(self) == 2 and matrices.definite_rank(form(self, count)) is not None


class Powers(Number):
    """A constant times powers of monic polynomials. Only a positive one has an exponent that is not whole."""

    level = 4

    def __init__(self, constant: Scalar, factors: Mapping[Polynomial, int | Fraction]) -> None:
        self.constant, self.factors = constant, factors

    @staticmethod
    def factored(x: Scalar) -> Powers:
        if isinstance(x, Powers):
            return x
        if not degree(x):
            return Powers(x, {})
        first = max(x.terms)
        leading = x.terms[first] * ratio(1, x.below)
        monic = x.times(scalars.reciprocal(leading))
        return Powers(leading, {Polynomial({**monic.terms, first: monic.below}, monic.below): 1})

    @staticmethod
    def of(constant: Scalar, factors: Mapping[Polynomial, int | Fraction]) -> Scalar:
        factors = {base: exponent for base, exponent in factors.items() if exponent}
        if all(exponent > 0 and exponent.denominator == 1 for exponent in factors.values()):
            return prod((scalars.power(base, exponent) for base, exponent in factors.items()), start=constant)
        return Powers(constant, factors)

    def _pairs(self, other: Powers) -> dict[Polynomial, tuple[int | Fraction, int | Fraction]]:
        return {b: (self.factors.get(b, 0), other.factors.get(b, 0)) for b in {**self.factors, **other.factors}}

    def times(self, other: Scalar) -> Scalar:
        other = Powers.factored(other)
        return Powers.of(self.constant * other.constant, {b: sum(pair) for b, pair in self._pairs(other).items()})

    def plus(self, other: Scalar) -> Scalar:
        other = Powers.factored(other)
        common = {base: min(pair) for base, pair in self._pairs(other).items()}
        rests = [Powers.of(x.constant, {b: x.factors.get(b, 0) - e for b, e in common.items()}) for x in (self, other)]
        if any(isinstance(rest, Powers) for rest in rests):
            raise UnsureError
        return Powers(1, common) * sum(rests)

    def reciprocal(self) -> Scalar:
        return Powers.of(scalars.reciprocal(self.constant), {b: -e for b, e in self.factors.items()})

    def is_zero(self) -> bool:
        return scalars.is_zero(self.constant)

    def sign(self) -> int:
        if not all(exponent % 2 == 0 or base.is_positive for base, exponent in self.factors.items()):
            raise UnsureError
        return scalars.sign(self.constant)

    def sqrt(self) -> Scalar:
        if self.sign() < 0:
            raise UndefinedError
        root = scalars.sqrt(self.constant)
        for base, exponent in self.factors.items():
            if exponent.denominator != 1:
                raise UnsureError
            root *= Powers(1, {base: exponent * HALF} if base.is_positive else {base * base: exponent * HALF * HALF})
        return root


class Exponentials(Number):
    """A sum of exponentials of polynomials, each with a weight that may be a polynomial too."""

    level = 5

    def __init__(self, weights: dict[Scalar, Scalar]) -> None:
        self.weights = weights

    @staticmethod
    def _pairs(x: Scalar) -> list[tuple[Scalar, Scalar]]:
        return list(x.weights.items()) if isinstance(x, Exponentials) else [(0, x)]

    @staticmethod
    def _of(pairs: list[tuple[Scalar, Scalar]]) -> Scalar:
        if len(pairs) ** 2 > MAX_PRODUCTS:
            raise WorkLimitError("the size of a polynomial")
        weights: dict[Scalar, Scalar] = {}
        for exponent, weight in pairs:
            weights[exponent] = weights.get(exponent, 0) + weight
        return Exponentials(weights)

    def plus(self, other: Scalar) -> Scalar:
        return self._of(self._pairs(self) + self._pairs(other))

    def times(self, other: Scalar) -> Scalar:
        return self._of([(e + f, a * b) for e, a in self._pairs(self) for f, b in self._pairs(other)])

    def _single(self) -> tuple[Scalar, Scalar]:
        """The exponent and the constant weight, if there is no more to it."""
        (exponent, weight), *others = self.weights.items()
        if others or getattr(weight, "level", 0) >= Polynomial.level:
            raise UnsureError
        return exponent, weight

    def reciprocal(self) -> Scalar:
        exponent, weight = self._single()
        return Exponentials({-exponent: scalars.reciprocal(weight)})

    def sign(self) -> int:
        return scalars.sign(self._single()[1])

    def sqrt(self) -> Scalar:
        exponent, weight = self._single()
        return Exponentials({exponent * HALF: scalars.sqrt(weight)})

    def log(self) -> Scalar:
        exponent, weight = self._single()
        return exponent + scalars.log(weight)


def variable(k: int) -> Polynomial:
    return Polynomial({(k,): 1})


def parts(x: Scalar) -> tuple[dict[Monomial, Scalar], int]:
    """The terms and the denominator of a polynomial, which may be constant."""
    if isinstance(x, Polynomial):
        return x.terms, x.below
    if not isinstance(x, Number):
        return {(): x.numerator}, x.denominator
    if x.level > Polynomial.level:
        raise UnsureError
    return {(): x}, 1


def _coefficients(x: Scalar) -> dict[Monomial, Scalar]:
    return x.coefficients if isinstance(x, Polynomial) else {(): x}


def substituted(x: Scalar, values: list[Scalar]) -> Scalar:
    return sum(prod((values[k] for k in monomial), start=weight) for monomial, weight in _coefficients(x).items())


def rational_roots(x: Scalar) -> list[Scalar]:
    """Some zeros of a function of the variable 0: those of its factors of degree at most 2."""
    roots = []
    for base, exponent in Powers.factored(x).factors.items():
        low = min(map(len, base.terms))
        c, b, a = (base.terms.get((0,) * (low + k), 0) for k in range(3))
        if exponent > 0 and degree(base) <= low + 2 and matrices.whole([[a, b, c]]):
            if a and b * b >= 4 * a * c:
                roots += [(side * scalars.sqrt(b * b - 4 * a * c) - b) * scalars.reciprocal(2 * a) for side in (1, -1)]
            elif b and not a:
                roots.append(-c * scalars.reciprocal(b))
    return [root for root in roots if not isinstance(root, Number)]


def degree(x: Scalar) -> int:
    return max(map(len, parts(x)[0]))


def line(x: Scalar, count: int) -> list[Scalar]:
    """The coefficients of a polynomial of degree at most 1, with the constant last."""
    if degree(x) > 1:
        raise UnsureError
    found = _coefficients(x)
    return [*(found.get((k,), 0) for k in range(count)), found.get((), 0)]


def form(x: Scalar, count: int) -> Matrix:
    """The symmetric M with x = vᵀMv, where v lists the variables and then a 1."""
    if degree(x) > 2:
        raise UnsureError
    result = matrices.diagonal([0] * (count + 1))
    for monomial, weight in _coefficients(x).items():
        i, j = (*monomial, count, count)[:2]
        result[i][j] = result[j][i] = weight if i == j else weight * HALF
    return result
