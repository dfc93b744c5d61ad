"""Asymptotic series Σ cₖhᵏ as h → 0⁺, whose coefficients are polynomials that stay bounded.

Coefficients are worked out on demand. That cₖ can be had means that the error of the sum up to it is o(hᵏ); asking for
more than is known raises `RuleError`. For a random sequence, O and o are meant in probability.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from fractions import Fraction

from derivations.kernel.algebra import UNIT, Poly, RuleError, chain, function, identity, square, total, trace
from derivations.kernel.state import State, need
from derivations.terms import SCALAR, Shape

MAX_CANCELLED = 6  # leading coefficients that are looked at


class AsymptoticSeries:
    """A quantity that is O(h^low)."""

    def __init__(self, ring: Ring, shape: Shape, low: int, rule: Callable[[int], Poly]) -> None:
        self.ring, self.shape, self.low, self._rule = ring, shape, low, rule
        self._known: dict[int, Poly] = {}
        self._is_sharp = False

    def __getitem__(self, k: int) -> Poly:
        if k < self.low:
            return Poly({}, self.shape)
        if k not in self._known:
            self[k - 1]
            c = self.ring.state.rewriter.reduce(self._rule(k))
            self._known[k] = Poly({}, self.shape) if self.ring.state.is_zero(c) else c
        return self._known[k]

    def sharpened(self) -> AsymptoticSeries:
        """Pass over leading coefficients that are 0, as long as the next is known."""
        with suppress(RuleError):
            for _ in range(0 if self._is_sharp else MAX_CANCELLED):
                if self[self.low]:
                    break
                self[self.low + 1]
                self.low += 1
        self._is_sharp = True
        return self

    def shifted(self, by: int) -> AsymptoticSeries:
        """This times h^by."""
        return AsymptoticSeries(self.ring, self.shape, self.low + by, lambda k: self[k - by])

    def __mul__(self, other: AsymptoticSeries) -> AsymptoticSeries:
        a, b = self.sharpened(), other.sharpened()
        shape = (Poly({}, a.shape) * Poly({}, b.shape)).shape

        def rule(k: int) -> Poly:
            return total((a[j] * b[k - j] for j in range(a.low, k - b.low + 1)), shape)

        return AsymptoticSeries(self.ring, shape, a.low + b.low, rule)

    def limit(self) -> Poly:
        need(not any(self[k] for k in range(self.low, 0)), "a quantity that stays bounded")
        return self[0]


class Ring:
    """The operations on series, with the facts of a state. `notice` is shown each function of a coefficient."""

    def __init__(self, state: State, notice: Callable[[str, Poly], None]) -> None:
        self.state, self.notice = state, notice

    def exactly(self, coefficients: dict[int, Poly]) -> AsymptoticSeries:
        blank = Poly({}, next(iter(coefficients.values())).shape)
        return AsymptoticSeries(self, blank.shape, min(coefficients), lambda k: coefficients.get(k, blank))

    def tending(self, limit: Poly) -> AsymptoticSeries:
        """A limit plus o(1)."""

        def rule(k: int) -> Poly:
            need(k == 0, "a rate of convergence")
            return limit

        return AsymptoticSeries(self, limit.shape, 0, rule)

    def linear(
        self, shape: Shape, apply: Callable[[list[Poly]], Poly], parts: Sequence[AsymptoticSeries]
    ) -> AsymptoticSeries:
        return AsymptoticSeries(
            self, shape, min(part.low for part in parts), lambda k: apply([part[k] for part in parts])
        )

    def function(self, kind: str, a: AsymptoticSeries) -> AsymptoticSeries:
        functions = {"inv": self._inverse, "sqrt": self._root, "exp": self._exp, "log": self._log, "det": self._det}
        need(kind in functions and a.shape[0] == a.shape[1], "a function that has a series")
        return functions[kind](a.sharpened())

    def _at(self, kind: str, p: Poly) -> Poly:
        self.notice(kind, p)
        return self.state.rewriter.reduce(function(kind, p))

    def _inverse(self, a: AsymptoticSeries, is_regular: bool = False) -> AsymptoticSeries:
        b = a.shifted(-a.low)
        k0 = self._at("inv", square(b[0]))
        if not (self.state.is_invertible(b[0]) or is_regular or a.shape == SCALAR):
            return self._singular_inverse(b).shifted(-a.low)
        need(self.state.is_invertible(b[0]), "a leading coefficient that is invertible")

        def rule(k: int) -> Poly:
            return -k0 * total((b[j] * result[k - j] for j in range(1, k + 1)), a.shape) if k else k0

        result = AsymptoticSeries(self, a.shape, 0, rule)
        return result.shifted(-a.low)

    def _singular_inverse(self, a: AsymptoticSeries) -> AsymptoticSeries:
        """M⁻¹ = (BM)⁻¹B. For M = A + hᵈC + ..., the choice B = A⁺ + h⁻ᵈ(I − A⁺A)C⁺ often makes BM regular."""
        d = next((k for k in range(1, MAX_CANCELLED) if a[k]), 0)
        need(d, "a leading coefficient that is invertible")
        if (b := self._by_factors(a[0], a[d], d)) is not None:
            return self._inverse((b * a).sharpened(), is_regular=True) * b
        plus = self._pseudoinverse(a[0])
        b = self.exactly({0: plus, -d: (identity(a.shape[0]) - plus * a[0]) * self._pseudoinverse(a[d])})
        return self._inverse((b * a).sharpened(), is_regular=True) * b

    def _by_factors(self, a: Poly, c: Poly, d: int) -> AsymptoticSeries | None:
        """Another B, for A = LF and K = C⁻¹: with S = FKL it is KLS⁻²FK + h⁻ᵈ(K − KLS⁻¹FK)."""
        word = next(iter(a.terms))[1]
        if len(a.terms) > 1 or len(word) < 2 or not any(w for _, w in c.terms):
            return None
        left, right = Poly({(next(iter(a.terms))[0], word[:1]): sum(a.terms.values())}, word[0].shape), chain(word[1:])
        k = self._at("inv", c)
        s = self._at("inv", self.state.rewriter.reduce(right * k * left))
        return self.exactly({0: k * left * s * s * right * k, -d: k - k * left * s * right * k})

    def _pseudoinverse(self, p: Poly) -> Poly:
        self.notice("pinv", p)
        return self.state.rewriter.reduce(function("inv", p))

    def _root(self, a: AsymptoticSeries) -> AsymptoticSeries:
        """A root is continuous wherever it is defined, and smooth at a positive number."""
        half = a.low // 2
        b = a.shifted(-2 * half)
        r0 = self._at("sqrt", b[0])
        if a.shape != SCALAR or not self.state.holds(">", b[0]):
            return self.tending(r0).shifted(half)

        def rule(k: int) -> Poly:
            rest = b[k] - total((result[j] * result[k - j] for j in range(1, k)), SCALAR)
            return rest * r0 * self._at("inv", b[0]) * Fraction(1, 2) if k else r0

        result = AsymptoticSeries(self, SCALAR, 0, rule)
        return result.shifted(half)

    def _exp(self, a: AsymptoticSeries) -> AsymptoticSeries:
        e0 = self._at("exp", a.limit())

        def rule(k: int) -> Poly:
            return total((a[j] * result[k - j] * Fraction(j, k) for j in range(1, k + 1)), SCALAR) if k else e0

        result = AsymptoticSeries(self, SCALAR, 0, rule)
        return result

    def _log(self, a: AsymptoticSeries) -> AsymptoticSeries:
        l0 = self._at("log", a.limit())
        need(self.state.holds(">", a[0]), "a positive limit inside a logarithm")

        def rule(k: int) -> Poly:
            rest = a[k] - total((result[j] * a[k - j] * Fraction(j, k) for j in range(1, k)), SCALAR)
            return rest * self._at("inv", a[0]) if k else l0

        result = AsymptoticSeries(self, SCALAR, 0, rule)
        return result

    def smooth(self, a: AsymptoticSeries, which: Poly, order: Poly) -> AsymptoticSeries:
        """A derivative of a smooth function. By the chain rule, its series follows from that of the next."""
        slopes: list[AsymptoticSeries] = []

        def rule(k: int) -> Poly:
            if k == 0:
                return function("smooth", a.limit(), which, order)
            slopes[:] = slopes or [self.smooth(a, which, order + UNIT)]
            return total((a[j] * slopes[0][k - j] * Fraction(j, k) for j in range(1, k + 1)), SCALAR)

        a.limit()
        return AsymptoticSeries(self, SCALAR, 0, rule)

    def _det(self, a: AsymptoticSeries) -> AsymptoticSeries:
        d0 = self._at("det", a.limit())

        def rule(k: int) -> Poly:
            if k == 0:
                return d0
            k0 = self._at("inv", a[0])
            need(k == 1 and self.state.is_invertible(a[0]), "no more than the slope of a regular determinant")
            return d0 * trace(k0 * a[1])

        return AsymptoticSeries(self, SCALAR, 0, rule)
