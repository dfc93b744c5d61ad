r"""Nested models and collinearity

The columns are split as $X = [X_1 \; X_2]$. The hat matrix of $X_1$ alone is $H_1$, and $M_1 = I - H_1$ takes residuals
from $X_1$.
"""

from derivations.library import Calc, theorem
from derivations.library.topics.hat_matrix import hat_fixes_design, hat_idempotent, hat_symmetric
from derivations.library.topics.inference import law_of_sse
from derivations.library.topics.least_squares import normal_equations
from derivations.library.topics.matrices import gram_semidefinite
from derivations.library.topics.random_vectors import chi_squared_of_projection, variance_of_affine
from derivations.library.topics.sums_of_squares import sse_as_quadratic_form

SMALLER = "SSE_1 := y^T M_1 y"


@theorem("H H_1 = H_1", model="partitioned", title="Nested projections")
def nested_hat_matrices(calc: Calc) -> None:
    """The larger model fits exactly whatever the smaller one can."""
    calc.eq("H X_1 (X_1^T X_1)^{-1} X_1^T", by="definition of $H_1$")
    calc.eq("X_1 (X_1^T X_1)^{-1} X_1^T", by=hat_fixes_design)
    calc.eq("H_1", by="definition of $H_1$")


@theorem("(H - H_1)^2 = H - H_1", model="partitioned", title="The difference of nested projections")
def difference_of_hat_matrices(calc: Calc) -> None:
    """It projects on what the further columns add."""
    calc.eq("H^2 - H H_1 - H_1 H + H_1^2", by="expand")
    calc.eq("H - H_1", by=(nested_hat_matrices, hat_idempotent))


@theorem(r"SSE_1 - SSE = \|\hat y - H_1 y\|^2", model="partitioned", given=[SMALLER], title="The extra sum of squares")
def extra_sum_of_squares(calc: Calc) -> None:
    """The fall in the error is the squared distance between the two fits. It is a row of a sequential ANOVA."""
    calc.eq("y^T (H - H_1) y", by=sse_as_quadratic_form)
    calc.eq("y^T (H - H_1)^T (H - H_1) y", by=(nested_hat_matrices, hat_idempotent))
    calc.eq(r"\|\hat y - H_1 y\|^2", by="definition of the norm")


@theorem(r"SSE \le SSE_1", model="partitioned", given=[SMALLER], title="A further column never raises the error")
def sse_decreases_with_columns(calc: Calc) -> None:
    """Even a column of noise raises $R^2$, which therefore cannot choose between nested models."""
    calc.eq(r"SSE_1 - \|\hat y - H_1 y\|^2", by=extra_sum_of_squares)
    calc.le("SSE_1", by="drop a square")


@theorem(
    r"\frac{SSE_1 - SSE}{\sigma^2} \sim \chi^2_{p_2}",
    model="partitioned",
    given=[r"\beta_2 = 0", SMALLER],
    title="The law of the extra sum of squares",
)
def law_of_extra_squares(calc: Calc) -> None:
    """If the further columns do not matter, each takes one degree of freedom from the error."""
    calc.eq(r"\frac{\varepsilon^T (H - H_1) \varepsilon}{\sigma^2}", by=(extra_sum_of_squares, r"$\beta_2 = 0$"))
    calc.sim(r"\chi^2_{p_2}", by=(difference_of_hat_matrices, chi_squared_of_projection))


@theorem(
    r"\frac{(SSE_1 - SSE)/p_2}{S^2} \sim F_{p_2, n-p}",
    model="partitioned",
    given=[r"\beta_2 = 0", SMALLER],
    title="The F test of nested models",
)
def f_of_nested_models(calc: Calc) -> None:
    """It asks whether further columns lower the error by more than noise would."""
    calc.have(r"\frac{SSE_1 - SSE}{\sigma^2} \sim \chi^2_{p_2}", by=law_of_extra_squares)
    calc.have(r"SSE_1 - SSE \perp S^2", by="$(H - H_1)(I - H) = 0$")
    calc.hence(by=("definition of the $F$ law", law_of_sse))
    calc.needs("the null hypothesis", given=[SMALLER])


@theorem(r"\hat\beta_2 = (X_2^T M_1 X_2)^{-1} X_2^T M_1 y", model="partitioned", title="Frisch–Waugh–Lovell")
def frisch_waugh_lovell(calc: Calc) -> None:
    """A coefficient is the effect of the part of its column that the other columns cannot explain."""
    calc.start("X_2^T M_1 y")
    calc.eq(r"X_2^T M_1 (X_1 \hat\beta_1 + X_2 \hat\beta_2 + \hat e)", by="fit plus residual")
    calc.eq(r"X_2^T M_1 X_2 \hat\beta_2 + X_2^T M_1 \hat e", by="$M_1 X_1 = 0$")
    calc.eq(r"X_2^T M_1 X_2 \hat\beta_2", by=normal_equations)
    calc.hence(by="$M_1 X_2$ has full rank")


