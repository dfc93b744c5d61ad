r"""The lasso and the elastic net

The penalty $\lambda \sum_j |b_j|$ has no closed form for its minimum, so the answer is known by the conditions that
it meets. Here $X$ may have any rank, and more columns than rows.
"""

from derivations.library import Calc, theorem

DATA = [r"X \in \mathbb{R}^{n \times p}", r"y \in \mathbb{R}^n", r"\lambda > 0"]
MIXTURE = [r"a, b \in \mathbb{R}^p", r"t \ge 0", r"1 - t \ge 0", "c := t a + (1 - t) b"]
SCALARS = [r"z, b \in \mathbb{R}", r"\lambda > 0"]


def objective(b: str) -> str:
    return rf"\|y - X{b}\|^2 + \lambda \sum_{{j=1}}^p |{b}_j|"


MIXED_SQUARES = r"t \|y - Xa\|^2 + (1 - t) \|y - Xb\|^2 + \lambda \sum_{j=1}^p |c_j|"
MIXED_OBJECTIVES = rf"t ({objective('a')}) + (1 - t) ({objective('b')})"


@theorem(
    r"\|y - Xc\|^2 \le t \|y - Xa\|^2 + (1 - t) \|y - Xb\|^2",
    model="none",
    given=[*DATA[:2], *MIXTURE],
    title="The sum of squares is convex",
)
def squares_convex(calc: Calc) -> None:
    """A mixture of two fits does at least as well as the same mixture of their errors."""
    calc.eq(r"t \|y - Xa\|^2 + (1 - t) \|y - Xb\|^2 - t (1 - t) \|X(a - b)\|^2", by="expand")
    calc.le(r"t \|y - Xa\|^2 + (1 - t) \|y - Xb\|^2", by="drop a square")


@theorem(
    rf"{objective('c')} \le {MIXED_SQUARES} \le {MIXED_OBJECTIVES}",
    model="none",
    given=[*DATA, *MIXTURE],
    title="The lasso is convex",
)
def lasso_convex(calc: Calc) -> None:
    """The objective has corners but no false minima, so descent finds the best fit."""
    calc.le(MIXED_SQUARES, by=squares_convex)
    calc.le(MIXED_OBJECTIVES, by=r"$|c_j| \le t |a_j| + (1 - t) |b_j|$")


@theorem(
    rf"{objective('c')} \ge {objective('b')} + \|X(c - b)\|^2",
    model="none",
    given=[*DATA, r"b, c, s \in \mathbb{R}^p", r"2 X^T (y - Xb) = \lambda s", r"|s_j| \le 1", "s_j b_j = |b_j|"],
    title="The conditions for a lasso solution",
)
def lasso_kkt(calc: Calc) -> None:
    r"""The givens are the Karush–Kuhn–Tucker conditions on $b$, and any $c$ with another fit does worse.

    No predictor has an inner product with the residuals beyond $\lambda/2$, and those in use reach it.
    """
    calc.ge(r"\|y - Xc\|^2 + \lambda s^T c", by=r"$|s_j| \le 1$")
    calc.eq(r"\|y - Xb\|^2 + \lambda s^T b + \|X(c - b)\|^2", by=r"$2 X^T (y - Xb) = \lambda s$")
    calc.eq(objective("b") + r" + \|X(c - b)\|^2", by="$s_j b_j = |b_j|$")


@theorem(
    objective("b") + r" = \|y - Xz\|^2 + \sum_{j=1}^p ((z_j - b_j)^2 + \lambda |b_j|)",
    model="none",
    given=[*DATA, r"b \in \mathbb{R}^p", "X^T X = I", "z := X^T y"],
    title="The lasso with orthonormal columns",
)
def lasso_of_orthonormal(calc: Calc) -> None:
    """The problem falls apart into one for each coefficient, in which $z_j$ is the least-squares estimate."""
    calc.eq(r"\|y - Xz\|^2 + \|X(z - b)\|^2 + \lambda \sum_{j=1}^p |b_j|", by="complete the square")
    calc.eq(r"\|y - Xz\|^2 + \sum_{j=1}^p ((z_j - b_j)^2 + \lambda |b_j|)", by="$X^T X = I$")


@theorem(
    r"\arg\min_b ((z - b)^2 + \lambda |b|) = z - \frac{\lambda}{2}",
    model="none",
    given=[*SCALARS, r"z \ge \lambda/2"],
    title="Soft thresholding",
)
def soft_thresholding(calc: Calc) -> None:
    r"""A coefficient beyond the threshold $\lambda/2$ is moved that far towards 0."""
    calc.start(r"(z - b)^2 + \lambda |b|").ge(r"(z - b)^2 + \lambda b", by=r"$|b| \ge b$")
    calc.eq(r"(b - (z - \lambda/2))^2 + \lambda z - \lambda^2/4", by="complete the square")
    calc.ge(r"\lambda z - \lambda^2/4", by="drop a square")
    calc.hence(by=r"both bounds are met at $z - \lambda/2$")
    calc.needs("a coefficient beyond the threshold", given=SCALARS)


@theorem(
    r"\arg\min_b ((z - b)^2 + \lambda |b|) = z + \frac{\lambda}{2}",
    model="none",
    given=[*SCALARS, r"z \le -\lambda/2"],
    title="Soft thresholding from below",
)
def soft_thresholding_of_negative(calc: Calc) -> None:
    """A negative coefficient is moved up by the same amount."""
    calc.start(r"(z - b)^2 + \lambda |b|").ge(r"(z - b)^2 - \lambda b", by=r"$|b| \ge -b$")
    calc.eq(r"(b - (z + \lambda/2))^2 - \lambda z - \lambda^2/4", by="complete the square")
    calc.ge(r"-\lambda z - \lambda^2/4", by="drop a square")
    calc.hence(by=r"both bounds are met at $z + \lambda/2$")


@theorem(
    r"(z - b)^2 + \lambda |b| \ge z^2 + b^2",
    model="none",
    given=[*SCALARS, r"|z| \le \lambda/2"],
    title="Soft thresholding to zero",
)
def soft_thresholding_to_zero(calc: Calc) -> None:
    """The left side is $z^2$ at $b = 0$, so within the threshold the best coefficient is exactly 0.

    This is why the lasso selects.
    """
    calc.eq(r"z^2 + b^2 + (\lambda |b| - 2zb)", by="expand")
    calc.ge("z^2 + b^2", by=r"$|z| \le \lambda/2$")


@theorem(
    r"\|y - Xb\|^2 + \mu \|b\|^2 + \lambda \sum_{j=1}^p |b_j| = \|w - Zb\|^2 + \lambda \sum_{j=1}^p |b_j|",
    model="none",
    given=[
        *DATA,
        r"\mu > 0",
        r"b \in \mathbb{R}^p",
        r"Z := \begin{bmatrix} X \\ \sqrt{\mu} I_p \end{bmatrix}",
        r"w := \begin{bmatrix} y \\ 0_p \end{bmatrix}",
    ],
    title="The elastic net is a lasso",
)
def elastic_net_as_lasso(calc: Calc) -> None:
    """A ridge penalty is $p$ further rows of data, so any lasso solver fits the elastic net."""
    calc.eq(r"\|y - Xb\|^2 + \|\sqrt{\mu} b\|^2 + \lambda \sum_{j=1}^p |b_j|", by="take the scalar inside")
    calc.eq(r"\|w - Zb\|^2 + \lambda \sum_{j=1}^p |b_j|", by="stack the rows")
