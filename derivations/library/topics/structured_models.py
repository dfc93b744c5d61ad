"""Mixed models, layouts and spectra

Random effects, two-way layouts and systems of equations give the covariance or the design a structure, which
Kronecker products and eigenvalues describe.
"""

from derivations.library import Calc, theorem


@theorem(r"\operatorname{Var}(y) = V", model="mixed", title="The covariance of a mixed model")
def mixed_variance(calc: Calc) -> None:
    """Rows that share a random effect are correlated, so the fixed effects are fitted by generalised least squares."""
    calc.eq(
        r"Z \operatorname{Var}(u) Z^T + \operatorname{Var}(\varepsilon)", by="the effects are independent of the errors"
    )
    calc.eq("V", by="definition of $V$")


@theorem(r"y - X\hat\beta - Z\hat u = R V^{-1} (y - X\hat\beta)", model="mixed", title="The residuals of a mixed model")
def mixed_residuals(calc: Calc) -> None:
    """What the fixed effects leave is shared between the random effects and the errors, by their covariances."""
    calc.eq(r"(V - Z G Z^T) V^{-1} (y - X\hat\beta)", by=r"definition of $\hat u$")
    calc.eq(r"R V^{-1} (y - X\hat\beta)", by="definition of $V$")


@theorem(
    r"Z^T R^{-1} (y - X\hat\beta - Z\hat u) = G^{-1} \hat u",
    model="mixed",
    title="The mixed-model equation of the effects",
)
def mixed_equation_of_effects(calc: Calc) -> None:
    """It is the normal equation of ridge with the penalty $G^{-1}$, and needs no inverse of $V$."""
    calc.eq(r"Z^T V^{-1} (y - X\hat\beta)", by=mixed_residuals)
    calc.eq(r"G^{-1} \hat u", by=r"definition of $\hat u$")


@theorem(r"\operatorname{Var}(\hat u - u) = G - G Z^T P Z G", model="mixed", title="The error of a predicted effect")
def mixed_prediction_error(calc: Calc) -> None:
    """The data remove this much of the prior variance."""
    calc.have(r"\hat u = G Z^T P y", by=r"definitions of $\hat\beta$ and $P$")
    calc.have("P V P = P", by="expand")
    calc.start(r"\operatorname{Var}(\hat u - u)")
    calc.eq("G Z^T P V P Z G - 2 G Z^T P Z G + G", by=(mixed_variance, "variance of a sum"))
    calc.eq("G - G Z^T P Z G", by="$P V P = P$")


@theorem("SST = SSA + SSB + SSE", model="twoway", title="The two-way decomposition")
def twoway_decomposition(calc: Calc) -> None:
    """With one observation in each cell, rows, columns and residuals are orthogonal."""
    calc.eq(r"\sum_{i=1}^a \sum_{j=1}^b (\hat\alpha_i + \hat\beta_j + \hat e_{ij})^2", by="definitions of the effects")
    calc.eq(
        r"\sum_{i=1}^a \sum_{j=1}^b (\hat\alpha_i^2 + \hat\beta_j^2 + \hat e_{ij}^2)",
        by="each kind of deviation sums to 0",
    )
    calc.eq("SSA + SSB + SSE", by="definition")


@theorem(
    r"(Z^T \Omega^{-1} Z)^{-1} Z^T \Omega^{-1} = I_m \otimes ((X^T X)^{-1} X^T)",
    model="none",
    given=[
        r"X \in \mathbb{R}^{n \times p}",
        r"\operatorname{rank}(X) = p",
        r"\Sigma \in \mathbb{R}^{m \times m}",
        r"\Sigma \succ 0",
        r"Z := I_m \otimes X",
        r"\Omega := \Sigma \otimes I_n",
    ],
    title="Equations with the same regressors",
)
def same_regressors(calc: Calc) -> None:
    """Correlation between the equations then changes nothing, and each may be fitted alone."""
    calc.eq(r"(\Sigma^{-1} \otimes X^T X)^{-1} (\Sigma^{-1} \otimes X^T)", by="the mixed-product rule")
    calc.eq(r"(\Sigma \otimes (X^T X)^{-1}) (\Sigma^{-1} \otimes X^T)", by="invert each factor")
    calc.eq(r"I_m \otimes ((X^T X)^{-1} X^T)", by="the mixed-product rule")


@theorem(
    "X (X^T X)^- X^T = X X^+",
    model="none",
    given=[r"X \in \mathbb{R}^{n \times p}"],
    title="The fit needs no full rank",
)
def fit_without_full_rank(calc: Calc) -> None:
    """The coefficients depend on the generalised inverse that is chosen, but the fitted values do not."""
    calc.eq("X (X^T X)^- X^T X X^+", by="$X^T X X^+ = X^T$")
    calc.eq("X X^+", by="$X (X^T X)^- X^T X = X$")


@theorem(
    r"X \hat\beta_\lambda = \sum_{j=1}^p \frac{d_j^2}{d_j^2 + \lambda} U_{\cdot j} U_{\cdot j}^T y",
    model="ridge",
    given=[
        r"U \in \mathbb{R}^{n \times p}",
        r"V \in \mathbb{R}^{p \times p}",
        r"d \in \mathbb{R}^p",
        "d_j > 0",
        "U^T U = I",
        "V^T V = I",
        r"X = U \operatorname{diag}(d) V^T",
    ],
    title="Ridge by singular values",
)
def ridge_by_singular_values(calc: Calc) -> None:
    """It shrinks most along the directions in which the predictors vary least."""
    calc.eq(
        r"U \operatorname{diag}(d) (\operatorname{diag}(d)^2 + \lambda I)^{-1} \operatorname{diag}(d) U^T y",
        by="$V$ is orthogonal",
    )
    calc.eq(r"\sum_{j=1}^p \frac{d_j^2}{d_j^2 + \lambda} U_{\cdot j} U_{\cdot j}^T y", by="write it as a sum")
