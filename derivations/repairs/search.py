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
from derivations.terms import Context, Relation, Term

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
