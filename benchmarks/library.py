"""The whole library: proving every claim and line afresh, and replaying their stored proofs with no search."""

import json
from time import process_time

from benchmarks.timing import duration, print_table
from derivations.instances import check_witness
from derivations.kernel.theorem import check
from derivations.library import theorems


def main() -> None:
    start = process_time()
    judged = [(theorem.statement.context, j) for theorem in theorems().values() for j in theorem.judgements]
    proving = process_time() - start

    proofs = [(c, j.relation, json.dumps(j.proof.to_json()), j.witness) for c, j in judged if j.proof and j.witness]
    start = process_time()
    for context, relation, proof, witness in proofs:
        check(context, relation, json.loads(proof))
        if not check_witness(context, relation, witness):
            raise AssertionError(f"the witness of {relation} was rejected")
    replaying = process_time() - start

    print_table(
        ("job", "theorems", "claims and lines", "processor time"),
        [
            ("read, search, check and test on instances", len(theorems()), len(judged), duration(proving)),
            ("replay the proofs and their witnesses", len(theorems()), len(proofs), duration(replaying)),
        ],
    )
