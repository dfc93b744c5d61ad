"""An argmin is the chosen point if that point is allowed, and every other allowed point is strictly worse."""

from derivations.kernel.algebra import UNIT, Poly, atom, function, identity, of, scalar, size, trace
from derivations.kernel.moments import randoms
from derivations.kernel.state import State, leaf, need, rule
from derivations.kernel.tables import lowers
from derivations.terms import Term, mentions

CONTINUOUS = frozenset(
    {"sym", "add", "neg", "mul", "inv", "sqrt", "log", "exp", "power", "det", "trace", "transpose", "sum", "prod"}
    | {"entry", "row", "column", "part", "block", "diag"}
)


def offset(state: State, term: Term) -> Poly:
    """The rival point less the chosen one, as a column if they are columns."""
    return of(leaf(state.goal.optima[term].rival)) - state.choices[term]


@rule
def choose(state: State, number: int, point: Poly) -> Poly:
    """Name a point, once. This assumes nothing about it."""
    term = state.goal.terms[number]
    optimum = state.goal.optima[term]
    rivals = {leaf(other.rival) for other in state.goal.optima.values()}
    need(term not in state.choices and state.outer is None, "a point that is not yet chosen")
    need(not any(v in rivals or v.data[0].startswith("#") for v in point.leaves), "a point that is free of the rival")
    need(not randoms(point) or (term.random and not optimum.has_moments), "a fixed point")
    definition = of(leaf(optimum.chosen)) - point
    state.choices[term] = point
    return state.learn("=", definition)


def _is_open(state: State, term: Term) -> bool:
    """Whether the allowed points form an open set: every condition on them is strict, and continuous."""
    goal, optimum = state.goal, state.goal.optima[term]
    waiting, seen = [optimum.at_rival, *(side for h in optimum.limits for side in h[1:])], set()
    while waiting:
        if (t := waiting.pop()) not in seen and mentions(t, optimum.rival):
            seen.add(t)
            state.value(t)
            closed = (
                t in state.needs and state.needs[t][0] == ">=" and not (t.is_scalar and state.sign(state.needs[t][1]))
            )
            if closed or not (t in goal.rewritten or t.op in CONTINUOUS):
                return False
            waiting += goal.parts[t]
    return all(h.op in (">", "<", "!=") for h in optimum.limits)


@rule
def attained(state: State, number: int, kind: str, scale: Poly, alpha: Poly, beta: Poly, power: int) -> Poly:
    """The objective is c + s·g(α log b + β b^±1) on an open set of b > 0, where sα ≠ 0 and g is exp or nothing ⊢ β ≠ 0.

    Otherwise it would be strictly monotone, and the optimum that the goal writes would not exist.
    """
    term = state.goal.terms[number]
    optimum = state.goal.optima[term]
    b = scalar(of(rival := leaf(optimum.rival)))
    need(kind in ("", "exp") and power in (1, -1) and state.outer is None, "an objective of this form")
    need(state.holds(">", b) and _is_open(state, term), "an open set of positive points")
    need(state.is_invertible(scalar(scale)) and state.is_invertible(scalar(alpha)), "a logarithm that counts")
    inner = alpha * function("log", b) + scalar(beta) * (b if power == 1 else function("inv", b))
    rest = state.rewriter.cleared(state.value(optimum.at_rival) - scale * (function(kind, inner) if kind else inner))
    moving = rest[0].leaves.union(scale.leaves, alpha.leaves, beta.leaves, *(u.leaves for u in rest[1]))
    need(rival not in moving, "the rest to be free of the variable")
    state.assumed[term] = "!="
    return state.learn("!=", beta)


def obligations(state: State, term: Term) -> list[tuple[str, Poly]]:
    """What makes the chosen point allowed: the hypotheses on the variable, and that the objective is defined."""
    optimum = state.goal.optima[term]
    state.value(optimum.at_chosen)
    constraints = [state.difference(relation) for relation in optimum.constraints]
    return constraints + [needed for t, needed in state.needs.items() if mentions(t, optimum.chosen)]


