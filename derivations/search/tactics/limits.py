"""Limits. The kernel's expansion is run ahead, so that each mean, inverse and root that it needs is made ready."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from derivations.kernel.algebra import Poly, RuleError, function
from derivations.kernel.expansion import Notice
from derivations.kernel.large_samples import given_limits
from derivations.kernel.rules import limits
from derivations.search import inverses, preparation, signs
from derivations.search.tables import begins, concludes, prepares
from derivations.search.tactics import indices
from derivations.search.tactics.conditioning import close_wires, means_in, settle
from derivations.terms import SCALAR, Term
from derivations.terms.operators import LAWS

if TYPE_CHECKING:
    from derivations.search.attempt import ProofAttempt

MAX_REHEARSALS = 3


def _make_ready(w: ProofAttempt, kind: str, p: Poly) -> None:
    if kind == "mean":
        for a in means_in(p):
            if not any(z.kind == "copy" for z in a.leaves):
                settle(w, function(a.kind, *a.data))
    elif kind == "sums":
        if p.shape == SCALAR:
            indices._close(w, w.reduce(p))
    elif not any(z.kind == "copy" for z in p.leaves) and w.first_time("coefficient", kind, p):
        if kind in ("sqrt", "log"):
            signs.show(w, p, strict=True) or signs.show(w, p, depth=1)
        if kind == "pinv":
            inverses.pseudoinverse(w, p)
        elif (kind != "inv" or inverses.inverse(w, p, 3) is not None) and (made := function(kind, p).atom):
            preparation.normalise(w, made) if made.kind == kind else None
        w.equations.run(0)


def rehearse(w: ProofAttempt, expand: Callable[[Notice], object]) -> None:
    """Run an expansion until it asks for nothing new."""
    for _ in range(MAX_REHEARSALS):
        before = len(w.state.steps)
        with suppress(RuleError):
            expand(partial(_make_ready, w))
        if all(name == "lower" for name, _ in w.state.steps[before:]):
            return


@begins
def _given_laws(w: ProofAttempt) -> None:
    for _, limit in given_limits(w.state.goal.context):
        for arg in limit.args if limit.op in LAWS else ():
            preparation.visit(w, arg)


@prepares("plim", "lim")
def _prepare(w: ProofAttempt, t: Term) -> None:
    """The other side goes first, since what it inverts may be what the limit needs."""
    for side in w.state.goal.relation[1:] if ("hypotheses taken",) in w.done else ():
        if not _has_limits(w, side):
            preparation.visit(w, side)
    rehearse(w, partial(limits.limit_of, w.state, t))


def _has_limits(w: ProofAttempt, t: Term) -> bool:
    return t.op in ("plim", "lim") or any(_has_limits(w, part) for part in w.state.goal.parts[t])


@concludes
def _conclude(w: ProofAttempt, effort: int) -> bool:
    op, left, law = w.state.goal.relation
    if op != "~" or left.op != "dlim":
        return False
    gaps: list[Poly] = []

    def expand(notice: Notice) -> None:
        gaps[:] = limits.gaps(limits.NormalLimit(w.state, left, notice), law)

    rehearse(w, expand)
    for gap in gaps if effort else ():
        if not any(z.kind == "copy" for z in gap.leaves):
            preparation.refresh(w, gap)
            close_wires(w, gap)
    return bool(gaps) and w.applies(limits.converges)
