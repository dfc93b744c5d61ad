"""Twins of least squares, its inference and diagnostics, and its generalisations."""

import numpy as np
from hypothesis import assume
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
    LEVELS,
    NESTED,
    NEW_ROW,
    POSITIVE,
    SIMPLE,
    WEIGHTED,
    centred,
    extended,
    samples,
    vectors,
)

# ---- The six core results, against the closed forms that `derive` finds for itself


@twin("ols_closed_form", numeric.ols, ANY)
def coefficients(at, X, y):
    fit, point = numeric.ols(X, y), at(X=X, y=y)
    point.derived(fit.coef)
    point.right(fit.coef)


@twin("variance_of_ols", numeric.ols, ANY)
def covariance(at, X, y):
    fit, point = numeric.ols(X, y), at(X=X, sigma=1)
    point.derived(fit.cov / fit.sigma2)
    point.right(fit.se / fit.sigma, lambda cov: np.sqrt(np.diag(np.atleast_2d(cov))))


@twin("hat_idempotent", numeric.ols, ANY)
def hat_matrix(at, X, y):
    at(X=X).derived([numeric.ols(X, unit).fitted for unit in np.eye(len(X))])


@twin("trace_of_hat", numeric.leverage, ANY)
def total_leverage(at, X, y):
    at(X=X).derived(numeric.leverage(numeric.ols(X, y)).sum())


@twin("sum_of_squares_decomposition", numeric.ols, INTERCEPT)
def sums_of_squares(at, X, y):
    fit, point = numeric.ols(X, y), at(X=X, y=y)
    point.derived(fit.rss + fit.explained_ss, "SSE + SSG")
    point.derived(fit.explained_ss, "SST - SSE")


@twin("simple_leverage", numeric.leverage, SIMPLE)
def leverage_on_a_line(at, X, y):
    at(x=X[:, 1]).right(numeric.leverage(numeric.ols(X, y)))


@twin("gls_whitening", numeric.gls, CORRELATED)
def whitening(at, X, y, V):
    D = np.column_stack([numeric.gls(X, unit, V).whitened.data.y for unit in np.eye(len(X))])
    at(V=V).value("V^{-1}", D.T @ D)
    at(V=V, sigma=1).derived(linalg.inv(D.T @ D), r"\operatorname{Var}(\varepsilon)")


# ---- The fit


@twin("simple_slope", numeric.ols, SIMPLE)
def slope(at, X, y):
    at(x=X[:, 1], y=y).right(numeric.ols(X, y).coef[1])


@twin("fitted_values", numeric.ols, ANY)
def fitted_values(at, X, y):
    at(X=X, y=y).right(numeric.ols(X, y).fitted)


@twin("residuals", numeric.ols, ANY)
def residuals(at, X, y):
    at(X=X, y=y).right(numeric.ols(X, y).residuals)


@twin("sigma2_unbiased", numeric.ols, ANY)
def error_variance(at, X, y):
    at(X=X, y=y).value("S^2", numeric.ols(X, y).sigma2)


@twin("r_squared", numeric.ols, INTERCEPT)
def r_squared(at, X, y):
    at(X=X, y=y).right(numeric.ols(X, y).r2)


@twin("adjusted_r_squared", numeric.ols, INTERCEPT)
def adjusted_r_squared(at, X, y):
    at(X=X, y=y).right(1 - numeric.ols(X, y).adj_r2, lambda value: 1 - value)


@twin("f_of_r_squared", numeric.ols, INTERCEPT)
def overall_f(at, X, y):
    at(X=X, y=y).right(numeric.ols(X, y).f_test.statistic)


@twin("maximised_log_likelihood", numeric.ols, ANY)
def likelihood(at, X, y):
    fit, point, (n, p) = numeric.ols(X, y), at(X=X, y=y), X.shape
    point.right([fit.loglik, fit.aic, fit.bic], lambda ll: [ll, 2 * (p + 1) - 2 * ll, np.log(n) * (p + 1) - 2 * ll])


# ---- Inference


@twin("t_of_coefficient", numeric.ols, extended(ANY, lambda X, y: [LEVELS]))
def coefficient_tests(at, X, y, level):
    fit = numeric.ols(X, y)
    at(X=X, y=y, beta=np.zeros(X.shape[1])).test(fit.statistic, fit.p_value)
    for end, side in zip(fit.confint(level).T, (1, -1), strict=True):
        at(X=X, y=y, beta=end).quantile((1 + side * level) / 2)


