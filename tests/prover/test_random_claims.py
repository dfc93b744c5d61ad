import pytest

from tests.prover.random_claims import FRAGMENTS, survey


@pytest.mark.parametrize("fragment", FRAGMENTS)
def test_no_claim_is_both_provable_and_refutable(fragment):
    count = 300 if fragment == "algebra" else 40
    counts, faults = survey(fragment, count, seed=0)
    assert faults == []
    assert counts["evaluated"] >= count / 8
