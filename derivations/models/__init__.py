"""The named models. Each is a list of givens, in the LaTeX that users write."""

from collections.abc import Sequence
from dataclasses import dataclass

from derivations.errors import InputError
from derivations.models.random_designs import INSTRUMENTS, RANDOM, SAMPLED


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
    r"\hat\beta_{(i)} := (X^T X - (X_{i\cdot})^T X_{i\cdot})^{-1} (X^T y - (X_{i\cdot})^T y_i)",
    r"\beta_0 := (\beta)_1",
    r"\beta_1 := (\beta)_2",
    r"\hat\beta_0 := (\hat\beta)_1",
    r"\hat\beta_1 := (\hat\beta)_2",
    r"\bar x := \frac{1}{n} \sum_{i=1}^n x_i",
    r"S_{xx} := \sum_{i=1}^n (x_i - \bar x)^2",
    r"S_{xy} := \sum_{i=1}^n (x_i - \bar x)(y_i - \bar y)",
    r"S_{yy} := \sum_{i=1}^n (y_i - \bar y)^2",
    *("SXX := S_{xx}", "SSX := S_{xx}", "S_{XX} := S_{xx}"),
    *(r"\mathrm{SXY} := S_{xy}", "S_{XY} := S_{xy}", "S_{yx} := S_{xy}"),
    *(r"\mathrm{SYY} := S_{yy}", "S_{YY} := S_{yy}"),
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
_BAYES = (
    _DESIGN[0],
    r"\sigma > 0",
    r"m_0 \in \mathbb{R}^p",
    r"S_0 \in \mathbb{R}^{p \times p}",
    r"S_0 \succ 0",
    r"\beta \sim N(m_0, S_0)",
    r"y \mid \beta \sim N(X\beta, \sigma^2 I_n)",
    _FIT[0],
    _FIT[1],
    *_ROWS,
    r"S_n := (S_0^{-1} + \sigma^{-2} X^T X)^{-1}",
    r"m_n := S_n (S_0^{-1} m_0 + \sigma^{-2} X^T y)",
    "S_N := S_n",
    "m_N := m_n",
)
_MIXED = (
    *_DESIGN,
    *_PARAMETERS[:2],
    r"Z \in \mathbb{R}^{n \times q}",
    r"G \in \mathbb{R}^{q \times q}",
    r"G \succ 0",
    r"R \in \mathbb{R}^{n \times n}",
    r"R \succ 0",
    r"u \sim N(0, G)",
    r"\varepsilon \sim N(0, R)",
    r"y := X\beta + Zu + \varepsilon",
    "V := Z G Z^T + R",
    r"\hat\beta := (X^T V^{-1} X)^{-1} X^T V^{-1} y",
    r"\hat u := G Z^T V^{-1} (y - X\hat\beta)",
    "P := V^{-1} - V^{-1} X (X^T V^{-1} X)^{-1} X^T V^{-1}",
)
_TWOWAY = (
    r"\mu \in \mathbb{R}",
    r"\alpha \in \mathbb{R}^a",
    r"\beta \in \mathbb{R}^b",
    r"\sum_{i=1}^a \alpha_i = 0",
    r"\sum_{j=1}^b \beta_j = 0",
    r"\sigma > 0",
    r"\varepsilon_{ij} \overset{iid}{\sim} N(0, \sigma^2) \text{ for } i = 1, \dots, a, \; j = 1, \dots, b",
    r"y_{ij} := \mu + \alpha_i + \beta_j + \varepsilon_{ij}",
    r"\hat\mu := \bar y_{\cdot\cdot}",
    r"\hat\alpha_i := \bar y_{i\cdot} - \bar y_{\cdot\cdot}",
    r"\hat\beta_j := \bar y_{\cdot j} - \bar y_{\cdot\cdot}",
    r"\hat y_{ij} := \hat\mu + \hat\alpha_i + \hat\beta_j",
    r"\hat e_{ij} := y_{ij} - \hat y_{ij}",
    r"SSA := b \sum_{i=1}^a \hat\alpha_i^2",
    r"SSB := a \sum_{j=1}^b \hat\beta_j^2",
    r"SSE := \sum_{i=1}^a \sum_{j=1}^b \hat e_{ij}^2",
    r"SST := \sum_{i=1}^a \sum_{j=1}^b (y_{ij} - \hat\mu)^2",
    *_ALIASES[:2],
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
    "random": Model("A random design of full rank, with errors of conditional mean 0 and one variance.", RANDOM),
    "sampled": Model("Independent draws of regressors, and of an error that is uncorrelated with them.", SAMPLED),
    "iv": Model("Independent draws of regressors, instruments, and an error uncorrelated with those.", INSTRUMENTS),
    "bayes": Model("Normal errors of a known variance, and a normal prior on the coefficients.", _BAYES),
    "mixed": Model("Fixed effects, normal random effects and normal errors, with known covariances.", _MIXED),
    "twoway": Model("Additive effects of rows and columns, one normal observation in each cell.", _TWOWAY),
}
BUILT_IN = frozenset(MODELS)

DISPUTED = frozenset({"SSR"})
"""Aliases that books use for different things, so that a new meaning for one leaves its original alone."""

AMBIVALENT = frozenset({"SSE", "RSS"})
"""Names that some books give to the explained sum of squares. Nothing follows one that sums no residuals."""

POPULATION = frozenset({"V", "Q", "G", r"\Omega"})
"""Names of moments. An equation for one says something of the law, and is no new formula."""

TIES = {"H": (r"\hat y",), r"\hat\beta": (r"\hat\beta_{(#)}", "H"), "S_{xx}": ("r",), "S_{xy}": ("r",)}
"""For a name, those that an author who redefines it may expect to change otherwise than their formulas would."""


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
