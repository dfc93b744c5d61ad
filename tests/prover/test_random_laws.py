from tests.prover.random_laws import run


def test_no_random_claim_about_laws_is_both_proved_and_refuted():
    tally, clashes = run(60, seed=0)
    assert clashes == []
    assert min(tally["proved"], tally["refuted"]) >= 8
