"""All outcomes at once: normal symbols become polynomials, and the others are listed case by case."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial, reduce
from itertools import product as combinations
from itertools import repeat
from math import prod
from operator import attrgetter
from typing import TYPE_CHECKING, Any

from derivations.instances import matrices
from derivations.instances.errors import UndefinedError, UnsureError, WorkLimitError
from derivations.instances.gaussian import Gaussian, varies
from derivations.instances.matrices import Matrix, add, cells, scale, transpose
from derivations.instances.moment_variables import opaque
from derivations.instances.polynomials import variable
from derivations.instances.scalars import Scalar, is_zero, power, ratio, reciprocal, sign
from derivations.instances.tables import OperatorTable
from derivations.terms import Term
from derivations.terms.conditioning import rows_used

if TYPE_CHECKING:
    from derivations.instances.evaluation import Places, Valuation

Atoms = list[tuple[Scalar, dict[Term, Matrix]]]  # a finite law: chances, each with the values of some symbols
MAX_CASES = 1024
_COUNTS = ("bernoulli", "binomial")  # listed case by case, unless their chance is itself a variable
Fresh = Callable[[Scalar], Scalar]  # makes a new normal variable of mean 0 and this variance
Rows = tuple[tuple[int, ...], ...]  # for each sample, the draws that matter

realises: OperatorTable[Callable[[Valuation, Term], Atoms]] = OperatorTable()
"""By its law, the values of a symbol that has finitely many."""

draws: OperatorTable[Callable[[Valuation, Term, Fresh], Matrix]] = OperatorTable()
"""A value with this law, as a function of new normal variables."""

supports: OperatorTable[Callable[[Valuation, Term], bool]] = OperatorTable()
"""By its law, whether the law of a symbol is one, and allows the symbol's outcome."""

conditional_means: list[Callable[[Valuation, Term, Places], Matrix | None]] = []
"""Other ways to a conditional mean, for when the cases do not give it."""


class Ensemble:
    """The joint law of some random symbols, as cases with their chances. Each symbol follows those in its law."""

    def __init__(self, scope: Valuation, symbols: tuple[Term, ...], rows: Rows = ()) -> None:
        laws, samples = scope.context.laws, scope.context.samples
        variances: list[Scalar] = [0] * scope.unknowns

        def fresh(variance: Scalar) -> Scalar:
            variances.append(variance)
            return variable(len(variances) - 1)

        def realised(inner: Valuation, symbol: Term) -> Atoms:
            law = laws[symbol]
            is_finite = law.op not in draws or (law.op in _COUNTS and not _has_varying_parameter(inner, law))
            return atoms(inner, symbol) if is_finite else [(1, {symbol: draws[law.op](inner, law, fresh)})]

        joint = _listed(scope, [s for s in symbols if s not in laws and not any(s in sample for sample in samples)])
        for sample, used in zip(samples, rows, strict=True):
            joint = _joined(joint, repeat(_sampled(scope, [s for s in symbols if s in sample], used)))
        for symbol in filter(laws.__contains__, symbols):
            if laws[symbol].random:
                joint = _joined(joint, [realised(_case(scope, values), symbol) for _, values in joint])
            else:
                joint = _joined(joint, repeat(realised(scope, symbol)))
        self.gaussian = Gaussian(variances, scope.unknowns, scope.budget.spend)
        self.cases = [(chance, _case(scope, values)) for chance, values in joint]
        self.notes: dict[object, Any] = {}  # what fragments have worked out from these cases
        scope.budget.spend(len(joint))

    def values(self, term: Term, at: Places) -> list[tuple[Scalar, list[Scalar]]]:
        """The chance of each case, and the entries of the term in it."""
        return [(chance, cells(scope.value(term, at))) for chance, scope in self.cases]

    def mean(self, term: Term, at: Places) -> Matrix:
        means = (
            [[chance * self.gaussian.mean(x) for x in row] for row in scope.value(term, at)]
            for chance, scope in self.cases
        )
        return reduce(add, means)

    def covariance(self, a: Term, b: Term, at: Places) -> Matrix:
        total = scale(-1, matrices.product(self.mean(a, at), transpose(self.mean(b, at))))
        for chance, scope in self.cases:
            first, second = cells(scope.value(a, at)), cells(scope.value(b, at))
            scope.budget.spend(4 * len(first) * len(second))
            if a is not b:  # a covariance is defined only where both variances are
                for x in first + second:
                    self.gaussian.require_variance(x)
            total = add(total, scale(chance, [[self.gaussian.mean_of_product(x, y) for y in second] for x in first]))
        return total


