import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from derivations import InputError, check

TRUE, FALSE = r"$$ (a + b)^T c = a^T c + b^T c $$", r"$$ (a + b)^T c = a^T c - b^T c $$"


def verdicts(*paths, **options):
    return [finding.verdict for finding in check(*paths, **options)]


@pytest.mark.parametrize(
    ("name", "hidden"),
    [
        ("a.md", f"```python\n{FALSE}\n```"),
        ("a.md", f"<!-- {FALSE} -->"),
        ("a.md", f"`{FALSE}`"),
        ("a.md", "It costs $5 = cheap, or $6."),
        ("a.Rmd", f"```{{r}}\n{FALSE}\n```"),
        ("a.tex", f"% {FALSE}"),
        ("a.tex", rf"\begin{{verbatim}}{FALSE}\end{{verbatim}}"),
        ("a.tex", rf"\iffalse {FALSE} \fi"),
    ],
)
def test_code_and_comments_are_skipped(write, name, hidden):
    assert verdicts(write(name, f"{hidden}\n\n{TRUE}\n")) == ["proved"]


def test_places_survive_a_mark_and_windows_newlines(tmp_path):
    (tmp_path / "a.md").write_bytes(f"\ufeff# Title\r\n\r\n{FALSE}\r\n".encode())
    (finding,) = check(tmp_path / "a.md")
    assert (finding.verdict, finding.line, finding.column) == ("refuted", 3, 4)


def test_an_input_is_checked_once_with_the_macros_of_its_main_file(write, tmp_path):
    write("macros.tex", r"\newcommand{\dotp}[2]{#1^T #2}")
    write("book/main.tex", "\\input{../macros}\n\\input{one}")
    write("book/one.tex", r"$$ \dotp{a}{b} = \dotp{b}{a} $$")
    assert [(Path(f.file).name, f.verdict) for f in check(tmp_path / "book")] == [("one.tex", "proved")]


def test_input_reads_only_relative_tex_and_sty_files(write):
    other, absolute = write("other.txt", FALSE), write("absolute.tex", FALSE)
    checked = check(write("main.tex", f"\\input{{{other.name}}} \\input{{{absolute.as_posix()}}}"))
    assert [finding.verdict for finding in checked] == ["unread", "unread"]


def test_files_that_input_each_other_are_read_once(write):
    write("b.tex", r"\input{a}" + TRUE)
    assert verdicts(write("a.tex", r"\input{b}\input{a}")) == ["proved"]


def test_inputs_that_multiply_are_refused(write):
    paths = [write(f"{k}.tex", rf"\input{{{k + 1}}}" * 4) for k in range(12)]
    with pytest.raises(InputError, match="beyond the limit"):
        check(paths[0])


@pytest.mark.parametrize(
    "formula",
    [
        r"\def\a{\a\a} $\a = 1$",
        r"\def\a#1{\a{#1#1}} $\a{x} = 1$",
        "$" + "{" * 500 + "x" + "}" * 500 + " = x$",
        "$" + "(" * 500 + "x" + ")" * 500 + " + 1 = x + 1$",
        "$" + r"\hat" * 2000 + " x + 1 = x$",
        "$x" + "^2" * 2000 + " = x + 1$",
        "$1 + 9^{9^{9^{9^9}}} = 9^{9^{9^{9^9}}} + 1$",
    ],
)
def test_a_formula_past_a_limit_costs_only_itself(write, formula):
    first, last = check(write("a.tex", f"{formula}\n\n{TRUE}"))
    assert first.verdict not in ("proved", "refuted")
    assert "failed" not in first.message
    assert last.verdict == "proved"


@pytest.mark.parametrize(
    "text", ["", "{", "[]", '{"cells": 3}', '{"cells": [{"cell_type": "markdown", "source": 1}]}', "[" * 9999]
)
def test_a_broken_notebook_is_named_and_the_rest_is_checked(write, text):
    checked = check(write("a.ipynb", text), write("b.md", TRUE))
    assert "a.ipynb is not a Jupyter notebook" in checked.errors[0]
    assert checked.counts["proved"] == 1


