"""A user's theorem is checked as the library's are, and a fault in it is named."""

import pytest

from derivations import InputError, theorem
from derivations.library import Chapter, TheoremError, write_book


def made(claim, *lines, needs=None, **setting):
    def mine(calc):
        """Because."""
        for line in lines:
            calc.eq(line, by="why not")
        if needs is not None:
            calc.needs("something", **needs)

    return theorem(claim, **setting)(mine)


def test_a_true_theorem_is_proved_with_its_conditions():
    found = made("A^{-1} A A = A", "I A", "A", model="none", given=r"A \in \mathbb{R}^{n \times n}")
    assert (found.verdict, found.title) == ("proved", "Mine")
    assert "provided that det(A) ≠ 0." in str(found)
    assert r"\begin{aligned}" in found._repr_markdown_()


def test_a_condition_that_the_givens_provide_is_left_out():
    assert made(r"S_{xx} / S_{xx} = 1", "1", model="simple").conditions == ()


def test_a_false_claim_is_refuted_and_shown_with_its_counterexample():
    found = made("H = I", "I")
    assert found.verdict == found.to_json()["verdict"] == "refuted"
    assert "It is false." in str(found) and "X = [" in str(found)


def test_a_claim_with_no_instance_is_not_proved():
    found = made("H^{-1} = H", "H")
    assert found.verdict == "undecided"
    assert "undecided: H⁻¹ = H" in str(found)


@pytest.mark.parametrize(
    ("faulty", "message"),
    [
        (made("HH = H", "I", "H"), "line 1 is false"),
        (made("HH = H", "H H H"), "does not end at the claim"),
        (made("HH = H"), "does not end at the claim"),
        (made("HH = H", r"\frac{H", "H"), "in the theorem mine"),
        (made("HH = H", "H + B - B", "H"), "B is in no given"),
        (made("HH = H", "H", model="lineer"), "no model `lineer`"),
        (made("HH = H", "H", needs={"model": "gls"}), "no counterexample was found"),
    ],
)
def test_a_fault_is_named(faulty, message):
    with pytest.raises(TheoremError, match=message):
        str(faulty)


def test_a_book_refuses_two_theorems_of_one_name_and_an_unknown_format(tmp_path):
    with pytest.raises(InputError, match="more than one theorem named mine"):
        write_book(tmp_path / "book.md", [Chapter("Twice", (made("HH = H", "H"), made("H^T = H", "H")))])
    with pytest.raises(InputError, match=r"must end in \.tex"):
        write_book(tmp_path / "book.pdf")
    assert list(tmp_path.iterdir()) == []
