"""Conditions on indices, shifted subscripts, powers by an index, and sums between any limits."""

from collections.abc import Callable, Iterator, Sequence

from derivations.kernel.algebra import UNIT, Atom, Poly, RuleError, atom, identity, of, ones, product, size
from derivations.kernel.goal import Goal
from derivations.kernel.indices import generic
from derivations.kernel.integer_functions import at, equal, geometric, inside, raised, step, within
from derivations.kernel.integers import Facts, between, impossible, negated
from derivations.kernel.rewriting import Rewriter
from derivations.kernel.state import State, need, rule
from derivations.kernel.summation import VARIABLE, Field, SumNormaliser, UndecidedError
from derivations.kernel.tables import compares, defines, differentiates, extends, lays_out, locates, lowers
from derivations.terms import ONE, SCALAR, Context, Dim, Relation, Term, build, subterms
from derivations.terms.conditions import cases, comparisons, indicator
from derivations.terms.layouts import is_whole
from derivations.terms.rewrite import substitute, unfolded

MAX_CASES = 64
_SIDES = {">=": (1, 0), ">": (1, 1), "<=": (-1, 0), "<": (-1, 1)}  # a op b is side·(a - b) - margin ≥ 0
_SELECTIONS = ("entry", "row", "column")


def _is_generic(t: Term) -> bool:
    return any(i.data[0].startswith("#") for i in t.indices)


# ---- Lowering


@lowers("indicator")
def _indicator(state: State, t: Term, parts: list[Poly]) -> Poly | None:
    if all(arg.op == "index" for arg in t.args) and t.args[0].data[1] == t.args[1].data[1] and t.data in ("=", "!="):
        a, b = (state.unit(i, i.data[1]) for i in t.args)
        return a.T * b if t.data == "=" else UNIT - a.T * b
    if not all(map(is_whole, t.args)):
        return None
    if t.data in _SIDES:
        side, margin = _SIDES[t.data]
        return step((parts[0] - parts[1]) * side - UNIT * margin)
    return equal(*parts) if t.data == "=" else UNIT - equal(*parts)


@lays_out("cases")
def _branches(goal: Goal, t: Term) -> tuple[Term, ...]:
    for branch in t.args[1:]:
        goal.include(branch)
    return t.args[:1]


@lowers("cases")
def _cases(state: State, t: Term, parts: list[Poly]) -> Poly:
    test = parts[0].atom if t.args[0].op == "indicator" and all(map(is_whole, t.args[0].args)) else None
    otherwise = step(-test.data[0] - UNIT) if test and test.kind == "step" else UNIT - parts[0]
    return parts[0] * state.value(t.args[1]) + otherwise * state.value(t.args[2])


@differentiates("cases", "where")
def _change(t: Term, changes: list[Term | None]) -> Term | None:
    test = 0 if t.op == "cases" else 1
    if changes[test] is not None:
        return None
    args = (arg if k == test else changes[k] or build.zero(*arg.shape) for k, arg in enumerate(t.args))
    return Term(t.op, tuple(args), shape=t.shape)


@lowers("where", "position")
def _itself(state: State, t: Term, parts: list[Poly]) -> Poly:
    return parts[0]


@locates("position")
def _place(state: State, position: Term, n: Dim) -> Poly:
    need(is_whole(position), "a whole number as a subscript")
    return at(state.value(position), ones(n))


@lowers("cell")
def _cell(state: State, t: Term, parts: list[Poly]) -> Poly:
    return at(*(item for place, n in zip(parts, t.data, strict=True) for item in (place, ones(n))))


def _by_an_index(t: Term) -> bool:
    return t.op == "power" and t.is_scalar and bool(t.args[1].indices) and is_whole(t.args[1])


@defines("abs", "power")
def _by_sign(t: Term, context: Context) -> Term | None:
    """The distance between two indices is their difference, taken one way or the other."""
    found = (s for s in subterms(t.args[-1] if t.op == "power" else t) if s.op == "abs" and s.indices and is_whole(s))
    distance = next(found, None) if t.op == "abs" or _by_an_index(t) else None
    if distance is None:
        return None
    a = distance.args[0]
    branches = (substitute(t, {distance: value}) for value in (a, build.neg(a)))
    return cases(indicator(Relation(">=", a, build.num(0))), *branches)


@lays_out("power")
def _whole_power(goal: Goal, t: Term) -> tuple[Term, ...] | None:
    """Beside a power by an index, a power by a size is also taken as a product, whatever the sign of its base."""
    if not t.is_scalar:
        return t.args if t.args[1].indices and is_whole(t.args[1]) else None
    if t.args[1].op == "num" or not is_whole(t.args[1]) or _by_sign(t, goal.context):
        return None
    return t.args if t.args[1].indices or any(map(_by_an_index, subterms(*goal.relation[1:]))) else None


