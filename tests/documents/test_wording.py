"""What a finding says, and that its advice works."""

import pytest

from derivations import check
from derivations.documents.output import as_text


@pytest.mark.parametrize(
    ("step", "said"),
    [
        (r"(A B)^T x = A^T B^T x", "the rule is: (AB)ᵀ = BᵀAᵀ"),
        (r"(a - b)^2 + c = a^2 + 2 a b + b^2 + c", "a sign is wrong: write `- 2 a b` for `+ 2 a b`"),
        (r"\log(a/b) + c = \log a + \log b + c", "log(a/b) = log a - log b"),
    ],
)
def test_help_names_the_change_and_the_rule(step, said):
    assert said in check(text=f"$$ {step} $$")[0].help


@pytest.mark.parametrize(
    "step",
    [
        r"\sum_i (x_i - x)^2 = \sum_i x_i^2 + 2 x \sum_i x_i + n x^2",
        r"\exp(-(\mu - m)^2/2) \propto \exp(-\mu^2/2 - \mu m)",
        "\\text{total cost} \\cdot (a + b)^2 = % expand\n \\text{total cost} \\cdot (a^2 % first\n - 2ab + b^2)",
    ],
)
def test_a_finding_shows_only_the_pages_symbols(step):
    (finding,) = check(text=f"$$ {step} $$")
    assert finding.example
    notes = as_text(finding).rpartition("^\n")[2]
    assert not [made for made in (r"\vec", "\u20d7", r"\check", "\u030c", r"\mathrm") if made in notes]
    assert "%" not in finding.fix


def test_the_grounds_of_a_proof_are_listed():
    text = "Let $u = a + b$.\n\nLet $v = a - b$.\n\nThen $$ u v = a^2 - b^2 $$"
    assert check(text=text)[-1].message == "it holds for all sizes, given lines 1 and 3"


@pytest.mark.parametrize(
    ("step", "comment"),
    [
        (r"(u + v)^T C (u + v) = u^T C u + 2 u^T C v + v^T C v", "given C^T = C"),
        (r"(G u)^T (G v) + u^T u = u^T v + u^T u", "given G^T G = I"),
    ],
)
def test_the_advised_comment_settles_its_step(step, comment):
    page = rf"Let $C$ and $G$ be $n \times n$ matrices. Then $$ {step} $$"
    assert check(text=page)[-1].comment == comment
    assert check(text=f"<!-- regproof: {comment} -->\n{page}")[-1].verdict == "proved"
