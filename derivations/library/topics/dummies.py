"""Dummies, interactions and t tests

A predictor that is 0 or 1 splits the rows into two groups, and regression on it is the comparison of two means.
"""

from derivations.library import Calc, theorem
from derivations.library.topics.inference import law_of_sse, ols_independent_of_sigma2
from derivations.library.topics.random_vectors import normal_of_affine, variance_of_affine
from derivations.library.topics.simple_regression import simple_intercept, simple_slope, sxx_shortcut

TWO_GROUPS = [
    "x_i^2 = x_i",
    r"n_1 := \sum_{i=1}^n x_i",
    "n_0 := n - n_1",
    r"m_1 := \frac{1}{n_1} \sum_{i=1}^n x_i y_i",
    r"m_0 := \frac{1}{n_0} \sum_{i=1}^n (1 - x_i) y_i",
]
POOLED = r"s_p^2 := \frac{1}{n - 2} \sum_{i=1}^n (x_i (y_i - m_1)^2 + (1 - x_i)(y_i - m_0)^2)"


@theorem(
    r"\frac{\bar z - \mu}{\sqrt{s^2 / n}} \sim t_{n-1}",
    model="none",
    given=[
        r"\mu \in \mathbb{R}",
        r"\sigma > 0",
        r"z \sim N(\mu \mathbf{1}_n, \sigma^2 I_n)",
        "n > 1",
        r"\bar z := \frac{1}{n} \sum_{i=1}^n z_i",
        r"s^2 := \frac{1}{n - 1} \sum_{i=1}^n (z_i - \bar z)^2",
    ],
    title="The one-sample t test",
)
def one_sample_t(calc: Calc) -> None:
    """It is the test of the coefficient in a regression on an intercept alone."""
    calc.have(r"\bar z \sim N(\mu, \sigma^2 / n)", by=normal_of_affine)
    calc.have(r"\frac{(n - 1) s^2}{\sigma^2} \sim \chi^2_{n-1}", by=law_of_sse)
    calc.have(r"\bar z \perp s^2", by=ols_independent_of_sigma2)
    calc.hence(by="definition of the $t$ law")


@theorem(
    r"\operatorname{Var}(\bar u - \bar v) = \frac{\sigma^2}{n} + \frac{\tau^2}{m}",
    model="none",
    given=[
        r"\mu, \nu, \sigma, \tau \in \mathbb{R}",
        r"u \sim (\mu \mathbf{1}_n, \sigma^2 I_n)",
        r"v \sim (\nu \mathbf{1}_m, \tau^2 I_m)",
        r"\bar u := \frac{1}{n} \mathbf{1}^T u",
        r"\bar v := \frac{1}{m} \mathbf{1}^T v",
    ],
    title="The difference of two means",
)
def variance_of_difference_of_means(calc: Calc) -> None:
    """Welch's test estimates each term from its own sample, and so needs no common variance."""
    calc.eq(r"\operatorname{Var}(\bar u) + \operatorname{Var}(\bar v)", by="independence")
    calc.eq(r"\frac{n \sigma^2}{n^2} + \frac{m \tau^2}{m^2}", by=variance_of_affine)
    calc.eq(r"\frac{\sigma^2}{n} + \frac{\tau^2}{m}", by="cancel")


@theorem(r"S_{xx} = \frac{n_0 n_1}{n}", model="simple", given=TWO_GROUPS[:3], title="The spread of a dummy")
def sxx_of_dummy(calc: Calc) -> None:
    """For a given total, groups of equal size give the most precise comparison."""
    calc.eq(r"\sum_{i=1}^n x_i^2 - n \bar x^2", by=sxx_shortcut)
    calc.eq(r"n_1 - \frac{n_1^2}{n}", by="$x_i^2 = x_i$")
    calc.eq(r"\frac{n_0 n_1}{n}", by="definition of $n_0$")


@theorem(r"\hat\beta_1 = m_1 - m_0", model="simple", given=TWO_GROUPS, title="The slope on a dummy")
def dummy_slope(calc: Calc) -> None:
    """The coefficient of a dummy is the difference between the means of its two groups."""
    calc.eq(r"\frac{S_{xy}}{S_{xx}}", by=simple_slope)
    calc.eq(r"\frac{n_1 (m_1 - \bar y)}{n_0 n_1 / n}", by=sxx_of_dummy)
    calc.eq("m_1 - m_0", by=r"$n \bar y = n_0 m_0 + n_1 m_1$")
    calc.needs("a predictor that is 0 or 1", given=TWO_GROUPS[1:])


@theorem(r"\hat\beta_0 = m_0", model="simple", given=TWO_GROUPS, title="The intercept beside a dummy")
def dummy_intercept(calc: Calc) -> None:
    """The intercept is the mean of the baseline group."""
    calc.eq(r"\bar y - \hat\beta_1 \bar x", by=simple_intercept)
    calc.eq(r"\frac{n_0 m_0 + n_1 m_1}{n} - (m_1 - m_0) \frac{n_1}{n}", by=dummy_slope)
    calc.eq("m_0", by="simplify")


@theorem(
    r"\frac{\hat\beta_1}{\sqrt{S^2 / S_{xx}}} = \frac{m_1 - m_0}{\sqrt{s_p^2 (1/n_0 + 1/n_1)}}",
    model="simple",
    given=[*TWO_GROUPS, POOLED],
    title="The pooled t test is a regression",
)
def pooled_t_eq_slope_t(calc: Calc) -> None:
    """The two-sample test with a pooled variance is the test of the slope on a dummy, to the last digit."""
    calc.have(r"\hat y_i = x_i m_1 + (1 - x_i) m_0", by=(dummy_slope, dummy_intercept))
    calc.have("S^2 = s_p^2", by="the same residuals")
    calc.start(r"\frac{1}{S_{xx}}").eq(r"\frac{1}{n_0} + \frac{1}{n_1}", by=sxx_of_dummy)
    calc.hence(by=dummy_slope)


@theorem(
    r"\frac{\partial}{\partial x_1} (\beta_0 + \beta_1 x_1 + \beta_2 x_2 + \beta_{12} x_1 x_2)"
    r" = \beta_1 + \beta_{12} x_2",
    model="none",
    given=[r"\beta_0, \beta_1, \beta_2, \beta_{12}, x_1, x_2 \in \mathbb{R}"],
    title="The slope under an interaction",
)
def interaction_slope(calc: Calc) -> None:
    r"""With an interaction, $\beta_1$ is the slope only where $x_2 = 0$.

    If $x_2$ is a dummy, $\beta_{12}$ is the change in slope between its groups.
    """
    calc.eq(
        r"\frac{\partial}{\partial x_1} ((\beta_0 + \beta_2 x_2) + (\beta_1 + \beta_{12} x_2) x_1)", by="collect $x_1$"
    )
    calc.eq(r"\beta_1 + \beta_{12} x_2", by="differentiate")
