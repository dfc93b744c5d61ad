"""Rare branches: far tails, extreme units, saturated fits, and the checks that refuse a wrong answer."""

import pkgutil
from fractions import Fraction
from importlib import import_module
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import special, stats

import numeric
from numeric.algorithms import compensated
from numeric.common.tables import Result
from numeric.diagnostics import autocorrelation
from numeric.diagnostics.influence import normal_quantiles
from numeric.shrinkage import homotopy

rng = np.random.default_rng(0)
Z, y = rng.normal(size=(30, 3)), rng.exponential(size=30)
X, weights = np.column_stack([np.ones(30), Z]), rng.integers(0, 4, 30)
fit = numeric.ols(X, y)


@pytest.mark.parametrize(
    ("df", "ratio"), [((1, 1), 3), ((2, 40), 1e-9), ((60, 9), 0.01), ((200, 300), 0.2), ((3, 3), 50)]
)
def test_the_tail_of_a_quadratic_form_keeps_its_digits(df, ratio):
    found = autocorrelation._probability_negative(np.repeat([1 / df[0], -ratio / df[1]], df))
    assert_allclose(found, stats.f.cdf(ratio, *df), rtol=1e-11)


def test_products_keep_thirty_more_bits():
    exact = np.frompyfunc(Fraction, 1, 1)
    A, b = X * [1, 1e9, 1e-9, 3], y[:4] / [1, 1e9, 1e-9, 3]
    cut = compensated.cut(A)
    assert np.abs(sum(map(exact, compensated.times(cut, b))) - exact(A) @ exact(b)).max() < 1e-25
    terms = exact(compensated.transposed_times(cut, y, 1e-17 * y)).sum(axis=0)
    assert np.abs(terms - (exact(y) + exact(1e-17 * y)) @ exact(A) / exact(cut.unit)).max() < 1e-25


@pytest.mark.parametrize("column", [[1, 2, 1], [1, 0, 1], [0, 0, 0], [1, 1, 2]])
def test_only_a_constant_column_is_an_intercept(column):
    assert not numeric.ols(column, y[:3]).intercept
    assert numeric.ols(np.column_stack([column, [-2] * 3]), y[:3]).intercept


def test_centring_costs_a_wide_table_one_dimension_however_far_it_lies_from_zero():
    for scales in 1, [1, 1e3, 1, 1, 1, 1]:
        A = (np.resize(Z, (4, 6)) + 1e9) * scales
        assert len(numeric.pca(A).variance) == 3
    found = numeric.ridge_path(A := np.resize(Z, (4, 6)) * [1, 1, 1e-9, 1e-9, 1e-9, 1e-9], y[:4], [0.5])
    left_out = [
        y[i] - numeric.ridge_path(np.delete(A, i, 0), np.delete(y[:4], i), [0.5]).predict(A[i]) for i in range(4)
    ]
    assert_allclose(found.loo_error, np.mean(np.square(left_out)))


def test_most_cells_may_be_empty():
    a, b = np.arange(30) % 5, np.arange(30) % 5 + np.arange(30) % 2
    assert "20 of the cells are empty" in numeric.twoway(y, a, b).notes


def test_results_cannot_be_changed_and_print_as_tables():
    modules = [import_module(module.name) for module in pkgutil.walk_packages(numeric.__path__, "numeric.")]
    classes = [
        cls for m in modules for cls in vars(m).values() if isinstance(cls, type) and cls.__module__ == m.__name__
    ]
    records = [cls for cls in classes if "__dataclass_params__" in vars(cls)]
    assert len(records) > 30 and all(record.__dataclass_params__.frozen for record in records)
    assert all(record.__repr__ is Result.__repr__ for record in records if issubclass(record, Result))


@pytest.mark.parametrize(
    ("weights", "chance"), [([0.1, 2], 0), ([0, 2], 0), ([0, 0], 0), ([-0.1, 0], 1), ([-0.2, -0.1], 1)]
)
def test_a_quadratic_form_of_one_sign(weights, chance):
    assert autocorrelation._probability_negative(np.array(weights)) == chance


@pytest.mark.parametrize(("n", "shift"), [(9, 3 / 8), (10, 3 / 8), (11, 1 / 2)])
def test_plotting_positions_are_those_of_r(n, shift):
    assert_allclose(special.ndtr(normal_quantiles(n)), (np.arange(1, n + 1) - shift) / (n + 1 - 2 * shift))


@pytest.mark.parametrize("n", [4, 30])
def test_a_leverage_of_one_is_always_high(n):
    found = numeric.influence(numeric.ols(np.vander(np.arange(n) == 0, 2), y[:n]))
    assert np.flatnonzero(found.high_leverage).tolist() == [0]


