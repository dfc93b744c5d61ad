from functools import partial

import numpy as np
import pytest
import sympy
from hypothesis import given

from derivations import InputError, derive
from derivations.testing import Formula, FormulaFailure, check_estimator, check_formula, survey
from derivations.testing.strategies import instances
from tests.testing.formula_zoo import CASES, INSTRUMENTS, fit, hat, resid


def functions(kind):
    return [
        pytest.param(case, function, id=f"{name} {k}")
        for name, case in CASES.items()
        for k, function in enumerate(getattr(case, kind))
    ]


def failure(function, *formula, **options):
    with pytest.raises(FormulaFailure) as caught:
        check_formula(function, *formula, **options)
    return caught.value


@pytest.mark.parametrize(("case", "function"), functions("sound"))
def test_a_sound_function_passes(case, function):
    assert check_formula(function, *case[:3], examples=20).data_sets > 10


@pytest.mark.parametrize(("case", "function"), functions("faulty"))
def test_a_faulty_function_is_caught(case, function):
    assert "differs from" in str(failure(function, *case[:3]))


@pytest.mark.parametrize(
    ("name", "slip"),
    [
        ("residual variance", "with n for n − p"),
        ("variance", "with σ for σ²"),
        ("generalised", "with V⁻¹ for V"),
        ("weighted", "with W² for W"),
        ("two stages", "without a factor P, as (XᵀPX)⁻¹Xᵀy"),
        ("slope", "times n/(n − 1)"),
        ("whitening", None),
    ],
)
def test_the_slip_is_named(name, slip):
    found = failure(CASES[name].faulty[0], *CASES[name][:3])
    assert found.slip == slip
    assert (f"your code computes this {slip}" in str(found)) == (slip is not None)


def test_a_slip_that_fits_only_by_chance_is_not_named():
    assert failure(lambda X, y, p: resid(X, y) @ resid(X, y) / (p + 1), "SSE/p").slip == "with p + 1 for p"
    assert failure(lambda z, a: max(z - a, 0), r"\max(|z| - a, 0)", "none", ["a > 0"]).slip in (None, "with z for |z|")


@pytest.mark.parametrize(("size", "limit"), [(80, "limit on exact arithmetic"), (500, r"limit on sizes \(128\)")])
def test_sizes_too_large_for_exact_arithmetic_are_refused(size, limit):
    with pytest.raises(InputError, match=limit):
        check_formula(lambda A: np.linalg.inv(A), "A^{-1}", "none", [rf"A \in \mathbb{{R}}^{{{size} \times {size}}}"])


def test_the_example_is_minimal_and_shows_the_fault():
    faulty = CASES["residual variance"].faulty[0]
    example = failure(faulty, "S^2").example
    assert example["X"].shape == (2, 1)
    assert np.abs(np.r_[example["X"].ravel(), example["y"]]).max() == 1
    assert faulty(**example) == pytest.approx(Formula("S^2").exact(**example) / 2)


def test_a_formula_may_be_an_equation_or_sympy():
    n, p = sympy.symbols("n p")
    X, y = sympy.MatrixSymbol("X", n, p), sympy.MatrixSymbol("y", n, 1)
    for formula in (r"\hat\beta = (X^T X)^{-1} X^T y", (X.T * X).I * X.T * y):
        assert check_formula(fit, formula, examples=5).data_sets == 5
        failure(lambda X, y: X.T @ y, formula)


def test_a_closed_form_passes_as_its_own_function():
    assert check_formula(derive("E[SSE]").function, "E[SSE]", examples=10).data_sets > 5


def test_hard_data_tell_a_stable_method_from_the_textbook():
    def by_qr(X, y):
        Q, R = np.linalg.qr(X)
        return np.linalg.solve(R, Q.T @ y)

    assert check_formula(by_qr, r"\hat\beta", hard=True).data_sets > 50
    failure(lambda X, y: np.linalg.inv(X.T @ X) @ X.T @ y, r"\hat\beta", hard=True)


def test_a_tolerance_admits_single_precision():
    assert check_formula(lambda X, y: fit(X.astype("f4"), y.astype("f4")), r"\hat\beta", tol=1e-3).data_sets == 60


def test_an_exception_and_a_wrong_shape_are_failures():
    assert isinstance(failure(lambda X, y: X.T @ X @ y, r"\hat\beta").__cause__, ValueError)
    assert "has the shape" in str(failure(lambda X, y: resid(X, y), r"\hat\beta"))
    assert "not an array" in str(failure(lambda X, y: None, r"\hat\beta"))


@pytest.mark.parametrize(
    ("function", "formula", "given", "message"),
    [
        (lambda A, b: b, r"\hat\beta", [], "must take the keywords X, y"),
        (lambda X: X[0], r"\hat\beta", [], "must take the keyword y"),
        ("X", "X", [], "a function is wanted"),
        (fit, r"\hat\beta \le", [], None),
        (fit, "H^{-1} y", [], "no data were found"),
        (fit, r"\hat\beta", ["n < p"], "no data were found"),
    ],
)
def test_a_mistake_in_the_call_is_no_failure_of_the_function(function, formula, given, message):
    with pytest.raises(InputError, match=message):
        check_formula(function, formula, given=given)


@given(instances("intercept", [*INSTRUMENTS, r"Q \in \mathbb{R}^{p \times p}", "Q^T Q = I", "c > 2"]))
def test_the_strategy_fits_any_givens(data):
    n, p = data["X"].shape
    assert n > p and (data["X"][:, 0] == 1).all() and data["c"] > 2 and data["y"].shape == (n,)
    assert np.trace(hat(data["Z"])) == pytest.approx(data["Z"].shape[1])
    np.testing.assert_allclose(data["Q"].T @ data["Q"], np.eye(p), atol=1e-12)


def test_a_result_that_no_law_checks_is_named():
    def ridge(X, y, lam):
        return {"coef": fit(np.r_[X, np.sqrt(lam) * np.eye(X.shape[1])], np.r_[y, 0 * X[0]]), "se": -1 + 0 * X[0]}

    with pytest.warns(UserWarning, match="returns se, which no law for ridge checks"):
        found = check_estimator(ridge, like="ridge", laws=["row_order"])
    assert found.unchecked == ("se",) and "returned but not checked: se" in repr(found)


@pytest.mark.parametrize("check", [check_estimator, survey])
@pytest.mark.parametrize(("function", "like"), [(fit, "ridge"), (partial(fit, y=0), "ols"), (lambda X, y, w: 0, "wls")])
def test_a_wrong_signature_is_no_broken_law(check, function, like):
    with pytest.raises(InputError, match="must take X and y"):
        check(function, like=like)