@lowers("power")
def _raised(state: State, t: Term, parts: list[Poly]) -> Poly | None:
    if _whole_power(state.goal, t) is None:
        return None
    one = identity(t.shape[0])
    return raised(*parts) if t.is_scalar else one - geometric(*parts) * (one - parts[0])


def _series(t: Term) -> tuple[Term, ...] | None:
    """The A, m and f of the sum of A^(m - s) f over s = 1, ..., m, for a matrix A and an index m."""
    s, body = t.args
    if body.op != "cases" or body.args[2].op != "zero" or body.args[1].op != "mul" or len(body.args[1].args) != 2:
        return None
    (power, f), stops = body.args[1].args, comparisons(body.args[0])
    if len(stops) != 1 or stops[0][:2] != ("<=", s) or power.op != "power" or power.is_scalar:
        return None
    a, m = power.args[0], stops[0].right
    fits = m.op == "index" and m is not s and m.data[1] == s.data[1] and power.args[1] is build.sub(m, s)
    return (a, m, f) if fits and s not in a.indices | f.indices else None


@lowers("sum")
def _series_value(state: State, t: Term, parts: list[Poly]) -> Poly | None:
    if (found := _series(t)) is None:
        return None
    a, m, f = map(state.value, found)
    return geometric(a, m) * f


def _guards(*terms: Term) -> list[Term]:
    """The parts that say where a relation speaks: conditions, and subscripts that may fall outside."""
    free = frozenset().union(*(t.indices for t in terms))
    placed = (t for t in subterms(*terms) if t.op == "where" or any(arg.op == "position" for arg in t.args))
    return [t for t in placed if t.op != "name" and (t.indices & free or not t.indices)]


def _subscripts(t: Term) -> list[tuple[Term, Dim]]:
    if t.op == "cell":
        return list(zip(t.args, t.data, strict=True))
    return list(zip(t.args[1:], t.args[0].shape[t.op == "column" :], strict=False)) if t.op in _SELECTIONS else []


@extends
def _restrict_hypotheses(goal: Goal) -> None:
    """A hypothesis that skips some places does not say that its parts are defined everywhere."""
    for h in goal.hypotheses[:]:
        if guards := _guards(h.left, h.right):
            work = [h.left, h.right]
            while work:
                t = work.pop()
                work += goal.parts[t] if t in goal.defined else ()
                goal.defined.discard(t)
            tests = [
                g.args[1] if g.op == "where" else place for g in guards for place, _ in _subscripts(g) or [(g, ONE)]
            ]
            free = h.left.indices | h.right.indices
            if h.op == "!=" or any(test.random or test.indices - free or test not in goal.parts for test in tests):
                goal.hypotheses.remove(h)


@compares("=", "<", "<=", ">", ">=", "succ", "succeq", "prec", "preceq")
def _only_where_it_speaks(state: State, relation: Relation) -> tuple[str, Poly] | None:
    """Elsewhere the difference counts as 0, or as I if it is to be positive."""
    guards = _guards(relation.left, relation.right) if relation in state.goal.hypotheses else []
    if not guards or relation == state.goal.relation:
        return None
    tests = [state.value(g.args[1]) for g in guards if g.op == "where"]
    tests += [
        inside(state.value(place), size(n)) for g in guards for place, n in _subscripts(g) if place.op == "position"
    ]
    speaks, p = product(dict.fromkeys(tests)), state.value(relation.left) - state.value(relation.right)
    p = speaks * (-p if relation.op[0] in "<p" else p)
    if relation.op in ("<", ">", "succ", "prec"):
        return ">", p + (UNIT - speaks) * identity(p.shape[0])
    return "=" if relation.op == "=" else ">=", p


# ---- What is known of the whole numbers


def _linear(t: Term, names: Callable[[Term], str]) -> Dim | None:
    t = unfolded(t)
    if t.op in ("num", "size", "index"):
        return Dim.of(t.data if t.op == "size" else int(t.data) if t.op == "num" else names(t))
    parts = [d for arg in t.args if (d := _linear(arg, names)) is not None]
    if len(parts) < len(t.args) or t.op not in ("add", "neg", "position", "mul"):
        return None
    d = ONE if t.op == "mul" else Dim()
    for part in parts:
        d = d.times(part) if t.op == "mul" else d.plus(part, -1 if t.op == "neg" else 1)
    return None if any("·" in name for name, _ in d.parts) else d


def _stated(goal: Goal) -> Iterator[Relation]:
    """Comparisons that hold, since they are hypotheses, or else the claim would not speak of this place."""
    yield from (h for h in goal.hypotheses if not (h.left.indices or h.right.indices or _guards(h.left, h.right)))
    for t in (t for t in goal.terms if t in goal.defined and not _is_generic(t)):
        yield from comparisons(t.args[1]) if t.op == "where" else ()
        for place, n in _subscripts(t):
            yield from (Relation(">=", place, build.num(1)), Relation("<=", place, build.size(n)))


