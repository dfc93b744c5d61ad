"""Closed forms as SymPy: each runs, is explicit at small sizes, and agrees with SymPy's own derivation."""

import numpy as np
import pytest
import sympy
from sympy import Matrix, MatrixSymbol, Symbol

from derivations import InputError, derive
from derivations.latex import read_expression
from derivations.terms.arrays import as_function
from derivations.terms.explicit import explicit
from derivations.terms.symbolic import to_sympy
from derivations.testing import Formula

SIZES = {"n": 4, "p": 2, "k": 2, "p_1": 1, "p_2": 1}
DATA = {
    "X": [[1, 2], [1, -1], [1, 4], [2, 3]],
    "X_1": [[1], [1], [1], [2]],
    "X_2": [[2], [-1], [4], [3]],
    "G": [[1, 0], [1, 0], [1, 0], [0, 1]],
    "V": np.diag([1, 4, 9, 1]) + 1,
    "x": [2, -1, 4, 3],
    "y": [3, 1, 4, 2],
    "beta": [0.5, -0.25],
    "sigma": 3,
    "lam": 2,
}
FORMULAS = [
    ("SSE", "linear"),
    ("S", "linear"),
    ("R^2", "linear"),
    (r"\det(X^T X) + \operatorname{tr}(H) + \|y\|", "linear"),
    (r"\sum_{i=1}^n \hat e_i^2 x_i x_i^T", "linear"),
    (r"(X^T X)^{-1} \sum_{i=1}^n x_i y_i", "linear"),
    (r"\prod_{i=1}^n (y_i + \sigma)", "linear"),
    (r"(X^T X + \lambda I)^{-2} X^T X", "ridge"),
    (r"\operatorname{diag}(H) - \operatorname{diag}(y) \mathbf{1}", "linear"),
    (r"\hat\beta", "simple"),
    ("r", "simple"),
    (r"\hat\beta_1", "partitioned"),
    ("SSE", "oneway"),
    ("X^T W X", "logistic"),
    (r"\sum_{i=1}^n X_{i\cdot}", "linear"),
    (r"(\beta \otimes X) (\beta \odot \beta)", "linear"),
    (r"\operatorname{vec}(X)", "linear"),
    (r"\operatorname{sign}(\beta_2) \max(y_1, \sigma) + (\beta_2)_+", "linear"),
]
ROOTS = [("V^{1/2}", "gls"), ("V^{-1/2} y", "gls"), ("(V^2)^{1/2}", "gls")]


def value_of(symbol):
    value = DATA["lam" if symbol.name == "lambda" else symbol.name]
    return np.reshape(value, tuple(map(int, symbol.shape))).astype(float) if symbol.is_Matrix else value


def run(expr):
    symbols = sorted(expr.free_symbols, key=str)
    return np.ravel(sympy.lambdify(symbols, expr)(*map(value_of, symbols)))


@pytest.mark.parametrize(("latex", "model"), FORMULAS + ROOTS)
def test_every_form_lambdifies_once_its_sizes_are_substituted(latex, model):
    term = read_expression(latex, model)[1]
    expr = to_sympy(term).subs({Symbol(name): n for name, n in SIZES.items()})
    np.testing.assert_allclose(run(expr), np.ravel(Formula(latex, model).exact(**DATA)), atol=1e-10)


@pytest.mark.parametrize(("latex", "model"), FORMULAS)
def test_an_explicit_form_has_the_same_value(latex, model):
    term = read_expression(latex, model)[1]
    np.testing.assert_allclose(run(explicit(term, SIZES)), np.ravel(as_function(term)(**DATA)), atol=1e-10)


def test_scalars_keep_their_names_unless_unfolded():
    variance, sigma = derive(r"\operatorname{Var}(\hat\beta_0)", "simple"), Symbol("sigma")
    n, x_bar, S_xx = sympy.symbols("n x_bar S_xx")
    assert sympy.simplify(variance.expr - sigma**2 * (1 / n + x_bar**2 / S_xx)) == 0
    assert {symbol.name for symbol in variance.unfolded.free_symbols} == {"sigma", "n", "x"}


