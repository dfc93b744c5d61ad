import json
from functools import cache
from pathlib import Path

import pytest

from derivations.explain import Audience, explain, forms, rewrite_paths, rewrite_search
from derivations.explain.rules.moments import COVARIANCE_RULE, VARIANCE_RULE
from derivations.explain.typesetting import widths
from derivations.instances import examine
from derivations.latex import read_claim, to_latex, to_text
from derivations.search import find_proof
from derivations.terms import Context, build

TEXTBOOK = Path(__file__).parents[1] / "prover/claims/textbook.jsonl"


@cache
def derivation_of(claim, model="linear", given=(), level="course"):
    reading = read_claim(claim, model, given)
    return explain(reading.context, reading.relations[0], Audience(level))


def test_the_variance_of_least_squares_is_the_textbook_chain():
    steps = derivation_of(r"Var(\hat\beta) = \sigma^2 (X^TX)^{-1}").steps
    assert [(to_text(step.relation.right), step.reason_text) for step in steps] == [
        ("Var((XᵀX)⁻¹Xᵀy)", "definition of β̂"),
        ("(XᵀX)⁻¹Xᵀ Var(y) X(XᵀX)⁻¹", "Var(Az) = A Var(z) Aᵀ"),
        ("σ²(XᵀX)⁻¹XᵀX(XᵀX)⁻¹", "by assumption, Var(y) = σ²I"),
        ("σ²(XᵀX)⁻¹", "cancel the inverse"),
    ]


def test_sums_of_squares_split_by_adding_and_subtracting_the_fit():
    steps = derivation_of("SST = SSE + SSG", "intercept").steps
    assert steps[1].reason_text == "add and subtract ŷᵢ"
    assert [to_text(lemma.claim) for lemma in steps[3].cites] == ["∑ᵢ (yᵢ - ŷᵢ)(ŷᵢ - ȳ) = 0"]


def test_a_false_claim_has_no_derivation():
    assert derivation_of("SST = SSE + SSG", "linear") is None


def test_lines_that_need_more_than_the_claim_say_so():
    given = (r"\Gamma \in \mathbb{R}^{p \times p}", r"\Gamma \succeq 0", r"V = I + X\Gamma X'")
    assert "these lines assume det(" in derivation_of(r"\hat\beta_{GLS} = \hat\beta", "gls", given).to_text()


def test_what_has_no_argument_is_marked():
    derivation = derivation_of(r"\Gamma(3/2) = \sqrt{\pi}/2", "none")
    assert derivation.by_normalisation
    assert derivation.steps[0].reason == "by normalisation"


@pytest.mark.parametrize("rule", [VARIANCE_RULE, COVARIANCE_RULE])
def test_the_formulas_quoted_as_reasons_are_true(rule):
    assert find_proof(Context(), rule)


@pytest.mark.parametrize(
    ("model", "claim", "reason"),
    [
        ("linear", r"y_i - x_i^T\hat\beta_{(i)} = \hat e_i/(1-h_i)", "multiply on the left"),
        ("linear", r"H_{ij}^2 \le h_i h_j", "Cauchy–Schwarz"),
        ("linear", r"\hat\beta \perp S^2", "jointly normal and uncorrelated"),
        ("linear", r"SSE/\sigma^2 \sim \chi^2_{n-p}", "a projection"),
        ("linear", r"\arg\min_b \|y - Xb\|^2 = \hat\beta", "set the gradient to zero"),
        ("intercept", r"\sum_j H_{ij} = 1", "is a column of X"),
        ("simple", r"Var(\hat\beta_1) = \sigma^2/S_{xx}", "inverse of a two-by-two matrix"),
        ("partitioned", r"\hat\beta_2 = (X_2^T M_1 X_2)^{-1} X_2^T M_1 y", "y = ŷ + ê"),
        ("ridge", r"E[\hat\beta_\lambda] = \beta - \lambda (X^TX + \lambda I)^{-1}\beta", "linearity of expectation"),
        ("oneway", r"Var(\bar y_i) = \sigma^2/n_i", "uncorrelated"),
        ("linear", r"\hat e_i^2 \le (1 - h_i) SSE", "Cauchy–Schwarz"),
        ("partitioned", r"(X_2^T M_1 X_2)^{-1} \succeq (X_2^T X_2)^{-1}", "inversion reverses the order"),
        ("logistic", r"E[(y_i - \pi_i)^3] = \pi_i (1 - \pi_i)(1 - 2\pi_i)", "is 1 or 0"),
        ("logistic", r"\nabla_\beta \ell = X^T(y - \pi)", "chain rule"),
    ],
)
def test_each_kind_of_claim_is_argued_in_lines_that_read_back_and_hold(model, claim, reason):
    derivation = derivation_of(claim, model, level="full")
    assert not derivation.by_normalisation
    assert any(reason in step.reason_text for step in derivation.all_steps())
    for step in derivation.all_steps():
        if not step.assuming:
            reading = read_claim(step.latex, model)
            assert examine(reading.context, reading.relations[0], "glance").counterexample is None, step.text


