"""Variables that are known only by their moments, as a Poisson count is."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from math import comb, prod

from derivations.instances import polynomials, scalars
from derivations.instances.errors import UnsureError
from derivations.instances.polynomials import Exponentials, Polynomial, variable
from derivations.instances.scalars import Number, Scalar

Moments = Callable[[int, Scalar], Scalar]  # E[xᵏ exp(tx)], from k and t


class Opaque(Number):
    """A polynomial, or a sum of exponentials, in normal variables and in some others.

    A count takes each value with a positive chance, so nothing here has a sign, a reciprocal or a test for 0.
    """

    level = 6

    def __init__(self, value: Scalar, laws: Mapping[int, Moments]) -> None:
        self.value, self.laws = value, laws

    def _with(self, other: Scalar, operation: Callable[[Scalar, Scalar], Scalar]) -> Scalar:
        inner, laws = (other.value, other.laws) if isinstance(other, Opaque) else (other, {})
        value = operation(self.value, inner)
        return Opaque(value, {**self.laws, **laws}) if getattr(value, "level", 0) >= Polynomial.level else value

    def plus(self, other: Scalar) -> Scalar:
        return self._with(other, lambda a, b: a + b)

    def times(self, other: Scalar) -> Scalar:
        return self._with(other, lambda a, b: a * b)

    def exp(self) -> Scalar:
        return Opaque(scalars.exp(self.value), self.laws)

    def averaged(self) -> Scalar:
        """The mean over the last of the other variables, whose law may depend on earlier ones."""
        k = max(self.laws)
        rest = {j: law for j, law in self.laws.items() if j != k}
        pairs = self.value.weights.items() if isinstance(self.value, Exponentials) else [(0, self.value)]
        total: Scalar = 0
        for exponent, weight in pairs:
            slopes = _by_powers(exponent, k)
            if slopes.keys() - {0, 1} or getattr(slopes.get(1), "level", 0) >= Polynomial.level:
                raise UnsureError
            for order, factor in _by_powers(weight, k).items():
                others = factor * scalars.exp(slopes.get(0, 0))
                moment = self.laws[k](order, slopes.get(1, 0))
                total += (Opaque(1, rest) * others if rest else others) * moment
        return total


def opaque(fresh: Callable[[Scalar], Scalar], moments: Moments) -> Scalar:
    """A new variable with these moments."""
    x = fresh(0)
    [(k,)] = x.terms
    return Opaque(x, {k: moments})


class Unknown(Number):
    """A function of some variables that cannot be worked out, such as log y!. It may yet drop out of a derivative."""

    level = 7

    def plus(self, other: Scalar) -> Scalar:
        return self

    times = plus

    def log(self) -> Scalar:
        return self


def _by_powers(x: Scalar, k: int) -> dict[int, Scalar]:
    terms, below = polynomials.parts(x)
    found: dict[int, Scalar] = {}
    for monomial, weight in terms.items():
        others = prod((variable(j) for j in monomial if j != k), start=weight * scalars.ratio(1, below))
        found[monomial.count(k)] = found.get(monomial.count(k), 0) + others
    return found


def raw_moment(cumulants: list[Scalar]) -> Scalar:
    """The moment whose order is the number of cumulants."""
    moments: list[Scalar] = [1]
    for n in range(len(cumulants)):
        moments.append(sum(comb(n, j) * cumulants[j] * moments[n - j] for j in range(n + 1)))
    return moments[-1]
