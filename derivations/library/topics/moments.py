"""Means, variances and Gauss–Markov

These results use only the mean and the covariance of the errors. Gauss–Markov is stated with no more.
"""

from derivations.library import Calc, theorem
from derivations.library.topics.hat_matrix import (
    fitted_values,
    hat_fixes_design,
    hat_idempotent,
    residuals,
    trace_of_hat,
)
from derivations.library.topics.least_squares import ols_error
from derivations.library.topics.matrices import gram_semidefinite
from derivations.library.topics.random_vectors import covariance_of_linear, mean_of_quadratic_form, variance_of_affine
from derivations.library.topics.sums_of_squares import sse_as_quadratic_form

# The linear model with errors of any law.
WITHOUT_NORMALITY = [
    r"X \in \mathbb{R}^{n \times p}",
    r"\operatorname{rank}(X) = p",
    "n > p",
    r"\beta \in \mathbb{R}^p",
    r"\sigma > 0",
    r"\varepsilon \sim (0, \sigma^2 I_n)",
    r"y := X\beta + \varepsilon",
    r"\hat\beta := (X^T X)^{-1} X^T y",
]
UNBIASED = [r"C \in \mathbb{R}^{p \times n}", "CX = I", "D := C - (X^T X)^{-1} X^T"]


@theorem(r"E[\hat\beta] = \beta", title="Least squares is unbiased")
def ols_unbiased(calc: Calc) -> None:
    """On average the estimate is right, provided that the model for the mean is."""
    calc.eq(r"E[\beta + (X^T X)^{-1} X^T \varepsilon]", by=ols_error)
    calc.eq(r"\beta + (X^T X)^{-1} X^T E[\varepsilon]", by="linearity")
    calc.eq(r"\beta", by="the errors have mean 0")


@theorem(r"\operatorname{Var}(\hat\beta) = \sigma^2 (X^T X)^{-1}", title="The variance of least squares")
def variance_of_ols(calc: Calc) -> None:
    r"""Standard errors are the roots of its diagonal, with $S^2$ in the place of $\sigma^2$."""
    calc.eq(r"\operatorname{Var}((X^T X)^{-1} X^T y)", by=r"definition of $\hat\beta$")
    calc.eq(r"(X^T X)^{-1} X^T \operatorname{Var}(y) X (X^T X)^{-1}", by=variance_of_affine)
    calc.eq(r"\sigma^2 (X^T X)^{-1} X^T X (X^T X)^{-1}", by=r"$\operatorname{Var}(y) = \sigma^2 I$")
    calc.eq(r"\sigma^2 (X^T X)^{-1}", by="cancel the inverse")
    calc.needs("uncorrelated errors of equal variance", model="gls")


@theorem(r"E[\hat y] = X\beta", title="The fit is unbiased")
def mean_of_fitted(calc: Calc) -> None:
    """On average each fitted value is the true mean of its response."""
    calc.eq(r"X E[\hat\beta]", by="linearity")
    calc.eq(r"X\beta", by=ols_unbiased)


@theorem(r"\operatorname{Var}(\hat y) = \sigma^2 H", title="The variance of the fit")
def variance_of_fitted(calc: Calc) -> None:
    """A fitted value is least certain where the leverage is high."""
    calc.eq(r"\operatorname{Var}(Hy)", by=fitted_values)
    calc.eq(r"\sigma^2 H H^T", by=variance_of_affine)
    calc.eq(r"\sigma^2 H", by=hat_idempotent)


@theorem(r"\operatorname{Var}(\hat e) = \sigma^2 (I - H)", title="The variance of the residuals")
def variance_of_residuals(calc: Calc) -> None:
    """Residuals are correlated and unequal in variance even when the errors are neither."""
    calc.eq(r"\operatorname{Var}((I - H) y)", by=residuals)
    calc.eq(r"\sigma^2 (I - H)(I - H)^T", by=variance_of_affine)
    calc.eq(r"\sigma^2 (I - H)", by=hat_idempotent)


