"""What a derivation cites, at each level, and in which language it argues."""

import json
import re
import shutil
import subprocess

import pytest

from derivations import InputError, derive, prove
from derivations.cli.main import main
from derivations.explain import forms
from derivations.library import theorems

SLOPE_T = r"\frac{\hat\beta_1 - \beta_1}{S/\sqrt{S_{xx}}} \sim t_{n-2}"


def argued(claim, model="linear", given=(), **audience):
    (derivation,) = prove(claim, model, given, **audience).derivations
    assert not derivation.by_normalisation
    return derivation


def lines(derivation):
    return len(list(derivation.all_steps()))


def test_earlier_theorems_are_cited_by_title_and_named_in_json():
    derivation = argued(r"E[SSE] = (n - p)\sigma^2")
    assert "trace_of_hat" in derivation.theorems and not derivation.lemmas
    assert "The trace of the hat matrix" in derivation.to_text() and "trace_of_hat" not in derivation.to_text()
    assert '"name": "trace_of_hat"' in json.dumps(derivation.to_json())


@pytest.mark.parametrize(
    ("claim", "model", "name"),
    [
        ("H H = H", "linear", "hat_idempotent"),
        (r"X^T (y - X\hat\beta) = 0", "linear", "normal_equations"),
        (r"\sigma^2 (X^T X)^{-1} = Var(\hat\beta)", "ridge", "variance_of_ols"),
        (r"Var(\hat e_j) = \sigma^2 (1 - h_j)", "linear", "variance_of_one_residual"),
        (
            r"\hat\beta_1 = \frac{\sum_i (x_i - \bar x)(y_i - \bar y)}{\sum_i (x_i - \bar x)^2}",
            "simple",
            "simple_slope",
        ),
        (r"E[y^T (I - H) y] = (n - p)\sigma^2", "linear", "mean_of_sse"),
    ],
)
def test_a_claim_cites_neither_itself_nor_what_rests_on_it(claim, model, name):
    order = list(theorems())
    assert all(order.index(cited) < order.index(name) for cited in argued(claim, model).theorems)


def test_a_general_theorem_in_other_letters_is_not_argued_by_its_own_name():
    given = (r"a, b \in \mathbb{R}^m", "b^T b > 0")
    assert "Cauchy" not in argued(r"(a^T b)^2 \le (a^T a)(b^T b)", "none", given).to_text()


def test_a_theorem_that_the_givens_make_false_is_not_cited():
    given = (r"V \in \mathbb{R}^{n \times n}", r"V \succ 0", r"Var(\varepsilon) = \sigma^2 V")
    derived = derive(r"Var(\hat y)", given=given)
    assert derived.result.replace(" ", "") == r"\sigma^2HVH" and "variance_of_ols" not in derived.derivation.theorems


def test_the_three_levels():
    brief, course, full = (argued(SLOPE_T, "simple", level=level) for level in ("brief", "course", "full"))
    assert lines(brief) <= lines(course) <= 15 < lines(full)
    assert course.theorems and not full.theorems
    assert "The variance of the slope" in [lemma.title for lemma in full.lemmas]


def test_brief_is_a_slides_worth():
    claim = r"E[y^T M_1 y] = (n - p_1)\sigma^2 + \beta_2^T X_2^T M_1 X_2 \beta_2"
    assert lines(argued(claim, "partitioned", level="brief")) <= 5 < lines(argued(claim, "partitioned"))


def test_a_known_result_is_cited_at_every_level():
    for level in ("course", "full"):
        derivation = argued("tr(M_1) + p_1 = n", "partitioned", level=level, known="tr(H_1) = p_1")
        assert "tr(H₁) = p₁ (known result)" in derivation.to_text()


@pytest.mark.parametrize(
    ("audience", "message"),
    [({"known": ["H = I"]}, "is refuted here"), ({"known": [3]}, "not int"), ({"level": "easy"}, "no level `easy`")],
)
def test_a_bad_audience_is_refused(audience, message):
    for ask in (lambda: derive("tr(H)", **audience), lambda: prove("tr(H) = p", **audience)):
        with pytest.raises(InputError, match=message):
            ask()


@pytest.mark.parametrize(
    ("model", "question"),
    [
        ("simple", r"Var(\hat\beta_1)"),
        ("simple", r"Cov(\hat e_i, \hat\beta_0)"),
        ("simple", "E[SSR]"),
        ("oneway", r"Var(\bar y_i - \bar y)"),
    ],
)
def test_a_first_course_gets_no_matrix(model, question):
    steps = list(derive(question, model).derivation.all_steps())
    assert all(forms.in_scalars(side) for step in steps for side in step.relation[1:])


def test_matrices_remain_on_request():
    assert "XᵀX" in derive(r"Var(\hat\beta_1)", "simple", matrices=True).to_text()


def test_a_line_is_fitted_by_its_two_normal_equations():
    steps = derive(r"\arg\min_{b_0, b_1} \sum_i (y_i - b_0 - b_1 x_i)^2", "simple").steps
    assert [step.text for step in steps if step.assuming] == ["b₀ = ȳ - b₁x̄", "b₁ = S_xy/Sₓₓ"]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not on PATH")
def test_beamer_frames_compile_and_fit(tmp_path, capsys):
    added = ["--given", r"z \in \mathbb{R}^n", "--given", r"U := \begin{bmatrix} X & z \end{bmatrix}"]
    for command in (
        ["prove", SLOPE_T, "--model", "simple", "--level", "full"],
        ["prove", r"U(U^TU)^{-1}U^T = H + \frac{(I - H)zz^T(I - H)}{z^T(I - H)z}", *added],
        ["derive", r"\arg\min_{b_0, b_1} \sum_i (y_i - b_0 - b_1 x_i)^2", "--model", "simple"],
        ["show", "woodbury"],
    ):
        assert main([*command, "--format", "beamer"]) == 0
    source = f"\\documentclass{{beamer}}\n\\begin{{document}}\n{capsys.readouterr().out}\\end{{document}}\n"
    (tmp_path / "slides.tex").write_text(source, encoding="utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-draftmode", "slides"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="latin-1")
    assert done.returncode == 0, done.stdout[-2000:]
    assert re.findall(r"Overfull.*", done.stdout) == []
