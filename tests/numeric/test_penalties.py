"""Ridge, lasso, elastic net and principal components, by the conditions that characterise their answers."""

from contextlib import suppress

import numpy as np
import pytest
import sympy

import numeric


def gaussian(rng, n=30, p=8):
    X = rng.normal(size=(n, p)) + rng.normal(size=(n, 1))
    return X, X[:, 0] - X[:, 1] + rng.normal(size=n)


def wide(rng):
    return gaussian(rng, 12, 40)


def tied(rng):
    n, p = rng.integers(3, 12, size=2)
    return rng.integers(2, size=(n, p)) * 1.0, rng.integers(3, size=n) * 1.0


def aliased(rng):
    X, y = gaussian(rng)
    return np.column_stack([X, X[:, 0], -X[:, 1], X[:, 2] + X[:, 3], np.full(len(y), 0.1)]), y


def collinear(rng):
    X, y = gaussian(rng)
    return X[:, :1] + 1e-4 * X, y


def uneven(rng):
    X, y = gaussian(rng)
    return X * np.logspace(-8, 8, X.shape[1]), y


def exact(rng):
    X, _ = gaussian(rng)
    return X, 3 + X[:, 0] - 2 * X[:, 4]


DESIGNS = [gaussian, wide, tied, aliased, collinear, uneven, exact]


def assert_kkt(X, y, path, accuracy=1e-10):
    X, y = X - X.mean(axis=0), y - y.mean()
    lengths = np.linalg.norm(X, axis=0)
    for lam, b in zip(path.lams, path.slopes, strict=True):
        pull = 2 * ((y - X @ b) @ X - path.ridge * b)
        rounding = accuracy * (lengths * (np.linalg.norm(y) + lengths @ np.abs(b)) + lam) + 1e-25
        assert (np.abs(pull) <= lam + rounding).all()
        assert (np.abs(pull - lam * np.sign(b)) <= rounding)[b != 0].all()


@pytest.mark.parametrize("ridge", [0, 0.7])
@pytest.mark.parametrize("design", DESIGNS)
def test_the_path_is_optimal_at_its_knots_and_between_them(design, ridge):
    for seed in range(20):
        X, y = design(np.random.default_rng(seed))
        path = numeric.elastic_net_path(X, y, ridge=ridge)
        assert path.lams[-1] == 0 and (np.diff(path.lams) < 0).all() and not path.slopes[0].any()
        assert_kkt(X, y, path)
        between = np.append((path.lams[1:] + path.lams[:-1]) / 2, 2 * path.lams[0])
        assert_kkt(X, y, numeric.elastic_net_path(X, y, between, ridge=ridge))


@pytest.mark.parametrize("digits", range(4, 14))
def test_a_rounded_copy_of_a_column_can_take_its_place(digits):
    for seed in range(10):
        X, y = gaussian(np.random.default_rng(seed), 20, 20)
        X = np.column_stack([X, X[:, :10].round(digits)])
        assert_kkt(X, y, numeric.lasso_path(X, y), accuracy=1e-7)


def test_high_powers_give_the_optimum_or_an_error():
    solved = 0
    for seed in range(30):
        rng = np.random.default_rng(seed)
        x = rng.random(40)
        X, y = x[:, None] ** np.arange(1, rng.integers(8, 20)), np.sin(6 * x) + rng.normal(size=40) / 10
        with suppress(numeric.ConvergenceError):
            assert_kkt(X, y, numeric.lasso_path(X, y), accuracy=1e-6)
            solved += 1
    assert solved > 25


def test_ties_leave_no_specks_of_rounding():
    for seed in range(100):
        slopes = numeric.lasso_path(*tied(np.random.default_rng(seed))).slopes
        assert (np.abs(slopes[slopes != 0]) > 1e-9).all()


def test_penalties_come_back_in_the_order_given_with_exact_zeros_at_knots():
    X, y = gaussian(np.random.default_rng(0), 25, 40)
    whole = numeric.lasso_path(X, y)
    assert (np.diff(whole.nonzero) <= 0).any()  # some column leaves
    for chosen in [3, 0, 3, 7], *([k] for k in range(len(whole.lams))):
        assert np.array_equal(numeric.lasso_path(X, y, whole.lams[chosen]).slopes, whole.slopes[chosen])
    assert not numeric.lasso_path(X, y, whole.lam_max).slopes.any()


def test_ridge_is_exact_when_scales_differ_by_sixteen_orders():
    X, y = uneven(np.random.default_rng(0))
    A = sympy.Matrix(np.column_stack([np.ones(len(y)), X, y])).applyfunc(sympy.Rational)
    gram = A[:, :-1].T * A
    for lam in 0, 3, 10**6:
        want = (gram[:, :-1] + sympy.diag(0, *[lam] * X.shape[1])).LUsolve(gram[:, -1])
        np.testing.assert_allclose(numeric.ridge_path(X, y, lam).coef[0], np.array(want, float).ravel(), rtol=1e-11)


@pytest.mark.parametrize("design", [gaussian, wide, aliased])
def test_ridge_leaves_one_out_without_refitting(design):
    (X, y), lams = design(np.random.default_rng(0)), [1e-6, 0.5, 40]
    rest = ~np.eye(len(y), dtype=bool)
    errors = [y[~r] - numeric.ridge_path(X[r], y[r], lams).predict(X[~r])[0] for r in rest]
    np.testing.assert_allclose(numeric.ridge_path(X, y, lams).loo_error, np.mean(np.square(errors), axis=0), rtol=1e-8)


@pytest.mark.parametrize("design", [gaussian, wide, aliased])
def test_components_are_uncorrelated_and_all_of_them_give_least_squares(design):
    X, y = design(np.random.default_rng(0))
    found = numeric.pca(X, standardize=True)
    np.testing.assert_allclose(np.cov(found.scores.T), np.diag(found.variance), atol=1e-12)
    np.testing.assert_allclose(found.transform(X), found.scores, atol=1e-12)
    fitted = numeric.ols(np.column_stack([np.ones(len(y)), X]), y).fitted
    np.testing.assert_allclose(numeric.pcr(X, y).predict(X)[:, -1], fitted, atol=1e-10)


@pytest.mark.parametrize(
    ("tune", "path", "values"),
    [
        (numeric.tune_ridge, numeric.ridge_path, [100, 3, 0.1]),
        (numeric.tune_lasso, numeric.lasso_path, [100, 3, 0.1]),
        (numeric.tune_pcr, numeric.pcr, [0, 2, 8]),
    ],
)
def test_tuning_scales_and_fits_each_training_set_by_itself(tune, path, values):
    X, y = gaussian(np.random.default_rng(0))
    fold = np.arange(len(y)) % 5
    fits = [path(X[fold != k], y[fold != k], values, standardize=True) for k in range(5)]
    losses = np.array([((y[fold == k, None] - fit.predict(X[fold == k])) ** 2).mean(0) for k, fit in enumerate(fits)])
    found = tune(X, y, values, standardize=True, folds=fold)
    np.testing.assert_allclose(found.error, losses.mean(axis=0))
    np.testing.assert_allclose(found.se, losses.std(axis=0, ddof=1) / np.sqrt(5))
    assert found.best == values[found.error.argmin()]
    assert found.best_1se == values[np.argmax(found.error <= found.error.min() + found.se[found.index])]
    np.testing.assert_allclose(found.predict(X), path(X, y, [found.best], standardize=True).predict(X)[:, 0])
