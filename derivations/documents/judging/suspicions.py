"""Whether a step that fails is a slip, and how sure that is.

Most steps that fail as read are true under something unsaid. So a failure is queried only if its signs make a slip
likely, and is an error only if one plain edit mends it, or the chain holds without it, under a reading that is certain.
"""

from __future__ import annotations

from itertools import chain, count
from typing import NamedTuple

from derivations.documents.context.expressions import ZERO, Expr, is_capital, letter_of
from derivations.documents.context.facts import ORDERS, Fact, key_of
from derivations.documents.context.shapes import SCALARS
from derivations.documents.judging.evidence import FEW_READINGS, Evidence, gather
from derivations.documents.judging.odds import ERROR, HOPELESS, QUERY, log_odds
from derivations.documents.judging.repairs import Repair, find_repair
from derivations.documents.judging.signs import Case, signs
from derivations.documents.judging.slips import has_scalar_capital, moved, slips
from derivations.documents.judging.trials import settle
from derivations.documents.readings.reading import Reading, StepGoal
from derivations.instances import Counterexample
from derivations.instances.matrices import Matrix, cells
from derivations.repairs.slips import PLAIN

_ALGEBRA = ("name", "number", "mul", "add", "neg", "transpose", "inv")
_MASKED = ("sign", "number", "inverse", "power", "order", "scalar")  # the slips that an assumption may hide


class Suspicion(NamedTuple):
    code: str
    is_sure: bool
    reading: Reading | None
    repair: Repair | None = None
    counterexample: Counterexample | None = None
    fault: int | None = None  # the side at fault: 1 for the left, 2 for the right
    note: str = ""


def weighed(case: Case) -> float:
    return log_odds(signs(case))


