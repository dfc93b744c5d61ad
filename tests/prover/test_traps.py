"""The prover alone, without the evaluator to protect it, proves no false claim."""

from derivations.latex import ReadError, read_claim
from derivations.search import find_proof
from tests.prover.corpus import claims, each


def readable(claim):
    try:
        return read_claim(claim["claim"], claim["model"], claim["given"])
    except ReadError:
        return None


@each([claim for claim in claims("textbook", "traps", holds=[False]) if readable(claim)])
def test_no_proof_is_found(claim):
    reading = readable(claim)
    assert not all(find_proof(reading.context, relation, 40_000) for relation in reading.relations)
