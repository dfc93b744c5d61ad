"""Linear inequalities between whole numbers. A `Dim` d stands for d ≥ 0, with any names in it."""

from collections.abc import Iterable
from functools import lru_cache
from math import gcd

from derivations.kernel.algebra import LimitError
from derivations.terms import ONE, Dim

Facts = frozenset[Dim]
MAX_FACTS = 400


def negated(d: Dim) -> Dim:
    """d < 0, which is -d - 1 ≥ 0."""
    return Dim(-1).minus(d)


def times_of(d: Dim, name: str) -> int:
    return next((k for other, k in d.parts if other == name), 0)


def _tightest(facts: Iterable[Dim]) -> Facts:
    least: dict[tuple[tuple[str, int], ...], int] = {}
    for d in facts:
        g = gcd(*(k for _, k in d.parts)) or 1
        parts, constant = tuple((name, k // g) for name, k in d.parts), d.constant // g
        least[parts] = min(constant, least.get(parts, constant))
    return frozenset(Dim(constant, parts) for parts, constant in least.items() if parts or constant < 0)


@lru_cache(maxsize=1 << 14)
def impossible(facts: Facts) -> bool:
    """Whether Fourier–Motzkin elimination shows that no whole numbers satisfy them all."""
    facts = _tightest(facts)
    if len(facts) > MAX_FACTS:
        raise LimitError("the number of conditions on indices")
    if not all(d.parts for d in facts):
        return True
    if not facts:
        return False
    name = max(d.parts[-1][0] for d in facts)
    lower, upper = ([d for d in facts if times_of(d, name) * side > 0] for side in (1, -1))
    joined = (Dim().plus(a, -times_of(b, name)).plus(b, times_of(a, name)) for a in lower for b in upper)
    return impossible(facts.difference(lower, upper).union(joined))


def entails(facts: Facts, d: Dim) -> bool:
    return d.constant >= 0 if not d.parts else d in facts or impossible(facts | {negated(d)})


def between(low: Dim, value: Dim, high: Dim) -> Facts:
    return frozenset({value.minus(low), high.minus(value)})


def solved(d: Dim, name: str) -> Dim:
    """The value of a name, which has the coefficient 1 or -1, that makes d zero."""
    k = times_of(d, name)
    return Dim().plus(d.plus(Dim.of(name), -k), -k)


def forced(facts: Facts) -> dict[str, Dim]:
    """The names whose values the facts fix, in terms of the others."""
    values: dict[str, Dim] = {}
    for d in sorted(facts):
        d, tight = d.substitute(values), entails(facts, negated(d).plus(ONE))
        if tight and (name := next((name for name, k in d.parts if abs(k) == 1), None)):
            value = {name: solved(d, name)}
            values = {other: old.substitute(value) for other, old in values.items()} | value
    return values
