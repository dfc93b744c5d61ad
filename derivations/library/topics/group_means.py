r"""Group means

In the one-way layout, group $i$ of $k$ has $n_i$ observations $y_{ij}$ with mean $\mu_i$, and the groups may differ in
size. Their means are all that the analysis of variance needs, beside the scatter about them.
"""

from derivations.library import Calc, theorem


@theorem(r"\sum_{j=1}^{n_i} (y_{ij} - \bar y_i) = 0", model="oneway", title="Deviations within a group sum to zero")
def deviations_within_group(calc: Calc) -> None:
    """These are the normal equations of the layout."""
    calc.eq(r"\sum_{j=1}^{n_i} y_{ij} - n_i \bar y_i", by="sum term by term")
    calc.eq("0", by=r"definition of $\bar y_i$")


@theorem(r"\sum_{i=1}^k n_i \bar y_i = n \bar y", model="oneway", title="The grand mean")
def grand_mean(calc: Calc) -> None:
    """It weights each group by its size, and is the plain mean of the group means only if those are equal."""
    calc.eq(r"\sum_{i=1}^k \sum_{j=1}^{n_i} y_{ij}", by=r"definition of $\bar y_i$")
    calc.eq(r"n \bar y", by=r"definition of $\bar y$")


@theorem(r"E[\bar y_i] = \mu_i", model="oneway", title="A group mean is unbiased")
def mean_of_group_mean(calc: Calc) -> None:
    """So is any contrast of group means."""
    calc.eq(r"\frac{1}{n_i} \sum_{j=1}^{n_i} E[y_{ij}]", by="linearity")
    calc.eq(r"\mu_i", by=r"$E[y_{ij}] = \mu_i$")


@theorem(r"\operatorname{Var}(\bar y_i) = \frac{\sigma^2}{n_i}", model="oneway", title="The variance of a group mean")
def variance_of_group_mean(calc: Calc) -> None:
    """Small groups have the least certain means."""
    calc.eq(r"\frac{1}{n_i^2} \sum_{j=1}^{n_i} \operatorname{Var}(y_{ij})", by="the responses are uncorrelated")
    calc.eq(r"\frac{\sigma^2}{n_i}", by=r"$\operatorname{Var}(y_{ij}) = \sigma^2$")


@theorem(r"\operatorname{Var}(\bar y) = \frac{\sigma^2}{n}", model="oneway", title="The variance of the grand mean")
def variance_of_grand_mean(calc: Calc) -> None:
    """It does not depend on how the observations are grouped."""
    calc.eq(
        r"\frac{1}{n^2} \sum_{i=1}^k n_i^2 \operatorname{Var}(\bar y_i)", by=(grand_mean, "the groups are independent")
    )
    calc.eq(r"\frac{\sigma^2}{n}", by=variance_of_group_mean)


@theorem(
    r"\operatorname{Cov}(\bar y_i, \bar y) = \frac{\sigma^2}{n}",
    model="oneway",
    title="A group mean and the grand mean",
)
def covariance_with_grand_mean(calc: Calc) -> None:
    """It equals the variance of the grand mean, which is therefore uncorrelated with each effect."""
    calc.eq(r"\frac{n_i}{n} \operatorname{Var}(\bar y_i)", by=(grand_mean, "the groups are independent"))
    calc.eq(r"\frac{\sigma^2}{n}", by=variance_of_group_mean)


@theorem(
    r"\operatorname{Cov}(y_{ij}, \bar y_i) = \frac{\sigma^2}{n_i}",
    model="oneway",
    title="A response and its group mean",
)
def covariance_with_group_mean(calc: Calc) -> None:
    """It equals the variance of that mean, which is therefore uncorrelated with each residual."""
    calc.eq(r"\frac{1}{n_i} \operatorname{Var}(y_{ij})", by="the responses are uncorrelated")
    calc.eq(r"\frac{\sigma^2}{n_i}", by=r"$\operatorname{Var}(y_{ij}) = \sigma^2$")


@theorem(r"\bar y_i \perp SSE", model="oneway", title="The group means are independent of the scatter")
def group_mean_independent_of_sse(calc: Calc) -> None:
    """So a contrast of them, over its standard error, has a $t$ law."""
    calc.have(r"\operatorname{Cov}(\bar y_i, y_{ij} - \bar y_i) = 0", by=covariance_with_group_mean)
    calc.hence(by="they are jointly normal, and the groups are independent")


@theorem(r"SSG \perp SSE", model="oneway", title="The squares between and within are independent")
def between_independent_of_within(calc: Calc) -> None:
    """This holds whether or not the means are equal."""
    calc.have(r"\bar y_i \perp SSE", by=group_mean_independent_of_sse)
    calc.hence(by="$SSG$ is a function of the group means")