def _has_varying_parameter(scope: Valuation, law: Term) -> bool:
    return any(varies(x) for arg in law.args if arg.random for x in cells(scope.value(arg, {})))


def _case(scope: Valuation, values: dict[Term, Matrix]) -> Valuation:
    inner = scope.where(values, attrgetter("random"))
    inner.whole = scope
    return inner


def _joined(joint: Atoms, given_each: Iterable[Atoms]) -> Atoms:
    """Extend each case by the cases of further symbols."""
    found: Atoms = []
    for (chance, values), more in zip(joint, given_each, strict=False):
        found += [(chance * share, values | others) for share, others in more]
        if len(found) > MAX_CASES:
            raise WorkLimitError("the outcomes of a law")
    return found


def ensemble(scope: Valuation, *terms: Term, at: Places | None = None) -> Ensemble:
    """The joint law behind some terms. If their indices have a place, only the draws that they use there vary."""
    symbols = tuple(scope.context.sources(*terms))
    laws = [scope.context.laws[symbol] for symbol in symbols if symbol in scope.context.laws]
    rows = []
    for sample in scope.context.samples:
        positions = None if at is None else rows_used([*terms, *laws], sample)
        places = (
            range(scope.shape(sample[0])[0]) if positions is None else {scope.place(i, at or {}) for i in positions}
        )
        rows.append(tuple(sorted(places)))
    scope, key = scope.whole or scope, (symbols, tuple(rows))
    if key not in scope.ensembles:
        scope.ensembles[key] = Ensemble(scope, *key)
    return scope.ensembles[key]


@draws("normal")
def _normal(scope: Valuation, law: Term, fresh: Fresh) -> Matrix:
    if law.args[1].random and any(map(varies, cells(spread := scope.value(law.args[1], {})))):
        return _mixture(scope.value(law.args[0], {}), spread, fresh)
    value, axes = located(scope, law, {})
    for variance, axis in axes:
        value = add(value, scale(fresh(variance), axis))
        scope.budget.spend(len(axis))
    return value


