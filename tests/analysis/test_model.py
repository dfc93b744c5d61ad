"""The model of a formula knows its rows, its terms and how to code new rows."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose
from statsmodels.stats.anova import anova_lm

import numeric
from numeric.analysis import fit
from numeric.analysis.summary import statistics

rng = np.random.default_rng(0)
N = 60
DATA = pd.DataFrame(
    {
        "x": rng.normal(size=N),
        "z": rng.normal(size=N),
        "a": rng.choice(["F", "M", "X"], N),
        "k": rng.choice([1, 2, 10], N),
        "flag": rng.random(N) < 0.5,
        "day": pd.date_range("2024-01-01", periods=N, freq="3D"),
        "y": rng.poisson(4, N),
        "firm": np.arange(N) // 5,
    },
    index=[f"r{k}" for k in range(N)],
)
GAPPED = DATA.assign(x=DATA.x.mask(DATA.index.isin(["r2", "r7"])))


def test_influence_names_the_rows_of_the_data():
    found = numeric.influence(fit(GAPPED.assign(y=DATA.y + 99 * (DATA.index == "r30")), "y ~ x").model)
    worst = found.cooks_distance.argmax()
    assert (found.labels[worst], found.rows[worst], found.fit.missing) == ("r30", 30, 2)


@pytest.mark.parametrize(("kind", "number"), [("sequential", 1), ("hierarchical", 2), ("marginal", 3)])
def test_anova_tests_each_term_whatever_the_baseline(kind, number):
    peer = anova_lm(smf.ols("y ~ C(a, Sum) * C(k, Sum) + C(a, Sum) * x", GAPPED).fit(), typ=number).F.dropna()
    for a in "a", 'relevel(a, "M")':
        found = numeric.anova(fit(GAPPED, f"y ~ {a} * factor(k) + {a} * x").model, kind=kind)
        assert found.terms == (a, "factor(k)", "x", f"{a}:factor(k)", f"{a}:x", "Residuals")
        if kind == "sequential":  # the peer puts x after the first interaction
            assert_allclose(found.f[[0, 1, 4]], peer.iloc[[0, 1, 4]])
        else:
            assert_allclose(sorted(found.f[:-1]), sorted(peer.drop("Intercept", errors="ignore")))


@pytest.mark.parametrize(
    "terms",
    [
        "a * poly(x, 3) + factor(k)",
        "scale(x) + I(z - mean(z)) + cut(z, 3) + flag + day",
        "ordered(k) + relevel(a, 2) + poly(x, z, degree = 2) + offset(z)",
        "interaction(a, flag) + as.numeric(factor(k)) + I(x / sd(x))",
        "I(a == 'M') + I(k %in% c(1, 2)) + factor(k, labels = c('p', 'q', 'p')):x",
        "0 + x + offset(z)",
    ],
)
def test_a_row_of_the_data_is_predicted_as_it_was_fitted(terms):
    linear, counts = (fit(DATA, f"y ~ {terms}", family=family).model for family in (None, "poisson"))
    for rows in [5], np.flatnonzero(DATA.a == "F")[:3]:
        new = DATA.iloc[rows].drop(columns="y")
        found = numeric.predict(linear, new)
        assert list(found.labels) == list(new.index)
        assert_allclose(found.fit, linear.fitted[rows])
        assert_allclose(found.se, linear.sigma * np.sqrt(numeric.leverage(linear)[rows]))
        assert_allclose(counts.predict(new), counts.fitted[rows])


def test_new_rows_that_are_incomplete_unknown_or_coded_already():
    model = fit(DATA, "y ~ a + x").model
    coded = pd.DataFrame([[1, 1, 0, 2]], columns=model.names)
    for new in {"a": "M", "x": 2}, pd.Series({"a": "M", "x": 2}), coded, [1, 1, 0, 2]:
        assert_allclose(numeric.predict(model, new).fit, model.coef @ [1, 1, 0, 2])
    assert np.isnan(numeric.predict(model, {"a": [None, "M"], "x": [1, None]}).fit).all()
    with pytest.raises(numeric.DataError, match="a is 'Q', but the fit knows only 'F', 'M' and 'X'"):
        numeric.predict(model, {"a": "Q", "x": 2})
    with pytest.raises(numeric.DataError, match="no column x in the new rows"):
        numeric.predict(model, {"a": "M"})


def test_a_date_has_a_slope_by_the_day():
    found = fit(DATA, "y ~ day")
    assert_allclose(found.coef, np.polyfit(19723 + 3 * np.arange(N), DATA.y, 1)[::-1])
    assert "Counted in days since 1970-01-01: day." in str(found)
    assert len(fit(DATA[:4], "y ~ factor(day)").terms) == 4


@pytest.mark.parametrize("first", [4 * 10**15, 2**62])
def test_long_ids_stay_apart(first):
    assert_allclose(fit(DATA.assign(k=DATA.k + first), "y ~ factor(k)").coef, fit(DATA, "y ~ factor(k)").coef)


def test_a_full_set_of_dummies_is_an_intercept():
    dummies, y = pd.get_dummies(DATA.a), 1000 + DATA.x
    found, usual = numeric.ols(dummies, y), numeric.ols(dummies.assign(F=1), y)
    assert_allclose([found.r2, found.f_test.p_value], [usual.r2, usual.f_test.p_value])
    assert numeric.glm(dummies, DATA.y, "poisson").intercept
    assert not numeric.ols(1e6 + DATA[["x", "z"]], y).intercept


@pytest.mark.parametrize("terms", ["a", "x + a", "a * factor(k) + x"])
@pytest.mark.parametrize("weights", [None, "k"])
def test_a_formula_that_spans_the_constant_has_an_intercept(terms, weights):
    data = DATA.assign(y=100 + DATA.z, x=50 + DATA.x)
    found, usual = (fit(data, f"y ~ {start} + {terms}", weights=weights) for start in "01")
    assert statistics(found) == statistics(usual)
    assert found.checks == usual.checks
    assert_allclose(numeric.vif(found.model).vif, numeric.vif(usual.model).vif)
    for kind in "sequential", "hierarchical", "marginal":
        pd.testing.assert_frame_equal(*(numeric.anova(each.model, kind=kind).to_frame() for each in (found, usual)))
    found, usual = (fit(DATA, f"y ~ {start} + {terms}", weights=weights, family="poisson") for start in "01")
    assert statistics(found) == statistics(usual)
    assert_allclose(numeric.vif(found.model).vif, numeric.vif(usual.model).vif)


def test_a_line_through_the_origin_has_no_intercept():
    assert "R² (about zero)" in str(fit(DATA, "y ~ 0 + x"))


@pytest.mark.parametrize("kind", ["sequential", "hierarchical", "marginal"])
def test_a_full_set_of_dummies_is_one_term(kind):
    model = numeric.ols(pd.get_dummies(DATA.a), 100 + DATA.x)
    found = numeric.anova(model, kind=kind)
    assert (found.terms, found.df[0]) == (("F + M + X", "Residuals"), 2)
    assert_allclose(found.f[0], model.f_test.statistic)


@pytest.mark.parametrize("columns", [["x", "F", "M", "X"], ["F", "M", "X", "x", "one"], ["x", "one"], ["x", "F"]])
@pytest.mark.parametrize("intercept", [None, False])
def test_the_terms_add_up_to_the_overall_test(columns, intercept):
    model = numeric.ols(DATA.join(pd.get_dummies(DATA.a)).assign(one=1)[columns], 100 + DATA.z, intercept=intercept)
    found = numeric.anova(model)
    assert_allclose([found.df[:-1].sum(), found.ss[:-1].sum()], [model.f_test.df[0], model.explained_ss])


def test_errors_and_instruments_are_those_of_numeric():
    X, Z = (GAPPED[columns].assign(one=1)[["one", *columns]] for columns in (["x", "k"], ["z", "firm", "k"]))
    for formula, model in (
        ("y ~ x + k", numeric.ols(X, DATA.y)),
        ("y ~ x + k | z + firm + k", numeric.two_stage(X, DATA.y, Z)),
    ):
        assert_allclose(fit(GAPPED, formula).se, model.se)
        assert_allclose(fit(GAPPED, formula, cluster="firm").p_value, numeric.clustered(model, DATA.firm).p_value)
        assert_allclose(fit(GAPPED, formula, newey_west=2).se, numeric.newey_west(model, 2).se)
    found = fit(GAPPED, "y ~ x | z", cluster="firm")
    assert {"Weak instruments", "Few clusters"} <= {check.topic for check in found.advice}
    assert "Two-stage least squares on 58 rows of the data, with standard errors for 12 clusters of firm" in str(found)
    assert fit(GAPPED, "y ~ k", cluster="x").n == 58
    assert [fit(DATA, "y ~ x", newey_west=lags).lags for lags in (False, 0, True, 1)] == [None, 0, 3, 1]


@pytest.mark.parametrize(
    ("formula", "options", "message"),
    [
        ("y ~ x + k | z", {}, "not identified: it needs 1 more instrument related to x, k"),
        ("y ~ x | z | k", {}, "after one bar"),
        ("y ~ x | z", {"family": "poisson"}, "least squares only"),
        ("y ~ x", {"cluster": "firm", "robust": "HC1"}, "choose one"),
        ("y ~ x", {"cluster": "I(0 * k)"}, "at least two clusters"),
        ("y ~ x", {"newey_west": 60}, "lags must be a whole number from 0 to 59"),
    ],
)
def test_what_cannot_be_fitted_is_named(formula, options, message):
    with pytest.raises(numeric.DataError, match=message):
        fit(DATA, formula, **options)


@pytest.mark.parametrize("baseline_rows", [1, 300])
def test_a_factor_of_many_levels_is_the_fit_within_them(baseline_rows):
    g = np.r_[np.zeros(baseline_rows), 1, np.repeat(np.arange(2, 220), 3)]
    frame = pd.DataFrame(np.random.default_rng(1).normal(size=(len(g), 2)), columns=["x", "y"])
    found, within = fit(frame.assign(g=g), "y ~ x + factor(g)"), frame - frame.groupby(g).transform("mean")
    assert_allclose(found.coef[1], within.x @ within.y / (within.x @ within.x), rtol=1e-12)
    sizes = frame.groupby(g).x.transform("size")
    assert_allclose(found.leverage, 1 / sizes + within.x**2 / (within.x @ within.x), rtol=1e-12)
    np.testing.assert_array_equal(found.leverage == 1, sizes == 1)
