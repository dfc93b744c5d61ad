"""Normal densities and Bayesian regression

A conditional law of a normal vector is a regression on what is known. With a normal prior, the posterior of the
coefficients is such a law, and its precision is that of the prior plus that of the data.
"""

from derivations.library import Calc, theorem
from derivations.library.topics.random_vectors import (
    covariance_of_linear,
    mean_of_quadratic_form,
    normal_of_affine,
    variance_of_affine,
)

BLOCKS = [
    r"\mu_1 \in \mathbb{R}^p",
    r"\mu_2 \in \mathbb{R}^q",
    r"A \in \mathbb{R}^{p \times p}",
    r"B \in \mathbb{R}^{p \times q}",
    r"C \in \mathbb{R}^{q \times q}",
    r"\Sigma := \begin{bmatrix} A & B \\ B^T & C \end{bmatrix}",
    r"\Sigma \succ 0",
    r"\begin{bmatrix} z_1 \\ z_2 \end{bmatrix} \sim N(\begin{bmatrix} \mu_1 \\ \mu_2 \end{bmatrix}, \Sigma)",
]
RIDGE_PRIOR = [
    r"X \in \mathbb{R}^{n \times p}",
    r"\sigma > 0",
    r"\tau > 0",
    r"\beta \sim N(0, \tau^2 I_p)",
    r"y \mid \beta \sim N(X\beta, \sigma^2 I_n)",
]


@theorem(
    r"z_1 \mid z_2 \sim N(\mu_1 + B C^{-1} (z_2 - \mu_2), A - B C^{-1} B^T)",
    model="none",
    given=BLOCKS,
    title="The conditional normal law",
)
def conditional_normal(calc: Calc) -> None:
    """The best predictor is linear, and the variance that remains does not depend on what was seen."""
    calc.have(r"\operatorname{Cov}(z_1 - B C^{-1} z_2, z_2) = 0", by=covariance_of_linear)
    calc.have(r"z_1 - B C^{-1} z_2 \perp z_2", by="they are jointly normal")
    calc.have(r"z_1 - B C^{-1} z_2 \sim N(\mu_1 - B C^{-1} \mu_2, A - B C^{-1} B^T)", by=normal_of_affine)
    calc.hence(by="add back $B C^{-1} z_2$, which is known")


@theorem(
    r"\log p(y) = -\frac{n}{2} \log(2 \pi \sigma^2) - \frac{\|y - X\beta\|^2}{2 \sigma^2}",
    title="The normal log-likelihood",
)
def normal_log_likelihood(calc: Calc) -> None:
    """The coefficients enter only through the sum of squares, so least squares maximises it."""
    calc.eq(
        r"-\frac{1}{2} (n \log(2 \pi) + \log\det(\sigma^2 I_n) + (y - X\beta)^T (\sigma^2 I_n)^{-1} (y - X\beta))",
        by="the normal density",
    )
    calc.eq(r"-\frac{n}{2} \log(2 \pi \sigma^2) - \frac{\|y - X\beta\|^2}{2 \sigma^2}", by=r"take out $\sigma^2$")


@theorem(
    r"\operatorname{Var}(\nabla_\beta \log p(y)) = \frac{1}{\sigma^2} X^T X",
    title="The information about the coefficients",
)
def information_of_coefficients(calc: Calc) -> None:
    """Its inverse is the variance of least squares, which therefore attains the Cramér–Rao bound."""
    calc.eq(r"\operatorname{Var}\left(\frac{1}{\sigma^2} X^T (y - X\beta)\right)", by=normal_log_likelihood)
    calc.eq(r"\frac{1}{\sigma^2} X^T X", by=variance_of_affine)


@theorem(r"\beta \mid y \sim N(m_n, S_n)", model="bayes", title="The posterior of the coefficients")
def posterior_of_coefficients(calc: Calc) -> None:
    """Precisions add, and the mean weights the prior and the data by their precisions."""
    calc.have(
        r"p(\beta \mid y) \propto \exp\left(-\frac{1}{2} (\beta - m_0)^T S_0^{-1} (\beta - m_0)"
        r" - \frac{\|y - X\beta\|^2}{2 \sigma^2}\right)",
        by="prior times likelihood",
    )
    calc.have(
        r"p(\beta \mid y) \propto \exp\left(-\frac{1}{2} (\beta - m_n)^T S_n^{-1} (\beta - m_n)\right)",
        by="complete the square",
    )
    calc.hence(by="this is the shape of a normal density")


@theorem(r"y \sim N(X m_0, \sigma^2 I + X S_0 X^T)", model="bayes", title="The marginal law of the response")
def marginal_of_response(calc: Calc) -> None:
    """Its density at the data is the evidence, by which priors and models are compared."""
    calc.have("E[y] = X m_0", by="iterated expectations")
    calc.have(r"\operatorname{Var}(y) = \sigma^2 I + X S_0 X^T", by="law of total variance")
    calc.hence(by="it is linear in normal vectors")


@theorem(
    r"y_0 \mid y \sim N(x_0^T m_n, \sigma^2 + x_0^T S_n x_0)",
    model="bayes",
    given=[r"x_0 \in \mathbb{R}^p", r"\varepsilon_0 \sim N(0, \sigma^2)", r"y_0 := x_0^T \beta + \varepsilon_0"],
    title="The posterior predictive law",
)
def posterior_predictive(calc: Calc) -> None:
    """The noise of a new response adds to what is still unknown about its mean."""
    calc.have(r"x_0^T \beta \mid y \sim N(x_0^T m_n, x_0^T S_n x_0)", by=posterior_of_coefficients)
    calc.hence(by=r"$\varepsilon_0$ is independent of the data")


@theorem(
    r"E[\beta \mid y] = \left(X^T X + \frac{\sigma^2}{\tau^2} I\right)^{-1} X^T y",
    model="none",
    given=RIDGE_PRIOR,
    title="Ridge is a posterior mean",
)
def ridge_as_posterior_mean(calc: Calc) -> None:
    """The penalty is the ratio of the variance of the noise to that of the prior."""
    calc.eq(
        r"\left(\frac{1}{\tau^2} I + \frac{1}{\sigma^2} X^T X\right)^{-1} \frac{1}{\sigma^2} X^T y",
        by=posterior_of_coefficients,
    )
    calc.eq(r"\left(X^T X + \frac{\sigma^2}{\tau^2} I\right)^{-1} X^T y", by=r"cancel $\sigma^2$")


@theorem(
    r"D_{\mathrm{KL}}(N(\mu, \Sigma) \,\|\, N(0, I))"
    r" = \frac{1}{2} (\operatorname{tr}(\Sigma) + \mu^T \mu - k - \log\det(\Sigma))",
    model="none",
    given=[r"\mu \in \mathbb{R}^k", r"\Sigma \in \mathbb{R}^{k \times k}", r"\Sigma \succ 0", r"z \sim N(\mu, \Sigma)"],
    title="The divergence from a standard normal",
)
def divergence_from_standard_normal(calc: Calc) -> None:
    """It is the penalty of a variational fit with a standard normal prior."""
    calc.eq(
        r"\frac{1}{2} (E[z^T z] - E[(z - \mu)^T \Sigma^{-1} (z - \mu)] - \log\det(\Sigma))",
        by="the mean of the difference of the log densities",
    )
    calc.eq(r"\frac{1}{2} (\operatorname{tr}(\Sigma) + \mu^T \mu - k - \log\det(\Sigma))", by=mean_of_quadratic_form)