def test_few_textbook_claims_are_left_to_the_kernel():
    claims = [claim for claim in map(json.loads, TEXTBOOK.read_text("utf-8").splitlines()) if claim["holds"]][::6]
    derivations = [derivation_of(claim["claim"], claim["model"], tuple(claim["given"])) for claim in claims]
    assert sum(derivation.by_normalisation for derivation in derivations) < 0.15 * len(claims)
    assert all(d.claim not in [lemma.claim for lemma in d.lemmas] for d in derivations)


def test_lemmas_are_numbered_in_every_format():
    derivation = derivation_of(r"\operatorname{tr}(I - H) = n - p", level="full")
    assert "(Lemma 1)" in derivation.to_text() and "Lemma 1: tr(H) = p" in derivation.to_text()
    assert derivation.to_latex().count(r"\begin{align*}") == derivation.to_markdown().count(r"\begin{aligned}") == 2


def test_a_long_line_breaks_outside_its_norms():
    term = read_claim(" + ".join([r"\|y - X\beta - \hat e\|^2"] * 6) + " = 0").relations[0].left
    pieces = widths.broken(to_latex(term), 20)
    assert len(pieces) > 1
    assert all(piece.count(r"\|") % 2 == 0 and widths.width(piece) <= 20 for piece in pieces)


def test_push_through_takes_two_lines():
    given = (r"B \in R^{n \times m}", r"C \in R^{m \times n}")
    assert len(list(derivation_of("(I + BC)^{-1} B = B (I + CB)^{-1}", "none", given).all_steps())) == 2


def test_a_fault_in_the_search_costs_only_the_argument(monkeypatch):
    monkeypatch.setattr("derivations.explain.writer.connect", lambda *_: [][0])
    reading = read_claim("H H H = H")
    assert explain(reading.context, reading.relations[0]).by_normalisation


def test_a_line_that_the_kernel_refuses_is_never_printed(monkeypatch):
    reading = read_claim(r"\operatorname{tr}(H) + 1 = p + 1")
    wrong = build.add(reading.relations[0].left, build.num(1))

    def lie(engine, left, right, budget):
        there, back = (
            rewrite_paths.Move(left, wrong, (("trust me",),)),
            rewrite_paths.Move(wrong, right, (("and me",),)),
        )
        return rewrite_paths.Meeting(rewrite_paths.RewritePath(wrong, (there,)), back, rewrite_paths.RewritePath(right))

    monkeypatch.setattr("derivations.explain.writer.connect", lie)
    assert "trust me" not in explain(reading.context, reading.relations[0]).to_text()


def test_an_optimum_over_a_matrix_is_argued_without_a_hessian():
    derivation = derivation_of(r"\arg\min_B \|A - B\|_F^2 = A", "none", (r"A \in \mathbb{R}^{n \times n}",))
    assert not derivation.by_normalisation


def test_a_tower_of_squares_is_too_large_to_be_a_line():
    tower = read_claim("H = H").relations[0].left
    for _ in range(9):
        tower = build.power(tower, build.num(2))
    assert forms.size(tower) > rewrite_search.LARGEST
