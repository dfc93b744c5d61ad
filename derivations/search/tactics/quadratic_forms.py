"""Goals that are quadratic forms: in one of their own vectors with a matrix that is given as ⪰ 0, or by squaring."""

from derivations.kernel.algebra import UNIT
from derivations.kernel.rules import given, order
from derivations.search import signs
from derivations.search.attempt import ProofAttempt
from derivations.search.polynomials import divide
from derivations.search.tables import concludes
from derivations.terms import ONE, SCALAR

MAX_TERMS = 12  # of a vector


@concludes
def _in_a_vector(w: ProofAttempt, effort: int) -> bool:
    state = w.state
    matrices = [s for op, s in w.given if op[0] == ">" and s.shape != SCALAR and len(s.terms) > 1]
    if effort != 1 or state.goal.relation.op not in ("<", "<=", ">", ">=") or not matrices:
        return False
    _, gap = state.difference(state.goal.relation)
    vectors = dict.fromkeys(w.reduce(v) for v in state.values.values() if v.shape[1] == ONE != v.shape[0])
    for v, s in (
        (v, s) for v in vectors for s in matrices if 1 < len(v.terms) <= MAX_TERMS and v.shape[0] == s.shape[0]
    ):
        if (c := divide(gap, w.reduce(v.T * s * v))) is not None and signs.show(w, c):
            w.give(w.attempt(order.positive, gap, [((c,), v, s)]))
    return False


@concludes
def _by_its_square(w: ProofAttempt, effort: int) -> bool:
    """A real number whose square is 0 is 0, which rewriting cannot see. It matters where there are roots."""
    if effort != 2 or w.state.goal.relation.op != "=" or not w.roots:
        return False
    _, p = w.state.difference(w.state.goal.relation)
    small = p.shape == SCALAR and len(p.terms) <= MAX_TERMS
    return small and w.applies(order.null, p, UNIT) and w.applies(given.conclude, p)
