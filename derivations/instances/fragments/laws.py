"""Symbols with named laws, special functions, and probabilities."""

from fractions import Fraction

from derivations.instances import joint_laws, matrices, matrix_families, named_laws, special_functions
from derivations.instances.building import proposes
from derivations.instances.dual_numbers import Dual
from derivations.instances.errors import UndefinedError, UnsureError
from derivations.instances.evaluation import Places, Valuation, evaluates
from derivations.instances.gaussian import Gaussian, varies
from derivations.instances.matrices import Matrix, cells
from derivations.instances.matrix_families import Family, ValueSource
from derivations.instances.polynomials import Polynomial, Powers, degree
from derivations.instances.problem import InstanceProblem
from derivations.instances.sampling_laws import identified
from derivations.instances.scalars import PI, Interval, Scalar, exp, reciprocal, sign, sqrt
from derivations.terms import Relation, Term, build
from derivations.terms.conditions import comparisons
from derivations.terms.laws import STANDARD, entry_law
from derivations.terms.rewrite import unfolded
from derivations.terms.term import parts_of

SERIES_STEPS = 600
_SIGNS = {"=": (0,), "!=": (-1, 1), "<": (-1,), "<=": (-1, 0), ">=": (0, 1), ">": (1,)}

# ---- Symbols


def _entries(scope: Valuation, law: Term) -> list[tuple[str, list[Scalar]]]:
    """The family and the parameters of each independent entry."""
    if law.op != "each":
        return [(named_laws.family(law), named_laws.parameters(scope, law, {}))]
    i, one = law.args
    return [(named_laws.family(one), named_laws.parameters(scope, one, {i: k})) for k in scope.range(i, {})]


@joint_laws.draws(*named_laws.SCALARS, "each")
def _draw(scope: Valuation, law: Term, fresh: joint_laws.Fresh) -> Matrix:
    return [[named_laws.draw(kind, given, fresh)] for kind, given in _entries(scope, law)]


@joint_laws.draws("bernoulli")
def _tosses(scope: Valuation, law: Term, fresh: joint_laws.Fresh) -> Matrix:
    chances = cells(scope.value(law.args[0], {}))
    if any(sign(chance) < 0 or sign(1 - chance) < 0 for chance in chances):
        raise UndefinedError
    return [[named_laws.draw("binomial", [1, chance], fresh)] for chance in chances]


@joint_laws.realises("binomial")
def _counts(scope: Valuation, symbol: Term) -> joint_laws.Atoms:
    [(kind, given)] = _entries(scope, scope.context.laws[symbol])
    return [(p, {symbol: [[k]]}) for k, p in enumerate(named_laws.masses(*given)) if named_laws.allows(kind, given, k)]


@joint_laws.supports(*named_laws.SCALARS, "each")
def _allows(scope: Valuation, symbol: Term) -> bool:
    pairs = zip(_entries(scope, scope.context.laws[symbol]), cells(scope.value(symbol, {})), strict=True)
    return all(named_laws.allows(kind, given, x) for (kind, given), x in pairs)


@joint_laws.draws("wishart")
def _wishart(scope: Valuation, law: Term, fresh: joint_laws.Fresh) -> Matrix:
    return named_laws.wishart_draw(*named_laws.wishart(scope, law, {}), fresh)


@joint_laws.supports("wishart")
def _is_gram(scope: Valuation, symbol: Term) -> bool:
    (n, spread), outcome = named_laws.wishart(scope, scope.context.laws[symbol], {}), scope.value(symbol, {})
    ranks = matrices.definite_rank(spread), matrices.is_symmetric(outcome) and matrices.definite_rank(outcome)
    return ranks == (len(spread), min(n, len(spread)))


def _chances(source: ValueSource, rows: int, columns: int) -> Matrix:
    return matrices.table(rows, columns, lambda i, j: Fraction(source.rng.choice((1, 2, 3, 4, 6, 7, 9)), 10))


def _whole(source: ValueSource, rows: int, columns: int) -> Matrix:
    return matrices.table(rows, columns, lambda i, j: source.rng.choice((0, 1, 1, 2, 3)))


def _few(source: ValueSource, rows: int, columns: int) -> Matrix:
    return [[source.rng.choice((1, 2, 2, 3, 3, 4, Fraction(3, 2)))]]


