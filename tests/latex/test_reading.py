import sys

import pytest

from derivations import InputError, define_model, prove, replay
from derivations.latex import Misfit, ReadError, read_claim, read_expression, to_text
from derivations.models import BUILT_IN, MODELS
from derivations.terms.dims import describe


def term(text, model="linear", given=()):
    return read_expression(text, model, given)[1]


@pytest.mark.parametrize(
    "spellings",
    [
        ["X^T X", "X'X", r"X^\top X", r"X^\intercal X", r"X^\mathrm{T}X", r"\mathbf{X^t X}", "X’X", "XᵀX", "{X}^{T}X"],
        [r"\hat\beta", r"\widehat{\beta}", r"\hat{\boldsymbol\beta}", r"\boldsymbol{\hat{\beta}}", "β̂"],
        [r"\hat\beta_j", r"\hat{\beta_j}", r"{\hat\beta}_{j}", r"(\hat\beta)_j"],
        ["E[y]", r"\mathbb{E}(y)", r"\operatorname{E}\left[y \mid X\right]", "E(y|X)", r"\mathbb E\{y\}", "Ey"],
        [r"\operatorname{Var}(y)", r"\mathrm{Var}\big[y\big]", "Var[y]", r"\text{var}(y)", "Cov(y)"],
        [r"\|y\|^2", r"\lVert y \rVert_2^2", "||y||^2", r"\left\| y \right\|^{2}"],
        ["SSE", r"\text{SSE}", r"\mathrm{SSE}", r"\mathit{SSE}", r"$$SSE.$$"],
        [r"\frac{1}{2}", r"\tfrac12", "1/2", r"\dfrac{1}2"],
        [r"\epsilon", r"\varepsilon", r"\boldsymbol{\epsilon}", "ε"],
        [r"\sum_{i=1}^n h_i", r"\sum_i h_i", r"\sum h_i", r"\sum\limits^{n}_{i=1}{h_i}"],
    ],
    ids=lambda spellings: spellings[0],
)
def test_usual_variants_are_one_term(spellings):
    assert len({term(text) for text in spellings}) == 1


@pytest.mark.parametrize(
    ("text", "bracketed"),
    [
        ("-a^2", "-(a^2)"),
        ("a b/c", "(a b)/c"),
        (r"\sum_{i=1}^n a x_i + b", r"\left(\sum_{i=1}^n (a x_i)\right) + b"),
        (r"\log(a)^2 b", r"(\log(a))^2 b"),
        (r"\log 2a", r"\log(2a)"),
        (r"\nabla_a a b - c", r"(\nabla_a (a b)) - c"),
        (r"\arg\min_a a^2 - a", r"\arg\min_a (a^2 - a)"),
    ],
)
def test_precedence(text, bracketed):
    given = [r"a, b, c \in \mathbb{R}", r"x \in \mathbb{R}^n"]
    assert term(text, "none", given) is term(bracketed, "none", given)


@pytest.mark.parametrize(
    ("claim", "model", "given", "shapes"),
    [
        (r"v = 0", "linear", [r"Hv = \lambda v"], {"v": "n×1", r"\lambda": "1×1"}),
        (r"Var(cy) = c^2 Var(y)", "linear", [], {"c": "1×1"}),
        (r"CX = I", "linear", [], {"C": "p×n"}),
        (r"tr(cA) = c\,tr(A)", "none", [], {"c": "1×1", "A": "n×n"}),
        (r"\mu^T A \mu \ge 0", "none", [], {r"\mu": "n×1", "A": "n×n"}),
        (r"AH = HA", "linear", ["A^T = A"], {"A": "n×n"}),
    ],
)
def test_an_undeclared_symbol_takes_the_shape_that_fits(claim, model, given, shapes):
    assert {t.data: describe(t.shape) for t in read_claim(claim, model, given).inferred} == shapes


