"""The gamma function, and the distribution functions F and quantiles Q of the standard laws.

All are total. Outside its domain Γ is 1 and Q is 0, and with parameters that make no law F is ½.
"""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from derivations.kernel.algebra import UNIT, Poly, atom, declare_function, function, is_pointwise, of, scalar
from derivations.kernel.goal import Goal
from derivations.kernel.law_families import chance, family_of, positive
from derivations.kernel.state import State, need, rule
from derivations.kernel.tables import defines, differentiates, lays_out, lowers
from derivations.terms import Context, Term, build
from derivations.terms.densities import density
from derivations.terms.laws import STANDARD, gamma_function

ZERO = UNIT * 0

# ---- Γ


@declare_function("Gamma")
def _gamma(p: Poly) -> Poly:
    if scalar(p).constant == Fraction(1, 2):
        return function("sqrt", of(atom("pi")))
    return UNIT if p == UNIT else of(atom("Gamma", (p,)))


@defines("factorial")
def _factorial(t: Term, context: Context) -> Term:
    return gamma_function(build.add(t.args[0], build.num(1)))


@lays_out("gamma_function")
def _argument(goal: Goal, t: Term) -> tuple[Term, ...]:
    return (positive(t.args[0]),)


@lowers("gamma_function")
def _gamma_function(state: State, t: Term, parts: list[Poly]) -> Poly:
    return function("Gamma", *parts)


@rule
def gamma_step(state: State, p: Poly) -> Poly:
    """p > 0 ⊢ Γ(p) > 0, and Γ(p + 1) = p Γ(p)."""
    need(state.holds(">", scalar(p)), "a positive argument")
    state.learn(">", function("Gamma", p))
    return state.learn("=", function("Gamma", p + UNIT) - p * function("Gamma", p))


@rule
def gamma_convex(state: State, p: Poly) -> Poly:
    """p > 0 ⊢ Γ(p + ½)² < p Γ(p)², since log Γ is convex."""
    need(state.holds(">", scalar(p)), "a positive argument")
    low, middle = function("Gamma", p), function("Gamma", p + UNIT * Fraction(1, 2))
    return state.learn(">", p * low * low - middle * middle)


# ---- F and Q

# The parameters of each standard law: its degrees of freedom, and then its noncentrality if it can have one.
STANDARD_LAWS = {"normal": 0, "chi2": 2, "student": 2, "fisher": 3, "beta": 2}


class LawArguments(NamedTuple):
    """The arguments of F or of Q."""

    x: Poly
    family: str
    parameters: tuple[Poly, ...]

    @staticmethod
    def of(p: Poly, function_name: str = "F") -> "LawArguments":
        name, _, family = (p.atom.kind if p.atom else "").partition(" ")
        need(name == function_name and family in STANDARD_LAWS, f"a value of {function_name}")
        assert p.atom is not None
        return LawArguments(p.atom.data[0], family, p.atom.data[1:])

    def below(self) -> Poly:
        return function(f"F {self.family}", self.x, *self.parameters)

    @property
    def degrees(self) -> tuple[Poly, ...]:
        return self.parameters if self.family == "beta" else self.parameters[:-1]

    def is_law(self, state: State) -> bool:
        shifts = self.parameters[-1:] if self.family in ("chi2", "fisher") else ()
        return all(state.holds(">", d) for d in self.degrees) and all(state.holds(">=", s) for s in shifts)

    def is_central(self) -> bool:
        return self.family != "beta" and not any(self.parameters[-1:])


def _declare(kind: str, count: int) -> None:
    declare_function(kind, arity=1 + count)(lambda *polys: of(atom(kind, tuple(map(scalar, polys)))))


for _family, _count in STANDARD_LAWS.items():
    _declare(f"F {_family}", _count)
    _declare(f"Q {_family}", _count)


@lays_out("cdf", "quantile")
def _point_and_parameters(goal: Goal, t: Term) -> tuple[Term, ...]:
    x, law = t.args
    parameters = () if law is STANDARD else (*map(positive, law.args), family_of(law)[1][-1])
    return (chance(x) if t.op == "quantile" else x, *parameters)