class Suspect:
    """A goal that was not proved. `subject` is what its step would define, and `is_stated` that it is a premise."""

    def __init__(self, evidence: Evidence, subject: Expr | None, is_stated: bool, is_whole: bool) -> None:
        self.evidence, self.subject, self.is_stated, self.is_whole = evidence, subject, is_stated, is_whole
        self.passage, self.goal = evidence.passage, evidence.goal
        self.step, self.here = self.passage.step, self.passage.here
        self.parts = (*self.goal.left.parts, *self.goal.right.parts)
        self.size = sum(part.kind == "name" for part in self.parts) + any(part.is_moment for part in self.parts)

    def suspicion(self) -> Suspicion | None:
        evidence = self.evidence
        if not self.size and self.is_whole and self.step.op == "=":
            return self._miscalculated()
        if self._is_exempt() or not (evidence.failures or evidence.misfits):
            return None
        fixed = evidence.fullest if evidence.fullest and self._is_fixed(evidence.fullest) else None
        unmended = Case(evidence, self.subject, self.is_stated, self.is_whole, None, False)
        if log_odds(signs(unmended)) < HOPELESS and not fixed:
            return None
        repair = find_repair(evidence, self.subject, self.size >= 3 and (self.here.is_display or not self.is_stated))
        is_odd = self.is_whole and self.size > 2 and self._is_odd()
        repair = None if fixed and repair and repair.slip.mended.left is repair.slip.mended.right else repair
        case = Case(evidence, self.subject, self.is_stated, self.is_whole, repair, is_odd)
        odds = weighed(case)
        if (flaw := self.passage.flaw) and flaw.is_firm and not (fixed or is_odd or (repair and repair.is_proved)):
            return None  # the flaw says more
        if not (reading := case.reading) or (repair and repair.slip.kind == "fit"):
            note = f"the shapes do not fit: {evidence.misfits[0].outcome}"
            return (
                Suspicion("shape-mismatch", False, None, fault=repair.slip.side if repair else 2, note=note)
                if odds >= QUERY
                else None
            )
        reading = reading if repair else fixed or reading
        is_misfit = bool(repair and repair.slip.kind == "shape")
        code = "shape-mismatch" if is_misfit else "does-not-follow" if reading.equations else "false-claim"
        if self.subject and any(f.statement and key_of(f.left) == key_of(self.subject) for f in reading.facts[:1]):
            code = "changed-definition" if not is_misfit else code
        is_explained = is_odd or bool(fixed) or bool(repair and repair.is_proved and self._is_plain(repair))
        is_sure = is_explained and self._is_certain(reading, code, repair.slip.kind if repair else "")
        if odds < (ERROR if is_sure else QUERY) and not fixed:
            return None
        laws = {fact for fact in reading.facts if fact.statement and fact.op != ":="}
        is_fuller = evidence.fullest and laws <= {*evidence.fullest.facts} and not is_misfit
        shown = evidence.fullest if evidence.fullest and is_fuller else reading
        is_reread = repair and repair.slip.old is repair.slip.new
        shown = evidence.fullest or shown if is_reread and not is_misfit else shown
        found = (
            None
            if is_misfit or (is_reread and shown is reading)
            else settle(shown.context, shown.claim()).counterexample
        )
        is_sure &= bool(found or is_misfit)
        return Suspicion(code, is_sure, shown, repair, found, 2 if is_odd else repair.slip.side if repair else None)

    def _is_exempt(self) -> bool:
        """Whether the step is rounded, supposed, a bound, or of a kind that no reading here does justice to."""
        evidence = self.evidence
        is_rounded = any(part.kind == "number" and part.data.denominator > 4 for part in self.parts)
        is_bound = self.goal.op in ORDERS and (
            self.is_stated or self.size < 4 or not evidence.failed or bool(evidence.failed[0].unmatched)
        )
        conditions = {frozenset(part.given) for part in self.parts if part.kind == "call"}
        is_conditioned = len(conditions - {frozenset()}) > 1 or any(
            letter_of(x.label) == "D" or x.kind == "relation" for given in conditions for x in given
        )
        return is_rounded or is_bound or is_conditioned or self._is_supposed()

    def _is_supposed(self) -> bool:
        """Whether the step sets up a case. A long formula that "is written as" another may still be a result."""
        step, lead, subject = self.step, self.here.lead, self.subject
        is_restated = lead == "define" and self.here.is_display and self.size > 4
        if step.op in (":=", "=:") or (lead in ("if", "assume", "define") and self.is_stated and not is_restated):
            return True
        if step.right.kind == "law":
            return subject is not None and self._is_modelled(subject)
        is_value = subject is not None and subject.kind == "name" and self.size < 3
        is_defined = any(fact.op == ":=" for reading in self.evidence.failed for fact in reading.facts)
        is_alone = len(self.goal.left.stems | self.goal.right.stems) == 1 and self.goal.left.kind in _ALGEBRA
        is_small = self.size < 4 or self.here.sides[-1].label == "I"
        is_property = is_alone and not step.k and is_small and not is_defined  # as Qᵀ = Q⁻¹ is
        return is_value or is_property or (lead in ("if", "assume") and step.right == ZERO)

    def _is_fixed(self, reading: Reading) -> bool:
        """Whether the page leaves nothing open: it is a result in defined symbols, or the density of a stated law."""
        is_lawful = any(f.left == self.subject and f.is_firm and f.right.kind == "density" for f in reading.facts)
        is_lawful &= self.step.op == "=" and self.step.right.has("call")
        defined = {fact.left for fact in reading.facts if fact.statement and fact.op == ":="}
        is_defined = not self.subject and all(part in defined for part in self.parts if part.kind == "name")
        return (is_lawful or (is_defined and self.here.lead == "result")) and not (reading.unmatched or reading.vague)

    def _miscalculated(self) -> Suspicion | None:
        """Arithmetic that is out by more than rounding could explain."""
        reading = next((reading for reading in self.evidence.failed if not reading.opaque), None)
        found = reading and settle(reading.context, reading.claim()).counterexample
        if not found or isinstance(found.left, str) or isinstance(found.right, str):
            return None
        return Suspicion("false-claim", False, reading, None, found) if self._is_out(found.left, found.right) else None

    def _is_out(self, left: Matrix, right: Matrix) -> bool:
        if len(left) + len(left[0]) > 2:
            pairs = [(float(a), float(b)) for a, b in zip(cells(left), cells(right), strict=True)]
            largest = max(abs(a) for a, _ in pairs)
            return self.step.k > 0 and any(abs(a - b) > 0.05 * largest for a, b in pairs)
        if self.goal.right.kind != "number":
            return self.step.k > 0 and all(part.data.denominator == 1 for part in self.parts if part.kind == "number")
        exact, shown = float(left[0][0]), self.goal.right.data
        unit = next(10.0**-k for k in count() if (shown * 10**k).denominator == 1)
        return bool(self.goal.left.args) and max(unit, 0.02 * abs(exact)) < abs(exact - shown) < 0.5 * abs(exact)

    def _is_modelled(self, subject: Expr) -> bool:
        """Whether a new law of this is a new model: it is defined by no formula."""
        return subject.kind == "name" and not any(
            f.left == subject and f.op == ":=" for r in self.evidence.failed for f in r.facts if f.is_default
        )

    def _is_plain(self, repair: Repair) -> bool:
        """Whether no unsaid fact could do what this edit does."""
        slip, reading = repair.slip, repair.reading
        match slip.kind:
            case "sign" if self.goal.op in ORDERS:  # that mends almost any bound
                return False
            case "inverse" if {slip.old.op, slip.new.op} == {"inv", "transpose"}:  # a lone matrix may be orthogonal
                return slip.old.args[0].op != "sym"
            case "hat" | "data":  # authors drop hats freely, but do not add them
                return bool(reading.facts) and (slip.kind == "data" or self.goal.op == "~" or self.is_stated)
            case "shape":
                is_algebra = not any(part.is_moment or part.kind in ("matrix", "big") for part in self.parts)
                return is_algebra and not self.evidence.misfits[0].picks
            case "power":  # a variable that is 0 or 1 is its own square
                bases = (t.args[0] if t.op == "power" else t for t in (slip.old, slip.new))
                is_binary = all(t.op == "entry" and letter_of(t.args[0].data) in "xzdDT" for t in bases)
                return not is_binary and (slip.old.op != "power" or slip.old.args[1].op == "num")
            case "scalar" | "factor" | "term" | "wrapper":
                is_recalled = "recalled" in self.here.moods and self.subject and not reading.unmatched
                return bool(is_recalled and all(fact.statement for fact in reading.facts[:1])) or self._is_lost(repair)
            case "transpose":  # a matrix may be symmetric, unless its definition shows otherwise
                lone = min(slip.old, slip.new, key=lambda term: term.depth)
                definitions = (fact.right for fact in reading.facts if fact.op == ":=" and fact.statement)
                return lone.op == "name" and lone.args[0].op == "mul" and any(e.kind == "mul" for e in definitions)
        return slip.kind in PLAIN

    def _is_lost(self, repair: Repair) -> bool:
        """Whether the right side has lost something whose value the page fixes, or that is on both sides."""
        slip, reading, passage = repair.slip, repair.reading, self.passage
        changed = moved(slip.old, slip.new)
        defined = reading.vague - reading.opaque if self.evidence.fullest else ()  # the example respects these
        free = [atom for atom in changed if atom.op in ("sym", "random") and atom.data not in defined]
        is_put_back = slip.side == 2 and slip.old in slip.new.args and (changed or slip.new.op in ("add", "var"))
        is_known = all(letter_of(a.data) in SCALARS or (a.is_scalar and not reading.unmatched) for a in free)
        may_be_fixed = passage.says("unit", 1) or any(f.statement for a in free for f in passage.definitions(a.data))
        may_be_zero = any(str(atom.data).startswith(r"\bar") for atom in changed)
        is_up_to = any(p.kind in ("optimum", "apply") or p.data == ("log", 1) for p in self.parts)
        is_linked = self.step.k or (reading.facts and not (self.subject and self.subject.label))
        is_linked = is_linked and (self.step.k or slip.mended.left is not slip.mended.right)  # else it is a condition
        is_exact = self.goal.op in ("=", "~") and self.step.right != ZERO and not is_up_to
        return bool(is_put_back and is_known and is_linked and is_exact) and not (may_be_fixed or may_be_zero)

    def _is_certain(self, reading: Reading, code: str, kind: str) -> bool:
        """Whether the page supports no other reading."""
        passage = self.passage
        defined = {stem.lower() for fact in reading.facts if fact.op == ":=" for stem in fact.left.stems}
        free = (stem for stem in self.goal.left.stems | self.goal.right.stems if stem.lower() not in defined)
        is_special = any("special" in passage.traits(stem) for stem in free)
        is_firm = all(self._is_firm(fact, kind) for fact in reading.facts if fact.op == ":=")
        is_firm &= not reading.opaque and not is_special
        is_firm &= not any(fact.op == ":=" and not fact.right.labels and fact.steps for fact in reading.facts)
        is_short = self.size < 3 + (not self.subject) and not any(len(f.right.parts) > 4 for f in reading.facts)
        is_condition = not (self.step.k or reading.facts or self.goal.left.has_moments or self.here.lead == "result")
        is_short |= is_condition and len(self.goal.left.labels | self.goal.right.labels) < 2  # as XᵀX = I is
        stated = [fact for fact in reading.facts if fact.statement and fact.steps]
        is_firm &= not any(map(passage.is_shaky, stated))  # the fault may lie in that line
        is_firm &= not any(passage.is_superseded(fact) for fact in stated if fact.op == ":=")
        is_recalled = "recalled" in self.here.moods and all(
            passage.distance(f.statement) < 0.7 for f in stated if f.statement
        )
        is_meant = code != "changed-definition" or is_recalled or not self._is_definable(stated)
        sections = {fact.statement.section for fact in stated if fact.statement}
        is_firm &= len(sections) < 2 or not any(
            fact.op == "~" and not self.passage.is_near(fact.statement, 40) for fact in reading.facts if fact.statement
        )
        is_firm &= not has_scalar_capital(*reading.relation[1:])
        is_loose = "loose" in self.here.moods or any(part.kind == "unclear" for part in self.parts)
        is_loose |= any(letter_of(part.label) == r"\chi" for part in self.parts)  # a law that stands for a variable
        is_loose |= any(arg.kind == "transpose" for part in self.parts if part.kind == "apply" for arg in part.args)
        blocks = (p for p in self.parts if p.kind == "name" and p.indices and is_capital(p.label))
        blocks = (p for p in blocks if p.bold or any(part.kind == "transpose" for part in self.parts))
        is_loose |= any(letter_of(block.label) not in "XYZ" for block in blocks)  # each may be a matrix, not a row
        is_free = self.is_stated or not is_meant
        return self.is_whole and is_firm and not (is_short or is_loose) and (not is_free or self._is_relied_on(stated))

    def _is_firm(self, definition: Fact, kind: str) -> bool:
        """A law needs some model, if only the usual one. And no divisor makes the variance of y that of x."""
        letter = letter_of(definition.left.label)
        is_model = self.goal.op == "~" and letter in "yY" and self.passage.is_noise_in(definition.right)
        return definition.is_firm or is_model or (kind == "data" and letter in "sS")

    def _is_relied_on(self, stated: list[Fact]) -> bool:
        """Whether the step explains a symbol of the line before, which was proved with the symbol's old definition."""
        old = [fact.statement for fact in stated if fact.statement and fact.left == self.subject]
        return self.here.lead == "where" and any(map(self.passage.was_just_used, old))

    def _is_definable(self, stated: list[Fact]) -> bool:
        """After an arrow it is a result, but of the line before: an older meaning may belong to another case."""
        own = [fact.statement for fact in stated if fact.statement and self.subject and fact.left == self.subject]
        is_next = all(self.here.number - statement.number == 1 for statement in own)
        return bool(self.subject and not (self.here.follows and is_next))

    def _is_odd(self) -> bool:
        """Whether the chain holds without the right side of this step."""
        sides, k, failed = self.here.sides, self.step.k, self.evidence.failed
        if not failed or failed[0].vague or (self.subject and failed[0].unmatched) or len(failed[0].unmatched) > 1:
            return False
        if self.here.operators[k : k + 2] != ("=", "=") or sides[k] == sides[k + 2]:
            return False
        skipped = gather(self.passage, StepGoal("=", sides[k], sides[k + 2]), FEW_READINGS)
        is_whole = (
            skipped.proved and skipped.is_natural(skipped.proved[0]) and not (self.subject and len(failed[0].facts) > 2)
        )
        return bool(is_whole) and not gather(self.passage, StepGoal("=", sides[k + 1], sides[k + 2])).proved


