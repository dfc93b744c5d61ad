"""Twins of penalties, components, selection and resampling.

These methods add an intercept that is not penalised, so their slopes are the theorems' for centred data.
"""

from itertools import combinations, product

import numpy as np
from hypothesis import assume
from hypothesis import strategies as st

import numeric
from tests.twins.registry import twin
from tests.twins.samples import (
    ANY,
    PENALISED,
    PENALTIES,
    PREDICTORS,
    centred,
    extended,
    has_full_rank,
    samples,
    with_ones,
)


def penalised(at, Z, y, lam, **values):
    return at(X=centred(Z), y=centred(y), **{"lambda": lam}, **values)


@twin("ridge_closed_form", numeric.ridge_path, PENALISED)
def ridge(at, Z, y, lam):
    path, point = numeric.ridge_path(Z, y, [lam]), penalised(at, Z, y, lam)
    point.right(path.slopes)
    point.value(r"\operatorname{tr}(X (X^T X + \lambda I)^{-1} X^T)", path.df)


#: The theorem's deleted residual, for a fit whose intercept adds 1/n to each leverage.
RIDGE_ERROR = r"\frac{1}{n} \sum_{i=1}^n \left(\frac{y_i - x_i^T \hat\beta_\lambda}{1 - 1/n - x_i^T K x_i}\right)^2"


@twin("ridge_deleted_residual", numeric.ridge_path, PENALISED)
def ridge_error(at, Z, y, lam):
    penalised(at, Z, y, lam).value(RIDGE_ERROR, numeric.ridge_path(Z, y, [lam]).loo_error)


@twin("ridge_deleted_residual", numeric.tune_ridge, PENALISED)
def tuned_ridge(at, Z, y, lam):
    penalised(at, Z, y, lam).value(RIDGE_ERROR, numeric.tune_ridge(Z, y, [lam]).error)


def _subgradient(Z, y, b, lam):
    """The signs of b; where it is 0, the number from −1 to 1 that comes nearest to meeting the KKT conditions."""
    return np.where(b, np.sign(b), np.clip(2 * centred(Z).T @ (centred(y) - centred(Z) @ b) / lam, -1, 1))


@twin("lasso_kkt", numeric.lasso_path, PENALISED)
def lasso(at, Z, y, lam):
    b = numeric.lasso_path(Z, y, [lam]).slopes[0]
    penalised(at, Z, y, lam, b=b).value(r"2 X^T (y - Xb) / \lambda", _subgradient(Z, y, b, lam))


@twin("lasso_convex", numeric.lasso_path, PENALISED)
def lasso_minimum(at, Z, y, lam):
    path = numeric.lasso_path(Z, y, [lam])
    penalised(at, Z, y, lam, a=path.slopes[0], b=path.slopes[0], t=0.5).left(path.objective)


@twin("elastic_net_as_lasso", numeric.elastic_net_path, extended(PENALISED, lambda *_: [PENALTIES]))
def elastic_net(at, Z, y, lam, mu):
    path = numeric.elastic_net_path(Z, y, [lam], ridge=mu)
    point = penalised(at, Z, y, lam, mu=mu, b=path.slopes[0])
    point.right(path.objective)
    point.value(r"2 Z^T (w - Zb) / \lambda", _subgradient(Z, y, path.slopes[0], lam))


@twin("pca_stationary_points", numeric.pca, PREDICTORS)
def eigenvectors(at, Z, y):
    found = numeric.pca(Z)
    for u, variance in zip(found.loadings.T, found.variance, strict=True):
        at(Z=centred(Z), u=u, **{"lambda": variance}).right(0 * u)


@twin("pca_variance", numeric.pca, PREDICTORS)
def component_variance(at, Z, y):
    found = numeric.pca(Z)
    at(Z=centred(Z), u=found.loadings[:, -1]).left(found.variance[-1])


@twin("pca_scores_uncorrelated", numeric.pca, PREDICTORS)
def scores(at, Z, y):
    found = numeric.pca(Z)
    point = at(Z=centred(Z), u=found.loadings[:, 0], v=found.loadings[:, 1])
    point.value("Zu", found.scores[:, 0])
    point.left(0)


@twin("pca_total_variance", numeric.pca, PREDICTORS)
def shares(at, Z, y):
    found = numeric.pca(Z)
    at(Z=centred(Z)).right(found.share, lambda total: found.variance / total)


