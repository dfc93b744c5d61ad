"""Overfitting, cross-validation and the bootstrap

A fit looks better on its own data than on new data. These results say by how much, and what resampling estimates.
"""

from derivations.library import Calc, theorem
from derivations.library.topics.diagnostics import DETERMINED, deleted_residual
from derivations.library.topics.hat_matrix import trace_of_hat
from derivations.library.topics.moments import mean_of_sse, variance_of_fitted
from derivations.library.topics.random_vectors import mean_of_affine, mean_of_quadratic_form, variance_of_affine

FRESH = r"z \sim N(X\beta, \sigma^2 I_n)"
DRAW = [
    r"r \in \mathbb{R}^n",
    r"\bar r := \frac{1}{n} \mathbf{1}^T r",
    r"w \sim \left(\frac{1}{n} \mathbf{1}_n, \frac{1}{n} I_n - \frac{1}{n^2} \mathbf{1}_n \mathbf{1}_n^T\right)",
]
BOOTSTRAP = [
    r"X \in \mathbb{R}^{n \times p}",
    r"\operatorname{rank}(X) = p",
    r"y \in \mathbb{R}^n",
    r"\hat\beta := (X^T X)^{-1} X^T y",
    r"SSE := \|y - X\hat\beta\|^2",
    r"u \sim \left(0, \frac{SSE}{n} I_n\right)",
    r"\tilde\beta := (X^T X)^{-1} X^T (X\hat\beta + u)",
]


@theorem(r"\sum_{i=1}^n \operatorname{Cov}(\hat y_i, y_i) = p \sigma^2", title="Degrees of freedom as covariance")
def covariance_of_fit_with_response(calc: Calc) -> None:
    """A fit follows its own data the more closely the more coefficients it has."""
    calc.eq(r"\operatorname{tr}(\operatorname{Cov}(Hy, y))", by="add the diagonal entries")
    calc.eq(r"\sigma^2 \operatorname{tr}(H)", by=r"$\operatorname{Var}(y) = \sigma^2 I$")
    calc.eq(r"p \sigma^2", by=trace_of_hat)


@theorem(r"E[\|z - \hat y\|^2] = (n + p) \sigma^2", given=[FRESH], title="The error on new responses")
def expected_test_error(calc: Calc) -> None:
    """On fresh responses $z$ at the same rows, each coefficient adds the error that it took away in training."""
    calc.eq(r"\operatorname{tr}(\operatorname{Var}(z - \hat y))", by=mean_of_quadratic_form)
    calc.eq(r"\operatorname{tr}(\sigma^2 I + \sigma^2 H)", by=("independence", variance_of_fitted))
    calc.eq(r"(n + p) \sigma^2", by=trace_of_hat)


@theorem(r"E[\|z - \hat y\|^2] - E[SSE] = 2 p \sigma^2", given=[FRESH], title="The optimism of the training error")
def optimism_of_training_error(calc: Calc) -> None:
    """This is the penalty in Mallows's $C_p$, and the $2p$ of the AIC."""
    calc.eq(r"(n + p) \sigma^2 - E[SSE]", by=expected_test_error)
    calc.eq(r"(n + p) \sigma^2 - (n - p) \sigma^2", by=mean_of_sse)
    calc.eq(r"2 p \sigma^2", by="simplify")


@theorem(
    r"\frac{1}{n} \sum_{i=1}^n (y_i - x_i^T \hat\beta_{(i)})^2"
    r" = \frac{1}{n} \sum_{i=1}^n \left(\frac{\hat e_i}{1 - h_i}\right)^2",
    given=DETERMINED,
    title="The leave-one-out shortcut",
)
def loocv_shortcut(calc: Calc) -> None:
    """Leave-one-out cross-validation needs one fit, not $n$."""
    calc.have(r"y_i - x_i^T \hat\beta_{(i)} = \frac{\hat e_i}{1 - h_i}", by=deleted_residual)
    calc.hence(by="square, and average over the rows")


@theorem(r"E[r^T w] = \bar r", model="none", given=DRAW, title="The mean of a resampled residual")
def mean_of_resampled(calc: Calc) -> None:
    """If $w$ marks one row drawn at random, it has the moments given, and $r^T w$ is a draw from the residuals $r$.

    Its mean is 0 only if they are centred.
    """
    calc.eq(r"r^T \left(\frac{1}{n} \mathbf{1}\right)", by=mean_of_affine)
    calc.eq(r"\bar r", by="definition")


@theorem(
    r"\operatorname{Var}(r^T w) = \frac{1}{n} \sum_{i=1}^n (r_i - \bar r)^2",
    model="none",
    given=DRAW,
    title="The variance of a resampled residual",
)
def variance_of_resampled(calc: Calc) -> None:
    """A draw from centred residuals has variance $SSE/n$, a little less than the unbiased estimate."""
    calc.eq(r"\frac{1}{n} r^T r - \frac{1}{n^2} r^T \mathbf{1} \mathbf{1}^T r", by=variance_of_affine)
    calc.eq(r"\frac{1}{n} \sum_{i=1}^n r_i^2 - \bar r^2", by=r"definition of $\bar r$")
    calc.eq(r"\frac{1}{n} \sum_{i=1}^n (r_i - \bar r)^2", by="complete the square")


@theorem(r"E[\tilde\beta] = \hat\beta", model="none", given=BOOTSTRAP, title="The mean of the residual bootstrap")
def mean_of_residual_bootstrap(calc: Calc) -> None:
    r"""The data are held fixed, and $u$ stands for $n$ independent draws from the centred residuals, by its moments.

    The refitted coefficients $\tilde\beta$ are centred on the estimate, as the estimate is on the truth.
    """
    calc.eq(r"\hat\beta + (X^T X)^{-1} X^T E[u]", by=mean_of_affine)
    calc.eq(r"\hat\beta", by=mean_of_resampled)


@theorem(
    r"\operatorname{Var}(\tilde\beta) = \frac{SSE}{n} (X^T X)^{-1}",
    model="none",
    given=BOOTSTRAP,
    title="The variance of the residual bootstrap",
)
def variance_of_residual_bootstrap(calc: Calc) -> None:
    """With endless draws, resampling residuals gives back the usual covariance, times $(n - p)/n$."""
    calc.eq(r"(X^T X)^{-1} X^T \operatorname{Var}(u) X (X^T X)^{-1}", by=variance_of_affine)
    calc.eq(r"\frac{SSE}{n} (X^T X)^{-1} X^T X (X^T X)^{-1}", by=variance_of_resampled)
    calc.eq(r"\frac{SSE}{n} (X^T X)^{-1}", by="cancel the inverse")
