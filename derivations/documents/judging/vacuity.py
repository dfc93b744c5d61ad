"""Proofs that prove nothing. Where a reading makes a part of a step 0, it would prove any slip in that part too."""

from __future__ import annotations

from derivations.documents.context.expressions import ZERO, Expr, summands
from derivations.documents.context.passage import Passage
from derivations.documents.judging.probe import probe
from derivations.documents.judging.trials import glance, settle
from derivations.documents.readings.reading import Reading
from derivations.instances.matrices import cells
from derivations.repairs.slips import places
from derivations.terms import Relation, Term, build, subterms
from derivations.terms.operators import MOMENTS
from derivations.verdicts.judgement import Judgement


def is_vacuous(passage: Passage, reading: Reading, judgement: Judgement) -> bool:
    return _hides(passage, reading) or _is_degenerate(reading, judgement)


def _hides(passage: Passage, reading: Reading) -> bool:
    """Whether the reading makes 0 what the author takes for more: a side, a name, or a covariance in a result."""
    op, left, right = reading.relation
    here, suspects = passage.here, list[Term]()
    if not (reading.facts or passage.has_moments):
        return False
    is_said = any(map(_shows_zero, here.sides)) or any(map(_is_zero, (left, right)))
    if op == "=" and not is_said:
        suspects.append(left)
    written = [part for part, _, _ in places(right)]
    inner = subterms(left, right) if len(reading.facts) > 3 else () if is_said else written
    suspects += [t for t in inner if t.op == "name" and t.args[0].args and t not in (left, right)]
    if op == "=" and passage.step.k + 1 == len(here.operators):
        suspects += [part for part in written if part.op in ("var", "cov")]
    return any(_vanishes(reading, term) for term in suspects)


def _vanishes(reading: Reading, term: Term) -> bool:
    claim = Relation("=", term, build.sub(term, term))
    if (guess := probe(reading.context, claim)) is not None or not any(t.op in MOMENTS for t in subterms(term)):
        return bool(guess)
    return not glance(reading.context, claim).counterexample and settle(reading.context, claim).verdict == "proved"


def _is_zero(term: Term) -> bool:
    return term.op == "zero" or (term.op == "num" and not term.data)


def _shows_zero(side: Expr) -> bool:
    """Whether a 0 is written in it, or its terms cancel."""
    terms = list(summands(side))
    is_written = any(ZERO in part.args for part in side.parts if part.kind in ("add", "mul", "div", "call", "sized"))
    return side == ZERO or is_written or all((-sign, term) in terms for sign, term in terms)


def _is_degenerate(reading: Reading, judgement: Judgement) -> bool:
    """Whether its equations can hold only if a symbol is 0, or a design is square."""
    is_alone = len(reading.equations) == 1 and not any(fact.op == ":=" for fact in reading.facts)
    if not reading.equations or (is_alone and any(fact.right.has_moments for fact in reading.equations)):
        return False
    witness = glance(reading.context, reading.claim()).witness or judgement.witness
    if not witness:
        return True
    zeroed = {fact.left.label for fact in reading.facts if fact.right == ZERO}
    values = (value for label, value in witness.values.items() if label not in zeroed)
    is_zero = any(not any(cells(value)) for value in values if len(value) > 1 or not is_alone)
    designs = (t.shape for t in subterms(*reading.relation[1:]) if t.op == "sym" and t.data in ("X", "Z"))
    is_square = any(r != c and r.value(witness.sizes) == c.value(witness.sizes) for r, c in designs)
    is_degenerate = is_zero or is_square or max(witness.sizes.values(), default=2) == 1
    return is_degenerate and not probe(reading.context, reading.claim())
