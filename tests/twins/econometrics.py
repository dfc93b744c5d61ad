"""Twins of instruments, of clustered and Newey–West errors, and of Bayesian regression."""

import numpy as np
from hypothesis import strategies as st

import numeric
from derivations.testing import strategies
from tests.twins.registry import twin
from tests.twins.samples import dummies, extended, has_full_rank, regressions, vectors

PLAIN = regressions((1, 3), awkward=False)
INSTRUMENTED = extended(PLAIN, lambda X, y: [strategies.designs(len(X), (X.shape[1], X.shape[1] + 1))]).filter(
    lambda data: has_full_rank(data[2].T @ data[0])
)
PRIOR = extended(PLAIN, lambda X, y: [vectors(X.shape[1]), strategies.covariances(X.shape[1]), st.integers(1, 3)])
BREAD = "(X^T X)^{-1}"


@twin("two_stage_closed_form", numeric.two_stage, INSTRUMENTED)
def two_stage_coefficients(at, X, y, Z):
    at(X=X, y=y, Z=Z).right(numeric.two_stage(X, y, Z).coef)


@twin("two_stage_variance", numeric.two_stage, INSTRUMENTED)
def two_stage_covariance(at, X, y, Z):
    fit = numeric.two_stage(X, y, Z)
    at(X=X, Z=Z, sigma=1).right(fit.cov / fit.sigma2)
    at(X=X, y=y, Z=Z).value(r"\|y - X (X^T P X)^{-1} X^T P y\|^2 / (n - p)", fit.sigma2)


@twin("cluster_sandwich", numeric.clustered, extended(PLAIN, lambda X, y: [st.integers(2, 4)]))
def clustered_errors(at, X, y, m):
    groups, (n, p) = np.arange(len(y)) % m, X.shape
    found, point = numeric.clustered(numeric.ols(X, y), groups), at(X=X, y=y, G=dummies(groups))
    point.value(f"{BREAD} C^T C {BREAD}", found.cov, lambda cov: cov * m / (m - 1) * (n - 1) / (n - p))


@twin("newey_west_sandwich", numeric.newey_west, extended(PLAIN, lambda X, y: [st.integers(0, 3)]))
def newey_west_errors(at, X, y, lags):
    W = np.maximum(0, 1 - np.abs(np.subtract.outer(*[np.arange(len(y))] * 2)) / (lags + 1))
    found = numeric.newey_west(numeric.ols(X, y), lags)
    at(X=X, y=y, W=W).value(rf"{BREAD} X^T (W \odot \hat e \hat e^T) X {BREAD}", found.cov)


@twin("posterior_mode", numeric.bayes, PRIOR)
def posterior(at, X, y, m, V, sigma):
    found, point = numeric.bayes(X, y, V, m, sigma2=sigma**2), at(X=X, y=y, m=m, V=V, sigma=sigma)
    point.right(found.coef)
    point.value(r"(X^T X / \sigma^2 + V^{-1})^{-1}", found.cov)
