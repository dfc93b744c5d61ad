"""Finding proofs. Nothing here is trusted: it only chooses which rules of the kernel to apply.

`prover` has the plan. `preparation` walks the goal, and hands each inverse, root, logarithm, determinant and optimum
to the module of that name. `completion` deals with equations, `signs` and `cones` with inequalities, `laws` with laws.
"""

from derivations.search.prover import Proof, find_proof
from derivations.search.results import closed_form, law_of

__all__ = ["Proof", "closed_form", "find_proof", "law_of"]
