"""Whether a value has a law, and whether two are independent. A failure rests on an exact feature of the law."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from itertools import product as pairs
from math import prod
from typing import TYPE_CHECKING

from derivations.instances import chance, ratios
from derivations.instances.chance import Ensemble
from derivations.instances.display import text
from derivations.instances.errors import UndefinedError, UnsureError
from derivations.instances.findings import AGREES, HOLDS, Finding, equal, fails
from derivations.instances.gaussian import varies
from derivations.instances.matrices import Matrix, cells
from derivations.instances.polynomials import Polynomial, Powers, degree
from derivations.instances.scalars import Number, Scalar, differs, is_zero, power, sign
from derivations.terms import Term

if TYPE_CHECKING:
    from derivations.instances.evaluation import Places, Scope

Values = list[tuple[Scalar, list[Scalar]]]  # the chance of each case, and the entries in it
_ORDINALS = {1: "means", 2: "variances", 3: "third central moments", 4: "fourth central moments"}


def _defined(scope: Scope, terms: tuple[Term, ...], at: Places, judge: Callable[[Ensemble], Finding]) -> Finding:
    """Judge on all outcomes. Where that is out of reach, the terms must at least be defined at the instance's own."""
    try:
        return judge(chance.ensemble(scope, *terms))
    except UnsureError:
        for term in terms:
            scope.value(term, at)
        return Finding()


def parameters(scope: Scope, law: Term, at: Places) -> list[Matrix]:
    """The values of a law's arguments. It raises unless they make it a law."""
    if law.random:
        raise UnsureError
    found = [scope.value(arg, at) for arg in law.args]
    if law.op == "bernoulli":
        chance.chances(scope, law, at)
    elif law.op in ("normal", "moments"):
        chance.located(scope, law, at)
    elif any(sign(degrees - 1) < 0 for [[degrees]] in found):
        raise UndefinedError
    return found


def has_law(scope: Scope, term: Term, law: Term, at: Places) -> Finding:
    given = parameters(scope, law, at)

    def judge(joint: Ensemble) -> Finding:
        if law.op in ("normal", "moments"):
            return _located(joint, term, at, law.op, *given)
        if law.op == "bernoulli":
            return _bernoulli(joint.values(term, at), cells(given[0]))
        degrees = [d for [[d]] in given]
        if any(isinstance(d, Number) for d in degrees):
            raise UnsureError
        return _sampling(joint, joint.values(term, at), law.op, degrees)

    return _defined(scope, (term,), at, judge)


def _central(joint: Ensemble, values: Values, k: int, order: int) -> Scalar:
    """The mean of entry k, or a central moment of higher order."""
    mean = sum(weight * joint.gaussian.mean(entries[k]) for weight, entries in values)
    if order == 1:
        return mean
    centred = [(weight, entries[k] - mean) for weight, entries in values]
    halves = order // 2, order - order // 2
    return sum(w * joint.gaussian.mean_of_product(power(x, halves[0]), power(x, halves[1])) for w, x in centred)


def _by_moments(joint: Ensemble, values: Values, k: int, expected: dict[int, Scalar]) -> Finding:
    for order, moment in expected.items():
        found = equal([[_central(joint, values, k, order)]], [[moment]], f"the {_ORDINALS[order]} differ")
        if found.status == "fails":
            return found
    return AGREES


def _located(joint: Ensemble, term: Term, at: Places, kind: str, centre: Matrix, spread: Matrix) -> Finding:
    values = joint.values(term, at)
    if kind == "normal" and len(values) == 1:
        for x in values[0][1]:
            if isinstance(x, Powers) and (shape := ratios.extremes(joint.gaussian, x * x)):
                return fails("the tails differ", shape, "a normal law")
    means = equal(joint.mean(term, at), centre, "the means differ")
    if means.status == "fails":
        return means
    spreads = equal(joint.covariance(term, term, at), spread, f"the {'co' * (len(spread) > 1)}variances differ")
    if spreads is not HOLDS and spreads is not AGREES:
        return spreads
    entries = [x for _, case in values for x in case]
    linear = all(not varies(x) or (isinstance(x, Polynomial) and degree(x) == 1) for x in entries)
    if kind == "moments" or (linear and len(values) == 1):
        return spreads if means is HOLDS else means
    for k, row in enumerate(spread):
        found = _by_moments(joint, values, k, {3: 0, 4: 3 * row[k] * row[k]})
        if found.status == "fails":
            return found
        if differs(row[k]) and not any(varies(case[k]) for _, case in values):
            return fails("a normal law is continuous", "finitely many values", "a normal law")
    return Finding()


