"""What the readings of a step show: a proof, or how it fails and what would mend it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice

from derivations.documents.context import expressions as ex
from derivations.documents.context.customs import NOISES
from derivations.documents.context.expressions import Expr, Name, bare, hatted, is_greek, letter_of, named
from derivations.documents.context.passage import Passage
from derivations.documents.context.shapes import SCALARS
from derivations.documents.judging.probe import probe
from derivations.documents.judging.slips import Slip, moved, slips
from derivations.documents.judging.trials import glance, settle
from derivations.documents.readings.choices import Choices
from derivations.documents.readings.reading import CONDITIONS, Goal, Reading
from derivations.documents.readings.search import MAX_READINGS, Attempt, Picks, attempt, readings
from derivations.documents.readings.sizes import MisfitError
from derivations.documents.readings.symbols import UNFOLD
from derivations.instances.matrices import cells
from derivations.terms import Relation, build, subterms
from derivations.verdicts.judgement import Judgement

MAX_PROOFS = 4  # searches for a proof of one goal
FEW_READINGS = 6  # for a part of a step
MAX_RETYPINGS = 60


@dataclass
class Repair:
    slip: Slip
    reading: Reading  # under which the step fails, or else the mended step holds
    is_proved: bool


@dataclass
class Evidence:
    """All that was found out about one goal."""

    passage: Passage
    goal: Goal
    proved: tuple[Reading, Judgement] | None = None
    held: tuple[Reading, Judgement] | None = None  # it has no counterexample, and no proof
    failures: list[Attempt] = field(default_factory=list)
    misfits: list[Attempt] = field(default_factory=list)
    unread: str = ""

    @cached_property
    def failed(self) -> list[Reading]:
        """The readings under which it fails, those that leave least unexplained first."""
        ranked = sorted(self.failures, key=lambda each: len(each.outcome.unmatched) + 0.6 * each.cost)  # type: ignore[union-attr]
        return [each.outcome for each in ranked if isinstance(each.outcome, Reading)]

    @cached_property
    def fullest(self) -> Reading | None:
        """The reading that takes all definitions and conditions, so that a counterexample respects them."""
        full = (each.outcome for each in self.failures if each.picks.keys() == {UNFOLD, CONDITIONS})
        return next((reading for reading in full if isinstance(reading, Reading)), None)

    def repair(self, is_thorough: bool, subject: Expr | None) -> Repair | None:
        """One edit that mends the step. Without `is_thorough`, only the plain kinds of slip are looked for."""
        near = [
            reading
            for reading in self.failed
            if len(reading.unmatched) <= (3 if self.goal.op != "~" else 6) and len(reading.strays) <= 2
        ]
        near = [reading for reading in near if self.is_natural(reading)]
        is_noisy = self.passage.is_noise_in(self.goal.right) and letter_of(self.goal.left.label or "x") in "yY"
        if subject is not None:  # nothing mends a definition of what has no meaning yet
            near = [r for r in near if r.equations or subject not in map(r.origins.get, r.unmatched)]
            near = [
                r
                for r in near
                if all(f.is_firm or f.statement or f.note or f.left.label != subject.label for f in r.facts)
            ]
            is_thorough &= not is_noisy
        tiers = [(reading, True) for reading in near[:4] if not reading.strays]
        tiers += [(reading, False) for reading in near[:2] if is_thorough]
        unproved, sides = None, (2,) if subject is not None and subject in self.goal.left.parts else (2, 1)
        for reading, is_plain in tiers:
            known = {*subterms(reading.relation.left)}
            for slip in islice(slips(reading, is_plain, sides), 3):
                changed = moved(slip.old, slip.new)
                is_circular = not set(changed).isdisjoint((reading.relation.left, *reading.relation.left.args))
                is_new = not all(atom in known or atom.op == "name" for atom in changed) and slip.kind != "symbol"
                if subject is not None and subject.label and (is_circular or is_new):
                    continue  # with an ingredient of its own, it is a new definition
                judgement = settle(reading.context, reading.claim(slip.mended))
                if judgement.verdict == "proved" and not is_vacuous(reading, judgement):
                    return Repair(slip, reading, True)
                if judgement.verdict == "tested":
                    unproved = unproved or Repair(slip, reading, False)
        return unproved or self._retyped(subject is not None)

    def is_natural(self, reading: Reading) -> bool:
        """With enough assumed, some edit mends anything. So a slip is sought only from the line before."""
        latest = self.passage.here.first - 4
        is_next = all(fact.steps[-1] >= latest if fact.steps else fact.cost < 1 for fact in reading.equations)
        is_far_fetched = any(
            not (fact.is_default or fact.note)
            and not (fact.statement and (fact.right.labels or self.passage.is_near(fact.statement, 2)))
            for fact in reading.facts
        )
        return len(reading.equations) <= 1 and is_next and not is_far_fetched

    def _retyped(self, is_named: bool) -> Repair | None:
        """Slips that change a shape or a meaning, such as a lost transpose or hat, need the step to be read again."""
        goal = self.goal
        plans: list[Picks] = [{}, {UNFOLD: 1, CONDITIONS: 1}, *({("assume", f): 1} for f in self.passage.equations[:1])]
        plans += [
            {("means", self.passage.setting.b): k + 1}
            for k, f in enumerate(self.passage.definitions(self.passage.setting.b))
            if f.note
        ]
        is_misfit = bool(self.misfits) and (not self.misfits[0].picks or (is_named and not self.fullest))
        plans = plans[2:] if goal.right == ex.ZERO else plans
        unmatched = self.failed[0].unmatched if self.failed else frozenset()
        hats = {bare(label) for label in unmatched} if len(unmatched) <= 3 or goal.op == "~" else set()
        for side, name in ((2, "right"), (1, "left")):
            hats = hats if side == 2 or not is_named else set()
            for kind, new in islice(_retypings(hats, getattr(goal, name), is_misfit), MAX_RETYPINGS):
                if new == turned(getattr(goal, name)):
                    continue  # a row for a column is a matter of layout
                edited = goal._replace(**{name: new})
                for picks in plans:
                    reading = attempt(self.passage, edited, Choices(picks))
                    if not isinstance(reading, Reading) and not picks:
                        break
                    is_new = isinstance(reading, Reading) and edited.left != edited.right and not reading.opaque
                    if isinstance(reading, Reading) and is_new and not _fails(reading):
                        judgement = settle(reading.context, reading.claim())
                        if judgement.verdict == "proved" and not is_vacuous(reading, judgement):
                            whole = reading.relation[side]
                            return Repair(Slip(kind, side, whole, whole, reading.relation), reading, True)  # type: ignore[arg-type]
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
        if bare(stem) in hats and is_greek(stem) and letter_of(stem) not in NOISES | SCALARS:
            yield "hat", named(e.data._replace(stem=hatted(stem) if stem == bare(stem) else bare(stem)), e.bold)
    if is_misfit and e.kind in ("name", "transpose", "add", "apply"):
        yield "shape", turned(e)
    if is_misfit and e.kind == "mul" and e.args[0].kind == "transpose" and len(e.args) == 2:
        yield "shape", Expr("mul", (e.args[0], e.args[0].args[0], e.args[1]))
    if is_misfit and e.kind in ("inv", "transpose") and e.args[0].kind == "mul":
        yield "shape", Expr("inv" if e.kind == "transpose" else "transpose", e.args)
    for symbol in dict.fromkeys(e.args) if is_misfit and e.kind == "mul" else ():
        if symbol.kind == "name" and (other := turned(symbol)) in e.args:
            yield "shape", e.with_args(*({symbol: other, other: symbol}.get(arg, arg) for arg in e.args))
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


def _fails(reading: Reading) -> bool:
    if reading.strays:
        return True
    quick = probe(reading.context, reading.claim())
    return not quick if quick is not None else bool(glance(reading.context, reading.claim()).counterexample)


def is_vacuous(reading: Reading, judgement: Judgement) -> bool:
    """Whether what a reading assumes can hold only in a degenerate way: a symbol is 0, or a design is square."""
    names = [t for t in subterms(*reading.relation[1:]) if t.op == "name" and t.args[0].args]
    zeros = (Relation("=", name, build.sub(name, name)) for name in names if name not in reading.relation)
    if len(reading.facts) > 3 and any(probe(reading.context, zero) for zero in zeros):
        return True
    if not any(h.op == "=" for h in reading.context.hypotheses):
        return False
    witness = glance(reading.context, reading.claim()).witness or judgement.witness
    if not witness:
        return True
    zeroed = {fact.left.label for fact in reading.facts if fact.right == ex.ZERO}
    is_zero = any(not any(cells(v)) for label, v in witness.values.items() if label not in zeroed)
    designs = (t.shape for t in subterms(*reading.relation[1:]) if t.op == "sym" and t.data in ("X", "Z"))  # type: ignore[arg-type]
    is_square = any(r != c and r.value(witness.sizes) == c.value(witness.sizes) for r, c in designs)
    return (
        (is_zero or is_square or max(witness.sizes.values(), default=2) == 1)
        and bool(reading.equations)
        and not probe(reading.context, reading.claim())
    )


def gather(passage: Passage, goal: Goal, limit: int = MAX_READINGS) -> Evidence:
    """Try the readings of a goal in turn, until one is proved."""
    evidence, proofs = Evidence(passage, goal), 0
    for each in readings(passage, goal, limit):
        reading = each.outcome
        if isinstance(reading, MisfitError):
            evidence.misfits.append(each)
        elif not isinstance(reading, Reading):
            evidence.unread = evidence.unread or str(reading)
        elif _fails(reading):
            evidence.failures.append(each)
        elif not reading.equations or glance(reading.context, reading.claim()).witness:
            judgement = settle(reading.context, reading.claim())
            if judgement.verdict == "proved" and not is_vacuous(reading, judgement):
                evidence.proved = reading, judgement
                break
            if judgement.verdict == "refuted":
                evidence.failures.append(each)
            is_telling = reading.relation.op == "=" and not any(h.op == "=" for h in reading.context.hypotheses)
            if (
                judgement.verdict == "tested"
                and (is_telling or not evidence.failures)
                and evidence.is_natural(reading)
                and not is_vacuous(reading, judgement)
            ):
                evidence.held = evidence.held or (reading, judgement)
            if (proofs := proofs + 1) == MAX_PROOFS:
                break
    return evidence
