"""Twins of the comparisons of models and of groups, and of their power."""

import numpy as np
from hypothesis import assume
from hypothesis import strategies as st
from scipy import stats

import numeric
from tests.twins.registry import twin
from tests.twins.samples import (
    INTERCEPT,
    LEVELS,
    NESTED,
    NUMBERS,
    crossed,
    dummies,
    extended,
    grouped,
    samples,
    with_ones,
)


@twin("f_of_nested_models", numeric.nested_f, NESTED)
def nested_f(at, X, y, k):
    found = numeric.nested_f(numeric.ols(X[:, :k], y), numeric.ols(X, y))
    at(X_1=X[:, :k], X_2=X[:, k:], y=y).test(found.f, found.p_value)


@twin("extra_sum_of_squares", numeric.anova, NESTED)
def extra_squares(at, X, y, k):
    found = numeric.anova(numeric.ols(X, y), {"rest": list(range(k, X.shape[1]))})
    at(X_1=X[:, :k], X_2=X[:, k:], y=y).right(found.ss[0])


@twin("f_of_nested_models", numeric.anova, INTERCEPT)
def marginal_f(at, X, y):
    found = numeric.anova(numeric.ols(X, y), kind="marginal")
    at(X_1=np.delete(X, 1, axis=1), X_2=X[:, 1], y=y).test(found.f[0], found.p_value[0])


def _line_through_groups(at, y, labels):
    assume(labels.max() > 1)
    X = with_ones(labels)
    return at(X=X, Z=dummies(labels), y=y), numeric.ols(X, y)


@twin("lack_of_fit_decomposition", numeric.lack_of_fit, grouped())
def pure_error(at, y, labels):
    point, fit = _line_through_groups(at, y, labels)
    found = numeric.lack_of_fit(fit)
    point.value("SSPE", found.rss[1])
    point.value("SSLF", found.ss)


@twin("f_of_lack_of_fit", numeric.lack_of_fit, grouped())
def lack_of_fit(at, y, labels):
    point, fit = _line_through_groups(at, y, labels)
    found = numeric.lack_of_fit(fit, labels)
    point.test(found.f, found.p_value)


@twin("one_sample_t", numeric.t_test, st.tuples(samples(), NUMBERS, LEVELS))
def one_sample(at, z, mu, level):
    found = numeric.t_test(z, mu=mu, level=level)
    at(z=z, mu=mu).test(found.statistic, found.p_value)
    at(z=z, mu=found.interval[0]).quantile((1 + level) / 2)
    at(z=z, mu=numeric.t_test(z, alternative="less", level=level).interval[1]).quantile(1 - level)


@twin("pooled_t_eq_slope_t", numeric.t_test, st.tuples(samples(), samples()))
def pooled(at, u, v):
    at(x=np.repeat([1, 0], [len(u), len(v)]), y=np.r_[u, v]).right(numeric.t_test(u, v, "pooled").statistic)


@twin("variance_of_difference_of_means", numeric.t_test, st.tuples(samples(), samples()))
def welch(at, u, v):
    at(u=u, v=v, sigma=u.std(ddof=1), tau=v.std(ddof=1)).right(numeric.t_test(u, v).se ** 2)


@twin("oneway_decomposition", numeric.oneway, grouped())
def oneway_squares(at, y, labels):
    found, point = numeric.oneway(y, labels), at(G=dummies(labels), y=y)
    point.value("SSG", found.ss[0])
    point.value("SSE", found.ss[1])
    point.value(r"\bar y_i", found.means)


@twin("oneway_f", numeric.oneway, grouped())
def oneway_f(at, y, labels):
    found = numeric.oneway(y, labels)
    at(G=dummies(labels), y=y).test(found.f[0], found.p_value[0])


def _one_random_factor(at, y, labels, **values):
    Z = dummies(labels)
    return at(Z=Z, mu=0, a=np.zeros(Z.shape[1]), varepsilon=y, **values)


@twin("random_effects_mean_square_within", numeric.random_oneway, grouped())
def variance_within(at, y, labels):
    _one_random_factor(at, y, labels).value(
        r"\frac{y^T (I - P) y}{n - k}", numeric.random_oneway(y, labels).variances[1]
    )


BETWEEN = r"\frac{1}{n_0} \left(\frac{y^T (P - J) y}{k - 1} - \frac{y^T (I - P) y}{n - k}\right)"


@twin("random_effects_mean_square_between", numeric.random_oneway, grouped())
def variance_between(at, y, labels):
    _one_random_factor(at, y, labels).value(BETWEEN, numeric.random_oneway(y, labels).variances[0])


@twin("random_effects_mean_square_between", numeric.reml, grouped(balanced=True))
def reml_of_a_balanced_table(at, y, labels):
    y = y + 50 * labels  # so that the maximum is not at the boundary
    found = numeric.reml(numeric.ols(np.ones((len(y), 1)), y), {"group": labels})
    _one_random_factor(at, y, labels).value(BETWEEN, found.variances[0])


def _two_factor_squares(at, y, a, b, got):
    J, A, B, C = (G @ (G / G.sum(axis=0)).T for G in map(dummies, (0 * a, a, b, 10 * a + b)))
    point = at(y=y, J=J, P_A=A, P_B=B, P_C=C)
    for part, ss in zip(("P_A - J", "P_B - J", "P_C - P_A - P_B + J", "I - P_C"), got, strict=True):
        point.value(rf"\|({part}) y\|^2", ss)


@twin("two_factor_decomposition", numeric.twoway, crossed())
def two_fixed_factors(at, y, a, b):
    _two_factor_squares(at, y, a, b, numeric.twoway(y, a, b).ss)


@twin("two_factor_decomposition", numeric.random_twoway, crossed())
def two_random_factors(at, y, a, b):
    _two_factor_squares(at, y, a, b, numeric.random_twoway(y, a, b).ss)


@twin("noncentrality_of_t", numeric.power_t, st.tuples(st.integers(2, 6), NUMBERS, st.integers(1, 5)))
def noncentral_t(at, n, delta, sd):
    point = at(X=dummies(np.repeat([0, 1], n)), a=[1, -1], beta=[delta, 0], sigma=sd)
    point.value(r"\frac{a^T \beta}{\sqrt{\sigma^2 v}}", numeric.power_t(n, delta, sd).ncp)


def _equal_means(at, means, n, sd):
    k = len(means)
    return at(X=dummies(np.repeat(range(k), n)), A=np.diff(np.eye(k), axis=0), c=np.zeros(k - 1), beta=means, sigma=sd)


DESIGNS = extended(st.tuples(samples(2).map(lambda means: means[:3])), lambda _: [st.integers(2, 4), st.integers(2, 9)])


@twin("noncentrality_of_f", numeric.power_anova, DESIGNS)
def noncentral_f(at, means, n, sd):
    _equal_means(at, means, n, sd).right(len(means) - 1 + numeric.power_anova(means, n, sd).ncp)


@twin("noncentrality_of_f", numeric.power_f, DESIGNS)
def power_of_f(at, means, n, sd):
    df = len(means) - 1, len(means) * (n - 1)
    power = numeric.power_f(*df, numeric.power_anova(means, n, sd).ncp)
    _equal_means(at, means, n, sd).right(power, lambda mean: stats.ncf.sf(stats.f.isf(0.05, *df), *df, mean - df[0]))
