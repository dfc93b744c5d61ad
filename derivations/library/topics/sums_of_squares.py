"""Sums of squares

With an intercept, the variation of the response splits into a part that the fit explains and a part that it leaves.
"""

from derivations.library import Calc, theorem
from derivations.library.topics.hat_matrix import (
    fitted_orthogonal_to_residuals,
    hat_idempotent,
    residuals,
    residuals_sum_to_zero,
    sum_of_fitted,
)


@theorem("SSE = y^T (I - H) y", title="The residual sum of squares")
def sse_as_quadratic_form(calc: Calc) -> None:
    """As a quadratic form in a projection, it has a known mean and a known law."""
    calc.eq(r"\hat e^T \hat e", by="definition")
    calc.eq("y^T (I - H)^T (I - H) y", by=residuals)
    calc.eq("y^T (I - H) y", by=hat_idempotent)


@theorem(r"SST = y^T \left(I - \frac{1}{n} \mathbf{1} \mathbf{1}^T\right) y", title="The total sum of squares")
def sst_as_quadratic_form(calc: Calc) -> None:
    """The matrix centres a vector, and is a projection of rank $n - 1$."""
    calc.eq(r"\sum_{i=1}^n y_i^2 - n \bar y^2", by="expand")
    calc.eq(r"y^T \left(I - \frac{1}{n} \mathbf{1} \mathbf{1}^T\right) y", by="write the sums with matrices")


@theorem(
    r"SSG = y^T \left(H - \frac{1}{n} \mathbf{1} \mathbf{1}^T\right) y",
    model="intercept",
    title="The explained sum of squares as a quadratic form",
)
def ssg_as_quadratic_form(calc: Calc) -> None:
    """Its matrix is a projection of rank $p - 1$, which is orthogonal to that of the residuals."""
    calc.eq(r"\hat y^T \hat y - 2 \bar y \sum_{i=1}^n \hat y_i + n \bar y^2", by="expand")
    calc.eq(r"\hat y^T \hat y - n \bar y^2", by=sum_of_fitted)
    calc.eq(r"y^T \left(H - \frac{1}{n} \mathbf{1} \mathbf{1}^T\right) y", by=hat_idempotent)


@theorem(r"y^T y = \hat y^T \hat y + SSE", title="The uncentred decomposition")
def uncentred_decomposition(calc: Calc) -> None:
    """Sums of squares about zero always add up, which is why a fit with no intercept reports them."""
    calc.eq(r"(\hat y + \hat e)^T (\hat y + \hat e)", by=r"definition of $\hat e$")
    calc.eq(r"\hat y^T \hat y + 2 \hat y^T \hat e + SSE", by="expand")
    calc.eq(r"\hat y^T \hat y + SSE", by=fitted_orthogonal_to_residuals)


@theorem(r"\sum_{i=1}^n (y_i - \hat y_i)(\hat y_i - \bar y) = 0", model="intercept", title="The cross term")
def cross_term_vanishes(calc: Calc) -> None:
    """What the fit explains is orthogonal to what it leaves."""
    calc.eq(r"\hat y^T \hat e - \bar y \sum_{i=1}^n \hat e_i", by="expand")
    calc.eq(r"-\bar y \sum_{i=1}^n \hat e_i", by=fitted_orthogonal_to_residuals)
    calc.eq("0", by=residuals_sum_to_zero)


@theorem("SST = SSE + SSG", model="intercept", title="The decomposition of the sum of squares")
def sum_of_squares_decomposition(calc: Calc) -> None:
    """The total variation is the residual variation plus the explained. The table of an ANOVA and $R^2$ rest on it."""
    calc.eq(r"\sum_{i=1}^n (y_i - \bar y)^2", by="definition")
    calc.eq(r"\sum_{i=1}^n ((y_i - \hat y_i) + (\hat y_i - \bar y))^2", by=r"add and subtract $\hat y_i$")
    calc.eq(r"SSE + 2 \sum_{i=1}^n (y_i - \hat y_i)(\hat y_i - \bar y) + SSG", by="expand")
    calc.eq("SSE + SSG", by=cross_term_vanishes)
    calc.needs("an intercept", model="linear")


@theorem(r"R^2 = \frac{SSG}{SST}", model="intercept", title="The two forms of the coefficient of determination")
def r_squared(calc: Calc) -> None:
    """One minus the share of the variation that is left is the share that is explained."""
    calc.eq(r"1 - \frac{SSE}{SST}", by="definition")
    calc.eq(r"\frac{SST - SSE}{SST}", by="common denominator")
    calc.eq(r"\frac{SSG}{SST}", by=sum_of_squares_decomposition)
    calc.needs("an intercept", model="linear")


@theorem(r"0 \le R^2 \le 1", model="intercept", title="Bounds on the coefficient of determination")
def r_squared_bounds(calc: Calc) -> None:
    """It is a true proportion only with an intercept: without one, the fit can be worse than the mean."""
    calc.start("R^2").eq(r"\frac{SSG}{SST}", by=r_squared)
    calc.ge("0", by="sums of squares")
    calc.start("R^2").eq(r"1 - \frac{SSE}{SST}", by="definition")
    calc.le("1", by="sums of squares")
    calc.needs("an intercept", model="linear")


@theorem(
    r"1 - \frac{S^2}{SST/(n - 1)} = 1 - \frac{n - 1}{n - p} (1 - R^2)",
    model="intercept",
    title="The adjusted coefficient of determination",
)
def adjusted_r_squared(calc: Calc) -> None:
    """Comparing variances instead of sums of squares charges the fit for each coefficient."""
    calc.eq(r"1 - \frac{n - 1}{n - p} \cdot \frac{SSE}{SST}", by="definition of $S^2$")
    calc.eq(r"1 - \frac{n - 1}{n - p} (1 - R^2)", by="definition of $R^2$")


@theorem(
    r"\frac{SSG/(p - 1)}{S^2} = \frac{n - p}{p - 1} \cdot \frac{R^2}{1 - R^2}",
    model="intercept",
    given=["p > 1"],
    title="The overall F statistic",
)
def f_of_r_squared(calc: Calc) -> None:
    """The test that no predictor matters is a test that $R^2$ is larger than chance would make it."""
    calc.eq(r"\frac{n - p}{p - 1} \cdot \frac{SSG/SST}{SSE/SST}", by="definition of $S^2$")
    calc.eq(r"\frac{n - p}{p - 1} \cdot \frac{R^2}{1 - R^2}", by=r_squared)
