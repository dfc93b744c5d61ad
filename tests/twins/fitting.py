"""Twins of least squares, its inference and its diagnostics."""

import numpy as np
from hypothesis import assume
from scipy import linalg

import numeric
from tests.twins.registry import twin
from tests.twins.samples import (
    ANY,
    CORRELATED,
    INTERCEPT,
    LEVELS,
    NESTED,
    NEW_ROW,
    SIMPLE,
    extended,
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
    found, point = numeric.leverage(numeric.ols(X, y)), at(x=X[:, 1])
    point.derived(found)
    point.right(found)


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