def _mixture(centre: Matrix, spread: Matrix, fresh: Fresh) -> Matrix:
    """A normal column whose covariance varies with earlier variables, if that is diagonal."""
    if not matrices.is_diagonal(spread) or any(sign(row[k]) < 0 for k, row in enumerate(spread)):
        raise UnsureError

    def moment(variance: Scalar, k: int, t: Scalar) -> Scalar:
        if t:
            raise UnsureError
        return 0 if k % 2 else prod(range(1, k, 2)) * power(variance, k // 2)

    return [[mean + opaque(fresh, partial(moment, spread[k][k]))] for k, [mean] in enumerate(centre)]


def located(scope: Valuation, law: Term, at: Places) -> tuple[Matrix, list[tuple[Scalar, Matrix]]]:
    """The mean of a law, and the variance along each of some uncorrelated axes."""
    if law.op not in ("normal", "moments"):
        raise UnsureError
    centre, spread = (scope.value(arg, at) for arg in law.args)
    if law.args[1].random and any(map(varies, cells(spread))):
        raise UnsureError
    scope.budget.eliminate(spread)
    if not matrices.is_symmetric(spread):
        raise UndefinedError
    return centre, [(variance, transpose([axis])) for variance, axis in matrices.squares(spread)]


def chances(scope: Valuation, law: Term, at: Places) -> list[Scalar]:
    found = cells(scope.value(law.args[0], at))
    if any(map(varies, found)):
        raise UnsureError
    if any(sign(chance) < 0 or sign(1 - chance) < 0 for chance in found):
        raise UndefinedError
    return found


def coin_tosses(ones: list[Scalar]) -> list[tuple[Scalar, tuple[int, ...]]]:
    if 2 ** len(ones) > MAX_CASES:
        raise WorkLimitError("the outcomes of a law")
    found: list[tuple[Scalar, tuple[int, ...]]] = [(1, ())]
    for one in ones:
        sides = [(chance, bit) for bit, chance in enumerate((1 - one, one)) if not is_zero(chance)]
        found = [(before * chance, (*bits, bit)) for before, bits in found for chance, bit in sides]
    return found


def atoms(scope: Valuation, symbol: Term) -> Atoms:
    """The finite law of a symbol that is `bernoulli`, or of which only two moments are given.

    The latter leaves its mean along one axis at a time, so that its parts are uncorrelated but dependent. It goes
    `skew` steps forwards, or as far back as gives the right variance.
    """
    law = scope.context.laws[symbol]
    if law.op in realises:
        return realises[law.op](scope, symbol)
    if law.op == "bernoulli":
        return [(chance, {symbol: [[bit] for bit in bits]}) for chance, bits in coin_tosses(chances(scope, law, {}))]
    centre, axes = located(scope, law, {})
    found: Atoms = []
    forwards = scope.instance.skew
    if forwards != 1 and len(axes) > 1:
        axes = [*_turned(*axes[0], *axes[1]), *axes[2:]]
    for variance, axis in axes:
        back = variance * ratio(len(axes), forwards)
        scope.budget.spend(4 * len(axis))
        share = reciprocal((forwards + back) * len(axes))
        for step, chance in ((forwards, back * share), (-back, forwards * share)):
            found.append((chance, {symbol: add(centre, scale(step, axis))}))
    return found or [(1, {symbol: centre})]


def _turned(u: Scalar, a: Matrix, v: Scalar, b: Matrix) -> list[tuple[Scalar, Matrix]]:
    """Two other axes with the same covariance, along which each part changes the conditional mean of the other."""
    share = reciprocal(4 * u + v)
    return [(u * v * share, add(a, scale(2, b))), (share, add(scale(2 * u, a), scale(-v, b)))]


def outcomes(scope: Valuation, symbol: Term) -> list[Matrix]:
    """The equally likely values of a symbol that has no law, or of one draw of it."""
    drawn = any(symbol in sample for sample in scope.context.samples)
    return matrices.folded(scope.instance.values[symbol.data], 1 if drawn else scope.shape(symbol)[0])


def _listed(scope: Valuation, symbols: list[Term]) -> Atoms:
    joint = list(zip(*(outcomes(scope, symbol) for symbol in symbols), strict=True)) or [()]
    return [(ratio(1, len(joint)), dict(zip(symbols, values, strict=True))) for values in joint]


def _sampled(scope: Valuation, symbols: list[Term], rows: tuple[int, ...]) -> Atoms:
    """The law of some symbols of a sample. Only these rows vary."""
    if not symbols:
        return [(1, {})]
    count, height = len(scope.instance.values[symbols[0].data]), scope.shape(symbols[0])[0]
    if count ** len(rows) > MAX_CASES:
        raise WorkLimitError("the outcomes of a law")
    chance, found = ratio(1, count ** len(rows)), []
    for choice in combinations(range(count), repeat=len(rows)):
        picks = dict(zip(rows, choice, strict=True))
        values = {s: [scope.instance.values[s.data][picks.get(k, 0)] for k in range(height)] for s in symbols}
        found.append((chance, values))
    return found


def is_possible(scope: Valuation, symbol: Term) -> bool:
    """Whether the symbol's law is one, and allows its outcome."""
    law, outcome = scope.context.laws[symbol], scope.value(symbol, {})
    if law.op in supports:
        return supports[law.op](scope, symbol)
    if law.op in realises:
        return any(case[symbol] == outcome for _, case in atoms(scope, symbol))
    if law.op == "bernoulli":
        pairs = zip(cells(outcome), chances(scope, law, {}), strict=True)
        return all(bit in (0, 1) and not is_zero(1 - bit - chance) for bit, chance in pairs)
    centre, axes = located(scope, law, {})
    if len(axes) == len(outcome):
        return True
    return matrices.rank([cells(matrices.subtract(outcome, centre)), *(cells(a) for _, a in axes)]) == len(axes)
