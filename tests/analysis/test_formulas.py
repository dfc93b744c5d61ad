"""Formulas give the columns that R's model.matrix gives. The names below are those of R 4.2."""

import numpy as np
import pytest

from numeric.analysis.design import build_design
from numeric.analysis.errors import AnalysisError
from numeric.analysis.formula import parse_formula
from numeric.analysis.table import from_frame

X = np.array([1.0, 2, 3, 4, 5, 7])
DATA = {"y": X**2, "x": X, "a": list("pqpqpq"), "b": ["v", "U", "w", "v", "U", "w"], "k": [10, 2, 2, 10, 2, 100000]}


def design(formula, data=DATA, weights=None):
    table = from_frame(data)
    return build_design(parse_formula(formula, table), table, weights)


@pytest.mark.parametrize(
    ("right", "columns"),
    [
        (".", "1; x; aq; bv; bw; k"),
        (". - b - 1", "x; ap; aq; k"),
        ("factor(k)", "1; factor(k)10; factor(k)100000"),
        ("b * a", "1; bv; bw; aq; bv:aq; bw:aq"),
        ("x:a + a + x", "1; aq; x; x:aq"),
        ("0 + x + a + b", "x; ap; aq; bv; bw"),
        ("-1 + x:a", "x:ap; x:aq"),
        ("a / x", "1; aq; ap:x; aq:x"),
        ("x %in% a", "1; x:ap; x:aq"),
        ("a + a:b", "1; aq; ap:bv; aq:bv; ap:bw; aq:bw"),
        ("(x + k + a)^2 - k:x", "1; x; k; aq; x:aq; k:aq"),
        ("x^2", "1; x"),
        ("x + 0 + 1", "1; x"),
        ("y + x", "1; x"),
        ("I(x^2)+I(x/2.0)+log(x+1)+I(-x*1e5)", "1; I(x^2); I(x/2); log(x + 1); I(-x * 1e+05)"),
        ("poly(x,2)*a", "1; poly(x, 2)1; poly(x, 2)2; aq; poly(x, 2)1:aq; poly(x, 2)2:aq"),
        ("poly(x,1,raw=TRUE)", "1; poly(x, 1, raw = TRUE)"),
        ("relevel(b,ref='w')", '1; relevel(b, ref = "w")U; relevel(b, ref = "w")v'),
        ("ordered(b)", "1; ordered(b).L; ordered(b).Q"),
        ("I(x>3)", "1; I(x > 3)TRUE"),
        ("cut(x,c(0,2,4.5,Inf))", "1; cut(x, c(0, 2, 4.5, Inf))(2,4.5]; cut(x, c(0, 2, 4.5, Inf))(4.5, Inf]"),
        ("x + offset(log(k))", "1; x"),
    ],
)
def test_columns_have_the_names_and_order_of_r(right, columns):
    assert design(f"y ~ {right}").columns == ["(Intercept)" if c == "1" else c for c in columns.split("; ")]


@pytest.mark.parametrize(
    ("variable", "values"),
    [
        ("I(-x^2)", -(X**2)),
        ("I(2^-x)", 2**-X),
        ("I((x - mean(x)) / sd(x))", (X - X.mean()) / X.std(ddof=1)),
        ("scale(x)", (X - X.mean()) / X.std(ddof=1)),
        ("log(x, base = 2)", np.log2(X)),
        ("I(x > 2 & x < 5 | !x < 7)", [0, 0, 1, 1, 0, 1]),
        ("I(b %in% c('U', 'w'))", [0, 1, 1, 0, 1, 1]),
        ("I(x * (a == 'q'))", [0, 2, 0, 4, 0, 7]),
        ("ifelse(x %in% 2:3, x, -1)", [-1, 2, 3, -1, -1, -1]),
        ("I(2 * (x %% 3))", [2, 4, 0, 2, 4, 2]),
        ("round(x / 2)", [0, 1, 2, 2, 2, 4]),
        ("as.numeric(b)", [2, 1, 3, 2, 1, 3]),
        ("x:k", X * DATA["k"]),
    ],
)
def test_values(variable, values):
    np.testing.assert_allclose(design(f"y ~ {variable}").X[:, 1], values)


