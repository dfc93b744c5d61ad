"""Where a proof starts, and where it ends."""

from derivations.kernel.algebra import UNIT, Poly, identity, of, ones, size
from derivations.kernel.indices import generic, summed
from derivations.kernel.state import State, need, rule
from derivations.terms import ONE


def _any_entry(p: Poly) -> Poly:
    return p if p.shape[0] == ONE else of(generic(p.shape[0], p.leaves).T) * p


@rule
def lower(state: State, number: int) -> Poly:
    """⊢ the side conditions of a term of the goal. Returns its value."""
    return state.value(state.goal.terms[number])


@rule
def hypothesis(state: State, number: int) -> tuple[str, Poly]:
    """⊢ a hypothesis, for every value of its indices."""
    op, p = state.difference(state.goal.hypotheses[number])
    return op, state.learn(op, p)


@rule
def grouping(state: State, number: int) -> list[tuple[str, Poly]]:
    """For indicators G with counts c: ⊢ G1 = 1, Gᵀ1 = c, GᵀG = diag(c), Σc = n, cᵢ ≥ 1, and a row has one group."""
    term = state.goal.terms[number]
    need(term.op == "counts" and term.args[0].op == "groups", "the counts of a grouping")
    g, c = state.value(term.args[0]), state.value(term)
    n, k = g.shape
    spread = c if k == ONE else summed(of(e := generic(k)) * (of(e.T) * c) * of(e.T), e)
    zeros = [g * ones(k) - ones(n), g.T * ones(n) - c, g.T * g - spread * identity(k), ones(k).T * c - size(n)]
    if ONE not in (n, k):
        row = of(generic(n))
        group = of(generic(k, row.leaves))
        zeros.append((row.T * g * group) * (g.T * row - group))
    return [(op, state.learn(op, p)) for op, p in [*(("=", z) for z in zeros), (">=", _any_entry(c) - UNIT)]]


@rule
def binary(state: State, number: int) -> Poly:
    """For a Bernoulli symbol y: ⊢ yᵢ² = yᵢ."""
    term = state.goal.terms[number]
    need(term in state.goal.context.laws and state.goal.context.laws[term].op == "bernoulli", "a Bernoulli symbol")
    y = _any_entry(state.value(term))
    return state.learn("=", y * y - y)


@rule
def parameter(state: State, number: int) -> list[tuple[str, Poly]]:
    """A law that is written down exists: ⊢ its covariance is ⪰ 0, or its degrees of freedom are at least 1."""
    law = state.goal.terms[number]
    need(law.op in ("chi2", "student", "fisher", "normal", "moments") and law in state.goal.defined, "a law")
    if law.op in ("normal", "moments"):
        need(law in state.goal.context.laws.values(), "a law that is given, not claimed")
        return [(">=", state.learn(">=", state.value(law.args[1])))]
    degrees = [state.value(arg) for arg in law.args]
    return [(op, state.learn(op, p)) for d in degrees for op, p in ((">", d), (">=", d - UNIT))]


def finish(state: State) -> None:
    need(state.outer is None, "every supposition to be closed")
    state.proved = True


@rule
def conclude(state: State, known: Poly) -> None:
    """The goal is "P op 0", and P ≡ a polynomial of which that is known ⊢ the goal."""
    op, p = state.difference(state.goal.relation)
    need(state.holds(op, known) and state.is_zero(p - known), "the goal to be among the facts")
    finish(state)
