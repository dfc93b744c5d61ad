"""The rule for withholding a refutation, on letters that no table has."""

import pytest

from derivations import prove

STRANGERS = ["o", "h", r"\xi", r"\omega", r"\zeta", r"\tilde a", "a_{max}", "a^*"]


@pytest.mark.parametrize("letter", STRANGERS)
def test_nothing_is_refuted_through_a_letter_that_nobody_foresaw(letter):
    claim = rf"({letter} + 1) \cdot ({letter} + 1) = {letter} \cdot {letter} + 1"
    assert prove(claim, "none").verdict == "unread"
    assert prove(claim, "none", [rf"{letter} \in \mathbb{{R}}"]).verdict == "refuted"


def test_a_plain_letter_must_stand_on_both_sides():
    assert prove("(a + 1)^2 = a^2 + 1", "none").verdict == "refuted"
    found = prove("(a + 1)^2 = c", "none")
    assert (found.verdict, "`a`" in found.message) == ("unread", True)


def test_one_step_beyond_doubt_refutes_a_chain():
    assert prove(r"w = \hat\beta = 2\hat\beta", "linear").verdict == "refuted"


def test_a_named_model_with_declared_letters_is_taken_literally():
    assert prove("h_i > 0").verdict == "unread"
    assert prove("h_i > 0", "linear").verdict == "refuted"
    assert "probability 0" in prove("SSE > 0", "linear").message


def test_a_claim_with_too_many_rival_readings_is_unread():
    total = "a + b + c + s + u + v + w + x + y + z"
    found = prove(f"|{total}| = |{total}| + 1", "none")
    assert (found.verdict, "too many" in found.message) == ("unread", True)


def test_a_withheld_refutation_still_shows_its_counterexample():
    found = prove("2x + 3 = x + 5")
    assert (found.verdict, found.fix, found.to_json()["chain"][0]["verdict"]) == ("unread", None, "unread")
    assert found.counterexample and "instance:" in found.to_text()


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        ("E[X] = ab", [r"X \sim \operatorname{Gamma}(a, b)"]),
        (r"E[X] = k + 2\lambda", [r"X \sim \chi^2_k(\lambda)"]),
        ("Var(X) = (n^2 - 1)/12", [r"X \sim U(1, n)"]),
        (r"X \sim \operatorname{Poisson}(np)", [r"X \sim \operatorname{Bin}(n, p)"]),
        (r"Var(e^X) = e^{2\mu}\sigma^2", [r"X \sim N(\mu, \sigma^2)"]),
        (r"\log p(X) = -(X - \mu)^2/(2\sigma^2)", [r"X \sim N(\mu, \sigma^2)"]),
        (r"p(X) \propto e^{-X^2}", [r"X \sim N(0, 1)"]),
        ("(A*B)^T = A^T*B^T", []),
        ("(Ax)_i = A_{ij} x_j", []),
        (r"\det A = \prod_i A_{ii}", []),
        (r"Y = \beta X + \varepsilon", []),
        (r"\hat\beta = X^T y", []),
    ],
)
def test_a_failure_with_no_sign_of_a_slip_is_unread(claim, given):
    assert prove(claim, given=given).verdict == "unread"


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        (r"E[\hat\beta] = \beta", [r"y = X\beta + Z\gamma + \varepsilon"]),
        (r"A^2 \succeq B^2", [r"A, B \in \mathbb{R}^{n \times n}", r"B \succ 0", r"A \succeq B"]),
        (r"Var(\hat\beta) = (X^T X)^{-1}", []),
        (r"Var(\hat e_i) = \sigma^2", []),
    ],
)
def test_revised_models_declared_letters_and_usual_slips_need_no_named_model(claim, given):
    assert prove(claim, given=given).verdict == "refuted"


@pytest.mark.parametrize(("model", "index", "size"), [("linear", "i", "n"), ("oneway", "ij", "k")])
def test_a_letter_that_may_be_random_is_not_taken_as_fixed(model, index, size):
    claim = rf"Var(\alpha_i + \varepsilon_{{{index}}}) = \sigma^2"
    assert prove(claim, model).verdict == "unread"
    assert prove(claim, model, [rf"\alpha \in \mathbb{{R}}^{size}"]).verdict == "proved"


def test_a_model_that_plays_no_part_hides_no_counterexample():
    assert prove("rank(AB) = rank(BA)", "linear").verdict == "refuted"
