"""Exact moments of functions of independent normal variables of mean 0."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from fractions import Fraction
from itertools import combinations
from math import prod
from typing import NamedTuple

from derivations.instances import matrices, polynomials
from derivations.instances.dual_numbers import Dual
from derivations.instances.errors import UndefinedError, UnsureError
from derivations.instances.matrices import Matrix, cells, product
from derivations.instances.moment_variables import Opaque, Unknown
from derivations.instances.polynomials import HALF, Monomial, Polynomial, Powers, substituted, variable
from derivations.instances.scalars import PI, Scalar, exp, is_zero, power, ratio, reciprocal, sqrt
from derivations.instances.special_functions import gamma

MAX_EXPANSION, MAX_ROOT_TERMS = 5_000, 40


class Squares(NamedTuple):
    """A sum of squares: each weight times the square of a line, whose constant comes last."""

    weights: list[Scalar]
    lines: Matrix


class Gaussian:
    """The law of the variables. The first few may be `unknowns`, which a mean treats as constants."""

    def __init__(self, variances: list[Scalar], unknowns: int, spend: Callable[[int], None]) -> None:
        self.variances, self.unknowns, self.spend = variances, unknowns, spend
        self._known: dict[Monomial, Scalar] = {}

    def _moment(self, monomial: Monomial) -> Scalar:
        if monomial not in self._known:
            self._known[monomial] = prod(
                power(variable(k), count)
                if k < self.unknowns
                else prod(range(1, count, 2)) * power(self.variances[k], count // 2)
                for k, count in Counter(monomial).items()
            )
        return self._known[monomial]

    def _parity(self, monomial: Monomial) -> int:
        """A bit for each random variable whose power is odd."""
        bits = 0
        for k in monomial:
            bits ^= 1 << k
        return bits >> self.unknowns

    def mean(self, x: Scalar) -> Scalar:
        if isinstance(x, Dual):
            return self.mean(x.value) + Dual(0, 1, x.level) * self.mean(x.slope)
        if isinstance(x, Polynomial):
            self.spend(len(x.terms))
            return sum(weight * self._moment(m) for m, weight in x.terms.items() if not self._parity(m)) * ratio(
                1, x.below
            )
        if not varies(x):
            return x
        if isinstance(x, Opaque):
            self.spend(8 * len(getattr(x.value, "terms", range(8))))
            return self.mean(x.averaged())
        if isinstance(x, Unknown) or self.unknowns or any(isinstance(variance, Dual) for variance in self.variances):
            raise UnsureError
        if isinstance(x, Powers):
            return self._mean_of_powers(x)
        return sum(self._tilted_mean(weight, exponent) for exponent, weight in x.weights.items())

    def mean_of_product(self, x: Scalar, y: Scalar) -> Scalar:
        """E[xy]. Only those monomials meet in which the same variables have odd powers."""
        if not (isinstance(x, Polynomial) and isinstance(y, Polynomial)):
            return self.mean(x * y)
        self.spend(len(x.terms) * len(y.terms) // 8 + len(x.terms) + len(y.terms))
        alike = defaultdict(list)
        for monomial, weight in y.terms.items():
            alike[self._parity(monomial)].append((monomial, weight))
        meetings = ((m + n, a * b) for m, a in x.terms.items() for n, b in alike[self._parity(m)])
        return sum(weight * self._moment(tuple(sorted(m))) for m, weight in meetings) * ratio(1, x.below * y.below)

    def require_variance(self, x: Scalar) -> None:
        """Raise unless x has a finite variance, as every polynomial has."""
        if isinstance(x, Powers):
            self.mean(x * x)

    def substituted(self, x: Scalar, values: list[Scalar]) -> Scalar:
        """x at other polynomials, where that is cheap. Smaller instances serve as well."""
        widest = max((len(polynomials.parts(value)[0]) for value in values), default=1)
        cost = sum(widest ** len(monomial) for monomial in polynomials.parts(x)[0])
        if cost > MAX_EXPANSION:
            raise UnsureError
        self.spend(3 * cost)
        return substituted(x, values)

    def _tilted_mean(self, x: Scalar, exponent: Scalar) -> Scalar:
        """E[x·exp(aᵀz + c)] = exp(aᵀDa/2 + c)·E[x(z + Da)], for a polynomial x."""
        if isinstance(x, Powers):
            raise UnsureError
        if polynomials.degree(exponent) == 2:  # times the density, this is a Gaussian integral
            spreads = [v or 1 for v in self.variances]
            bell = sum(power(variable(k), 2) * reciprocal(-2 * v) for k, v in enumerate(spreads))
            volume = sqrt(prod(2 * PI * v for v in spreads))
            return integral(x, exponent + bell, len(spreads), self.spend) * reciprocal(volume)
        line = polynomials.line(exponent, len(self.variances))
        shifted = [variable(k) + line[k] * variance for k, variance in enumerate(self.variances)]
        return exp(self.covariance([line], [line])[0][0] * HALF + line[-1]) * self.mean(self.substituted(x, shifted))

    def _mean_of_powers(self, x: Powers) -> Scalar:
        """The mean of a polynomial P times powers of independent multiples of χ² variables.

        The length of a χ²'s lines is independent of their direction. So a part of P that has degree m in the lines
        of B gives E[P·Bᵉ] = E[P]·E[B^(m/2 + e)] / E[B^(m/2)].
        """
        x = prod((_as_power(base, e) for base, e in x.factors.items()), start=Powers(x.constant, {}))
        if not isinstance(x, Powers):
            return self.mean(x)
        plain = {base: e for base, e in x.factors.items() if e > 0 and e.denominator == 1}
        rest = {base: e for base, e in x.factors.items() if base not in plain}
        if not all(self.independent([a], [b]) for a, b in combinations(rest, 2)):
            raise UnsureError
        polynomial, count = Powers.of(x.constant, plain), len(self.variances)
        point, laws = [variable(k) for k in range(count)], []
        for k, (base, exponent) in enumerate(rest.items(), count):
            law, found = self.chi_square(base), self.squares(base)
            if law is None or found is None:
                raise UnsureError
            laws.append((k, exponent, law[0], law[1] * HALF))
            if not self.independent([polynomial], [base]):  # the variable k counts the degree in these lines
                point = [z + (variable(k) - 1) * e for z, e in zip(point, self._explained(found.lines), strict=True)]
        terms, below = polynomials.parts(self.substituted(polynomial, point))
        total = 0
        for monomial, weight in terms.items():
            for k, exponent, scale, half in laws:
                start = half + monomial.count(k) * HALF
                weight *= power(2 * scale, exponent) * _gamma_ratio(start + exponent, start)
            total += weight * self.mean(Polynomial.of({tuple(k for k in monomial if k < count): 1}, below))
        return total

    def covariance(self, a: Matrix, b: Matrix) -> Matrix:
        """The covariances of two lists of lines."""
        self.spend(len(a) * len(b) * len(self.variances))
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
        self.spend(len(self.variances) ** 3 // 2)
        try:
            found = list(matrices.squares(polynomials.form(x, len(self.variances))))
        except UndefinedError:
            return None
        return Squares([weight for weight, _ in found], [line for _, line in found])

    def chi_square(self, x: Scalar) -> tuple[Scalar, int] | None:
        """The c > 0 and d such that a polynomial of degree at most 2 has the law c·χ²(d), if there are any."""
        found = self.noncentral(x)
        return found[:2] if found and is_zero(found[2]) else None

    def noncentral(self, x: Scalar) -> tuple[Scalar, int, Scalar] | None:
        """The same for c·χ²(d, λ), with λ."""
        found = self.squares(x)
        if not found or not found.lines:
            return None
        spread = product(self.covariance(found.lines, found.lines), matrices.diagonal(found.weights))
        gap = matrices.subtract(spread, matrices.diagonal([spread[0][0]] * len(spread)))
        if is_zero(spread[0][0]) or not all(map(is_zero, cells(gap))):
            return None
        offset = sum(weight * line[-1] * line[-1] for weight, line in zip(*found, strict=True))
        return spread[0][0], len(spread), offset * reciprocal(spread[0][0])

    def _explained(self, lines: Matrix) -> list[Scalar]:
        """How the mean of each variable moves with the values of some independent lines."""
        count = len(self.variances)
        point = [[variable(k)] for k in range(count)] + [[1]]
        gain = product(
            self.covariance(matrices.identity(count), lines), matrices.inverse(self.covariance(lines, lines))
        )
        return cells(product(gain, product(lines, point)))

    def given_zero(self, x: Scalar, lines: Matrix) -> Scalar:
        """A polynomial whose law is that of x, given that some independent lines are all 0."""
        return self.substituted(x, [variable(k) - explained for k, explained in enumerate(self._explained(lines))])


def varies(x: Scalar) -> bool:
    return getattr(x, "level", 0) >= Polynomial.level


def _as_power(base: Polynomial, exponent: int | Fraction) -> Powers:
    """A power of a polynomial, written as one of a quadratic if the polynomial is such a power, multiplied out.

    The root is found a term at a time, from the leading term of what is still missing.
    """
    k, odd = divmod(polynomials.degree(base), 2)
    lead = max(base.terms, key=lambda m: (len(m), m))
    if odd or k < 2 or exponent.denominator != 1 or exponent > 0:
        return Powers(1, {base: exponent})
    scale, first = base.coefficients[lead], lead[::k]
    root: Scalar = Polynomial({first: 1})
    for _ in range(MAX_ROOT_TERMS):
        missing = base * reciprocal(scale) - power(root, k)
        if not missing:
            monic = Powers.factored(root)
            constant = power(scale * power(monic.constant, k), exponent)
            return Powers(constant, dict.fromkeys(monic.factors, k * exponent))
        terms: dict[Monomial, Scalar] = missing.coefficients if isinstance(missing, Polynomial) else {(): missing}
        top = max(terms, key=lambda m: (len(m), m))
        if not Counter(top) >= (divisor := Counter(first * (k - 1))):
            break
        root += Polynomial.of({tuple(sorted((Counter(top) - divisor).elements())): terms[top]}, k)
    return Powers(1, {base: exponent})


def _gamma_ratio(a: Fraction, b: Fraction) -> Scalar:
    """Γ(a)/Γ(b), exactly if they differ by a whole number. The moment that asks for a ≤ 0 is infinite."""
    if a <= 0 or (a - b).denominator != 1:
        return gamma(a) * reciprocal(gamma(b))
    return prod(b + k for k in range(int(a - b))) * reciprocal(prod(a + k for k in range(int(b - a))))


def integral(x: Scalar, exponent: Scalar, count: int, spend: Callable[[int], None]) -> Scalar:
    """The integral of a polynomial times the exponential of a quadratic, over so many variables."""
    *rows, [*_, constant] = polynomials.form(exponent, count)
    precision, slope = [[-2 * a for a in row[:-1]] for row in rows], [[2 * row[-1]] for row in rows]
    spend(count**3)
    if matrices.definite_rank(precision) != count:
        raise UnsureError  # infinite, unless another part cancels it
    spread = matrices.inverse(precision)
    point = product(spread, slope)
    peak = constant + HALF * product(matrices.transpose(slope), point)[0][0]
    axes = list(matrices.squares(spread))
    for k, (_, axis) in enumerate(axes):
        point = matrices.add(point, matrices.scale(variable(k), matrices.transpose([axis])))
    law = Gaussian([variance for variance, _ in axes], 0, spend)
    volume = sqrt(power(2 * PI, count) * matrices.determinant(spread))
    return exp(peak) * volume * law.mean(law.substituted(x, cells(point)))
