"""Tests, intervals and power

With normal errors the laws of the usual statistics are exact, at every sample size.
"""

from derivations.library import Calc, theorem
from derivations.library.topics.hat_matrix import (
    hat_idempotent,
    residual_degrees_of_freedom,
    residuals_of_errors,
    sum_of_fitted,
)
from derivations.library.topics.least_squares import excess_sum_of_squares
from derivations.library.topics.line_moments import slope_unbiased, variance_of_slope
from derivations.library.topics.moments import (
    WITHOUT_NORMALITY,
    ols_unbiased,
    ols_uncorrelated_with_residuals,
    variance_of_ols,
)
from derivations.library.topics.random_vectors import (
    chi_squared_of_mahalanobis,
    chi_squared_of_projection,
    mean_of_quadratic_form,
    normal_of_affine,
)
from derivations.library.topics.simple_regression import slope_as_weighted_sum

RESTRICTION = [
    r"A \in \mathbb{R}^{q \times p}",
    r"\operatorname{rank}(A) = q",
    r"c \in \mathbb{R}^q",
    "K := A (X^T X)^{-1} A^T",
]
WALD = [*RESTRICTION, r"Q := (A\hat\beta - c)^T K^{-1} (A\hat\beta - c)"]
CONTRAST = [r"a \in \mathbb{R}^p", "v := a^T (X^T X)^{-1} a"]


@theorem(r"\hat\beta \sim N(\beta, \sigma^2 (X^T X)^{-1})", title="The law of the estimate")
def law_of_ols(calc: Calc) -> None:
    """Every test and interval for the coefficients starts here."""
    calc.have(r"E[\hat\beta] = \beta", by=ols_unbiased)
    calc.have(r"\operatorname{Var}(\hat\beta) = \sigma^2 (X^T X)^{-1}", by=variance_of_ols)
    calc.hence(by=normal_of_affine)
    calc.needs("normality", model="none", given=WITHOUT_NORMALITY)


@theorem(r"\frac{SSE}{\sigma^2} \sim \chi^2_{n-p}", title="The law of the residual sum of squares")
def law_of_sse(calc: Calc) -> None:
    r"""It gives intervals for $\sigma^2$, and the denominator of every $t$ and $F$ statistic."""
    calc.eq(r"\frac{\|(I - H) \varepsilon\|^2}{\sigma^2}", by=residuals_of_errors)
    calc.eq(r"(\varepsilon/\sigma)^T (I - H) (\varepsilon/\sigma)", by=hat_idempotent)
    calc.sim(r"\chi^2_{n-p}", by=(chi_squared_of_projection, residual_degrees_of_freedom))
    calc.needs("normality", model="none", given=[*WITHOUT_NORMALITY, r"SSE := \|y - X\hat\beta\|^2"])
    calc.needs("uncorrelated errors of equal variance", model="gls")


@theorem(r"\operatorname{Var}(S^2) = \frac{2 \sigma^4}{n - p}", title="The variance of the residual variance")
def variance_of_sigma2(calc: Calc) -> None:
    """A variance is hard to estimate: a relative error of a tenth takes 200 degrees of freedom."""
    calc.eq(r"\frac{\sigma^4}{(n - p)^2} \operatorname{Var}\left(\frac{SSE}{\sigma^2}\right)", by="definition of $S^2$")
    calc.eq(r"\frac{\sigma^4}{(n - p)^2} \cdot 2 (n - p)", by=law_of_sse)
    calc.eq(r"\frac{2 \sigma^4}{n - p}", by="cancel")


@theorem(r"\hat\beta \perp \hat e", title="The estimate is independent of the residuals")
def ols_independent_of_residuals(calc: Calc) -> None:
    """So anything made of the fit is independent of anything made of the residuals."""
    calc.have(r"\operatorname{Cov}(\hat\beta, \hat e) = 0", by=ols_uncorrelated_with_residuals)
    calc.hence(by="they are jointly normal")


@theorem(r"\hat\beta \perp S^2", title="The estimate is independent of the residual variance")
def ols_independent_of_sigma2(calc: Calc) -> None:
    """So the numerator and the denominator of a $t$ statistic are independent."""
    calc.have(r"\hat\beta \perp \hat e", by=ols_independent_of_residuals)
    calc.hence(by=r"$S^2$ is a function of $\hat e$")
    calc.needs("normality", model="none", given=[*WITHOUT_NORMALITY, r"S^2 := \|y - X\hat\beta\|^2/(n - p)"])


@theorem(r"SSG \perp SSE", model="intercept", title="The explained and the residual squares are independent")
def explained_independent_of_residual(calc: Calc) -> None:
    """With their laws, this gives the overall $F$ test."""
    calc.have(r"\hat\beta \perp \hat e", by=ols_independent_of_residuals)
    calc.have(r"\bar y = \frac{1}{n} \sum_{i=1}^n \hat y_i", by=sum_of_fitted)
    calc.hence(by=r"$SSG$ is a function of $\hat\beta$, and $SSE$ of $\hat e$")


@theorem(
    r"\frac{a^T \hat\beta - a^T \beta}{\sqrt{S^2 v}} \sim t_{n-p}",
    given=CONTRAST,
    title="The t statistic of a contrast",
)
def t_of_contrast(calc: Calc) -> None:
    """It gives the interval for any combination of coefficients, such as the mean response at the point $a$."""
    calc.have(r"\frac{a^T \hat\beta - a^T \beta}{\sqrt{\sigma^2 v}} \sim N(0, 1)", by=law_of_ols)
    calc.have(r"\frac{(n - p) S^2}{\sigma^2} \sim \chi^2_{n-p}", by=law_of_sse)
    calc.have(r"a^T \hat\beta \perp S^2", by=ols_independent_of_sigma2)
    calc.hence(by="definition of the $t$ law")


