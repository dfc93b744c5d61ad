"""Principal components

The columns of $Z$ are centred, so that $S$ is their sample covariance and $u^T S u$ is the variance of the scores $Zu$.
"""

from derivations.library import Calc, theorem
from derivations.library.topics.matrices import trace_cyclic

DATA = [r"Z \in \mathbb{R}^{n \times p}", "n > 1", r"S := \frac{1}{n - 1} Z^T Z"]
DIRECTION = [*DATA, r"u \in \mathbb{R}^p", r"\lambda \in \mathbb{R}"]
ORTHONORMAL = [*DATA, r"U \in \mathbb{R}^{p \times k}", "U^T U = I"]
AXES = [*ORTHONORMAL, r"\Lambda \in \mathbb{R}^{k \times k}", r"S U = U \Lambda"]


@theorem(
    r"\nabla_u (u^T S u - \lambda (u^T u - 1)) = 2 (S u - \lambda u)",
    model="none",
    given=DIRECTION,
    title="Stationary directions are eigenvectors",
)
def pca_stationary_points(calc: Calc) -> None:
    r"""Among unit vectors the variance is stationary where this gradient vanishes, that is, where $Su = \lambda u$."""
    calc.eq(r"(S + S^T) u - 2 \lambda u", by="differentiate")
    calc.eq(r"2 (S u - \lambda u)", by="$S$ is symmetric")


@theorem(
    r"\frac{\|Zu\|^2}{n - 1} = \lambda",
    model="none",
    given=[*DIRECTION, "u^T u = 1", r"S u = \lambda u"],
    title="The variance of a component",
)
def pca_variance(calc: Calc) -> None:
    """Each eigenvalue is the variance along its eigenvector, so the first component belongs to the largest."""
    calc.eq("u^T S u", by="definition of $S$")
    calc.eq(r"\lambda u^T u", by=r"$Su = \lambda u$")
    calc.eq(r"\lambda", by="$u^T u = 1$")


@theorem(
    "(Zu)^T (Zv) = 0",
    model="none",
    given=[
        *DIRECTION,
        r"v \in \mathbb{R}^p",
        r"\mu \in \mathbb{R}",
        r"S u = \lambda u",
        r"S v = \mu v",
        r"\lambda > \mu",
    ],
    title="Scores are uncorrelated",
)
def pca_scores_uncorrelated(calc: Calc) -> None:
    """Components with different variances share no information, so a regression on them has no collinearity."""
    calc.start(r"(\lambda - \mu) u^T v").eq("(Su)^T v - u^T (Sv)", by="both are eigenvectors")
    calc.eq("0", by="$S$ is symmetric")
    calc.start("(Zu)^T (Zv)").eq("(n - 1) u^T S v", by="definition of $S$")
    calc.eq(r"(n - 1) \mu u^T v", by=r"$Sv = \mu v$")
    calc.eq("0", by=r"$\lambda > \mu$")


@theorem(
    r"\operatorname{tr}(\Lambda) = \operatorname{tr}(S)",
    model="none",
    given=[*ORTHONORMAL, "U U^T = I", r"\Lambda := U^T S U"],
    title="The total variance",
)
def pca_total_variance(calc: Calc) -> None:
    r"""The scores $ZU$ have covariance $\Lambda$.

    All the components together have the variance of the predictors, and a scree plot shows the share of each.
    """
    calc.eq(r"\operatorname{tr}(U^T S U)", by=r"definition of $\Lambda$")
    calc.eq(r"\operatorname{tr}(S U U^T)", by=trace_cyclic)
    calc.eq(r"\operatorname{tr}(S)", by="$U U^T = I$")
    calc.needs("all the components", given=[*ORTHONORMAL, r"\Lambda := U^T S U"])


@theorem(
    r"U ((ZU)^T ZU)^{-1} (ZU)^T y = U U^T (Z^T Z)^{-1} Z^T y",
    model="none",
    given=[*AXES, r"y \in \mathbb{R}^n"],
    title="Regression on principal components",
)
def pcr_coefficients(calc: Calc) -> None:
    """Regressing on $k$ components, and mapping back, projects the least-squares coefficients on those components."""
    calc.have("Z^T Z U U^T = U U^T Z^T Z", by=r"$SU = U\Lambda$")
    calc.start("U ((ZU)^T ZU)^{-1} (ZU)^T y")
    calc.eq("U (U^T Z^T Z U)^{-1} U^T Z^T Z U U^T (Z^T Z)^{-1} Z^T y", by="they commute")
    calc.eq("U U^T (Z^T Z)^{-1} Z^T y", by="cancel the inverse")
