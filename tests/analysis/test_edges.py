"""The corners of formulas and of cells: missing values, arguments at their limits, and sizes."""

import os
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import pytest

from numeric.analysis import advice, coding, expressions, files, fit, functions, operators, tokens
from numeric.analysis.errors import AnalysisError
from numeric.analysis.files import read_table
from numeric.analysis.table import from_frame
from numeric.analysis.values import Block, Factor, level_text

NA = np.nan
DATA = {
    "x": [1, 2, 3, 4, 5, NA],
    "u": [1, 1, 0, 0, NA, NA],
    "v": [0, NA, 0, NA, 2, NA],
    "g": ["b", "a", "c", "a", "", "b"],
}


def value(text, data=DATA):
    found = expressions.evaluate(tokens.tokenize(text), from_frame(data))
    if isinstance(found, Factor):
        return (
            " ".join(found.levels[code] if code >= 0 else "NA" for code in found.codes)
            + " of "
            + " ".join(found.levels)
        )
    return dict(zip(found.suffixes, found.columns, strict=True)) if isinstance(found, Block) else found


@pytest.mark.parametrize(
    ("text", "want"),
    [
        ("I(1 * (u & v))", [0, NA, 0, 0, NA, NA]),
        ("I(1 * (u | v))", [1, 1, 0, NA, 1, NA]),
        ("I(1 * (u >= v))", [1, NA, 1, NA, NA, NA]),
        ("I(1 * ('a' != g))", [1, 0, 1, 0, NA, 1]),
        ("I(1 * ('a' == g))", [0, 1, 0, 1, NA, 0]),
        ("I(1 * (factor(x) == 2))", [0, 1, 0, 0, 0, NA]),
        ("I(1 * (x %in% 4:2))", [0, 1, 1, 1, 0, 0]),
        ("I(1 * (x %in% c(1, 4:4)))", [1, 0, 0, 1, 0, 0]),
        ("I(is.na(g) + 2 * is.na(u))", [0, 0, 0, 0, 3, 2]),
        ("I(x^2 %/% 2 + T - F + TRUE - FALSE)", [2, 4, 6, 10, 14, NA]),
        ("ifelse(u - 1, x, -x)", [-1, -2, 3, 4, NA, NA]),
        ("as.numeric(g)", [2, 1, 3, 1, NA, 2]),
        ("as.numeric(u > 0)", [1, 1, 0, 0, NA, NA]),
        ("as.integer(-x / 2)", [0, -1, -1, -2, -2, NA]),
        ("round(x / 8, 2)", [0.12, 0.25, 0.38, 0.5, 0.62, NA]),
        ("round(x * 7, -1)", [10, 10, 20, 30, 40, NA]),
        ("round(x * 0.3)", [0, 1, 1, 1, 2, NA]),
        ("scale(x, 1, 2)", [0, 0.5, 1, 1.5, 2, NA]),
        ("scale(x, scale = FALSE)", [-2, -1, 0, 1, 2, NA]),
        ("scale(x, center = FALSE)", np.array([1, 2, 3, 4, 5, NA]) / np.sqrt(55 / 4)),
        ("cbind(x + 1, 2 * x)", {"1": [2, 3, 4, 5, 6, NA], "2": [2, 4, 6, 8, 10, NA]}),
        ("poly(u, v, raw = TRUE)", {"1.0": DATA["u"], "0.1": DATA["v"]}),
        ("poly(u + 1, 2, raw = TRUE)", {"1": [2, 2, 1, 1, NA, NA], "2": [4, 4, 1, 1, NA, NA]}),
        ("ifelse(u - 1, 'no', 'yes')", "yes yes no no NA NA of no yes"),
        ("factor(g, c('c', 'b'), c('C', 'B'))", "B NA C NA NA B of C B"),
        ("factor(g, labels = c(1, TRUE, 1))", "TRUE 1 1 1 NA TRUE of 1 TRUE"),
        ("relevel(g, 3)", "b a c a NA b of c a b"),
        ("relevel(g, 1)", "b a c a NA b of a b c"),
        ("interaction(u, v)", "1.0 NA 0.0 NA NA NA of 0.0 1.0 0.2 1.2"),
        ("cut(x, 2)", "(0.996,3] (0.996,3] (0.996,3] (3,5] (3,5] NA of (0.996,3] (3,5]"),
        ("cut(x, c(1, 2, 4))", "NA (1,2] (2,4] (2,4] NA NA of (1,2] (2,4]"),
        ("cut(x, c(1, 2, 4), include.lowest = TRUE)", "[1,2] [1,2] (2,4] (2,4] NA NA of [1,2] (2,4]"),
        ("cut(x, 1:4, include.lowest = T, right = F)", "[1,2) [2,3) [3,4] [3,4] NA NA of [1,2) [2,3) [3,4]"),
        ("cut(x, c(2, 2.001))", "NA NA NA NA NA NA of (2,2.001]"),
    ],
)
def test_values_are_those_of_r(text, want):
    np.testing.assert_equal(value(text), want)