def test_a_free_index_is_stated_or_runs():
    leverage, x = derive("h_i"), Matrix(MatrixSymbol("X", 2, 1))
    assert leverage.explicit(n=2, p=1) == Matrix([x[0] ** 2, x[1] ** 2]) / (x[0] ** 2 + x[1] ** 2)
    assert leverage.explicit(n=2, p=1, i=2) == leverage.explicit(n=2, p=1)[1, :]


@pytest.mark.parametrize(
    ("sizes", "message"),
    [
        ({"n": 3}, "state p"),
        ({"n": 3, "p": 0}, "whole number"),
        ({"n": 3.5, "p": 1}, "whole number"),
        ({"n": 2, "p": 3}, "always singular"),
        ({"n": 9, "p": 6}, "order 5"),
        ({"n": 30, "p": 5}, "limit"),
    ],
)
def test_sizes_that_make_no_sense_or_too_much_are_refused(sizes, message):
    with pytest.raises(InputError, match=message):
        derive(r"\arg\min_b \|y - Xb\|^2").explicit(**sizes)


# ---- The six core results, as SymPy derives them by its own means

X, y, sigma = Matrix(MatrixSymbol("X", 3, 2)), Matrix(MatrixSymbol("y", 3, 1)), Symbol("sigma")
LETTERS = {entry: Symbol(f"e{k}") for k, entry in enumerate([*X, *y, *Matrix(MatrixSymbol("x", 3, 1))])}


def least_squares(design, weights=None):
    b = Matrix(sympy.symbols("b:2"))
    gap = (y - design * b).xreplace(LETTERS)
    criterion = (gap.T * (weights or sympy.eye(3)) * gap)[0]
    return b.subs(sympy.solve([sympy.diff(criterion, entry) for entry in b], list(b), simplify=False))


def by_response(vector):
    return vector.jacobian(y.xreplace(LETTERS))


def assert_same(ours, theirs):
    """Both are rational functions, so they are compared in SymPy's field of fractions."""
    ours, theirs = ours.xreplace(LETTERS), Matrix(theirs).xreplace(LETTERS)
    field = sympy.QQ.frac_field(*sorted(ours.free_symbols | theirs.free_symbols, key=str))
    assert [field.from_sympy(entry) for entry in ours] == [field.from_sympy(entry) for entry in theirs]


def test_least_squares_solves_the_gradient():
    assert_same(derive(r"\arg\min_b \|y - Xb\|^2").explicit(n=3, p=2), least_squares(X))


def test_the_variance_of_least_squares():
    weights = by_response(least_squares(X))
    assert_same(derive(r"\operatorname{Var}(\hat\beta)").explicit(n=3, p=2), sigma**2 * weights * weights.T)


def test_the_hat_matrix_is_idempotent():
    assert_same(derive("H H").explicit(n=3, p=2), by_response(X.xreplace(LETTERS) * least_squares(X)))


def line():
    design = sympy.ones(3, 1).row_join(Matrix(MatrixSymbol("x", 3, 1))).xreplace(LETTERS)
    return design * least_squares(design)


def test_the_leverage_on_a_line():
    assert_same(derive("h_i", "simple").explicit(n=3), by_response(line()).diagonal().T)


def test_the_sums_of_squares_add_up():
    fitted, mean = line(), sympy.ones(3, 1) * sum(y) / 3
    parts = (y - fitted).dot(y - fitted) + (fitted - mean).dot(fitted - mean)
    assert_same(derive("SSE + SSG", "simple").explicit(n=3), [parts])


def test_generalised_least_squares_is_least_squares_on_whitened_data():
    v = sympy.symbols("v:3")
    diagonal = dict(zip(Matrix(MatrixSymbol("V", 3, 3)), sympy.diag(*v), strict=True))
    ours = derive(r"\arg\min_b (y - Xb)^T V^{-1} (y - Xb)", "gls").explicit(n=3, p=2).xreplace(diagonal)
    assert_same(ours, least_squares(X, sympy.diag(*v) ** -1))
