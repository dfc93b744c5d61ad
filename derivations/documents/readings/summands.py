"""A sum or an integral is linear, whatever its range. So two that are equal term by term are equal."""

from __future__ import annotations

from derivations.documents.context.expressions import ZERO, Expr
from derivations.documents.context.facts import loosely
from derivations.documents.context.passage import Passage
from derivations.documents.readings.reading import StepGoal


def unsummed(passage: Passage, left: Expr, right: Expr) -> StepGoal | None:
    """The sides without their sums, if every term has one as a factor, and all have the same range."""
    totals: list[Expr] = []
    a, b = (_inside(passage, side, totals) for side in (left, right))
    if not (a and b) or len({(total.kind, total.data, total.args[1:]) for total in totals}) != 1:
        return None
    return StepGoal("=", a, b, _variables(totals[0]))


def _is_linear(e: Expr) -> bool:
    return e.kind in ("big", "opaque") and e.data[0] in ("sum", "integral") and bool(e.args)


def _variables(total: Expr) -> tuple[Expr, ...]:
    return total.args[1:] if total.data[0] == "integral" else ()


def _inside(passage: Passage, e: Expr, totals: list[Expr]) -> Expr | None:
    if _is_linear(e):
        totals.append(e)
        return e.args[0] if e.args[0].indices or _variables(e) else None  # else its index or variable is unsaid
    if e.kind in ("add", "neg", "transpose") or (e.kind == "call" and e.data == ("trace", 1)):
        terms = [term for arg in e.args if (term := _inside(passage, arg, totals))]
        return Expr(e.kind, tuple(terms), e.data) if len(terms) == len(e.args) else None
    for k in reversed(range(len(e.args) if e.kind == "mul" else e.kind == "div")):
        found: list[Expr] = []
        if (inner := _inside(passage, e.args[k], found)) and found:
            bound = loosely(*_variables(found[0]))
            if any(other.indices or bound & passage.reach(other) for other in (*e.args[:k], *e.args[k + 1 :])):
                return None
            totals += found
            return Expr(e.kind, (*e.args[:k], inner, *e.args[k + 1 :]))
    return e if e == ZERO else None