@lowers("cdf", "quantile")
def _tabulated(state: State, t: Term, parts: list[Poly]) -> Poly:
    return function(f"{'F' if t.op == 'cdf' else 'Q'} {t.args[1].op}", *parts)


@differentiates("cdf")
def _slope(t: Term, changes: list[Term | None]) -> Term | None:
    return changes[0] and build.mul(density(*t.args), changes[0]) if t.args[1] is STANDARD else None


@rule
def same_arguments(state: State, p: Poly, q: Poly) -> Poly:
    """Each argument is ≡ its fellow ⊢ f(P₁, P₂, ...) = f(Q₁, Q₂, ...)."""
    a, b = p.atom, q.atom
    need(a and b and a.kind == b.kind and a.kind.partition(" ")[0] in ("F", "Q") and is_pointwise(a.kind), "F or Q")
    assert a is not None and b is not None
    _need_equal(state, a.data, b.data)
    return state.learn("=", p - q)


def _need_equal(state: State, first: Sequence[Poly], second: Sequence[Poly]) -> None:
    need(all(state.is_zero(p - q) for p, q in zip(first, second, strict=True)), "equal arguments")


@rule
def cdf_bounds(state: State, p: Poly) -> list[tuple[str, Poly]]:
    """⊢ 0 ≤ F ≤ 1, strictly for the normal and t laws."""
    op = ">" if LawArguments.of(p).family in ("normal", "student") else ">="
    return [(op, state.learn(op, gap)) for gap in (p, UNIT - p)]


@rule
def cdf_of_quantile(state: State, p: Poly) -> Poly:
    """0 < q < 1 ⊢ F(Q(q)) = q; and Q(q) > 0, under a law of positive values."""
    point = LawArguments.of(p, "Q")
    need(state.holds(">", point.x) and state.holds(">", UNIT - point.x) and point.is_law(state), "a chance, and a law")
    if point.family not in ("normal", "student"):
        state.learn(">", p)
    return state.learn("=", point._replace(x=p).below() - point.x)


def mirrored(point: LawArguments) -> dict[str, tuple[LawArguments, int, int]]:
    """Points of central laws at which F is a + b·F(this point), each with its a and b."""
    x, family, parameters = point
    if not point.is_central() or family == "chi2":
        return {}
    if family == "fisher":
        return {"reciprocal": (LawArguments(function("inv", x), family, (parameters[1], parameters[0], ZERO)), 1, -1)}
    squared = (
        LawArguments(x * x, "fisher", (UNIT, *parameters)) if parameters else LawArguments(x * x, "chi2", (UNIT, ZERO))
    )
    return {"opposite": (point._replace(x=-x), 1, -1), "square": (squared, -1, 2)}


@rule
def cdf_of_image(state: State, p: Poly, how: str) -> Poly:
    """⊢ F(−x) = 1 − F(x) for Φ and t; and at x > 0, that their squares are χ²₁ and F_1d, and 1/F_ab is F_ba."""
    point = LawArguments.of(p)
    image, a, b = mirrored(point)[how]
    need(how == "opposite" or (state.holds(">", point.x) and point.is_law(state)), "a positive point, and a law")
    return state.learn("=", image.below() - UNIT * a - p * b)


@rule
def cdf_increasing(state: State, p: Poly, q: Poly) -> tuple[str, Poly]:
    """Under one law: x ≥ y ⊢ F(x) ≥ F(y), strictly for Φ if x > y; F(x) > F(y) ⊢ x > y; 0 < F(x) = F(y) < 1 ⊢ x = y."""
    first, second = LawArguments.of(p), LawArguments.of(q)
    need(first.family == second.family, "one law")
    _need_equal(state, first.parameters, second.parameters)
    if state.holds(">=", gap := first.x - second.x):
        op = ">" if first.family == "normal" and state.holds(">", gap) else ">="
        return op, state.learn(op, p - q)
    if state.holds(">", p - q):
        return ">", state.learn(">", gap)
    inside = state.holds(">", p) and state.holds(">", UNIT - p) and first.is_law(state)
    need(inside and state.is_zero(p - q), "ordered points, or ordered chances")
    return "=", state.learn("=", gap)
