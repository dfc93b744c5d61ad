r"""Least squares

The estimate $\hat\beta$ makes the sum of squared errors least. Nothing here depends on the law of the errors.
"""

from derivations.library import Calc, theorem
from derivations.library.topics.matrices import gram_semidefinite

CANDIDATE = r"b \in \mathbb{R}^p"
REPARAMETRISED = [r"A \in \mathbb{R}^{p \times p}", r"\operatorname{rank}(A) = p", "Z := XA"]


@theorem(r"\nabla_b \|y - Xb\|^2 = -2 X^T (y - Xb)", given=[CANDIDATE], title="The gradient of the sum of squares")
def gradient_of_squares(calc: Calc) -> None:
    """The gradient vanishes exactly where the errors are orthogonal to every column of $X$."""
    calc.eq(r"\nabla_b (y^T y - 2 b^T X^T y + b^T X^T X b)", by="expand")
    calc.eq("-2 X^T y + 2 X^T X b", by="differentiate each term")
    calc.eq("-2 X^T (y - Xb)", by="factor")


@theorem(r"\nabla_b^2 \|y - Xb\|^2 \succ 0", given=[CANDIDATE], title="The sum of squares is strictly convex")
def hessian_of_squares(calc: Calc) -> None:
    """With full rank there is only one stationary point, and it is the minimum."""
    calc.eq("2 X^T X", by=gradient_of_squares)
    calc.succ("0", by=("full rank", gram_semidefinite))


@theorem(r"X^T \hat e = 0", title="The normal equations")
def normal_equations(calc: Calc) -> None:
    """The residuals are orthogonal to every column of $X$: nothing linear in the predictors is left to explain."""
    calc.eq(r"X^T y - X^T X \hat\beta", by=r"definition of $\hat e$")
    calc.eq("X^T y - X^T X (X^T X)^{-1} X^T y", by=r"definition of $\hat\beta$")
    calc.eq("0", by="cancel the inverse")


@theorem(r"\|y - Xb\|^2 = SSE + \|X(\hat\beta - b)\|^2", given=[CANDIDATE], title="Completing the square")
def excess_sum_of_squares(calc: Calc) -> None:
    """Any other coefficients pay the squared distance between their fit and that of least squares."""
    calc.eq(r"\|\hat e + X(\hat\beta - b)\|^2", by=r"add and subtract $X\hat\beta$")
    calc.eq(r"SSE + 2 (\hat\beta - b)^T X^T \hat e + \|X(\hat\beta - b)\|^2", by="expand")
    calc.eq(r"SSE + \|X(\hat\beta - b)\|^2", by=normal_equations)


@theorem(r"\arg\min_b \|y - Xb\|^2 = (X^T X)^{-1} X^T y", given=[CANDIDATE], title="The least-squares estimate")
def ols_closed_form(calc: Calc) -> None:
    r"""Solving for a zero gradient gives $\hat\beta$, and completing the square shows that it is the minimum."""
    calc.start(r"\nabla_b \|y - Xb\|^2")
    calc.eq("2 X^T X b - 2 X^T y", by=gradient_of_squares)
    calc.eq("2 X^T X (b - (X^T X)^{-1} X^T y)", by="factor, to find its zero")
    calc.start(r"\arg\min_b \|y - Xb\|^2")
    calc.eq(r"\arg\min_b (SSE + \|X(\hat\beta - b)\|^2)", by=excess_sum_of_squares)
    calc.eq(r"\hat\beta", by="$X$ has full rank")
    calc.eq("(X^T X)^{-1} X^T y", by=r"definition of $\hat\beta$")


@theorem(r"\hat\beta - \beta = (X^T X)^{-1} X^T \varepsilon", title="The error of the estimate")
def ols_error(calc: Calc) -> None:
    """The estimate misses by a fixed linear map of the errors, and all of its sampling theory follows."""
    calc.eq(r"(X^T X)^{-1} X^T (X\beta + \varepsilon) - \beta", by="the model")
    calc.eq(r"\beta + (X^T X)^{-1} X^T \varepsilon - \beta", by="cancel the inverse")
    calc.eq(r"(X^T X)^{-1} X^T \varepsilon", by="simplify")


@theorem(
    r"\hat\beta = R^{-1} Q^T y",
    given=[r"Q \in \mathbb{R}^{n \times p}", r"R \in \mathbb{R}^{p \times p}", "Q^T Q = I", "X = QR"],
    title="Least squares by QR",
)
def ols_by_qr(calc: Calc) -> None:
    """This is how the estimate is computed, since forming $X^T X$ would square the condition number."""
    calc.eq("(R^T Q^T Q R)^{-1} R^T Q^T y", by="$X = QR$")
    calc.eq("(R^T R)^{-1} R^T Q^T y", by="$Q^T Q = I$")
    calc.eq("R^{-1} Q^T y", by="inverse of a product")


@theorem(r"(X^T X)^{-1} X^T (c y) = c \hat\beta", given=[r"c \in \mathbb{R}"], title="Rescaling the response")
def ols_scale_equivariance(calc: Calc) -> None:
    """A change in the units of the response changes the coefficients by the same factor."""
    calc.eq("c (X^T X)^{-1} X^T y", by="take out the scalar")
    calc.eq(r"c \hat\beta", by=r"definition of $\hat\beta$")


@theorem(r"(X^T X)^{-1} X^T (y + Xa) = \hat\beta + a", given=[r"a \in \mathbb{R}^p"], title="Shifting the response")
def ols_shift_equivariance(calc: Calc) -> None:
    """Adding a linear function of the predictors to the response moves the coefficients and leaves the residuals."""
    calc.eq(r"\hat\beta + (X^T X)^{-1} X^T X a", by="expand")
    calc.eq(r"\hat\beta + a", by="cancel the inverse")


@theorem(r"(Z^T Z)^{-1} Z^T y = A^{-1} \hat\beta", given=REPARAMETRISED, title="Recoding the predictors")
def ols_reparametrisation(calc: Calc) -> None:
    """Centring, rescaling or another coding of a factor changes the coefficients by the inverse map."""
    calc.eq("(A^T X^T X A)^{-1} A^T X^T y", by="definition of $Z$")
    calc.eq("A^{-1} (X^T X)^{-1} (A^T)^{-1} A^T X^T y", by="inverse of a product")
    calc.eq(r"A^{-1} \hat\beta", by="cancel the inverse")


@theorem(
    r"((QX)^T QX)^{-1} (QX)^T Q y = \hat\beta",
    given=[r"Q \in \mathbb{R}^{n \times n}", "Q^T Q = I"],
    title="Reordering the rows",
)
def ols_row_order(calc: Calc) -> None:
    """The estimate is unchanged by any rotation of the observations, and so by any permutation."""
    calc.eq("(X^T Q^T Q X)^{-1} X^T Q^T Q y", by="transpose of a product")
    calc.eq("(X^T X)^{-1} X^T y", by="$Q^T Q = I$")
    calc.eq(r"\hat\beta", by=r"definition of $\hat\beta$")
    calc.needs("orthogonality", given=[r"Q \in \mathbb{R}^{n \times n}"])
