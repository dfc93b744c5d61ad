"""The one edit that mends a step, proved under a reading that the page makes natural."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from derivations.documents.context import expressions as ex
from derivations.documents.context.expressions import Expr, Name, bare, hatted, is_greek, letter_of, named
from derivations.documents.context.passage import Passage
from derivations.documents.context.shapes import SCALARS
from derivations.documents.judging.evidence import Evidence, fails, is_vacuous
from derivations.documents.judging.slips import Slip, moved, side_of, slips
from derivations.documents.judging.trials import settle
from derivations.documents.readings.choices import Choices
from derivations.documents.readings.reading import CONDITIONS, Goal, Reading
from derivations.documents.readings.search import Picks, attempt
from derivations.documents.readings.symbols import UNFOLD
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
            if may_define and _defines_anew(reading, slip):
                continue
            judgement = settle(reading.context, reading.claim(slip.mended))
            if judgement.verdict == "proved" and not is_vacuous(reading, judgement):
                return Repair(slip, reading, True)
            if judgement.verdict == "tested":
                unproved = unproved or Repair(slip, reading, False)
    return unproved or _retyped(evidence, subject is not None)


def _is_near(evidence: Evidence, reading: Reading, subject: Expr | None) -> bool:
    """Whether a reading is close enough to the truth for one edit to matter."""
    is_close = len(reading.unmatched) <= (6 if evidence.goal.op == "~" else 3) and len(reading.strays) <= 2
    if not is_close or not evidence.is_natural(reading):
        return False
    if subject is None:
        return True
    has_meaning = bool(reading.equations) or subject not in map(reading.origins.get, reading.unmatched)
    own = (fact for fact in reading.facts if fact.left.label == subject.label)
    return has_meaning and all(fact.is_firm or fact.statement or fact.note for fact in own)


def _defines_anew(reading: Reading, slip: Slip) -> bool:
    """A formula with an ingredient of its own is a new definition, and no slip in the old one."""
    name, changed = reading.relation.left, moved(slip.old, slip.new)
    known = set(subterms(name))
    is_new = slip.kind != "symbol" and not all(atom in known or atom.op == "name" for atom in changed)
    return is_new or not set(changed).isdisjoint((name, *name.args))


def _retyped(evidence: Evidence, is_named: bool) -> Repair | None:
    """Slips that change a shape or a meaning, such as a lost transpose or hat, need the step to be read again."""
    goal, passage, misfits = evidence.goal, evidence.passage, evidence.misfits
    plans: list[Picks] = [] if goal.right == ex.ZERO else [{}, {UNFOLD: 1, CONDITIONS: 1}]
    plans += [{("assume", fact): 1} for fact in passage.equations[:1]]
    plans += [{("means", f.left.label): k} for k, f in enumerate(passage.definitions(passage.setting.b), 1) if f.note]
    is_misfit = bool(misfits) and (not misfits[0].picks or (is_named and not evidence.fullest))
    unmatched = evidence.failed[0].unmatched if evidence.failed else frozenset()
    hats = set(map(bare, goal.left.labels if goal.op == "~" else unmatched if len(unmatched) <= 3 else ()))
    for side, old in ((2, goal.right), (1, goal.left)):
        for kind, new in islice(
            _retypings(hats if side == 2 or not is_named else set(), old, is_misfit), MAX_RETYPINGS
        ):
            edited = goal._replace(right=new) if side == 2 else goal._replace(left=new)
            is_layout = new == turned(old)  # a row for a column
            if not is_layout and edited.left != edited.right and (reading := _proved(passage, edited, plans)):
                whole = side_of(reading.relation, side)
                return Repair(Slip(kind, side, whole, whole, reading.relation), reading, True)
    return None


def _proved(passage: Passage, goal: Goal, plans: list[Picks]) -> Reading | None:
    for picks in plans:
        reading = attempt(passage, goal, Choices(picks))
        if not isinstance(reading, Reading) and not picks:
            return None
        if isinstance(reading, Reading) and not fails(reading):
            judgement = settle(reading.context, reading.claim())
            if judgement.verdict == "proved" and not is_vacuous(reading, judgement):
                return reading
    return None


def _with_other_data(name: Name) -> Name | None:
    """The same summary of the other variable: S_xx for S_yy, or x̄ for ȳ."""
    other = str.maketrans("xyXY", "yxYX")
    if name.stem[:-1] == r"\bar " and name.stem[-1] in "xyXY":
        return name._replace(stem=name.stem.translate(other))
    is_summary = name.subscript and len(set(name.subscript)) == 1 and name.subscript[0] in tuple("xyXY")
    return name._replace(subscript=tuple(part.translate(other) for part in name.subscript)) if is_summary else None


def turned(e: Expr) -> Expr:
    return e.args[0] if e.kind == "transpose" else Expr("transpose", (e,))


def _retypings(hats: set[str], e: Expr, is_misfit: bool) -> Iterator[tuple[str, Expr]]:
    if e.kind == "name" and e.data.stem:
        stem = e.data.stem
        if (other := _with_other_data(e.data)) and hats:
            yield "data", named(other, e.bold)
        if bare(stem) in hats and is_greek(stem) and letter_of(stem) not in SCALARS:
            yield "hat", named(e.data._replace(stem=hatted(stem) if stem == bare(stem) else bare(stem)), e.bold)
    twice = {arg: None for k, arg in enumerate(e.args) if e.kind == "mul" and turned(arg) in e.args[:k]}
    for arg in twice if hats else ():  # both ends of a quadratic form
        for kind, new in _retypings(hats, arg, False):
            yield kind, e.with_args(*({arg: new, turned(arg): turned(new)}.get(each, each) for each in e.args))
    if is_misfit and e.kind in ("name", "transpose", "add", "apply"):
        yield "shape", turned(e)
    if is_misfit and e.kind == "mul" and e.args[0].kind == "transpose" and len(e.args) == 2:
        yield "shape", Expr("mul", (e.args[0], e.args[0].args[0], e.args[1]))
    if is_misfit and e.kind in ("inv", "transpose") and e.args[0].kind == "mul":
        yield "shape", Expr("inv" if e.kind == "transpose" else "transpose", e.args)
    for symbol in dict.fromkeys(e.args) if is_misfit and e.kind == "mul" else ():
        if symbol.kind == "name" and (flipped := turned(symbol)) in e.args:
            yield "shape", e.with_args(*({symbol: flipped, flipped: symbol}.get(arg, arg) for arg in e.args))
    for k in range(len(e.args) - 1) if is_misfit and e.kind == "mul" else ():
        args = e.args
        yield "shape", Expr("mul", (*args[:k], args[k + 1], args[k], *args[k + 2 :]))
        if args[k].kind != "number":
            yield "shape", Expr("mul", (*args[:k], *map(turned, args[k : k + 2]), *args[k + 2 :]))
        if args[k + 1].kind == "inv":
            yield (
                "shape",
                ex.operation(
                    "mul", *args[:k], Expr("inv", (Expr("mul", (args[k], *args[k + 1].args)),)), *args[k + 2 :]
                ),
            )
        yield "shape", ex.operation("mul", *args[:k], *args[k + 1 :])
        if not k and args[0].kind == "name" and len(args) == 2:
            yield "shape", Expr("mul", (turned(args[0]), *args))
        if len(args) > 2 and not k:
            yield from (("shape", Expr("mul", args[j:] + args[:j])) for j in (1, -1))
    for k, arg in enumerate(e.args if e.kind != "transpose" or e.args[0].kind != "name" else ()):
        for kind, new in _retypings(hats, arg, is_misfit) if (e.kind, k) not in (("apply", 0), ("entry", 1)) else ():
            yield kind, e.with_args(*e.args[:k], new, *e.args[k + 1 :])
