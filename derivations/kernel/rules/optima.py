"""An argmin is the chosen point if that point is allowed, and every other allowed point is strictly worse."""

from derivations.kernel.algebra import UNIT, Poly, of, trace
from derivations.kernel.moments import randoms
from derivations.kernel.state import State, leaf, need, rule
from derivations.terms import Term, mentions


def offset(state: State, term: Term) -> Poly:
    """The rival point less the chosen one, as a column if they are columns."""
    return of(leaf(state.goal.optima[term].rival)) - state.choices[term]


@rule
def choose(state: State, number: int, point: Poly) -> Poly:
    """Name a point, once. Where the variable may not be 0, it is a side condition that the point is not."""
    term = state.goal.terms[number]
    optimum = state.goal.optima[term]
    rivals = {leaf(other.rival) for other in state.goal.optima.values()}
    need(term not in state.choices and state.outer is None, "a point that is not yet chosen")
    need(not any(v in rivals or v.data[0].startswith("#") for v in point.leaves), "a point that is free of the rival")
    need(not randoms(point) or (term.random and not optimum.has_moments), "a fixed point")
    definition = of(leaf(optimum.chosen)) - point
    state.choices[term] = point
    if point.shape == UNIT.shape and state.is_invertible(of(leaf(optimum.rival))):
        state.learn("!=", point)
    return state.learn("=", definition)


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
