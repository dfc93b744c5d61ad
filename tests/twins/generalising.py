"""Twins of what goes beyond ordinary least squares."""

import numpy as np
from hypothesis import strategies as st
from scipy import linalg, stats

import numeric
from tests.twins.registry import twin
from tests.twins.samples import (
    ANY,
    BINARY,
    CORRELATED,
    COUNTS,
    INTERCEPT,
    POSITIVE,
    WEIGHTED,
    centred,
    extended,
    samples,
)

# ---- Errors that are unequal, correlated or skewed


@twin("wls_closed_form", numeric.wls, WEIGHTED)
def weighted_coefficients(at, X, y, w):
    at(X=X, y=y, w=w).right(numeric.wls(X, y, w).coef)


@twin("gls_closed_form", numeric.gls, CORRELATED)
def gls_coefficients(at, X, y, V):
    at(X=X, y=y, V=V).derived(numeric.gls(X, y, V).coef)


@twin("gls_as_whitened_ols", numeric.gls, CORRELATED)
def whitened_coefficients(at, X, y, V):
    white = numeric.gls(X, y, V).whitened.data
    at(X=X, y=y, V=V).right(numeric.ols(white.X, white.y).coef)


@twin("variance_of_gls", numeric.gls, CORRELATED)
def gls_covariance(at, X, y, V):
    fit = numeric.gls(X, y, V)
    at(X=X, V=V, sigma=fit.sigma).right(fit.cov)


@twin("aitken", numeric.gls, CORRELATED)
def least_variance(at, X, y, V):
    C = np.column_stack([numeric.gls(X, unit, V).coef for unit in np.eye(len(X))])
    at(X=X, V=V, sigma=1).derived(C @ V @ C.T, r"\operatorname{Var}(\hat\beta_{GLS})")


@twin("law_of_gls_sse", numeric.gls_ar1, extended(ANY, lambda X, y: [st.integers(-3, 3)]))
def ar1_fit(at, X, y, quarters):
    fit, point = numeric.gls_ar1(X, y, quarters / 4), at(X=X, y=y, V=linalg.toeplitz((quarters / 4) ** np.r_[: len(X)]))
    point.value(r"\hat\beta_{GLS}", fit.coef)
    point.value(r"SSE_V / (n - p)", fit.sigma**2)


@twin("ar1_whitening", numeric.gls_ar1, st.tuples(samples(), st.integers(-3, 3)))
def ar1_whitening(at, y, quarters):
    rho = quarters / 4
    white = numeric.gls_ar1(np.ones((len(y), 1)), y, rho).whitened.data.y
    at(u=white[0], w=white[1] * np.sqrt(1 - rho**2), rho=rho).value("v", y[1])


@twin("sandwich_variance_of_diagonal", numeric.robust, extended(ANY, lambda X, y: [st.integers(0, 3)]))
def sandwich(at, X, y, kind):
    fit, (n, p) = numeric.ols(X, y), X.shape
    room = 1 - numeric.leverage(fit)
    at(X=X, v=fit.residuals**2 / [1, 1 - p / n, room, room**2][kind], sigma=1).right(
        numeric.robust(fit, f"HC{kind}").cov
    )


@twin("r_squared", numeric.breusch_pagan, INTERCEPT)
def breusch_pagan(at, X, y):
    fit, (n, p) = numeric.ols(X, y), X.shape
    test = numeric.breusch_pagan(fit)
    at(X=X, y=fit.residuals**2).right([test.statistic, test.p_value], lambda r2: [n * r2, stats.chi2.sf(n * r2, p - 1)])


def _neighbours(at, e):
    return at(e=e, a=e[0], u=e[1:], v=e[:-1], b=e[-1])


@twin("durbin_watson", numeric.durbin_watson, ANY)
def durbin_watson(at, X, y):
    fit = numeric.ols(X, y)
    _neighbours(at, fit.residuals).right(numeric.durbin_watson(fit).statistic)


