"""Conditions on indices: of a relation, of a sum, and subscripts that are worked out."""

from derivations.terms import build
from derivations.terms.operators import declare
from derivations.terms.term import Relation, Term

COMPARISONS = ("=", "!=", "<", "<=", ">", ">=")
_I, _X = build.index("i", "n"), build.sym("x", "n")
_LATER = Relation(">=", _I, build.num(2))

declare("indicator", example=lambda: indicator(_LATER))
declare("cases", example=lambda: sum_where(_I, build.entry(_X, _I), _LATER))
declare("where", example=lambda: where(build.entry(_X, _I), indicator(_LATER)))
declare("position", example=lambda: build.entry(_X, position(build.sub(_I, build.num(1)))))


def indicator(*relations: Relation) -> Term:
    """1 if the comparisons of scalars all hold, and otherwise 0. Of one, ``data`` is its sign; more are a `mul`."""
    for op, left, right in relations:
        if op not in COMPARISONS:
            raise ValueError("a condition must be an equation or an inequality")
        build.scalar(left, "each side of a condition")
        build.scalar(right, "each side of a condition")
    return build.mul(*(Term("indicator", (left, right), op) for op, left, right in relations))


def comparisons(test: Term) -> list[Relation]:
    """The relations of which a term is the `indicator`; none if it is anything else."""
    factors = test.args if test.op == "mul" else (test,)
    return [Relation(f.data, *f.args) for f in factors] if all(f.op == "indicator" for f in factors) else []


def cases(test: Term, then: Term, otherwise: Term) -> Term:
    """`then` where an `indicator` is 1, and `otherwise` where it is 0. Only that one need be defined."""
    build.fit(otherwise.shape, then.shape, "one case is {needed}, but the other is {found}")
    return Term("cases", (build.scalar(test, "a condition"), then, otherwise), shape=then.shape)


def sum_where(i: Term, body: Term, *relations: Relation) -> Term:
    """The sum over those values of i that meet the conditions."""
    return build.sum(i, cases(indicator(*relations), body, build.zero(*body.shape)) if relations else body)


def prod_where(i: Term, body: Term, *relations: Relation) -> Term:
    return build.prod(i, cases(indicator(*relations), body, build.num(1)) if relations else body)


def where(a: Term, test: Term) -> Term:
    """a where an `indicator` is 1, and undefined elsewhere."""
    return Term("where", (a, build.scalar(test, "a condition")), shape=a.shape)


def restricted(relation: Relation, *conditions: Relation) -> Relation:
    """The relation, at only those places of its indices where the conditions hold."""
    relation, earlier = split(relation)
    every = (*earlier, *conditions)
    return relation._replace(left=where(relation.left, indicator(*every))) if every else relation


def split(relation: Relation) -> tuple[Relation, list[Relation]]:
    """Undo `restricted`."""
    if relation.left.op == "where" and (conditions := comparisons(relation.left.args[1])):
        return relation._replace(left=relation.left.args[0]), conditions
    return relation, []


def position(a: Term) -> Term:
    """A whole number as a subscript, counted from 1. A relation says nothing where there is no such entry."""
    return Term("position", (build.scalar(a, "a subscript"),))
