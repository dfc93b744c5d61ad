"""The verdict on one relation. The prover and the evaluator share no logic, and "proved" needs both."""

from dataclasses import dataclass
from typing import Literal

from derivations.instances import Counterexample, Examination, Instance, examine
from derivations.kernel.theorem import KernelTheorem, establishes
from derivations.search import find_proof
from derivations.search.prover import BUDGET
from derivations.terms import Context, Relation

Verdict = Literal["proved", "refuted", "tested", "undecided", "unread"]
MIN_SETTLED = 0.25  # where fewer of the instances can be evaluated, those are the degenerate ones


@dataclass(frozen=True)
class Judgement:
    relation: Relation
    verdict: Verdict
    message: str
    counterexample: Counterexample | None = None
    proof: KernelTheorem | None = None
    witness: Instance | None = None
    tried: int = 0  # the instances on which a tested relation held

    @property
    def conditions(self) -> tuple[Relation, ...]:
        return self.proof.conditions if self.proof else ()


def judge(
    context: Context, relation: Relation, thorough: bool = True, budget: int = BUDGET, held: Examination | None = None
) -> Judgement:
    """Prove or refute a relation. Without `thorough`, a failed search is not followed by a long hunt.

    A proof needs no further instances if the caller has one on which the relation `held`.
    """
    found = held or examine(context, relation, "quick")
    proof = None if found.counterexample else find_proof(context, relation, budget)
    proof = proof if establishes(proof, context, relation) else None
    found = examine(context, relation, "quick") if held and not proof else found
    if not found.counterexample and (not found.witness if proof else thorough):
        found = examine(context, relation, "thorough")
    if found.counterexample and proof:
        return Judgement(relation, "undecided", "the prover and the evaluator disagree: please report this claim")
    if found.counterexample:
        return Judgement(relation, "refuted", "it fails on this instance", found.counterexample)
    if not found.witness:
        why = "no instance was found that satisfies the givens and makes both sides defined"
        return Judgement(relation, "undecided", f"the limit on {found.limit} was reached" if found.limit else why)
    if proof:
        return Judgement(relation, "proved", "it holds for all sizes", None, proof, found.witness)
    if found.settled < MIN_SETTLED:
        return Judgement(relation, "undecided", "no proof was found, and too few instances settle it exactly")
    instances = f"{found.tried} instance{'s' * (found.tried != 1)}" + (f" ({found.sizes})" if found.sizes else "")
    message = f"no proof was found, but it held on {instances}"
    return Judgement(relation, "tested", message, witness=found.witness, tried=found.tried)
