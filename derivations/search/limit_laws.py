"""The law to which a statistic tends."""

from __future__ import annotations

from derivations.kernel.expansion import Notice
from derivations.kernel.rules.limits import NormalLimit
from derivations.search.attempt import ProofAttempt
from derivations.search.prover import BUDGET, attempts, efforts, find_proof
from derivations.search.tactics.limits import rehearse
from derivations.search.term_writer import TermWriter
from derivations.terms import ONE, Context, Relation, Term, build, limits


def limiting_law(context: Context, term: Term, budget: int = BUDGET) -> Term | None:
    """The normal or central χ² law to which a column or a scalar is proved to tend as n grows."""
    if term.shape[1] != ONE:
        return None
    tending = limits.dlim(term)

    def finish(w: ProofAttempt) -> Term | None:
        def expand(*notice: Notice) -> Term:
            limit, write = NormalLimit(w.state, tending, *notice), TermWriter(w).term
            limit.require_normal(2 if term.is_scalar else 1)
            if limit.order == 2:
                return build.chi2(write(limit.curvature()))
            return build.normal(write(limit.at_the_mean()), write(limit.spread()))

        next(effort for effort in efforts(w) if effort)
        rehearse(w, expand)
        return expand()

    any_law = build.moments(build.zero(*term.shape), build.eye(term.shape[0]))
    law = attempts(context, Relation("~", tending, any_law), finish, budget)
    return law if law is not None and find_proof(context, Relation("~", tending, law), budget) else None