def _sampling(joint: Ensemble, values: Values, kind: str, degrees: list[Scalar]) -> Finding:
    law = f"{ratios.NAMES[kind]}({', '.join(map(str, degrees))})"
    entries = [case[0] for _, case in values]
    if not any(map(varies, entries)):
        return fails(f"{law} is continuous", "finitely many values" if entries[1:] else text([entries]), law)
    if len(entries) == 1 and isinstance(entries[0], Powers):
        found = ratios.compare(joint.gaussian, entries[0], kind, degrees, law)
        if found.status != "open":
            return found
    if kind != "chi2":
        finite = all(isinstance(x, Polynomial) or not varies(x) for x in entries)
        return fails("the tails differ", "a law whose moments are all finite", law) if finite else Finding()
    [d], x = degrees, entries[0]
    if len(entries) == 1 and isinstance(x, Polynomial) and degree(x) == 2 and joint.gaussian.chi_square(x) == (1, d):
        return HOLDS
    return _by_moments(joint, values, 0, {1: d, 2: 2 * d, 3: 8 * d, 4: 12 * d * (d + 4)})


def _table(values: Values) -> dict[tuple[Scalar, ...], Scalar]:
    """The chance of each value of a finite law on the rationals."""
    table: dict[tuple[Scalar, ...], Scalar] = defaultdict(int)
    for weight, entries in values:
        if any(isinstance(x, Number) for x in entries):
            raise UnsureError
        table[tuple(entries)] += weight
    return table


def _bernoulli(values: Values, ones: list[Scalar]) -> Finding:
    if any(differs(x * (x - 1)) for _, entries in values for x in entries):
        return fails("the values differ", "values other than 0 and 1", "only 0 and 1")
    table, tosses = _table(values), chance.coin_tosses(ones)
    return equal([[table[bits] for _, bits in tosses]], [[weight for weight, _ in tosses]], "the chances differ")


def independent(scope: Scope, a: Term, b: Term, at: Places) -> Finding:
    return _defined(scope, (a, b), at, lambda joint: _independent(joint, joint.values(a, at), joint.values(b, at)))


def _independent(joint: Ensemble, first: Values, second: Values) -> Finding:
    gaussian = joint.gaussian
    with suppress(UnsureError):
        if len(first) == 1 and gaussian.independent(first[0][1], second[0][1]):
            return HOLDS
    found = Finding()
    for (j, k), i, m in pairs(((1, 1), (2, 1), (1, 2), (2, 2)), range(len(first[0][1])), range(len(second[0][1]))):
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
        found = AGREES if j == k == 2 else found
    if any(isinstance(x, Number) for _, entries in first + second for x in entries):
        return found
    return _finitely_independent(first, second)


def _finitely_independent(first: Values, second: Values) -> Finding:
    both = _table([(w, u + v) for (w, u), (_, v) in zip(first, second, strict=True)])
    gaps = []
    for (u, a), (v, b) in pairs(_table(first).items(), _table(second).items()):
        gaps.append(both[u + v] - a * b)
        if differs(gaps[-1]):
            why = f"P(u and v) ≠ P(u)P(v), for the values u = {text([list(u)])} and v = {text([list(v)])}"
            return fails(why, [[both[u + v]]], [[a * b]])
    return HOLDS if not any(gaps) or all(map(is_zero, gaps)) else AGREES
