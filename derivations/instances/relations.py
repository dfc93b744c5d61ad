"""Whether a relation holds in an instance."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from derivations.instances import joint_laws, laws, matrices, polynomials
from derivations.instances.errors import OutsideError, UnsureError
from derivations.instances.evidence import AGREES, HOLDS, InstanceEvidence, equal, fails, is_tiny
from derivations.instances.matrices import Matrix, cells, subtract, transpose
from derivations.instances.scalars import Scalar, differs, sign
from derivations.instances.tables import OperatorTable
from derivations.terms import Relation
from derivations.terms.term import parts_of

if TYPE_CHECKING:
    from derivations.instances.evaluation import Places, Valuation

_SIGNS = {"<": (-1,), "<=": (-1, 0), ">=": (0, 1), ">": (1,)}
LOEWNER = {"prec": -1, "preceq": -1, "succeq": 1, "succ": 1}


judges: OperatorTable[Callable[[Valuation, Relation, Places], InstanceEvidence]] = OperatorTable()
"""How a relation is judged, by the operator of its left side."""

decides: OperatorTable[Callable[[Valuation, Relation, Places], InstanceEvidence]] = OperatorTable()
"""How a relation is judged, by its sign."""


def decide(scope: Valuation, relation: Relation, at: Places) -> InstanceEvidence:
    """Judge a relation at one place of its indices. It raises `NoValueError` if a side has no value."""
    if judge := judges.get(relation.left.op) or decides.get(relation.op):
        return judge(scope, relation, at)
    if relation.op == "~":
        return laws.has_law(scope, relation.left, relation.right, at)
    if relation.op == "perp":
        return laws.independent(scope, relation.left, relation.right, at)
    if relation.op not in ("=", "!=", *_SIGNS, *LOEWNER):
        raise UnsureError
    left, right = scope.value(relation.left, at), scope.value(relation.right, at)
    if relation.op == "=":
        return equal(left, right, "the two sides differ")
    gap = subtract(left, right)
    try:
        if relation.op == "!=":
            same = equal(left, right, "")
            return {"holds": fails("the two sides are equal", left, right), "fails": HOLDS}.get(
                same.status, InstanceEvidence()
            )
        if relation.op in _SIGNS:
            return HOLDS if sign(gap[0][0]) in _SIGNS[relation.op] else fails("the inequality fails", left, right)
        scope.budget.eliminate(gap)
        why = _indefinite(matrices.scale(LOEWNER[relation.op], gap), strict=not relation.op.endswith("eq"))
    except UnsureError:
        return (
            AGREES
            if relation.op in ("<=", ">=", "preceq", "succeq") and all(map(is_tiny, cells(gap)))
            else InstanceEvidence()
        )
    difference = "left − right" if LOEWNER[relation.op] > 0 else "right − left"
    return fails(f"{difference} is not {why}", left, right) if why else HOLDS


def _indefinite(gap: Matrix, strict: bool) -> str | None:
    if any(map(differs, cells(subtract(gap, transpose(gap))))):
        return "symmetric"
    rank = matrices.definite_rank(gap)
    if rank is None or (strict and rank < len(gap)):
        return "positive definite" if strict else "positive semidefinite"
    matrices.is_symmetric(gap)  # raises unless that is certain
    return None


def cases(scope: Valuation, relation: Relation, almost_surely: bool) -> Iterator[tuple[Valuation, Places]]:
    """Every place of the indices; and, if the relation is to hold almost surely, every case of the random symbols."""
    sides = relation.left, relation.right
    surely = almost_surely and relation.op != "perp" and (relation.op != "~" or relation.left.op == "given")
    for at in places(scope, relation):
        if surely and any(side.random for side in sides):
            yield from ((inner, at) for _, inner in joint_laws.ensemble(scope, *sides, at=at).cases)
        else:
            yield scope, at


def places(scope: Valuation, relation: Relation) -> Iterator[Places]:
    """The places of the free indices that the relation's conditions allow, and at which its entries exist."""
    every = scope.places(relation.left, relation.right)
    parts = [part for side in relation[1:] for part in parts_of(side)]
    if not any(part.op in ("where", "position") for part in parts) or not any(s.indices for s in relation[1:]):
        return every

    def exists(at: Places) -> bool:
        try:
            for side in (relation.left, relation.right)[: 2 - (relation.op == "~")]:
                scope.value(side, at)
        except OutsideError:
            return False
        return True

    return filter(exists, every)


def holds(scope: Valuation, relation: Relation, almost_surely: bool = False) -> bool:
    """Whether a hypothesis certainly holds."""
    return all(decide(inner, relation, at) is HOLDS for inner, at in cases(scope, relation, almost_surely))


def equations(scope: Valuation, relation: Relation, count: int, almost_surely: bool = False) -> list[list[Scalar]]:
    """An equation, or the symmetry in a Loewner order, as linear equations in the scope's `count` unknowns."""
    rows = []
    for inner, at in cases(scope, relation, almost_surely):
        gap = subtract(inner.value(relation.left, at), inner.value(relation.right, at))
        gap = subtract(gap, transpose(gap)) if relation.op in LOEWNER else gap
        rows += [polynomials.line(x, count) for x in cells(gap) if x]
    return [list(row) for row in dict.fromkeys(map(tuple, rows))]
