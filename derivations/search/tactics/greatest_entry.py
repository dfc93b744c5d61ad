"""The greatest entry of a column bounds each entry and their sum, and is bounded by whatever bounds them all."""

from derivations.kernel.algebra import Atom, of
from derivations.kernel.indices import generic
from derivations.kernel.rules import equations
from derivations.kernel.rules.pointwise import greatest_entry
from derivations.search import signs
from derivations.search.attempt import ProofAttempt
from derivations.search.polynomials import atoms_in, powers_of
from derivations.search.reciprocals import reciprocal
from derivations.search.tables import concludes, normalises, writes
from derivations.search.term_writer import TermWriter
from derivations.terms import SCALAR, Term
from derivations.terms.pointwise import largest


@writes("largest")
def _written(writer: TermWriter, a: Atom) -> Term:
    return largest(writer.term(a.data[0]))


@normalises("largest")
def _above_each(w: ProofAttempt, a: Atom) -> None:
    unit = of(generic(a.data[0].shape[0], a.leaves))
    w.give(gap := greatest_entry(w.state, a.data[0], unit, of(a)))
    w.give(w.attempt(equations.sum_over, ">=", gap, unit))


@concludes
def _below_a_bound(w: ProofAttempt, effort: int) -> bool:
    goal = w.state.goal
    if effort == 1 and goal.relation.op in ("<", "<=", ">", ">=") and any(t.op == "largest" for t in goal.terms):
        op, gap = w.state.difference(goal.relation)
        for a in (a for a in atoms_in(gap) if a.kind == "largest" and gap.shape == SCALAR):
            parts, unit = powers_of(gap, a), of(generic(a.data[0].shape[0], gap.leaves))
            if max(parts) == 1 and (u := reciprocal(w, -parts[1])) is not None:
                bound = w.reduce(u * gap + of(a))
                if signs.show(w, bound - unit.T * a.data[0], op == ">"):
                    w.give(w.attempt(greatest_entry, a.data[0], unit, bound))
    return False
