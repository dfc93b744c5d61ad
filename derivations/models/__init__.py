"""The named models. Each is a list of givens, in the LaTeX that users write."""

from collections.abc import Sequence
from dataclasses import dataclass

from derivations.errors import InputError


@dataclass(frozen=True)
class Model:
    description: str
    givens: tuple[str, ...]


_DESIGN = (r"X \in \mathbb{R}^{n \times p}", r"\operatorname{rank}(X) = p")
_PARAMETERS = ("n > p", r"\beta \in \mathbb{R}^p", r"\sigma > 0")
_SPHERICAL = r"y \sim N(X\beta, \sigma^2 I_n)"
_ROWS = (r"x_i := (X_{i\cdot})^T", "x_{ij} := X_{ij}")
_ALIASES = ("RSS := SSE", "TSS := SST", "SSR := SSG")
_FIT = (
    r"\varepsilon := y - X\beta",
    r"\hat\beta := (X^T X)^{-1} X^T y",
    "H := X (X^T X)^{-1} X^T",
    r"\hat y := X\hat\beta",
    r"\hat e := y - \hat y",
    r"\hat\varepsilon := \hat e",
    r"\bar y := \frac{1}{n} \sum_{i=1}^n y_i",
    r"SSE := \hat e^T \hat e",
    r"SST := \sum_{i=1}^n (y_i - \bar y)^2",
    r"SSG := \sum_{i=1}^n (\hat y_i - \bar y)^2",
    *_ALIASES,
    r"R^2 := 1 - \frac{SSE}{SST}",
    r"S^2 := \frac{SSE}{n - p}",
    "s^2 := S^2",
    "h_i := H_{ii}",
    "h_{ij} := H_{ij}",
)
_DELETED = r"\hat\beta_{(i)} := (X^T X - x_i x_i^T)^{-1} (X^T y - x_i y_i)"
_NAMES = (*_FIT, *_ROWS, _DELETED)
_LINEAR = (*_DESIGN, *_PARAMETERS, _SPHERICAL, *_NAMES)

