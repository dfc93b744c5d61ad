"""Closed forms: what a term comes to, written as a term again. They are guesses until `find_proof` confirms them."""

from __future__ import annotations

from derivations.kernel.moments import degree, randoms
from derivations.kernel.rules.laws import variance
from derivations.search import laws
from derivations.search.prover import BUDGET, attempts, efforts, find_proof
from derivations.search.workspace import Workspace
from derivations.search.writing import Writer
from derivations.terms import ONE, SCALAR, Context, Relation, Term, build


def closed_form(context: Context, term: Term, budget: int = BUDGET) -> Term | None:
    """The normal form of a term, with its moments, derivatives and optima worked out and its names unfolded."""

    def finish(w: Workspace) -> Term:
        next(effort for effort in efforts(w) if effort)
        return Writer(w).term(w.lower(term))

    return attempts(context, Relation("=", term, term), finish, budget)


def law_of(context: Context, term: Term, budget: int = BUDGET) -> Term | None:
    """The normal, χ², t or F law that a statistic is proved to have."""

    def finish(w: Workspace) -> Term | None:
        next(effort for effort in efforts(w) if effort)
        p, write = w.lower(term), Writer(w).term
        order = degree(p := laws.lowest_terms(w, p), frozenset(randoms(p)))
        if order <= 1 and p.shape[1] == ONE:
            return build.normal(write(w.state.mean(p)), write(variance(w.state, p)))
        if p.shape != SCALAR:
            return None
        if order == 2:
            return build.chi2(write(w.state.mean(p)))
        if (ratio := laws.fisher_parts(w, p)) and degree(ratio[0], frozenset(randoms(p))) == 2:
            above, below = (laws.spread_of(w, q) for q in ratio)
            return build.fisher(write(above[1]), write(below[1])) if above and below else None
        spread = laws.spread_of(w, parts[2]) if (parts := laws.student_parts(w, p)) else None
        return build.student(write(spread[1])) if spread else None

    law = attempts(context, Relation("perp", term, term), finish, budget)
    return law if law is not None and find_proof(context, Relation("~", term, law), budget) else None
