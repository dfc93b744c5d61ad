r"""Simple regression

With one predictor and an intercept, every matrix formula becomes a formula in $\bar x$, $\bar y$, $S_{xx}$, $S_{xy}$
and $S_{yy}$.
"""

from derivations.library import Calc, theorem
from derivations.library.topics.hat_matrix import residuals_sum_to_zero
from derivations.library.topics.least_squares import normal_equations
from derivations.library.topics.matrices import cauchy_schwarz
from derivations.library.topics.sums_of_squares import r_squared, sum_of_squares_decomposition


@theorem(r"\sum_{i=1}^n (x_i - \bar x) = 0", model="simple", title="Deviations from the mean sum to zero")
def deviations_sum_to_zero(calc: Calc) -> None:
    """So a constant may be added to whatever multiplies them in a sum."""
    calc.eq(r"\sum_{i=1}^n x_i - n \bar x", by="sum term by term")
    calc.eq("0", by=r"definition of $\bar x$")


@theorem(
    r"S_{xy} = \sum_{i=1}^n (x_i - \bar x) y_i", model="simple", title="The sum of products is linear in the response"
)
def sxy_of_responses(calc: Calc) -> None:
    """Only one of the two variables need be centred."""
    calc.eq(r"\sum_{i=1}^n (x_i - \bar x) y_i - \bar y \sum_{i=1}^n (x_i - \bar x)", by="expand")
    calc.eq(r"\sum_{i=1}^n (x_i - \bar x) y_i", by=deviations_sum_to_zero)


@theorem(r"S_{xx} = \sum_{i=1}^n (x_i - \bar x) x_i", model="simple", title="Centring one factor of a square")
def sxx_of_predictors(calc: Calc) -> None:
    """This is why the weights of the slope recover the true slope."""
    calc.eq(r"\sum_{i=1}^n (x_i - \bar x) x_i - \bar x \sum_{i=1}^n (x_i - \bar x)", by="expand")
    calc.eq(r"\sum_{i=1}^n (x_i - \bar x) x_i", by=deviations_sum_to_zero)


@theorem(r"S_{xx} = \sum_{i=1}^n x_i^2 - n \bar x^2", model="simple", title="The shortcut for a sum of squares")
def sxx_shortcut(calc: Calc) -> None:
    """It is handy in algebra, though on a computer the subtraction loses digits."""
    calc.eq(r"\sum_{i=1}^n (x_i - \bar x)^2", by="definition")
    calc.eq(r"\sum_{i=1}^n x_i^2 - 2 \bar x \sum_{i=1}^n x_i + n \bar x^2", by="expand")
    calc.eq(r"\sum_{i=1}^n x_i^2 - n \bar x^2", by=r"definition of $\bar x$")


@theorem(r"S_{xy} = \sum_{i=1}^n x_i y_i - n \bar x \bar y", model="simple", title="The shortcut for a sum of products")
def sxy_shortcut(calc: Calc) -> None:
    """It needs only running totals of the data."""
    calc.eq(r"\sum_{i=1}^n (x_i - \bar x) y_i", by=sxy_of_responses)
    calc.eq(r"\sum_{i=1}^n x_i y_i - n \bar x \bar y", by=r"definition of $\bar y$")


@theorem(r"S_{yy} = \sum_{i=1}^n y_i^2 - n \bar y^2", model="simple", title="The shortcut for the response")
def syy_shortcut(calc: Calc) -> None:
    """It is the total sum of squares, less what the mean alone accounts for."""
    calc.eq(r"\sum_{i=1}^n y_i^2 - 2 \bar y \sum_{i=1}^n y_i + n \bar y^2", by="expand")
    calc.eq(r"\sum_{i=1}^n y_i^2 - n \bar y^2", by=r"definition of $\bar y$")


@theorem(r"\sum_{i=1}^n x_i \hat e_i = 0", model="simple", title="The normal equation of the slope")
def simple_normal_equation(calc: Calc) -> None:
    """The residuals have no linear trend in the predictor."""
    calc.eq(r"\sum_{i=1}^n x_i (y_i - \hat\beta_0 - \hat\beta_1 x_i)", by=r"definition of $\hat e_i$")
    calc.eq("0", by=normal_equations)


