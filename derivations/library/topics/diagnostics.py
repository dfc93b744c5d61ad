r"""Leverage and influence

The effect of leaving out row $i$, which gives the fit $\hat\beta_{(i)}$, follows from its residual and its leverage.
No model need be refitted.
"""

from derivations.library import Calc, theorem
from derivations.library.topics.hat_matrix import hat_idempotent, hat_symmetric, trace_of_hat
from derivations.library.topics.least_squares import excess_sum_of_squares, normal_equations
from derivations.library.topics.matrices import sherman_morrison
from derivations.library.topics.moments import variance_of_residuals

DETERMINED = ["1 - h_i > 0"]
DELETED_VARIANCE = [*DETERMINED, "n > p + 1", r"SSE_{(i)} := SSE - \frac{\hat e_i^2}{1 - h_i}"]


@theorem("h_i = x_i^T (X^T X)^{-1} x_i", title="Leverage")
def leverage_formula(calc: Calc) -> None:
    """The weight of a response in its own fitted value measures how unusual its predictors are."""
    calc.eq("H_{ii}", by="definition of $h_i$")
    calc.eq("[X (X^T X)^{-1} X^T]_{ii}", by="definition of $H$")
    calc.eq("x_i^T (X^T X)^{-1} x_i", by="row $i$ of $X$ is $x_i^T$")


@theorem(r"\sum_{i=1}^n h_i = p", title="The leverages sum to the number of coefficients")
def sum_of_leverages(calc: Calc) -> None:
    """The mean leverage is $p/n$, and rules of thumb flag a point at two or three times that."""
    calc.eq(r"\operatorname{tr}(H)", by="definition of $h_i$")
    calc.eq("p", by=trace_of_hat)


@theorem(r"\sum_{j=1}^n H_{ij}^2 = h_i", title="The squared length of a row of the hat matrix")
def leverage_as_sum_of_squares(calc: Calc) -> None:
    """A point of leverage 1 has its fitted value to itself: all the other weights are 0."""
    calc.eq("[H H^T]_{ii}", by="product of matrices")
    calc.eq("H_{ii}", by=(hat_symmetric, hat_idempotent))
    calc.eq("h_i", by="definition of $h_i$")


@theorem(r"0 \le h_i \le 1", title="Bounds on leverage")
def leverage_bounds(calc: Calc) -> None:
    """At the upper bound the fit passes through the point, whatever its response."""
    calc.start("h_i").eq(r"\sum_{j=1}^n H_{ij}^2", by=leverage_as_sum_of_squares)
    calc.ge("0", by="a sum of squares")
    calc.start("1 - h_i").eq("[(I - H)(I - H)^T]_{ii}", by=hat_idempotent)
    calc.ge("0", by="a sum of squares")


@theorem(
    r"h_i \ge \frac{1}{n}",
    model="intercept",
    given=[r"J := \frac{1}{n} \mathbf{1}_n \mathbf{1}_n^T"],
    title="The least leverage",
)
def leverage_lower_bound(calc: Calc) -> None:
    """Through the intercept, even a point at the centre of the data has a share in its own fit."""
    calc.eq(r"\frac{1}{n} + [H - J]_{ii}", by="add and subtract $J$")
    calc.eq(r"\frac{1}{n} + [(H - J)(H - J)^T]_{ii}", by=("$HJ = J$", hat_idempotent))
    calc.ge(r"\frac{1}{n}", by="a sum of squares")
    calc.needs("an intercept", model="linear")


@theorem(
    r"\operatorname{Var}\left(\frac{\hat e_i}{\sqrt{1 - h_i}}\right) = \sigma^2",
    given=DETERMINED,
    title="Standardised residuals",
)
def standardised_residual(calc: Calc) -> None:
    """A point of high leverage has a small residual, and this scaling puts all residuals on one footing."""
    calc.eq(r"\frac{\operatorname{Var}(\hat e_i)}{1 - h_i}", by="take out the constant")
    calc.eq(r"\frac{\sigma^2 [I - H]_{ii}}{1 - h_i}", by=variance_of_residuals)
    calc.eq(r"\sigma^2", by="definition of $h_i$")


