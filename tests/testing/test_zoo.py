"""The kit catches every faulty estimator and no sound one. benchmarks/estimator_kit.py repeats this on more seeds."""

import pytest

from derivations.testing import LawFailure, check_estimator, shrinking
from tests.testing.faulty_estimators import FAULTY
from tests.testing.sound_estimators import SOUND


@pytest.mark.parametrize(("like", "name"), [(like, name) for like in FAULTY for name in FAULTY[like]])
def test_a_faulty_estimator_is_caught(like, name, monkeypatch):
    monkeypatch.setattr(shrinking, "BUDGET", 0)
    with pytest.raises(LawFailure) as caught:
        check_estimator(FAULTY[like][name], like)
    # A slip in the zoo that made an estimator crash would otherwise count as a catch.
    assert ("raised" in str(caught.value)) == name.startswith("refuses")


# Each seed needs its exact answers worked out, so the kinds where that is slow get fewer.
SEEDS = {"ols": 3, "wls": 2, "gls": 1, "ridge": 1, "lasso": 3, "logistic": 3}


@pytest.mark.parametrize(
    ("like", "name", "seed"), [(like, name, k % SEEDS[like]) for like in SOUND for k, name in enumerate(SOUND[like])]
)
def test_a_sound_estimator_raises_no_alarm(like, name, seed):
    assert "exact_coefficients" in check_estimator(SOUND[like][name], like, seed=seed).held
