import json
import re

import pytest

from derivations import prove
from derivations.cli.main import main
from derivations.library import search, theorems
from derivations.library.writers.notation import as_latex, as_unicode


def shown(capsys, *words):
    assert main(["show", *words]) == 0
    return capsys.readouterr().out


def test_the_listing_has_every_theorem(capsys):
    assert re.findall(r"^  (\w+)", shown(capsys), re.MULTILINE) == list(theorems())


def test_one_theorem_comes_with_its_derivation_and_its_counterexample(capsys):
    text = shown(capsys, "Variance-of-OLS")
    for part in ("proved", "Var(β̂) = σ²(XᵀX)⁻¹", "cancel the inverse", "It fails without uncorrelated", "V = ["):
        assert part in text


def test_the_terminal_gets_no_latex():
    assert [name for name, theorem in theorems().items() if re.search(r"[\\$]", str(theorem))] == []


@pytest.mark.parametrize(
    ("query", "name"),
    [("gauss markov", "gauss_markov"), ("Cook", "cooks_distance"), ("studentized", "studentised_residual")],
)
def test_a_search_finds(query, name):
    assert theorems()[name] in search(query)


def test_an_unknown_name_gets_a_suggestion(capsys):
    assert main(["show", "hat_idempotant"]) == 2
    assert "did you mean hat_idempotent" in capsys.readouterr().err


def test_json_has_what_prove_needs(capsys):
    lines = [json.loads(line) for line in shown(capsys, "whitening", "--json").splitlines()]
    assert len(lines) > 1
    for line in lines:
        assert line["verdict"] == "proved" and all(step["reason"] for step in line["steps"])
        for claim in (line["claim"], *(step["latex"] for step in line["steps"])):
            assert prove(claim, line["model"], line["given"]).verdict == "proved"


@pytest.mark.parametrize(("form", "mark"), [("latex", r"\begin{align*}"), ("markdown", r"\begin{aligned}")])
def test_other_formats(capsys, form, mark):
    assert mark in shown(capsys, "hat_symmetric", "--format", form)


@pytest.mark.parametrize(
    ("latex", "text"),
    [
        (r"A \in \mathbb{R}^{n \times p}", "A ∈ ℝ^{n×p}"),
        (r"\hat\rho := \frac{u^T v}{e^T e}", "ρ̂ := uᵀv/(eᵀe)"),
        (r"\frac{a - b}{2c} + \frac{SSE}{\sigma^2}", "(a - b)/(2c) + SSE/σ²"),
        (r"-\sqrt{\mu} I_p", "-√μ Iₚ"),
        (r"X \text{ is random}", "X is random"),
        (r"y \mid z \overset{iid}{\sim} N(0, A \otimes B)", "y ∣ z ∼(iid) N(0, A ⊗ B)"),
        (r"\begin{bmatrix} 1 & x \\ 0 & 1 \end{bmatrix}", "[1, x; 0, 1]"),
    ],
)
def test_typed_formulas_keep_their_meaning_in_unicode(latex, text):
    assert as_unicode(latex) == text


def test_values_become_latex():
    assert as_latex("β̂₁₂ = ≈0.5").split() == [r"\hat{\beta", "}_{12}", "=", r"\approx", "0.5"]
    assert as_latex("[1 0; 0 -1/2]") == r"\begin{bmatrix} 1 & 0 \\ 0 & -1/2 \end{bmatrix}"


def test_an_excerpt_uses_no_sectioning_command_since_beamer_has_no_paragraph(capsys):
    assert not re.search(r"\\(sub)*(paragraph|section)", shown(capsys, "hat_symmetric", "--format", "latex"))