@theorem(
    r"\hat\beta_1 = (X_1^T X_1)^{-1} X_1^T (y - X_2 \hat\beta_2)",
    model="partitioned",
    title="The other block of coefficients",
)
def first_block_of_coefficients(calc: Calc) -> None:
    """It is the fit of what the further columns leave, and shows how leaving them out changes a coefficient."""
    calc.start("X_1^T y")
    calc.eq(r"X_1^T X_1 \hat\beta_1 + X_1^T X_2 \hat\beta_2", by=normal_equations)
    calc.hence(by=r"solve for $\hat\beta_1$")


@theorem("H = H_1 + M_1 X_2 (X_2^T M_1 X_2)^{-1} X_2^T M_1", model="partitioned", title="The hat matrix by blocks")
def hat_matrix_by_blocks(calc: Calc) -> None:
    """The further columns add a projection on their own residuals."""
    calc.start(r"\hat y")
    calc.eq(r"H_1 y + M_1 X_2 \hat\beta_2", by=first_block_of_coefficients)
    calc.eq("H_1 y + M_1 X_2 (X_2^T M_1 X_2)^{-1} X_2^T M_1 y", by=frisch_waugh_lovell)
    calc.hence(by="this holds for every $y$")


@theorem(
    r"\hat\beta_1 = (X_1^T X_1)^{-1} X_1^T y",
    model="partitioned",
    given=["X_1^T X_2 = 0"],
    title="Orthogonal predictors",
)
def coefficients_of_orthogonal_blocks(calc: Calc) -> None:
    """In an orthogonal design, a coefficient is the same whichever other terms are in the model."""
    calc.start("X_1^T y")
    calc.eq(r"X_1^T X_1 \hat\beta_1 + X_1^T X_2 \hat\beta_2", by=normal_equations)
    calc.eq(r"X_1^T X_1 \hat\beta_1", by="$X_1^T X_2 = 0$")
    calc.hence(by="$X_1$ has full rank")
    calc.needs("orthogonality", given=[])


@theorem(
    r"E[(X_1^T X_1)^{-1} X_1^T y] = \beta_1 + (X_1^T X_1)^{-1} X_1^T X_2 \beta_2",
    model="partitioned",
    title="Omitted variables",
)
def omitted_variable_bias(calc: Calc) -> None:
    """The columns that are kept take the credit for those left out, so far as they predict them."""
    calc.eq(r"(X_1^T X_1)^{-1} X_1^T (X_1 \beta_1 + X_2 \beta_2)", by="linearity")
    calc.eq(r"\beta_1 + (X_1^T X_1)^{-1} X_1^T X_2 \beta_2", by="cancel the inverse")


@theorem(
    r"\operatorname{Var}(\hat\beta_2) = \sigma^2 (X_2^T M_1 X_2)^{-1}",
    model="partitioned",
    title="The variance of a block of coefficients",
)
def variance_of_block(calc: Calc) -> None:
    """Only the variation of $X_2$ that is its own gives information about its coefficients."""
    calc.eq(r"\operatorname{Var}((X_2^T M_1 X_2)^{-1} X_2^T M_1 y)", by=frisch_waugh_lovell)
    calc.eq(r"\sigma^2 (X_2^T M_1 X_2)^{-1} X_2^T M_1 M_1^T X_2 (X_2^T M_1 X_2)^{-1}", by=variance_of_affine)
    calc.eq(r"\sigma^2 (X_2^T M_1 X_2)^{-1}", by=(hat_symmetric, hat_idempotent))


@theorem(
    r"\operatorname{Var}(\hat\beta_2) = \frac{1}{1 - \rho} \cdot \frac{\sigma^2}{c}",
    model="partitioned",
    given=[
        "p_2 = 1",
        r"m := \frac{1}{n} \mathbf{1}^T X_2",
        r"c := \|X_2 - m \mathbf{1}\|^2",
        r"\rho := 1 - \frac{X_2^T M_1 X_2}{c}",
    ],
    title="The variance inflation factor",
)
def variance_inflation_factor(calc: Calc) -> None:
    r"""If $X_1$ holds the intercept, $\rho$ is the $R^2$ of the predictor $X_2$ on the others.

    Collinearity multiplies by $1/(1 - \rho)$ the variance that its slope would have alone.
    """
    calc.eq(r"\frac{\sigma^2}{X_2^T M_1 X_2}", by=variance_of_block)
    calc.eq(r"\frac{1}{1 - \rho} \cdot \frac{\sigma^2}{c}", by=r"definition of $\rho$")


@theorem(
    r"\operatorname{Var}(\hat\beta_1) \succeq \sigma^2 (X_1^T X_1)^{-1}",
    model="partitioned",
    given=["B := (X_1^T X_1)^{-1} X_1^T X_2"],
    title="Further columns raise the variance",
)
def variance_increases_with_columns(calc: Calc) -> None:
    """This is the price of guarding against the bias of omitted variables."""
    calc.eq(r"\operatorname{Var}((X_1^T X_1)^{-1} X_1^T y - B \hat\beta_2)", by=normal_equations)
    calc.eq(r"\sigma^2 (X_1^T X_1)^{-1} + B \operatorname{Var}(\hat\beta_2) B^T", by="the two are uncorrelated")
    calc.succeq(r"\sigma^2 (X_1^T X_1)^{-1}", by=gram_semidefinite)
