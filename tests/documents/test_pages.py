"""Whole pages in several styles. Each slip carries the comment `% slip`, and nothing else may be refuted."""

import csv
import json
from pathlib import Path
from textwrap import dedent

import pytest

from derivations import check

PAGES = Path(__file__).parent / "pages"


def slips(file):
    text = Path(file).read_text(encoding="utf-8")
    cells = enumerate(json.loads(text)["cells"], 1) if file.endswith(".ipynb") else [(None, {"source": [text]})]
    lines = ((cell, *line) for cell, part in cells for line in enumerate("".join(part["source"]).split("\n"), 1))
    return {(file, cell, number) for cell, number, line in lines if "% slip" in line}


@pytest.mark.parametrize(
    ("page", "proved"), [("course", 25), ("straight-line.Rmd", 18), ("learning.qmd", 13), ("weights.ipynb", 9)]
)
def test_only_the_slip_is_refuted_and_it_is_repaired(page, proved):
    checked = check(PAGES / page)
    expected = {slip for file in {finding.file for finding in checked} for slip in slips(file)}
    assert {(finding.file, finding.cell, finding.end_line) for finding in checked.refuted} == expected
    assert len(checked.refuted) == 1
    assert checked.refuted[0].fix
    assert checked.counts["proved"] >= proved


@pytest.fixture
def shared_slips(shared):
    folder = shared / "notes" / "slips"
    with open(folder / "expected.tsv", newline="", encoding="utf-8") as table:
        return folder, {row["file"]: row["first_line"] for row in csv.DictReader(table, delimiter="\t")}


def places(findings):
    return sorted((Path(f.file).name, f"{f.cell}:" * bool(f.cell) + str(f.end_line)) for f in findings)


def test_each_shared_slip_is_one_finding(shared_slips):
    folder, expected = shared_slips
    checked = check(folder)
    assert (places(checked.refuted), checked.queries) == (sorted(expected.items()), [])


def test_the_normal_equations_do_not_make_the_errors_vanish():
    text = r"""
    The model is $y = X\beta + \varepsilon$, with fitted values $\hat y = X (X^T X)^{-1} X^T y$.
    The normal equations are $$ X^T (y - X\beta) = 0 $$
    Hence $$ y - \hat y = X\beta + \varepsilon - X\beta $$
    """
    assert list(check(text=dedent(text)))[-1].verdict != "proved"


def test_steps_that_rest_on_words_raise_no_alarm():
    checked = check(PAGES / "unsaid.tex")
    assert not checked.refuted
    assert not [finding for finding in checked if "please report" in finding.message]


def test_a_direct_sum_is_opaque():
    (finding,) = check(text=r"Hence $$ W W = \bigoplus_{i=1}^m W_i W_i $$")
    assert finding.verdict == "unread"


def test_an_estimate_is_not_independent_of_the_errors():
    text = r"""
    Let $y = X\beta + \varepsilon$ for an $n \times k$ matrix $X$, with $\varepsilon \sim N(0, \sigma^2 I)$.
    We know that $E[\hat\beta] = \beta$ and $\operatorname{Var}(\hat\beta) = \sigma^2 (X^T X)^{-1}$.
    Hence $$ E[(y - X\hat\beta)^T (y - X\hat\beta)] = (n + k) \sigma^2 $$
    """
    assert list(check(text=dedent(text)))[-1].verdict != "proved"


def test_a_value_under_the_null_refutes_no_moment():
    assert not check(text=r"Suppose $R^2 = 0$. Then $$ E(R^2) = \frac{p - 1}{n - 1} $$").refuted
