"""Statements about distributions, as events of known chance: a test rejects, or an interval covers.

The samples are small where a statement is exact, so that a wrong degree of freedom shows. The level is 80%, at which
a few hundred trials see a wrong spread better than at 95%.
"""

import numpy as np

import numeric
from tests.twins.registry import law
from tests.twins.samples import with_ones

ALPHA, LEVEL = 0.2, 0.8
BETA = np.array([1.0, -2.0, 0.0])
SMALL, LARGE = (with_ones(np.random.default_rng(n).normal(size=(n, 2))) for n in (6, 200))
GROUPS = np.repeat([0, 1, 2], [2, 2, 3])
A, B, _ = np.indices((2, 3, 2)).reshape(3, -1)


def _fit(rng, X=SMALL, beta=BETA, sd=2):
    return numeric.ols(X, X @ beta + sd * rng.normal(size=len(X)))


def _covers(intervals, truth):
    lower, upper = np.transpose(intervals)
    return (lower <= truth) & (truth <= upper)


@law(numeric.ols, LEVEL)
def coefficients_are_covered(rng):
    return _covers(_fit(rng).confint(LEVEL), BETA)


@law(numeric.ols, ALPHA)
def size_of_the_t_and_f_tests(rng):
    fit = _fit(rng, beta=np.array([5, 0, 0]))
    return [fit.p_value[2] < ALPHA, fit.f_test.p_value < ALPHA]


@law(numeric.wls, LEVEL)
def weighted_coefficients_are_covered(rng):
    w = np.arange(1, 7) ** 3
    return _covers(numeric.wls(SMALL, SMALL @ BETA + rng.normal(size=6) / np.sqrt(w), w).confint(LEVEL), BETA)


@law(numeric.gls_ar1, LEVEL)
def correlated_coefficients_are_covered(rng):
    V = 0.8 ** np.abs(np.subtract.outer(range(6), range(6)))
    return _covers(numeric.gls_ar1(SMALL, rng.multivariate_normal(SMALL @ BETA, V), 0.8).confint(LEVEL), BETA)


@law(numeric.predict, LEVEL)
def means_and_new_values_are_covered(rng):
    found, mean = numeric.predict(_fit(rng), [[1, 1, 1]], level=LEVEL), BETA.sum()
    return [*_covers(found.confidence, mean), *_covers(found.prediction, mean + 2 * rng.normal())]


@law(numeric.linear_hypothesis, ALPHA)
def size_of_a_linear_hypothesis(rng):
    return numeric.linear_hypothesis(_fit(rng), [[1, 1, 0], [0, 0, 1]], [-1, 0]).p_value < ALPHA


@law(numeric.lack_of_fit, ALPHA)
def size_of_lack_of_fit(rng):
    return numeric.lack_of_fit(_fit(rng, with_ones(GROUPS), BETA[:2])).p_value < ALPHA


@law(numeric.durbin_watson, ALPHA)
def size_of_durbin_watson(rng):
    return [
        numeric.durbin_watson(_fit(rng), "two-sided").p_value < ALPHA,
        numeric.durbin_watson(_fit(rng, LARGE), exact=False).p_value < ALPHA,
    ]


@law(numeric.ljung_box, ALPHA)
def size_of_ljung_box(rng):
    return numeric.ljung_box(rng.normal(size=200), 4).p_value < ALPHA


@law(numeric.breusch_pagan, ALPHA)
def size_of_breusch_pagan(rng):
    return numeric.breusch_pagan(_fit(rng, LARGE)).p_value < ALPHA


@law(numeric.robust, LEVEL)
def robust_intervals_cover_under_unequal_variances(rng):
    return _covers(numeric.robust(_fit(rng, LARGE, sd=np.abs(LARGE[:, 1]))).confint(LEVEL), BETA)


@law(numeric.bootstrap, LEVEL)
def bootstrap_intervals_cover(rng):
    found = numeric.bootstrap(_fit(rng, LARGE), draws=200, rng=rng)
    return [_covers(found.confint(LEVEL, kind), BETA)[1] for kind in ("percentile", "basic", "normal")]


@law(numeric.likelihood_ratio, ALPHA)
def size_of_the_likelihood_ratio_and_wald_tests(rng):
    y = rng.poisson(np.exp(LARGE @ BETA / 4))
    small, large = numeric.glm(LARGE[:, :2], y, "poisson"), numeric.glm(LARGE, y, "poisson")
    return [numeric.likelihood_ratio(small, large).p_value < ALPHA, large.p_value[2] < ALPHA]


@law(numeric.t_test, ALPHA)
def size_of_t_tests(rng):
    u, v = rng.normal(size=(2, 3))
    tests = [numeric.t_test(u, alternative="less"), numeric.t_test(u, v, "pooled"), numeric.t_test(u, v, "paired")]
    tests.append(numeric.t_test(5 * rng.normal(size=8), rng.normal(size=20)))
    return [test.p_value < ALPHA for test in tests]


@law(numeric.oneway, ALPHA)
def size_of_oneway(rng):
    return numeric.oneway(rng.normal(size=len(GROUPS)), GROUPS).p_value[0] < ALPHA


@law(numeric.random_twoway, ALPHA)
def size_of_main_effects_under_a_random_interaction(rng):
    return numeric.random_twoway(3 * rng.normal(size=(2, 3))[A, B] + rng.normal(size=len(A)), A, B).p_value[:2] < ALPHA


DETECTED = numeric.power_t(4, power=0.6, sd=2).delta


@law(numeric.power_t, 0.6)
def a_t_test_has_the_power_promised(rng):
    return numeric.t_test(rng.normal(DETECTED, 2, 4), rng.normal(0, 2, 4), "pooled").p_value < 0.05


@law(numeric.power_anova, numeric.power_anova([0, 1, 3], 3, 1.5).power)
def an_f_test_has_the_power_promised(rng):
    means = np.repeat([0, 1, 3], 3)
    return numeric.oneway(rng.normal(means, 1.5), means).p_value[0] < 0.05


@law(numeric.permutation_test, ALPHA)
def size_of_permutation_tests_of_skewed_data(rng):
    u, v = rng.exponential(size=(2, 3))
    options = {"alternative": "greater"}, {"draws": 9, "rng": rng, "alternative": "less"}
    samples = (u, v), rng.exponential(size=(2, 10))
    return [numeric.permutation_test(*s, **o).p_value <= ALPHA for s, o in zip(samples, options, strict=True)]


@law(numeric.split_inference, ALPHA)
def size_after_choosing_the_best_of_several_null_columns(rng):
    found = numeric.split_inference(
        rng.normal(size=(12, 5)), rng.normal(size=12), lambda Z, y: [np.abs(y @ Z).argmax()], rng=rng
    )
    return found.p_value[1] < ALPHA


@law(numeric.train_test_split, 0.25)
def every_row_is_as_likely_to_be_tested(rng):
    train, test = numeric.train_test_split(8, rng=rng)
    assert sorted([*train, *test]) == list(range(8))
    return np.isin(range(8), test)
