"""Least squares against rational arithmetic on the same doubles, on both sides of each choice of method."""

import numpy as np
import pytest
import sympy

import numeric
from numeric.common.inputs import blocks


@pytest.mark.parametrize("noise", [1, 1e-3, 1e-6, 1e-12])
@pytest.mark.parametrize("shift", [0, 10, 100, 1e6])
@pytest.mark.parametrize("scale", [1, 1e-120, 1e120])
def test_coefficients_and_residuals_keep_fourteen_digits(noise, shift, scale):
    rng = np.random.default_rng(0)
    X = np.column_stack([np.ones(20), shift + rng.normal(size=20), scale * rng.normal(size=20)])
    y = X @ [2, 1, 1 / scale] + noise * rng.normal(size=20)
    A, b = (sympy.Matrix(values).applyfunc(sympy.Rational) for values in (X, y))
    coef = (A.T * A).LUsolve(A.T * b)
    residuals = np.array(b - A * coef, float).ravel()
    fit = numeric.ols(X, y)
    np.testing.assert_allclose(fit.coef, np.array(coef, float).ravel(), rtol=1e-14)
    limit = 2.0**-90 * np.abs(y).max()  # of the extra precision
    np.testing.assert_allclose(fit.residuals, residuals, rtol=0, atol=1e-14 * np.abs(residuals).max() + limit)


def test_many_blocks_of_rows_give_the_fit_of_one():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(30, 4)), rng.normal(size=30)
    once, repeated = numeric.ols(X, y), numeric.ols(np.tile(X, (3000, 1)), np.tile(y, 3000))
    np.testing.assert_allclose(repeated.coef, once.coef, rtol=1e-13)
    np.testing.assert_allclose(numeric.leverage(repeated)[-30:] * 3000, numeric.leverage(once), rtol=1e-13)


@pytest.mark.parametrize("shift", [0, 1e5])
def test_large_fits_agree_with_those_of_the_rows_that_they_repeat(shift):
    rng = np.random.default_rng(0)
    X, y = np.column_stack([np.ones(30), shift + rng.normal(size=(30, 3))]), rng.poisson(3, size=30)
    many = np.tile(X, (400, 1)), np.tile(y, 400)
    once, repeated = numeric.glm(X, y, "poisson"), numeric.glm(*many, "poisson")
    np.testing.assert_allclose([repeated.coef, repeated.se * 20], [once.coef, once.se], rtol=1e-9)
    np.testing.assert_allclose(numeric.lasso_path(*many).coef, numeric.lasso_path(X, y).coef, rtol=1e-9)


@pytest.mark.parametrize("block", [7, 2048])
def test_the_approximate_durbin_watson_p_value_is_near_the_exact_one(block, monkeypatch):
    monkeypatch.setattr("numeric.diagnostics.autocorrelation.blocks", lambda n: blocks(n, block))
    rng, t = np.random.default_rng(0), np.arange(120)
    X = np.column_stack([np.ones(120), np.sin(t / 5), rng.normal(size=120)])
    fit = numeric.wls(X, rng.normal(size=120), t % 5)
    exact, approximate = (numeric.durbin_watson(fit, exact=exact).p_value for exact in (True, False))
    assert approximate == pytest.approx(exact, abs=5e-4)
