"""Sums with limits, shifted subscripts and conditions on indices: close what can be closed, and compare the rest."""

from __future__ import annotations

from contextlib import suppress

from derivations.kernel.algebra import UNIT, Atom, Poly, RuleError, of
from derivations.kernel.indices import is_generic
from derivations.kernel.integer_functions import within
from derivations.kernel.rules import equations, given, indices, order
from derivations.search import preparation, reciprocals, signs
from derivations.search.attempt import ProofAttempt
from derivations.search.polynomials import atoms_in, eye_like, monomial
from derivations.search.tables import begins, concludes, prepares, writes
from derivations.search.term_writer import TermWriter
from derivations.terms import ONE, SCALAR, Relation, Term, build, conditions, layouts

_OURS = frozenset({"step", "at", "raised", "positions"})


def _applies(w: ProofAttempt) -> bool:
    goal = w.state.goal

    def counts(t: Term) -> bool:
        return t.op in ("add", "mul", "power", "div", "neg", "name") and any(
            arg.op == "index" for arg in t.args[: 1 if t.op == "name" else None]
        )

    if w.first_time("asked about indices"):
        bare = any(side.op == "index" for h in (*goal.hypotheses, goal.relation) for side in h[1:])
        summed = any(t.op == "sum" and t.args[1].op == "index" for t in goal.terms)
        if bare or summed or any(t.op in ("indicator", "position", "cell") or counts(t) for t in goal.terms):
            w.done.add("indices")
    return "indices" in w.done


def _forms(w: ProofAttempt, p: Poly, found: list[Poly]) -> list[Poly]:
    """The normal forms of a scalar, noting the reciprocals that they need."""

    def reciprocal(d: Poly) -> Poly:
        q = reciprocals.reciprocal(w, d)
        if q is None:
            raise RuleError("needed a reciprocal")
        found.extend([q] * (q not in found))
        return q

    return list(indices.normal_forms(w.state, p, indices.known_field(w.state, reciprocal)))


def _vanishes(w: ProofAttempt, p: Poly) -> Poly | None:
    found: list[Poly] = []
    with suppress(RuleError):
        if all(map(w.vanishes, _forms(w, w.state.rewriter.cleared(indices.entrywise(p))[0], found))):
            return indices.by_indices(w.state, p, found)
        return None
    return w.attempt(indices.by_continuity, p) if any(a.kind == "raised" for a in within(p)) else None


def _close(w: ProofAttempt, p: Poly) -> None:
    """Put each sum and power in a scalar in its normal form, if one form serves in every case."""
    for a in dict.fromkeys(a for m, _ in w.reduce(p).terms for a in m):
        ours = any(b.kind in _OURS for b in within(of(a))) or (
            a.kind == "word" and {b.kind for b in a.data} == {"index"}
        )
        if not (
            ours and a.kind in ("word", "trace", "sum", "raised", "step") and w.is_live(a) and w.first_time("closed", a)
        ):
            continue
        with suppress(RuleError):
            for q in sorted(dict.fromkeys(_forms(w, of(a), [])), key=lambda q: -len(q.terms))[:2]:
                if a not in set(within(w.reduce(q))) and (z := _vanishes(w, of(a) - q)):
                    w.equations.eliminate(z, a)
                    break
    for powers in dict.fromkeys(tuple(a for a in m if a.kind == "raised") for m, _ in w.reduce(p).terms):
        with suppress(RuleError):
            if len(powers) > 1 and (z := _vanishes(w, monomial(powers) - _forms(w, monomial(powers), [])[0])):
                w.equations.add(z)
    w.equations.run(0)


@prepares("cases")
def _branches(w: ProofAttempt, t: Term) -> None:
    for branch in t.args[1:]:
        preparation.visit(w, branch)


@prepares("sum", "var", "cov", "mean", "trace", "power", "mul", "add", "entry")
def _closed(w: ProofAttempt, t: Term) -> None:
    if _applies(w) and t in _arguments(w) and not any(i.data[0].startswith("#") for i in t.indices):
        _close(w, w.lower(t))


def _arguments(w: ProofAttempt) -> set[Term]:
    """The terms that are inverted, or under a root or a logarithm, and so cannot wait for the end."""
    goal = w.state.goal
    work = [
        goal.parts[t][0] for t in goal.terms if t.op in ("inv", "pinv", "sqrt", "log", "det", "exp") and goal.parts[t]
    ]
    found = set()
    while work:
        found.add(t := work.pop())
        work += goal.parts[t][:1] if t in goal.rewritten else ()
    return found


