"""The search for one edit that mends a false claim.

An edit is tried on the instance that broke the claim, where only the path from the edit to the top needs new values.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import chain, islice
from typing import NamedTuple

from derivations.documents.context.customs import NOISES
from derivations.documents.context.expressions import letter_of
from derivations.documents.context.facts import ORDERS
from derivations.documents.judging.edits import (
    PLAIN,
    Edit,
    Pool,
    Put,
    atoms,
    cross_term,
    other_edits,
    places,
    plain_edits,
)
from derivations.documents.judging.probe import probe
from derivations.documents.judging.trials import glance
from derivations.documents.readings.reading import Reading
from derivations.instances import NoValueError
from derivations.instances.budget import Budget
from derivations.instances.checking import outcome
from derivations.instances.evaluation import Valuation
from derivations.terms import ONE, Relation, Term, subterms
from derivations.terms.operators import LAWS, MOMENTS

MAX_EDITS, MAX_STEPS = 900, 25_000


class Slip(NamedTuple):
    kind: str
    side: int  # 1 for the left, 2 for the right
    old: Term
    new: Term
    mended: Relation


@lru_cache(maxsize=4096)
def _labels(term: Term) -> frozenset[str]:
    return frozenset({term.data} if term.op in ("sym", "random") else ()).union(*map(_labels, term.args))


def moved(old: Term, new: Term) -> list[Term]:
    """The symbols that an edit takes away or brings in."""
    before, after = Counter(atoms(old)), Counter(atoms(new))
    changed = (before - after) + (after - before)
    members = (atom.args[0] if atom.op == "name" and atom.args[0].op == "entry" else atom for atom in changed)
    return [atom.args[0] if atom.op == "entry" else atom for atom in members]


def _is_telling(reading: Reading, side: Term, kind: str, old: Term, new: Term) -> bool:
    """Whether an edit of the less plain kinds tells of a slip.

    Any false step is mended by writing one side for the other, so it must keep most of its side. And it must not do
    what an unsaid fact would: drop a term that may be 0 or a matrix that may be I, or explain an unknown symbol.
    """
    before, after = Counter(atoms(old)), Counter(atoms(new))
    lost, gained, changed = before - after, after - before, moved(old, new)
    kept, free = len(atoms(side)) - lost.total(), [atom for atom in changed if atom.op in ("sym", "random")]
    is_vague = any(atom.data in reading.vague for atom in free)
    if kept < max(1, lost.total(), gained.total()) or (is_vague and kept < 2):
        return False
    match kind:
        case "symbol":
            labels = {str(atom.data).lower() for atom in changed}
            letters = set(map(letter_of, labels))
            is_alias = letters <= NOISES or len(letters) == len({label[-1] for label in labels}) == 1
            is_unknown = any(reading.origins.get(atom.data) in reading.strays for atom in free if atom in lost)
            return not is_alias and not is_unknown
        case "swap":
            return not old.random and kept >= 4 and not reading.unmatched
        case "factor":
            may_be_identity = any(atom.shape[0] == atom.shape[1] != ONE for atom in free)
            return not may_be_identity or before.total() + kept >= (6 if reading.unmatched else 3)
        case "term":
            is_noise = any(letter_of(atom.data) in NOISES for atom in free) and kept < 5
            moments = {sum(t.op in MOMENTS for t in subterms(each)) for each in (old, new)}
            return (lost + gained).total() <= 2 and len(moments) == 1 and not is_noise
    return True


def side_of(relation: Relation, side: int) -> Term:
    return relation.left if side == 1 else relation.right


def _edits(reading: Reading, is_plain: bool, sides: tuple[int, ...]) -> Iterator[tuple[int, Term, Put, Edit]]:
    relation = reading.relation
    pool = None if is_plain else Pool.of((relation.left, relation.right), reading.context.laws.values())
    for side in sides:
        whole = side_of(relation, side)
        for old, put, parent in places(whole):
            if old.op not in LAWS and (parent or relation.op not in ORDERS):
                crossed = cross_term(whole, side_of(relation, 3 - side)) if is_plain and not parent else ()
                edits = other_edits(old, parent, pool) if pool else chain(crossed, plain_edits(old, parent))
                yield from ((side, old, put, edit) for edit in edits)


def slips(reading: Reading, is_plain: bool, sides: tuple[int, ...] = (2, 1)) -> Iterator[Slip]:
    """Edits of these sides after which the claim holds on an instance. They have yet to be proved."""
    holds, (op, left, right) = _tester(reading), reading.relation
    if not holds:
        return
    strays = {label for label in reading.unmatched if reading.origins[label] in reading.strays}
    for side, old, put, (kind, make) in islice(_edits(reading, is_plain, sides), MAX_EDITS):
        with suppress(ValueError, TypeError, ArithmeticError):
            new = make()
            is_apt = new.shape == old.shape and new is not old and strays <= _labels(old) ^ _labels(new)
            is_apt &= kind != "term" or side_of(reading.relation, 3 - side) not in new.args  # that only says old is 0
            if is_apt and (kind in PLAIN or _is_telling(reading, side_of(reading.relation, side), kind, old, new)):
                whole = put(new)
                mended = Relation(op, whole, right) if side == 1 else Relation(op, left, whole)
                if whole.indices <= left.indices | right.indices and holds(reading.claim(mended)):
                    yield Slip(kind, side, old, new, mended)


def _tester(reading: Reading) -> Callable[[Relation], bool] | None:
    """A quick test of edited claims, on an instance that breaks the claim itself: in floats, or else exactly."""
    context = reading.context
    if probe(context, reading.claim()) is False:
        return lambda claim: bool(probe(context, claim))
    found = glance(context, reading.claim()).counterexample
    if not found:
        return None
    scope = Valuation(found.instance, context, Budget(MAX_STEPS))

    def holds(claim: Relation) -> bool:
        with suppress(NoValueError):
            result = scope.budget.spent < MAX_STEPS and outcome(scope, claim)
            return bool(
                result and result[0].status in ("holds", "agrees") and not glance(context, claim).counterexample
            )
        return False

    return holds
