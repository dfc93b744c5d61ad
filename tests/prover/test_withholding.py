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
    assert prove("SSE > 0").verdict == "unread"
    assert prove("SSE > 0", "linear").verdict == "refuted"


def test_a_claim_with_too_many_rival_readings_is_unread():
    total = "a + b + c + s + u + v + w + x + y + z"
    found = prove(rf"{total} \ge {total} + 1", "none")
    assert (found.verdict, "too many" in found.message) == ("unread", True)
