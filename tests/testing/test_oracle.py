import numpy as np
import pytest
import sympy
from hypothesis import given

from derivations.errors import InputError
from derivations.testing import exact, strategies


def rational(array):
    return sympy.Matrix(array).applyfunc(sympy.Rational)


def test_a_line_through_three_points():
    fit = exact([[1, 0], [1, 1], [1, 2]], [0, 0, 3])
    assert (fit.coef.tolist(), fit.fitted.tolist(), fit.sigma2) == ([-0.5, 1.5], [-0.5, 1, 2.5], 1.5)
    assert fit.cov.tolist() == [[1.25, -0.75], [-0.75, 0.75]]
    assert fit.leverage.tolist() == [5 / 6, 1 / 3, 5 / 6]
    assert fit.cooks_distance == pytest.approx([2.5, 0.25, 2.5], rel=1e-15)


@given(strategies.problems("gls", strategies.designs((2, 5), (2, 3), condition=1e14)))
def test_it_rounds_the_closed_form_correctly_however_ill_conditioned(problem):
    X, y, V = rational(problem.X), rational(problem.y), rational(problem.V)
    WX = V.LUsolve(X)
    b = (X.T * WX).LUsolve(WX.T * y)
    assert exact(like="gls", **problem.arguments).coef.tolist() == [entry.p / entry.q for entry in b]


def test_a_dependent_column_gets_zero():
    fit = exact([[1, 2], [1, 2], [1, 2]], [1, 2, 6])
    assert (fit.coef.tolist(), fit.rank, fit.sigma2, fit.se) == ([3, 0], 1, 7, None)


def test_penalties_on_orthogonal_columns():
    X, y = [[1, 0], [0, 1], [0, 0]], [5, -1, 7]
    assert exact(X, y, "lasso", lam=4).coef.tolist() == [3, 0]
    assert exact(X, y, "ridge", lam=3).coef.tolist() == [1.25, -0.25]


@given(strategies.problems("lasso"))
def test_the_lasso_meets_its_conditions(problem):
    b = exact(like="lasso", **problem.arguments).coef
    pull = 2 * problem.X.T @ (problem.y - problem.X @ b)
    assert np.allclose(pull, np.where(b == 0, pull.clip(-problem.lam, problem.lam), problem.lam * np.sign(b)))


def test_logistic_regression_on_a_constant_gives_the_log_odds():
    fit = exact(np.ones((4, 1)), [1, 1, 1, 0], "logistic")
    assert (fit.coef[0], fit.cov[0, 0]) == pytest.approx((np.log(3), 4 / 3), rel=1e-15)


@pytest.mark.parametrize(
    ("arguments", "text"),
    [
        ({"y": [1, 2, 3]}, "shape"),
        ({"y": [1, np.nan]}, "finite"),
        ({"like": "wls"}, "takes weights"),
        ({"like": "wls", "weights": [1, -1]}, "negative"),
        ({"like": "wls", "weights": [0, 0]}, "positive weight"),
        ({"like": "gls", "V": [[1, 2], [2, 1]]}, "positive definite"),
        ({"like": "logistic"}, "separated"),
    ],
)
def test_bad_data_get_a_clear_error(arguments, text):
    with pytest.raises(InputError, match=text):
        exact(**{"X": [[-1], [1]], "y": [0, 1]} | arguments)
