"""The bootstrap against refits and SciPy, and the null law of the permutation test."""

import numpy as np
import pytest
from scipy import stats

import numeric
from numeric.resampling import bootstrap as resampling


@pytest.fixture
def sample():
    rng = np.random.default_rng(0)
    x = rng.exponential(size=40)
    return np.column_stack([np.ones(40), x]), x * rng.exponential(size=40)


@pytest.mark.parametrize("most_products", [0, resampling._MOST_PRODUCTS])
def test_each_draw_of_pairs_is_a_refit(sample, most_products, monkeypatch):
    monkeypatch.setattr(resampling, "_MOST_PRODUCTS", most_products)
    (X, y), w = sample, np.arange(40.0)
    indices = np.random.default_rng(1).integers(39, size=(20, 39))
    refits = [numeric.wls(X[rows], y[rows], w[rows]).coef for rows in indices + 1]
    np.testing.assert_allclose(numeric.bootstrap(numeric.wls(X, y, w), indices=indices).coef, refits, rtol=1e-10)


@pytest.mark.parametrize("kind", ["percentile", "basic", "bca"])
def test_intervals_are_those_of_scipy(sample, kind):
    X, y = sample
    found = numeric.bootstrap(numeric.ols(X, y), draws=500, rng=0)
    want = stats.bootstrap(
        (np.arange(40),),
        lambda rows: numeric.ols(X[rows], y[rows]).coef,
        n_resamples=0,
        confidence_level=0.9,
        method=kind,
        bootstrap_result=type("Draws", (), {"bootstrap_distribution": found.coef.T}),
    )
    np.testing.assert_allclose(found.confint(0.9, kind).T, want.confidence_interval, rtol=1e-9)


def test_the_residual_bootstrap_tends_to_its_limit(sample):
    fit = numeric.ols(*sample)
    found = numeric.bootstrap(fit, "residual", 20_000, rng=0)
    np.testing.assert_allclose(found.se, fit.se * np.sqrt(fit.df_resid / fit.n), rtol=0.02)
    assert (np.abs(found.bias) < 0.03 * fit.se).all()


def test_a_seed_repeats_the_draws(sample):
    first, again, other = (numeric.bootstrap(numeric.ols(*sample), draws=9, rng=seed).coef for seed in (1, 1, 2))
    assert np.array_equal(first, again) and not np.array_equal(first, other)


def test_a_draw_that_misses_a_rare_level_counts_only_for_what_it_determines(sample):
    X, y = sample
    found = numeric.bootstrap(numeric.ols(np.column_stack([X, np.arange(40) == 3]), y), draws=200, rng=0)
    assert found.determined[:, :2].all() and 0.5 < found.determined[:, 2].mean() < 0.75
    assert np.isfinite(found.confint()).all() and "do not determine" in repr(found)


@pytest.mark.parametrize("draws", [None, 99])
def test_the_null_p_value_is_valid_and_near_uniform(draws):
    rng = np.random.default_rng(0)
    samples = rng.exponential(size=(1000, 11))
    p = np.array([numeric.permutation_test(y[:7], y[7:], draws=draws, rng=rng).p_value for y in samples])
    assert p.min() > 0 and (p <= 0.05).mean() < 0.07
    assert stats.kstest(p, "uniform").statistic < 0.05


def test_random_splits_approach_the_exact_test():
    first, second = [0.1, 0.2, 0.3, 0.7, 0.9, 1.1, 0.4], [0.3, 0.0, 0.1, 0.5]
    for alternative in "less", "greater", "two-sided":
        exact = numeric.permutation_test(first, second, alternative=alternative)
        drawn = numeric.permutation_test(first, second, alternative=alternative, draws=40_000, rng=0)
        assert exact.exact and drawn.p_value == pytest.approx(exact.p_value, abs=0.008)
