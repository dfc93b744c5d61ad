"""Arguments for conditioning, limits, densities and the other fragments of a graduate course."""

import pytest

from derivations import InputError, derive, prove
from derivations.latex import to_text

MISMEASURED = (
    r"x_i, u_i, e_i \in \mathbb{R}",
    r"(x_i, u_i, e_i) \text{ are iid}",
    r"\beta \in \mathbb{R}",
    "w_i := x_i + u_i",
    r"y_i := \beta x_i + e_i",
    *(f"E[{pair}] = 0" for pair in ("x_i u_i", "x_i e_i", "u_i e_i")),
)
MATRICES = (r"A \in \mathbb{R}^{n \times n}", r"B \in \mathbb{R}^{m \times m}")


@pytest.mark.parametrize(
    ("question", "model", "given", "answer", "reason"),
    [
        (
            r"\frac{\sum_i w_i y_i}{\sum_i w_i^2} \xrightarrow{p} ?",
            "none",
            MISMEASURED,
            "β E[xᵢ²]/(E[xᵢ²] + E[uᵢ²])",
            "law of large numbers",
        ),
        (r"\sqrt{n}(\hat\beta - \beta) \xrightarrow{d} ?", "sampled", (), "N(0, Q⁻¹ΩQ⁻¹)", "Slutsky"),
        (r"E[\beta \mid y]", "bayes", (), "Sₙ(S₀⁻¹m₀ + σ⁻²Xᵀy)", "posterior"),
        (r"Var(\hat y \mid X)", "random", (), "σ²H", "take out what is known"),
    ],
)
def test_closed_forms(question, model, given, answer, reason):
    derived = derive(question, model, given)
    assert to_text(derived.term, fitted=True) == answer
    assert reason in derived.to_text() and not derived.derivation.by_normalisation


@pytest.mark.parametrize(
    ("claim", "model", "given", "reason"),
    [
        (r"Var(y) = \sigma^2 I + X S_0 X^T", "bayes", (), "law of total variance"),
        (r"Cov(\hat e_i, \hat e_j) = -\sigma^2 H_{ij}", "linear", (r"i \ne j",), "an entry of the covariance"),
        (r"tr(A \otimes B) = tr(B) tr(A)", "none", MATRICES, "trace of a Kronecker product"),
        (r"\sum_{i=1}^n i^2 = n(n+1)(2n+1)/6", "none", (), "telescopes"),
        (r"\sum_{t=2}^n (x_t - x_{t-1}) = x_n - x_1", "none", (r"x \in \mathbb{R}^n",), "telescopes"),
        (r"Var(w_t) = t \sigma^2", "linear", (r"w_t := \sum_{j=1}^t y_j",), "count the equal terms"),
        (r"\arg\min_{w : X^T w = a} \|w\|^2 = X(X^TX)^{-1}a", "linear", (r"a \in \mathbb{R}^p",), "only at this point"),
        (r"\mathbf{1}^T (A \odot A) \mathbf{1} = tr(AA^T)", "none", MATRICES[:1], "write out the entries"),
        (r"\log\det(A) \le tr(A) - n", "none", (MATRICES[0], r"A \succ 0"), "add these over the eigenvalues"),
        (r"A + A^{-1} \succeq 2I", "none", (MATRICES[0], r"A \succ 0"), "eigenvalues of the difference"),
        (r"E[\hat\beta] = \beta", "random", (), "iterated expectations"),
        (r"A = 0", "none", (MATRICES[0], "A^T A = 0"), "Gram matrix is 0"),
        (r"rank(XX^T) \le rank(X)", "linear", (), "combinations of the columns"),
        (r"\|y + \hat y\| \le \|y\| + \|\hat y\|", "linear", (), "Cauchy–Schwarz"),
        (r"p(y) = \prod_{i=1}^n \mathcal{N}(y_i \mid x_i^T\beta, \sigma^2)", "linear", (), "logarithms of the two"),
        (r"\sum_j \lambda_j(A + I) = tr(A) + n", "none", (MATRICES[0], "A^T = A"), "spectral theorem"),
    ],
)
def test_claims(claim, model, given, reason):
    (derivation,) = prove(claim, model, given).derivations
    assert reason in derivation.to_text() and not derivation.by_normalisation


def test_a_limit_in_law_is_written_with_its_arrow():
    derived = derive(r"\sqrt{n}(\hat\beta - \beta) \xrightarrow{d} ?", "iv")
    assert r"&\xrightarrow{d} N" in derived.to_latex() and "dlim" not in derived.to_latex() + derived.to_text()


def test_a_limit_of_what_grows_with_the_sample_is_refused():
    with pytest.raises(InputError, match="does not grow"):
        derive(r"\hat e \xrightarrow{p} ?", "sampled")
