"""Exact moments of functions of independent normal variables of mean 0."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from fractions import Fraction
from itertools import combinations
from math import prod
from typing import NamedTuple

from derivations.instances import matrices, polynomials
from derivations.instances.duals import Dual
from derivations.instances.errors import UndefinedError, UnsureError
from derivations.instances.matrices import Matrix, cells, product, transpose
from derivations.instances.polynomials import HALF, Monomial, Polynomial, Powers
from derivations.instances.scalars import PI, Scalar, is_zero, power, ratio, reciprocal, sqrt


class Squares(NamedTuple):
    """A sum of squares: each weight times the square of a line, whose constant comes last."""

    weights: list[Scalar]
    lines: Matrix


class Gaussian:
    def __init__(self, variances: list[Scalar]) -> None:
        self.variances = variances
        self._known: dict[Monomial, Scalar] = {}

    def _moment(self, monomial: Monomial) -> Scalar:
        if monomial not in self._known:
            self._known[monomial] = prod(
                0 if count % 2 else prod(range(1, count, 2)) * power(self.variances[k], count // 2)
                for k, count in Counter(monomial).items()
            )
        return self._known[monomial]

    def mean(self, x: Scalar) -> Scalar:
        if isinstance(x, Dual):
            return self.mean(x.value) + Dual(0, 1, x.level) * self.mean(x.slope)
        if isinstance(x, Powers):
            return self._mean_of_powers(x)
        if isinstance(x, Polynomial):
            even = (weight * self._moment(m) for m, weight in x.terms.items() if m[::2] == m[1::2])
            return sum(even) * ratio(1, x.below)
        return x

    def mean_of_product(self, x: Scalar, y: Scalar) -> Scalar:
        """E[xy]. Only those monomials meet in which the same variables have odd powers."""
        if not (isinstance(x, Polynomial) and isinstance(y, Polynomial)):
            return self.mean(x * y)
        alike = defaultdict(list)
        for monomial, weight in y.terms.items():
            alike[_parity(monomial)].append((monomial, weight))
        meetings = ((m + n, a * b) for m, a in x.terms.items() for n, b in alike[_parity(m)])
        return sum(weight * self._moment(tuple(sorted(m))) for m, weight in meetings) * ratio(1, x.below * y.below)

    def require_variance(self, x: Scalar) -> None:
        """Raise unless x has a finite variance, as every polynomial has."""
        if isinstance(x, Powers):
            self.mean(x * x)

    def _mean_of_powers(self, x: Powers) -> Scalar:
        """The mean of a polynomial times powers of χ² variables, all independent."""
        plain = {base: e for base, e in x.factors.items() if e > 0 and e.denominator == 1}
        rest = {base: e for base, e in x.factors.items() if base not in plain}
        polynomial = Powers.of(x.constant, plain)
        if not all(self.independent([a], [b]) for a, b in combinations([polynomial, *rest], 2)):
            raise UnsureError
        result = self.mean(polynomial)
        for base, exponent in rest.items():
            law = self.chi_square(base)
            if law is None:
                raise UnsureError
            scale, half = law[0], law[1] * HALF
            result *= power(2 * scale, exponent) * _gamma(half + exponent) * reciprocal(_gamma(half))
        return result

    def covariance(self, a: Matrix, b: Matrix) -> Matrix:
        """The covariances of two lists of lines."""
        weighted = [[x * d for x, d in zip(row, self.variances, strict=False)] for row in a]
        return [[sum(x * y for x, y in zip(row, line, strict=False) if x and y) for line in b] for row in weighted]

    def _directions(self, values: Iterable[Scalar]) -> Matrix:
        """Lines through which alone the values depend on the variables: the coefficients of their gradients."""
        found: Matrix = []
        for x in values:
            for base in x.factors if isinstance(x, Powers) else [x]:
                gradient: dict[Monomial, list[Scalar]] = defaultdict(lambda: [0] * len(self.variances))
                for monomial, weight in polynomials.parts(base)[0].items():
                    for place, k in enumerate(monomial):
                        gradient[monomial[:place] + monomial[place + 1 :]][k] += weight
                found += gradient.values()
        return found

    def independent(self, first: Iterable[Scalar], second: Iterable[Scalar]) -> bool:
        """Whether two lists of values are functions of independent sets of lines.

        Up to degree 2 there is no other way to be independent (Craig's theorem).
        """
        return all(map(is_zero, cells(self.covariance(self._directions(first), self._directions(second)))))

    def squares(self, x: Scalar) -> Squares | None:
        """A polynomial of degree at most 2 as a sum of squares, or None if it takes negative values."""
        try:
            found = list(matrices.squares(polynomials.form(x, len(self.variances))))
        except UndefinedError:
            return None
        return Squares([weight for weight, _ in found], [line for _, line in found])

    def chi_square(self, x: Scalar) -> tuple[Scalar, int] | None:
        """The c > 0 and d such that a polynomial of degree at most 2 has the law c·χ²(d), if there are any."""
        found = self.squares(x)
        if not found or not found.lines or not all(is_zero(line[-1]) for line in found.lines):
            return None
        spread = product(self.covariance(found.lines, found.lines), matrices.diagonal(found.weights))
        gap = matrices.subtract(spread, matrices.diagonal([spread[0][0]] * len(spread)))
        return (spread[0][0], len(spread)) if all(map(is_zero, cells(gap))) else None

    def given_zero(self, x: Scalar, lines: Matrix) -> Scalar:
        """A polynomial whose law is that of the quadratic x, given that independent lines are all 0."""
        count = len(self.variances)
        point = [[polynomials.variable(k)] for k in range(count)] + [[1]]
        gain = product(
            self.covariance(matrices.identity(count), lines), matrices.inverse(self.covariance(lines, lines))
        )
        moved = [*matrices.subtract(point[:-1], product(gain, product(lines, point))), [1]]
        return product(transpose(moved), product(polynomials.form(x, count), moved))[0][0]


def _parity(monomial: Monomial) -> int:
    bits = 0
    for k in monomial:
        bits ^= 1 << k
    return bits


def _gamma(x: Fraction) -> Scalar:
    """Γ(x) for a whole number or a half. The moment that asks for x ≤ 0 is infinite."""
    if x <= 0:
        raise UndefinedError
    return prod((x - k for k in range(1, int(x + HALF))), start=1 if x.denominator == 1 else sqrt(PI))
