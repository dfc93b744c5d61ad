import json

import pytest

from derivations import derive, prove
from derivations.cli.main import main
from derivations.errors import InputError
from derivations.latex import to_text


@pytest.mark.parametrize(
    ("model", "question", "answer"),
    [
        ("linear", r"Var(\hat y)", "σ²H"),
        ("linear", r"Cov(\hat\beta, y)", "σ²(XᵀX)⁻¹Xᵀ"),
        ("linear", r"Var(\hat e_i)", "σ²(1 - hᵢ)"),
        ("linear", "Var(S^2)", "2σ⁴/(n - p)"),
        ("linear", r"X^T X \hat\beta", "Xᵀy"),
        ("linear", r"\nabla_b^2 \|y - Xb\|^2", "2XᵀX"),
        ("linear", r"\arg\max_{\sigma^2} -\frac{n}{2}\log(2\pi\sigma^2) - \frac{SSE}{2\sigma^2}", "SSE/n"),
        ("intercept", "SSE + SSG", "SST"),
        ("simple", r"\hat\beta_1", "S_xy/Sₓₓ"),
        ("simple", "h_i", "1/n + (xᵢ - x̄)²/Sₓₓ"),
        ("simple", r"\arg\min_c \sum_i (y_i - c x_i)^2", "(∑ᵢ xᵢyᵢ)/(∑ᵢ xᵢ²)"),
        ("partitioned", "E[(X_1^TX_1)^{-1}X_1^Ty]", "β₁ + (X₁ᵀX₁)⁻¹X₁ᵀX₂β₂"),
        ("gls", r"\arg\min_b (y-Xb)^T V^{-1} (y-Xb)", "(XᵀV⁻¹X)⁻¹XᵀV⁻¹y"),
        ("ridge", r"\arg\min_b \|y-Xb\|^2 + \lambda\|b\|^2", "(XᵀX + λI)⁻¹Xᵀy"),
        ("oneway", r"Var(\bar y_i)", "σ²/nᵢ"),
        ("logistic", r"\nabla_\beta^2 \ell", "-XᵀWX"),
    ],
)
def test_closed_forms_are_found_and_read_back(model, question, answer):
    derived = derive(question, model)
    assert to_text(derived.term) == answer
    assert not derived.derivation.by_normalisation
    assert prove(f"{question} = {derived.result}", model).verdict == "proved"


@pytest.mark.parametrize(
    ("statistic", "law"),
    [
        (r"\hat\beta", r"N(\beta, \sigma^2 (X^T X)^{-1})"),
        ("SSE", r"\sigma^2 \chi^2_{n - p}"),
        (r"(\hat\beta_j - \beta_j)/\sqrt{S^2 ((X^TX)^{-1})_{jj}}", "t_{n - p}"),
    ],
)
def test_laws_are_found_and_read_back(statistic, law):
    assert derive(rf"{statistic} \sim ?").result == law
    assert prove(rf"{statistic} \sim {law}").verdict == "proved"


def test_without_a_closed_form_there_is_no_result():
    derived = derive("E[1/SSE]")
    assert (derived.verdict, derived.result, derived.steps) == ("undecided", None, [])
    with pytest.raises(InputError, match="no closed form"):
        _ = derived.expr


@pytest.mark.parametrize(
    ("expression", "why"),
    [("A_i A_j - A_j A_i", "`A_i` is a scalar"), (r"\Delta y_t + y_t", "taken for a factor"), ("E[X]", "fixed")],
)
def test_an_expression_is_refused_where_a_proof_would_be_withheld(expression, why):
    with pytest.raises(InputError, match=why):
        derive(expression)


@pytest.mark.parametrize(
    ("arguments", "status", "shown"),
    [
        ([r"E[\hat\beta]"], 0, "linearity of expectation"),
        ([r"E[\hat\beta]", "--format", "latex"], 0, r"\begin{align*}"),
        ([r"E[\hat\beta]", "--format", "markdown"], 0, "$$"),
        (["E[1/SSE]"], 3, "undecided"),
        (["H = H"], 2, "not a relation"),
    ],
)
def test_the_command(capsys, arguments, status, shown):
    assert main(["derive", *arguments]) == status
    assert shown in "".join(capsys.readouterr())


def test_the_command_prints_json(capsys):
    main(["derive", r"\operatorname{tr}(H)", "--json"])
    line = json.loads(capsys.readouterr().out)
    assert (line["result"], line["conditions"]) == ("p", [])
    assert line["steps"][1]["reason"] == "the trace is cyclic"