def situations(state: State, p: Poly) -> tuple[list[Facts], dict[Atom, str]]:
    """Cases that between them cover all values of the sizes and the free indices, and a name for each index."""
    free: dict[Atom, str] = {}

    def name(e: Atom) -> str:
        return free.setdefault(e, f"{VARIABLE}-{len(free)}")

    def of_index(i: Term) -> str | int:
        e = state.unit(i, i.data[1]).atom
        return name(e) if e else 1

    for e in sorted(e for e in p.leaves if e.kind == "index"):
        name(e)
    found: list[Facts] = [frozenset()]
    for op, left, right in dict.fromkeys(_stated(state.goal)):
        a, b = (_linear(side, of_index) if is_whole(side) else None for side in (left, right))  # type: ignore[arg-type]
        if a is None or b is None or op not in (*_SIDES, "=", "!="):
            continue
        ways = {"=": [[">=", "<="]], "!=": [[">"], ["<"]]}.get(op, [[op]])
        gaps = [{Dim(-_SIDES[sign][1]).plus(a.minus(b), _SIDES[sign][0]) for sign in way} for way in ways]
        found = [facts | more for facts in found for more in gaps]
        need(len(found) <= MAX_CASES, "fewer conditions on the indices")
    ranges = frozenset().union(*(between(ONE, Dim.of(label), e.shape[0]) for e, label in free.items()))
    dims = [*ranges, *(d for facts in found for d in facts), *(n for a in within(p) for n in a.shape)]
    sizes = {label for d in dims for label, _ in d.parts} | {a.data[0] for a in within(p) if a.kind == "size"}
    ranges |= {Dim.of(label).minus(ONE) for label in sizes}
    return [facts | ranges for facts in found], free


def normal_forms(state: State, p: Poly, field: Field) -> Iterator[Poly]:
    """The normal form of a scalar in each case, splitting a case whenever the form depends on a comparison."""
    need(not any(e.kind == "member" or str(e.data[0]).startswith(VARIABLE) for e in p.leaves), "plain indices")
    work, free = situations(state, p)
    for _ in range(MAX_CASES):
        work = [facts for facts in work if not impossible(facts)]
        if not work:
            return
        facts = work.pop()
        try:
            yield SumNormaliser(facts, free, field).normal(p)
        except UndecidedError as split_at:
            known = all(not label.startswith(VARIABLE) or label in free.values() for label, _ in split_at.gap.parts)
            need(known, "sums that stay within the ranges of their terms")
            work += [facts | {negated(split_at.gap)}, facts | {split_at.gap}]
    raise RuleError("needed fewer cases")


def entrywise(p: Poly) -> Poly:
    """Any one entry."""
    for _ in range(2):
        p = (p if p.shape[0] == ONE else of(generic(p.shape[0], p.leaves).T) * p).T
    return p


def known_field(state: State, reciprocal: Callable[[Poly], Poly]) -> Field:
    return Field(state.rewriter.reduce, reciprocal, reciprocal, state.rewriter.reduce)


@rule
def by_continuity(state: State, p: Poly) -> Poly:
    """P has no negative powers, and the normal form 0 for all but finitely many values of their bases ⊢ P = 0."""
    blank = Rewriter(state.rewriter.fuel)  # it knows nothing of the values that the bases have

    def reciprocal(d: Poly) -> Poly:
        free = (a.kind == "sym" and not a.data[0].startswith("#") for m, _ in d.terms for a in m)
        need(d and all(free), "bases that are polynomials in symbols")
        u = next(
            (u for u, other in blank.denominators.items() if other == d), atom("copy", (f"#{len(blank.denominators)}",))
        )
        blank.denominators[u] = d
        return of(u)

    need(not any(e.kind == "copy" for e in p.leaves), "symbols of the goal")
    field = Field(state.rewriter.reduce, lambda _: need(False, "no negative powers"), reciprocal, blank.reduce)
    forms = normal_forms(state, state.rewriter.cleared(entrywise(p))[0], field)
    need(all(map(blank.vanishes, forms)), "a normal form that is 0")
    return state.learn("=", p)


@rule
def by_indices(state: State, p: Poly, reciprocals: Sequence[Poly]) -> Poly:
    """In every case of the sizes and indices, each entry of P has the normal form 0 ⊢ P = 0."""
    need(not any(str(e.data[0]).startswith(VARIABLE) for q in reciprocals for e in q.leaves), "plain reciprocals")

    def reciprocal(d: Poly) -> Poly:
        for q in (q for q in reciprocals if q.shape == SCALAR and not any(e.kind == "index" for e in q.leaves)):
            if state.is_zero(d * q - UNIT):
                return q
        raise RuleError("needed a reciprocal")

    cleared = state.rewriter.cleared(entrywise(p))[0]
    need(
        all(map(state.is_zero, normal_forms(state, cleared, known_field(state, reciprocal)))), "a normal form that is 0"
    )
    return state.learn("=", p)