@proposes
def _usual(problem: InstanceProblem, symbol: Term) -> list[Family]:
    if law := problem.context.laws.get(symbol):
        kind = named_laws.family(law.args[1] if law.op == "each" else law)
        usual: dict[str, list[Family]] = {
            "beta": [_chances],
            "wishart": [matrix_families.definite, matrix_families.semidefinite],
        }
        usual |= {"poisson": [_whole], "binomial": [_whole]}
        return usual.get(kind, [matrix_families.positive] * (kind in ("chi2", "gamma", "fisher")))
    uses = {(t.op, k) for t in problem.terms for k, arg in enumerate(t.args) if arg is symbol}
    if symbol.is_scalar and uses & {("gamma", 0), ("beta", 0), ("beta", 1), ("gamma_function", 0)}:
        return [_few]
    return [_chances] * (
        symbol.is_scalar and any(t.op == "quantile" and symbol in parts_of(t.args[0]) for t in problem.terms)
    )


# ---- Special functions


@evaluates("gamma_function", "factorial")
def _gamma(scope: Valuation, term: Term, at: Places) -> Matrix:
    return [[special_functions.gamma(scope.scalar(term.args[0], at) + (term.op == "factorial"))]]


def _normal_cdf(x: Scalar) -> Scalar:
    if isinstance(x, Dual):
        height = exp(-x.value * x.value * Fraction(1, 2)) * reciprocal(sqrt(2 * PI))
        return Dual(_normal_cdf(x.value), x.slope * height, x.level)
    return special_functions.cdf("normal", (), x)


@evaluates("cdf", "quantile")
def _tabulated(scope: Valuation, term: Term, at: Places) -> Matrix:
    x, law = scope.scalar(term.args[0], at), term.args[1]
    scope.budget.spend(SERIES_STEPS * (10 if term.op == "quantile" else 1))
    if term.op == "cdf" and law is STANDARD:
        return [[_normal_cdf(x)]]
    degrees = () if law is STANDARD else tuple(named_laws.parameters(scope, law, at)[:-1])
    return [[getattr(special_functions, term.op)(law.op, degrees, x)]]


# ---- Probabilities


def _pieces(scope: Valuation, term: Term, at: Places) -> list[tuple[Scalar, Scalar]]:
    """The term as a sum of fixed factors, which may be intervals, times values whose form stays exact."""
    term = unfolded(term)
    if term.op in ("add", "neg") and term.random:
        return [(-c if term.op == "neg" else c, x) for arg in term.args for c, x in _pieces(scope, arg, at)]
    if term.op == "div":
        above, below = term.args
        if not below.random:
            return [(c * reciprocal(scope.scalar(below, at)), x) for c, x in _pieces(scope, above, at)]
        [(c, x)], [(d, y)] = _single(scope, above, at), _single(scope, below, at)
        return [(c * reciprocal(d), x * reciprocal(y))]
    if term.op == "mul" and (fixed := [a for a in term.args if a.is_scalar and not a.random]) and term.random:
        rest, factor = build.mul(*(a for a in term.args if a not in fixed)), scope.scalar(build.mul(*fixed), at)
        return [(c * factor, x) for c, x in _pieces(scope, rest, at)]
    return [(1, scope.scalar(term, at)) if term.random else (scope.scalar(term, at), 1)]


def _single(scope: Valuation, term: Term, at: Places) -> list[tuple[Scalar, Scalar]]:
    return found if len(found := _pieces(scope, term, at)) == 1 else [(1, scope.scalar(term, at))]


