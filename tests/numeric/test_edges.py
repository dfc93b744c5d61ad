"""Each limit lies where it is said to: the last value within it is answered, and those beyond it are refused."""

import numpy as np
import pandas as pd
import pytest

import numeric as nm
from numeric.comparisons import factorial, mixed
from numeric.diagnostics import autocorrelation
from numeric.resampling import permutation
from numeric.selection import branch_and_bound

t = np.arange(24.0)
X, y = np.column_stack([np.ones(24), np.sin(t), np.cos(2 * t)]), np.exp(np.sin(t**2))
Z, a, b, fit = X[:, 1:], t % 2, t % 3, nm.ols(X, y)


def rows(n, p=3):
    return nm.ols(X[:n, :p], y[:n])


def first(value, values=y):
    return np.r_[value, values[1:]]


def pair(correlation, scale=1.0):
    V = np.eye(24)
    V[0, 1] = V[1, 0] = correlation
    return V * scale


#: The cause, a function of one value, the values that it takes, and those that it refuses.
EDGES = [
    ("one column", lambda k: nm.ols(X, np.tile(y[:, None], k)), [1], [0, 2]),
    ("rows and columns", lambda shape: nm.ols(y.reshape(shape), y), [(24,), (24, 1)], [(24, 1, 1)]),
    ("one column", lambda values: nm.ols(X, values), [y], [1.0]),
    ("labels of the inputs", lambda index: nm.wls(pd.DataFrame(X), pd.Series(y), pd.Series(y, index)), [t], [t + 1]),
    ("only one term", lambda j: nm.anova(fit, {"a": [1], "b": [j]}), [2], [1]),
    ("entries, but", lambda n: nm.ols(X, np.resize(y, n)), [24], [23, 25]),
    ("names for 3 columns", lambda names: nm.ols(X, y, names=names), ["abc"], ["ab", "abcd"]),
    ("not dates", lambda kind: nm.ols(X, y.astype(kind)), [np.float32, object], [complex]),
    ("y is infinite in row 0", lambda v: nm.ols(X, first(v)), [1e100, np.nan], [np.inf, -np.inf]),
    ("cannot be negative", lambda w: nm.wls(X, y, first(w)), [0], [-1e-9]),
    ("must be positive", lambda w: nm.predict(fit, X[:1], weights=w), [1e-9], [0, -1]),
    ("new rows have", lambda p: nm.predict(fit, np.ones((2, p))), [3], [2, 4]),
    ("infinite value", lambda v: nm.predict(fit, [1, v, 1]), [np.nan], [np.inf]),
    ("need one", lambda o: nm.predict(nm.ols(X, y, offset=t), X, offset=o), [0, t], [None]),
    ("need one", lambda o: nm.glm(X, b, "poisson", offset=a).predict(X, o), [0], [None]),
    ("between 0 and 1", fit.confint, [1e-9, 1 - 1e-9], [0, 1, -1, np.nan, "95%"]),
    ("position of a column", lambda j: nm.anova(fit, {"term": [j]}), [0, 2], [-1, 3, 1.0]),
    ("C needs", lambda shape: nm.linear_hypothesis(fit, np.eye(*shape)), [(1, 3)], [(0, 3), (1, 2), (1, 4)]),
    ("d needs", lambda n: nm.linear_hypothesis(fit, np.eye(2, 3), np.ones(n)), [1, 2], [0, 3]),
    ("must be finite", lambda v: nm.linear_hypothesis(fit, [0, 1, v[0]], v[1]), [(0, 0)], [(np.nan, 0), (0, np.inf)]),
    ("no error variance", lambda n: nm.linear_hypothesis(rows(n), [0, 1, 0]), [4], [3]),
    ("dependent", lambda gap: nm.linear_hypothesis(fit, [[0, 1e9, 0], [0, 1e9, gap]]), [1], [1e-5]),
    ("must be 0 or 1", lambda v: nm.glm(X, first(v, a)), [0, 1], [-0.01, 1.01]),
    ("cannot be negative", lambda v: nm.glm(X, first(v), "poisson"), [0], [-0.01]),
    ("must come first", lambda p: nm.nested_f(rows(24, p), rows(24, 2)), [1, 2], [3]),
    ("same y", lambda v: nm.nested_f(nm.ols(X[:, 0], first(v)), fit), [y[0]], [0]),
    ("same weights", lambda w: nm.nested_f(nm.wls(X[:, 0], y, w + 0 * t), fit), [1], [2]),
    ("not nested", lambda gap: nm.nested_f(nm.ols(1e6 + gap * y, y), fit), [1e-3], [10]),
    ("not nested", lambda o: nm.nested_f(nm.ols(X[:, 0], y, offset=o), fit), [X[:, 1]], [t]),
    ("one family", lambda f: nm.likelihood_ratio(nm.glm(X[:, 0], a), nm.glm(X, a, f)), ["logit"], ["probit"]),
    ("no pure error", lambda k: nm.lack_of_fit(nm.ols(t % k, y)), [23], [24]),
    ("cannot lack fit", lambda k: nm.lack_of_fit(nm.ols(np.vander(t % k, 2), y)), [3], [2]),
    ("equal in every column", lambda g: nm.lack_of_fit(nm.ols(b, y), g), [b, t % 6], [a, t % 4]),
    ("has no group", lambda g: nm.lack_of_fit(nm.ols(b, y), first(g, b)), [0], [np.nan]),
    ("V must be 24×24", lambda n: nm.gls(X, y, np.eye(n)), [24], [23, 25]),
    ("on its diagonal", lambda v: nm.gls(X, y, np.diag(first(v))), [1e-9], [0, -0.5]),
    ("symmetric", lambda gap: nm.gls(X, y, 1e6 * (pair(0.5) + gap * np.eye(24, k=1))), [1e-11], [1e-9]),
    ("singular", lambda gap: nm.gls(X, y, pair(1 - gap, 1e6)), [1e-13], [1e-14]),
    ("singular", lambda gap: nm.gls(X, y, pair(1 - gap, 1e-6)), [1e-13], [1e-14]),
    ("between -1 and 1", lambda rho: nm.gls_ar1(X, y, rho), [-0.999, 0.999], [-1, 1]),
    ("at least 2 residual", lambda n: nm.gls_ar1(X[:n, 0], y[:n], method="ML"), [4], [2, 1]),
    ("no residual degrees", lambda n: nm.gls_ar1(X[:n], y[:n], 0.5), [4], [3]),
    ("fit is exact", lambda noise: nm.gls_ar1(X, 1e6 * (X[:, 1] + noise * y)), [1e-13], [0]),
    ("at least 2 degrees", lambda n: nm.durbin_watson(rows(n)), [5], [4, 3]),
    ("from 1 to 23", lambda lags: nm.acf(y, lags), [1, 23], [0, 24]),
    ("from 1 to 23", lambda lag: nm.lag_plot(y, lag), [23], [0, 24]),
    ("from 0 to 3", lambda k: nm.ljung_box(y, 4, k), [0, 3], [-1, 4]),
    ("does not vary", nm.acf, [[1, 1.5]], [[1], [2, 2]]),
    ("fit is exact", lambda size: nm.breusch_pagan(nm.ols(X, size * y)), [1e-9], [0]),
    ("every y to be positive", lambda v: nm.boxcox_transform([v], 1), [1e-9], [0, -1]),
    ("every y to be positive", lambda v: nm.boxcox(nm.ols(X, first(v))), [0.01], [0, -0.5]),
    ("2 residual degrees", lambda n: nm.boxcox(rows(n, 1)), [3], [2, 1]),
    ("lambdas must lie within ±15", lambda lam: nm.boxcox(fit, [lam]), [-150, 150], [-160, 160]),
    ("at least 2 values", lambda n: nm.t_test(y[:n]), [2], [1, 0]),
    ("too small", lambda n: nm.t_test(y[: n[0]], y[: n[1]]), [(2, 2)], [(1, 5), (5, 1)]),
    ("too small", lambda n: nm.t_test(y[: n[0]], y[: n[1]], "pooled"), [(1, 2), (2, 1)], [(1, 1), (0, 5)]),
    ("needs a second", lambda kind: nm.t_test(y, kind=kind), ["welch"], ["paired", "pooled"]),
    ("do not vary", lambda v: nm.t_test([0, v], [1, 1]), [1e-9], [0]),
    ("needs a value", lambda n: nm.permutation_test(y[: n[0]], y[: n[1]]), [(1, 1)], [(0, 2), (2, 0)]),
    ("takes no draws", lambda exact: nm.permutation_test(y, y, exact=exact, draws=1), [False], [True]),
    ("df1", lambda df: nm.power_f(df, 5, 1), [0.5], [0]),
    ("df2", lambda df: nm.power_f(5, df, 1), [0.5], [0]),
    ("ncp cannot", lambda ncp: nm.power_f(1, 5, ncp), [0], [-0.01]),
    ("n must be", lambda n: nm.power_t(n, 1), [1.5], [1]),
    ("sd must be", lambda sd: nm.power_t(5, 1, sd), [0.01], [0]),
    ("already at", lambda power: nm.power_t(5, power=power), [0.051], [0.05, 0.04]),
    ("no n gives", lambda delta: nm.power_t(delta=delta, power=0.8), [1e-5], [0]),
    ("exactly two", lambda v: nm.power_t(v[0], v[1], power=v[2]), [(5, 1, None)], [(5, 1, 0.8), (None, 1, None)]),
    ("exactly two", lambda v: nm.power_t(v[0], v[1], power=v[2]), [(5, None, 0.8)], [(None, None, 0.8)]),
    ("exactly one", lambda power: nm.power_anova([0, 1], 5, power=power), [None], [0.8]),
    ("at least 2 groups", lambda means: nm.power_anova(means, 5), [[0, 1]], [[], [0], [0, np.nan]]),
    ("not negative", lambda lam: nm.lasso_path(Z, y, [lam]), [0], [-1e-9, np.inf]),
    ("list of numbers", lambda lams: nm.ridge_path(Z, y, lams), [1, [1]], [[], [[1]]]),
    ("one number", lambda ridge: nm.elastic_net_path(Z, y, ridge=ridge), [1], [[1]]),
    ("at least 2 complete", lambda n: nm.ridge_path(Z[:n], y[:n]), [2], [1]),
    ("components must", lambda k: nm.pcr(Z, y, k), [0, 2], [-1, 3, 0.5, [], [[1]]]),
    ("no column of X varies", lambda A: nm.pca(A), [X[:, :2]], [X[:, :1]]),
    ("no column of X varies", lambda A: nm.best_subsets(A, y), [X[:, :2]], [X[:, :1]]),
    ("y does not vary", lambda size: nm.stepwise(Z, size * y), [1e-9], [0]),
    ("same name", lambda names: nm.stepwise(pd.DataFrame(Z, columns=names), y), [["a", "b"]], [["a", "a"]]),
    ("same name", lambda names: nm.anova(nm.ols(Z, y, names=names)), ["ab"], ["aa"]),
    ("select forward", lambda n: nm.stepwise(Z[:n], y[:n], "backward"), [4], [3]),
    ("max_size", lambda size: nm.best_subsets(Z, y, size), [1, 9], [0]),
    ("from 2 to 24", lambda folds: nm.cross_validate(fit, folds), [2, 24], [1, 25]),
    ("at least 2 folds", lambda k: nm.cross_validate(fit, t % k), [2], [1]),
    ("has no fold", lambda label: nm.cross_validate(fit, first(label, b)), [0], [np.nan]),
    ("at least 2", nm.train_test_split, [2], [1]),
    ("too many for", lambda test: nm.split_inference(Z, y, lambda Z, y: [0], test=test, rng=0), [3 / 24], [2 / 24]),
    ("more rows than", lambda n: nm.bootstrap(rows(n), draws=1), [4], [3]),
    ("a row of 24", lambda s: nm.bootstrap(fit, indices=np.ones(s, int)), [(1, 24)], [24, (0, 24), (1, 23), (1, 25)]),
    ("from 0 to 23$", lambda i: nm.bootstrap(fit, indices=[[i, *range(1, 24)]]), [0, 23], [-1, 24, 1.0]),
    ("need the pairs", lambda how: nm.bootstrap(fit, how, 9, 0).confint(0.9, "bca"), ["pairs"], ["residual"]),
    ("one label for each", lambda n: nm.oneway(y, np.resize(a, n)), [24], [23, 25]),
    ("all numbers or all text", lambda label: nm.oneway(y, [label, *"ab" * 11, "a"]), ["c", None], [1]),
    ("empty cells", lambda k: nm.twoway(y[k:], t[k:] // 12, t[k:] % 4 // 2, kind="marginal"), [9], [10]),
    ("already have a mean", lambda A: nm.reml(nm.ols(A, y), {"a": a}), [X], [np.vander(a, 2)]),
    ("no degrees of freedom", lambda k: nm.reml(rows(24, 1), {"g": t % k}), [23], [24]),
    ("told apart", lambda other: nm.reml(fit, {"a": a, "b": other}), [b], [1 - a]),
    ("does not vary within", lambda noise: nm.reml(nm.ols(X[:, 0], b + noise * y), {"b": b}), [0.01], [0]),
]


@pytest.mark.parametrize(("cause", "call", "taken", "refused"), EDGES, ids=[edge[0] for edge in EDGES])
def test_the_edge_of_what_is_answered(cause, call, taken, refused):
    assert all(call(value) is not None for value in taken)
    for value in refused:
        with pytest.raises(nm.DataError, match=cause):
            call(value)


SIZES = [
    (autocorrelation, "MOST_EXACT_ROWS", 24, lambda: nm.durbin_watson(fit, exact=True)),
    (branch_and_bound, "MOST_COLUMNS", 2, lambda: nm.best_subsets(Z, y)),
    (branch_and_bound, "MOST_BASES", 3, lambda: nm.best_subsets(Z[:, [0, 0, 0]], y)),
    (branch_and_bound, "MOST_NODES", 1, lambda: nm.best_subsets(Z[:, 0], y)),
    (factorial, "MOST_UNBALANCED_CELLS", 6, lambda: nm.twoway(y[1:], a[1:], b[1:])),
    (mixed, "MOST_LEVELS", 5, lambda: nm.reml(fit, {"a": a, "b": b})),
    (permutation, "MOST_SPLITS", 35, lambda: nm.permutation_test(y[:3], y[3:7])),
]


@pytest.mark.parametrize(("module", "limit", "size", "call"), SIZES, ids=[size[1] for size in SIZES])
def test_a_limit_of_size_is_the_largest_that_is_taken(module, limit, size, call, monkeypatch):
    for enough in size, size + 1:
        monkeypatch.setattr(module, limit, enough)
        assert call() is not None
    for too_little in size - 1, size - 2:
        monkeypatch.setattr(module, limit, too_little)
        with pytest.raises(nm.DataError):
            call()


@pytest.mark.parametrize(("spare", "exact"), [(-1, False), (0, True), (1, True)])
def test_a_test_is_exact_by_default_up_to_its_limit(spare, exact, monkeypatch):
    monkeypatch.setattr(autocorrelation, "EXACT_ROWS", 24 + spare)
    monkeypatch.setattr(permutation, "EXACT_SPLITS", 35 + spare)
    assert ("exact" in repr(nm.durbin_watson(fit))) == exact
    assert nm.permutation_test(y[:3], y[3:7], rng=0).splits == (35 if exact else 10_000)
