"""The normal laws that a list of conditional laws implies, written as terms.

A column that is affine in normal symbols is its mean plus Σ J·ν, over the symbols' independent deviations ν from
their own conditional means. Conditions are then taken in one at a time, as in Gram and Schmidt's method.
"""

from collections.abc import Collection, Mapping, Sequence
from functools import cache

from derivations.terms import build
from derivations.terms.dims import ONE
from derivations.terms.operators import LINEAR
from derivations.terms.rewrite import fresh_index, unfolded, with_args
from derivations.terms.term import Term

Laws = Mapping[Term, Term]
MAX_CONDITIONS = 4


def settled(laws: Laws, conditions: Collection[Term]) -> frozenset[Term]:
    """The conditions that are symbols, with all that their laws depend on. Given these, the other laws stand."""
    symbols = {s for s in map(unfolded, conditions) if s.op == "random"}
    found = {s for s in symbols if s not in laws}
    for symbol, law in laws.items():
        if symbol in symbols and law.depends <= found:
            found.add(symbol)
    return frozenset(found)


def descends(laws: Laws, term: Term, symbol: Term) -> bool:
    """Whether a term depends on a symbol, directly or through laws."""
    return any(s is symbol or (s in laws and descends(laws, laws[s], symbol)) for s in term.depends)


def _is_affine(t: Term, held: frozenset[Term]) -> bool:
    moving = [arg for arg in t.args if not arg.depends <= held]
    if t.op in ("mul", "div"):
        single = len(moving) <= 1 and (t.op == "mul" or t.args[1].depends <= held)
        return single and all(_is_affine(arg, held) for arg in moving)
    return t.depends <= held or t.op == "random" or (t.op in LINEAR and all(_is_affine(arg, held) for arg in moving))


def _put(t: Term, values: Mapping[Term, Term]) -> Term:
    """Replace random symbols at the outcome, and not inside the moments that the term holds."""
    if t.depends.isdisjoint(values) or t in values:
        return values.get(t, t)
    return _put(t.args[0], values) if t.op == "name" else with_args(t, [_put(arg, values) for arg in t.args])


def _slope(a: Term, z: Term, held: frozenset[Term]) -> Term:
    if a is z:
        return build.num(1) if z.is_scalar else build.eye(z.shape[0])
    origin = {s: build.zero(*s.shape) for s in a.depends - held}
    if z.is_scalar:
        return build.sub(_put(a, {**origin, z: build.num(1)}), _put(a, origin))
    e = build.unit(j := fresh_index(build.index("", z.shape[0]), a))
    return build.sum(j, build.mul(build.sub(_put(a, {**origin, z: e}), _put(a, origin)), build.transpose(e)))


def _expansion(laws: Laws, a: Term, held: frozenset[Term]) -> tuple[Term, dict[Term, Term]] | None:
    """The mean of a column, and its slope in each deviation; None unless it is normal given the held symbols."""
    slopes = {}
    for z, law in reversed([*laws.items()]):
        if z in a.depends - held:
            if law.op != "normal" or not law.args[1].depends <= held or not _is_affine(a, held):
                return None
            slopes[z] = _slope(a, z, held)
            a = _put(a, {z: law.args[0]})
    return (a, slopes) if a.depends <= held and a.shape[1] == ONE else None


def normal_moments(laws: Laws, a: Term, b: Term, conditions: Sequence[Term]) -> tuple[Term, Term] | None:
    """E[a | conditions] and Cov(a, b | conditions), if all these are jointly normal given the settled conditions."""
    held = settled(laws, conditions)
    rest = [c for c in conditions if c.op == "event" or not c.depends <= held]
    expansions = {t: found for t in (a, b, *rest) if t.op != "event" and (found := _expansion(laws, t, held))}
    if len(rest) > MAX_CONDITIONS or not expansions.keys() >= {a, b, *rest}:
        return None

    @cache
    def cov(u: Term, v: Term, k: int) -> Term:
        """Given the first k conditions."""
        if k:
            return build.sub(cov(u, v, k - 1), build.mul(gain(u, k - 1), cov(rest[k - 1], v, k - 1)))
        first, second = expansions[u][1], expansions[v][1]
        shares = (build.mul(first[z], laws[z].args[1], build.transpose(second[z])) for z in first if z in second)
        return build.add(*[*shares] or [build.zero(u.shape[0], v.shape[0])])

    def gain(u: Term, k: int) -> Term:
        return build.mul(cov(u, rest[k], k), build.pinv(cov(rest[k], rest[k], k)))

    def mean(u: Term, k: int) -> Term:
        if not k:
            return expansions[u][0]
        return build.add(mean(u, k - 1), build.mul(gain(u, k - 1), build.sub(rest[k - 1], mean(rest[k - 1], k - 1))))

    return mean(a, len(rest)), cov(a, b, len(rest))
