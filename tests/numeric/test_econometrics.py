"""Instruments, clustered and Newey–West errors and the conjugate posterior, against statsmodels and SciPy."""

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy import stats
from statsmodels.sandbox.regression.gmm import IV2SLS

import numeric

rng = np.random.default_rng(0)
N = 90
Z = np.column_stack([np.ones(N), rng.normal(size=(N, 3))])
u = rng.normal(size=N)
X = np.column_stack([Z[:, :2], Z[:, 2] + Z[:, 3] + u])
y = X @ [1, 2, 3] + u + rng.normal(size=N)
w, groups, counts = rng.uniform(1, 3, N), rng.integers(12, size=N), rng.poisson(3, N)
PAIRS = {
    "ols": (numeric.ols(X, y), sm.OLS(y, X), True),
    "wls": (numeric.wls(X, y, w), sm.WLS(y, X, w), True),
    "poisson": (numeric.glm(X, counts, "poisson"), sm.GLM(counts, X, sm.families.Poisson()), False),
}


def agree(ours, peer):
    assert_allclose(ours.coef, peer.params, rtol=1e-7)
    assert_allclose(ours.cov, peer.cov_params(), rtol=1e-6)
    assert_allclose(ours.confint(), peer.conf_int(), rtol=1e-6)


@pytest.mark.parametrize("correction", [True, False])
@pytest.mark.parametrize("kind", PAIRS)
def test_the_sandwiches(kind, correction):
    fit, peer, use_t = PAIRS[kind]
    options = {"groups": groups, "use_correction": correction}
    agree(numeric.clustered(fit, groups, correction), peer.fit(cov_type="cluster", cov_kwds=options, use_t=use_t))
    options = {"maxlags": 4, "use_correction": correction}
    agree(numeric.newey_west(fit, 4, correction), peer.fit(cov_type="HAC", cov_kwds=options, use_t=use_t))


def test_a_dropped_row_is_a_gap_in_time():
    kept = np.flatnonzero(np.arange(N) % 7)
    fit = numeric.ols(X, np.where(np.arange(N) % 7, y, np.nan))
    scores = np.linalg.pinv(X[kept]) * fit.residuals
    weights = np.maximum(1 - np.abs(kept - kept[:, None]) / 4, 0)
    assert_allclose(numeric.newey_west(fit).cov, scores @ weights @ scores.T)
    assert_allclose(numeric.clustered(fit, groups).cov, numeric.clustered(fit, groups[kept]).cov)


def test_two_stages():
    fit = numeric.two_stage(X, y, Z)
    agree(fit, IV2SLS(y, X, Z).fit())
    root = np.sqrt(w)
    agree(numeric.two_stage(X, y, Z, weights=w), IV2SLS(y * root, X * root[:, None], Z * root[:, None]).fit())
    assert_allclose(fit.first_stage["x2"].statistic, sm.OLS(X[:, 2], Z).fit().f_test(np.eye(4)[2:]).fvalue)
    assert_allclose(fit.sargan.statistic, N * sm.OLS(y - X @ fit.coef, Z).fit().rsquared)
    scores = np.linalg.pinv(Z @ np.linalg.pinv(Z) @ X) * fit.residuals
    assert_allclose(numeric.clustered(fit, groups, False).cov, scores @ (groups == groups[:, None]) @ scores.T)
    assert "First stage of x2: F(2, 86)" in repr(fit)


def test_two_stages_with_awkward_columns():
    fit = numeric.two_stage(X, y, Z)
    assert_allclose(numeric.two_stage(X[:, [0, 1, 1, 2]], y, Z[:, [0, 1, 2, 3, 3]]).se[[0, 1, 3]], fit.se)
    gapped = np.vstack([[1, 1, np.nan, 1], Z[1:]])
    assert_allclose(numeric.two_stage(X, y, gapped).coef, numeric.two_stage(X[1:], y[1:], Z[1:]).coef)
    for regressors, instruments in (X, Z[:, :2]), (numeric.ols(Z, u).residuals, Z):
        with pytest.raises(numeric.DataError, match="not identified"):
            numeric.two_stage(regressors, y, instruments)


@pytest.mark.parametrize("n", [2, 30])
def test_the_posterior(n):
    A, b, m, V = X[:n], y[:n], np.array([1.0, 0, 2]), np.eye(3) + 0.5
    known = numeric.bayes(A, b, V, m, sigma2=2)
    cov = np.linalg.inv(A.T @ A / 2 + np.linalg.inv(V))
    assert_allclose(known.cov, cov)
    assert_allclose(known.coef, cov @ (A.T @ b / 2 + np.linalg.solve(V, m)))
    assert_allclose(known.log_evidence, stats.multivariate_normal(A @ m, 2 * np.eye(n) + A @ V @ A.T).logpdf(b))

    found = numeric.bayes(A, b, V / 2, m, shape=3, rate=4)
    assert_allclose(found.coef, known.coef)
    marginal = stats.multivariate_t(A @ m, 4 / 3 * (np.eye(n) + A @ V @ A.T / 2), df=6)
    assert_allclose(found.log_evidence, marginal.logpdf(b))
    following = found.predict(X[n])  # its density is the gain in evidence from one more row
    density = stats.t(found.df, following.fit, following.prediction_se).logpdf(y[n])
    assert_allclose(
        density, numeric.bayes(X[: n + 1], y[: n + 1], V / 2, m, shape=3, rate=4).log_evidence - found.log_evidence
    )
    law = stats.t(found.df, found.coef, np.sqrt(found.sigma2 * cov.diagonal() / 2))
    assert_allclose([found.sd, *found.interval(0.9).T], [law.std(), *law.interval(0.9)])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"prior_cov": 0}, "must be positive"),
        ({"prior_cov": np.ones((3, 3))}, "positive definite"),
        ({"prior_cov": np.tri(3)}, "symmetric"),
        ({"prior_cov": [1, 2]}, "3 variances"),
        ({"prior_cov": 1, "sigma2": 1, "shape": 2}, "known sigma2"),
    ],
)
def test_a_prior_that_is_none_is_refused(options, message):
    with pytest.raises(numeric.DataError, match=message):
        numeric.bayes(X, y, **options)
