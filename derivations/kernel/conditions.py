"""The side conditions on which a proof rests, as the user would write them."""

from derivations.kernel.state import State
from derivations.terms import Relation, Term, build, subterms
from derivations.terms.rewrite import fresh_index, substitute


def conditions_of(state: State) -> tuple[Relation, ...]:
    goal, found = state.goal, []
    rivals = {optimum.rival for optimum in goal.optima.values()}
    for t, op in state.assumed.items():
        if t in goal.optima:  # that it is attained
            _, left, right = goal.relation
            equals = {left: right, right: left} if goal.relation.op == "=" else {}
            found.append(Relation(op, equals.get(t, t), build.num(0)))
        elif rivals.isdisjoint(subterms(t)):
            found.append(_condition(op, _renamed(t.args[0])))
    return tuple(dict.fromkeys(found))


def _condition(op: str, a: Term) -> Relation:
    if a.is_scalar:
        return Relation(op, a, build.num(0))
    if op == "!=":
        return Relation(op, build.det(a), build.num(0))
    return Relation("succ" if op == ">" else "succeq", a, build.zero(*a.shape))


def _renamed(t: Term) -> Term:
    """Give the generic indices letters again."""
    while generic := [i for i in t.indices if i.data[0].startswith("#")]:
        i = min(generic, key=lambda i: (i.depth, i.data))
        taken = any(sub.op == "index" and sub.data[0] == "i" for sub in t.indices)
        t = substitute(t, {i: fresh_index(i, t) if taken else Term("index", i.args, ("i", i.data[1]))})
    return t