@pytest.mark.parametrize(
    ("claim", "place", "cause"),
    [
        (r"H = \frobnicate X", r"\frobnicate", "not read"),
        ("(I - H = 0", "(", "not closed"),
        (r"E[MSE] = \sigma^2", "MSE", "not defined"),
        (r"E[\hat\sigma^2] = \sigma^2", r"\hat\sigma", "not defined"),
        (r"SSE/2\sigma^2 \ge 0", r"/2\sigma^2", "above the line"),
        (r"y_1 + \dots + y_n = n\bar y", r"\dots", "dots"),
        (r"\sum_{i=1}^p y_i = 0", "y_i", "runs to p"),
        (r"\hat\beta \overset{a}{\sim} N(\beta, I)", r"\overset{a}{\sim}", "changes"),
        (r"SSE \approx 0", r"\approx", "not read"),
    ],
)
def test_an_error_points_at_its_place(claim, place, cause):
    with pytest.raises(ReadError, match=cause) as caught:
        read_claim(claim)
    assert not isinstance(caught.value, Misfit)
    assert claim[caught.value.start : caught.value.end] == place


def test_shapes_that_do_not_fit_refute_a_claim_but_not_a_given():
    assert prove(r"\hat\beta = X^{-1} y").verdict == "refuted"
    result = prove("H = H", given=["X X = 0"])
    assert result.verdict == "unread"
    assert "X X = 0" in result.message


def test_an_equation_between_sizes_goes_into_the_shapes():
    assert describe(term("X", given=["p = 1"]).shape) == "n×1"


@pytest.mark.parametrize(
    ("claim", "model"),
    [
        ("H H = H", "linear"),
        (r"\hat\beta = X^{-1} y", "linear"),
        ("(x + y)^2 = x^2 + 2xy + y^2", "none"),
        (r"\sum_i (x_i - \bar x)^2 \ge 0", "simple"),
        (r"E[\hat\beta_{GLS}] = \beta", "gls"),
    ],
)
def test_a_claim_that_names_no_model_gets_the_one_that_it_fits(claim, model):
    result = prove(claim)
    assert result.model == model
    assert (f"`{model}`" in result.message) == (model != "linear")


def test_a_side_condition_that_forces_a_size_is_named():
    result = prove(r"(v v^T)^{-1} v = v / (v^T v)", "none", [r"v \in \mathbb{R}^n"])
    assert (result.verdict, "n = 1" in result.message) == ("undecided", True)


def test_a_fault_in_the_prover_costs_only_its_claim(monkeypatch):
    monkeypatch.setattr(sys.modules[prove.__module__], "judge", lambda *_: 1 / 0)
    result = prove("H H = H")
    assert (result.verdict, "ZeroDivisionError" in result.message) == ("undecided", True)


def test_names_follow_a_redefinition():
    given = [r"\hat\beta := \beta"]
    assert prove(r"Var(\hat\beta) = 0", given=given).verdict == "proved"
    assert prove(r"SSE = \varepsilon^T \varepsilon", given=given).verdict == "proved"
    assert prove(r"\hat y = X(X^TX)^{-1}X^Ty", given=given).verdict == "refuted"
    assert prove(r"\hat y = Hy", given=given).verdict == "unread"


@pytest.mark.parametrize("name", sorted(BUILT_IN))
def test_a_model_leaves_only_its_positive_scalars_undeclared(name):
    assert {to_text(t) for t in read_claim("1 = 1", "none", MODELS[name].givens).inferred} <= {"σ", "λ"}


def test_a_users_model_is_written_out_in_its_certificates(monkeypatch):
    monkeypatch.setitem(MODELS, "orthonormal", None)
    define_model("orthonormal", ["X^T X = I"], base="linear")
    certificate = prove(r"\hat\beta = X^T y", model="orthonormal").certificate
    del MODELS["orthonormal"]
    assert replay(certificate)
    MODELS["orthonormal"] = None
    with pytest.raises(InputError, match="built-in"):
        define_model("linear", [])
