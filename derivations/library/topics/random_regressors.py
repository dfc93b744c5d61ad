"""Random regressors

When the regressors are drawn and not set, a regression describes a conditional mean, or the best line through it.
"""

from derivations.library import Calc, theorem

PAIR = [r"y \in \mathbb{R}", r"x \in \mathbb{R}^k", r"x, y \text{ are random}"]
CONDITIONAL_MEAN = [*PAIR, r"m := E[y \mid x]"]
PROJECTION = [*PAIR, "Q := E[x x^T]", r"Q \succ 0", r"\beta := Q^{-1} E[x y]"]
CANDIDATE = r"b \in \mathbb{R}^k"
SCALARS = [r"x, z, u, \alpha, \beta \in \mathbb{R}", r"x, z, u \text{ are random}", r"y := \alpha + \beta x + u"]


@theorem("E[x (y - m)] = 0", model="none", given=CONDITIONAL_MEAN, title="The error of the conditional mean")
def conditional_error_orthogonal(calc: Calc) -> None:
    """What the conditional mean leaves over is uncorrelated with $x$, and in the same way with any function of it."""
    calc.eq(r"E[E[x (y - m) \mid x]]", by="the tower rule")
    calc.eq(r"E[x (E[y \mid x] - m)]", by="take out what is known")
    calc.eq("0", by="definition of $m$")


@theorem(
    r"\operatorname{Var}(y) = E[\operatorname{Var}(y \mid x)] + \operatorname{Var}(m)",
    model="none",
    given=CONDITIONAL_MEAN,
    title="The law of total variance",
)
def total_variance(calc: Calc) -> None:
    """The variance splits into what $x$ leaves open and what it explains."""
    calc.eq("E[y^2] - E[y]^2", by="definition of the variance")
    calc.eq(r"E[E[y^2 \mid x]] - E[m]^2", by="the tower rule")
    calc.eq(r"E[\operatorname{Var}(y \mid x) + m^2] - E[m]^2", by="definition of the conditional variance")
    calc.eq(r"E[\operatorname{Var}(y \mid x)] + \operatorname{Var}(m)", by="linearity")


@theorem(
    "E[(y - x^T b)^2] = E[(y - m)^2] + E[(m - x^T b)^2]",
    model="none",
    given=[*CONDITIONAL_MEAN, CANDIDATE],
    title="The conditional mean predicts best",
)
def prediction_error_split(calc: Calc) -> None:
    """No line predicts better than $m$, and the best line for $y$ is also the best line for $m$."""
    calc.eq("E[(y - m)^2] + 2 E[(y - m)(m - x^T b)] + E[(m - x^T b)^2]", by="add and subtract $m$")
    calc.eq("E[(y - m)^2] + E[(m - x^T b)^2]", by=conditional_error_orthogonal)


@theorem(
    r"\arg\min_b E[(y - x^T b)^2] = \beta",
    model="none",
    given=[*PROJECTION, CANDIDATE],
    title="The population projection",
)
def population_projection(calc: Calc) -> None:
    """This is what least squares estimates, whether or not the conditional mean is a line."""
    calc.eq(r"\arg\min_b (E[y^2] - 2 b^T E[x y] + b^T Q b)", by="expand")
    calc.eq(r"\beta", by="set the gradient to zero")


@theorem(
    r"E[x x^T]^{-1} E[x y] = \beta + E[x x^T]^{-1} E[x w^T] \gamma",
    model="none",
    given=[
        r"x, \beta \in \mathbb{R}^k",
        r"w, \gamma \in \mathbb{R}^q",
        r"u \in \mathbb{R}",
        r"x, w, u \text{ are random}",
        r"y := x^T \beta + w^T \gamma + u",
        "E[x u] = 0",
    ],
    title="Omitted variables in the population",
)
def omitted_variables_of_population(calc: Calc) -> None:
    """The short regression gains the effect of what is left out, times its regression on what is kept."""
    calc.eq(r"E[x x^T]^{-1} (E[x x^T] \beta + E[x w^T] \gamma + E[x u])", by="definition of $y$")
    calc.eq(r"\beta + E[x x^T]^{-1} E[x w^T] \gamma", by="$E[x u] = 0$")


@theorem(
    r"\frac{\operatorname{Cov}(z, y)}{\operatorname{Cov}(z, x)} = \beta",
    model="none",
    given=[*SCALARS, r"\operatorname{Cov}(z, u) = 0"],
    title="An instrument identifies the slope",
)
def instrument_identifies(calc: Calc) -> None:
    """It needs to move $x$, and to be uncorrelated with the error; $x$ itself need not be."""
    calc.eq(
        r"\frac{\beta \operatorname{Cov}(z, x) + \operatorname{Cov}(z, u)}{\operatorname{Cov}(z, x)}",
        by="definition of $y$",
    )
    calc.eq(r"\beta", by=r"$\operatorname{Cov}(z, u) = 0$")
    calc.needs("a valid instrument", given=SCALARS)


@theorem(r"E[\hat\beta] = \beta", model="random", title="Least squares is unbiased in a random design")
def ols_unbiased_of_random_design(calc: Calc) -> None:
    """The errors must have mean 0 given all the regressors. To be uncorrelated with them is not enough."""
    calc.eq(r"\beta + E[(X^T X)^{-1} X^T \varepsilon]", by="substitute the model")
    calc.eq(r"\beta + E[(X^T X)^{-1} X^T E[\varepsilon \mid X]]", by="the tower rule")
    calc.eq(r"\beta", by=r"$E[\varepsilon \mid X] = 0$")
    calc.needs("errors of conditional mean 0", model="sampled")


@theorem(
    r"\operatorname{Var}(\hat\beta) = \sigma^2 E[(X^T X)^{-1}]",
    model="random",
    title="The variance in a random design",
)
def ols_variance_of_random_design(calc: Calc) -> None:
    """It is the average of the variance for a fixed design."""
    calc.eq(
        r"E[\operatorname{Var}(\hat\beta \mid X)] + \operatorname{Var}(E[\hat\beta \mid X])",
        by=total_variance,
    )
    calc.eq(r"E[\operatorname{Var}(\hat\beta \mid X)]", by=r"$E[\hat\beta \mid X] = \beta$")
    calc.eq(r"E[(X^T X)^{-1} X^T \operatorname{Var}(\varepsilon \mid X) X (X^T X)^{-1}]", by="take out what is known")
    calc.eq(r"\sigma^2 E[(X^T X)^{-1}]", by="the model")
