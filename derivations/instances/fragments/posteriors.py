"""The law of a statistic given the instance's own values of some conditions."""

from contextlib import suppress
from operator import attrgetter

from derivations.instances import joint_laws, laws, matrices, named_laws, polynomials, relations
from derivations.instances.errors import UndefinedError, UnsureError
from derivations.instances.evaluation import Places, Valuation
from derivations.instances.evidence import InstanceEvidence
from derivations.instances.fragments.densities import constant_in
from derivations.instances.gaussian import Gaussian, varies
from derivations.instances.matrices import Matrix, cells, product, transpose
from derivations.instances.polynomials import HALF, variable
from derivations.instances.scalars import Scalar, reciprocal
from derivations.terms import Relation, Term, build
from derivations.terms.conditioning import conditions_of
from derivations.terms.densities import WITH_DENSITY, density, joint, log_density, logarithm
from derivations.terms.gaussian_networks import settled
from derivations.terms.laws import by_entries
from derivations.terms.rewrite import unfolded


def _given_lines(gaussian: Gaussian, lines: list[Scalar], observed: list[Scalar]) -> list[Scalar]:
    """Given L = t, the variables z have the law of z + K(t − L), where K = Cov(z, L) Var(L)⁺."""
    count = len(gaussian.variances)
    rows = [polynomials.line(x, count) for x in lines]
    gain = gaussian.covariance(matrices.identity(count), rows)
    gain = product(gain, matrices.pseudoinverse(gaussian.covariance(rows, rows)))
    gaps = transpose([[t - x for t, x in zip(observed, lines, strict=True)]])
    return [variable(k) + shift for k, shift in enumerate(cells(product(gain, gaps)))]


def _fixed(entries: list[Scalar]) -> list[Scalar]:
    if any(map(varies, entries)):
        raise UnsureError
    return entries


def _update(prior: str, inner: Valuation, law: Term, y: Matrix, theta: Scalar, at: Places) -> list[Scalar]:
    """What an observation adds to the two parameters of a conjugate prior. In `inner`, θ is a variable."""
    if entries := by_entries(law):
        updates = (_update(prior, inner, entries[1], [row], theta, {**at, entries[0]: k}) for k, row in enumerate(y))
        return [sum(column) for column in zip(*updates, strict=True)]
    *rest, last = (inner.value(arg, at) for arg in law.args)
    _fixed([x for value in rest for x in cells(value)])
    if (prior, law.op) == ("gamma", "normal"):
        spread, gap = [_fixed([x * theta for x in row]) for row in last], matrices.subtract(y, rest[0])
        return [len(y) * HALF, HALF * product(transpose(gap), product(matrices.inverse(spread), gap))[0][0]]
    [[count]], [share] = y, _fixed([last[0][0] * reciprocal(theta)])
    if (prior, law.op) == ("gamma", "poisson"):
        return [count, share]
    if (prior, law.op) == ("gamma", "gamma"):
        return [rest[0][0][0], share * count]
    if prior == "beta" and law.op in ("bernoulli", "binomial") and share == 1:
        return [count, (rest[0][0][0] if rest else 1) - count]
    raise UnsureError


def _conjugate(scope: Valuation, term: Term, at: Places) -> tuple[Gaussian, laws.Values] | None:
    """If all is observed but one symbol with a Gamma or a Beta law."""
    given, observed = scope.context.laws, [unfolded(c) for c in conditions_of(term)]
    symbol, *others = [s for s in scope.context.sources(*term.args) if s not in observed] or [term]
    if others or symbol not in given or given[symbol].op not in ("gamma", "beta"):
        return None
    prior, theta = given[symbol], variable(0) * variable(0)
    inner, numbers = scope.where({symbol: [[theta]]}, attrgetter("random")), named_laws.parameters(scope, prior, at)
    for y in observed:
        if y.op != "random":
            raise UnsureError
        if y in given and symbol in given[y].depends:
            update = _update(prior.op, inner, given[y], scope.value(y, at), theta, at)
            numbers = [a + b for a, b in zip(numbers, update, strict=True)]
    gaussian, x = named_laws.realised(prior.op, numbers, scope.budget.spend)
    return gaussian, [(1, cells(scope.where({symbol: [[x]]}, attrgetter("random")).value(term.args[0], at)))]


def _conditional(scope: Valuation, left: Term, at: Places) -> tuple[Gaussian, laws.Values]:
    """The law of the statistic, given the instance's own values of the conditions."""
    context, conditions = scope.context, conditions_of(left)
    _fixed([x for value in scope.replaced.values() for x in cells(value)])  # or their variables would be taken for new
    held = settled(context.laws, conditions)
    rest = [c for c in conditions if c.op == "event" or not c.depends <= held]
    moving = tuple(s for s in context.sources(left.args[0], *rest) if s not in held)
    if any(s not in context.laws for s in moving) or any(c.op == "event" for c in rest):
        raise UnsureError
    if rest and (found := _conjugate(scope, left, at)):
        return found
    ensemble = joint_laws.Ensemble(scope, moving, ((),) * len(context.samples))
    values = ensemble.values(left.args[0], at)
    if not rest:
        return ensemble.gaussian, values
    if len(values) > 1:
        raise UnsureError
    lines, observed = ([x for c in rest for x in cells(s.value(c, at))] for s in (ensemble.cases[0][1], scope))
    point = _given_lines(ensemble.gaussian, lines, observed)
    return ensemble.gaussian, [(1, [ensemble.gaussian.substituted(x, point) for x in values[0][1]])]


@joint_laws.conditional_means.append
def _mean(scope: Valuation, term: Term, at: Places) -> Matrix:
    gaussian, values = _conditional(scope, term, at)
    means = [sum(p * gaussian.mean(entries[k]) for p, entries in values) for k in range(len(values[0][1]))]
    return matrices.folded(means, scope.shape(term)[1])


@relations.judges("given")
def _conditional_law(scope: Valuation, relation: Relation, at: Places) -> InstanceEvidence:
    _, left, law = relation
    given = laws.parameters(scope, law, at)
    scope.value(left.args[0], at)
    with suppress(UnsureError):
        return laws.compare(*_conditional(scope, left, at), law, given)
    symbol, conditions = unfolded(left.args[0]), conditions_of(left)
    is_fixed = law.depends <= set(map(unfolded, conditions)) and law.op in WITH_DENSITY
    if not (is_fixed and symbol in scope.context.laws and (both := joint(scope.context.laws, [symbol], conditions))):
        return InstanceEvidence()
    gap = build.sub(logarithm(both), log_density(density(symbol, law)))
    with suppress(UndefinedError, UnsureError):
        what = "the logarithm of prior times likelihood, less that of the claimed density,"
        return constant_in(scope, [symbol], at, lambda inner: inner.scalar(gap, at), what)
    return InstanceEvidence()
