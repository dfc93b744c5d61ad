r"""Generalised linear models

For binary responses and counts the likelihood has no closed maximum. The estimate is where the score is 0,
and concavity makes that point, if there is one, the only maximum.
"""

from derivations.library import Calc, theorem
from derivations.library.topics.matrices import gram_semidefinite
from derivations.library.topics.random_vectors import variance_of_affine

POISSON = [
    r"X \in \mathbb{R}^{n \times p}",
    r"y \in \mathbb{R}^n",
    r"\beta \in \mathbb{R}^p",
    r"\eta := X\beta",
    r"\mu_i := \exp(\eta_i)",
    r"\ell := \sum_{i=1}^n (y_i \eta_i - \mu_i)",
]


@theorem(r"\log\left(\frac{\pi_i}{1 - \pi_i}\right) = x_i^T \beta", model="logistic", title="The log-odds are linear")
def logistic_log_odds(calc: Calc) -> None:
    r"""A unit more of predictor $j$ multiplies the odds by $\exp(\beta_j)$."""
    calc.eq(r"\log\left(\frac{1}{\exp(-x_i^T \beta)}\right)", by=r"definition of $\pi_i$")
    calc.eq(r"x_i^T \beta", by="logarithm of an exponential")


@theorem(
    r"\ell = \sum_{i=1}^n (y_i x_i^T \beta - \log(1 + \exp(x_i^T \beta)))",
    model="logistic",
    title="The logistic log-likelihood",
)
def logistic_log_likelihood(calc: Calc) -> None:
    """The responses enter only through $X^T y$."""
    calc.eq(r"\sum_{i=1}^n (y_i \log(\pi_i) + (1 - y_i) \log(1 - \pi_i))", by="definition")
    calc.eq(
        r"\sum_{i=1}^n \left(y_i \log\left(\frac{\pi_i}{1 - \pi_i}\right) + \log(1 - \pi_i)\right)", by="collect $y_i$"
    )
    calc.eq(r"\sum_{i=1}^n (y_i x_i^T \beta - \log(1 + \exp(x_i^T \beta)))", by=logistic_log_odds)


@theorem(r"\nabla_\beta \ell = X^T (y - \pi)", model="logistic", title="The logistic score")
def logistic_score(calc: Calc) -> None:
    """At the maximum the residuals are orthogonal to the predictors, just as in least squares."""
    calc.eq(r"\nabla_\beta \sum_{i=1}^n (y_i x_i^T \beta - \log(1 + \exp(x_i^T \beta)))", by=logistic_log_likelihood)
    calc.eq(r"\sum_{i=1}^n \left(y_i - \frac{\exp(x_i^T \beta)}{1 + \exp(x_i^T \beta)}\right) x_i", by="chain rule")
    calc.eq(r"\sum_{i=1}^n (y_i - \pi_i) x_i", by=r"definition of $\pi_i$")
    calc.eq(r"X^T (y - \pi)", by="a sum as a product")


@theorem(r"\nabla_\beta^2 \ell = -X^T W X", model="logistic", title="The logistic Hessian")
def logistic_hessian(calc: Calc) -> None:
    """The inverse of $X^T W X$ at the estimate gives the standard errors."""
    calc.have(r"\nabla_\beta \pi_i = \pi_i (1 - \pi_i) x_i", by="chain rule")
    calc.start(r"\nabla_\beta^2 \ell").eq(r"-\sum_{i=1}^n \pi_i (1 - \pi_i) x_i x_i^T", by=logistic_score)
    calc.eq("-X^T W X", by="definition of $W$")


@theorem(r"\nabla_\beta^2 \ell \prec 0", model="logistic", title="The logistic log-likelihood is concave")
def logistic_concave(calc: Calc) -> None:
    """There is at most one maximum. There is none if a hyperplane separates the two classes."""
    calc.eq("-X^T W X", by=logistic_hessian)
    calc.prec("0", by=("positive weights and full rank", gram_semidefinite))


@theorem(r"\operatorname{Var}(X^T (y - \pi)) = X^T W X", model="logistic", title="The logistic information")
def logistic_information(calc: Calc) -> None:
    """The variance of the score is the curvature of the log-likelihood."""
    calc.eq(r"X^T \operatorname{Var}(y) X", by=variance_of_affine)
    calc.eq("X^T W X", by="independent Bernoulli responses")


@theorem(
    r"\beta + (X^T W X)^{-1} X^T (y - \pi) = (X^T W X)^{-1} X^T W z",
    model="logistic",
    given=[r"z := X\beta + W^{-1} (y - \pi)"],
    title="Newton's method is reweighted least squares",
)
def newton_step_as_wls(calc: Calc) -> None:
    """Each step of Newton's method is a weighted regression of the working response $z$."""
    calc.eq(r"(X^T W X)^{-1} (X^T W X \beta + X^T (y - \pi))", by="factor out the inverse")
    calc.eq(r"(X^T W X)^{-1} X^T W (X\beta + W^{-1} (y - \pi))", by="factor out $X^T W$")
    calc.eq("(X^T W X)^{-1} X^T W z", by="definition of $z$")


@theorem(r"\nabla_\beta \ell = X^T (y - \mu)", model="none", given=POISSON, title="The Poisson score")
def poisson_score(calc: Calc) -> None:
    r"""Here $\ell$ is the log-likelihood of counts with means $\mu_i$, less a constant.

    With an intercept, the fitted counts add up to the observed ones.
    """
    calc.eq(r"\sum_{i=1}^n (y_i - \exp(\eta_i)) \nabla_\beta \eta_i", by="chain rule")
    calc.eq(r"X^T (y - \mu)", by="a sum as a product")


@theorem(
    r"\nabla_\beta^2 \ell = -X^T \operatorname{diag}(\mu) X", model="none", given=POISSON, title="The Poisson Hessian"
)
def poisson_hessian(calc: Calc) -> None:
    """The means are positive, so this log-likelihood too is concave."""
    calc.eq(r"-\sum_{i=1}^n \mu_i (\nabla_\beta \eta_i)(\nabla_\beta \eta_i)^T", by=poisson_score)
    calc.eq(r"-X^T \operatorname{diag}(\mu) X", by="a sum as a product")
