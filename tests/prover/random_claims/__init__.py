"""Random claims, true ones and their mutants, to check that none is both provable and refutable."""

from collections import Counter
from functools import partial
from itertools import islice

from derivations.instances import examine
from derivations.latex import to_latex
from derivations.search import find_proof
from tests.prover.random_claims import algebra, conditioning, laws, matrices, sums

FRAGMENTS = {
    "algebra": algebra.claims,
    "densities": partial(laws.claims, templates=laws.OF_DENSITIES),
    "conditioning": partial(conditioning.claims, kinds=["joint", "draws"]),
    "limits": partial(conditioning.claims, kinds=["limits", "limits", "limits", "points"]),
    "indices": sums.claims,
    "laws": partial(laws.claims, templates=laws.OF_LAWS),
    "matrices": matrices.claims,
}


def survey(fragment, count, seed, thorough_every=100):
    """How many claims were refuted, proved, and then evaluated; and those that were both, or that crashed."""
    counts, faults = Counter(), []
    for model, given, context, relation in islice(FRAGMENTS[fragment](seed), count):
        counts["claims"] += 1
        try:
            if not find_proof(context, relation, algebra.BUDGET):
                counts["refuted"] += examine(context, relation, "quick").counterexample is not None
                continue
            counts["proved"] += 1
            found = examine(context, relation, "quick" if counts["proved"] % thorough_every else "thorough")
            counts["evaluated"] += found.tried > 0
            fault = found.counterexample and "proved and refuted"
        except Exception as error:  # a long run goes on
            fault = repr(error)
        if fault:
            faults.append(f"{fault}: {model} | {' ;; '.join(given)} | {to_latex(relation)}")
    return counts, faults
