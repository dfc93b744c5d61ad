r"""Generalised least squares

When the errors have covariance $\sigma^2 V$, a linear map makes them uncorrelated again, and least squares applies.
"""

from derivations.library import Calc, theorem
from derivations.library.topics.least_squares import CANDIDATE, ols_closed_form
from derivations.library.topics.matrices import gram_semidefinite
from derivations.library.topics.moments import UNBIASED
from derivations.library.topics.random_vectors import chi_squared_of_projection, variance_of_affine

SPECTRAL = [
    r"P, \Lambda \in \mathbb{R}^{n \times n}",
    "P^T P = I",
    r"\Lambda \succ 0",
    r"V = P^T \Lambda P",
    r"D := \Lambda^{-1/2} P",
]
WEIGHTS = [r"w \in \mathbb{R}^n", "w_i > 0", r"W := \operatorname{diag}(w)"]
WEIGHTED_ERROR = r"SSE_V := (y - X\hat\beta_{GLS})^T V^{-1} (y - X\hat\beta_{GLS})"


@theorem(r"\operatorname{Var}(D \varepsilon) = \sigma^2 I", model="gls", given=SPECTRAL, title="Whitening")
def gls_whitening(calc: Calc) -> None:
    """Rotating to the eigenvectors of $V$ and rescaling gives errors that are uncorrelated and of equal variance."""
    calc.eq(r"\sigma^2 D V D^T", by=variance_of_affine)
    calc.eq(r"\sigma^2 \Lambda^{-1/2} P P^T \Lambda P P^T \Lambda^{-1/2}", by="substitute $D$ and $V$")
    calc.eq(r"\sigma^2 \Lambda^{-1/2} \Lambda \Lambda^{-1/2}", by="$P$ is orthogonal")
    calc.eq(r"\sigma^2 I", by="add the powers")


@theorem(
    r"((DX)^T DX)^{-1} (DX)^T D y = \hat\beta_{GLS}",
    model="gls",
    given=SPECTRAL,
    title="Least squares on whitened data",
)
def gls_as_whitened_ols(calc: Calc) -> None:
    """Any program for least squares fits the general model, once both sides are multiplied by $D$."""
    calc.start("D^T D").eq(r"P^T \Lambda^{-1} P", by="definition of $D$")
    calc.eq("V^{-1}", by="$P$ is orthogonal")
    calc.start("((DX)^T DX)^{-1} (DX)^T D y")
    calc.eq("(X^T V^{-1} X)^{-1} X^T V^{-1} y", by="$D^T D = V^{-1}$")
    calc.eq(r"\hat\beta_{GLS}", by="definition")


@theorem(
    r"\arg\min_b (y - Xb)^T V^{-1} (y - Xb) = (X^T V^{-1} X)^{-1} X^T V^{-1} y",
    model="gls",
    given=[CANDIDATE],
    title="The generalised estimate",
)
def gls_closed_form(calc: Calc) -> None:
    """Errors are measured against their covariance, so a precise observation counts for more."""
    calc.eq(r"\arg\min_b \|V^{-1/2} y - V^{-1/2} X b\|^2", by="split $V^{-1}$")
    calc.eq("((V^{-1/2} X)^T V^{-1/2} X)^{-1} (V^{-1/2} X)^T V^{-1/2} y", by=ols_closed_form)
    calc.eq("(X^T V^{-1} X)^{-1} X^T V^{-1} y", by="join the roots")


@theorem(r"E[\hat\beta_{GLS}] = \beta", model="gls", title="The generalised estimate is unbiased")
def gls_unbiased(calc: Calc) -> None:
    """The proof uses nothing about $V$, so wrong weights cost precision but bring no bias."""
    calc.eq(r"(X^T V^{-1} X)^{-1} X^T V^{-1} X \beta", by=r"$E[y] = X\beta$")
    calc.eq(r"\beta", by="cancel the inverse")


@theorem(
    r"\operatorname{Var}(\hat\beta_{GLS}) = \sigma^2 (X^T V^{-1} X)^{-1}",
    model="gls",
    title="The variance of the generalised estimate",
)
def variance_of_gls(calc: Calc) -> None:
    """It is the variance of least squares on the whitened data."""
    calc.eq(r"(X^T V^{-1} X)^{-1} X^T V^{-1} (\sigma^2 V) V^{-1} X (X^T V^{-1} X)^{-1}", by=variance_of_affine)
    calc.eq(r"\sigma^2 (X^T V^{-1} X)^{-1} X^T V^{-1} X (X^T V^{-1} X)^{-1}", by="cancel $V$")
    calc.eq(r"\sigma^2 (X^T V^{-1} X)^{-1}", by="cancel the inverse")


@theorem(
    r"\operatorname{Var}(Cy) \succeq \operatorname{Var}(\hat\beta_{GLS})",
    model="gls",
    given=[*UNBIASED[:2], "D := C - (X^T V^{-1} X)^{-1} X^T V^{-1}"],
    title="Aitken",
)
def aitken(calc: Calc) -> None:
    """Among linear unbiased estimators, ordinary least squares included, the generalised one has the least variance."""
    calc.eq(r"\operatorname{Var}(\hat\beta_{GLS} + Dy)", by="definition of $D$")
    calc.eq(r"\operatorname{Var}(\hat\beta_{GLS}) + \sigma^2 D V D^T", by="$DX = 0$")
    calc.succeq(r"\operatorname{Var}(\hat\beta_{GLS})", by=gram_semidefinite)


@theorem(
    r"\frac{SSE_V}{\sigma^2} \sim \chi^2_{n-p}",
    model="gls",
    given=[WEIGHTED_ERROR, "Z := V^{-1/2} X", r"u := V^{-1/2} \varepsilon / \sigma"],
    title="The law of the weighted sum of squares",
)
def law_of_gls_sse(calc: Calc) -> None:
    r"""So $SSE_V/(n - p)$ estimates $\sigma^2$, and the usual $t$ and $F$ tests hold."""
    calc.have(r"u \sim N(0, I)", by=gls_whitening)
    calc.start(r"\frac{SSE_V}{\sigma^2}").eq("u^T (I - Z (Z^T Z)^{-1} Z^T) u", by=gls_as_whitened_ols)
    calc.sim(r"\chi^2_{n-p}", by=chi_squared_of_projection)


@theorem(
    r"\arg\min_b \sum_{i=1}^n w_i (y_i - x_i^T b)^2 = (X^T W X)^{-1} X^T W y",
    given=[CANDIDATE, *WEIGHTS],
    title="Weighted least squares",
)
def wls_closed_form(calc: Calc) -> None:
    """For uncorrelated errors of unequal variance, the best weight of a row is the reciprocal of its variance."""
    calc.eq(r"\arg\min_b (y - Xb)^T W (y - Xb)", by="a sum as a product")
    calc.eq("(X^T W X)^{-1} X^T W y", by=("$V = W^{-1}$", gls_closed_form))


@theorem(
    "((RX)^T RX)^{-1} (RX)^T R y = (X^T W X)^{-1} X^T W y",
    given=[r"R \in \mathbb{R}^{m \times n}", "W := R^T R"],
    title="Weights as repeated rows",
)
def wls_as_repeated_rows(calc: Calc) -> None:
    """If $R$ copies row $i$ some $w_i$ times, $W$ is the diagonal of those counts. A weight of 0 deletes the row."""
    calc.eq("(X^T R^T R X)^{-1} X^T R^T R y", by="transpose of a product")
    calc.eq("(X^T W X)^{-1} X^T W y", by="definition of $W$")