def test_cells_are_counted_with_the_code(write):
    cells = [{"cell_type": "code", "source": [FALSE]}, {"cell_type": "markdown", "source": ["text\n", FALSE]}]
    (finding,) = check(write("a.ipynb", json.dumps({"cells": cells})))
    assert (finding.cell, finding.line) == (2, 2)


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        (f"<!-- regproof: ignore -->\n{FALSE}", "assumed"),
        (f"{FALSE} <!-- regproof: ignore -->", "assumed"),
        (f"<!-- regproof: off -->\n{FALSE}", "assumed"),
        (f"<!-- regproof: off --> <!-- regproof: on -->\n{FALSE}", "refuted"),
        ("<!-- regproof: given Q^T Q = I -->\n$$ v^T Q^T Q v = v^T v $$", "proved"),
        ("<!-- regproof: given Q := a a^T -->\n$$ Q^T = Q $$", "proved"),
        ("<!-- regproof: model intercept -->\n$$ SST = SSE + SSR $$", "proved"),
        ("<!-- regproof: macro \\def\\both{a + b} -->\n$$ \\both - b = a $$", "proved"),
        ("<!-- regproof: model lunar -->", "unread"),
    ],
)
def test_a_comment_can_help(write, text, verdict):
    assert verdicts(write("a.md", text)) == [verdict]


def test_settings_come_from_the_nearest_pyproject(write, tmp_path):
    table = "model = 'intercept'\nmacros = ['\\def\\total{SST}']\nignore = ['false-claim']\nexclude = ['old']"
    write("pyproject.toml", f"[tool.regproof]\n{table}")
    write("notes/a.md", f"$$ \\total = SSE + SSR $$\n\nAlso {FALSE}")
    write("notes/old/b.md", TRUE)
    assert verdicts(tmp_path / "notes") == ["proved", "assumed"]


@pytest.mark.parametrize(
    "line", ["colour = 'red'", "given = 3", "ignore = ['all']", 'given = "\\beta = 0"', "model = 'x'"]
)
def test_a_wrong_setting_is_an_error(write, line):
    write("pyproject.toml", f"[tool.regproof]\n{line}")
    with pytest.raises(InputError):
        check(write("a.md", TRUE))


PIECES = [
    r"$",
    r"$$",
    r"\[",
    r"\]",
    r"{",
    r"}",
    r"(",
    r")",
    r"[",
    r"]",
    r"|",
    r"^",
    r"_",
    r"'",
    r"=",
    r"=",
    r"=",
    r"+",
    r"-",
    r",",
    r"&",
    r"\\",
    r"x",
    r"y",
    r"X",
    r"n",
    r"i",
    r"1",
    r"0",
    r"\beta",
    r"\hat",
    r"\bar",
    r"\frac",
    r"\sum",
    r"\dots",
    r"\sim",
    r"\partial",
    r"\nabla",
    r"\text",
    r"\mathbf",
    r"\left",
    r"\right",
    r"\begin{bmatrix}",
    r"\end{bmatrix}",
    r"\begin{align}",
    r"\end{align}",
    r"\def",
    r"\newcommand",
    r"#1",
    r"\overset",
    r"\underbrace",
    r"\implies",
    r"\in",
    r"\mathbb{R}",
    r"\times",
    r"E",
    r"Var",
    r"diag",
    r"where",
    r"if",
    r"%",
    r"<!--",
    r"-->",
    r"```",
    r"\input",
    r"\le",
    r"\quad",
    r":",
    r".",
]


@settings(max_examples=150)
@given(
    st.lists(st.sampled_from([*PIECES, "\n\n"]), max_size=14),
    st.sampled_from(["$$ @ $$", "$x + y = @$", r"\section @"]),
)
def test_no_text_breaks_the_checker(pieces, frame):
    checked = check(text=r"$y = X\beta + \varepsilon$ " + frame.replace("@", " ".join(pieces)))
    assert not [finding.claim for finding in checked if "please report" in finding.message]