def doubt(evidence: Evidence) -> Suspicion | None:
    """An assumption that makes a term 0, or a matrix I, proves a slip in that term too. It should not be needed."""
    assert evidence.proved
    proved, step = evidence.proved[0], evidence.passage.step
    if not step.right.labels and step.left.kind == "name":  # a value, of which a symbol may have several
        return None
    is_guessed = not evidence.is_natural(proved) or any(
        not f.is_firm and f.op not in (":=", *ORDERS) for f in proved.facts
    )
    near = [each for each in evidence.failed if not each.equations and not each.strays and len(each.unmatched) < 4]
    if not (is_guessed or (proved.equations and step.k and step.right != ZERO)):
        near = [each for each in near if not (each.facts or each.unmatched) and step.right != ZERO]
    for reading in near[:3]:
        for slip in chain(slips(reading, True), slips(reading, False, (2,)) if is_guessed else ()):
            is_masked = slip.kind in (_MASKED if is_guessed else _MASKED[:1])
            if is_masked and settle(reading.context, reading.claim(slip.mended)).verdict == "proved":
                shown = evidence.fullest or reading
                found = settle(shown.context, shown.claim()).counterexample
                is_assumed = is_guessed or bool(proved.equations)
                is_sure = is_assumed and slip.kind == "sign" and bool(step.k and found)
                is_sure &= not any(fact.statement for fact in proved.equations)
                return Suspicion("false-claim", is_sure, shown, Repair(slip, reading, True), found, slip.side)
    return None