_SIMPLE = (
    r"x \in \mathbb{R}^n",
    "p := 2",
    r"X := \begin{bmatrix} \mathbf{1} & x \end{bmatrix}",
    r"\operatorname{rank}(X) = 2",
    *_PARAMETERS,
    _SPHERICAL,
    *_FIT,
    _DELETED.replace("x_i^T", r"X_{i\cdot}").replace("x_i", r"(X_{i\cdot})^T"),
    r"\beta_0 := (\beta)_1",
    r"\beta_1 := (\beta)_2",
    r"\hat\beta_0 := (\hat\beta)_1",
    r"\hat\beta_1 := (\hat\beta)_2",
    r"\bar x := \frac{1}{n} \sum_{i=1}^n x_i",
    r"S_{xx} := \sum_{i=1}^n (x_i - \bar x)^2",
    r"S_{xy} := \sum_{i=1}^n (x_i - \bar x)(y_i - \bar y)",
    r"S_{yy} := \sum_{i=1}^n (y_i - \bar y)^2",
    *(f"{alias} := S_{{xx}}" for alias in ("SXX", "SSX", "S_{XX}")),
    *(f"{alias} := S_{{xy}}" for alias in ("SXY", "S_{XY}", "S_{yx}")),
    *(f"{alias} := S_{{yy}}" for alias in ("SYY", "S_{YY}")),
    r"r := \frac{S_{xy}}{\sqrt{S_{xx} S_{yy}}}",
)
_PARTITIONED = (
    r"X_1 \in \mathbb{R}^{n \times p_1}",
    r"X_2 \in \mathbb{R}^{n \times p_2}",
    "p := p_1 + p_2",
    r"X := \begin{bmatrix} X_1 & X_2 \end{bmatrix}",
    *_LINEAR[1:],
    r"\beta_1 := \beta_{1:p_1}",
    r"\beta_2 := \beta_{p_1 + 1:p}",
    r"\hat\beta_1 := \hat\beta_{1:p_1}",
    r"\hat\beta_2 := \hat\beta_{p_1 + 1:p}",
    "H_1 := X_1 (X_1^T X_1)^{-1} X_1^T",
    "M_1 := I - H_1",
)
_GLS = (
    *_DESIGN,
    *_PARAMETERS,
    r"V \in \mathbb{R}^{n \times n}",
    r"V \succ 0",
    r"y \sim N(X\beta, \sigma^2 V)",
    *_NAMES,
    r"\hat\beta_{GLS} := (X^T V^{-1} X)^{-1} X^T V^{-1} y",
)
_ONEWAY = (
    r"G \in \operatorname{Groups}^{n \times k}",
    r"\mu \in \mathbb{R}^k",
    r"\sigma > 0",
    r"y \sim N(G\mu, \sigma^2 I_n)",
    r"\varepsilon := y - G\mu",
    r"\bar y_i := \frac{1}{n_i} \sum_{j=1}^{n_i} y_{ij}",
    r"\bar y := \frac{1}{n} \sum_{i=1}^k \sum_{j=1}^{n_i} y_{ij}",
    r"SST := \sum_{i=1}^k \sum_{j=1}^{n_i} (y_{ij} - \bar y)^2",
    r"SSE := \sum_{i=1}^k \sum_{j=1}^{n_i} (y_{ij} - \bar y_i)^2",
    r"SSG := \sum_{i=1}^k n_i (\bar y_i - \bar y)^2",
    *_ALIASES,
)
_LOGISTIC = (
    *_DESIGN,
    r"\beta \in \mathbb{R}^p",
    *_ROWS,
    r"\pi_i := \frac{1}{1 + \exp(-x_i^T \beta)}",
    r"y \sim \operatorname{Bernoulli}(\pi)",
    r"W := \operatorname{diag}((\pi_i (1 - \pi_i))_{i=1}^n)",
    r"\ell(\beta) := \sum_{i=1}^n (y_i \log(\pi_i) + (1 - y_i) \log(1 - \pi_i))",
)

MODELS = {
    "none": Model("Nothing is assumed.", ()),
    "linear": Model("A fixed design of full rank, with independent normal errors of one variance.", _LINEAR),
    "intercept": Model("The linear model, whose first column is all ones.", (*_LINEAR, r"X_{\cdot 1} = \mathbf{1}")),
    "simple": Model("A straight line: an intercept and one predictor.", _SIMPLE),
    "partitioned": Model("The linear model, with its columns in two blocks.", _PARTITIONED),
    "gls": Model("The linear model, with errors whose covariance is known up to a factor.", _GLS),
    "ridge": Model(
        "The linear model, with a positive penalty.",
        (*_LINEAR, r"\lambda > 0", r"\hat\beta_\lambda := (X^T X + \lambda I)^{-1} X^T y"),
    ),
    "oneway": Model("Groups of unequal sizes, each with its own mean, and independent normal errors.", _ONEWAY),
    "logistic": Model("Independent binary responses whose log-odds are linear.", _LOGISTIC),
}
BUILT_IN = frozenset(MODELS)

DISPUTED = frozenset({"SSR"})
"""Aliases that books use for different things, so that a new meaning for one leaves its original alone."""

TIES = {"H": (r"\hat y",), r"\hat\beta": (r"\hat\beta_{(#)}",)}
"""For a name, those whose formulas do not use it, though an author who redefines it may expect them to follow."""


def find_model(name: str) -> Model:
    if name not in MODELS:
        raise InputError(f"there is no model `{name}`; the models are {', '.join(MODELS)}")
    return MODELS[name]


def define_model(name: str, given: Sequence[str], description: str = "", base: str = "none") -> Model:
    """Name a list of givens, added to those of `base`, so that ``model=name`` stands for them."""
    if name in BUILT_IN:
        raise InputError(f"`{name}` is a built-in model; choose another name")
    givens = (given,) if isinstance(given, str) else tuple(given)
    MODELS[name] = Model(description, find_model(base).givens + givens)
    return MODELS[name]
