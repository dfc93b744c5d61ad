r"""Ridge regression

A penalty $\lambda \|b\|^2$ shrinks the estimate towards 0, and trades bias for variance.
"""

from derivations.library import Calc, theorem
from derivations.library.topics.least_squares import CANDIDATE, gradient_of_squares
from derivations.library.topics.matrices import push_through, sherman_morrison
from derivations.library.topics.moments import variance_of_ols
from derivations.library.topics.random_vectors import mean_of_quadratic_form, variance_of_affine

INVERSE = r"K := (X^T X + \lambda I)^{-1}"


@theorem(
    r"\arg\min_b (\|y - Xb\|^2 + \lambda \|b\|^2) = (X^T X + \lambda I)^{-1} X^T y",
    model="ridge",
    given=[CANDIDATE],
    title="The ridge estimate",
)
def ridge_closed_form(calc: Calc) -> None:
    r"""The penalty adds $\lambda$ to every eigenvalue of $X^T X$, which steadies its inverse."""
    calc.start(r"\nabla_b (\|y - Xb\|^2 + \lambda \|b\|^2)")
    calc.eq(r"-2 X^T (y - Xb) + 2 \lambda b", by=gradient_of_squares)
    calc.eq(r"2 (X^T X + \lambda I)(b - \hat\beta_\lambda)", by="factor, to find its zero")
    calc.start(r"\nabla_b^2 (\|y - Xb\|^2 + \lambda \|b\|^2)")
    calc.eq(r"2 (X^T X + \lambda I)", by="differentiate again")
    calc.succ("0", by=r"$\lambda > 0$")
    calc.hence(by="strict convexity")


@theorem(
    r"X^T (y - X\hat\beta_\lambda) = \lambda \hat\beta_\lambda", model="ridge", title="The normal equations of ridge"
)
def ridge_normal_equations(calc: Calc) -> None:
    """The residuals keep some correlation with each predictor, in proportion to its coefficient."""
    calc.eq(r"(X^T X + \lambda I) \hat\beta_\lambda - X^T X \hat\beta_\lambda", by=r"definition of $\hat\beta_\lambda$")
    calc.eq(r"\lambda \hat\beta_\lambda", by="simplify")


@theorem(r"\hat\beta_\lambda = X^T (X X^T + \lambda I_n)^{-1} y", model="ridge", title="The dual form of ridge")
def ridge_dual_form(calc: Calc) -> None:
    """The estimate needs only the inner products of the rows, which is the start of kernel methods."""
    calc.eq(r"(X^T X + \lambda I)^{-1} X^T y", by="definition")
    calc.eq(r"X^T (X X^T + \lambda I_n)^{-1} y", by=push_through)


@theorem(
    r"\hat\beta_\lambda = \frac{\hat\beta}{1 + \lambda}",
    model="ridge",
    given=["X^T X = I"],
    title="Ridge with orthonormal columns",
)
def ridge_of_orthonormal(calc: Calc) -> None:
    """Every coefficient shrinks by the same factor, and none reaches 0."""
    calc.eq(r"(I + \lambda I)^{-1} X^T y", by="$X^T X = I$")
    calc.eq(r"\frac{\hat\beta}{1 + \lambda}", by=r"$\hat\beta = X^T y$")
    calc.needs("orthonormal columns", given=[])


@theorem(r"E[\hat\beta_\lambda] - \beta = -\lambda K \beta", model="ridge", given=[INVERSE], title="The bias of ridge")
def bias_of_ridge(calc: Calc) -> None:
    """The bias is greatest in the directions in which the predictors vary least."""
    calc.eq(r"K X^T X \beta - \beta", by=r"$E[y] = X\beta$")
    calc.eq(r"K (X^T X - (X^T X + \lambda I)) \beta", by="factor out $K$")
    calc.eq(r"-\lambda K \beta", by="simplify")


@theorem(
    r"\operatorname{Var}(\hat\beta_\lambda) = \sigma^2 K X^T X K",
    model="ridge",
    given=[INVERSE],
    title="The variance of ridge",
)
def variance_of_ridge(calc: Calc) -> None:
    """It stays bounded however collinear the predictors are."""
    calc.eq(r"\operatorname{Var}(K X^T y)", by="definition")
    calc.eq(r"K X^T \operatorname{Var}(y) X K", by=variance_of_affine)
    calc.eq(r"\sigma^2 K X^T X K", by=r"$\operatorname{Var}(y) = \sigma^2 I$")


@theorem(
    r"\operatorname{Var}(\hat\beta) \succ \operatorname{Var}(\hat\beta_\lambda)",
    model="ridge",
    given=[INVERSE],
    title="Ridge varies less than least squares",
)
def ridge_variance_below_ols(calc: Calc) -> None:
    """Every combination of the coefficients has a smaller variance. Gauss–Markov allows this, since ridge is biased."""
    calc.eq(r"\sigma^2 K (X^T X + \lambda I)(X^T X)^{-1}(X^T X + \lambda I) K", by=variance_of_ols)
    calc.eq(r"\sigma^2 K X^T X K + \sigma^2 K (2 \lambda I + \lambda^2 (X^T X)^{-1}) K", by="expand")
    calc.succ(r"\sigma^2 K X^T X K", by=r"$\lambda > 0$")
    calc.eq(r"\operatorname{Var}(\hat\beta_\lambda)", by=variance_of_ridge)


@theorem(
    r"E[\|\hat\beta_\lambda - \beta\|^2] = \sigma^2 \operatorname{tr}(K X^T X K) + \lambda^2 \|K \beta\|^2",
    model="ridge",
    given=[INVERSE],
    title="The mean squared error of ridge",
)
def mean_squared_error_of_ridge(calc: Calc) -> None:
    r"""The variance falls like $\lambda$ and the squared bias grows like $\lambda^2$: a small penalty always helps."""
    calc.eq(
        r"\operatorname{tr}(\operatorname{Var}(\hat\beta_\lambda)) + \|E[\hat\beta_\lambda] - \beta\|^2",
        by=mean_of_quadratic_form,
    )
    calc.eq(r"\sigma^2 \operatorname{tr}(K X^T X K) + \lambda^2 \|K \beta\|^2", by=(variance_of_ridge, bias_of_ridge))


@theorem(r"\|\hat\beta_\lambda\|^2 \le \|\hat\beta\|^2", model="ridge", title="Ridge shrinks")
def ridge_shrinks(calc: Calc) -> None:
    """The vector of coefficients gets shorter, although a single one may grow."""
    calc.le(r"\|\hat\beta_\lambda + \lambda (X^T X)^{-1} \hat\beta_\lambda\|^2", by=r"$(X^T X)^{-1} \succ 0$")
    calc.eq(r"\|\hat\beta\|^2", by=ridge_normal_equations)


@theorem(
    r"y_i - x_i^T b = \frac{y_i - x_i^T \hat\beta_\lambda}{1 - x_i^T K x_i}",
    model="ridge",
    given=[INVERSE, r"b := (X^T X - x_i x_i^T + \lambda I)^{-1} (X^T y - x_i y_i)"],
    title="Leaving a row out of ridge",
)
def ridge_deleted_residual(calc: Calc) -> None:
    """With $b$ the ridge fit to the other rows, the shortcut of least squares holds still, and makes tuning cheap."""
    calc.have(r"b = \hat\beta_\lambda - K x_i (y_i - x_i^T b)", by=sherman_morrison)
    calc.have(r"y_i - x_i^T b = y_i - x_i^T \hat\beta_\lambda + x_i^T K x_i (y_i - x_i^T b)", by="predict row $i$")
    calc.hence(by="solve")
