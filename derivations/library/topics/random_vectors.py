r"""Random vectors

Here $z \sim (\mu, \Sigma)$ says only that $z$ has mean $\mu$ and covariance $\Sigma$.
Normality is assumed where it is written, and nowhere else.
"""

from derivations.library import Calc, theorem
from derivations.library.topics.matrices import PROJECTION, trace_cyclic

PARAMETERS = [r"\mu \in \mathbb{R}^n", r"\Sigma \in \mathbb{R}^{n \times n}", r"\Sigma \succeq 0"]
ANY_LAW = [*PARAMETERS, r"z \sim (\mu, \Sigma)"]
NORMAL = [*PARAMETERS, r"z \sim N(\mu, \Sigma)"]
AFFINE = [r"A \in \mathbb{R}^{m \times n}", r"c \in \mathbb{R}^m"]
SQUARE = r"A \in \mathbb{R}^{n \times n}"


@theorem(r"E[Az + c] = A\mu + c", model="none", given=[*ANY_LAW, *AFFINE], title="Mean of an affine map")
def mean_of_affine(calc: Calc) -> None:
    """Every estimator of the linear model is such a map of the errors."""
    calc.eq("A E[z] + c", by="linearity")
    calc.eq(r"A\mu + c", by="the mean of $z$")


@theorem(
    r"\operatorname{Var}(Az + c) = A \Sigma A^T",
    model="none",
    given=[*ANY_LAW, *AFFINE],
    title="Variance of an affine map",
)
def variance_of_affine(calc: Calc) -> None:
    """A shift leaves the variance alone, and a matrix comes out on both sides."""
    calc.eq(r"E[(Az - A\mu)(Az - A\mu)^T]", by=mean_of_affine)
    calc.eq(r"A E[(z - \mu)(z - \mu)^T] A^T", by="linearity")
    calc.eq(r"A \Sigma A^T", by="the variance of $z$")


@theorem(
    r"\operatorname{Cov}(Az, Bz) = A \Sigma B^T",
    model="none",
    given=[*ANY_LAW, AFFINE[0], r"B \in \mathbb{R}^{k \times n}"],
    title="Covariance of two linear maps",
)
def covariance_of_linear(calc: Calc) -> None:
    """For a normal vector, the two maps are independent exactly when this product vanishes."""
    calc.eq(r"E[(Az - A\mu)(Bz - B\mu)^T]", by=mean_of_affine)
    calc.eq(r"A E[(z - \mu)(z - \mu)^T] B^T", by="linearity")
    calc.eq(r"A \Sigma B^T", by="the variance of $z$")


@theorem(r"E[z z^T] = \Sigma + \mu \mu^T", model="none", given=ANY_LAW, title="The second moment")
def second_moment(calc: Calc) -> None:
    """The mean square is the variance plus the square of the mean."""
    calc.eq(r"E[(z - \mu)(z - \mu)^T] + \mu E[z]^T + E[z] \mu^T - \mu \mu^T", by=r"add and subtract $\mu$")
    calc.eq(r"\Sigma + \mu \mu^T", by="the moments of $z$")


@theorem(
    r"E[z^T A z] = \operatorname{tr}(A \Sigma) + \mu^T A \mu",
    model="none",
    given=[*ANY_LAW, SQUARE],
    title="Mean of a quadratic form",
)
def mean_of_quadratic_form(calc: Calc) -> None:
    """Every expected sum of squares follows from this, with no need of normality."""
    calc.eq(r"E[\operatorname{tr}(A z z^T)]", by=trace_cyclic)
    calc.eq(r"\operatorname{tr}(A E[z z^T])", by="linearity")
    calc.eq(r"\operatorname{tr}(A (\Sigma + \mu \mu^T))", by=second_moment)
    calc.eq(r"\operatorname{tr}(A \Sigma) + \mu^T A \mu", by=trace_cyclic)


@theorem(
    r"\operatorname{Var}(z^T A z) = 2 \operatorname{tr}(A \Sigma A \Sigma) + 4 \mu^T A \Sigma A \mu",
    model="none",
    given=[*NORMAL, SQUARE, "A^T = A", r"u := z - \mu"],
    title="Variance of a quadratic form",
)
def variance_of_quadratic_form(calc: Calc) -> None:
    """Unlike the mean, this variance depends on the third and fourth moments, and so on normality."""
    calc.eq(r"\operatorname{Var}(u^T A u + 2 \mu^T A u)", by="drop the constant")
    calc.eq(r"\operatorname{Var}(u^T A u) + 4 \operatorname{Var}(\mu^T A u)", by="odd moments vanish")
    calc.eq(r"2 \operatorname{tr}(A \Sigma A \Sigma) + 4 \mu^T A \Sigma A \mu", by="normal fourth moments")
    calc.needs("normality", given=[*ANY_LAW, SQUARE, "A^T = A"])


@theorem(
    r"Az + c \sim N(A\mu + c, A \Sigma A^T)",
    model="none",
    given=[*NORMAL, *AFFINE],
    title="An affine map of a normal vector",
)
def normal_of_affine(calc: Calc) -> None:
    """The law of a linear statistic is known as soon as its mean and variance are."""
    calc.have(r"E[Az + c] = A\mu + c", by=mean_of_affine)
    calc.have(r"\operatorname{Var}(Az + c) = A \Sigma A^T", by=variance_of_affine)
    calc.hence(by="affine maps keep normality")


@theorem(
    r"z^T P z \sim \chi^2_{\operatorname{tr}(P)}",
    model="none",
    given=[*PROJECTION, r"\operatorname{tr}(P) \ge 1", r"z \sim N(0, I_n)"],
    title="The squared length of a projection",
)
def chi_squared_of_projection(calc: Calc) -> None:
    r"""Every $\chi^2$ law in regression comes from this: the degrees of freedom are the dimension projected on."""
    calc.have(r"\operatorname{rank}(P) = \operatorname{tr}(P)", by="$P$ is idempotent")
    calc.start("z^T P z")
    calc.eq(r"\|Pz\|^2", by="$P = P^T P$")
    calc.sim(r"\chi^2_{\operatorname{tr}(P)}", by="that many standard normals")


@theorem(
    r"(z - \mu)^T \Sigma^{-1} (z - \mu) \sim \chi^2_n",
    model="none",
    given=[*PARAMETERS[:2], r"\Sigma \succ 0", NORMAL[-1], r"w := \Sigma^{-1/2} (z - \mu)"],
    title="The Mahalanobis distance",
)
def chi_squared_of_mahalanobis(calc: Calc) -> None:
    """Confidence ellipsoids and Wald tests measure distance in this way."""
    calc.have(r"w \sim N(0, I)", by=normal_of_affine)
    calc.start(r"(z - \mu)^T \Sigma^{-1} (z - \mu)")
    calc.eq("w^T w", by="definition of $w$")
    calc.sim(r"\chi^2_n", by=chi_squared_of_projection)
