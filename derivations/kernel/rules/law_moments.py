"""Means that are no polynomial's in normal variables: powers and exponentials of a variable with a named law.

"E[p] = v" is a fact of its own kind. A mean of the goal is lowered to v if that is known by then.
"""

from collections.abc import Sequence
from fractions import Fraction
from math import comb, factorial

from derivations.kernel.algebra import UNIT, Poly, function, of, product, scalar, total
from derivations.kernel.indices import generic, substitute, summed
from derivations.kernel.law_families import NamedLaw
from derivations.kernel.moments import MomentLaw, derivative, randoms
from derivations.kernel.random_sources import Sources, any_entry
from derivations.kernel.rules.densities import bell_integral, volume
from derivations.kernel.rules.laws import law_of
from derivations.kernel.state import State, leaf, need, rule
from derivations.kernel.tables import lowers
from derivations.terms import SCALAR, Term

ZERO, HALF = UNIT * 0, Fraction(1, 2)
MAX_ORDER = 8


def residue(state: State, p: Poly) -> Poly:
    """A polynomial with the same mean: from the last, each symbol is averaged out that can be."""
    laws, kept = state.goal.context.laws, set[Term]()
    for symbol, law in reversed([*laws.items()]):
        if leaf(symbol) in p.leaves:
            averaged = None if symbol in kept or not (law.random or law.op == "normal") else state.averaged(p, symbol)
            if averaged is None:
                kept.update(state.goal.context.sources(law))
            p = p if averaged is None else state.rewriter.reduce(averaged)
    return p


def known_mean(state: State, p: Poly) -> Poly | None:
    means = [fact[1:] for fact in state.facts if fact[0] == "mean" and fact[1].shape == p.shape]
    forms = (p, residue(state, p)) if means else ()
    return next((value for q, value in means for form in forms if state.is_zero(form - q)), None)


@lowers("mean")
def _known(state: State, t: Term, parts: list[Poly]) -> Poly | None:
    return known_mean(state, parts[0])


def _mean(state: State, p: Poly) -> Poly:
    return state.mean(p) if (found := known_mean(state, p)) is None else found


def learn_mean(state: State, p: Poly, value: Poly) -> Poly:
    need(state.almost_surely and not randoms(value) and value.shape == p.shape, "a fixed value")
    state.facts["mean", p, value] = None
    return value


@rule
def mean_in_parts(state: State, p: Poly, parts: Sequence[tuple[Poly, Poly]]) -> Poly:
    """P ≡ Σ g F, where each scalar g is independent of its F ⊢ E P = Σ E g E F."""
    need(state.is_zero(p - total((scalar(g) * f for g, f in parts), p.shape)), "the parts to add up")
    for g, f in parts:
        if randoms(g) and randoms(f):
            Sources(state, frozenset()).need_independent(g, f)
    return learn_mean(state, p, total((_mean(state, g) * _mean(state, f) for g, f in parts), p.shape))


# ---- Powers


def _power(p: Poly, k: int) -> Poly:
    return product([p] * k)


def _from_cumulants(cumulants: list[Poly]) -> Poly:
    """The raw moment whose order is the number of cumulants."""
    moments = [UNIT]
    for n in range(len(cumulants)):
        moments.append(total((cumulants[j] * moments[n - j] * comb(n, j) for j in range(n + 1)), SCALAR))
    return moments[-1]