@pytest.mark.parametrize(
    ("text", "taken", "refused", "message"),
    [
        ("round(x, {})", [-15, 15], [-16, 16, 0.5], "from -15 to 15"),
        ("round(x, {})", [1], ["x", "Inf"], "a single number"),
        ("poly(x, {}, raw = T)", [1, 25], [0, 26], "from 1 to 25"),
        ("poly(x, {})", [4], [5, 6], "which is 5"),
        ("relevel(g, {})", [1, 3], [0, 4], "from 1 to 3"),
        ("cut(x, {})", [2], [1], "from 2 to 10000"),
        ("cut(x, c(1, {}))", [2], [1], "two different breaks"),
        ("factor(g, labels = 1:{})", [3], [2, 4], "3 labels are needed"),
        ("x - mean({})", ["u"], ["NA * x"], "no values"),
        ("log({})", ["x"], ["c(1, 2)", "cbind(x, x)"], "one column of numbers"),
        ("log({})", ["x"], ["g"], "text: 'a', 'b' and 'c'$"),
        ("{}(x)", ["sqrt"], ["sqrtt"], r"did you mean sqrt\(\)"),
        ("I({})", ["x"], ["x +", "1 < x < 2", "**x"], "cannot read"),
        ("x{}", [""], [")", "))"], "has not opened"),
        ("x{}", [""], [" $ " + "a" * 40], r"from '\$ a{28}' on"),
    ],
)
def test_the_edge_of_an_argument(text, taken, refused, message):
    assert all(len(value(text.format(argument))) for argument in taken)
    for argument in refused:
        with pytest.raises(AnalysisError, match=message):
            value(text.format(argument))


CSV = "y,x,g\n1,1,a\n3,2,b\n2,4,c\n5,3,a\n4,6,b\n"


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (tmp_path / "data.csv").write_bytes(text.encode())
        return tmp_path / "data.csv"

    return save


@pytest.mark.parametrize(
    ("module", "limit", "size", "formula"),
    [
        (files, "MAX_BYTES", len(CSV), "y ~ x"),
        (files, "MAX_COLUMNS", 3, "y ~ x"),
        (coding, "MAX_COEFFICIENTS", 4, "y ~ x + g"),
        (coding, "MAX_ENTRIES", 20, "y ~ x + g"),
        (coding, "MAX_DEGREE", 2, "y ~ ordered(g)"),
        (tokens, "MAX_CHARACTERS", 5, "y ~ x"),
        (tokens, "MAX_DEPTH", 2, "y ~ I((x))"),
        (expressions, "MAX_TOKENS", 4, "y ~ log(x)"),
        (functions, "MAX_PRODUCTS", 9, "y ~ poly(x, x, degree = 2)"),
        (functions, "MAX_PRODUCTS", 6, "y ~ interaction(g, x > 2)"),
        (operators, "MAX_PRODUCTS", 8, "y ~ (x + g)^3"),
        (operators, "MAX_PRODUCTS", 3, "y ~ (x + g + log(x)):x"),
    ],
)
def test_a_limit_of_size_is_the_largest_that_is_taken(module, limit, size, formula, saved, monkeypatch):
    for enough in size, size + 1:
        monkeypatch.setattr(module, limit, enough)
        assert fit(saved(CSV), formula).n == 5
    for too_little in size - 1, size - 2:
        monkeypatch.setattr(module, limit, too_little)
        with pytest.raises(AnalysisError, match=r"limit|must be from"):
            fit(saved(CSV), formula)


