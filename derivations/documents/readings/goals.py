"""What would show that a step holds: the step itself, or what changed between its sides."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from derivations.documents.context import expressions as ex
from derivations.documents.context.customs import formula
from derivations.documents.context.expressions import Expr, letter_of, operation, summands
from derivations.documents.context.facts import EQUALS, NORMAL, ORDERS, Fact, is_density, loosely, target
from derivations.documents.context.passage import Passage
from derivations.documents.readings.densities import density
from derivations.documents.readings.laws import densities_of
from derivations.documents.readings.limits import without_limits
from derivations.documents.readings.posteriors import implied_laws
from derivations.documents.readings.reading import StepGoal
from derivations.documents.readings.slopes import as_polynomials, linearised
from derivations.documents.readings.summands import unsummed

Goals = tuple[StepGoal, ...]  # all of them together
_CONSTANTS = frozenset({"const", "constant", "cst", "cte", "Const", "constants"})
_SCALES = ("1", "2", "n", "2 n", r"\sigma^2", r"2 \sigma^2")
_UNDERSTOOD = frozenset({"name", "number", "ones", "sized", "add", "neg", "mul", "div", "transpose", "inv", "norm"})
MAX_DESCENTS = 3


def ways(passage: Passage) -> Iterator[tuple[Goals, bool]]:
    """Yield each set of goals that would prove the step, and whether it says just what the step does."""
    op, left, right = passage.step.op, passage.step.left, passage.step.right
    if _has_differentials(passage.here.sides[0], right):
        return
    if goal := without_limits(op, left, right):
        yield (goal,), False
    elif right.kind == "law" and op in (*EQUALS, "~", "iid", "propto"):
        yield from _of_law(passage, left, right)
    elif op == "propto" or any(_without_constants(passage, side) != side for side in (left, right)):
        yield from _up_to_constants(passage, left, right)
    elif op in ORDERS or op == "perp":
        yield (StepGoal(op, left, right),), True
    elif op == "=" and any(map(_is_double_sign, left.parts)):
        yield tuple(StepGoal("=", _with_sign(left, sign), _with_sign(right, sign)) for sign in ("pm", "mp")), False
    elif op in (*EQUALS, "approx", "~"):
        if left.kind == right.kind == "optimum":
            yield from (((goal,), False) for goal in _same_optimum(left, right))
        else:
            yield (StepGoal("=", left, right),), True
        for sides in filter(None, (linearised(left, right), as_polynomials(left, right) if op == "approx" else None)):
            yield (StepGoal("=", *sides),), False
        if goal := unsummed(passage, left, right):
            yield (goal,), False
        yield from ((goals, False) for goals in list(_descents((StepGoal("=", left, right),)))[::-1][:MAX_DESCENTS])


def _has_differentials(head: Expr, right: Expr) -> bool:
    """Whether the d is no factor, but is that of d(AB) = dA B + A dB."""
    d = head.args[0] if head.kind in ("mul", "apply") else head
    is_led = d is not head and d.label in ("d", r"\Delta") and not d.bold
    return is_led and any(part.kind in ("mul", "apply") and d in part.args[:-1] for part in right.parts)


def _is_double_sign(e: Expr) -> bool:
    return e.kind == "call" and e.data[0] in ("pm", "mp")


def _with_sign(e: Expr, plus: str) -> Expr:
    """Take ± for + and ∓ for -, or the other way round."""

    def rule(part: Expr) -> Expr | None:
        is_plus = _is_double_sign(part) and part.data[0] == plus
        return ex.signed(1 if is_plus else -1, _with_sign(part.args[0], plus)) if _is_double_sign(part) else None

    return ex.rewritten(e, rule)


def _of_law(passage: Passage, subject: Expr, law: Expr) -> Iterator[tuple[Goals, bool]]:
    """A law may be that of an earlier line, with its parameters rewritten."""
    point = target(subject)
    earlier: list[tuple[Expr, tuple[Fact, ...]]] = [(subject, ())] if subject.kind == "law" else []
    if point.kind == "name":
        stated = passage.laws(point.data.stem if point.indices else point.label)
        earlier = [(f.right, (f,)) for f in stated if f.left == subject and () < f.steps[-1:] < (passage.step.number,)]
    head = passage.here.sides[0]
    if law.data != NORMAL and head.kind in ("call", "apply") and head.given and target(head).kind == "name":
        own = density((target(head),), head.given) if subject is head else subject
        for k, form in enumerate(densities_of(target(head), law)):
            yield (StepGoal("propto", own, form, (target(head),)),), not k
        return
    if subject.kind != "law" and not is_density(subject):
        yield (StepGoal("~", subject, law),), True
    for before, grounds in (*earlier[:1], *((f.right.args[1], (f,)) for f in implied_laws(passage, subject)[:2])):
        if before.data == law.data and len(before.args) == len(law.args):
            yield tuple(StepGoal("=", a, b, (), grounds) for a, b in zip(before.args, law.args, strict=True)), False


def _up_to_constants(passage: Passage, left: Expr, right: Expr) -> Iterator[tuple[Goals, bool]]:
    head = passage.here.sides[0]
    points = [target(each) for part in head.parts if part.kind == "apply" for each in part.arguments]
    variables = tuple(each for each in points if letter_of(each.label) not in "yYt") or tuple(points)
    is_logarithm = _is_logarithm(head)
    sides = [_without_constants(passage, side) for side in (left, right)]
    ops = ["offset"] if passage.step.op != "propto" else ["offset", "propto"] if is_logarithm else ["propto"]
    for k, op in enumerate(ops):
        yield (StepGoal(op, sides[0], sides[1], variables),), not k


def _is_logarithm(head: Expr) -> bool:
    return (head.kind in ("call", "neg") and head.data != ("exp", 1)) or letter_of(head.label or "p") in (r"\ell", "l")


def _without_constants(passage: Passage, side: Expr) -> Expr:
    """A constant is named by a word; or, in a log-density, by a C that has no other use."""
    head = passage.here.sides[0]
    is_log = _is_logarithm(head) and not head.has_moments and (bool(head.label) or head.has("apply"))

    def is_constant(term: Expr) -> bool:
        is_lone = term.kind == "name" and letter_of(term.label) in "cC" and side.parts.count(term) == 1
        return term.label in _CONSTANTS or (is_lone and is_log and term.label not in head.labels)

    terms = [ex.signed(sign, term) for sign, term in summands(side) if not is_constant(term)]
    return side if len(terms) == len(list(summands(side))) else operation("add", *terms or [ex.ZERO])


def _same_optimum(left: Expr, right: Expr) -> Iterator[StepGoal]:
    """Two objectives have one optimum if they differ by a constant, a positive factor, or a logarithm."""
    if left.args[1:] != right.args[1:] or {left.data, right.data} - {"argmin", "argmax"}:
        return
    f, g = left.args[0], right.args[0] if left.data == right.data else Expr("neg", right.args[:1])
    variables = left.args[1:]
    if left.data == right.data and (f.kind in ("sqrt", "norm")) != (g.kind in ("sqrt", "norm")):
        squares = [Expr("power", (h, ex.TWO)) if h.kind in ("sqrt", "norm") else h for h in (f, g)]
        yield StepGoal("offset", squares[0], squares[1], variables)
    if left.data == right.data:
        yield StepGoal("offset", ex.call("log", f), ex.call("log", g), variables)
    if not f.has("add") or any(is_density(part) or (part.kind == "big" and part.data[0] == "prod") for part in f.parts):
        yield StepGoal("offset", ex.call("log", f), g, variables)
    letters = {letter_of(label).lower() for label in f.labels | g.labels} | {"1"}
    for scale in (formula(text)[1] for text in _SCALES):
        if {letter_of(label) for label in scale.labels} <= letters:
            yield StepGoal("offset", operation("mul", scale, f), g, variables)
            if scale != ex.ONE:
                yield StepGoal("offset", f, operation("mul", scale, g), variables)


def _descents(goals: Goals) -> Iterator[Goals]:
    """Strip what both sides share, a layer at a time. That is sound under any operator, understood or not."""
    while len(goals) <= 3:
        inner = [_inside(goal) if _is_deep(goal) else None for goal in goals]
        if not any(inner):
            return
        goals = tuple(each for goal, found in zip(goals, inner, strict=True) for each in found or (goal,))
        yield goals


def _is_deep(goal: StepGoal) -> bool:
    return any(part.kind not in _UNDERSTOOD for part in (*goal.left.parts, *goal.right.parts))


def _inside(goal: StepGoal) -> Goals | None:
    a, b = goal.left, goal.right
    if "add" in (a.kind, b.kind):
        terms = [Counter(summands(side)) for side in (a, b)]
        rests = [[ex.signed(*each) for each in (x - y).elements()] or [ex.ZERO] for x, y in (terms, terms[::-1])]
        if terms[0] & terms[1] and terms[0] != terms[1]:
            return (goal._replace(left=operation("add", *rests[0]), right=operation("add", *rests[1])),)
    if a.kind == b.kind == "mul" and (a.args[0] == b.args[0] or a.args[-1] == b.args[-1]) and a != b:
        rest = slice(1, None) if a.args[0] == b.args[0] else slice(-1)
        return (goal._replace(left=operation("mul", *a.args[rest]), right=operation("mul", *b.args[rest])),)
    if (a.kind, a.data, len(a.args)) != (b.kind, b.data, len(b.args)) or a == b or a.kind in ("mul", "unclear"):
        return None
    pairs = [(x, y) for x, y in zip(a.args, b.args, strict=True) if x != y]
    is_binder = a.kind in ("derivative", "optimum", "opaque", "at")
    is_body = a.args[1:] == b.args[1:] if is_binder or a.kind == "big" else a.kind != "apply" or a.args[0] == b.args[0]
    if not is_body or is_density(a) or loosely(a) == frozenset():
        return None
    bound = (a.args[1:] or (ex.ONE,)) if is_binder else ()
    return tuple(StepGoal("=", x, y, goal.variables + bound) for x, y in pairs)
