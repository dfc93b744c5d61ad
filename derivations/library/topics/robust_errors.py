"""Robust errors and autocorrelation

What becomes of ordinary least squares when the errors are correlated or of unequal variance, and how to notice.
"""

from derivations.library import Calc, theorem
from derivations.library.topics.diagnostics import DETERMINED, standardised_residual
from derivations.library.topics.least_squares import ols_error
from derivations.library.topics.random_vectors import variance_of_affine

AUTOREGRESSION = [
    r"\rho, \sigma \in \mathbb{R}",
    r"1 - \rho^2 > 0",
    r"u \sim (0, \sigma^2)",
    r"w \sim (0, (1 - \rho^2) \sigma^2)",
    r"v := \rho u + w",
]


@theorem(r"E[\hat\beta] = \beta", model="gls", title="Least squares stays unbiased")
def ols_unbiased_of_any_covariance(calc: Calc) -> None:
    """A wrong covariance spoils the standard errors, not the estimate."""
    calc.eq(r"\beta + (X^T X)^{-1} X^T E[\varepsilon]", by=ols_error)
    calc.eq(r"\beta", by="the errors have mean 0")


@theorem(
    r"\operatorname{Var}(\hat\beta) = \sigma^2 (X^T X)^{-1} X^T V X (X^T X)^{-1}",
    model="gls",
    title="The sandwich variance",
)
def sandwich_variance(calc: Calc) -> None:
    """The usual formula is the special case $V = I$. Otherwise it may be too small or too large."""
    calc.eq(r"\operatorname{Var}((X^T X)^{-1} X^T \varepsilon)", by=ols_error)
    calc.eq(r"(X^T X)^{-1} X^T \operatorname{Var}(\varepsilon) X (X^T X)^{-1}", by=variance_of_affine)
    calc.eq(r"\sigma^2 (X^T X)^{-1} X^T V X (X^T X)^{-1}", by="the model")


@theorem(
    r"\operatorname{Var}(\hat\beta) = \sigma^2 (X^T X)^{-1} \left(\sum_{i=1}^n v_i x_i x_i^T\right) (X^T X)^{-1}",
    model="gls",
    given=[r"v \in \mathbb{R}^n", r"V = \operatorname{diag}(v)"],
    title="The sandwich for unequal variances",
)
def sandwich_variance_of_diagonal(calc: Calc) -> None:
    r"""Robust standard errors put the squared residual in the place of each unknown $\sigma^2 v_i$."""
    calc.eq(r"\sigma^2 (X^T X)^{-1} X^T \operatorname{diag}(v) X (X^T X)^{-1}", by=sandwich_variance)
    calc.eq(r"\sigma^2 (X^T X)^{-1} \left(\sum_{i=1}^n v_i x_i x_i^T\right) (X^T X)^{-1}", by="multiply row by row")


@theorem(
    r"E\left[\sum_{i=1}^n \frac{\hat e_i^2}{1 - h_i} x_i x_i^T\right] = \sigma^2 X^T X",
    given=DETERMINED,
    title="The correction for leverage",
)
def hc2_unbiased(calc: Calc) -> None:
    """Dividing by $1 - h_i$, as HC2 does, makes the filling of the sandwich unbiased when the variances are equal."""
    calc.eq(r"\sum_{i=1}^n \frac{E[\hat e_i^2]}{1 - h_i} x_i x_i^T", by="linearity")
    calc.eq(r"\sigma^2 \sum_{i=1}^n x_i x_i^T", by=standardised_residual)
    calc.eq(r"\sigma^2 X^T X", by="multiply row by row")


@theorem(
    r"\operatorname{Var}(v) = \sigma^2", model="none", given=AUTOREGRESSION, title="An autoregression is stationary"
)
def ar1_stationary(calc: Calc) -> None:
    r"""Each error $v$ is $\rho$ times the last, $u$, plus fresh noise $w$ that makes up the variance lost."""
    calc.eq(r"\rho^2 \operatorname{Var}(u) + \operatorname{Var}(w)", by="independence")
    calc.eq(r"\rho^2 \sigma^2 + (1 - \rho^2) \sigma^2", by="the given variances")
    calc.eq(r"\sigma^2", by="simplify")


@theorem(
    r"\operatorname{Cov}(u, v) = \rho \sigma^2",
    model="none",
    given=AUTOREGRESSION,
    title="The covariance of an autoregression",
)
def ar1_covariance(calc: Calc) -> None:
    r"""Each step multiplies the covariance by $\rho$, so errors $k$ steps apart have correlation $\rho^k$."""
    calc.eq(r"\rho \operatorname{Var}(u) + \operatorname{Cov}(u, w)", by="definition of $v$")
    calc.eq(r"\rho \sigma^2", by="independence")


@theorem(
    r"\operatorname{Cov}(u, v - \rho u) = 0", model="none", given=AUTOREGRESSION, title="Whitening an autoregression"
)
def ar1_whitening(calc: Calc) -> None:
    r"""Taking $\rho$ times each row from the next removes the correlation, in one pass and with no matrix."""
    calc.eq(r"\operatorname{Cov}(u, w)", by="definition of $v$")
    calc.eq("0", by="independence")


@theorem(
    r"\frac{\|u - v\|^2}{e^T e} = 2 (1 - \hat\rho) - \frac{a^2 + b^2}{e^T e}",
    model="none",
    given=[
        r"a, b \in \mathbb{R}",
        r"u, v \in \mathbb{R}^m",
        r"e \in \mathbb{R}^n",
        "e^T e = a^2 + u^T u",
        "e^T e = v^T v + b^2",
        r"\hat\rho := \frac{u^T v}{e^T e}",
    ],
    title="Durbin–Watson",
)
def durbin_watson(calc: Calc) -> None:
    r"""The residuals $e$ run from $a$ to $b$; $u$ is all but the first, and $v$ all but the last.

    The left side is the statistic. Apart from the end terms it is $2(1 - \hat\rho)$, for the lag-1 autocorrelation
    $\hat\rho$, and so is near 2 when there is none.
    """
    calc.eq(r"\frac{u^T u + v^T v - 2 u^T v}{e^T e}", by="expand")
    calc.eq(r"\frac{(e^T e - a^2) + (e^T e - b^2) - 2 u^T v}{e^T e}", by="restore the end terms")
    calc.eq(r"2 (1 - \hat\rho) - \frac{a^2 + b^2}{e^T e}", by=r"definition of $\hat\rho$")