@twin("f_of_linear_hypothesis", numeric.linear_hypothesis, extended(NESTED, lambda X, y, q: [vectors(q)]))
def linear_hypothesis(at, X, y, q, c):
    A = np.triu(np.ones((q, X.shape[1])))[:, ::-1]
    test = numeric.linear_hypothesis(numeric.ols(X, y), A, c)
    at(X=X, y=y, A=A, c=c).test(test.statistic, test.p_value)


@twin("law_of_fitted", numeric.predict, ANY)
def fitted_again(at, X, y):
    found, point = numeric.predict(numeric.ols(X, y), X), at(X=X, y=y)
    point.left(found.fit)
    point.value("S^2 H_{ii}", found.se**2)


@twin("variance_of_mean_response", numeric.predict, NEW_ROW)
def error_of_the_mean(at, X, y, x, level):
    fit = numeric.ols(X, y)
    at(X=X, x_0=x, sigma=fit.sigma).right(numeric.predict(fit, [x]).se ** 2)


@twin("variance_of_prediction_error", numeric.predict, NEW_ROW)
def error_of_prediction(at, X, y, x, level):
    fit = numeric.ols(X, y)
    at(X=X, x_0=x, sigma=fit.sigma).right(numeric.predict(fit, [x]).prediction_se ** 2)


@twin("t_of_contrast", numeric.predict, NEW_ROW)
def interval_of_the_mean(at, X, y, x, level):
    assume(x.any())
    upper = numeric.predict(numeric.ols(X, y), [x], level=level).confidence[0, 1]
    at(X=X, y=y, a=x, beta=upper * x / (x @ x)).quantile((1 - level) / 2)


@twin("t_of_prediction_error", numeric.predict, NEW_ROW)
def interval_of_prediction(at, X, y, x, level):
    lower = numeric.predict(numeric.ols(X, y), [x], level=level).prediction[0, 0]
    at(X=X, y=y, x_0=x, y_0=lower).quantile((1 - level) / 2)


# ---- Diagnostics


@twin("leverage_formula", numeric.leverage, ANY)
def leverages(at, X, y):
    at(X=X).right(numeric.leverage(numeric.ols(X, y)))


@twin("sum_of_leverages", numeric.influence, ANY)
def high_leverage(at, X, y):
    found = numeric.influence(numeric.ols(X, y))
    at(X=X).right(found.leverage.sum())
    assume(not np.isclose(found.leverage, 2 * found.leverage.mean()).any())
    assert (found.high_leverage == (found.leverage > 2 * found.leverage.mean())).all()


@twin("deleted_residual", numeric.deleted_residuals, ANY)
def deleted_residuals(at, X, y):
    at(X=X, y=y).right(numeric.deleted_residuals(numeric.ols(X, y)))


@twin("deleted_coefficients", numeric.influence, ANY)
def deleted_coefficients(at, X, y):
    fit = numeric.ols(X, y)
    at(X=X, y=y).right(fit.coef - numeric.influence(fit).dfbeta)


@twin("deleted_sse", numeric.influence, ANY)
def deleted_sse(at, X, y):
    at(X=X, y=y).right(numeric.influence(numeric.ols(X, y)).deleted_sigma ** 2 * (len(X) - X.shape[1] - 1))


@twin("deleted_fit_distance", numeric.influence, ANY)
def dffits(at, X, y):
    found = numeric.influence(numeric.ols(X, y))
    at(X=X, y=y).right((found.dffits * found.deleted_sigma) ** 2)


@twin("cooks_distance", numeric.influence, ANY)
def cooks_distances(at, X, y):
    at(X=X, y=y).right(numeric.influence(numeric.ols(X, y)).cooks_distance)


@twin("standardised_residual", numeric.influence, ANY)
def standardised_residuals(at, X, y):
    at(X=X, y=y).value(r"\frac{\hat e_i}{\sqrt{S^2 (1 - h_i)}}", numeric.influence(numeric.ols(X, y)).standardized)


@twin("studentised_residual", numeric.influence, ANY)
def studentised_residuals(at, X, y):
    at(X=X, y=y).left(numeric.influence(numeric.ols(X, y)).studentized)


@twin("variance_inflation_factor", numeric.vif, INTERCEPT)
def inflation(at, X, y):
    at(X_1=X[:, :-1], X_2=X[:, -1]).value(r"\frac{1}{1 - \rho}", numeric.vif(numeric.ols(X, y)).vif[-1])


@twin("correlation_bounds", numeric.vif, SIMPLE)
def correlation(at, X, y):
    found = numeric.vif(numeric.ols(np.column_stack([X, y]), y))
    at(x=X[:, 1], y=y).left(found.correlation[0, 1])
    at(x=X[:, 1], y=y).left(found.eigenvalues, lambda r: [1 + abs(r), 1 - abs(r)])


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
