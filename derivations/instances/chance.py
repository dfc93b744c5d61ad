"""All outcomes at once: normal symbols become polynomials, and the others are listed case by case."""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce
from itertools import product as combinations
from math import prod
from operator import attrgetter
from typing import TYPE_CHECKING

from derivations.instances import matrices
from derivations.instances.errors import LimitError, UndefinedError, UnsureError
from derivations.instances.gaussian import Gaussian
from derivations.instances.matrices import Matrix, add, cells, scale, transpose
from derivations.instances.polynomials import variable
from derivations.instances.problem import parts_of
from derivations.instances.scalars import Scalar, is_zero, ratio, reciprocal, sign
from derivations.terms import Term

if TYPE_CHECKING:
    from derivations.instances.evaluation import Places, Scope

Atoms = list[tuple[Scalar, dict[Term, Matrix]]]  # a finite law: chances, each with the values of some symbols
MAX_CASES = 1024
Realisation = Callable[["Scope", Term], Atoms]
_REALISATIONS: dict[str, Realisation] = {}


def realises(*laws: str) -> Callable[[Realisation], Realisation]:
    """Say how the values of a symbol with one of these finite laws are listed."""

    def register(realisation: Realisation) -> Realisation:
        _REALISATIONS.update(dict.fromkeys(laws, realisation))
        return realisation

    return register


class Ensemble:
    """The joint law of some random symbols, as cases with their chances."""

    def __init__(self, scope: Scope, symbols: tuple[Term, ...]) -> None:
        laws = scope.context.laws
        if scope.context.samples or any(laws[symbol].random for symbol in symbols if symbol in laws):
            raise UnsureError
        variances: list[Scalar] = [0] * scope.unknowns
        normal = {}
        finite = [_listed(scope, [symbol for symbol in symbols if symbol not in laws])]
        for symbol in filter(laws.__contains__, symbols):
            if laws[symbol].op == "normal":
                normal[symbol], axes = located(scope, laws[symbol], {})
                for variance, axis in axes:
                    normal[symbol] = add(normal[symbol], scale(variable(len(variances)), axis))
                    scope.budget.spend(len(axis))
                    variances.append(variance)
            else:
                finite.append(atoms(scope, symbol))
        if prod(map(len, finite)) > MAX_CASES:
            raise LimitError("the outcomes of a law")
        self.gaussian = Gaussian(variances, scope.unknowns, scope.budget.spend)
        self.cases = [
            (
                prod(chance for chance, _ in case),
                scope.where(normal | {s: v for _, values in case for s, v in values.items()}, attrgetter("random")),
            )
            for case in combinations(*finite)
        ]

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


def ensemble(scope: Scope, *terms: Term) -> Ensemble:
    symbols = tuple(dict.fromkeys(part for term in terms for part in parts_of(term) if part.op == "random"))
    if symbols not in scope.ensembles:
        scope.ensembles[symbols] = Ensemble(scope, symbols)
    return scope.ensembles[symbols]


def located(scope: Scope, law: Term, at: Places) -> tuple[Matrix, list[tuple[Scalar, Matrix]]]:
    """The mean of a law, and the variance along each of some uncorrelated axes."""
    if law.random or law.op not in ("normal", "moments"):
        raise UnsureError
    centre, spread = (scope.value(arg, at) for arg in law.args)
    scope.budget.eliminate(spread)
    if not matrices.is_symmetric(spread):
        raise UndefinedError
    return centre, [(variance, transpose([axis])) for variance, axis in matrices.squares(spread)]


def chances(scope: Scope, law: Term, at: Places) -> list[Scalar]:
    found = cells(scope.value(law.args[0], at))
    if any(sign(chance) < 0 or sign(1 - chance) < 0 for chance in found):
        raise UndefinedError
    return found


def coin_tosses(ones: list[Scalar]) -> list[tuple[Scalar, tuple[int, ...]]]:
    if 2 ** len(ones) > MAX_CASES:
        raise LimitError("the outcomes of a law")
    found: list[tuple[Scalar, tuple[int, ...]]] = [(1, ())]
    for one in ones:
        sides = [(chance, bit) for bit, chance in enumerate((1 - one, one)) if not is_zero(chance)]
        found = [(before * chance, (*bits, bit)) for before, bits in found for chance, bit in sides]
    return found


def atoms(scope: Scope, symbol: Term) -> Atoms:
    """The finite law of a symbol that is `bernoulli`, or of which only two moments are given.

    The latter leaves its mean along one axis at a time, so that its parts are uncorrelated but dependent. It goes
    `skew` steps forwards, or as far back as gives the right variance.
    """
    law = scope.context.laws[symbol]
    if law.op in _REALISATIONS:
        return _REALISATIONS[law.op](scope, symbol)
    if law.op == "bernoulli":
        return [(chance, {symbol: [[bit] for bit in bits]}) for chance, bits in coin_tosses(chances(scope, law, {}))]
    centre, axes = located(scope, law, {})
    found: Atoms = []
    forwards = scope.instance.skew
    for variance, axis in axes:
        back = variance * ratio(len(axes), forwards)
        scope.budget.spend(4 * len(axis))
        share = reciprocal((forwards + back) * len(axes))
        for step, chance in ((forwards, back * share), (-back, forwards * share)):
            found.append((chance, {symbol: add(centre, scale(step, axis))}))
    return found or [(1, {symbol: centre})]


def outcomes(scope: Scope, symbol: Term) -> list[Matrix]:
    """The equally likely values of a symbol that has no law."""
    return matrices.folded(scope.instance.values[symbol.data], scope.shape(symbol)[0])


def _listed(scope: Scope, symbols: list[Term]) -> Atoms:
    joint = list(zip(*(outcomes(scope, symbol) for symbol in symbols), strict=True)) or [()]
    return [(ratio(1, len(joint)), dict(zip(symbols, values, strict=True))) for values in joint]


def is_possible(scope: Scope, symbol: Term) -> bool:
    """Whether the symbol's law is one, and allows its outcome."""
    law, outcome = scope.context.laws[symbol], scope.value(symbol, {})
    if law.op in _REALISATIONS:
        return any(case[symbol] == outcome for _, case in atoms(scope, symbol))
    if law.op == "bernoulli":
        pairs = zip(cells(outcome), chances(scope, law, {}), strict=True)
        return all(bit in (0, 1) and not is_zero(1 - bit - chance) for bit, chance in pairs)
    centre, axes = located(scope, law, {})
    if len(axes) == len(outcome):
        return True
    return matrices.rank([cells(matrices.subtract(outcome, centre)), *(cells(a) for _, a in axes)]) == len(axes)
