"""The hat matrix

The fit is the orthogonal projection of $y$ on the columns of $X$, and $H$ is the matrix that projects.
"""

from derivations.library import Calc, theorem
from derivations.library.topics.least_squares import REPARAMETRISED, normal_equations, ols_reparametrisation
from derivations.library.topics.matrices import trace_cyclic


@theorem(r"\hat y = Hy", title="Fitted values")
def fitted_values(calc: Calc) -> None:
    """The matrix $H$ puts the hat on $y$: each fitted value is a fixed combination of the responses."""
    calc.eq(r"X \hat\beta", by=r"definition of $\hat y$")
    calc.eq("X (X^T X)^{-1} X^T y", by=r"definition of $\hat\beta$")
    calc.eq("Hy", by="definition of $H$")


@theorem("H^T = H", title="The hat matrix is symmetric")
def hat_symmetric(calc: Calc) -> None:
    """Observation $i$ pulls on fitted value $j$ exactly as hard as $j$ pulls on $i$."""
    calc.eq("(X (X^T X)^{-1} X^T)^T", by="definition of $H$")
    calc.eq("X ((X^T X)^{-1})^T X^T", by="transpose of a product")
    calc.eq("X (X^T X)^{-1} X^T", by="$X^T X$ is symmetric")
    calc.eq("H", by="definition of $H$")


@theorem("HX = X", title="The hat matrix fixes the predictors")
def hat_fixes_design(calc: Calc) -> None:
    """A response that is exactly linear in the predictors is fitted without error."""
    calc.eq("X (X^T X)^{-1} X^T X", by="definition of $H$")
    calc.eq("X", by="cancel the inverse")


@theorem("H^2 = H", title="The hat matrix is idempotent")
def hat_idempotent(calc: Calc) -> None:
    """Fitting the fitted values changes nothing. With symmetry, this makes $H$ an orthogonal projection."""
    calc.eq("H X (X^T X)^{-1} X^T", by="definition of $H$")
    calc.eq("X (X^T X)^{-1} X^T", by=hat_fixes_design)
    calc.eq("H", by="definition of $H$")


@theorem(r"\operatorname{tr}(H) = p", title="The trace of the hat matrix")
def trace_of_hat(calc: Calc) -> None:
    """The fit uses up one degree of freedom for each coefficient."""
    calc.eq(r"\operatorname{tr}(X (X^T X)^{-1} X^T)", by="definition of $H$")
    calc.eq(r"\operatorname{tr}((X^T X)^{-1} X^T X)", by=trace_cyclic)
    calc.eq(r"\operatorname{tr}(I_p)", by="cancel the inverse")
    calc.eq("p", by="add the diagonal entries")


@theorem(r"\operatorname{rank}(H) = p", title="The rank of the hat matrix")
def rank_of_hat(calc: Calc) -> None:
    """The fit lies in a space with one dimension for each coefficient."""
    calc.eq(r"\operatorname{tr}(H)", by=("a projection", hat_idempotent))
    calc.eq("p", by=trace_of_hat)


@theorem(r"\operatorname{rank}(I - H) = n - p", title="Residual degrees of freedom")
def residual_degrees_of_freedom(calc: Calc) -> None:
    """The $n$ residuals obey $p$ linear constraints."""
    calc.eq(r"\operatorname{tr}(I - H)", by=("a projection", hat_idempotent))
    calc.eq(r"n - \operatorname{tr}(H)", by="linearity")
    calc.eq("n - p", by=trace_of_hat)


@theorem(r"\hat e = (I - H) y", title="Residuals")
def residuals(calc: Calc) -> None:
    """The residuals are the part of the response that is orthogonal to the predictors."""
    calc.eq(r"y - \hat y", by=r"definition of $\hat e$")
    calc.eq("y - Hy", by=fitted_values)
    calc.eq("(I - H) y", by="factor")


@theorem(r"\hat e = (I - H) \varepsilon", title="Residuals and errors")
def residuals_of_errors(calc: Calc) -> None:
    r"""The residuals do not depend on $\beta$, but they are only a projection of the errors."""
    calc.eq(r"(I - H)(X\beta + \varepsilon)", by=residuals)
    calc.eq(r"(X - HX)\beta + (I - H)\varepsilon", by="expand")
    calc.eq(r"(I - H)\varepsilon", by=hat_fixes_design)


@theorem(r"\hat y^T \hat e = 0", title="Residuals are orthogonal to the fit")
def fitted_orthogonal_to_residuals(calc: Calc) -> None:
    """A plot of residuals against fitted values has no linear trend, so any pattern in it is a fault of the model."""
    calc.eq(r"\hat\beta^T X^T \hat e", by=r"definition of $\hat y$")
    calc.eq("0", by=normal_equations)


@theorem(r"H \mathbf{1} = \mathbf{1}", model="intercept", title="The hat matrix fixes a constant")
def hat_fixes_ones(calc: Calc) -> None:
    """With an intercept, each row of $H$ sums to 1, so a fitted value is a weighted mean of the responses."""
    calc.have("HX = X", by=hat_fixes_design)
    calc.hence(by=r"$\mathbf{1}$ is a column of $X$")
    calc.needs("an intercept", model="linear")


@theorem(r"\sum_{i=1}^n \hat e_i = 0", model="intercept", title="Residuals sum to zero")
def residuals_sum_to_zero(calc: Calc) -> None:
    """This is the normal equation of the intercept. It is true of the residuals, and not of the errors."""
    calc.eq(r"\mathbf{1}^T \hat e", by="a sum as a product")
    calc.eq(r"(H \mathbf{1})^T \hat e", by=(r"$\mathbf{1}$ is a column of $X$", hat_fixes_design))
    calc.eq("0", by=normal_equations)
    calc.needs("an intercept", model="linear")


@theorem(r"\sum_{i=1}^n \hat y_i = n \bar y", model="intercept", title="The fit has the mean of the response")
def sum_of_fitted(calc: Calc) -> None:
    """So the explained sum of squares measures the spread of the fitted values about their own mean."""
    calc.eq(r"\sum_{i=1}^n y_i - \sum_{i=1}^n \hat e_i", by=r"definition of $\hat e$")
    calc.eq(r"n \bar y", by=residuals_sum_to_zero)


@theorem("Z (Z^T Z)^{-1} Z^T y = Hy", given=REPARAMETRISED, title="Recoding leaves the fit unchanged")
def fit_invariant_of_reparametrisation(calc: Calc) -> None:
    """The fit depends only on the span of the columns, not on the baseline of a factor or the basis of a polynomial."""
    calc.eq(r"Z A^{-1} \hat\beta", by=ols_reparametrisation)
    calc.eq(r"X \hat\beta", by="definition of $Z$")
    calc.eq("Hy", by=fitted_values)
