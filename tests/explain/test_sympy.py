import numpy as np
import pytest
import sympy
from sympy import Eq, Identity, MatrixSymbol, Q, Sum, Symbol, stats, symbols

from derivations import derive, prove
from derivations.errors import InputError
from derivations.instances import Instance, evaluate
from derivations.latex import read_expression, to_latex
from derivations.latex.from_sympy import from_sympy
from derivations.terms.arrays import as_function
from derivations.terms.symbolic import to_sympy

n, p, i = symbols("n p i")
A, B, C = MatrixSymbol("A", n, p), MatrixSymbol("B", n, n), MatrixSymbol("C", n, n)
v = MatrixSymbol("v", n, 1)
P = A * (A.T * A).I * A.T
DATA = {"X": [[1, 2], [1, -1], [1, 4], [2, 3]], "y": [3, 1, 4, 2], r"\beta": [1, -2], r"\sigma": 3, r"\lambda": 2}
KEYWORDS = {"X": DATA["X"], "y": DATA["y"], "beta": [1, -2], "sigma": 3, "lam": 2}
FORMULAS = [
    r"\hat\beta_\lambda",
    r"\sigma^2 (I - H)",
    "R^2",
    r"X^T y \hat e^T y / S",
    r"\operatorname{tr}(H) + \det(X^T X) - \log(\sigma) + \|X\beta\|",
    r"\begin{bmatrix} X^T X & \beta \\ \beta^T & \lambda \end{bmatrix}^{-1}",
    r"H_{1,2} + y_3",
]


@pytest.mark.parametrize(
    ("claim", "given", "verdict"),
    [
        (Eq(P * P, P), [], "proved"),
        (Eq(B * C, C * B), [], "refuted"),
        (Eq(sympy.Trace(P), p), [], "proved"),
        (Eq(B.T * B, B**2), [Q.symmetric(B)], "proved"),
        (Eq(B.T * B, B**2), [], "refuted"),
        (Eq((Identity(n) - B) ** 2, Identity(n) - B), [Eq(B * B, B)], "proved"),
        (Eq(Sum(v[i, 0] ** 2, (i, 0, n - 1)), sympy.Trace(v.T * v)), [], "proved"),
        (Symbol("a", positive=True) + 1 / Symbol("a", positive=True) >= 2, [], "proved"),
        (Symbol("a") + 1 / Symbol("a") >= 2, [], "refuted"),
        (Eq(MatrixSymbol("E", 2, 2) * MatrixSymbol("w", 2, 1), MatrixSymbol("w", 2, 1)), [], "refuted"),
    ],
)
def test_sympy_claims_get_their_verdicts(claim, given, verdict):
    assert prove(claim, model="none", given=given).verdict == verdict


def test_symbols_of_the_model_are_not_declared_again():
    X, H = MatrixSymbol("X", n, p), MatrixSymbol("H", n, n)
    assert from_sympy(Eq(H * X, X), "linear", []) == ("H X = X", [])
    assert prove(Eq(X * MatrixSymbol("beta_hat", p, 1), H * MatrixSymbol("y", n, 1))).verdict == "proved"


@pytest.mark.parametrize(
    ("item", "model", "message"),
    [
        (MatrixSymbol("X", n, n).I, "linear", "n×p in the model"),
        (Symbol("y") + 1, "linear", "another meaning"),
        (Symbol("a") + Symbol("a", positive=True), "none", "both be written"),
        (Symbol("k", integer=True) ** 2, "none", "assumptions"),
        (sympy.sin(Symbol("a")), "none", "sin is not read"),
        (sympy.I * Symbol("a"), "none", "not read"),
        (Symbol("a b"), "none", "name"),
        (sympy.pi * Symbol("pi"), "none", "rename"),
        (MatrixSymbol("I", n, n) + Identity(n), "none", "rename"),
        (v[i, 0], "none", "index i is free"),
        (Eq(n, n), "none", "already"),
        ([1], "none", "LaTeX or SymPy"),
    ],
)
def test_what_cannot_be_carried_over_is_refused(item, model, message):
    with pytest.raises(InputError, match=message):
        from_sympy(item, model, [])


def exact_value(term):
    return np.array(evaluate(term, Instance.of({"n": 4, "p": 2}, DATA)), dtype=float)


@pytest.mark.parametrize("latex", FORMULAS)
def test_a_term_keeps_its_value_through_sympy_and_back(latex):
    term = read_expression(latex, "ridge")[1]
    text, declarations = from_sympy(to_sympy(term), "ridge", [])
    assert declarations == []
    np.testing.assert_allclose(
        exact_value(read_expression(text, "ridge")[1]), exact_value(term), err_msg=to_latex(term)
    )


