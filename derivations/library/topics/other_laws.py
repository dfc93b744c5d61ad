"""Power, intervals and other laws

Away from the null hypothesis the usual statistics have noncentral laws. Quantiles turn a law into an interval.
"""

from derivations.library import Calc, theorem
from derivations.library.topics.hat_matrix import hat_fixes_design, hat_idempotent
from derivations.library.topics.inference import (
    explained_independent_of_residual,
    f_of_linear_hypothesis,
    law_of_sse,
    ols_independent_of_sigma2,
)
from derivations.library.topics.random_vectors import chi_squared_of_projection
from derivations.library.topics.sums_of_squares import r_squared, ssg_as_quadratic_form


@theorem(
    r"\frac{\|\hat y\|^2}{\sigma^2} \sim \chi^2_p\left(\frac{\|X\beta\|^2}{\sigma^2}\right)",
    title="The noncentral law of the fit",
)
def noncentral_law_of_fit(calc: Calc) -> None:
    """Its non-centrality is the squared length of the signal, in units of the noise."""
    calc.eq(r"(y/\sigma)^T H (y/\sigma)", by=hat_idempotent)
    calc.sim(
        r"\chi^2_p\left(\frac{\|X\beta\|^2}{\sigma^2}\right)",
        by=("a projection of rank $p$", hat_fixes_design),
    )


@theorem(
    r"\frac{\|\hat y\|^2/p}{S^2} \sim F_{p,n-p}\left(\frac{\|X\beta\|^2}{\sigma^2}\right)",
    title="The F statistic under an alternative",
)
def noncentral_f(calc: Calc) -> None:
    """The power of the test is the chance that this law exceeds the critical value."""
    calc.have(
        r"\frac{\|\hat y\|^2}{\sigma^2} \sim \chi^2_p\left(\frac{\|X\beta\|^2}{\sigma^2}\right)",
        by=noncentral_law_of_fit,
    )
    calc.have(r"\hat y \perp S^2", by=ols_independent_of_sigma2)
    calc.hence(by=("definition of the noncentral $F$ law", law_of_sse))


@theorem(
    r"P(\|X(\hat\beta - \beta)\|^2 \le p S^2 F_{p,n-p,1-\alpha}) = 1 - \alpha",
    given=[r"0 < \alpha", r"\alpha < 1"],
    title="The confidence ellipsoid",
)
def confidence_ellipsoid(calc: Calc) -> None:
    """It covers all the coefficients at once, and its shadows are the intervals of Scheffé."""
    calc.have(r"\frac{\|X(\hat\beta - \beta)\|^2}{p S^2} \sim F_{p,n-p}", by=f_of_linear_hypothesis)
    calc.hence(by="definition of a quantile")


@theorem(
    r"R^2 \sim \operatorname{Beta}\left(\frac{p - 1}{2}, \frac{n - p}{2}\right)",
    model="intercept",
    given=["p > 1", r"c \in \mathbb{R}", r"X\beta = c \mathbf{1}"],
    title="The share that noise explains",
)
def null_law_of_r_squared(calc: Calc) -> None:
    """With no real predictor its mean is $(p - 1)/(n - 1)$, which the adjusted coefficient removes."""
    calc.have(r"\frac{SSG}{\sigma^2} \sim \chi^2_{p-1}", by=(ssg_as_quadratic_form, chi_squared_of_projection))
    calc.have(r"SSG \perp SSE", by=explained_independent_of_residual)
    calc.start("R^2")
    calc.eq(r"\frac{SSG}{SSG + SSE}", by=r_squared)
    calc.sim(
        r"\operatorname{Beta}\left(\frac{p - 1}{2}, \frac{n - p}{2}\right)",
        by=("the share of one of two independent chi-squared variables", law_of_sse),
    )


@theorem(
    r"E\left[\frac{1}{S^2}\right] = \frac{n - p}{(n - p - 2) \sigma^2}",
    given=["n > p + 2"],
    title="The bias of an estimated precision",
)
def inverse_chi_squared_mean(calc: Calc) -> None:
    """Weights that are estimated as reciprocal variances are too large on average."""
    calc.eq(r"\frac{n - p}{\sigma^2} E\left[\frac{\sigma^2}{SSE}\right]", by="definition of $S^2$")
    calc.eq(r"\frac{n - p}{(n - p - 2) \sigma^2}", by=law_of_sse)
