"""The one edit that mends a step, proved under a reading that the page makes natural."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import chain, islice

from derivations.documents.context import expressions as ex
from derivations.documents.context.expressions import Expr, bare, hatted, letter_of
from derivations.documents.context.facts import is_density
from derivations.documents.context.passage import Passage
from derivations.documents.judging.evidence import Evidence, fails
from derivations.documents.judging.retypings import Doubts, other_densities, retypings, throughout, turned
from derivations.documents.judging.slips import has_scalar_capital, moved, slips
from derivations.documents.judging.trials import settle
from derivations.documents.judging.vacuity import is_vacuous
from derivations.documents.readings.choices import Choices
from derivations.documents.readings.reading import Reading, StepGoal
from derivations.documents.readings.search import FULLEST, Picks, attempt
from derivations.documents.readings.sizes import MisfitError
from derivations.documents.readings.symbols import BAYES, UNFOLD
from derivations.repairs.search import Slip, side_of
from derivations.terms import subterms

MAX_RETYPINGS = 60


@dataclass
class Repair:
    slip: Slip
    reading: Reading  # under which the step fails, or else the mended step holds
    is_proved: bool


def find_repair(evidence: Evidence, subject: Expr | None, is_thorough: bool) -> Repair | None:
    """`subject` is what the step would define. Without `is_thorough`, only the plain kinds of slip are looked for."""
    goal, near = evidence.goal, [reading for reading in evidence.failed if _is_near(evidence, reading, subject)]
    is_model = evidence.passage.is_noise_in(goal.right) and letter_of(goal.left.label) in "yY"
    tiers = [(reading, True) for reading in near[:4] if not reading.strays]
    tiers += [
        (reading, False) for reading in near[: 4 if goal.op == "~" else 2] if is_thorough and not (subject and is_model)
    ]
    unproved, sides = None, (2,) if subject and subject in goal.left.parts else (2, 1)
    may_define = subject and (subject.label or (subject.is_moment and letter_of(subject.args[0].label) in "yY"))
    for reading, is_plain in tiers:
        for slip in islice(slips(reading, is_plain, sides), 3):
            is_shrunk = slip.old.op == "sym" and has_scalar_capital(slip.old)  # no edit of that reading counts
            if is_shrunk or (may_define and _defines_anew(reading, slip)):
                continue
            judgement = settle(reading.context, reading.claim(slip.mended))
            if judgement.verdict == "proved" and not is_vacuous(evidence.passage, reading, judgement):
                return Repair(slip, reading, True)
            if judgement.verdict == "tested":
                unproved = unproved or Repair(slip, reading, False)
    return unproved or _in_densities(evidence) or _retyped(evidence, subject is not None)


def _is_near(evidence: Evidence, reading: Reading, subject: Expr | None) -> bool:
    """Whether a reading is close enough to the truth for one edit to matter."""
    is_close = len(reading.unmatched) <= (6 if evidence.goal.op == "~" else 3) and len(reading.strays) <= 2
    if not is_close or not evidence.is_natural(reading):
        return False
    if any(fact.right.labels & {"p", "k", "K"} and not (fact.is_firm or fact.statement) for fact in reading.facts):
        return False  # books differ on whether p counts the intercept
    return subject is None or bool(reading.equations) or subject not in map(reading.origins.get, reading.unmatched)


def _defines_anew(reading: Reading, slip: Slip) -> bool:
    """A formula with an ingredient of its own is a new definition, and no slip in the old one."""
    name, changed = reading.relation.left, moved(slip.old, slip.new)
    known = set(subterms(name))
    is_new = slip.kind != "symbol" and not all(atom in known or atom.op in ("name", "size") for atom in changed)
    return is_new or not set(changed).isdisjoint((name, *name.args))


def _whole_side(kind: str, side: int, reading: Reading, is_proved: bool = True) -> Repair:
    whole = side_of(reading.relation, side)
    return Repair(Slip(kind, side, whole, whole, reading.relation), reading, is_proved)


def _in_densities(evidence: Evidence) -> Repair | None:
    goal = evidence.goal
    left, right = (sum(map(is_density, side.parts)) for side in (goal.left, goal.right))
    if not left or right + goal.right.has("opaque") < 2:
        return None
    plans: list[Picks] = [{BAYES: 1, UNFOLD: 1}, {UNFOLD: 1}]
    for kind, new in islice(other_densities(goal.right, Expr("relation", (goal.left, goal.right))), MAX_RETYPINGS // 2):
        if new != goal.left and (reading := _proved(evidence.passage, goal._replace(right=new), plans)):
            return _whole_side(kind, 2, reading)
    return None


def _retyped(evidence: Evidence, is_named: bool) -> Repair | None:
    """Slips that change a shape or a meaning, such as a lost transpose or hat, need the step to be read again."""
    goal, passage, misfits = evidence.goal, evidence.passage, evidence.misfits
    plans: list[Picks] = [] if goal.right == ex.ZERO else [{}, FULLEST]
    plans += [{("assume", fact): 1} for fact in passage.equations[:1]]
    plans += [{("means", f.left.label): k} for k, f in enumerate(passage.definitions(passage.setting.b), 1) if f.note]
    nearest = [each.picks for each in evidence.failures if each.outcome is evidence.failed[0] and plans]
    plans += [picks for picks in nearest if picks not in plans]
    is_lopsided = goal.op == "=" and all(reading.unmatched for reading in evidence.failed)
    is_misfit = bool(misfits) and (not misfits[0].picks or (not evidence.fullest and (is_named or is_lopsided)))
    unmatched = evidence.failed[0].unmatched if evidence.failed else frozenset()
    hats = set(map(bare, goal.left.labels if goal.op == "~" else unmatched if len(unmatched) <= 3 else ()))
    hats |= {x for x in goal.right.labels if passage.is_noise(x) and passage.is_used(hatted(x))}
    labels = goal.left.labels | goal.right.labels
    has_tilde = any(label.startswith(r"\tilde") for label in labels)
    tildes = {x for x in labels if has_tilde and passage.definitions(hatted(x, r"\tilde"))}
    has_summary = any(x.endswith(("_x", "_y", "xx}", "yy}")) for x in goal.right.labels)
    doubts = Doubts(hats, tildes, bool(hats) or has_summary, is_misfit)
    clashing = [p for p in plans if is_misfit and isinstance(attempt(passage, goal, Choices(p)), MisfitError)]
    fitting = None  # an edit that proves nothing, but after which the shapes fit
    for side, old in ((2, goal.right), (1, goal.left)):
        edits = retypings(old, doubts if side == 2 or not is_named else Doubts(shapes=is_misfit))
        for kind, new in islice(chain(edits, throughout(old, is_misfit)), MAX_RETYPINGS):
            edited = goal._replace(right=new) if side == 2 else goal._replace(left=new)
            is_layout = new == turned(old)  # a row for a column
            tried = plans if kind != "shape" else clashing
            if not is_layout and edited.left != edited.right and (reading := _proved(passage, edited, tried)):
                return _whole_side(kind, side, reading)
            if kind == "shape" and not (fitting or is_layout or evidence.failures) and _differs_by_a_mark(old, new):
                fitted = attempt(passage, edited, Choices({}))
                fitting = _whole_side("fit", side, fitted, False) if isinstance(fitted, Reading) else None
    return fitting


def _differs_by_a_mark(old: Expr, new: Expr) -> bool:
    """Whether two formulas have the same symbols in the same order, and at most one transpose more or less."""
    symbols = [[part for part in e.parts if part.kind == "name"] for e in (old, new)]
    return symbols[0] == symbols[1] and abs(len(old.parts) - len(new.parts)) <= 1


def _proved(passage: Passage, goal: StepGoal, plans: list[Picks]) -> Reading | None:
    for picks in plans:
        reading = attempt(passage, goal, Choices(picks))
        if not isinstance(reading, Reading) and not picks:
            return None
        if isinstance(reading, Reading) and not fails(reading):
            judgement = settle(reading.context, reading.claim())
            if judgement.verdict == "proved" and not is_vacuous(passage, reading, judgement):
                return reading
    return None