@twin("durbin_watson", numeric.acf, st.tuples(samples()))
def autocorrelation(at, y):
    _neighbours(at, centred(y)).value(r"\hat\rho", numeric.acf(y).acf[1])


@twin("chi_squared_of_mahalanobis", numeric.ljung_box, st.tuples(samples(4), st.integers(1, 3)))
def ljung_box(at, y, lags):
    n, test = len(y), numeric.ljung_box(y, lags)
    variances = (n - np.arange(1, lags + 1)) / (n * (n + 2))
    at(z=numeric.acf(y, lags).acf[1:], mu=np.zeros(lags), Sigma=np.diag(variances)).test(test.statistic, test.p_value)


@twin("box_cox_limit", numeric.boxcox_transform, st.tuples(st.floats(0.01, 100)))
def logarithm(at, u):
    at(u=u).right(numeric.boxcox_transform([u], 0))


@twin("box_cox_jacobian", numeric.boxcox_transform, st.tuples(st.floats(0.01, 100), st.sampled_from([-2, 0.5, 1, 3])))
def power_transformation(at, u, lam):
    at(u=u, **{"lambda": lam}).value(r"\frac{u^\lambda - 1}{\lambda}", numeric.boxcox_transform([u], lam))


@twin("box_cox_profile_likelihood", numeric.boxcox, extended(POSITIVE, lambda X, y: [st.sampled_from([-1, 0, 0.5])]))
def profile_likelihood(at, X, u, lam):
    found = numeric.boxcox(numeric.ols(X, u), [lam])
    at(X=X, u=u, y=numeric.boxcox_transform(u, lam), **{"lambda": lam}).right(found.loglik)
    assert found.loglik[0] <= found.max_loglik


# ---- Generalised linear models: the estimate is where the exact score vanishes


@twin("logistic_score", numeric.glm, BINARY)
def logistic_score(at, X, y):
    at(X=X, y=y, beta=numeric.glm(X, y).coef).right(np.zeros(X.shape[1]))


@twin("newton_step_as_wls", numeric.glm, BINARY)
def newton_stays(at, X, y):
    coef = numeric.glm(X, y).coef
    at(X=X, y=y, beta=coef).right(coef)


@twin("logistic_log_likelihood", numeric.glm, BINARY)
def logistic_likelihood(at, X, y):
    fit = numeric.glm(X, y)
    at(X=X, y=y, beta=fit.coef).right([fit.loglik, fit.deviance], lambda ll: [ll, -2 * ll])


@twin("logistic_log_likelihood", numeric.likelihood_ratio, BINARY)
def likelihood_ratio(at, X, y):
    small, large = numeric.glm(X[:, :1], y), numeric.glm(X, y)
    at(X=X, y=y, beta=large.coef).right(small.loglik + numeric.likelihood_ratio(small, large).statistic / 2)


@twin("logistic_hessian", numeric.glm, BINARY)
def logistic_curvature(at, X, y):
    fit = numeric.glm(X, y)
    at(X=X, beta=fit.coef).right(fit.cov, lambda hessian: linalg.inv(-hessian))


@twin("logistic_information", numeric.glm, BINARY)
def logistic_errors(at, X, y):
    fit = numeric.glm(X, y)
    at(X=X, beta=fit.coef).right(fit.se**2, lambda information: linalg.inv(information).diagonal())


@twin("poisson_score", numeric.glm, COUNTS)
def poisson_score(at, X, y):
    at(X=X, y=y, beta=numeric.glm(X, y, "poisson").coef).right(np.zeros(X.shape[1]))


@twin("poisson_hessian", numeric.glm, COUNTS)
def poisson_curvature(at, X, y):
    fit = numeric.glm(X, y, "poisson")
    at(X=X, beta=fit.coef).right(fit.cov, lambda hessian: linalg.inv(-np.atleast_2d(hessian)))