@pytest.mark.parametrize(
    ("right", "columns"),
    [
        ("x - (1)", "x"),
        ("I(x + (x)) + (2 < x)", "1 I(x + (x)) 2 < xTRUE"),
        ("x - (g - 1)", "1 x"),
        ("x - (g + (0))", "1 x"),
        ("x - (g) + 0", "x"),
        ("x - (g) + 1", "1 x"),
        ("(x > 2) + (x)", "1 x > 2TRUE x"),
        ("x**1", "1 x"),
        ("cbind(x, x^2)", "1 cbind(x, x^2)x cbind(x, x^2)"),
        ("ordered(x)", "1 ordered(x).L ordered(x).Q ordered(x).C ordered(x)^4"),
        ("0 + ordered(g)", "ordered(g)a ordered(g)b ordered(g)c"),
    ],
)
def test_columns_are_those_of_r(right, columns, saved):
    assert " ".join(fit(saved(CSV), f"y ~ {right}").terms).replace("(Intercept)", "1") == columns


def test_whole_levels_are_written_in_full_as_far_as_r_has_integers():
    assert [level_text(x) for x in (2e9, -2e9, 3e9, 0.5)] == ["2000000000", "-2000000000", "3e+09", "0.5"]


def test_every_spelling_of_a_truth_value():
    cells = ["TRUE", "True", "true", "T", "FALSE", "False", "false", "F", "NA"]
    np.testing.assert_equal(value("I(1 * a)", {"a": cells}), [1, 1, 1, 1, 0, 0, 0, 0, NA])


@pytest.mark.parametrize(
    ("taken", "refused", "message"),
    [
        (["1", "a", "a"], ["1", "a"], "is not a number"),
        (["1", "a", "a"], ["1", "1", "a"], "is not a number"),
        ([*"123456", *"abc" * 3], [*"1234567", *"abc" * 3], "is not a number"),
        ([f"{k}mg" for k in range(12)], [f"{k}mg" for k in range(13)], "with a unit"),
        ([f"{k}mg" for k in range(13)] + ["1g"], [f"{k}mg" for k in range(14)], "with a unit"),
        ([f"{k}mg" for k in range(13)] + ["none"], [f"{k}mg" for k in range(13)] + ["1"], "with a unit"),
        (["no", "No"], ["no", "no", "No"], "elsewhere"),
        (["no"] * 19 + ["No"] * 2, ["no"] * 20 + ["No"] * 2, "elsewhere"),
        (["n", "n", "N"], ["no"] * 30 + ["No"] * 2, "elsewhere"),
        (["1.031", "10", "5"], ["1.031", "850"] + ["5"] * 20, "row 1, .*'1.031' has a"),
        (["1.030", "0"], ["1.030", "5"], "row 1, .*'1.030' has a"),
        (["1.03", "850"], ["850", "1.030", "2.040"], "row 2, .*'1.030' has a"),
    ],
)
def test_the_edge_of_what_is_taken_for_a_slip(taken, refused, message):
    assert from_frame({"a": taken}).column("a") is not None
    with pytest.raises(AnalysisError, match=message):
        from_frame({"a": refused}).column("a")