@theorem(
    r"\frac{\hat\beta_j - \beta_j}{\sqrt{S^2 [(X^T X)^{-1}]_{jj}}} \sim t_{n-p}",
    title="The t statistic of a coefficient",
)
def t_of_coefficient(calc: Calc) -> None:
    """The denominator is the standard error, and this law gives each p-value in a table of coefficients."""
    calc.have(r"\hat\beta_j \sim N(\beta_j, \sigma^2 [(X^T X)^{-1}]_{jj})", by=law_of_ols)
    calc.have(r"\frac{(n - p) S^2}{\sigma^2} \sim \chi^2_{n-p}", by=law_of_sse)
    calc.have(r"\hat\beta_j \perp S^2", by=ols_independent_of_sigma2)
    calc.hence(by="definition of the $t$ law")


@theorem(
    r"\hat\beta_1 \sim N\left(\beta_1, \frac{\sigma^2}{S_{xx}}\right)", model="simple", title="The law of the slope"
)
def law_of_slope(calc: Calc) -> None:
    """It is a weighted sum of normal responses."""
    calc.have(r"E[\hat\beta_1] = \beta_1", by=slope_unbiased)
    calc.have(r"\operatorname{Var}(\hat\beta_1) = \frac{\sigma^2}{S_{xx}}", by=variance_of_slope)
    calc.hence(by=slope_as_weighted_sum)


@theorem(
    r"\frac{\hat\beta_1 - \beta_1}{\sqrt{S^2 / S_{xx}}} \sim t_{n-2}",
    model="simple",
    title="The t statistic of the slope",
)
def t_of_slope(calc: Calc) -> None:
    """Fitting a line costs two degrees of freedom."""
    calc.have(r"\hat\beta_1 \sim N(\beta_1, \sigma^2 / S_{xx})", by=law_of_slope)
    calc.have(r"\frac{(n - 2) S^2}{\sigma^2} \sim \chi^2_{n-2}", by=law_of_sse)
    calc.have(r"\hat\beta_1 \perp S^2", by=ols_independent_of_sigma2)
    calc.hence(by="definition of the $t$ law")


@theorem(
    r"\frac{Q/q}{S^2} \sim F_{q, n-p}",
    given=[*WALD, r"A\beta = c"],
    title="The F test of a linear hypothesis",
)
def f_of_linear_hypothesis(calc: Calc) -> None:
    """One statistic tests $q$ linear restrictions at once."""
    calc.have(r"A\hat\beta - c \sim N(0, \sigma^2 K)", by=(law_of_ols, r"$A\beta = c$"))
    calc.have(r"\frac{Q}{\sigma^2} \sim \chi^2_q", by=chi_squared_of_mahalanobis)
    calc.have(r"Q \perp S^2", by=ols_independent_of_sigma2)
    calc.hence(by=("definition of the $F$ law", law_of_sse))
    calc.needs("the null hypothesis", given=WALD)


@theorem(
    r"\|y - X\tilde\beta\|^2 - SSE = Q",
    given=[*WALD, r"\tilde\beta := \hat\beta - (X^T X)^{-1} A^T K^{-1} (A\hat\beta - c)"],
    title="The cost of a restriction",
)
def restricted_least_squares(calc: Calc) -> None:
    r"""The fit $\tilde\beta$ obeys $A\tilde\beta = c$, and its extra error is the numerator of the $F$ test."""
    calc.eq(r"\|X(\hat\beta - \tilde\beta)\|^2", by=excess_sum_of_squares)
    calc.eq(r"(A\hat\beta - c)^T K^{-1} A (X^T X)^{-1} A^T K^{-1} (A\hat\beta - c)", by=r"definition of $\tilde\beta$")
    calc.eq("Q", by="definitions of $K$ and $Q$")


@theorem(
    r"\frac{a^T \hat\beta}{\sqrt{\sigma^2 v}} \sim N\left(\frac{a^T \beta}{\sqrt{\sigma^2 v}}, 1\right)",
    given=CONTRAST,
    title="The non-centrality of t",
)
def noncentrality_of_t(calc: Calc) -> None:
    """When the null hypothesis is false, the numerator of $t$ has this mean, the non-centrality.

    The denominator keeps its law, so power depends on the effect only through its size in standard errors.
    """
    calc.have(r"a^T \hat\beta \sim N(a^T \beta, \sigma^2 v)", by=law_of_ols)
    calc.hence(by=normal_of_affine)


@theorem(
    r"E\left[\frac{Q}{\sigma^2}\right] = q + \frac{(A\beta - c)^T K^{-1} (A\beta - c)}{\sigma^2}",
    given=WALD,
    title="The non-centrality of F",
)
def noncentrality_of_f(calc: Calc) -> None:
    r"""The scaled numerator of $F$ is the squared length of $q$ independent normals of variance 1.

    Its mean exceeds $q$ by the squared length of their means, which is the non-centrality that sets the power.
    """
    calc.have(r"K^{-1/2} (A\hat\beta - c) \sim N(K^{-1/2} (A\beta - c), \sigma^2 I)", by=law_of_ols)
    calc.start(r"E\left[\frac{Q}{\sigma^2}\right]")
    calc.eq(
        r"\operatorname{tr}(K^{-1} K) + \frac{(A\beta - c)^T K^{-1} (A\beta - c)}{\sigma^2}", by=mean_of_quadratic_form
    )
    calc.eq(r"q + \frac{(A\beta - c)^T K^{-1} (A\beta - c)}{\sigma^2}", by="cancel the inverse")