@theorem(
    r"\hat\beta_{(i)} = \hat\beta - \frac{(X^T X)^{-1} x_i \hat e_i}{1 - h_i}",
    given=DETERMINED,
    title="The coefficients without one row",
)
def deleted_coefficients(calc: Calc) -> None:
    """A row moves the estimate only if it has both a large residual and unusual predictors."""
    calc.eq("(X^T X - x_i x_i^T)^{-1} (X^T y - x_i y_i)", by="remove row $i$")
    calc.eq(r"\hat\beta - (X^T X - x_i x_i^T)^{-1} x_i \hat e_i", by=normal_equations)
    calc.eq(r"\hat\beta - \left(1 + \frac{h_i}{1 - h_i}\right) (X^T X)^{-1} x_i \hat e_i", by=sherman_morrison)
    calc.eq(r"\hat\beta - \frac{(X^T X)^{-1} x_i \hat e_i}{1 - h_i}", by="common denominator")


@theorem(r"y_i - x_i^T \hat\beta_{(i)} = \frac{\hat e_i}{1 - h_i}", given=DETERMINED, title="The deleted residual")
def deleted_residual(calc: Calc) -> None:
    """Leaving a row out inflates its residual by a factor that depends only on its leverage."""
    calc.eq(r"y_i - x_i^T \hat\beta + \frac{x_i^T (X^T X)^{-1} x_i \hat e_i}{1 - h_i}", by=deleted_coefficients)
    calc.eq(r"\hat e_i + \frac{h_i \hat e_i}{1 - h_i}", by=leverage_formula)
    calc.eq(r"\frac{\hat e_i}{1 - h_i}", by="common denominator")


@theorem(
    r"\|X(\hat\beta - \hat\beta_{(i)})\|^2 = \frac{h_i \hat e_i^2}{(1 - h_i)^2}",
    given=DETERMINED,
    title="How far one row moves the fit",
)
def deleted_fit_distance(calc: Calc) -> None:
    """This is the change in all the fitted values together."""
    calc.eq(r"\frac{\hat e_i^2}{(1 - h_i)^2} \|X (X^T X)^{-1} x_i\|^2", by=deleted_coefficients)
    calc.eq(r"\frac{\hat e_i^2}{(1 - h_i)^2} x_i^T (X^T X)^{-1} x_i", by="cancel the inverse")
    calc.eq(r"\frac{h_i \hat e_i^2}{(1 - h_i)^2}", by=leverage_formula)


@theorem(
    r"\frac{\|X(\hat\beta - \hat\beta_{(i)})\|^2}{p S^2}"
    r" = \frac{1}{p} \cdot \frac{\hat e_i^2}{S^2 (1 - h_i)} \cdot \frac{h_i}{1 - h_i}",
    given=DETERMINED,
    title="Cook's distance",
)
def cooks_distance(calc: Calc) -> None:
    """Influence is the square of the standardised residual times the odds of the leverage, over $p$."""
    calc.eq(r"\frac{h_i \hat e_i^2}{p S^2 (1 - h_i)^2}", by=deleted_fit_distance)
    calc.eq(r"\frac{1}{p} \cdot \frac{\hat e_i^2}{S^2 (1 - h_i)} \cdot \frac{h_i}{1 - h_i}", by="regroup")


@theorem(
    r"\|y - X\hat\beta_{(i)}\|^2 - (y_i - x_i^T \hat\beta_{(i)})^2 = SSE - \frac{\hat e_i^2}{1 - h_i}",
    given=DETERMINED,
    title="The residual sum of squares without one row",
)
def deleted_sse(calc: Calc) -> None:
    """It gives an estimate of the variance that an outlier in row $i$ cannot inflate."""
    calc.eq(r"SSE + \|X(\hat\beta - \hat\beta_{(i)})\|^2 - (y_i - x_i^T \hat\beta_{(i)})^2", by=excess_sum_of_squares)
    calc.eq(
        r"SSE + \frac{h_i \hat e_i^2}{(1 - h_i)^2} - \frac{\hat e_i^2}{(1 - h_i)^2}",
        by=(deleted_fit_distance, deleted_residual),
    )
    calc.eq(r"SSE - \frac{\hat e_i^2}{1 - h_i}", by="cancel")


@theorem(
    r"\frac{\hat e_i}{\sqrt{(1 - h_i) SSE_{(i)} / (n - p - 1)}} \sim t_{n-p-1}",
    given=DELETED_VARIANCE,
    title="Studentised residuals",
)
def studentised_residual(calc: Calc) -> None:
    """Scaled by the variance of the other rows, a residual has an exact law, and so gives a test for an outlier."""
    calc.have(r"\hat e_i \sim N(0, \sigma^2 (1 - h_i))", by=variance_of_residuals)
    calc.have(r"\frac{SSE_{(i)}}{\sigma^2} \sim \chi^2_{n-p-1}", by=("a fit to $n - 1$ rows", deleted_sse))
    calc.have(r"\hat e_i \perp SSE_{(i)}", by="orthogonal projections")
    calc.hence(by="definition of the $t$ law")