@begins
def _entries(w: ProofAttempt) -> None:
    """Use what is given of each entry of a matrix as a formula for the matrix, and settle products of unit columns."""
    if not _applies(w):
        return
    for op, p in w.given[:]:
        units = sorted(filter(is_generic, p.leaves))
        entries = [
            a
            for a in atoms_in(p)
            if (a.kind == "sym" and ONE not in a.shape) or (a.kind == "sym" and a.shape != SCALAR)
        ]
        if (
            op == "="
            and p.shape == SCALAR
            and len(units) in (1, 2)
            and len({a.T if a.flipped else a for a in entries}) == 1
        ):
            whole = entries[0].T if entries[0].flipped else entries[0]
            for i, j in {(units[0], units[-1]), (units[-1], units[0])}:
                left, right = of(i), of(j.T) if len(units) == 2 else UNIT
                z = w.attempt(equations.combine, left * p * right, [(left, p, right)])
                for e in units:
                    z = z and w.attempt(equations.sum_over, "=", z, of(e))
                if (
                    z
                    and z.shape == whole.shape
                    and ((), (whole,)) in z.terms
                    and w.is_live(whole)
                    and whole not in set(within(z - of(whole) * z.terms[(), (whole,)]))
                ):
                    w.equations.eliminate(z, whole)
    named = _units(w)
    for e in named:
        for f in named:
            if e < f and e.shape == f.shape:
                _close(w, of(e.T) * of(f))
    for _, p in w.given[:]:
        _close(w, p) if not any(map(is_generic, p.leaves)) else None
    for a in [*w.state.rewriter.denominators.values()]:
        _close(w, a)


def _units(w: ProofAttempt) -> list[Atom]:
    free = w.state.goal.relation.left.indices | w.state.goal.relation.right.indices
    return sorted(a for i in free if (a := w.state.unit(i, i.data[1]).atom))


@concludes
def _compared(w: ProofAttempt, effort: int) -> bool:
    relation = w.state.goal.relation
    if not _applies(w):
        return False
    if relation.op in ("~", "perp"):
        _moments(w) if w.first_time("moments") else None
        return False
    op, p = w.state.difference(relation)
    if op == "=" and not w.vanishes(p) and w.first_time("compared", p) and _vanishes(w, p):
        return w.applies(given.conclude, p)
    if effort:
        _close(w, p)
        _off_the_diagonal(w) if op != "=" else None
    return False


def _moments(w: ProofAttempt) -> None:
    """Settle the mean and the variance, or the covariance, that a claim about a normal law rests on."""
    op, left, right = w.state.goal.relation
    if op == "~" and right.op not in ("normal", "moments"):
        return
    a, b = w.lower(left), w.lower(right if op == "perp" else left)
    spread = w.state.mean(a * b.T) - w.state.mean(a) * w.state.mean(b).T
    gaps = [spread] if op == "perp" else [w.state.mean(a) - w.lower(right.args[0]), spread - w.lower(right.args[1])]
    for gap in gaps:
        _close(w, gap)
        w.equations.run(0)
        if not w.vanishes(gap) and _vanishes(w, gap):
            w.equations.add(gap)
    w.equations.run(0)


def _off_the_diagonal(w: ProofAttempt) -> None:
    """An entry off the diagonal of a matrix between 0 and I is at most ½ in size."""
    for t in w.state.goal.terms:
        if t.op == "entry" and len({arg for arg in t.args[1:] if arg.op == "index"}) == 2 and w.first_time("off", t):
            a, (e, f) = w.lower(t.args[0]), (w.state.unit(i, i.data[1]) for i in t.args[1:])
            if e.shape != f.shape or not all(signs.show(w, s, depth=2) for s in (a, eye_like(a) - a)):
                continue
            left_over = a * e - e * (e.T * a * e) - f * (f.T * a * e)  # for Bessel's inequality
            w.give(w.attempt(order.positive, w.reduce(left_over.T * left_over), [((), left_over, eye_like(a))]))
            rest, gaps = eye_like(a) - a, []
            for u, v in ((e + f, e - f), (e - f, e + f)):
                gaps.append(w.reduce(u.T * a * u + v.T * rest * v))
                w.give(w.attempt(order.positive, gaps[-1], [((), u, a), ((), v, rest)]))
            w.give(w.attempt(order.positive, gaps[0] * gaps[1], [((gaps[0],), UNIT, gaps[1])]))


@writes("step", "raised", "at", "positions")
def _written(writer: TermWriter, a: Atom) -> Term:
    if a.kind == "positions":
        return build.vector(i := build.index("m", a.shape[0]), i)
    first = writer.term(a.data[0])
    if a.kind == "step":
        return conditions.indicator(Relation(">=", first, build.num(0)))
    if a.kind == "raised":
        return build.power(first, writer.term(a.data[1]))
    places, limits = [conditions.position(writer.term(p)) for p in a.data[::2]], [p.shape[0] for p in a.data[1::2]]
    ends = [
        Relation(op, p, end)
        for p, n in zip(places, limits, strict=True)
        for op, end in ((">=", build.num(1)), ("<=", build.size(n)))
    ]
    column = layouts.cell(places, limits) if len(places) > 1 else build.column(build.eye(limits[0]), places[0])
    return conditions.cases(conditions.indicator(*ends), column, build.zero(a.shape[0]))