@theorem(r"\hat\beta_0 = \bar y - \hat\beta_1 \bar x", model="simple", title="The intercept")
def simple_intercept(calc: Calc) -> None:
    """The fitted line passes through the point of means."""
    calc.eq(r"\frac{1}{n} \sum_{i=1}^n (y_i - \hat\beta_1 x_i - \hat e_i)", by="average over the rows")
    calc.eq(r"\bar y - \hat\beta_1 \bar x - \frac{1}{n} \sum_{i=1}^n \hat e_i", by="split the sum")
    calc.eq(r"\bar y - \hat\beta_1 \bar x", by=residuals_sum_to_zero)


@theorem(r"\hat\beta_1 = \frac{S_{xy}}{S_{xx}}", model="simple", title="The slope")
def simple_slope(calc: Calc) -> None:
    """The slope is the covariance of the two variables over the variance of the predictor."""
    calc.start("S_{xy}")
    calc.eq(r"\sum_{i=1}^n (x_i - \bar x)(\hat\beta_1 (x_i - \bar x) + \hat e_i)", by=simple_intercept)
    calc.eq(r"\hat\beta_1 S_{xx} + \sum_{i=1}^n (x_i - \bar x) \hat e_i", by="expand")
    calc.eq(r"\hat\beta_1 S_{xx}", by=(simple_normal_equation, residuals_sum_to_zero))
    calc.hence(by="divide by $S_{xx}$")


@theorem(
    r"\hat\beta_1 = \sum_{i=1}^n \frac{x_i - \bar x}{S_{xx}} y_i",
    model="simple",
    title="The slope is a weighted sum of the responses",
)
def slope_as_weighted_sum(calc: Calc) -> None:
    """The weights are fixed, so its mean, its variance and its law follow from those of the responses."""
    calc.eq(r"\frac{S_{xy}}{S_{xx}}", by=simple_slope)
    calc.eq(r"\sum_{i=1}^n \frac{x_i - \bar x}{S_{xx}} y_i", by=sxy_of_responses)


@theorem(r"\hat y_i = \bar y + \hat\beta_1 (x_i - \bar x)", model="simple", title="The line through the means")
def fitted_line(calc: Calc) -> None:
    """Its two terms are uncorrelated, which makes this the form for variances."""
    calc.eq(r"\hat\beta_0 + \hat\beta_1 x_i", by="definition")
    calc.eq(r"\bar y + \hat\beta_1 (x_i - \bar x)", by=simple_intercept)


@theorem(
    r"(X^T X)^{-1} = \frac{1}{S_{xx}} \begin{bmatrix} S_{xx}/n + \bar x^2 & -\bar x \\ -\bar x & 1 \end{bmatrix}",
    model="simple",
    title="The inverse of the Gram matrix",
)
def simple_gram_inverse(calc: Calc) -> None:
    """The variances and leverages of simple regression are all read from this matrix."""
    calc.eq(r"\begin{bmatrix} n & n \bar x \\ n \bar x & S_{xx} + n \bar x^2 \end{bmatrix}^{-1}", by=sxx_shortcut)
    calc.eq(
        r"\frac{1}{n S_{xx}} \begin{bmatrix} S_{xx} + n \bar x^2 & -n \bar x \\ -n \bar x & n \end{bmatrix}",
        by="adjugate over determinant",
    )
    calc.eq(
        r"\frac{1}{S_{xx}} \begin{bmatrix} S_{xx}/n + \bar x^2 & -\bar x \\ -\bar x & 1 \end{bmatrix}", by="cancel $n$"
    )


