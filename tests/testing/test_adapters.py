"""Only what these libraries get right is relied on, so that mending their faults breaks nothing here."""

from functools import partial

import numpy as np
import pytest

from derivations.errors import InputError
from derivations.testing import LawFailure, check_estimator
from derivations.testing.adapters import adapt
from derivations.testing.cases import Domain, typical
from derivations.testing.oracle import solve
from tests.testing.sound_estimators import by_centring

sk = pytest.importorskip("sklearn.linear_model")
sm = pytest.importorskip("statsmodels.api")


@pytest.mark.parametrize(
    ("like", "estimator", "results"),
    [
        ("ols", sk.LinearRegression, 2),
        ("wls", sk.LinearRegression(fit_intercept=False), 2),
        ("ridge", sk.Ridge(), 2),
        ("ridge", sk.ElasticNet(l1_ratio=0, tol=1e-12), 2),
        ("lasso", sk.Lasso(tol=1e-12), 2),
        ("logistic", sk.LogisticRegression(C=1e300, solver="newton-cholesky", tol=1e-12), 2),
        ("ols", sm.OLS, 7),
        ("wls", sm.WLS, 5),
        ("gls", sm.GLS, 5),
        ("ridge", sm.OLS, 2),
        ("lasso", sm.OLS, 2),
        ("logistic", sm.Logit, 6),
        ("logistic", partial(sm.GLM, family=sm.families.Binomial()), 6),
    ],
)
def test_intercepts_and_penalties_are_translated(like, estimator, results):
    adapted = adapt(estimator, like)
    problem = typical(Domain(like, adapted.intercept))
    got, right = adapted(problem.arguments), solve(problem)
    assert len(got) == results
    for name, value in got.items():
        assert getattr(right, name) is None or value == pytest.approx(getattr(right, name), rel=2e-3), name


class Homemade:
    def fit(self, X, y):
        self.intercept_, *self.coef_ = by_centring(np.column_stack([np.ones(len(y)), X]), y)


class Shrunk(sk.LinearRegression):
    def fit(self, X, y):
        super().fit(X, y).coef_ *= 0.9
        return self


def test_an_intercept_is_noticed_without_being_declared():
    model = Homemade()
    assert check_estimator(model).held
    assert not vars(model)


def test_a_fault_in_a_subclass_is_caught():
    with pytest.raises(LawFailure, match=r"(?s)Shrunk breaks.*given X\[:, 1:\]"):
        check_estimator(Shrunk())


def test_a_solvers_own_tolerance_is_believed_unless_overruled():
    assert check_estimator(sk.Lasso(tol=1e-4), "lasso").held
    assert adapt(sk.Lasso(tol=1e-4), "lasso", tol=1e-9).tol == 1e-9
    assert adapt(sk.LinearRegression(), "ols").tol == 0


@pytest.mark.parametrize(
    ("estimator", "like", "text"),
    [
        (3, "ols", "is a function"),
        (sk.LinearRegression(), "ridge", "no alpha"),
        (sm.OLS([1, 2], [1, 1]), "ols", "class"),
    ],
)
def test_what_cannot_be_adapted_is_explained(estimator, like, text):
    with pytest.raises(InputError, match=text):
        check_estimator(estimator, like)


def test_shrunken_slopes_are_named_beside_a_sound_intercept():
    class Shrunken(sk.Ridge):
        def fit(self, X, y):
            super().fit(X, y).coef_ *= 0.9
            return self

    with pytest.raises(LawFailure, match=r"multiplies the slopes by 0\.9\."):
        check_estimator(Shrunken(), "ridge")


def test_a_default_penalty_is_named_though_the_solver_is_loose():
    with pytest.raises(LawFailure, match="hidden ridge penalty of about 1"):
        check_estimator(sk.LogisticRegression(C=1), "logistic")
