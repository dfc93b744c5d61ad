"""A quick guess at whether a claim holds, from one floating instance. It ranks readings and sifts edits."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import product
from operator import mul, sub
from typing import Any

from derivations.documents.judging.floats import (
    OUTCOMES,
    FloatInstance,
    NoFloatError,
    Places,
    cells,
    cholesky,
    generic,
    moved_by,
    orthonormal,
    projection,
    reduced,
    shaped,
    width_of,
)
from derivations.terms import Context, Relation, Term, build
from derivations.terms.conditions import split

_MAX_UNKNOWNS, _MAX_ROUNDS, _MAX_KNOWN = 32, 10, 30_000
_NO_VALUE = (ArithmeticError, ValueError, IndexError)
_SIGNS = {"<": -1, "<=": -1, ">": 1, ">=": 1, "prec": -1, "preceq": -1, "succ": 1, "succeq": 1}


@lru_cache(maxsize=64)
def probe(context: Context, relation: Relation) -> bool | None:
    """Whether a claim holds on one generic instance that meets the context, or None if that cannot be told."""
    instance = _instance(context)
    if instance is None:
        return None
    if len(instance.known) > _MAX_KNOWN:
        instance.assign(instance.given)
    try:
        return _holds(instance, relation)
    except _NO_VALUE:
        return None


def _places(instance: FloatInstance, relation: Relation) -> Iterator[Places]:
    free = list(relation.left.indices | relation.right.indices)
    if len(free) > 3:
        raise NoFloatError
    for values in product(*(range(1, instance.extent(i.data[1]) + 1) for i in free)):
        yield dict(zip(free, values, strict=True))


def _holds(instance: FloatInstance, relation: Relation) -> bool | None:
    (op, left, right), conditions = split(relation)
    if op == "~":
        is_linear_in_normals = all(s in instance.laws and instance.laws[s].op == "normal" for s in left.depends)
        if right.op == "chi2" and len(right.args) == 1:  # its mean is its degrees of freedom
            return False if _holds(instance, Relation("=", build.mean(left), right.args[0])) is False else None
        if right.op not in ("normal", "moments") or right.random:
            return None
        pairs = zip((build.mean(left), build.var(left)), right.args, strict=True)
        found = {_holds(instance, Relation("=", *pair)) for pair in pairs}
        return False if False in found else True if found == {True} and is_linear_in_normals else None
    is_sure = True
    for at in _places(instance, relation):
        if any(at[i] == at[j] for _, i, j in conditions):  # a reading has no other condition than i ≠ j
            continue
        a, b = instance.value(left, at), instance.value(right, at)
        gaps = list(map(sub, cells(a), cells(b)))
        scale = max(map(abs, cells(a) + cells(b)))
        is_rough = bool(instance.given) or _has_derivative(left) or _has_derivative(right)
        noise = 1e-5 * scale + (1e-5 if is_rough else 1e-11)
        if op == "=":
            gap = max(map(abs, gaps))
            if gap > 20 * noise:
                return False
            is_sure &= gap <= noise
        elif op == "!=":
            is_sure &= max(map(abs, gaps)) > noise
        elif op not in _SIGNS:
            return None
        elif len(gaps) > 1:
            cholesky(shaped([_SIGNS[op] * gap for gap in gaps], width_of(a)))
        elif _SIGNS[op] * gaps[0] < -20 * noise:
            return False
        else:
            is_sure &= _SIGNS[op] * gaps[0] > (noise if op in "<>" else -noise)
    return is_sure or None


@lru_cache(maxsize=1 << 14)
def _has_derivative(term: Term) -> bool:
    return term.op in ("grad", "hessian") or any(map(_has_derivative, term.args))


@lru_cache(maxsize=512)
def _instance(context: Context) -> FloatInstance | None:
    if context.samples or context.sequences:
        return None
    instance = FloatInstance(context.laws, {})
    spreads = [law.args[1] for law in context.laws.values() if law.op in ("normal", "moments")]
    for op, left, right in context.hypotheses:
        is_symmetry = (op == "=" and build.transpose(left) is right) or build.transpose(right) is left
        spreads += [left, right] * (is_symmetry or op.startswith(("succ", "prec")))
    instance.definite = {t for spread in spreads for t in _symbols(spread) if t.shape[0] == t.shape[1]}
    try:
        if any(
            h.op == "~" or not (h.left.depends | h.right.depends).isdisjoint(context.laws) for h in context.hypotheses
        ):
            return None
        equations = [h for h in context.hypotheses if h.op == "="]
        for equation in equations:
            if plain := _plain_solution(instance, equation):
                instance.assign(instance.given | plain)
        if max(map(abs, _residuals(instance, equations)), default=0) > 1e-9:
            solutions = (_solved(instance, equations, unknowns) for unknowns in _unknowns(instance, equations))
            given = next(filter(None, solutions), None)
            if given is None:
                return None
            instance.assign(instance.given | given)
        others = (h for h in context.hypotheses if h.op != "=")
        return instance if all(_holds(each, h) for h in others for each in _outcomes(instance, h)) else None
    except _NO_VALUE:
        return None


def _symbols(*terms: Term) -> list[Term]:
    found = {t for term in terms for t in moved_by(term) if t is not None and t.op != "name"}
    return sorted(found, key=lambda symbol: symbol.data)


def _outcomes(instance: FloatInstance, relation: Relation) -> list[FloatInstance]:
    symbols = relation.left.depends | relation.right.depends
    return instance.spanning(symbols) if symbols else [instance]


def _residuals(instance: FloatInstance, equations: Sequence[Relation]) -> list[float]:
    return [
        gap
        for equation in equations
        for each in _outcomes(instance, equation)
        for at in _places(each, equation)
        for gap in map(sub, cells(each.value(equation.left, at)), cells(each.value(equation.right, at)))
    ]


def _plain_solution(instance: FloatInstance, equation: Relation) -> dict[Any, Any]:
    """A value for a symbol that an equation gives outright, or makes orthogonal or a projection."""
    _, left, right = equation
    factors = [arg.args[0] if arg.op == "transpose" else arg for arg in left.args] if left.op == "mul" else []
    factors = [left.args[0]] * 2 if left.op == "power" and left.args[1].data == 2 else factors
    if len(factors) == 2 and factors[0] is factors[1] and factors[0].op == "sym" and not factors[0].is_scalar:
        symbol = factors[0]
        if right.op == "eye" and left.args[0] is not left.args[1] and right.shape[0] == symbol.shape[1]:
            return {(symbol, 0): orthonormal(instance.drawn(symbol, 0))}
        if right is symbol:
            n = instance.extent(symbol.shape[0])
            return {(symbol, 0): projection(generic(symbol.data, n, n // 2))}
    for symbol, formula in ((left, right), (right, left)):
        is_free = (
            symbol.op in ("sym", "random") and (symbol, 0) not in instance.given and symbol not in moved_by(formula)
        )
        if is_free and not formula.indices and (symbol.random or not formula.random):
            outcomes = instance.spanning(symbol.depends | formula.depends) if symbol.random else [instance]
            return {(symbol, k): outcome.value(formula, {}) for k, outcome in enumerate(outcomes)}
    return {}


def _unknowns(instance: FloatInstance, equations: Sequence[Relation]) -> Iterator[list[Term]]:
    """What to solve for: the smallest symbol of each equation that has enough entries, and else all of them."""

    def count(symbol: Term) -> int:
        return instance.extent(symbol.shape[0]) * instance.extent(symbol.shape[1]) * (OUTCOMES if symbol.random else 1)

    chosen: list[Term] = []
    free = [s for s in _symbols(*(side for each in equations for side in each[1:])) if s not in instance.laws]
    for equation in equations:
        gaps = _residuals(instance, [equation])
        ample = [s for s in _symbols(*equation[1:]) if s in free and s not in chosen and count(s) >= len(gaps)]
        if max(map(abs, gaps)) > 1e-9:
            chosen += sorted(ample, key=lambda s: (s not in equation, not s.random, count(s)))[:1]
    for symbols in (chosen, free) if set(chosen) != set(free) else (free,):
        if 0 < sum(map(count, symbols)) <= _MAX_UNKNOWNS:
            yield symbols


def _solved(instance: FloatInstance, equations: Sequence[Relation], symbols: list[Term]) -> dict[Any, Any] | None:
    """Values of these symbols that meet the equations, by Gauss–Newton steps of least length."""
    starts = {(s, k): instance.drawn(s, k) for s in symbols for k in range(OUTCOMES if s.random else 1)}
    point = [x for value in starts.values() for x in cells(value)]

    def values(flat: list[float]) -> dict[Any, Any]:
        rest = iter(flat)
        return {key: shaped([next(rest) for _ in cells(start)], width_of(start)) for key, start in starts.items()}

    misses: list[float] = []
    slopes: list[list[float]] = []

    def gaps_at(flat: list[float]) -> list[float]:
        return _residuals(instance.moved(values(flat)), equations)

    try:
        for _ in range(_MAX_ROUNDS):
            gaps = gaps_at(point)
            misses.append(max(map(abs, gaps)))
            if misses[-1] < 1e-10:
                return values(point)
            if misses[2:] and misses[-1] > 0.6 * misses[-2]:
                break
            if not misses[1:] or misses[-1] > 0.02 * misses[-2]:  # slopes that serve so well are kept
                nudged = (gaps_at([*point[:k], x + 1e-5, *point[k + 1 :]]) for k, x in enumerate(point))
                slopes = [[(b - a) * 1e5 for a, b in zip(gaps, moved, strict=True)] for moved in nudged]
            normal = [[sum(map(mul, a, b)) + 1e-9 * (a is b) for b in (*slopes, gaps)] for a in slopes]
            steps = [row[-1] for row in reduced(normal, len(point), 0)[0]]
            if max(map(abs, steps)) < 1e-9 or max(map(abs, steps)) > 1e4:
                break
            point = list(map(sub, point, steps))
    except _NO_VALUE:
        pass
    return None