def _bound(pieces: list[tuple[Scalar, Scalar]]) -> tuple[Powers, int, Scalar]:
    """From Σ pieces ≥ 0: a monic variable x, a side s and a number t, with s(x − t) ≥ 0."""
    constant = sum(c * x for c, x in pieces if not varies(x))
    moving = [(c, x) for c, x in pieces if varies(x)]
    lines = [(c, x) for c, x in moving if isinstance(x, Polynomial) and degree(x) == 1]
    groups = [piece for piece in moving if piece not in lines]
    if lines:
        scale = next((c for c, _ in lines if isinstance(c, Interval)), 1) if len(lines) == 1 else 1
        line = lines[0][1] if scale != 1 else sum(c * x for c, x in lines)
        offset = line.coefficients.get((), 0) if isinstance(line, Polynomial) else 0
        if groups:
            groups, constant = [(scale, line + constant * reciprocal(scale)), *groups], 0
        else:
            groups, constant = [(scale, line - offset)], constant + scale * offset
    groups += [(constant, 1)] * (bool(constant) or len(groups) < 2)
    if len(groups) != 2:
        raise UnsureError
    (c, a), (d, b) = groups
    x = Powers.factored(a * reciprocal(b))
    if not x.factors:
        raise UnsureError
    return Powers(1, x.factors), sign(b) * sign(c * x.constant), -d * reciprocal(c * x.constant)


def _below(gaussian: Gaussian, x: Powers, t: Scalar) -> Scalar:
    value = Powers.of(1, x.factors)
    if isinstance(value, Polynomial) and degree(value) == 1:
        return special_functions.cdf("normal", (), t * reciprocal(sqrt(gaussian.mean_of_product(value, value))))
    is_positive = all(exponent % 2 == 0 or base.is_positive for base, exponent in x.factors.items())
    if is_positive and any(exponent.denominator > 1 for exponent in x.factors.values()):  # a root, such as |t|
        return _below(gaussian, Powers(1, {b: 2 * e for b, e in x.factors.items()}), t * t) if sign(t) > 0 else 0
    law = identified(gaussian, value)
    if law is None or law.shift:
        raise UnsureError
    chance_below = special_functions.cdf(law.family, law.degrees, t * reciprocal(law.scale))
    return chance_below if sign(law.scale) > 0 else 1 - chance_below


def _continuous(scope: Valuation, gaussian: Gaussian, relations: list[Relation], at: Places) -> Scalar:
    gaps = []
    for op, *sides in relations:
        if op in ("=", "!="):
            raise UnsureError
        low, high = map(unfolded, sides if op[0] == "<" else sides[::-1])
        if high.op == "abs" and len(relations) == 1:
            return 1 - _continuous(scope, gaussian, [Relation("<", high, low)], at)
        inside = (low.args[0], build.neg(low.args[0])) if low.op == "abs" else (low,)
        gaps += [build.sub(high, a) for a in inside]
    bounds = [_bound(_pieces(scope, gap, at)) for gap in gaps]
    if len({side for _, side, _ in bounds}) < len(bounds) or any(
        x.factors != bounds[0][0].factors for x, _, _ in bounds
    ):
        raise UnsureError
    scope.budget.spend(2 * SERIES_STEPS)
    below = {side: _below(gaussian, x, t) for x, side, t in bounds}
    between = below.get(-1, 1) - below.get(1, 0)
    return between if sign(between) > 0 else 0


def _of_a_count(scope: Valuation, relation: Relation, at: Places) -> Scalar | None:
    """For a Poisson variable and a fixed number. Beyond that number, the relation is the same for every count."""
    y, law = unfolded(relation.left), None
    if y.op == "entry" and y.args[0] in scope.context.laws:
        law = entry_law(scope.context.laws[y.args[0]], y.args[1])
    law = law or scope.context.laws.get(y)
    if law is None or law.op != "poisson" or law.random or relation.right.random:
        return None
    bound, given = scope.scalar(relation.right, at), named_laws.parameters(scope, law, at)
    if not named_laws.is_whole(bound) or bound > special_functions.MAX_ARGUMENT // 2:
        raise UnsureError
    truths = [int(sign(k - bound) in _SIGNS[relation.op]) for k in range(int(bound) + 2)]
    masses = (exp(named_laws.log_density(law.op, given, k)) * (holds - truths[-1]) for k, holds in enumerate(truths))
    return truths[-1] + sum(masses)


@evaluates("probability")
def _probability(scope: Valuation, term: Term, at: Places) -> Matrix:
    [test] = term.args
    try:
        return scope.value(build.mean(test), at)
    except UnsureError:
        pass
    found = comparisons(test)
    if len(found) == 1 and (counted := _of_a_count(scope, found[0], at)) is not None:
        return [[counted]]
    joint = joint_laws.ensemble(scope, test, at=at)
    return [[sum(p * _continuous(inner, joint.gaussian, found, at) for p, inner in joint.cases)]]
