r"""The figures beside a fit

What is printed with a table of coefficients: an interval for each, a criterion for comparing models, and a test of
the assumption that the errors have one variance.
"""

from derivations.library import Calc, theorem
from derivations.library.topics.hat_matrix import hat_idempotent
from derivations.library.topics.likelihood import maximised_log_likelihood

INTERVAL = [
    r"b, \beta, q, s \in \mathbb{R}",
    "s > 0",
    r"t := \frac{b - \beta}{s}",
]


@theorem(
    r"(\beta - (b - q s)) ((b + q s) - \beta) = s^2 (q^2 - t^2)",
    model="none",
    given=INTERVAL,
    title="The confidence interval of a coefficient",
)
def confidence_interval(calc: Calc) -> None:
    r"""Let $b$ be the estimate of a coefficient $\beta$, and $s$ its standard error.

    The left side is positive just when $\beta$ lies in the interval $b \pm q s$, and the right side just when
    $|t| < q$. So the interval has 95% confidence if $q$ is the 97.5% point of the law of $t$. For least squares that
    law is $t_{n-p}$, and $s^2 = S^2 [(X^T X)^{-1}]_{jj}$; for a generalised linear model it is nearly $N(0, 1)$.
    """
    calc.eq(r"q^2 s^2 - (b - \beta)^2", by="a difference of squares")
    calc.eq(r"s^2 (q^2 - t^2)", by="definition of $t$")


@theorem(
    r"-2 L + 2 k = n \log\left(\frac{2 \pi SSE}{n}\right) + n + 2 (p + 1)",
    given=[
        r"\hat v := SSE/n",
        r"L := -\frac{n}{2} \log(2 \pi \hat v) - \frac{\|y - X\hat\beta\|^2}{2 \hat v}",
        "k := p + 1",
    ],
    title="Akaike's information criterion",
)
def akaike_criterion(calc: Calc) -> None:
    r"""AIC is $-2 L + 2 k$ for any model with $k$ parameters whose maximised log-likelihood is $L$.

    Among models of one response, the smaller is the better. Least squares counts the variance as a parameter, as here;
    a logistic, probit or Poisson model has $k = p$. BIC has $k \log(n)$ in the place of $2 k$.
    """
    calc.eq(r"n \left(\log\left(\frac{2 \pi SSE}{n}\right) + 1\right) + 2 k", by=maximised_log_likelihood)
    calc.eq(r"n \log\left(\frac{2 \pi SSE}{n}\right) + n + 2 (p + 1)", by="definition of $k$")


@theorem(
    r"n \left(1 - \frac{\|u - H u\|^2}{\|u\|^2}\right) = n \frac{u^T H u}{u^T u}",
    model="intercept",
    given=[r"u \in \mathbb{R}^n"],
    title="The Breusch–Pagan statistic",
)
def breusch_pagan_statistic(calc: Calc) -> None:
    r"""Take the centred squares of the residuals, $u_i = \hat e_i^2 - SSE/n$.

    The statistic is then $n R^2$ for the regression of $u$ on the columns. If the errors have one variance, its law
    is near $\chi^2_{p-1}$ in a large sample. This is Koenker's form, which does not need normal errors.
    """
    calc.eq(r"n \left(1 - \frac{u^T u - u^T H u}{u^T u}\right)", by=hat_idempotent)
    calc.eq(r"n \frac{u^T H u}{u^T u}", by="cancel")
