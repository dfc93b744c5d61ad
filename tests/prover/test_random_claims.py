import pytest

from tests.prover.random_claims import FRAGMENTS, survey

# The fragment, the seed and the count; then how many must at least be evaluated after their proof, and be refuted
RUNS = [
    ("algebra", 0, 400, 100, 100),
    ("algebra", 1, 400, 100, 100),
    ("densities", 0, 40, 10, 6),
    ("conditioning", 0, 40, 11, 6),
    ("limits", 0, 40, 11, 4),
    ("indices", 0, 40, 12, 6),
    ("laws", 0, 60, 10, 8),
    ("matrices", 0, 40, 10, 6),
]


@pytest.mark.parametrize(("fragment", "seed", "count", "evaluated", "refuted"), RUNS)
def test_no_claim_is_both_provable_and_refutable(fragment, seed, count, evaluated, refuted):
    counts, faults = survey(fragment, count, seed, thorough_every=1 if fragment == "indices" else 10)
    assert faults == []
    assert counts["evaluated"] >= evaluated
    assert counts["refuted"] >= refuted


def test_every_fragment_is_run():
    assert {run[0] for run in RUNS} == set(FRAGMENTS)
