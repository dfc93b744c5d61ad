"""The search for one edit that mends a false claim.

An edit is tried on the instance that broke the claim, where only the path from the edit to the top needs new values.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from derivations.instances import Counterexample, NoValueError
from derivations.instances.budget import Budget
from derivations.instances.checking import outcome
from derivations.instances.evaluation import Valuation
from derivations.repairs.slips import Place, Pool, Table, places
from derivations.terms import Context, Relation, Term, build, subterms
from derivations.terms.operators import MOMENTS
from derivations.terms.rewrite import unfolded

MAX_EDITS, MAX_STEPS = 900, 25_000
Where = Callable[[Term], Iterator[Place]]


class Slip(NamedTuple):
    kind: str
    side: int  # 1 for the left, 2 for the right
    old: Term
    new: Term
    mended: Relation


def side_of(relation: Relation, side: int) -> Term:
    return relation.left if side == 1 else relation.right


def variants(whole: Term, pool: Pool, table: Table, where: Where = places) -> Iterator[tuple[str, Term, Term, Term]]:
    """Each edit that keeps the shapes: its kind, the old part, the new part, and the whole that has the new one."""
    for old, put, parent in where(whole):
        for kind, make in table(old, parent, pool):
            with suppress(ValueError, TypeError, ArithmeticError):
                if (new := make()) is not old and new.shape == old.shape:
                    yield kind, old, new, put(new)


def candidates(
    relation: Relation, sides: Sequence[int], pool: Pool, table: Table, where: Where = places
) -> Iterator[Slip]:
    """The edits of these sides that bring in no free index, and do not merely say that a part is 0."""
    op, left, right = relation
    edits = ((side, *edit) for side in sides for edit in variants(side_of(relation, side), pool, table, where))
    for side, kind, old, new, whole in islice(edits, MAX_EDITS):
        adds_other_side = kind == "term" and side_of(relation, 3 - side) in new.args
        if whole.indices <= left.indices | right.indices and not adds_other_side:
            yield Slip(kind, side, old, new, Relation(op, whole, right) if side == 1 else Relation(op, left, whole))


def _undoes_itself(t: Term) -> bool:
    """As a - a, a/a, a¹ and (Aᵀ)ᵀ do."""
    if t.op == "add":
        return any(arg.op == "neg" and unfolded(arg.args[0]) in map(unfolded, t.args) for arg in t.args)
    if t.op == "power":
        return t.args[1] is build.num(1)
    return t.args[0] is t.args[1] if t.op == "div" else t.op in ("transpose", "inv") and t.args[0].op == t.op


def is_fair(new: Relation, old: Relation) -> bool:
    """An edit must not dodge the question by cancelling a part, by leaving out what is random, or by making a law
    depend on it."""

    def random_parts(term: Term) -> set[Term]:
        asked = subterms(*(arg for t in subterms(term) if t.op in MOMENTS for arg in t.args))
        return {t for t in subterms(term) if t.op == "random"} | {t for t in asked if t.op == "name" and t.random}

    added = set(subterms(*new[1:])) - set(subterms(*old[1:]))
    if any(map(_undoes_itself, added)) or (old.op == "~" and new.right.depends > old.right.depends):
        return False
    sides = (1, 2) if old.op == "perp" else (1,)
    return all(random_parts(side_of(new, side)) >= random_parts(side_of(old, side)) for side in sides)


def trial_on(counterexample: Counterexample, context: Context) -> Callable[[Relation], bool | None]:
    """A test of whether edited claims hold on this instance. It gives None where it cannot tell."""
    scope = Valuation(counterexample.instance, context, Budget(MAX_STEPS))

    def holds(claim: Relation) -> bool | None:
        try:
            result = scope.budget.spent < MAX_STEPS and outcome(scope, claim)
        except (NoValueError, KeyError):  # an edit may bring in a symbol that the instance lacks
            return None
        except (ValueError, TypeError, IndexError, ArithmeticError):  # or break up an operator, such as a density
            return False
        return {"holds": True, "agrees": True, "fails": False}.get(result[0].status) if result else None

    return holds
