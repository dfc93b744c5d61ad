"""Slips that show on the face of a step: in its units, its sizes or its indices."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from derivations import check
from derivations.documents.balances.linear import Solution, combined

LINE = r"We fit $y_i = \beta_0 + \beta_1 x_i + \varepsilon_i$ by least squares. "
MATRIX = r"Let $y = X\beta + \varepsilon$ and $\hat\beta = (X^T X)^{-1} X^T y$. "

SLIPS = [  # each text, the slip in it, and what is right
    ("unit-mismatch", r"$$ Q(g) = \sum_i (y_i - g(u_i))@ = \sum_i (y_i - a - b u_i)^2 $$", "", "^2"),
    ("unit-mismatch", r"$$ \sigma_U^2 = \frac{1}{n} \sum_i (U_i - m)@ $$", "", "^2"),
    (
        "unit-mismatch",
        r"We minimise $$ E[(W - a - b U)^2] $$ and find $b^* = \operatorname{Cov}(U, W) / \operatorname{Var}(@)$.",
        "W",
        "U",
    ),
    (
        "unit-mismatch",
        r"Let $t \sim N(\Phi w, \lambda^{-1} I)$ and $w \sim N(0, S)$. Then $$ p(t \mid w) = N(t \mid \Phi w, @ I) $$",
        r"\lambda",
        r"\lambda^{-1}",
    ),
    (
        "unit-mismatch",
        LINE + r"So $$ \bar y - \hat\beta_0 - @ = \psi(\bar y) $$",
        r"\hat\beta_1",
        r"\hat\beta_1 \bar x",
    ),
    ("shape-mismatch", r"$$ q = v^T K v - 2 u^T K v + u^{@} K u $$", "-1", "T"),
    (
        "shape-mismatch",
        r"Let $J = \sum_{i=k}^d u_i^T S u_i$. Then $$ F = L - J = \sum_{i=1}^k @ $$",
        "u_i S u_i^T",
        "u_i^T S u_i",
    ),
    ("shape-mismatch", MATRIX + r"$$ G_i = X_i (X^T X)^{-1} X_i@ W_i $$", "", "^T"),
    ("shape-mismatch", MATRIX + r"Here $X$ is an $n \times p$ matrix, and $$ A = X^T X + \lambda I_@ $$", "n", "p"),
    ("shape-mismatch", MATRIX + r"$$ D = \frac{(c^T (X^T X)^{-1} X^T @)^2}{c^T (X^T X)^{-1} c} $$", "", "y"),
    (
        "stray-index",
        r"$$ b = \frac{\sum_i u_i x_i}{\sum_i x_i^2} $$ $$ c = b + \frac{@ v_i x_i}{\sum_i x_i^2} $$",
        "",
        r"\sum_i",
    ),
    ("stray-index", r"$$ R = s + \sum_{@=1}^d w_j^2 $$", "m", "j"),
    ("stray-index", MATRIX + r"$$ v = \frac{1}{n} \sum_{i=1}^n (@)^2 $$", r"y - X\hat\beta", r"y_i - x_i^T \hat\beta"),
]


@pytest.mark.parametrize(("code", "text", "slip", "right"), SLIPS, ids=range(len(SLIPS)))
def test_a_slip_is_queried_and_the_right_formula_is_not(code, text, slip, right):
    assert [finding.code for finding in check(text=text.replace("@", slip)).queries] == [code]
    assert not any(finding.severity for finding in check(text=text.replace("@", right)))


@pytest.mark.parametrize(
    "text",
    [
        LINE + r"A curve needs $$ y_i = \beta_0 + \beta_1 x_i + \beta_2 x_i^2 + \varepsilon_i $$",
        LINE + r"With two regressors, $$ m_i = \beta_0 + \beta_1 x_i^1 + \beta_2 x_i^2 $$",
        MATRIX + r"In logistic regression $$ s = \sum_i (y_i - \frac{1}{1 + \exp(-x_i^T \beta)}) x_i $$",
        r"Let $y_i \sim N(0, 1)$. $$ q = E[y_i^2 + y_i] $$",
        r"Pearson's statistic is $$ X^2 = \sum_i \frac{(y_i - \mu_i)^2}{\mu_i} $$",
        MATRIX + r"For a new point, $$ f(X) = X^T \beta $$",
        MATRIX + r"$$ g = \sum_i (Y_i - X_i^T \beta) X_i $$",
        MATRIX + r"$$ g = \sum_i (y_i - x_i^T \beta) x_i + (\beta^T \beta) \beta $$",
        r"$$ l = \sum_i (y_i (a + b x_i) - e^{a + b x_i}) $$",
        r"Let $Y^T Y$ and $q^T q$ be known. $$ u = Y q $$",
        r"$$ w_i = \frac{x_i}{\sum_i x_i^2} $$",
        r"$$ v = \frac{E[u_i^2]}{\sum_i x_i^2} $$",
        r"$$ s = \sum_{i=1}^n \sum_{j=1}^{m} \bar x_j $$",
    ],
)
def test_loose_but_sound_notation_is_left_alone(text):
    assert not any(finding.severity for finding in check(text=text))


def test_a_clash_names_its_parts_and_what_it_takes():
    text = r"We minimise $$ E[(W - b U)^2] $$ and find $b^* = \operatorname{Cov}(U, W) / \operatorname{Var}(W)$."
    [query] = check(text=text).queries
    assert query.message == (
        r"this looks like a slip: the units of `b^*` and `\operatorname{Cov}(U, W) / \operatorname{Var}(W)` do not "
        r"agree, given `\mathbb{E}[(W - b U)^{2}]`"
    )


def test_a_lost_sum_is_not_proved_from_the_same_slip():
    first, second = r"\frac{u_i x_i + \sum_i x_i^2}{\sum_i x_i^2}", r"1 + \frac{u_i x_i}{\sum_i x_i^2}"
    assert [finding.code for finding in check(text=f"$$ b = {first} $$ So $$ b = {second} $$")] == ["stray-index"] * 2


FORMS = st.dictionaries(st.sampled_from("abcde"), st.sampled_from([-2, -1, -0.5, 0.5, 1, 2]), min_size=1, max_size=3)


@settings(max_examples=60, derandomize=True)
@given(st.lists(FORMS, max_size=6))
def test_a_solution_meets_its_equations_and_no_others(gaps):
    solution = Solution().meeting(gaps)
    assert not any(map(solution.of, [*gaps, combined(*((3, gap) for gap in gaps))]))
    rows = [[gap.get(key, 0) for key in "abcde"] for gap in gaps]
    assert solution.rank({key: 1} for key in "abcde") == 5 - (np.linalg.matrix_rank(rows) if rows else 0)
