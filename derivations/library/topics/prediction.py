"""Prediction

A new response $y_0$ at the point $x_0$ is independent of the data, and its own error adds to that of the fit.
"""

from derivations.library import Calc, theorem
from derivations.library.topics.hat_matrix import fitted_values
from derivations.library.topics.inference import law_of_ols, law_of_sse, ols_independent_of_sigma2
from derivations.library.topics.line_moments import mean_uncorrelated_with_slope, variance_of_mean, variance_of_slope
from derivations.library.topics.moments import ols_unbiased, variance_of_fitted, variance_of_ols
from derivations.library.topics.random_vectors import normal_of_affine, variance_of_affine
from derivations.library.topics.simple_regression import simple_intercept

POINT = r"x_0 \in \mathbb{R}^p"
NEW = [POINT, r"y_0 \sim N(x_0^T \beta, \sigma^2)"]


@theorem(r"\hat y \sim N(X\beta, \sigma^2 H)", title="The law of the fit")
def law_of_fitted(calc: Calc) -> None:
    """The covariance is singular, since $n$ fitted values vary in only $p$ directions."""
    calc.start(r"E[\hat y]").eq("H E[y]", by=fitted_values)
    calc.eq(r"X\beta", by="$HX = X$")
    calc.have(r"\operatorname{Var}(\hat y) = \sigma^2 H", by=variance_of_fitted)
    calc.hence(by=normal_of_affine)


@theorem(
    r"\operatorname{Var}(x_0^T \hat\beta) = \sigma^2 x_0^T (X^T X)^{-1} x_0",
    given=[POINT],
    title="The variance of an estimated mean",
)
def variance_of_mean_response(calc: Calc) -> None:
    """It sets the width of a confidence band."""
    calc.eq(r"x_0^T \operatorname{Var}(\hat\beta) x_0", by=variance_of_affine)
    calc.eq(r"\sigma^2 x_0^T (X^T X)^{-1} x_0", by=variance_of_ols)


@theorem(
    r"\operatorname{Var}(\hat\beta_0 + \hat\beta_1 x_0)"
    r" = \sigma^2 \left(\frac{1}{n} + \frac{(x_0 - \bar x)^2}{S_{xx}}\right)",
    model="simple",
    given=[r"x_0 \in \mathbb{R}"],
    title="The confidence band of a line",
)
def variance_of_fitted_line(calc: Calc) -> None:
    """The band is narrowest at the mean of the predictor, and widens as one extrapolates."""
    calc.eq(r"\operatorname{Var}(\bar y + \hat\beta_1 (x_0 - \bar x))", by=simple_intercept)
    calc.eq(
        r"\operatorname{Var}(\bar y) + (x_0 - \bar x)^2 \operatorname{Var}(\hat\beta_1)",
        by=mean_uncorrelated_with_slope,
    )
    calc.eq(
        r"\sigma^2 \left(\frac{1}{n} + \frac{(x_0 - \bar x)^2}{S_{xx}}\right)", by=(variance_of_mean, variance_of_slope)
    )


@theorem(r"E[y_0 - x_0^T \hat\beta] = 0", given=NEW, title="The mean of the prediction error")
def mean_of_prediction_error(calc: Calc) -> None:
    """Predictions are right on average."""
    calc.eq(r"x_0^T \beta - x_0^T E[\hat\beta]", by="linearity")
    calc.eq("0", by=ols_unbiased)


@theorem(
    r"\operatorname{Var}(y_0 - x_0^T \hat\beta) = \sigma^2 (1 + x_0^T (X^T X)^{-1} x_0)",
    given=NEW,
    title="The variance of the prediction error",
)
def variance_of_prediction_error(calc: Calc) -> None:
    r"""More data shrink the second term, but no amount takes the variance below $\sigma^2$."""
    calc.eq(
        r"\operatorname{Var}(y_0) + \operatorname{Var}(x_0^T \hat\beta) - 2 \operatorname{Cov}(y_0, x_0^T \hat\beta)",
        by="variance of a difference",
    )
    calc.eq(r"\sigma^2 + \operatorname{Var}(x_0^T \hat\beta)", by="$y_0$ is new")
    calc.eq(r"\sigma^2 (1 + x_0^T (X^T X)^{-1} x_0)", by=variance_of_mean_response)


@theorem(
    r"\frac{y_0 - x_0^T \hat\beta}{\sqrt{S^2 (1 + x_0^T (X^T X)^{-1} x_0)}} \sim t_{n-p}",
    given=NEW,
    title="The prediction interval",
)
def t_of_prediction_error(calc: Calc) -> None:
    """Solving for $y_0$ gives an interval that holds a new response with the stated chance."""
    calc.have(
        r"y_0 - x_0^T \hat\beta \sim N(0, \sigma^2 (1 + x_0^T (X^T X)^{-1} x_0))",
        by=(law_of_ols, variance_of_prediction_error),
    )
    calc.have(r"y_0 - x_0^T \hat\beta \perp S^2", by=ols_independent_of_sigma2)
    calc.hence(by=("definition of the $t$ law", law_of_sse))