@pytest.mark.parametrize("latex", [*FORMULAS, r"X^+ y", r"\sum_{i=1}^n h_i x_i x_i^T", r"\operatorname{diag}(y) H"])
def test_the_numpy_function_agrees_with_exact_arithmetic(latex):
    term = read_expression(latex, "ridge")[1]
    np.testing.assert_allclose(np.ravel(as_function(term)(**KEYWORDS)), exact_value(term).ravel())


def test_a_closed_form_takes_subs_and_lambdify():
    expr, X, sigma = derive(r"\operatorname{Var}(\hat\beta)").expr, MatrixSymbol("X", n, p), Symbol("sigma")
    design = sympy.Matrix(DATA["X"])
    expected = 9 * (design.T * design).inv()
    assert expr.subs({X: design, sigma: 3}).doit() == expected
    numbers = sympy.lambdify([X, sigma], expr)(np.array(DATA["X"]), 3)
    np.testing.assert_allclose(numbers, np.array(expected, dtype=float))


def test_functions_take_indices_and_sizes():
    assert derive(r"\operatorname{Var}(\hat e_i)").function(X=[[1], [1]], sigma=2, i=1) == pytest.approx(2)
    assert derive("E[SSE]").function(sigma=2, n=10, p=3) == 28
    assert derive(r"SSE / \sigma^2 \sim ?").function(n=10, p=3) == (7,)


@pytest.mark.parametrize(
    ("keywords", "message"),
    [({"X": [[1], [2]]}, "lacks y"), ({"X": [[1], [2]], "y": [1, 2, 3]}, "n = 2"), ({"X": [1], "y": [1]}, "n×p")],
)
def test_functions_refuse_data_that_do_not_fit(keywords, message):
    with pytest.raises(InputError, match=message):
        derive(r"\arg\min_b \|y - Xb\|^2").function(**keywords)


def test_indexed_sums_are_read_from_0_or_from_1():
    x, A, j = sympy.IndexedBase("x"), sympy.IndexedBase("A"), sympy.Idx("j")
    for over in ((i, 1, n), (i, 0, n - 1)):
        mean = Sum(x[i], over) / n
        squares = Sum((x[i] - mean) ** 2, over)
        assert prove(Eq(squares, Sum(x[i] ** 2, over) - n * mean**2), "none").verdict == "proved"
        assert prove(Eq(squares, Sum(x[i] ** 2, over) - mean**2), "none").verdict == "refuted"
    assert prove(Eq(Sum(A[i, j], (i, 1, n), (j, 1, p)), Sum(A[i, j], (j, 1, p), (i, 1, n))), "none").verdict == "proved"
    assert prove(Eq(Sum(x[i], (i, 1, n)), n * Symbol("x_bar")), "simple").verdict == "proved"
    with pytest.raises(InputError, match="one range"):
        prove(Eq(Sum(x[i], (i, 1, n)), Sum(x[i], (i, 0, n - 1))), "none")


def test_derivatives_are_read():
    x, a = sympy.IndexedBase("x"), Symbol("a")
    squares = Sum((x[i] - a) ** 2, (i, 1, n))
    assert prove(Eq(sympy.Derivative(squares, a), -2 * Sum(x[i] - a, (i, 1, n))), "none").verdict == "proved"
    assert derive(sympy.Derivative(squares, a, 2), "none").expr == 2 * n
    assert derive(sympy.Derivative(sympy.Trace(v.T * B * v), v), "none").expr.expand() == (B * v + B.T * v)


def test_the_moments_of_sympy_stats_are_read():
    mu, s, a = Symbol("mu"), Symbol("s", positive=True), Symbol("a")
    z, w, u = stats.Normal("z", mu, s), stats.ChiSquared("w", 3), stats.rv.RandomSymbol("u")
    assert prove(Eq(stats.Expectation(z**2), mu**2 + s**2), "none").verdict == "proved"
    assert prove(Eq(stats.Variance(a * z + w), a**2 * s**2 + 6), "none").verdict == "proved"
    assert prove(Eq(stats.Variance(a * z), a * s**2), "none").verdict == "refuted"
    assert prove(Eq(stats.Covariance(u, a * u), a * stats.Variance(u)), "none").verdict == "proved"
    r = stats.rv.RandomMatrixSymbol("r", n, 1)
    assert prove(Eq(stats.Variance(B * r), B * stats.Variance(r) * B.T), "none").verdict == "proved"
    with pytest.raises(InputError, match="law of `c`"):
        derive(stats.Expectation(stats.Cauchy("c", 0, 1)), "none")
    with pytest.raises(InputError, match="conditional"):
        derive(stats.Expectation(z, z > 0), "none")
