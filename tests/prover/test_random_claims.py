import pytest

from tests.prover import random_chance
from tests.prover.random_claims import survey


@pytest.mark.parametrize("seed", [0, 1])
def test_no_claim_is_both_provable_and_refutable(seed):
    counts, conflicts = survey(400, seed)
    assert conflicts == []
    assert counts["proved, with a witness"] > 50


def test_no_claim_on_conditional_means_or_limits_is_both():
    counts, conflicts = survey(60, 0, random_chance.claims)
    assert conflicts == []
    assert counts["proved, and evaluated"] > 15
