"""The densities of named laws, divergences, proportionality and Gaussian integrals."""

from collections.abc import Sequence
from fractions import Fraction

from derivations.kernel.algebra import (
    UNIT,
    Atom,
    Poly,
    atom,
    declare_function,
    function,
    of,
    scalar,
    selector,
    size,
    total,
)
from derivations.kernel.goal import Goal
from derivations.kernel.indices import substitute
from derivations.kernel.law_families import chance, positive
from derivations.kernel.moments import MomentLaw, degree, mean_over
from derivations.kernel.rules.given import finish
from derivations.kernel.state import State, leaf, need, rule
from derivations.kernel.tables import defines, lays_out, lowers
from derivations.terms import ONE, Context, Term, build, mentions, rewrite, subterms
from derivations.terms.build import add, det, div, inv, log, mul, neg, num, sub, transpose
from derivations.terms.densities import log_density, logarithm, selected
from derivations.terms.laws import by_entries, factorial, gamma_function
from derivations.terms.operators import MOMENTS

_ONE, _TWO, _HALF = num(1), num(2), num(Fraction(1, 2))

# ---- Definitions


@defines("density")
def _density(t: Term, context: Context) -> Term:
    return build.exp(log_density(t))


@defines("implied", "varied")
def _formula(t: Term, context: Context) -> Term:
    return t.args[0]


@defines("log_density")
def _log_density(t: Term, context: Context) -> Term | None:
    return logarithm(t.args[0]) if t.args[0].op == "implied" else _log_at(*t.args[0].args)


def _log_gamma(a: Term) -> Term:
    return log(gamma_function(a))


def _form(gap: Term, spread: Term) -> Term:
    return mul(transpose(gap), inv(spread), gap)


def _spherical(spread: Term) -> Term | None:
    """The c of a covariance that is written as cI."""
    factors = [f for f in (spread.args if spread.op == "mul" else (spread,)) if f.op != "eye"]
    return spread if spread.is_scalar else mul(*factors or [_ONE]) if all(f.is_scalar for f in factors) else None


def _log_at(x: Term, law: Term) -> Term | None:
    if entries := by_entries(law, x):
        i, one = entries
        return (body := _log_at(build.entry(x, i), one)) and build.sum(i, body)
    a, b = (*law.args, _ONE)[:2]
    match law.op:
        case "normal" if (variance := _spherical(b)) is not None:
            constant = mul(build.size(x.shape[0]), add(log(mul(_TWO, build.pi())), log(variance)))
            return neg(mul(_HALF, add(constant, div(mul(transpose(sub(x, a)), sub(x, a)), variance))))
        case "normal":
            constant = mul(build.size(x.shape[0]), log(mul(_TWO, build.pi())))
            return neg(mul(_HALF, add(constant, log(det(positive(b))), _form(sub(x, a), positive(b)))))
        case "gamma":
            return add(mul(a, log(b)), neg(_log_gamma(a)), mul(sub(a, _ONE), log(x)), neg(mul(b, x)))
        case "chi2":
            return _log_at(x, Term("gamma", (mul(_HALF, a), _HALF)))
        case "beta":
            constant = sub(_log_gamma(add(a, b)), add(_log_gamma(a), _log_gamma(b)))
            return add(constant, mul(sub(a, _ONE), log(x)), mul(sub(b, _ONE), log(sub(_ONE, x))))
        case "student":
            more = mul(_HALF, add(a, _ONE))
            constant = sub(_log_gamma(more), add(_log_gamma(mul(_HALF, a)), mul(_HALF, log(mul(a, build.pi())))))
            return sub(constant, mul(more, log(add(_ONE, div(mul(x, x), a)))))
        case "poisson":
            return sub(mul(x, log(a)), add(a, log(factorial(x))))
        case "bernoulli":
            return add(mul(x, log(a)), mul(sub(_ONE, x), log(sub(_ONE, a))))
        case "binomial":
            ways = sub(log(factorial(a)), add(log(factorial(x)), log(factorial(sub(a, x)))))
            return add(ways, mul(x, log(b)), mul(sub(a, x), log(sub(_ONE, b))))
    return None


@defines("kl")
def _divergence(t: Term, context: Context) -> Term:
    first, second = t.args
    a, b = first.args[0], second.args[0]
    if first.op == "normal":
        s, u = positive(first.args[1]), positive(second.args[1])
        volumes = sub(log(det(u)), add(log(det(s)), build.size(a.shape[0])))
        return mul(_HALF, add(build.trace(mul(inv(u), s)), _form(sub(a, b), u), volumes))
    if first.op == "poisson":
        return add(mul(a, sub(log(a), log(b))), sub(b, a))
    need(a.is_scalar, "the laws of scalars")
    a, b = chance(a), chance(b)
    return add(*(mul(p, sub(log(p), log(q))) for p, q in ((a, b), (sub(_ONE, a), sub(_ONE, b)))))


@rule
def gibbs(state: State, number: int) -> Poly:
    """⊢ a divergence is not negative."""
    term = state.goal.terms[number]
    need(term.op == "kl" and term in state.goal.defined, "a divergence")
    return state.learn(">=", state.value(term))


