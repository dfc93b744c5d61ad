"""Limits, worked out exactly from series. More terms are tried until the limit shows."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar

from derivations.instances import matrices, polynomials, relations
from derivations.instances.checking import Condition, claims, requires
from derivations.instances.display import number
from derivations.instances.errors import NoLimitError, UnsureError
from derivations.instances.evaluation import Places, Valuation, evaluates
from derivations.instances.evidence import InstanceEvidence, fails
from derivations.instances.gaussian import varies
from derivations.instances.large_samples import GrowingSample, grows, involves_n, is_steady
from derivations.instances.matrices import Matrix, cells
from derivations.instances.polynomials import Polynomial, Powers
from derivations.instances.problem import InstanceProblem
from derivations.instances.scalars import Number, Scalar, differs, is_zero
from derivations.instances.truncated_series import ImpreciseError, Kind, TruncatedSeries, limit
from derivations.terms import Context, Relation, Term, build
from derivations.terms.conditioning import of_first_draw
from derivations.terms.labels import plain
from derivations.terms.limits import SEQUENTIAL, N
from derivations.terms.operators import MOMENTS
from derivations.terms.rewrite import with_args
from derivations.terms.term import parts_of

Result = TypeVar("Result")
_NORMALS, _SPREAD = "the limiting normals", "their variances"


def _deepening(work: Callable[[int], Result], depths: tuple[int, ...]) -> Result:
    for depth in depths:
        with suppress(ImpreciseError):
            return work(depth)
    raise UnsureError


# ---- At a point


@evaluates("lim")
def _at_a_point(scope: Valuation, term: Term, at: Places) -> Matrix:
    f, symbol, *point = term.args
    if any(isinstance(x, Number) for value in scope.replaced.values() for x in cells(value)):
        raise UnsureError

    def follows(t: Term) -> bool:
        return any(part is symbol or part.op in MOMENTS for part in parts_of(t))

    def approached(side: int, depth: int) -> Matrix:
        path = {0: scope.scalar(point[0], at), 2: side} if point else {-2: side}
        inner = scope.where({symbol: [[TruncatedSeries.of(path, Kind(depth, 2.5))]]}, follows)
        found = [[limit(x) for x in row] for row in inner.value(f, at)]
        if any(map(varies, cells(found))):
            raise UnsureError
        return found

    stated = [{*parts_of(h.left), *parts_of(h.right)} for h in scope.context.hypotheses]
    if any(t.op in MOMENTS for t in parts_of(f)) and any(symbol in ts and any(t.random for t in ts) for ts in stated):
        raise UnsureError  # the law would have to move with the symbol
    sides = [side for side in (1, -1) if side != -term.data]
    limits = [_deepening(lambda depth, side=side: approached(side, depth), (3, 5, 9, 17)) for side in sides]  # type: ignore[misc]
    gaps = cells(matrices.subtract(limits[0], limits[-1])) if limits[1:] else []
    if any(map(differs, gaps)):
        raise NoLimitError("has a different limit from each side")
    return matrices.add(limits[0], matrices.folded(gaps, len(limits[0][0]))) if any(gaps) else limits[0]


# ---- As n grows


def _with_any_draw(a: Term) -> tuple[Term, Term | None]:
    """A term with an index for the one draw, if any, that it uses outside its sums and moments."""
    free = [i for i in a.indices if grows(i.data[1])]
    index, positions = free[0] if free else build.index("any draw", N), set(free)

    def visit(t: Term) -> Term:
        if t.op in ("row", "entry") and t.args[0].shape[0] == N and t.args[1].op in ("num", "size") and t.random:
            positions.add(t.args[1])
            return with_args(t, (t.args[0], index, *t.args[2:]))
        return with_args(t, [visit(arg) for arg in t.args]) if t.random and t.args else t

    a = visit(a)
    if len(positions) > 1:
        raise UnsureError
    return a, index if positions else None


def _tending(scope: Valuation, term: Term, at: Places) -> tuple[GrowingSample, Matrix]:
    a, single = _with_any_draw(of_first_draw(term.args[0], scope.context.samples))
    if scope.replaced:
        raise UnsureError
    given = [t.args[0] for h in scope.context.hypotheses for t in h[1:] if t.op in SEQUENTIAL]
    terms = [a, *(t for t in given if not t.depends.isdisjoint(scope.context.sequences))]

    def work(depth: int) -> tuple[GrowingSample, Matrix]:
        large = GrowingSample(scope, terms, depth)
        places = [{**at, single: k} for k in range(len(large.draw))] if single else [at]
        try:
            first, *others = ([[limit(x) for x in row] for row in large.value(a, place)] for place in places)
        except NoLimitError as error:
            raise NoLimitError(f"{error}{_described(large)}") from None
        gaps = [x for other in others for x in cells(matrices.subtract(other, first))]
        if term.op == "plim" and any(map(differs, gaps)) and not scope.unknowns:
            raise NoLimitError("stays random, with the value of one draw")
        if any(gaps):
            raise UnsureError
        return large, first

    return _deepening(work, (1, 2, 3, 5) if term.op == "plim" and not scope.context.sequences else (2, 3, 5))


def _variables(x: Scalar) -> set[int]:
    if isinstance(x, TruncatedSeries):
        return {k for c in x.terms.values() for k in _variables(c)}
    if varies(x) and not isinstance(x, Polynomial | Powers):
        raise UnsureError
    bases = x.factors if isinstance(x, Powers) else [x]
    return {k for base in bases for monomial in polynomials.parts(base)[0] for k in monomial}


@evaluates("plim")
def _in_probability(scope: Valuation, term: Term, at: Places) -> Matrix:
    large, value = _tending(scope, term, at)
    for x in cells(value):
        if any(k >= scope.unknowns for k in _variables(x)):
            if isinstance(x, Polynomial) and any(m and differs(c) for m, c in x.terms.items()) and not scope.unknowns:
                raise NoLimitError(f"stays random{_described(large)}")
            raise UnsureError
    return value


@evaluates("tends")
def _limit_itself(scope: Valuation, term: Term, at: Places) -> Matrix:
    """A limit, in the variables of its one argument, which are numbered as an ensemble numbers them."""
    if not any(map(varies, cells(scope.value(term.args[0], at)))):
        raise UnsureError
    return [list(row) for row in term.data]


@relations.judges("dlim")
def _in_law(scope: Valuation, relation: Relation, at: Places) -> InstanceEvidence:
    large, value = _tending(scope, relation.left, at)
    variances = [*large.variances, 1]
    if scope.unknowns or any(map(is_zero, variances)):
        raise UnsureError
    count = len(variances)
    z, spread = build.random(_NORMALS, count), build.sym(_SPREAD, count, count)
    laws = {**scope.context.laws, z: build.normal(build.zero(count), spread)}
    values = {**scope.instance.values, _NORMALS: [[0]] * count, _SPREAD: matrices.diagonal(variances)}
    inner = Valuation(replace(scope.instance, values=values), replace(scope.context, laws=laws), scope.budget)
    tends = Term("tends", (z,), tuple(map(tuple, value)), relation.left.shape)
    found = relations.decide(inner, relation._replace(left=tends), at)
    return found._replace(why=f"in the limit, {found.why}{_described(large)}") if found.status == "fails" else found


def _described(large: GrowingSample) -> str:
    """The sequences that were made to fit the givens."""
    if not large.sequences:
        return ""
    listed = (f"{plain(s.data)} = {'; '.join(map(_written, cells(value)))}" for s, value in large.sequences.items())
    used = sorted({k for value in large.sequences.values() for x in cells(value) for k in _variables(x)})
    laws = [f"Z{k + 1} ~ N(0, {number(large.variances[k])})" for k in used]
    return f", with {', '.join([*listed, *laws])}" + " independent" * (len(laws) > 1)


def _written(x: Scalar) -> str:
    if isinstance(x, TruncatedSeries):
        powers = {0: "", 1: "/√n", 2: "/n", -1: "·√n", -2: "·n"}
        pieces = [(_written(c), powers.get(k, f"/n^{float(k) / 2:g}")) for k, c in sorted(x.terms.items())]
        return " + ".join((f"({c})" if power and " " in c else c) + power for c, power in pieces) or "0"
    if not isinstance(x, Polynomial):
        return "a function of normals" if varies(x) else number(x)
    terms = ((number(c), "".join(f"Z{k + 1}" for k in m)) for m, c in sorted(x.coefficients.items()))
    return " + ".join(c if not m else m if c == "1" else f"{c}·{m}" for c, m in terms)


# ---- The other givens must hold however large n is


def _varying(context: Context) -> Iterator[tuple[Relation, bool]]:
    """Each hypothesis that is no limit and may change with n, and whether it has a shape that grows."""
    for h in context.hypotheses:
        parts = [part for side in h[1:] for part in parts_of(side)]
        several_draws = len({i for side in h[1:] for i in side.indices if grows(i.data[1])}) > 1
        if not any(part.op in SEQUENTIAL for part in parts) and (several_draws or not is_steady(context, *h[1:])):
            yield h, any(grows(*part.shape) for part in parts)


@requires
def _for_large_n(problem: InstanceProblem) -> Iterator[Condition]:
    def eventually(scope: Valuation, h: Relation, depth: int) -> bool:
        large = GrowingSample(scope, [h.left, h.right], depth)
        if h.op != "perp":
            return relations.holds(large, h)
        first, second = ({k for x in cells(large.value(side, {})) for k in _variables(x)} for side in h[1:])
        return first.isdisjoint(second)

    for h, has_rows in _varying(problem.context) if problem.has_limits else ():
        needed = problem.needs(*h[1:])
        numbers_of_n = any(t.op == "size" and involves_n(t) for side in h[1:] for t in parts_of(side))
        if not has_rows or (numbers_of_n and any(s.op == "sym" and not involves_n(s) for s in needed)):
            symbols = set(problem.symbols) if any(s.random for s in needed) else needed
            yield Condition(symbols, lambda scope, h=h: eventually(scope, h, 3))  # type: ignore[misc]


@claims
def _cautiously(
    scope: Valuation, relation: Relation, at: Places, judge: Callable[[], InstanceEvidence]
) -> InstanceEvidence:
    """A limit that cannot be worked out must at least be of something that is defined at the instance's own n.

    A given about a whole sample was checked only at that n, so then a failure shows nothing.
    """
    limits = [t for side in relation[1:] for t in parts_of(side) if t.op in (*SEQUENTIAL, "lim")]
    if not limits:
        return judge()
    try:
        found = judge()
    except NoLimitError as error:
        found = fails(f"there is no limit, since it {error}", "no limit", "a limit")
    except UnsureError:
        for t in limits:
            scope.value(t.args[0], at)
        return InstanceEvidence()
    doubtful = any(t.op != "lim" for t in limits) and any(has_rows for _, has_rows in _varying(scope.context))
    return InstanceEvidence() if doubtful and found.status == "fails" else found
