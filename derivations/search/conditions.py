"""The side conditions on which a proof rests, as the user would write them."""

from derivations.search.workspace import Workspace
from derivations.terms import Relation, Term, build, subterms
from derivations.terms.rewrite import fresh_index, substitute


def conditions_of(w: Workspace) -> tuple[Relation, ...]:
    goal, found = w.state.goal, []
    variables = {optimum.rival: t.args[1] for t, optimum in goal.optima.items()}
    for t, (op, _) in w.state.needs.items():
        if t in goal.defined and t not in w.evident and not any(sub in variables for sub in subterms(t)):
            found.append(_condition(op, _renamed(t.args[0])))
    for t, point in w.state.choices.items():
        if t.is_scalar and w.state.is_invertible(point):
            op, left, right = goal.relation
            equals = {left: right, right: left} if op == "=" else {}
            found.append(Relation("!=", equals.get(t, t), build.num(0)))
    return tuple(dict.fromkeys(found))


def _condition(op: str, a: Term) -> Relation:
    if a.is_scalar:
        return Relation(op, a, build.num(0))
    return Relation("!=", build.det(a), build.num(0)) if op == "!=" else Relation("succeq", a, build.zero(*a.shape))


def _renamed(t: Term) -> Term:
    """Give the generic indices letters again."""
    while generic := [i for i in t.indices if i.data[0].startswith("#")]:
        i = min(generic, key=lambda i: (i.depth, i.data))
        taken = any(sub.op == "index" and sub.data[0] == "i" for sub in t.indices)
        t = substitute(t, {i: fresh_index(i, t) if taken else Term("index", i.args, ("i", i.data[1]))})
    return t