def test_orthogonal_polynomials_are_orthonormal_even_far_from_zero():
    P = design("y ~ poly(x + 1e9, 3)").X[:, 1:]
    Q, R = np.linalg.qr(np.vander(X, 4, increasing=True))
    np.testing.assert_allclose(P, (Q * np.sign(np.diag(R)))[:, 1:], atol=1e-6)


def test_awkward_names():
    data = {"y": X, "body mass": X, "größe": X, "lambda": X, "a.b": X, "in": X, "log": X}
    expected = ["`body mass`", "größe", "lambda", "a.b", "`in`", "log"]
    assert design("y ~ 0 + .", data).columns == expected
    assert design("y ~ 0 + " + " + ".join(expected), data).columns == expected
    assert design("y ~ 0 + body.mass + log(log):lambda", data).columns == ["body.mass", "log(log):lambda"]


def test_nothing_in_a_name_a_cell_or_a_formula_runs(tmp_path):
    code = f"__import__('pathlib').Path({str(tmp_path / 'ran')!r}).touch()"
    data = {"y": X, code: X, "g": [code, "{1/0}"] * 3}
    assert design("y ~ .^2", data).columns[1:3] == [f"`{code}`", "g{1/0}"]
    for formula in (f"y ~ {code}", f"y ~ I({code})", f"y ~ {{{code}}}", f'y ~ eval("{code}")'):
        with pytest.raises(AnalysisError):
            design(formula, data)
    assert not (tmp_path / "ran").exists()


def test_dropped_rows_are_kept_with_their_reason_and_take_their_levels_along():
    data = {**DATA, "x": [np.nan, -1, 3, 4, 5, 7], "g": list("rspqpq"), "w": [1, 1, 1, 0, 1, 1]}
    made = design("y ~ log(x) + g", data, "w")
    reasons = {reason: rows.tolist() for reason, rows in made.dropped.items()}
    assert reasons == {"x is missing": [0], "log(x) is undefined": [1], "the weight is 0": [3]}
    assert (made.rows.tolist(), made.columns[2:]) == ([2, 4, 5], ["gq"])


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("y x", "needs a sign"),
        ("y = x", "one ~"),
        ("y ~", "one ~"),
        ("y ~ x +", "sign too many or too few"),
        ("y ~ x * * a", "sign too many or too few"),
        ("y ~ x (a)", "no function x"),
        ("y ~ (x)(a)", "sign too many or too few"),
        ("y ~ (x", "bracket open"),
        ("y ~ 2 * x", r"inside I\(\)"),
        ("y ~ x^a", "whole number"),
        ("y ~ x + (1 | a)", "random effects"),
        ("y ~ xx", "did you mean x"),
        ("y ~ body mass", "`body mass`"),
        ("y ~ cost (EUR)", r"`cost \(EUR\)`"),
        ("y ~ 'x'", "backticks"),
        ("y ~ ln(x)", r"did you mean log\(\)"),
        ("y ~ ns(x, 3)", "no function ns.*there are"),
        ("y ~ log(a)", "numbers are needed"),
        ("y ~ log()", "does not take these arguments"),
        ("y ~ log(x - 1)", r"row 1: log\(x - 1\) is infinite"),
        ("y ~ poly(x, 6)", "distinct values"),
        ("y ~ relevel(a, 'z')", "no level 'z'"),
        ("y ~ I(a == 'P')", "no level 'P'"),
        ("y ~ I(2 * x %% 3)", "put brackets"),
        ("y ~ mean(x)", "a value for each row"),
        ("y ~ factor(x > 0)", "in every row"),
        ("y ~ 0", "nothing to fit"),
        ("y ~ sqrt(-x)", "no row .* is left"),
        ("y ~ .^40", "limit"),
        ("y ~ " + "(" * 99 + "x" + ")" * 99, "limit"),
        ("y ~ I(" + "-" * 2000 + "x)", "limit"),
    ],
    ids=lambda text: text[:24],
)
def test_mistakes_are_explained(formula, message):
    with pytest.raises(AnalysisError, match=message):
        design(formula, {**DATA, "body mass": X, "cost (EUR)": X})