def test_a_saturated_fit_has_no_residuals_at_all():
    found = numeric.ols(X[:4], y[:4])
    assert not found.residuals.any() and found.loglik == np.inf


@pytest.mark.parametrize("seed", range(4))
def test_adjusted_r2_chooses_its_highest(seed):
    A = np.random.default_rng(seed).normal(size=(30, 5))
    found = numeric.best_subsets(A, A[:, 0] + y)
    assert found.best("adj_r2").columns == found.columns[found.adj_r2.argmax()]
    assert (np.diff(numeric.stepwise(A, A[:, 0] + y, criterion="adj_r2").steps["adj_r2"]) > 0).all()


@pytest.mark.parametrize("lost", [[], [4], [4, 9], [4, 9, 10]])
@pytest.mark.parametrize("method", ["ML", "REML"])
def test_rho_is_the_top_of_the_likelihood_whatever_the_gaps(lost, method):
    series = np.where(np.isin(np.arange(30), lost), np.nan, np.convolve(y, [1, 1], "same"))
    rho = numeric.gls_ar1(X, series, method=method).rho
    below, above = (numeric.gls_ar1(X, series, rho + step, method=method).loglik for step in (-1e-4, 1e-4))
    assert below == pytest.approx(above, abs=1e-9)


def test_results_carry_the_names_and_counts_of_their_inputs():
    a, b = (pd.Series(np.arange(30) % k, name=name) for k, name in ((2, "soil"), (3, "dose")))
    assert numeric.twoway(y, a, b).terms[:3] == ("soil", "dose", "soil:dose")
    assert numeric.twoway(y, b, a).terms[0] == "dose"
    assert numeric.twoway(y, a, b.rename("soil")).terms[:2] == ("a", "b")
    assert list(numeric.predict(fit, pd.DataFrame(X[:2], index=["p", "q"])).labels) == ["p", "q"]
    assert list(numeric.predict(fit, pd.Series(X[0])).labels) == [0]
    first, second = [1, 2, np.nan, np.nan, np.nan], [3, 5, np.nan]
    assert numeric.permutation_test(first, second).missing == 4
    assert "4 rows with missing values left out" in numeric.t_test(first, second).notes


@pytest.mark.parametrize("index", [None, range(30)])
def test_the_first_infinite_cell_is_named(index):
    A = X.copy()
    A[[3, 7], [1, 2]] = np.inf
    with pytest.raises(numeric.DataError, match="column x1 is infinite in row 3"):
        numeric.ols(A, y if index is None else pd.Series(y, index))


@pytest.mark.parametrize(("family", "outcome"), [("logit", 0), ("logit", 1), ("poisson", 0)])
def test_one_outcome_throughout_is_separation(family, outcome):
    with pytest.raises(numeric.SeparationError, match=f"every y is {outcome},") as caught:
        numeric.glm(X, np.full(30, outcome), family)
    assert caught.value.columns == ()


def test_with_one_row_to_test_the_best_value_is_also_the_simplest_within_reach():
    found = numeric.tune_ridge(Z, y, [1, 10, 100], test=0.01, rng=0)
    assert np.isnan(found.se).all() and found.best_1se == found.best


@pytest.mark.parametrize("unit", [1e-12, 1e12])
def test_variance_components_do_not_depend_on_the_unit_of_the_weights(unit):
    factors, response = {"a": np.arange(30) % 3, "b": np.arange(30) // 6}, y + np.arange(30) % 3 + np.arange(30) // 6
    plain, scaled = (numeric.reml(numeric.wls(X, response, w * (1 + weights)), factors).variances for w in (1, unit))
    assert_allclose(scaled / [1, 1, unit], plain, rtol=1e-6)


def test_reml_does_not_pass_off_a_point_short_of_the_top(monkeypatch):
    def short(function, start):
        return SimpleNamespace(x=start + 0.01)

    monkeypatch.setattr("scipy.optimize.root", short)
    with pytest.raises(numeric.ConvergenceError):
        numeric.reml(numeric.ols(X, y + np.arange(30) % 3), {"a": np.arange(30) % 3})


@pytest.mark.parametrize("ridge", [0, 2])
@pytest.mark.parametrize("unit", [1e-3, 1e3])
def test_the_lasso_refuses_coefficients_that_are_not_optimal(ridge, unit):
    A, response = Z - Z.mean(axis=0), unit * (y - y.mean())
    path, active = numeric.elastic_net_path(A, response, ridge=ridge), homotopy._ActiveSet(A, response, ridge)
    for lam, slopes in zip(path.lams[:-1], path.slopes, strict=False):
        active.check(lam * (1 + 1e-7), slopes)
        with pytest.raises(numeric.ConvergenceError):
            active.check(lam * (1 - 1e-3), slopes)
