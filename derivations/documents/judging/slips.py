"""The edits that mend a step on an instance, of those that tell of a slip and not of something unsaid."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache

from derivations.documents.context.customs import NOISES
from derivations.documents.context.expressions import is_capital, letter_of
from derivations.documents.context.facts import ORDERS
from derivations.documents.judging.probe import probe
from derivations.documents.judging.trials import glance
from derivations.documents.readings.reading import Reading
from derivations.repairs.search import Slip, candidates, side_of, trial_on
from derivations.repairs.slips import PLAIN, Pool, atoms, other_edits, plain_edits
from derivations.terms import ONE, Relation, Term, subterms
from derivations.terms.operators import MOMENTS
from derivations.terms.rewrite import as_dim


@lru_cache(maxsize=4096)
def _labels(term: Term) -> frozenset[str]:
    return frozenset({term.data} if term.op in ("sym", "random") else ()).union(*map(_labels, term.args))


def moved(old: Term, new: Term) -> list[Term]:
    """The symbols that an edit takes away or brings in."""
    before, after = Counter(atoms(old)), Counter(atoms(new))
    changed = (before - after) + (after - before)
    members = (atom.args[0] if atom.op == "name" and atom.args[0].op == "entry" else atom for atom in changed)
    return [atom.args[0] if atom.op == "entry" else atom for atom in members]


def has_scalar_capital(*terms: Term) -> bool:
    """Whether a letter that is kept for matrices was read as a number."""
    scalars = (term.data for term in subterms(*terms) if term.op == "sym" and term.is_scalar)
    return any(is_capital(label) and letter_of(label) in "ABHMPQUVW" for label in scalars)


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
            is_alias |= len({label.partition("_")[0] for label in labels}) == 1 and not all("_" in x for x in labels)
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


def _is_trivial(side: Term, other: Term) -> bool:
    """Whether a new symbol only cancels its neighbour, as in y - y, or copies the name on the other side."""
    sums = (term.args for term in subterms(side) if term.op == "add" and len(term.args) == 2)
    return any(b.op == "neg" and b.args[0] is a for a, b in sums) or (other.op == "name" and other in atoms(side))


def slips(reading: Reading, is_plain: bool, sides: tuple[int, ...] = (2, 1)) -> Iterator[Slip]:
    """Edits of these sides after which the claim holds on an instance. They have yet to be proved."""
    holds, relation = _tester(reading), reading.relation
    if not holds:
        return
    strays = {label for label in reading.unmatched if reading.origins[label] in reading.strays}
    pool = Pool.of((relation.left, relation.right), reading.context.laws.values())
    for slip in candidates(relation, sides, pool, plain_edits if is_plain else other_edits):
        kind, side, old, new, mended = slip
        whole = side_of(relation, side)
        loosens = old is whole and relation.op in ORDERS  # almost any edit of a whole side may mend an inequality
        if kind == "symbol" and _is_trivial(side_of(mended, side), side_of(relation, 3 - side)):
            continue
        if not loosens and strays <= _labels(old) ^ _labels(new):
            with suppress(ValueError, TypeError, ArithmeticError):
                if (kind in PLAIN or _is_telling(reading, whole, kind, old, new)) and holds(reading.claim(mended)):
                    yield slip


def _tester(reading: Reading) -> Callable[[Relation], bool] | None:
    """A quick test of edited claims, on an instance that breaks the claim itself: in floats, or else exactly."""
    context = reading.context

    def guess(claim: Relation) -> bool:
        found = probe(context, claim)  # which can tell only that a χ² law fails
        return not glance(context, claim).counterexample if found is None and claim.right.op == "chi2" else bool(found)

    if probe(context, reading.claim()) is False:
        return guess
    found = glance(context, reading.claim()).counterexample
    if not found:
        return None
    holds = trial_on(found, context)
    is_cramped = reading.relation.op == "~" and 1 in found.instance.sizes.values()  # so that χ²(g - 1) has no value

    def test(claim: Relation) -> bool:
        may_hold = holds(claim) or (is_cramped and claim.left is reading.relation.left and _is_count(claim.right))
        return bool(may_hold) and not glance(context, claim).counterexample

    return test


def _is_count(law: Term) -> bool:
    return law.op in ("chi2", "student", "fisher") and all(map(as_dim, law.args))
