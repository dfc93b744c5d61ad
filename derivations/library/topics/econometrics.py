"""Instruments, dependent errors and priors

Three departures from least squares that an econometrician makes daily. Each is still a quadratic problem.
"""

from derivations.library import Calc, theorem
from derivations.library.topics.random_vectors import variance_of_affine

INSTRUMENTS = [
    r"Z \in \mathbb{R}^{n \times q}",
    r"\operatorname{rank}(Z) = q",
    "P := Z (Z^T Z)^{-1} Z^T",
    r"X^T P X \succ 0",
]
CANDIDATE = r"b \in \mathbb{R}^p"
PRIOR = [r"m \in \mathbb{R}^p", r"V \in \mathbb{R}^{p \times p}", r"V \succ 0"]


@theorem(
    r"\arg\min_b (y - Xb)^T P (y - Xb) = (X^T P X)^{-1} X^T P y",
    given=[*INSTRUMENTS, CANDIDATE],
    title="Two-stage least squares",
)
def two_stage_closed_form(calc: Calc) -> None:
    """It makes the residuals as nearly orthogonal to the instruments $Z$ as it can, by regressing $y$ on $PX$."""
    calc.eq(r"\arg\min_b (y^T P y - 2 b^T X^T P y + b^T X^T P X b)", by="expand")
    calc.eq("(X^T P X)^{-1} X^T P y", by="set the gradient to zero")


@theorem(
    r"\operatorname{Var}((X^T P X)^{-1} X^T P y) = \sigma^2 (X^T P X)^{-1}",
    given=INSTRUMENTS,
    title="The variance of two-stage least squares",
)
def two_stage_variance(calc: Calc) -> None:
    """This is exact if $X$ and $Z$ are fixed, and is the formula for large samples otherwise."""
    calc.eq(r"(X^T P X)^{-1} X^T P \operatorname{Var}(y) P X (X^T P X)^{-1}", by=variance_of_affine)
    calc.eq(r"\sigma^2 (X^T P X)^{-1} X^T P X (X^T P X)^{-1}", by="$P$ is a projection")
    calc.eq(r"\sigma^2 (X^T P X)^{-1}", by="cancel the inverse")


@theorem(
    r"X^T (G G^T \odot \hat e \hat e^T) X = C^T C",
    given=[r"G \in \operatorname{Groups}^{n \times m}", r"C := G^T \operatorname{diag}(\hat e) X"],
    title="The filling of the clustered sandwich",
)
def cluster_sandwich(calc: Calc) -> None:
    r"""Clustered errors keep the products of residuals within a group. Each row of $C$ sums $\hat e_i x_i^T$ in one."""
    calc.eq(r"X^T \operatorname{diag}(\hat e) G G^T \operatorname{diag}(\hat e) X", by="scale the rows and the columns")
    calc.eq("C^T C", by="definition of $C$")


@theorem(
    r"X^T (W \odot \hat e \hat e^T) X \succeq 0",
    given=[r"W \in \mathbb{R}^{n \times n}", r"W \succeq 0"],
    title="The filling of the Newey–West sandwich",
)
def newey_west_sandwich(calc: Calc) -> None:
    r"""Bartlett's weights $W_{ij} = \max(0, 1 - |i - j|/(L + 1))$ are semidefinite, so no variance is negative."""
    calc.eq(r"X^T \operatorname{diag}(\hat e) W \operatorname{diag}(\hat e) X", by="scale the rows and the columns")
    calc.succeq("0", by="it has the form $B^T W B$")


@theorem(
    r"\arg\min_b \left(\frac{\|y - Xb\|^2}{\sigma^2} + (b - m)^T V^{-1} (b - m)\right)"
    r" = \left(\frac{X^T X}{\sigma^2} + V^{-1}\right)^{-1} \left(\frac{X^T y}{\sigma^2} + V^{-1} m\right)",
    given=[*PRIOR, CANDIDATE],
    title="The posterior mode under a normal prior",
)
def posterior_mode(calc: Calc) -> None:
    """The objective is minus twice the log posterior for the prior $N(m, V)$. Precisions add, and weigh the means."""
    calc.eq(
        r"\arg\min_b \left(b^T \left(\frac{X^T X}{\sigma^2} + V^{-1}\right) b"
        r" - 2 b^T \left(\frac{X^T y}{\sigma^2} + V^{-1} m\right)\right)",
        by="expand, and drop what is constant",
    )
    calc.eq(
        r"\left(\frac{X^T X}{\sigma^2} + V^{-1}\right)^{-1} \left(\frac{X^T y}{\sigma^2} + V^{-1} m\right)",
        by="set the gradient to zero",
    )
