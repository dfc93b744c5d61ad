import pytest

from derivations.documents.formats.disk import Disk
from derivations.documents.formats.projects import Projects
from derivations.documents.formulas.amendments import amend
from derivations.documents.formulas.displays import Part, statements

MACROS = r"\newcommand{\bX}{\mathbf{X}} \newcommand{\gram}[1]{#1^T #1} \newcommand{\hatmatrix}{X X^T} "


def amended(formula, before, after):
    head = MACROS + r"\[ z = "
    text = head + formula + r" \]"
    pieces = Projects(Disk()).text("page.tex", text, ".tex").pieces
    (part,) = (item for item in statements(pieces) if isinstance(item, Part))
    edit = amend(part.sides[1], before, after)
    return edit and (text[: edit[0]] + edit[2] + text[edit[1] :])[len(head) : -3]


@pytest.mark.parametrize(
    ("formula", "before", "after", "expected"),
    [
        (r"\sigma^2 (X'X)", r"\sigma^2 X^T X", r"\sigma^2 (X^T X)^{-1}", r"\sigma^2 (X'X)^{-1}"),
        (r"c \left(X'X\right)", "c X^T X", "c (X^T X)^{-1}", r"c (X'X)^{-1}"),
        ("a^T a + 2 a^T b + c", "a^T a + 2 a^T b + c", "a^T a - 2 a^T b + c", "a^T a - 2 a^T b + c"),
        ("a-b", "a - b", "a + b", "a+ b"),
        (r"\sigma^2(n-p-1)", r"\sigma^2 (n - p - 1)", r"\sigma^2 (n - p)", r"\sigma^2(n-p)"),
        (r"(X X^\top)^{-1} y", "(X X^T)^{-1} y", "(X^T X)^{-1} y", r"(X^\top X)^{-1} y"),
        (r"(\bX'\bX)^{-1} y", "(X^T X)^{-1} y", "(X^T X)^{-1} X^T y", r"(\bX'\bX)^{-1} \bX' y"),
        ("SSE/n", r"\frac{\mathrm{SSE}}{n}", r"\frac{\mathrm{SSE}}{n - p}", "SSE/(n - p)"),
        (
            r"\frac1n \sum x_i",
            r"\frac{1}{n} \sum_{i=1}^n x_i",
            r"\frac{1}{n - 1} \sum_{i=1}^n x_i",
            r"\frac1{n - 1} \sum x_i",
        ),
        (r"\sum x_i", r"\sum_{i=1}^n x_i", r"\sum_{i=1}^n x_i^2", r"\sum x_i^2"),
        (r"\mathbb{E}(y | X)^T c", "E[y]^T c", "-E[y]^T c", r"-\mathbb{E}(y | X)^T c"),
        (r"\sigma^2 I_n", r"\sigma^2 I", r"\sigma^{-2} I", r"\sigma^{-2} I_n"),
        ("A^{-1} b", "A^{-1} b", "(A^T)^{-1} b", "(A^T)^{-1} b"),
        ("a + b", "a + b", "2 (a + b)", "2 (a + b)"),
        (r"a \cdot b \\ &+ c", "a b + c", "a b + 2 c", r"a \cdot b \\ &+ 2 c"),
        (r"\gram{X} b", "X^T X b", "(X^T X)^{-1} b", None),
        (r"\hatmatrix y", "X X^T y", "X X y", "X X y"),
        ("a + b", "c + d", "c - d", None),
    ],
)
def test_a_repair_is_written_in_the_authors_notation(formula, before, after, expected):
    assert amended(formula, before, after) == expected