class Ratio:
    """A moment as a product over a product, with the polynomials that must be positive for it to exist."""

    def __init__(self) -> None:
        self.above: list[Poly] = []
        self.below: list[Poly] = []
        self.positive: list[Poly] = []

    def power(self, base: Poly, halves: int) -> None:
        self.positive += [base] * (halves < 0 or halves % 2)
        factors = [base] * (abs(halves) // 2) + [function("sqrt", base)] * (halves % 2)
        (self.above if halves > 0 else self.below).extend(factors)

    def chi2(self, d: Poly, shift: Poly, halves: int) -> None:
        """Multiply by E[χ²_d(λ)ᵏ]. For λ = 0 that is 2ᵏ Γ(d/2 + k)/Γ(d/2)."""
        k, odd = divmod(halves, 2)
        if halves >= 0 and not odd:
            self.above.append(_from_cumulants([(d + shift * (j + 1)) * 2**j * factorial(j) for j in range(k)]))
            return
        need(not shift, "a central law")
        self.positive += [d, d + UNIT * halves]
        if odd:
            self.power(UNIT * 2, halves)
            self.above.append(function("Gamma", (d + UNIT * halves) * HALF))
            self.below.append(function("Gamma", d * HALF))
        else:
            self.below += [d - UNIT * (2 * j) for j in range(1, 1 - k)]


def power_moment(law: NamedLaw, halves: int) -> Ratio:
    """E[xᵏ] for k = halves/2."""
    found, k = Ratio(), halves // 2
    need(0 < abs(halves) <= 2 * MAX_ORDER, f"an order up to {MAX_ORDER}")
    need(law.family in ("chi2", "fisher", "beta") or (halves > 0 and halves % 2 == 0), "a whole power")
    match law:
        case "chi2", (c, d, shift):
            found.power(c, halves)
            found.chi2(d, shift, halves)
        case "fisher", (c, a, b, shift):
            for base, times in ((c, halves), (b, halves), (a, -halves)):
                found.power(base, times)
            found.chi2(a, shift, halves)
            found.chi2(b, ZERO, -halves)
        case "student", (c, d, shift):
            found.above += [_power(c, k), _from_cumulants([shift, UNIT, *[ZERO] * k][:k])]
            found.positive.append(d - UNIT * k)
            if k % 2 == 0 or shift:
                found.power(d, k)
                found.chi2(d, ZERO, -k)
        case "beta", (a, b):
            whole = Ratio()
            whole.chi2((a + b) * 2, ZERO, halves)
            found.chi2(a * 2, ZERO, halves)
            found.above, found.below = found.above + whole.below, found.below + whole.above
            found.positive += whole.positive
        case "poisson", (mean,):
            found.above.append(_from_cumulants([mean] * k))
        case "binomial", (n, chance):
            powers = [_power(chance, j) for j in range(k + 1)]
            cumulants, weights = (
                [],
                [0, 1],
            )  # those of one trial are polynomials in κ: the next is κ(1 − κ) d/dκ of each
            for _ in range(k):
                cumulants.append(n * total((p * c for p, c in zip(powers, weights, strict=False)), SCALAR))
                weights = [
                    j * c - (j - 1) * before
                    for j, (c, before) in enumerate(zip([*weights, 0], [0, *weights], strict=True))
                ]
            found.above.append(_from_cumulants(cumulants))
        case _:
            need(False, "the law of a scalar with known moments")
    return found


@rule
def moment(state: State, p: Poly, x: Poly, halves: int, value: Poly) -> Poly:
    """p ≡ xᵏ for a whole or half k, and the law of x has the finite moment v of that order ⊢ E p = v."""
    law = law_of(state, scalar(x))
    found = power_moment(law, halves)
    need(not any(map(randoms, law.parameters)) and all(state.holds(">", q) for q in found.positive), "a finite moment")
    need(halves % 2 == 0 or state.holds(">=", p), "a root that is not negative")
    left, right = (p * p, _power(x, abs(halves))) if halves % 2 else (scalar(p), _power(x, abs(halves) // 2))
    need(state.is_zero(left - right if halves > 0 else left * right - UNIT), "this power")
    need(all(map(state.is_invertible, found.below)), "denominators that are not 0")
    need(state.is_zero(value * product(found.below) - product(found.above)), "this value")
    return learn_mean(state, p, value)


@rule
def mean_of_direction(state: State, p: Poly, q: Poly, whole: Poly, order: int, u: Poly) -> Poly:
    """P ≡ Q/√Bᵐ for a central B ~ c·χ²_d, where ∇Q·∇B ≡ 2cmQ ⊢ E P = E Q / E √Bᵐ.

    For m = 2 or 4, u is the reciprocal of that last mean. For m = 1 it is 1/√B, and E P is 0.
    By Euler's theorem Q is a form of degree m in the normal variables of B, so P depends on their direction alone,
    which is independent of B.
    """
    (c, d, shift), sources = law_of(state, whole, "chi2").parameters, Sources(state, frozenset())
    need(order in (1, 2, 4) and state.is_zero(shift) and state.is_invertible(whole), "a central χ² that is not 0")
    form, below = sources.polynomial(q, order), sources.polynomial(whole, 2)
    entry = any_entry(form, below.leaves)
    need(state.is_zero(sources.gradients_product(entry, below) - c * entry * (2 * order)), "a form in its variables")
    if order == 1:
        need(state.holds(">=", scalar(u)) and state.is_zero(u * u * whole - UNIT), "the reciprocal of the root")
        need(state.is_zero(p - u * q), "this quotient")
        return learn_mean(state, p, p * 0)
    need(state.is_zero(p * _power(whole, order // 2) - q), "this quotient")
    need(state.is_zero(scalar(u) * product(c * (d + UNIT * k) for k in range(0, order, 2)) - UNIT), "the mean of B")
    return learn_mean(state, p, u * sources.mean(form))


# ---- Exponentials


def tilted(state: State, f: Poly, line: Poly) -> tuple[Poly, Poly]:
    """log E exp(L), and the mean of F once each normal variable z is moved by Cov(z, L)."""
    sources = Sources(state, frozenset())
    f, line = sources.polynomial(f, 12), sources.polynomial(scalar(line), 1)
    moved = {}
    for z in sources.moving(line):
        if z.shape == SCALAR:
            slope = derivative(line, z, UNIT)
        else:
            e = of(i := generic(z.shape[0], line.leaves))
            slope = summed(e * derivative(line, z, e), i)
        moved[z] = of(z) + sources.normal[z].covariance * slope
    return sources.mean(line) + state.rewriter.reduce(sources.variance(line)) * HALF, sources.mean(substitute(f, moved))


@rule
def tilt(state: State, p: Poly, f: Poly, line: Poly) -> Poly:
    """P ≡ F exp L, with F polynomial and L affine in normal z ⊢ E P = exp(E L + Var L / 2) E F(z + Cov(z, L))."""
    need(state.is_zero(p - f * function("exp", line)), "a polynomial times an exponential")
    exponent, rest = tilted(state, f, line)
    return learn_mean(state, p, function("exp", exponent) * rest)


def against_density(law: MomentLaw, a: Poly, b: Poly, c: Poly) -> tuple[Poly, Poly, Poly]:
    """The A, b and c of exp(c + bᵀz − zᵀAz/2) once it is multiplied by a normal density."""
    k, zero = function("inv", law.covariance), law.mean * 0
    return a + k, b + k * law.mean, c - law.mean.T * k * law.mean * HALF - volume(k, zero, ZERO)


@rule
def mean_of_bell(state: State, p: Poly, f: Poly, x: Poly, a: Poly, b: Poly, c: Poly) -> Poly:
    """P ≡ F exp(c + bᵀz − zᵀAz/2) for a normal symbol z with Σ ≻ 0, and A + Σ⁻¹ ≻ 0 ⊢ E P is a Gaussian integral."""
    z, laws = x.atom, state.laws(x)
    need(z in laws and randoms(p) == [z] and set(randoms(f)) <= {z} and laws[z].normal, "one normal symbol")
    assert z is not None
    need(state.holds(">", laws[z].covariance) and a.shape == laws[z].covariance.shape, "a density")
    need(state.is_zero(p - f * function("exp", c + b.T * x - x.T * a * x * HALF)), "a polynomial times a bell")
    return learn_mean(state, p, bell_integral(state, z, f, *against_density(laws[z], a, b, c)))


def cumulant_function(law: NamedLaw, t: Poly) -> tuple[Poly, Poly]:
    """log E exp(tx), and what must be positive for that."""
    match law:
        case "chi2", (c, d, shift):
            room = UNIT - c * t * 2
            return shift * c * t * function("inv", room) - d * function("log", room) * HALF, room
        case "poisson", (mean,):
            return mean * (function("exp", t) - UNIT), UNIT
        case "binomial", (n, chance):
            return n * function("log", UNIT - chance + chance * function("exp", t)), UNIT
    need(False, "a law with a known generating function")
    raise AssertionError


@rule
def generating(state: State, p: Poly, t: Poly, x: Poly) -> Poly:
    """p ≡ exp(tx), for a fixed t and a χ², Poisson or binomial x ⊢ E p is that law's generating function at t."""
    law = law_of(state, scalar(x))
    exponent, room = cumulant_function(law, scalar(t))
    need(not any(map(randoms, (t, *law.parameters))) and state.holds(">", room), "a finite mean")
    need(state.is_zero(p - function("exp", t * x)), "this exponential")
    return learn_mean(state, p, function("exp", exponent))
