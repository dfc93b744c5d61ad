"""Whether a value has a law, and whether two are independent. A failure rests on an exact feature of the law."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from itertools import product as pairs
from math import factorial, prod
from typing import TYPE_CHECKING

from derivations.instances import joint_laws, named_laws, ratios
from derivations.instances.display import text
from derivations.instances.errors import UndefinedError, UnsureError
from derivations.instances.evidence import AGREES, HOLDS, InstanceEvidence, equal, fails
from derivations.instances.gaussian import Gaussian, varies
from derivations.instances.joint_laws import Ensemble
from derivations.instances.matrices import Matrix, cells, table
from derivations.instances.moment_variables import raw_moment
from derivations.instances.polynomials import Polynomial, Powers, degree
from derivations.instances.sampling_laws import Form, identified
from derivations.instances.scalars import Number, Scalar, differs, is_zero, power, reciprocal
from derivations.terms import Term

if TYPE_CHECKING:
    from derivations.instances.evaluation import Places, Valuation

Values = list[tuple[Scalar, list[Scalar]]]  # the chance of each case, and the entries in it
_ORDINALS = {1: "means", 2: "variances", 3: "third central moments", 4: "fourth central moments"}


def _defined(
    scope: Valuation, terms: tuple[Term, ...], at: Places, judge: Callable[[Ensemble], InstanceEvidence]
) -> InstanceEvidence:
    """Judge on all outcomes. Where that is out of reach, the terms must at least be defined at the instance's own."""
    try:
        return judge(joint_laws.ensemble(scope, *terms))
    except UnsureError:
        for term in terms:
            scope.value(term, at)
        return InstanceEvidence()


def parameters(scope: Valuation, law: Term, at: Places) -> list[Matrix]:
    """The values of a law's arguments. It raises unless they make it a law."""
    if law.op == "bernoulli":
        joint_laws.chances(scope, law, at)
    elif law.op in ("normal", "moments"):
        joint_laws.located(scope, law, at)
    elif law.op == "wishart":
        named_laws.wishart(scope, law, at)
    else:
        return [[[x]] for x in named_laws.parameters(scope, law, at)]
    return [scope.value(arg, at) for arg in law.args]


def has_law(scope: Valuation, term: Term, law: Term, at: Places) -> InstanceEvidence:
    if law.random:
        raise UnsureError
    given = parameters(scope, law, at)
    return _defined(scope, (term,), at, lambda joint: compare(joint.gaussian, joint.values(term, at), law, given))


def compare(gaussian: Gaussian, values: Values, law: Term, given: list[Matrix]) -> InstanceEvidence:
    """Whether the values have the law, at these `parameters`."""
    if law.op in ("normal", "moments"):
        return _located(gaussian, values, law.op, *given)
    if law.op == "bernoulli":
        return _bernoulli(values, cells(given[0]))
    if law.op == "wishart":
        return _wishart(gaussian, values, given[0][0][0], given[1])
    kind, numbers = named_laws.family(law), [x for [[x]] in given]
    if kind in ratios.NAMES and is_zero(numbers[-1]) and not any(isinstance(d, Number) for d in numbers):
        return _sampling(gaussian, values, kind, numbers[:-1])
    return _named(gaussian, values, kind, numbers)


def _mean(gaussian: Gaussian, values: Values, k: int) -> Scalar:
    return sum(weight * gaussian.mean(entries[k]) for weight, entries in values)


def _covariance(gaussian: Gaussian, values: Values, j: int, k: int) -> Scalar:
    together = sum(weight * gaussian.mean_of_product(entries[j], entries[k]) for weight, entries in values)
    return together - _mean(gaussian, values, j) * _mean(gaussian, values, k)


def _central(gaussian: Gaussian, values: Values, k: int, order: int) -> Scalar:
    """The mean of entry k, or a central moment of higher order."""
    mean = _mean(gaussian, values, k)
    if order == 1:
        return mean
    centred = [(weight, entries[k] - mean) for weight, entries in values]
    halves = order // 2, order - order // 2
    return sum(w * gaussian.mean_of_product(power(x, halves[0]), power(x, halves[1])) for w, x in centred)


