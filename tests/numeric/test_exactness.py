"""Least squares against rational arithmetic on the same doubles, on both sides of each choice of method."""

import numpy as np
import pytest
import sympy

import numeric


@pytest.mark.parametrize("noise", [1, 1e-3, 1e-6, 1e-12])
@pytest.mark.parametrize("shift", [0, 10, 100, 1e6])
@pytest.mark.parametrize("scale", [1, 1e-120, 1e120])
def test_coefficients_and_residuals_keep_thirteen_digits(noise, shift, scale):
    rng = np.random.default_rng(0)
    X = np.column_stack([np.ones(20), shift + rng.normal(size=20), scale * rng.normal(size=20)])
    y = X @ [2, 1, 1 / scale] + noise * rng.normal(size=20)
    A, b = (sympy.Matrix(values).applyfunc(sympy.Rational) for values in (X, y))
    coef = (A.T * A).LUsolve(A.T * b)
    residuals = np.array(b - A * coef, float).ravel()
    fit = numeric.ols(X, y)
    np.testing.assert_allclose(fit.coef, np.array(coef, float).ravel(), rtol=1e-13)
    np.testing.assert_allclose(fit.residuals, residuals, rtol=0, atol=1e-14 * np.abs(residuals).max())


def test_many_blocks_of_rows_give_the_fit_of_one():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(30, 4)), rng.normal(size=30)
    once, repeated = numeric.ols(X, y), numeric.ols(np.tile(X, (3000, 1)), np.tile(y, 3000))
    np.testing.assert_allclose(repeated.coef, once.coef, rtol=1e-13)
    np.testing.assert_allclose(numeric.leverage(repeated)[-30:] * 3000, numeric.leverage(once), rtol=1e-13)
