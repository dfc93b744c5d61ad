from tests.latex.fuzzing import crashes


def test_a_broken_claim_is_read_or_refused():
    found, read = crashes(3000, seed=0)
    assert found == []
    assert read > 300
