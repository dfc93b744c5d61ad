"""Closed forms: what a term comes to, written as a term again. They are guesses until `find_proof` confirms them."""

from __future__ import annotations

from derivations.search import laws
from derivations.search.attempt import ProofAttempt
from derivations.search.prover import BUDGET, attempts, efforts, find_proof
from derivations.search.term_writer import TermWriter
from derivations.terms import Context, Relation, Term


def closed_form(context: Context, term: Term, budget: int = BUDGET) -> Term | None:
    """The normal form of a term, with its moments, derivatives and optima worked out and its names unfolded."""

    def finish(w: ProofAttempt) -> Term:
        next(effort for effort in efforts(w) if effort)
        return TermWriter(w).term(w.lower(term))

    return attempts(context, Relation("=", term, term), finish, budget)


def law_of(context: Context, term: Term, budget: int = BUDGET) -> Term | None:
    """The named law that a statistic is proved to have."""

    def finish(w: ProofAttempt) -> Term | None:
        next(effort for effort in efforts(w) if effort)
        law = laws.find_law(w, w.lower(term))
        return law and TermWriter(w).law(law)

    law = attempts(context, Relation("perp", term, term), finish, budget)
    return law if law is not None and find_proof(context, Relation("~", term, law), budget) else None