@theorem(
    r"H_{ij} = \frac{1}{n} + \frac{(x_i - \bar x)(x_j - \bar x)}{S_{xx}}",
    model="simple",
    title="The hat matrix of a line",
)
def simple_hat_entry(calc: Calc) -> None:
    """It is the weight of response $j$ in fitted value $i$."""
    calc.eq(
        r"\begin{bmatrix} 1 & x_i \end{bmatrix} (X^T X)^{-1} \begin{bmatrix} 1 \\ x_j \end{bmatrix}",
        by="definition of $H$",
    )
    calc.eq(r"\frac{S_{xx}/n + \bar x^2 - \bar x x_i - \bar x x_j + x_i x_j}{S_{xx}}", by=simple_gram_inverse)
    calc.eq(r"\frac{1}{n} + \frac{(x_i - \bar x)(x_j - \bar x)}{S_{xx}}", by="factor")


@theorem(r"h_i = \frac{1}{n} + \frac{(x_i - \bar x)^2}{S_{xx}}", model="simple", title="Leverage in simple regression")
def simple_leverage(calc: Calc) -> None:
    """A point pulls harder on the line the further it lies from the mean of the predictor, whatever its response."""
    calc.eq("H_{ii}", by="definition")
    calc.eq(r"\frac{1}{n} + \frac{(x_i - \bar x)^2}{S_{xx}}", by=simple_hat_entry)


@theorem(r"SSG = \hat\beta_1^2 S_{xx}", model="simple", title="The squares that the slope explains")
def explained_squares_of_slope(calc: Calc) -> None:
    """So the $F$ statistic of a line is the square of the $t$ statistic of its slope."""
    calc.eq(r"\sum_{i=1}^n (\hat y_i - \bar y)^2", by="definition")
    calc.eq(r"\hat\beta_1^2 \sum_{i=1}^n (x_i - \bar x)^2", by=fitted_line)
    calc.eq(r"\hat\beta_1^2 S_{xx}", by="definition of $S_{xx}$")


@theorem(r"SSG = \frac{S_{xy}^2}{S_{xx}}", model="simple", title="The explained sum of squares")
def simple_explained_squares(calc: Calc) -> None:
    """The line explains more when it is steeper and when the predictor is more spread out."""
    calc.eq(r"\hat\beta_1^2 S_{xx}", by=explained_squares_of_slope)
    calc.eq(r"\frac{S_{xy}^2}{S_{xx}}", by=simple_slope)


@theorem(r"SSE = S_{yy} - \frac{S_{xy}^2}{S_{xx}}", model="simple", title="The residual sum of squares of a line")
def simple_residual_squares(calc: Calc) -> None:
    """Three sums give the error of the fit, with no residual computed."""
    calc.eq("SST - SSG", by=sum_of_squares_decomposition)
    calc.eq(r"S_{yy} - \frac{S_{xy}^2}{S_{xx}}", by=simple_explained_squares)


@theorem("R^2 = r^2", model="simple", title="Determination is squared correlation")
def r_squared_eq_correlation_squared(calc: Calc) -> None:
    """So regressing $x$ on $y$ explains the same share as regressing $y$ on $x$."""
    calc.eq(r"\frac{SSG}{SST}", by=r_squared)
    calc.eq(r"\frac{S_{xy}^2}{S_{xx} S_{yy}}", by=simple_explained_squares)
    calc.eq("r^2", by="definition of $r$")


@theorem(r"-1 \le r \le 1", model="simple", title="Bounds on the correlation")
def correlation_bounds(calc: Calc) -> None:
    """A correlation is the cosine of the angle between two centred vectors."""
    calc.start("r^2").eq(r"\frac{S_{xy}^2}{S_{xx} S_{yy}}", by="definition of $r$")
    calc.le("1", by=cauchy_schwarz)
    calc.hence(by="take the root")


@theorem(r"r = \hat\beta_1 \sqrt{\frac{S_{xx}}{S_{yy}}}", model="simple", title="Correlation and slope")
def correlation_as_slope(calc: Calc) -> None:
    """In standard units the slope is the correlation, and so is at most 1: this is regression to the mean."""
    calc.eq(r"\frac{S_{xy}}{\sqrt{S_{xx} S_{yy}}}", by="definition of $r$")
    calc.eq(r"\frac{S_{xy}}{S_{xx}} \sqrt{\frac{S_{xx}}{S_{yy}}}", by="rearrange")
    calc.eq(r"\hat\beta_1 \sqrt{\frac{S_{xx}}{S_{yy}}}", by=simple_slope)