@twin("pcr_coefficients", numeric.pcr, extended(PREDICTORS, lambda Z, y: [st.integers(1, Z.shape[1])]))
def component_regression(at, Z, y, k):
    at(Z=centred(Z), y=centred(y), U=numeric.pca(Z).loadings[:, :k]).right(numeric.pcr(Z, y, k).slopes)


def _split(at, Z, y, columns):
    """The partitioned model whose first block is the intercept and these columns."""
    return at(X_1=with_ones(Z[:, list(columns)]), y=y)


@twin("sse_decreases_with_columns", numeric.best_subsets, PREDICTORS)
def best_subsets(at, Z, y):
    found = numeric.best_subsets(Z, y)
    for columns, rss in zip(found.columns, found.rss, strict=True):
        _split(at, Z, y, columns).right(rss)
    for rival in combinations(range(Z.shape[1]), 1):
        _split(at, Z, y, rival).right(found.rss[0], lambda sse: min(sse, found.rss[0]))


@twin("extra_sum_of_squares", numeric.stepwise, extended(PREDICTORS, lambda *_: [st.sampled_from(["forward", "both"])]))
def stepwise(at, Z, y, direction):
    found = numeric.stepwise(Z, y, direction)
    _split(at, Z, y, found.columns).value("SSE_1", found.steps["rss"][-1])


@twin("optimism_of_training_error", numeric.best_subsets, PREDICTORS)
def mallows_cp(at, Z, y):
    found, sigma = numeric.best_subsets(Z, y), numeric.ols(with_ones(Z), y).sigma
    point = at(X=with_ones(Z[:, found.columns[0]]), y=y, sigma=sigma)
    point.value(r"\frac{SSE + 2 p \sigma^2}{\sigma^2}", found.cp[0] + len(y))


@twin("t_of_coefficient", numeric.split_inference, PREDICTORS)
def held_out_tests(at, Z, y):
    found = numeric.split_inference(Z, y, lambda Z, y: [1], test=0.7, rng=0)
    X, y = with_ones(Z[found.inference_rows, 1]), y[found.inference_rows]
    assume(has_full_rank(X, y))
    at(X=X, y=y, beta=[0, 0]).test(found.statistic, found.p_value)


@twin("loocv_shortcut", numeric.loocv, ANY)
def leave_one_out(at, X, y):
    at(X=X, y=y).right(numeric.loocv(numeric.ols(X, y)).mse)


def _two_copies(X, y, z):
    """Two folds with the same rows of X: each is a new sample for the other."""
    return np.vstack([X, X]), np.r_[y, z], np.repeat([0, 1], len(y))


TEST_ERROR = r"\frac{\|z - \hat y\|^2 + \|y - Hz\|^2}{2n}"


@twin("expected_test_error", numeric.cross_validate, ANY)
def two_folds(at, X, y):
    both, responses, folds = _two_copies(X, y, y[::-1])
    at(X=X, y=y, z=y[::-1]).value(TEST_ERROR, numeric.cross_validate(numeric.ols(both, responses), folds).mse)


@twin("expected_test_error", numeric.tune_lasso, PREDICTORS)
def tuned_lasso(at, Z, y):
    both, responses, folds = _two_copies(Z, y, y[::-1])
    at(X=with_ones(Z), y=y, z=y[::-1]).value(TEST_ERROR, numeric.tune_lasso(both, responses, [0], folds=folds).error)


@twin("expected_test_error", numeric.tune_pcr, PREDICTORS)
def tuned_pcr(at, Z, y):
    both, responses, folds = _two_copies(Z, y, y[::-1])
    at(X=with_ones(Z), y=y, z=y[::-1]).value(TEST_ERROR, numeric.tune_pcr(both, responses, folds=folds).error[-1])


LINES = st.tuples(samples(4).map(lambda x: with_ones(x[:4])), samples(4).map(lambda y: y[:4]))
EVERY_DRAW = np.array(list(product(range(4), repeat=4)))


@twin("mean_of_residual_bootstrap", numeric.bootstrap, LINES)
def bootstrap_mean(at, X, y):
    found = numeric.bootstrap(numeric.ols(X, y), "residual", indices=EVERY_DRAW)
    at(X=X, y=y).right(found.fit.coef + found.bias)


@twin("variance_of_residual_bootstrap", numeric.bootstrap, LINES)
def bootstrap_variance(at, X, y):
    found = numeric.bootstrap(numeric.ols(X, y), "residual", indices=EVERY_DRAW)
    at(X=X, y=y).right(found.se**2 * (1 - 1 / len(EVERY_DRAW)), np.diag)
