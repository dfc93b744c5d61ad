"""Linear and generalised linear fits against statsmodels, and their peak memory."""

import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import statsmodels.api as sm
from scipy import signal, special
from sklearn.linear_model import BayesianRidge
from statsmodels.sandbox.regression.gmm import IV2SLS

import numeric
from benchmarks.timing import RACE_HEADER, print_table, race
from numeric.common.inputs import Matrix, Vector

Job = Callable[[Matrix, Vector], list[Any]]


def _data(n: int, p: int, response: str = "normal") -> tuple[Matrix, Vector]:
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n, p))
    X[:, 0] = 1
    mean = X @ rng.normal(size=p) / np.sqrt(p)
    if response == "binary":
        return X, 1.0 * (rng.random(n) < special.expit(mean))
    return X, mean + signal.lfilter([1], [1, -0.6 if response == "ar1" else 0], rng.normal(size=n))


def _inference(fit: Any) -> list[Any]:
    return [fit.coef, fit.se, fit.p_value, fit.confint()]


def _peer_inference(fit: Any) -> list[Any]:
    return [fit.params, fit.bse, fit.pvalues, fit.conf_int()]


def _ols(X: Matrix, y: Vector) -> list[Any]:
    fit = numeric.ols(X, y)
    return [*_inference(fit), fit.r2, fit.f_test.statistic]


def _peer_ols(X: Matrix, y: Vector, method: str) -> list[Any]:
    fit = sm.OLS(y, X).fit(method=method)
    return [*_peer_inference(fit), fit.rsquared, fit.fvalue]


def _influence(X: Matrix, y: Vector) -> list[Any]:
    found = numeric.influence(numeric.ols(X, y))
    return [found.leverage, found.studentized, found.cooks_distance, found.dffits, found.dfbetas, found.covratio]


def _peer_influence(X: Matrix, y: Vector) -> list[Any]:
    found = sm.OLS(y, X).fit().get_influence()
    residuals = found.resid_studentized_external
    return [found.hat_matrix_diag, residuals, found.cooks_distance[0], found.dffits[0], found.dfbetas, found.cov_ratio]


def _logistic(X: Matrix, y: Vector) -> list[Any]:
    return _inference(numeric.glm(X, y))


def _peer_logistic(X: Matrix, y: Vector) -> list[Any]:
    return _peer_inference(sm.Logit(y, X).fit(disp=False))


def _ar1(X: Matrix, y: Vector) -> list[Any]:
    return _inference(numeric.gls_ar1(X, y))


def _peer_ar1(X: Matrix, y: Vector) -> list[Any]:
    return _peer_inference(sm.GLSAR(y, X, rho=1).iterative_fit())


def _econometric_races(n: int, p: int) -> Iterator[list[str]]:
    Z, y = _data(n, p + 1)
    X = np.column_stack([Z[:, : p - 1], Z[:, -2:].sum(axis=1) + y / 2])
    groups = np.arange(n) // 5

    def peer_sandwich(kind: str, **options: Any) -> list[Any]:
        return _peer_inference(sm.OLS(y, X).fit(cov_type=kind, cov_kwds=options, use_t=True))

    def posterior() -> list[Any]:
        found = numeric.bayes(X, y, 1.0, sigma2=1.0)
        return [found.coef, found.cov]

    def peer_posterior() -> list[Any]:
        """Its hyperpriors are so narrow that both variances stay at 1."""
        fixed = dict.fromkeys(["alpha_1", "alpha_2", "lambda_1", "lambda_2"], 1e18)
        found = BayesianRidge(max_iter=1, fit_intercept=False, **fixed).fit(X, y)
        return [found.coef_, found.sigma_]

    jobs = [
        (
            "two-stage least squares",
            lambda: _inference(numeric.two_stage(X, y, Z)),
            "statsmodels IV2SLS",
            lambda: _peer_inference(IV2SLS(y, X, Z).fit()),
        ),
        (
            "OLS, clustered errors",
            lambda: _inference(numeric.clustered(numeric.ols(X, y), groups)),
            "statsmodels OLS",
            partial(peer_sandwich, "cluster", groups=groups),
        ),
        (
            "OLS, Newey–West errors to lag 8",
            lambda: _inference(numeric.newey_west(numeric.ols(X, y), 8)),
            "statsmodels OLS",
            partial(peer_sandwich, "HAC", maxlags=8),
        ),
        ("Bayesian posterior", posterior, "scikit-learn BayesianRidge", peer_posterior),
    ]
    for name, ours, peer_name, peer in jobs:
        for got, want in zip(ours(), peer(), strict=True):
            np.testing.assert_allclose(got, want, rtol=1e-7, atol=1e-9)
        yield race(f"{name}, {n:,}×{p}", peer_name, ours, peer)


