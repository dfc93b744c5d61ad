"""Best subsets against brute force, stepwise selection, validation, and inference after selection."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import numeric
from numeric.selection import branch_and_bound
from tests.numeric.test_penalties import DESIGNS, gaussian


def sse(X, y, columns):
    return numeric.ols(np.column_stack([np.ones(len(y)), X[:, list(columns)]]), y).rss


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize("seed", [1, 2])
def test_best_subsets_agree_with_brute_force(design, seed):
    X, y = design(np.random.default_rng(seed))
    X = np.column_stack([X[:, :4], X[:, 4:][:, -4:]])
    found = numeric.best_subsets(X, y)
    for size, columns in enumerate(found.columns, 1):
        least = min(sse(X, y, others) for others in combinations(range(X.shape[1]), size))
        assert len(columns) == size
        assert [found.rss[size - 1], sse(X, y, columns)] == pytest.approx([least] * 2, rel=1e-9, abs=1e-20)
    np.testing.assert_allclose(((y[:, None] - found.predict(X)) ** 2).sum(axis=0), found.rss, atol=1e-15)


def test_thirty_columns_need_a_sliver_of_the_subsets(monkeypatch):
    monkeypatch.setattr(branch_and_bound, "MOST_NODES", 2**30 // 2000)
    rng = np.random.default_rng(0)
    X = rng.normal(size=(100, 30))
    X[:, 1] = X[:, 0] + X[:, 1] / 50  # a pair that matters only together, which forward selection misses
    y = 50 * (X[:, 1] - X[:, 0]) + rng.normal(size=100) / 2
    found = numeric.best_subsets(X, y)
    assert found.columns[1] == (0, 1) and len(found.columns) == 30
    assert numeric.best_subsets(X, y, max_size=3).columns == found.columns[:3]
    assert found.best("bic").bic == pytest.approx(found.bic.min())


def test_a_search_that_is_too_large_is_refused(monkeypatch):
    monkeypatch.setattr(branch_and_bound, "MOST_NODES", 5)
    with pytest.raises(numeric.DataError, match="gave up"):
        numeric.best_subsets(*gaussian(np.random.default_rng(0)))


def test_hierarchical_selection_stops_at_the_first_power_that_does_not_help():
    x = np.linspace(-1, 1, 41)
    powers = pd.DataFrame({f"x^{k}": x**k for k in range(1, 6)})
    y = x + x**2 + 0.2 * x**4 + 0.01 * (-1) ** np.arange(41)
    assert numeric.stepwise(powers, y, "hierarchical").terms == ("x^1", "x^2")
    assert numeric.stepwise(powers, y, "forward").terms == ("x^1", "x^2", "x^4")


def test_a_chosen_model_has_no_p_values():
    X, y = gaussian(np.random.default_rng(0))
    for chosen in numeric.stepwise(X, y), numeric.best_subsets(X, y).best():
        assert not hasattr(chosen, "p_value") and not hasattr(chosen, "se")
        assert "split_inference" in repr(chosen)


def test_p_values_after_selection_are_valid_only_by_splitting():
    rng, naive, split = np.random.default_rng(0), [], []
    for _ in range(200):
        X, y = rng.normal(size=(40, 10)), rng.normal(size=40)
        best = numeric.best_subsets(X, y, 1).columns[0]
        naive.append(numeric.ols(np.column_stack([np.ones(40), X[:, best]]), y).p_value[1])
        found = numeric.split_inference(X, y, lambda X, y: numeric.best_subsets(X, y, 1).columns[0], rng=rng)
        split.append(found.p_value[1])
    assert np.mean(np.less(naive, 0.05)) > 0.3
    assert 0.015 < np.mean(np.less(split, 0.05)) < 0.09


@pytest.mark.parametrize("select", [numeric.stepwise, lambda X, y: numeric.tune_lasso(X, y, rng=0), lambda X, y: ["a"]])
def test_split_inference_fits_only_the_rows_held_out(select):
    X, y = gaussian(np.random.default_rng(0), 60, 4)
    X[0, 0] = np.nan
    found = numeric.split_inference(pd.DataFrame(X, columns=list("abcd")), y, select, rng=0)
    rows = found.inference_rows
    assert sorted([*rows, *found.selection_rows]) == list(range(1, 60)) and "a" in found.names
    fit = numeric.ols(np.column_stack([np.ones(len(rows)), X[np.ix_(rows, found.columns)]]), y[rows])
    np.testing.assert_allclose([found.coef, found.se], [fit.coef, fit.se])


def test_a_test_set_is_predicted_from_the_other_rows():
    X, y = gaussian(np.random.default_rng(0))
    train, test = numeric.train_test_split(len(y), 0.3, rng=1)
    found = numeric.cross_validate(numeric.ols(X, y), test=0.3, rng=1)
    assert len(test) == 9 and list(found.rows) == list(test)
    np.testing.assert_allclose(found.errors, y[test] - X[test] @ numeric.ols(X[train], y[train]).coef)


def test_a_prediction_that_the_training_rows_do_not_determine_is_not_made_up():
    X, y = gaussian(np.random.default_rng(0))
    fit = numeric.ols(np.column_stack([X, np.arange(len(y)) == 4]), y)
    for found in numeric.loocv(fit), numeric.cross_validate(fit, 5, rng=0):
        assert list(np.flatnonzero(np.isnan(found.errors))) == [4]
        assert "do not determine 1 of" in repr(found)
