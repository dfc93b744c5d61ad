"""The givens of the models whose regressors are random."""

_EQUATION = (
    r"X \in \mathbb{R}^{n \times p}",
    r"\varepsilon \in \mathbb{R}^n",
    r"\beta \in \mathbb{R}^p",
    r"\sigma > 0",
    r"X \text{ is random}",
    r"\varepsilon \text{ is random}",
    r"x_i := (X_{i\cdot})^T",
    r"y := X\beta + \varepsilon",
)
_LEAST_SQUARES = r"\hat\beta := (X^T X)^{-1} X^T y"
_RESIDUALS = (
    r"\hat y := X\hat\beta",
    r"\hat e := y - \hat y",
    r"\hat\varepsilon := \hat e",
    r"SSE := \hat e^T \hat e",
    "RSS := SSE",
    r"S^2 := \frac{SSE}{n - p}",
    "s^2 := S^2",
)

RANDOM = (
    *_EQUATION,
    r"\operatorname{rank}(X) = p",
    "n > p",
    r"E[\varepsilon \mid X] = 0",
    r"\operatorname{Var}(\varepsilon \mid X) = \sigma^2 I",
    _LEAST_SQUARES,
    "H := X (X^T X)^{-1} X^T",
    *_RESIDUALS,
)
SAMPLED = (
    *_EQUATION,
    r"(x_i, \varepsilon_i) \text{ are iid}",
    r"E[x_i \varepsilon_i] = 0",
    "Q := E[x_i x_i^T]",
    r"Q \succ 0",
    r"\Omega := E[\varepsilon_i^2 x_i x_i^T]",
    _LEAST_SQUARES,
    *_RESIDUALS,
)
INSTRUMENTS = (
    *_EQUATION,
    r"Z \in \mathbb{R}^{n \times q}",
    r"Z \text{ is random}",
    r"z_i := (Z_{i\cdot})^T",
    r"(x_i, z_i, \varepsilon_i) \text{ are iid}",
    r"E[z_i \varepsilon_i] = 0",
    "Q := E[z_i z_i^T]",
    r"Q \succ 0",
    "G := E[z_i x_i^T]",
    r"\operatorname{rank}(G) = p",
    r"\Omega := E[\varepsilon_i^2 z_i z_i^T]",
    "P_Z := Z (Z^T Z)^{-1} Z^T",
    r"\hat\beta := (X^T P_Z X)^{-1} X^T P_Z y",
    r"\hat\beta_{OLS} := (X^T X)^{-1} X^T y",
    *_RESIDUALS,
)