@pytest.mark.parametrize(
    ("text", "names", "lines"),
    [
        ("y,x\n1,2\n3,4\n", "y x", [2, 3]),
        ("Title\n\ny,x\n1,2\n,\n3,4\n", "y x", [4, 6]),
        ("y,x\n#N/A,2\n# note,\n#note\n3,4\n", "y x", [2, 5]),
        ("y,x,z\n# 1,2,\n3,4,5\n", "y x z", [2, 3]),
        (",y,,\n1,2,3,\n", " y column 3 ", [2]),
        ("y\tx\na\t1\t2\nb\t3\t4\n", " y x", [2, 3]),
        ("y\tx\n1\t2\t\n3\t4\n", "y x", [2, 3]),
        ("y,x,\n1,2\n3,4,\n", "y x ", [2, 3]),
        ('y,x\n1,"a\nb"\n\n3,c\n', "y x", [2, 5]),
        ('y,x\n1,"a\nb"\n3,c', "y x", [2, 4]),
        ('y,x\n1,"a"\n3,c', "y x", [2, 3]),
        ('y,x\n1,"a"b\n\n#\n3,c"\n3,"c"d"', "y x", [2, 5, 6]),
        ("y,x,,,\n1,2\n3,4,\n5,6,,,,\n", "y x   ", [2, 3, 4]),
        ("y,x\n#\n#1,2,\n3,4\n", "y x", [3, 4]),
        ("the y of x\ny;x\n1;2\n3;4\n", "y x", [3, 4]),
        ("y,x\nTotal,1\nTotal,2\n", "y x", [2, 3]),
        ("\n" * 99 + "y,x\n1,2\n", "y x", [101]),
    ],
)
def test_each_row_knows_its_line(text, names, lines, saved):
    table = read_table(saved(text), ["y", "x"])
    assert " ".join(table.names) == names
    assert [table.place(k).split(", ")[-1] for k in range(table.rows)] == [
        f"line {line} (data row {k})" for k, line in enumerate(lines, 1)
    ]


@pytest.mark.parametrize(("row", "remedy"), [("3", "complete the row"), ("3,4,5", "needs quotation marks")])
def test_a_ragged_row_is_told_its_remedy(row, remedy, saved):
    with pytest.raises(AnalysisError, match=f"line 3: .*{remedy}"):
        read_table(saved(f"y,x\n1,2\n{row}\n6,7\n"), ["y"])


@pytest.mark.parametrize("quotes", [0, 1, 2, 3])
def test_an_open_quotation_mark_is_found_among_closed_ones(quotes, saved):
    with pytest.raises(AnalysisError, match=f"line {2 + quotes}: a quotation mark is not closed"):
        read_table(saved("y,x\n" + '1,"a"\n' * quotes + '2,"b\n3,c\n'), ["y"])


@pytest.mark.skipif(not Path("/dev/fd").is_dir(), reason="a pipe has no path here")
@pytest.mark.parametrize("spare", [-1, 0, 1])
def test_a_pipe_is_read_up_to_the_limit(spare, monkeypatch):
    monkeypatch.setattr(files, "MAX_BYTES", len(CSV) + spare)
    out, into = os.pipe()
    with open(into, "w") as writer:
        writer.write(CSV)
    with open(out), pytest.raises(AnalysisError, match="larger than") if spare < 0 else nullcontext():
        assert fit(f"/dev/fd/{out}", "y ~ x").n == 5


def test_the_commonest_reason_is_given_when_no_row_is_left():
    with pytest.raises(AnalysisError, match="in 2 of 3, x is missing"):
        fit({"response": [NA, 1, 2], "x": [1, NA, NA]}, "response ~ x")


@pytest.mark.parametrize("right", ["x 2", "2 x", "x 'a'", "'a' x", "'a' 2", "x g"])
def test_a_sign_is_asked_for_between_any_two_operands(right, saved):
    with pytest.raises(AnalysisError, match="needs a sign"):
        fit(saved(CSV), f"y ~ {right}")