def _races() -> Iterator[list[str]]:
    """Each peer must agree with us first. GLSAR drops the first row and takes ρ from moments, so it is only near."""
    jobs: list[tuple[str, int, int, str, Job, str, Job]] = [
        *(
            ("OLS with inference", n, p, "normal", _ols, f"OLS, {method}", partial(_peer_ols, method=method))
            for n, p in [(150, 4), (10**6, 20)]
            for method in ("pinv", "qr")
        ),
        ("all influence measures", 1000, 10, "normal", _influence, "OLSInfluence", _peer_influence),
        ("logistic", 200, 5, "binary", _logistic, "Logit", _peer_logistic),
        ("logistic", 10**5, 20, "binary", _logistic, "Logit", _peer_logistic),
        ("GLS, AR(1) with ρ estimated", 10**5, 5, "ar1", _ar1, "GLSAR", _peer_ar1),
    ]
    for name, n, p, response, ours, peer_name, peer in jobs:
        X, y = _data(n, p, response)
        for got, want in zip(ours(X, y), peer(X, y), strict=True):
            np.testing.assert_allclose(got, want, rtol=1e-7, atol=1e-3 if response == "ar1" else 1e-9)
        rounds = 3 if n > 10**5 else 7
        yield race(f"{name}, {n:,}×{p}", f"statsmodels {peer_name}", partial(ours, X, y), partial(peer, X, y), rounds)
    yield from _econometric_races(150, 4)
    yield from _econometric_races(10**5, 10)


def _peaks() -> Iterator[list[str]]:
    jobs: dict[str, tuple[str, Callable[[Matrix, Vector], object]]] = {
        "ols": ("normal", _ols),
        "ols, influence": ("normal", lambda X, y: numeric.influence(numeric.ols(X, y))),
        "ols, robust": ("normal", lambda X, y: numeric.robust(numeric.ols(X, y))),
        "ols, anova": ("normal", lambda X, y: numeric.anova(numeric.ols(X, y))),
        "ols, durbin_watson": ("normal", lambda X, y: numeric.durbin_watson(numeric.ols(X, y))),
        "glm": ("binary", _logistic),
        "gls_ar1": ("ar1", _ar1),
        "ols, bootstrap": ("normal", lambda X, y: numeric.bootstrap(numeric.ols(X, y), draws=10, rng=0)),
        "ridge_path": ("normal", numeric.ridge_path),
        "lasso_path": ("normal", numeric.lasso_path),
        "best_subsets": ("normal", numeric.best_subsets),
    }
    for name, (response, job) in jobs.items():
        X, y = _data(200_000, 20, response)
        job(X[:100], y[:100])  # pays for imports
        tracemalloc.start()
        job(X, y)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        yield [name, f"{peak / (X.nbytes + y.nbytes):.2f}×"]


def main() -> None:
    print_table(RACE_HEADER, _races())
    print()
    print_table(("job, 200,000×20", "peak memory allocated, over the size of the data"), _peaks())
