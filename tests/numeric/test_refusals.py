"""What cannot be answered gives an error that names the cause, never numbers."""

import numpy as np
import pandas as pd
import pytest

import numeric

x = np.arange(12.0)
X, y = np.column_stack([np.ones(12), x]), np.exp(np.sin(x))
hit, groups = 1.0 * (x % 3 == 0), x % 3
fit = numeric.ols(X, y)

REFUSED = {
    "11 entries, but 12": lambda: numeric.ols(X, y[1:]),
    "numbers only": lambda: numeric.ols(pd.DataFrame({"x": x, "town": "a"}), y),
    "not dates": lambda: numeric.ols(pd.DataFrame({"day": pd.date_range("2000", periods=12)}), y),
    "column x1 is infinite in row 3": lambda: numeric.ols(np.where(X == 3, np.inf, X), y),
    "every row has a missing value": lambda: numeric.ols(X, y * np.nan),
    "no rows": lambda: numeric.ols(X[:0], y[:0]),
    "row labels of the inputs differ": lambda: numeric.ols(pd.DataFrame(X), pd.Series(y)[::-1]),
    "weights cannot be negative": lambda: numeric.wls(X, y, x - 1),
    "every weight is 0": lambda: numeric.wls(X, y, 0 * x),
    "y must be 0 or 1": lambda: numeric.glm(X, y),
    "counts cannot be negative": lambda: numeric.glm(X, -y, "poisson"),
    "family must be one of": lambda: numeric.glm(X, hit, "gamma"),
    "did not converge in 1 steps": lambda: numeric.glm(X, hit, max_iterations=1),
    "V must be symmetric": lambda: numeric.gls(X, y, np.tri(12)),
    "V must be positive definite": lambda: numeric.gls(X, y, np.ones((12, 12))),
    "rho must be a number between -1 and 1": lambda: numeric.gls_ar1(X, y, 1),
    "influence takes the result of ols.*whitened": lambda: numeric.influence(numeric.gls_ar1(X, y, 0.5)),
    "durbin_watson takes the result of ols or wls": lambda: numeric.durbin_watson(numeric.glm(X, hit)),
    "scree_plot takes the result of pca": lambda: numeric.scree_plot(fit),
    "level must be a number between 0 and 1, not 95": lambda: fit.confint(95),
    "new rows have 3 columns": lambda: numeric.predict(fit, np.ones((2, 3))),
    "linearly dependent": lambda: numeric.linear_hypothesis(fit, [[0, 1], [0, 2]]),
    "not nested": lambda: numeric.nested_f(numeric.ols(x**2, y), fit),
    "no pure error": lambda: numeric.lack_of_fit(fit),
    "terms must map": lambda: numeric.anova(fit, {"slope": "x1"}),
    "there is no column 'z'": lambda: numeric.stepwise(X, y, terms={"z": ["z"]}),
    "only one term": lambda: numeric.anova(fit, {"a": [1], "b": [1]}),
    "two levels": lambda: numeric.oneway(y, 0 * x),
    "same number of rows in every cell": lambda: numeric.random_twoway(y, groups, x > 3),
    "every y to be positive": lambda: numeric.boxcox(numeric.ols(X, y - 1)),
    "lags must be a whole number from 1 to 11": lambda: numeric.acf(fit, 2.5),
    "do not vary": lambda: numeric.t_test([1, 1], [1, 1]),
    "exactly two of": lambda: numeric.power_t(n=10),
    "sd must be a finite number above 0": lambda: numeric.power_t(10, 1, sd=0),
    "lams must be finite and not negative": lambda: numeric.ridge_path(X, y, [-1]),
    "too large to square": lambda: numeric.lasso_path(X * 1e200, y),
    "components must be whole numbers from 0 to 1": lambda: numeric.pcr(X, y, 2),
    "at most 62 columns": lambda: numeric.best_subsets(np.eye(63), np.arange(63)),
    "folds must be a whole number from 2 to 12": lambda: numeric.cross_validate(fit, 13),
    "draws must be a whole number": lambda: numeric.bootstrap(fit, draws=0),
    "rng must be": lambda: numeric.bootstrap(fit, rng=-1),
    "more than 50,000,000 splits": lambda: numeric.permutation_test(range(30), range(30), exact=True),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_the_error_names_the_cause(cause):
    with pytest.raises(numeric.DataError, match=cause):
        REFUSED[cause]()


@pytest.mark.parametrize("family", ["logit", "probit"])
@pytest.mark.parametrize("scale", [1, 1e-8, 1e8])
def test_separation_names_its_columns(family, scale):
    tied = np.where(x == 6, 5, x)
    for design, columns in [(x, ("x1",)), (tied, ("x1",)), (np.column_stack([x + 9 * y, y]), ("x1", "x2"))]:
        with pytest.raises(numeric.SeparationError) as caught:
            numeric.glm(np.column_stack([np.ones(12), design * scale]), x > 5, family)
        assert caught.value.columns == columns


def test_separation_counts_every_outcome_and_blames_no_bystander():
    Z = np.random.default_rng(0).normal(size=(200, 6))
    with pytest.raises(numeric.SeparationError, match="separation: x3 predicts 200 of the 200"):
        numeric.glm(np.column_stack([np.ones(200), Z]), Z[:, 2] > 0.3)


def test_a_level_without_counts_is_separation():
    with pytest.raises(numeric.SeparationError, match="x2 predicts 4 of the 12"):
        numeric.glm(np.column_stack([X, hit]), (1 - hit) * (x + 1), "poisson")


@pytest.mark.parametrize("overlap", [1, 1e-3, 1e-6])
def test_the_least_overlap_has_a_maximum(overlap):
    near = np.column_stack([np.ones(12), np.where(x == 6, 5 - overlap, x)])
    found = numeric.glm(near, x > 5)
    np.testing.assert_allclose(found.residuals @ near, 0, atol=1e-12)
