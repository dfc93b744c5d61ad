"""The precision of a line

The mean response and the slope are weighted sums of the responses, and are uncorrelated. Every other variance in simple
regression follows from theirs, with no matrix.
"""

from derivations.library import Calc, theorem
from derivations.library.topics.simple_regression import (
    deviations_sum_to_zero,
    simple_intercept,
    slope_as_weighted_sum,
    sxx_of_predictors,
)


@theorem(r"\operatorname{Var}(\bar y) = \frac{\sigma^2}{n}", title="The variance of a mean")
def variance_of_mean(calc: Calc) -> None:
    """It takes four times the data to halve the standard error."""
    calc.eq(r"\frac{1}{n^2} \sum_{i=1}^n \operatorname{Var}(y_i)", by="the responses are uncorrelated")
    calc.eq(r"\frac{\sigma^2}{n}", by=r"$\operatorname{Var}(y_i) = \sigma^2$")


@theorem(r"E[\hat\beta_1] = \beta_1", model="simple", title="The slope is unbiased")
def slope_unbiased(calc: Calc) -> None:
    """Its weights sum to 0, which removes the intercept, and their products with the predictor sum to 1."""
    calc.eq(r"\sum_{i=1}^n \frac{x_i - \bar x}{S_{xx}} E[y_i]", by=slope_as_weighted_sum)
    calc.eq(
        r"\frac{\beta_0}{S_{xx}} \sum_{i=1}^n (x_i - \bar x) + \frac{\beta_1}{S_{xx}} \sum_{i=1}^n (x_i - \bar x) x_i",
        by=r"$E[y_i] = \beta_0 + \beta_1 x_i$",
    )
    calc.eq(r"\beta_1", by=(deviations_sum_to_zero, sxx_of_predictors))


@theorem(r"E[\bar y] = \beta_0 + \beta_1 \bar x", model="simple", title="The mean of the mean response")
def mean_of_mean_response(calc: Calc) -> None:
    """It estimates the height of the true line at the mean of the predictor."""
    calc.eq(r"\frac{1}{n} \sum_{i=1}^n (\beta_0 + \beta_1 x_i)", by="linearity")
    calc.eq(r"\beta_0 + \beta_1 \bar x", by=r"definition of $\bar x$")


@theorem(r"E[\hat\beta_0] = \beta_0", model="simple", title="The intercept is unbiased")
def intercept_unbiased(calc: Calc) -> None:
    """So the whole fitted line is right on average."""
    calc.eq(r"E[\bar y] - \bar x E[\hat\beta_1]", by=simple_intercept)
    calc.eq(r"\beta_0", by=(mean_of_mean_response, slope_unbiased))


@theorem(
    r"\operatorname{Var}(\hat\beta_1) = \frac{\sigma^2}{S_{xx}}", model="simple", title="The variance of the slope"
)
def variance_of_slope(calc: Calc) -> None:
    """Spreading out the values of the predictor pins down the slope."""
    calc.eq(r"\operatorname{Var}\left(\sum_{i=1}^n \frac{x_i - \bar x}{S_{xx}} y_i\right)", by=slope_as_weighted_sum)
    calc.eq(
        r"\sum_{i=1}^n \frac{(x_i - \bar x)^2}{S_{xx}^2} \operatorname{Var}(y_i)", by="the responses are uncorrelated"
    )
    calc.eq(r"\frac{\sigma^2}{S_{xx}^2} \sum_{i=1}^n (x_i - \bar x)^2", by=r"$\operatorname{Var}(y_i) = \sigma^2$")
    calc.eq(r"\frac{\sigma^2}{S_{xx}}", by="definition of $S_{xx}$")


@theorem(
    r"\operatorname{Cov}(y_i, \hat\beta_1) = \sigma^2 \frac{x_i - \bar x}{S_{xx}}",
    model="simple",
    title="The pull of one response on the slope",
)
def covariance_of_response_and_slope(calc: Calc) -> None:
    """A response at the mean of the predictor has no effect on the slope."""
    calc.eq(r"\sum_{j=1}^n \frac{x_j - \bar x}{S_{xx}} \operatorname{Cov}(y_i, y_j)", by=slope_as_weighted_sum)
    calc.eq(r"\sigma^2 \frac{x_i - \bar x}{S_{xx}}", by="the responses are uncorrelated")


@theorem(
    r"\operatorname{Cov}(\bar y, \hat\beta_1) = 0", model="simple", title="The mean is uncorrelated with the slope"
)
def mean_uncorrelated_with_slope(calc: Calc) -> None:
    """The height of the line at its centre says nothing about its tilt."""
    calc.eq(r"\frac{1}{n} \sum_{i=1}^n \operatorname{Cov}(y_i, \hat\beta_1)", by=r"definition of $\bar y$")
    calc.eq(r"\frac{\sigma^2}{n S_{xx}} \sum_{i=1}^n (x_i - \bar x)", by=covariance_of_response_and_slope)
    calc.eq("0", by=deviations_sum_to_zero)


@theorem(
    r"\operatorname{Var}(\hat\beta_0) = \sigma^2 \left(\frac{1}{n} + \frac{\bar x^2}{S_{xx}}\right)",
    model="simple",
    title="The variance of the intercept",
)
def variance_of_intercept(calc: Calc) -> None:
    """The intercept is an extrapolation to $x = 0$, and is the less certain the further away that is."""
    calc.eq(r"\operatorname{Var}(\bar y - \hat\beta_1 \bar x)", by=simple_intercept)
    calc.eq(r"\operatorname{Var}(\bar y) + \bar x^2 \operatorname{Var}(\hat\beta_1)", by=mean_uncorrelated_with_slope)
    calc.eq(r"\sigma^2 \left(\frac{1}{n} + \frac{\bar x^2}{S_{xx}}\right)", by=(variance_of_mean, variance_of_slope))


@theorem(
    r"\operatorname{Cov}(\hat\beta_0, \hat\beta_1) = -\frac{\sigma^2 \bar x}{S_{xx}}",
    model="simple",
    title="The covariance of intercept and slope",
)
def covariance_of_coefficients(calc: Calc) -> None:
    """Centring the predictor makes the two estimates uncorrelated."""
    calc.eq(r"\operatorname{Cov}(\bar y, \hat\beta_1) - \bar x \operatorname{Var}(\hat\beta_1)", by=simple_intercept)
    calc.eq(r"-\frac{\sigma^2 \bar x}{S_{xx}}", by=(mean_uncorrelated_with_slope, variance_of_slope))