@rule
def suppose_rival(state: State, number: int) -> Poly:
    """The chosen point is allowed: suppose that the rival is another point. Returns how much worse it is."""
    term = state.goal.terms[number]
    need(term in state.choices and state.outer is None, "a chosen point")
    need(all(state.holds(op, p) for op, p in obligations(state, term)), "the chosen point to be allowed")
    state.outer = (state.fork(), term)
    state.learn(">", trace(offset(state, term).T * offset(state, term)))
    return excess(state, term)


def excess(state: State, term: Term) -> Poly:
    optimum = state.goal.optima[term]
    return (state.value(optimum.at_rival) - state.value(optimum.at_chosen)) * (1 if term.op == "argmin" else -1)


@rule
def optimal(state: State, gap: Poly) -> Poly:
    """Any other point is strictly worse ⊢ the optimum is the chosen point. All that was supposed is forgotten."""
    need(state.outer, "a rival")
    assert state.outer is not None
    outer, term = state.outer
    need(state.holds(">", gap) and state.is_zero(gap - excess(state, term)), "the rival to be strictly worse")
    outer.rewriter.fuel = state.rewriter.fuel
    vars(state).update(vars(outer))
    return state.learn("=", state.value(term) - state.choices[term])


# ---- The best value, which many points may attain


@lowers("optimum")
def _best_value(state: State, t: Term, parts: list[Poly]) -> Poly:
    return of(atom("chosen", (f"value {state.goal.optima[t.args[0]].chosen.data}",)))


@rule
def unbeaten(state: State, number: int, gap: Poly) -> Poly:
    """The chosen point is allowed, and no rival is better ⊢ the best value is that at the chosen point."""
    value = state.goal.terms[number]
    need(value.op == "optimum" and value.args[0] in state.choices and state.outer is None, "a chosen point")
    term = value.args[0]
    need(all(state.holds(op, p) for op, p in obligations(state, term)), "the chosen point to be allowed")
    need(state.holds(">=", gap) and state.is_zero(gap - excess(state, term)), "the rival to be no better")
    return state.learn("=", state.value(value) - state.value(state.goal.optima[term].at_chosen))


# ---- What shows that a matrix is a worse point


@rule
def definite_trace(state: State, d: Poly, m: Poly, n: Poly) -> Poly:
    """M ⪰ 0 and N ⪰ 0 ⊢ tr(DᵀMDN) ≥ 0, strictly if both are definite and D ≠ 0."""
    need(d.shape == (m.shape[0], n.shape[0]) and state.holds(">=", m) and state.holds(">=", n), "matrices ⪰ 0")
    strict = state.sign(m) and state.sign(n) and state.sign(trace(d.T * d))
    return state.learn(">" if strict else ">=", trace(d.T * m * d * n))


@rule
def divergence(state: State, a: Poly, b: Poly, k: Poly) -> Poly:
    """A ≻ 0, B ≻ 0 and KB ≡ I ⊢ tr(KA) − n ≥ log det A − log det B, strictly if A ≠ B."""
    need(a.shape == b.shape == k.shape and state.holds(">", a) and state.holds(">", b), "definite matrices")
    need(state.is_zero(k * b - identity(a.shape[0])), "the inverse of the second")
    logs = function("log", function("det", a)) - function("log", function("det", b))
    strict = state.sign(trace((a - b).T * (a - b)))
    return state.learn(">" if strict else ">=", trace(k * a) - size(a.shape[0]) - logs)


@rule
def away_from_one(state: State, t: Poly) -> Poly:
    """log t ≡ something that is not 0 ⊢ t ≠ 1."""
    need(state.is_invertible(state.rewriter.reduce(function("log", scalar(t)))), "a logarithm that is not 0")
    return state.learn("!=", t - UNIT)