def _by_moments(gaussian: Gaussian, values: Values, k: int, expected: dict[int, Scalar]) -> InstanceEvidence:
    for order, moment in expected.items():
        found = equal([[_central(gaussian, values, k, order)]], [[moment]], f"the {_ORDINALS[order]} differ")
        if found.status == "fails":
            return found
    return AGREES


def _two_moments(gaussian: Gaussian, values: Values, centre: Matrix, spread: Matrix) -> InstanceEvidence:
    count = len(centre)
    gaussian.spend(4 * count * count * len(values))
    means = equal([[_mean(gaussian, values, k)] for k in range(count)], centre, "the means differ")
    if means.status == "fails":
        return means
    found = table(count, count, lambda j, k: _covariance(gaussian, values, j, k))
    spreads = equal(found, spread, f"the {'co' * (count > 1)}variances differ")
    return means if spreads is HOLDS else spreads


def _located(gaussian: Gaussian, values: Values, kind: str, centre: Matrix, spread: Matrix) -> InstanceEvidence:
    if kind == "normal" and len(values) == 1:
        for x in values[0][1]:
            if isinstance(x, Powers) and (shape := ratios.extremes(gaussian, x * x)):
                return fails("the tails differ", shape, "a normal law")
    found = _two_moments(gaussian, values, centre, spread)
    entries = [x for _, case in values for x in case]
    linear = all(not varies(x) or (isinstance(x, Polynomial) and degree(x) == 1) for x in entries)
    if found.status in ("fails", "open") or kind == "moments" or (linear and len(values) == 1):
        return found
    for k, row in enumerate(spread):
        found = _by_moments(gaussian, values, k, {3: 0, 4: 3 * row[k] * row[k]})
        if found.status == "fails":
            return found
        if differs(row[k]) and not any(varies(case[k]) for _, case in values):
            return fails("a normal law is continuous", "finitely many values", "a normal law")
    return InstanceEvidence()


def _wishart(gaussian: Gaussian, values: Values, n: Scalar, spread: Matrix) -> InstanceEvidence:
    places = list(pairs(range(len(spread)), repeat=2))
    between = [[n * (spread[i][k] * spread[j][m] + spread[i][m] * spread[j][k]) for k, m in places] for i, j in places]
    found = _two_moments(gaussian, values, [[n * x] for x in cells(spread)], between)
    return AGREES if found is HOLDS else found


def _sampling(gaussian: Gaussian, values: Values, kind: str, degrees: list[Scalar]) -> InstanceEvidence:
    law = f"{ratios.NAMES[kind]}({', '.join(map(str, degrees))})"
    entries = [case[0] for _, case in values]
    if not any(map(varies, entries)):
        return fails(f"{law} is continuous", "finitely many values" if entries[1:] else text([entries]), law)
    if len(entries) == 1 and isinstance(entries[0], Powers):
        found = ratios.compare(gaussian, entries[0], kind, degrees, law)
        if found.status != "open":
            return found
    if kind != "chi2" and all(isinstance(x, Polynomial) or not varies(x) for x in entries):
        return fails("the tails differ", "a law whose moments are all finite", law)
    return _named(gaussian, values, kind, [*degrees, 0])


