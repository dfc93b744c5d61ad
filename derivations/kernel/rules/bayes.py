"""Conditioning on what is observed: by regression where all is normal, and otherwise by Bayes's theorem."""

from fractions import Fraction

from derivations.kernel.algebra import UNIT, Atom, Poly, function, of
from derivations.kernel.goal import Goal
from derivations.kernel.law_families import NamedLaw
from derivations.kernel.moments import MomentLaw, degree, mean_over, randoms
from derivations.kernel.rules.densities import without
from derivations.kernel.rules.given import finish
from derivations.kernel.rules.laws import mean_and_variance
from derivations.kernel.state import State, leaf, need, rule
from derivations.kernel.tables import defines, lays_out, lowers
from derivations.terms import Context, Term
from derivations.terms.conditioning import conditions_of
from derivations.terms.densities import density, joint, log_density, logarithm
from derivations.terms.gaussian_networks import descends, normal_moments, settled
from derivations.terms.rewrite import unfolded

SUPPORTS = {"normal": "real", "student": "real", "gamma": "positive", "chi2": "positive", "beta": "unit"}


def _regression(context: Context, t: Term, a: Term, b: Term) -> tuple[Term, Term] | None:
    """The mean of a, and its covariance with b, if t is conditional on more than the parameters of laws."""
    conditions = conditions_of(t)
    held = settled(context.laws, conditions)
    return None if all(c.depends <= held for c in conditions) else normal_moments(context.laws, a, b, conditions)


@defines("mean_given", "var_given", "cov_given")
def _of_lines(t: Term, context: Context) -> Term | None:
    found = _regression(context, t, t.args[0], t.args[t.op == "cov_given"])
    return found and found[t.op != "mean_given"]


def _unknown(context: Context, t: Term) -> tuple[Term, ...] | None:
    """For a conditional mean of a function of just one unknown symbol: that symbol, and what gives its law.

    That is the mean and the covariance if it is normal, and otherwise the logarithm of prior times likelihood.
    """
    laws, conditions = context.laws, conditions_of(t)
    unknown = t.args[0].depends - set(map(unfolded, conditions))
    if len(unknown) != 1 or _of_lines(t, context):
        return None
    [z] = unknown
    if found := _regression(context, t, z, z):
        return z, *found
    is_informed = z in laws and any(descends(laws, c, z) for c in conditions)
    product = is_informed and laws[z].op in ("gamma", "beta") and joint(laws, [z], conditions)
    return (z, logarithm(product)) if product else None


@lays_out("mean_given")
def _function_and_law(goal: Goal, t: Term) -> tuple[Term, ...] | None:
    return (found := _unknown(goal.context, t)) and (t.args[0], *found[1:])


def _conjugate(z: Atom, prior: str, log_product: Poly) -> MomentLaw | None:
    """The posterior, if its log density is (a − 1) log z − bz or (a − 1) log z + (b − 1) log(1 − z), and a constant."""
    x = of(z)
    basis = [function("log", x), x if prior == "gamma" else function("log", UNIT - x)]
    weights = [UNIT * 0, UNIT * 0]
    for (m, _), c in log_product.terms.items():
        if moving := tuple(a for a in m if z in a.leaves):
            if (piece := Poly({(moving, ()): 1})) not in basis:
                return None
            weights[basis.index(piece)] += Poly({(tuple(a for a in m if a not in moving), ()): c})
    a, b = weights[0] + UNIT, -weights[1] if prior == "gamma" else weights[1] + UNIT
    gamma = NamedLaw("chi2", (function("inv", b) * Fraction(1, 2), a * 2, UNIT * 0))
    return mean_and_variance(gamma if prior == "gamma" else NamedLaw("beta", (a, b)))


@lowers("mean_given")
def _of_a_polynomial(state: State, t: Term, parts: list[Poly]) -> Poly | None:
    if (found := _unknown(state.goal.context, t)) is None:
        return None
    z, (f, *rest) = leaf(found[0]), parts
    law = MomentLaw(True, *rest) if rest[1:] else _conjugate(z, state.goal.context.laws[found[0]].op, rest[0])
    known = {leaf(c) for c in map(unfolded, conditions_of(t)) if c.op == "random"}
    need(law and known | {z} >= set(randoms(f)), "a function of one variable, whose posterior is known")
    assert law is not None
    need(degree(f, frozenset({z})) <= (12 if law.normal else 2), "a polynomial")
    return mean_over(f, z, law, state.rewriter.spend)


# ---- Claims of a conditional law


def by_regression(goal: Goal) -> tuple[Term, Term] | None:
    """For a goal "a | b ~ N(m, S)", what m and S must be."""
    op, left, law = goal.relation
    is_normal = op == "~" and left.op == "given" and law.op == "normal"
    return _regression(goal.context, left, left.args[0], left.args[0]) if is_normal else None


def by_densities(goal: Goal) -> tuple[Term, Term] | None:
    """For a goal "θ | y ~ L", the logarithms of prior times likelihood, and of the density of L."""
    op, left, law = goal.relation
    if op != "~" or left.op != "given" or by_regression(goal):
        return None
    laws, symbol, conditions = goal.context.laws, unfolded(left.args[0]), conditions_of(left)
    if symbol not in laws or SUPPORTS.get(law.op, "") != SUPPORTS.get(laws[symbol].op):
        return None
    if not law.depends <= set(map(unfolded, conditions)) or len(settled(laws, conditions)) == len(conditions):
        return None
    product = joint(laws, [symbol], conditions)
    return (logarithm(product), log_density(density(symbol, law))) if product else None


@lays_out("given")
def _routes(goal: Goal, t: Term) -> tuple[Term, ...]:
    need(goal.relation[:2] == ("~", t), "a conditional law only as what is claimed")
    return (t.args[0], *(by_regression(goal) or by_densities(goal) or ()))


@lowers("given")
def _statistic(state: State, t: Term, parts: list[Poly]) -> Poly:
    return parts[0]


@rule
def conditional_normal(state: State) -> None:
    """a and b are jointly normal, and regression gives the claimed mean and covariance ⊢ the goal a | b ~ N(m, S)."""
    found = by_regression(state.goal)
    need(found, "a claim of a conditional normal law")
    for term, claimed in zip(found or (), state.goal.relation.right.args, strict=True):
        need(state.is_zero(state.value(term) - state.value(claimed)), "this mean and this covariance")
    finish(state)


@rule
def posterior(state: State, gap: Poly) -> None:
    """Prior times likelihood is ∝ the density of L, which has the prior's support ⊢ the goal θ | y ~ L."""
    found = by_densities(state.goal)
    need(found, "a claim of a posterior law")
    product, claimed = map(state.value, found or ())
    need(state.is_zero(product - claimed - without(state, gap, state.goal.relation.left.args[:1])), "a constant ratio")
    finish(state)