def test_a_name_that_reads_as_a_formula_does_not_spoil_one():
    x = np.arange(6.0)
    data = {"y": x**3, "x": x, "x + z": x, "z": x**2, "+ z": x, "1 + x": x, "a + x": x, ". - z": x, "g": list("ab") * 3}
    assert fit(data, "y ~ 1 + x + z").terms == ["(Intercept)", "x", "z"]
    assert fit(data, "y ~ . - z").n == 6


def test_thousands_points_are_doubted_only_where_the_mark_is_a_guessed_point(saved):
    path = saved("y;x\n850;0,5\n1.030;1,5\n")
    assert read_table(path, ["y"]).column("y").tolist() == [850, 1030]
    assert read_table(path, ["y"], ".").column("y").tolist() == [850, 1.03]


@pytest.mark.parametrize(("n", "p", "mark"), [(12, 2, 0.5), (30, 2, 9 / 28), (100, 3, 0.5 / 3), (100, 8, 9 / 92)])
def test_the_mark_for_cooks_distance(n, p, mark):
    columns = np.random.default_rng(0).normal(size=(p, n))
    found = fit({f"x{j}": column for j, column in enumerate(columns)}, "x0 ~ .")
    found.cooks_distance[:] = np.r_[mark * 1.01, mark * 0.99, np.zeros(n - 2)]
    assert "leans on row 1 (" in advice.influential_rows(found).text


@pytest.mark.parametrize(
    ("n", "dispersion", "concern"), [(20, 1.5, False), (20, 1.7, True), (4000, 1.09, False), (4000, 1.11, True)]
)
def test_overdispersion_must_be_both_significant_and_large(n, dispersion, concern):
    y = 1e4 + np.resize([-100, 100], n) * np.sqrt(dispersion * (n - 1) / n)
    assert advice.overdispersion(fit({"y": y}, "y ~ 1", family="poisson")).concern == concern


@pytest.mark.parametrize("rows", ["1,a\n", '1,"a"\n', '1,"a"\n"2","b"\n"3",c\n'])
def test_a_regular_file_is_not_read_line_by_line(rows, saved, monkeypatch):
    monkeypatch.delattr(files, "_read_irregular")
    assert read_table(saved("y,x\n" + rows), ["y"]).rows == rows.count("\n")


def test_the_limit_of_a_file_is_stated_in_gigabytes(saved):
    path = saved(CSV)
    os.truncate(path, 2 * 10**9 + 1)
    with pytest.raises(AnalysisError, match="limit of 2 GB"):
        read_table(path)


def test_control_characters_are_spelt_out():
    assert str(AnalysisError("a\x1b[0m\té")) == r"a\x1b[0m\té"


def test_columns_of_unequal_lengths_are_refused():
    with pytest.raises(AnalysisError, match="do not make a table"):
        from_frame({"x": [1, 2], "y": [1]})


def test_a_column_once_taken_as_labels_still_points_at_its_slip():
    table = from_frame({"a": ["1", "2", "3+"], "b": ["1", "2", "3"]})
    assert table.column("b") is table.column("b")
    assert len(table.column("a", as_labels=True).levels) == 3
    with pytest.raises(AnalysisError, match="row 3"):
        table.column("a")


def test_the_response_is_not_among_the_factors(saved):
    assert list(fit(saved(CSV), "I(y > 2) ~ g").design.factors) == ["g"]


@pytest.mark.parametrize(("rho", "concern"), [(-0.06, True), (-0.04, False), (0.04, False), (0.06, True)])
def test_autocorrelation_must_be_both_significant_and_large(rho, concern):
    y = np.cos(np.arccos(rho) * np.arange(5000))
    assert advice.autocorrelation(fit({"y": y}, "y ~ 1")).concern == concern