def _named(gaussian: Gaussian, values: Values, kind: str, given: list[Scalar]) -> InstanceEvidence:
    """By its form if it is a known function of χ² variables, and otherwise by its first moments."""
    x = values[0][1][0]
    with suppress(UnsureError):
        if len(values) == 1 and varies(x) and (wanted := Form.of(kind, given)):
            own = identified(gaussian, x * reciprocal(1 - x) if kind == "beta" else x)
            if own and (found := own.against(wanted, "x/(1 − x)" if kind == "beta" else "")).status != "open":
                return found
    if kind == "chi2":
        cumulants = [2**j * factorial(j) * (given[0] + (j + 1) * given[1]) for j in range(4)]
        return _by_moments(gaussian, values, 0, dict(enumerate([*cumulants[:3], raw_moment([0, *cumulants[1:]])], 1)))
    found, (reference, other) = InstanceEvidence(), named_laws.realised(kind, given, gaussian.spend)
    for order in (1, 2, 3):
        try:
            expected = _central(reference, [(1, [other])], 0, order)
            found = _by_moments(gaussian, values, 0, {order: expected})
        except (UndefinedError, UnsureError):
            break
        if found.status == "fails":
            break
    return found


def _table(values: Values) -> dict[tuple[Scalar, ...], Scalar]:
    """The chance of each value of a finite law on the rationals."""
    chances: dict[tuple[Scalar, ...], Scalar] = defaultdict(int)
    for weight, entries in values:
        if any(isinstance(x, Number) for x in entries):
            raise UnsureError
        chances[tuple(entries)] += weight
    return chances


def _bernoulli(values: Values, ones: list[Scalar]) -> InstanceEvidence:
    if any(differs(x * (x - 1)) for _, entries in values for x in entries):
        return fails("the values differ", "values other than 0 and 1", "only 0 and 1")
    chances, tosses = _table(values), joint_laws.coin_tosses(ones)
    return equal([[chances[bits] for _, bits in tosses]], [[weight for weight, _ in tosses]], "the chances differ")


def independent(scope: Valuation, a: Term, b: Term, at: Places) -> InstanceEvidence:
    return _defined(scope, (a, b), at, lambda joint: _independent(joint, joint.values(a, at), joint.values(b, at)))


def _independent(joint: Ensemble, first: Values, second: Values) -> InstanceEvidence:
    gaussian = joint.gaussian
    with suppress(UnsureError):
        if len(first) == 1 and gaussian.independent(first[0][1], second[0][1]):
            return HOLDS
    is_finite = not any(isinstance(x, Number) for _, entries in first + second for x in entries)
    gaussian.spend(len(first) * (len(first) + len(first[0][1]) + len(second[0][1])) * is_finite)
    found = _finitely_independent(first, second) if is_finite else InstanceEvidence()
    if found is HOLDS:
        return found
    for (j, k), i, m in pairs(((1, 1), (2, 1), (1, 2), (2, 2)), range(len(first[0][1])), range(len(second[0][1]))):
        gaussian.spend(8 * len(first))
        try:
            cases = [(w, power(u[i], j), power(v[m], k)) for (w, u), (_, v) in zip(first, second, strict=True)]
            together = sum(w * gaussian.mean_of_product(x, y) for w, x, y in cases)
            apart = prod(sum(case[0] * gaussian.mean(case[side]) for case in cases) for side in (1, 2))
        except (UndefinedError, UnsureError):
            continue
        if differs(together - apart):
            u, v = "u" + "²" * (j - 1), "v" + "²" * (k - 1)
            names = [f"entry {n + 1} of " * (len(side[0][1]) > 1) for n, side in ((i, first), (m, second))]
            why = f"E[{u}{v}] ≠ E[{u}]E[{v}], for u = {names[0]}the left side and v = {names[1]}the right"
            return fails(why, [[together]], [[apart]])
        found = AGREES if j == k == 2 and not is_finite else found
    return found


def _finitely_independent(first: Values, second: Values) -> InstanceEvidence:
    both = _table([(w, u + v) for (w, u), (_, v) in zip(first, second, strict=True)])
    gaps = []
    for (u, a), (v, b) in pairs(_table(first).items(), _table(second).items()):
        gaps.append(both[u + v] - a * b)
        if differs(gaps[-1]):
            why = f"P(u and v) ≠ P(u)P(v), for the values u = {text([list(u)])} and v = {text([list(v)])}"
            return fails(why, [[both[u + v]]], [[a * b]])
    return HOLDS if not any(gaps) or all(map(is_zero, gaps)) else AGREES
