"""Finding proofs. Nothing here is trusted: it only chooses which rules of the kernel to apply.

`prover` has the plan. `preparation` walks the goal, and hands each inverse, root, logarithm, determinant and optimum
to the module of that name. `completion` deals with equations, and `laws` with laws. For inequalities `squares` tries
the ways in `scalar_signs`, `matrix_signs` and `cones`, and `inequality_lemmas` adds to what they know.
`tactics/` has the rest.
"""

from derivations.kernel.theorem import KernelTheorem as Proof
from derivations.search.closed_forms import closed_form, law_of
from derivations.search.prover import find_proof

__all__ = ["Proof", "closed_form", "find_proof", "law_of"]
