"""What is wrong with a step on its face."""

from __future__ import annotations

from typing import NamedTuple

from derivations.documents.balances.clashes import Clash, Vote
from derivations.documents.balances.indices import idle_sum, stray_index
from derivations.documents.balances.sizes import Sizes
from derivations.documents.balances.units import Units
from derivations.documents.context.definitions import Definitions
from derivations.documents.context.expressions import Expr
from derivations.latex.spellings import WRITTEN

MAX_QUOTED = 70  # characters
_CALCULI = (
    (Sizes, "shape-mismatch", "the shapes of {} and {} do not fit"),
    (Units, "unit-mismatch", "the units of {} and {} do not agree"),
)


class Flaw(NamedTuple):
    code: str
    note: str
    is_firm: bool = True  # or else it is only a sign, among others


def lost_sum(passage: Definitions) -> Flaw | None:
    step = passage.step
    index = stray_index(passage.here.sides[0], step.left, step.right) if step.op == "=" else None
    return Flaw("stray-index", f"the index `{index}` stands outside its sum, on one side only") if index else None


def flaw(passage: Definitions) -> Flaw | None:
    step = passage.step
    parts = (*step.right.parts, *(() if step.k else step.left.parts))
    if total := idle_sum(parts, passage.here.sides[0].indices):
        return Flaw("stray-index", f"nothing in {_quoted(total, 'a sum')} has the index `{total.index}`")
    votes = ((Vote(passage, calculus(passage)).clash(), code, text) for calculus, code, text in _CALCULI)
    found = (_worded(clash, code, text) for clash, code, text in votes if clash)
    return max(found, key=lambda each: each.is_firm, default=None)


def _quoted(e: Expr, otherwise: str) -> str:
    return f"`{e!r}`" if len(repr(e)) <= MAX_QUOTED else otherwise


def _worded(clash: Clash, code: str, text: str) -> Flaw:
    first, second, *_ = clash.balance
    text = "{} is not square, as it must be in {}" if second.args[:1] == (first,) and second.kind != "apply" else text
    note = text.format(_quoted(first, "one part"), _quoted(second, "another part"))
    grounds = [f"`{a!r} {WRITTEN.get(op.strip(':'), op)} {b!r}`" if op else f"`{a!r}`" for op, a, b in clash.grounds]
    is_written = all(side.written or not side.args for link in clash.grounds for side in link[1:])
    is_short = is_written and 0 < max(map(len, grounds), default=0) <= MAX_QUOTED
    return Flaw(code, note + f", given {' and '.join(grounds)}" * is_short, clash.is_firm)
