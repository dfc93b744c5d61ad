r"""Maximum likelihood and transformations

With normal errors, the log-likelihood of coefficients $b$ and a variance $v$ is
$-\frac{n}{2} \log(2 \pi v) - \|y - Xb\|^2 / (2v)$. A transformed response adds the logarithm of a Jacobian to it.
"""

from derivations.library import Calc, theorem
from derivations.library.topics.least_squares import CANDIDATE, ols_closed_form
from derivations.library.topics.moments import mean_of_sse

POWER = [r"u, \lambda \in \mathbb{R}", "u > 0"]


@theorem(
    r"\arg\max_b \left(-\frac{n}{2} \log(2 \pi v) - \frac{\|y - Xb\|^2}{2v}\right) = \hat\beta",
    given=[CANDIDATE, "v > 0"],
    title="Maximum likelihood for the coefficients",
)
def mle_of_coefficients(calc: Calc) -> None:
    """With normal errors, least squares is maximum likelihood, whatever the variance."""
    calc.eq(r"\arg\max_b \left(-\frac{\|y - Xb\|^2}{2v}\right)", by="drop the constant")
    calc.eq(r"\arg\min_b \|y - Xb\|^2", by="$v > 0$")
    calc.eq(r"\hat\beta", by=ols_closed_form)


@theorem(
    r"\arg\max_v \left(-\frac{n}{2} \log(2 \pi v) - \frac{SSE}{2v}\right) = \frac{SSE}{n}",
    given=["v > 0"],
    title="Maximum likelihood for the variance",
)
def mle_of_variance(calc: Calc) -> None:
    """The likeliest variance is the mean squared residual, with no allowance for the coefficients fitted."""
    calc.start(r"\frac{\partial}{\partial v} \left(-\frac{n}{2} \log(2 \pi v) - \frac{SSE}{2v}\right)")
    calc.eq(r"-\frac{n}{2v} + \frac{SSE}{2v^2}", by="differentiate")
    calc.eq(r"\frac{n}{2v^2} \left(\frac{SSE}{n} - v\right)", by="factor")
    calc.hence(by="it rises, then falls")


@theorem(
    r"E\left[\frac{SSE}{n}\right] - \sigma^2 = -\frac{p}{n} \sigma^2",
    title="The bias of the likeliest variance",
)
def bias_of_mle_of_variance(calc: Calc) -> None:
    """Maximum likelihood underestimates the variance, and badly so when $p$ is near $n$."""
    calc.eq(r"\frac{n - p}{n} \sigma^2 - \sigma^2", by=mean_of_sse)
    calc.eq(r"-\frac{p}{n} \sigma^2", by="simplify")


@theorem(
    r"-\frac{n}{2} \log(2 \pi \hat v) - \frac{\|y - X\hat\beta\|^2}{2 \hat v}"
    r" = -\frac{n}{2} \left(\log\left(\frac{2 \pi SSE}{n}\right) + 1\right)",
    given=[r"\hat v := SSE/n"],
    title="The maximised log-likelihood",
)
def maximised_log_likelihood(calc: Calc) -> None:
    """At its maximum the likelihood depends on the data only through the residual sum of squares."""
    calc.eq(r"-\frac{n}{2} \log(2 \pi \hat v) - \frac{n}{2}", by=r"$\|y - X\hat\beta\|^2 = n \hat v$")
    calc.eq(r"-\frac{n}{2} \left(\log\left(\frac{2 \pi SSE}{n}\right) + 1\right)", by=r"definition of $\hat v$")


@theorem(
    r"\frac{\partial}{\partial \lambda} u^\lambda = \log(u)",
    model="none",
    given=[*POWER, r"\lambda = 0"],
    title="Box–Cox tends to the logarithm",
)
def box_cox_limit(calc: Calc) -> None:
    r"""The transform $(u^\lambda - 1)/\lambda$ is the difference quotient of $u^\lambda$ at $\lambda = 0$.

    Its limit is therefore the derivative there, which is what is stated.
    """
    calc.eq(r"\frac{\partial}{\partial \lambda} \exp(\lambda \log(u))", by="definition of a power")
    calc.eq(r"\exp(\lambda \log(u)) \log(u)", by="chain rule")
    calc.eq(r"\log(u)", by=r"$\lambda = 0$")


@theorem(
    r"\log\left(\frac{\partial}{\partial u} \frac{u^\lambda - 1}{\lambda}\right) = (\lambda - 1) \log(u)",
    model="none",
    given=POWER,
    title="The Jacobian of Box–Cox",
)
def box_cox_jacobian(calc: Calc) -> None:
    """Each observation adds this to the log-likelihood. Without it, different powers could not be compared."""
    calc.eq(r"\log(u^{\lambda - 1})", by="differentiate")
    calc.eq(r"(\lambda - 1) \log(u)", by="logarithm of a power")


@theorem(
    r"-\frac{n}{2} \log(2 \pi \hat v) - \frac{SSE}{2 \hat v} + \sum_{i=1}^n \log(u_i^{\lambda - 1})"
    r" = -\frac{n}{2} (\log(2 \pi \hat v) + 1) + (\lambda - 1) \sum_{i=1}^n \log(u_i)",
    given=[r"u \in \mathbb{R}^n", "u_i > 0", r"\lambda \in \mathbb{R}", r"\hat v := SSE/n"],
    title="The profile likelihood of Box–Cox",
)
def box_cox_profile_likelihood(calc: Calc) -> None:
    r"""Let $y$ be the transform of a positive response $u$.

    The left side is the log-likelihood of $u$, with its Jacobian, at the likeliest coefficients and variance.
    The estimate of $\lambda$ makes it greatest.
    """
    calc.eq(
        r"-\frac{n}{2} (\log(2 \pi \hat v) + 1) + \sum_{i=1}^n \log(u_i^{\lambda - 1})", by=maximised_log_likelihood
    )
    calc.eq(r"-\frac{n}{2} (\log(2 \pi \hat v) + 1) + (\lambda - 1) \sum_{i=1}^n \log(u_i)", by=box_cox_jacobian)