@theorem(r"\operatorname{Var}(\hat e_i) = \sigma^2 (1 - h_i)", title="The variance of one residual")
def variance_of_one_residual(calc: Calc) -> None:
    """A point of high leverage pulls the fit to itself, so its residual is small whatever its error."""
    calc.eq(r"[\operatorname{Var}(\hat e)]_{ii}", by="an entry of the covariance matrix")
    calc.eq(r"\sigma^2 (1 - h_i)", by=variance_of_residuals)


@theorem(r"E[\hat e] = 0", title="The residuals have mean zero")
def mean_of_residuals(calc: Calc) -> None:
    """So a pattern in their plot is a fault in the model for the mean."""
    calc.eq(r"E[y] - X E[\hat\beta]", by="linearity")
    calc.eq("0", by=ols_unbiased)


@theorem(r"\operatorname{Cov}(\hat\beta, \hat e) = 0", title="The estimate is uncorrelated with the residuals")
def ols_uncorrelated_with_residuals(calc: Calc) -> None:
    """The residuals say how large the error of the estimate is likely to be, but not in which direction."""
    calc.eq(r"\operatorname{Cov}((X^T X)^{-1} X^T y, (I - H) y)", by=residuals)
    calc.eq(r"\sigma^2 (X^T X)^{-1} X^T (I - H)", by=covariance_of_linear)
    calc.eq("0", by=hat_fixes_design)
    calc.needs("uncorrelated errors of equal variance", model="gls")


@theorem(r"E[SSE] = (n - p) \sigma^2", title="The expected residual sum of squares")
def mean_of_sse(calc: Calc) -> None:
    """The residuals are smaller than the errors, by one degree of freedom for each coefficient."""
    calc.eq("E[y^T (I - H) y]", by=sse_as_quadratic_form)
    calc.eq(r"\sigma^2 \operatorname{tr}(I - H) + \beta^T X^T (I - H) X \beta", by=mean_of_quadratic_form)
    calc.eq(r"\sigma^2 \operatorname{tr}(I - H)", by=hat_fixes_design)
    calc.eq(r"(n - p) \sigma^2", by=trace_of_hat)


@theorem(r"E[S^2] = \sigma^2", title="The residual variance is unbiased")
def sigma2_unbiased(calc: Calc) -> None:
    """This is the reason to divide by $n - p$."""
    calc.eq(r"\frac{E[SSE]}{n - p}", by="definition of $S^2$")
    calc.eq(r"\sigma^2", by=mean_of_sse)
    calc.needs("uncorrelated errors of equal variance", model="gls")


@theorem(
    r"\operatorname{Var}(Cy) \succeq \operatorname{Var}(\hat\beta)",
    model="none",
    given=[*WITHOUT_NORMALITY, *UNBIASED],
    title="Gauss–Markov",
)
def gauss_markov(calc: Calc) -> None:
    """Among linear estimators $Cy$ that are unbiased, which means $CX = I$, least squares has the least variance.

    The errors need not be normal.
    """
    calc.have("DX = 0", by="$CX = I$")
    calc.start(r"\operatorname{Var}(Cy)")
    calc.eq(r"\sigma^2 C C^T", by=variance_of_affine)
    calc.eq(r"\sigma^2 ((X^T X)^{-1} X^T + D)((X^T X)^{-1} X^T + D)^T", by="definition of $D$")
    calc.eq(r"\sigma^2 (X^T X)^{-1} + \sigma^2 D D^T", by="$DX = 0$")
    calc.succeq(r"\sigma^2 (X^T X)^{-1}", by=gram_semidefinite)
    calc.eq(r"\operatorname{Var}(\hat\beta)", by=variance_of_affine)
    calc.needs("unbiasedness", given=[*WITHOUT_NORMALITY, UNBIASED[0]])
    calc.needs("uncorrelated errors of equal variance", model="gls", given=UNBIASED[:2])