# ---- Proportionality


def without(state: State, p: Poly, variables: Sequence[Term]) -> Poly:
    """The polynomial where these symbols, or parts of symbols, are 0: so it does not depend on them."""
    for variable in variables:
        symbol, piece = selected(variable), rewrite.unfolded(variable)
        assert symbol is not None
        tied = any(h.op == "=" and mentions(side, symbol) for h in state.goal.context.hypotheses for side in h[1:])
        need(not tied and (symbol.random or state.goal.pointwise), "a variable that can vary alone")
        z = of(leaf(symbol))
        if piece is symbol:
            p = substitute(p, {leaf(symbol): z * 0})
        else:
            n = symbol.shape[0]
            e = state.unit(piece.args[1], n) if piece.op == "entry" else selector(piece.data, piece.shape[0], n)
            p = substitute(p, {leaf(symbol): z - e * (e.T * z)})
    return p


@rule
def proportional(state: State, left: Poly, right: Poly, gap: Poly) -> None:
    """The sides are L > 0 and R > 0, and log L − log R is free of the variables ⊢ the goal L ∝ R."""
    op, varied, other = state.goal.relation
    need(op == "propto" and state.holds(">", left) and state.holds(">", right), "two positive sides")
    need(state.is_zero(state.value(varied) - left) and state.is_zero(state.value(other) - right), "the two sides")
    constant = without(state, gap, varied.args[1:])
    need(state.is_zero(function("log", left) - function("log", right) - constant), "a constant ratio")
    finish(state)


# ---- Integrals

BOUND = "#x"  # the labels of the variables of integration, of which nothing is assumed


@declare_function("integrated", arity=2, leaves=lambda body, x: body.leaves - x.leaves)
def _integrated(body: Poly, x: Poly) -> Poly:
    a = x.atom
    need(a and a.kind == "sym" and a.data[0].startswith(BOUND) and a.shape[1] == ONE and not a.flipped, "a variable")
    return of(atom("integrated", (body, x), body.shape))


def integrand(t: Term) -> tuple[Term, Term]:
    """The function under an integral, in a variable of its own; and that variable."""
    x = build.sym(f"{BOUND}{t.depth}", *t.args[1].shape)
    return rewrite.substitute(t.args[0], {t.args[1]: x}), x


@lays_out("integral")
def _constants(goal: Goal, t: Term) -> tuple[Term, ...]:
    """Only those parts are taken to be defined that are free of the variable."""
    need(not any(sub.op in MOMENTS or sub.op.startswith("arg") for sub in subterms(t)), "no moment under an integral")
    body, x = integrand(t)
    goal.include(body)
    found, waiting = {}, [body]
    while waiting:
        if (part := waiting.pop()) not in found:
            found[part] = not any(sub.op == "sym" and sub.data == x.data for sub in subterms(part))
            waiting += () if found[part] else goal.parts[part]
    return tuple(part for part, is_constant in found.items() if is_constant)


@lowers("integral")
def _integral(state: State, t: Term, parts: list[Poly]) -> Poly:
    body, x = integrand(t)
    return function("integrated", state.value(body), of(leaf(x)))


def volume(a: Poly, b: Poly, c: Poly) -> Poly:
    """log ∫ exp(c + bᵀx − xᵀAx/2) dx."""
    constant = size(a.shape[0]) * (function("log", UNIT * 2) + function("log", of(atom("pi"))))
    return c + (b.T * function("inv", a) * b + constant - function("log", function("det", a))) * Fraction(1, 2)


def bell_integral(state: State, x: Atom, f: Poly, a: Poly, b: Poly, c: Poly) -> Poly:
    """∫ f exp(c + bᵀx − xᵀAx/2) dx, which is exp(`volume`) times the mean of f under N(A⁻¹b, A⁻¹)."""
    need(x not in a.leaves | b.leaves | scalar(c).leaves and degree(f, frozenset({x})) <= 12, "a Gaussian form")
    need(b.shape == x.shape and a.shape == (x.shape[0],) * 2 and state.holds(">", a), "a precision ≻ 0")
    spread = function("inv", a)
    return function("exp", volume(a, b, c)) * mean_over(f, x, MomentLaw(True, spread * b, spread), state.rewriter.spend)


@rule
def gaussian_integral(state: State, whole: Poly, bells: Sequence[tuple[Poly, Poly, Poly, Poly]]) -> Poly:
    """The integrand ≡ Σ f exp(c + bᵀx − xᵀAx/2), each with a polynomial f and A ≻ 0 ⊢ the value of the integral."""
    integral = whole.atom
    need(integral and integral.kind == "integrated" and not integral.flipped, "an integral")
    assert integral is not None
    body, x = integral.data
    value = total((bell_integral(state, x.atom, *bell) for bell in bells), whole.shape)
    parts = (f * function("exp", c + b.T * x - x.T * a * x * Fraction(1, 2)) for f, a, b, c in bells)
    need(state.is_zero(body - total(parts, whole.shape)), "this integrand")
    return state.learn("=", whole - value)
