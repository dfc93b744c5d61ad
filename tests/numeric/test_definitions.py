"""The shortcuts give what the slow definitions give."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import linalg, special, stats

import numeric
from numeric.algorithms import compensated, qr
from numeric.algorithms.maximisation import highest
from numeric.common.inputs import prepare

rng = np.random.default_rng(0)
Z, y = rng.normal(size=(30, 3)), rng.exponential(size=30)
X, weights = np.column_stack([np.ones(30), Z]), rng.integers(0, 4, 30)
fit = numeric.ols(X, y)


def mean_and_se(squares):
    return squares.mean(axis=0), squares.std(axis=0, ddof=1) / np.sqrt(len(squares))


def test_tuning_by_rows_has_the_standard_error_of_a_mean():
    lams, (train, test) = [0.5, 20], numeric.train_test_split(30, 0.4, 1)
    left_out = [
        y[i] - numeric.ridge_path(np.delete(Z, i, 0), np.delete(y, i), lams).predict(Z[i])[0] for i in range(30)
    ]
    held_out = y[test, None] - numeric.ridge_path(Z[train], y[train], lams).predict(Z[test])
    for options, errors in ({}, np.array(left_out)), ({"test": 0.4, "rng": 1}, held_out):
        found = numeric.tune_ridge(Z, y, lams, **options)
        assert_allclose([found.error, found.se], mean_and_se(errors**2))
        assert_allclose(found.predict(Z), X @ found.coef)


def test_validation_has_the_standard_error_of_its_rows_or_folds():
    held, folded = numeric.cross_validate(fit, test=0.4, rng=1), numeric.cross_validate(fit, np.arange(30) // 6)
    assert_allclose([held.mse, held.se], mean_and_se(held.errors**2))
    assert_allclose([folded.mse, folded.se], mean_and_se((folded.errors**2).reshape(5, 6).mean(axis=1)))


@pytest.mark.parametrize(("share", "size"), [(0.01, 1), (0.26, 3), (0.99, 9)])
def test_a_split_leaves_neither_part_empty(share, size):
    assert [len(part) for part in numeric.train_test_split(10, share)] == [10 - size, size]


@pytest.mark.parametrize(("columns", "least"), [(3, 1e-4), (30, 1e-2), (31, 1e-2)])
def test_the_lasso_is_tuned_down_from_the_least_penalty_that_leaves_no_slope(columns, least):
    found = numeric.tune_lasso(np.random.default_rng(0).normal(size=(30, columns)), y, folds=2, rng=0)
    assert_allclose(found.values, found.path.lam_max * np.geomspace(1, least, 100))
    assert found.path.nonzero[0] == 0 < found.path.nonzero[1]


@pytest.mark.parametrize("n", [6, 30, 2049, 4200])
def test_the_approximate_durbin_watson_law_has_the_exact_mean_and_variance(n):
    """Polynomials in a cosine span eigenvectors of the differences, which leaves the other eigenvalues."""
    angles = np.pi * (np.arange(n) + 0.5) / n
    found = numeric.ols(np.vander(np.cos(angles), 3), np.random.default_rng(n).normal(size=n))
    left = 2 - 2 * np.cos(np.pi * np.arange(3, n) / n)
    below, above = (numeric.durbin_watson(found, side, exact=False) for side in ("greater", "less"))
    mean, variance = left.mean() / 4, 2 * left.var() / (n - 1) / 16
    law = stats.beta(*np.array([mean, 1 - mean]) * (mean * (1 - mean) / variance - 1))
    assert_allclose([below.p_value, above.p_value], [law.cdf(below.statistic / 4), law.sf(below.statistic / 4)])


def test_the_exact_durbin_watson_law_with_two_degrees_of_freedom_is_an_arcsine():
    for sample in y[:12].reshape(4, 3):
        test = numeric.durbin_watson(numeric.ols(np.ones(3), sample))
        assert_allclose(test.p_value, stats.arcsine.cdf(test.statistic, 1, 2), rtol=1e-11)


def test_the_default_lags_and_band_are_those_of_r():
    assert [len(numeric.acf(y[:n]).acf) - 1 for n in (5, 30)] == [4, 14]
    assert_allclose(numeric.acf(y).band, stats.norm.isf(0.025) / np.sqrt(30))


@pytest.mark.parametrize(("family", "mean"), [("logit", special.expit), ("probit", special.ndtr), ("poisson", np.exp)])
def test_a_glm_predicts_its_mean_and_counts_weights_as_copies(family, mean):
    outcome, offset = y > 0.7, Z[:, 0] ** 2 / 3
    found = numeric.glm(X, outcome, family, weights=weights, offset=np.where(weights, offset, 1e4))
    copies = numeric.glm(X.repeat(weights, 0), outcome.repeat(weights), family, offset=offset.repeat(weights))
    assert_allclose([found.coef, found.se], [copies.coef, copies.se])
    assert_allclose([found.deviance, found.null_deviance], [copies.deviance, copies.null_deviance])
    assert_allclose(found.predict(X, offset), mean(X @ found.coef + offset))
    assert_allclose(numeric.glm(X, outcome, family).predict(X), numeric.glm(X, outcome, family).fitted)
    assert_allclose(
        found.pearson_residuals @ found.pearson_residuals, copies.pearson_residuals @ copies.pearson_residuals
    )
    assert_allclose(found.loglik, copies.loglik)


def test_newton_shortens_a_step_that_overshoots():
    A = np.vander([0, 1, 2, 3, 4, 5], 2)
    found = numeric.glm(A, [1, 0, 1, 0, 0, 1], offset=[-9, 0, 9, -9, 0, 30])
    assert_allclose(found.residuals @ A, 0, atol=1e-12)


def test_replicates_are_the_distinct_rows():
    levels = np.random.default_rng(0).integers(3, size=(30, 3))
    found = numeric.lack_of_fit(numeric.ols(levels * [1e-9, 1, 1e9] * (1 + 1e-15 * Z), y))
    cells = numeric.oneway(y, levels @ [9, 3, 1])
    assert_allclose([found.df_resid[1], found.rss[1]], [cells.df[1], cells.ss[1]])


def test_an_interaction_enters_after_its_parts_and_leaves_before_them():
    A, terms = np.column_stack([Z[:, :2], Z[:, 0] * Z[:, 1]]), {"a:b": [2], "a": [0], "b": [1]}
    response = A @ [3, 2, 4] + y
    assert numeric.stepwise(A, response, terms=terms).moves[-1] == "+ a:b"
    assert numeric.stepwise(A, A[:, 2] + y / 9, "backward", terms=terms).terms == ("a:b", "a", "b")
    assert numeric.stepwise(A, A[:, 0] + y / 9, "backward", "bic", terms=terms).moves == ("- a:b", "- b")
    chosen = numeric.stepwise(Z, Z[:, 2] + y / 9, criterion="bic")
    assert chosen.names == ("(Intercept)", "x2")
    assert_allclose(chosen.predict(Z), X[:, [0, 3]] @ chosen.coef)


@pytest.mark.parametrize("largest", [1, 2, 3, 4])
def test_the_best_subsets_of_aliased_columns(largest):
    A = np.column_stack([Z, Z[:, 0] + Z[:, 1], Z[:, 0] - Z[:, 2], Z.sum(axis=1), Z[:, 0] ** 2])
    for response in (A + y[:, None] / 3).T:
        found = numeric.best_subsets(A, response, largest)
        fits = [[A[:, chosen] for chosen in combinations(range(7), size + 1)] for size in range(largest)]
        least = [min(numeric.ols(np.c_[np.ones(30), B], response).rss for B in same) for same in fits]
        assert_allclose(found.rss, least)


@pytest.mark.parametrize("shape", [(3, 6), (30, 3)])
@pytest.mark.parametrize("scale", [1, 1e4])
def test_components_are_those_of_the_svd(shape, scale):
    A = np.resize(Z, shape) * np.r_[scale, np.ones(shape[1] - 1)]
    d = linalg.svdvals(A - A.mean(axis=0))[: shape[0] - 1]
    found = numeric.pca(A)
    assert_allclose(found.sdev, d / np.sqrt(shape[0] - 1))
    assert_allclose(found.transform(A), found.scores, atol=1e-9)


def test_constant_columns_leave_the_mean():
    assert_allclose(numeric.ridge_path(np.ones((30, 2)), y).coef, [[y.mean(), 0, 0]])


@pytest.mark.parametrize("gap", [1, 0.1, 1e-5])
def test_the_quick_triangle_is_the_triangle_of_qr(gap):
    A = np.random.default_rng(0).normal(size=(4000, 5)) @ (np.eye(5) * gap + 1)
    R = qr.quick_triangle(prepare(A[:, :-1], A[:, -1]))
    assert_allclose(np.abs(R), np.abs(np.linalg.qr(A, mode="r")), rtol=1e-8)


@pytest.mark.parametrize("scale", [1e-150, 1e150])
def test_the_unit_of_x_does_not_matter(scale):
    found = numeric.ols(X * scale, y)
    assert_allclose([found.coef * scale, found.se * scale], [fit.coef, fit.se], rtol=1e-12)
    assert_allclose(numeric.glm(X * scale, y > 0.7).coef * scale, numeric.glm(X, y > 0.7).coef)


def test_the_error_of_a_sum_is_recovered():
    assert compensated.two_sum(np.array(1e-20), np.array(1.0)) == (1, 1e-20)


def test_the_top_is_found_to_more_than_half_the_digits():
    grid = np.linspace(0.1, 9, 12)
    assert highest(lambda x: 3 * np.log(x) - x, grid) == pytest.approx(3, abs=5e-9)
    assert highest(lambda x: 9 + np.cos((x - 2) / 2), grid) == pytest.approx(2, abs=5e-10)
    assert highest(lambda x: 1e3 - (x - 2) ** 2, grid) == pytest.approx(2, abs=2e-9)
    assert highest(np.log, grid) is None and highest(np.negative, grid) is None


def test_box_cox_reports_its_profile_round_the_interval():
    found = numeric.boxcox(fit, level=0.9)
    assert_allclose(numeric.boxcox(fit, found.interval).loglik, found.max_loglik - stats.chi2.ppf(0.9, 1) / 2)
    assert (found.lambdas[0], found.lambdas[-1], len(found.lambdas)) == (-2, 2, 104)
    narrow = numeric.boxcox(numeric.ols(X, 20 + y))
    lower, upper = narrow.interval
    assert_allclose(narrow.lambdas[[0, -1]], [2 * lower - upper, max(2, 2 * upper - lower)])


def test_deleting_a_row_changes_the_fit_as_influence_says():
    found, others = numeric.influence(fit), [numeric.ols(np.delete(X, i, 0), np.delete(y, i)) for i in range(30)]
    assert_allclose(found.covratio, [linalg.det(other.cov) / linalg.det(fit.cov) for other in others])
    assert (found.outlying == (np.abs(found.standardized) > 2)).all()
    assert (found.influential == (found.cooks_distance > 4 / 26)).all()


def test_the_condition_number_is_that_of_the_correlations():
    assert_allclose(numeric.vif(fit).condition_number ** 2, np.linalg.cond(np.corrcoef(Z.T)))


def test_a_row_is_estimable_if_it_keeps_the_relation_in_any_unit():
    for unit in 1e-12, 1e12:
        found = numeric.ols(np.column_stack([X, unit * X[:, 1]]), y)
        rows = [[1, 2, 0, 0, unit * value] for value in (2, 2 + 1e-12, 2 + 1e-6, 2 - 1e-6)]
        assert numeric.predict(found, rows).estimable.tolist() == [True, True, False, False]


def test_every_kind_of_input_gives_one_fit():
    gap = np.arange(30) == 4
    want = numeric.ols(X[~gap], y[~gap])
    for response in (
        np.ma.array(y, mask=gap),
        pd.Series(y, dtype="Float64").mask(gap),
        pd.DataFrame(y).mask(gap[:, None]),
    ):
        found = numeric.ols(X.tolist(), response)
        assert_allclose(found.coef, want.coef)
        assert list(found.labels) == list(found.rows) == np.flatnonzero(~gap).tolist()
    named = numeric.ols(pd.DataFrame(X, columns=list("abcd")), y)
    assert_allclose(numeric.predict(named, pd.Series(X[0, ::-1], list("dcba"))).fit, fit.fitted[:1])


def test_ties_in_a_permutation_test_survive_rounding():
    first, second = np.array([1, 2, 3, 7]), np.array([3, 0, 1, 5, 2])
    for side in "less", "greater", "two-sided":
        whole = numeric.permutation_test(first, second, alternative=side).p_value
        for unit, origin in (0.1, 0), (0.1, 1e6), (1e-20, 0), (1e20, 0):
            moved = numeric.permutation_test(origin + unit * first, origin + unit * second, alternative=side)
            assert moved.p_value == whole
        assert numeric.permutation_test([0, 0], [0, 0], alternative=side).p_value == 1


def test_an_aliased_column_is_determined_by_no_draw():
    A = np.column_stack([X[:, :2], X[:, 1], np.arange(30) == 3])
    found = numeric.bootstrap(numeric.ols(A, y), indices=[np.arange(30), np.arange(30) // 2 * 2])
    assert found.determined.tolist() == [[True, True, False, True], [True, True, False, False]]
    assert_allclose(found.coef[1, :2], numeric.ols(X[::2, :2], y[::2]).coef)
