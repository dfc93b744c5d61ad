"""Densities, proportionality, Kullback and Leibler's divergence, and integrals."""

from collections.abc import Sequence

from derivations.terms import build
from derivations.terms.dims import ONE
from derivations.terms.gaussian_networks import Laws, descends, normal_moments
from derivations.terms.laws import STANDARD, entry_law
from derivations.terms.operators import declare
from derivations.terms.rewrite import unfolded
from derivations.terms.term import Relation, Term, subterms

WITH_DENSITY = ("normal", "gamma", "chi2", "beta", "student", "poisson", "bernoulli", "binomial", "each")
_X, _Z = build.sym("x"), build.random("z")

declare("density", example=lambda: density(_X, STANDARD))
declare("implied", example=lambda: implied({_Z: STANDARD}, [_Z], []))
declare("evidence")  # a normalising constant, to which no layer gives a value
declare("log_density", example=lambda: log_density(density(_X, STANDARD)))
declare("kl", example=lambda: kl(STANDARD, build.normal(_X, build.num(1))))
declare("integral", variable=True, example=lambda: integral(density(_X, STANDARD), _X))
declare("varied", example=lambda: proportional(density(_X, STANDARD), _X, [_X]).left)


def density(x: Term, law: Term) -> Term:
    """The density of a law at a point, or its mass if it is discrete. It is defined only where it is positive."""
    if (law.args[1] if law.op == "each" else law).op not in WITH_DENSITY:
        raise ValueError("the density of this law is not known")
    build.fit(x.shape, law.shape, "the point is {found}, but the law is {needed}")
    return Term("density", (x, law))


def _own_law(laws: Laws, a: Term, conditions: Sequence[Term]) -> Term | None:
    """The given law of a symbol or of an entry, if the conditions include its parameters and say no more of it."""
    a, known = unfolded(a), set(map(unfolded, conditions))
    symbol = unfolded(a.args[0]) if a.op == "entry" and len(a.args) == 2 else a
    if symbol not in laws or not laws[symbol].depends <= known or any(descends(laws, c, symbol) for c in conditions):
        return None
    return laws[symbol] if symbol is a else entry_law(laws[symbol], a.args[1])


def _conditional(laws: Laws, a: Term, conditions: Sequence[Term]) -> Term | None:
    if (law := _own_law(laws, a, conditions)) is None:
        found = normal_moments(laws, a, a, conditions)
        law = found and build.normal(*found)
    return law and density(a, law)


def _chained(laws: Laws, points: Sequence[Term], conditions: Sequence[Term]) -> Term | None:
    order = {symbol: k for k, symbol in enumerate(laws)}
    points = sorted(points, key=lambda a: max((order.get(s, -1) for s in a.depends), default=-1))
    factors = [_conditional(laws, a, [*conditions, *points[:k]]) for k, a in enumerate(points)]
    return build.mul(*filter(None, factors)) if all(factors) else None


def _evidence(laws: Laws, points: Sequence[Term], conditions: Sequence[Term]) -> list[Term]:
    """The conditions that descend from the points."""
    return [c for c in conditions if any(descends(laws, c, s) for a in points for s in a.depends)]


def joint(laws: Laws, points: Sequence[Term], conditions: Sequence[Term]) -> Term | None:
    """Prior times likelihood, if those are given: the conditional density of the points, up to a constant."""
    data = _evidence(laws, points, conditions)
    if any(unfolded(a) not in laws for a in (*points, *data)):
        return None
    return _chained(laws, [*points, *data], [c for c in conditions if c not in data])


def implied(laws: Laws, points: Sequence[Term], conditions: Sequence[Term]) -> Term:
    """p(points | conditions): the density that the laws imply, at the points' own values.

    ``args`` are a formula for it in `density`s, then the points and the conditions; ``data`` counts the points. By
    Bayes's theorem the formula is a quotient, whose divisor is just `evidence` if no form is known for it.
    """
    body, data = joint(laws, points, conditions), _evidence(laws, points, conditions)
    if body and data:
        marginal = _chained(laws, data, [c for c in conditions if c not in data])
        body = build.div(body, marginal or Term("evidence", tuple(conditions)))
    body = body or _chained(laws, points, conditions)
    if body is None:
        raise ValueError("the givens imply no density of a known form here")
    return Term("implied", (body, *points, *conditions), len(points))


def log_density(a: Term) -> Term:
    """The logarithm of a `density`, or of an `implied` one."""
    return Term("log_density", (a,))


def logarithm(a: Term) -> Term:
    """The logarithm of a product or quotient of densities, one factor at a time."""
    if a.op == "mul":
        return build.add(*map(logarithm, a.args))
    if a.op == "div":
        return build.sub(*map(logarithm, a.args))
    if a.op == "evidence":
        return build.log(a)
    return logarithm(a.args[0]) if a.op == "implied" else log_density(a)


def points_of(a: Term) -> tuple[tuple[Term, ...], tuple[Term, ...]]:
    """What stands before the bar of a density, and all that stands in it."""
    if a.op == "density":
        return a.args[:1], (a.args[0], *subterms(a.args[1]))
    return a.args[1 : 1 + a.data], a.args[1:]


def selected(variable: Term) -> Term | None:
    """The symbol of which a variable is the whole, or a block or an entry of a column."""
    piece = unfolded(variable)
    whole = unfolded(piece.args[0]) if piece.op in ("part", "entry") and piece.args[0].shape[1] == ONE else piece
    return whole if whole.op in ("sym", "random") else None


def proportional(left: Term, right: Term, variables: Sequence[Term]) -> Relation:
    """The ratio of the sides is positive, and does not depend on the variables. The left side is `varied`."""
    if not variables or not all(map(selected, variables)):
        raise ValueError("what varies in a proportionality must be a symbol, or a part of one")
    sides = build.scalar(left, "a side of a proportionality"), build.scalar(right, "a side of a proportionality")
    return Relation("propto", Term("varied", (sides[0], *variables)), sides[1])


def kl(first: Term, second: Term) -> Term:
    """E[log p₀ − log p₁] under the first law. Both are normal, or Bernoulli, or Poisson."""
    if first.op != second.op or first.op not in ("normal", "bernoulli", "poisson"):
        raise ValueError("a divergence is read between two normal, Bernoulli or Poisson laws")
    build.fit(second.shape, first.shape, "one law is {needed}, but the other is {found}")
    return Term("kl", (first, second))


def integral(f: Term, variable: Term) -> Term:
    """The integral of f over all values of a fixed column or scalar symbol, whose value outside is untouched."""
    build.column_height(variable, "an integral")
    if variable.op != "sym":
        raise ValueError("an integral is over a symbol")
    return Term("integral", (f, variable), shape=f.shape)
