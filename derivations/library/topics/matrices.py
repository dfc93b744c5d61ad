"""Matrix algebra

The facts about traces, inverses and projections on which the later chapters lean.
"""

from derivations.library import Calc, theorem

PROJECTION = [r"P \in \mathbb{R}^{n \times n}", "P^T = P", "P^2 = P"]
BLOCKS = [
    r"A \in \mathbb{R}^{n \times n}",
    r"B \in \mathbb{R}^{n \times m}",
    r"C \in \mathbb{R}^{m \times n}",
    r"D \in \mathbb{R}^{m \times m}",
]


@theorem(
    r"\operatorname{tr}(AB) = \operatorname{tr}(BA)",
    model="none",
    given=[r"A \in \mathbb{R}^{n \times m}", r"B \in \mathbb{R}^{m \times n}"],
    title="The trace is cyclic",
)
def trace_cyclic(calc: Calc) -> None:
    """Factors may be rotated inside a trace, which is how degrees of freedom are counted."""
    calc.eq(r"\sum_{i=1}^n \sum_{j=1}^m A_{ij} B_{ji}", by="add the diagonal entries")
    calc.eq(r"\sum_{j=1}^m \sum_{i=1}^n B_{ji} A_{ij}", by="swap the sums")
    calc.eq(r"\operatorname{tr}(BA)", by="add the diagonal entries")


@theorem(
    r"v^T A^T A v \ge 0",
    model="none",
    given=[r"A \in \mathbb{R}^{n \times p}", r"v \in \mathbb{R}^p"],
    title="A Gram matrix is positive semidefinite",
)
def gram_semidefinite(calc: Calc) -> None:
    """Nearly every inequality of least squares comes down to this one."""
    calc.eq("(Av)^T (Av)", by="transpose of a product")
    calc.eq(r"\|Av\|^2", by="definition of the norm")
    calc.ge("0", by="a square")


@theorem("(I - P)^2 = I - P", model="none", given=PROJECTION, title="The complement of a projection")
def projection_complement(calc: Calc) -> None:
    """What a projection leaves behind is again a projection."""
    calc.eq("I - 2P + P^2", by="expand")
    calc.eq("I - P", by="$P^2 = P$")
    calc.needs("idempotence", given=PROJECTION[:2])


@theorem(
    r"\|v\|^2 = \|Pv\|^2 + \|(I - P)v\|^2",
    model="none",
    given=[*PROJECTION, r"v \in \mathbb{R}^n"],
    title="Pythagoras",
)
def projection_pythagoras(calc: Calc) -> None:
    """Every analysis of variance splits a squared length in this way."""
    calc.eq("v^T P v + v^T (I - P) v", by="$I = P + (I - P)$")
    calc.eq("v^T P^T P v + v^T (I - P)^T (I - P) v", by=projection_complement)
    calc.eq(r"\|Pv\|^2 + \|(I - P)v\|^2", by="definition of the norm")
    calc.needs("symmetry", given=[PROJECTION[0], PROJECTION[2], r"v \in \mathbb{R}^n"])


@theorem(
    r"(u^T v)^2 \le (u^T u)(v^T v)",
    model="none",
    given=[r"u, v \in \mathbb{R}^n", "v^T v > 0"],
    title="Cauchy–Schwarz",
)
def cauchy_schwarz(calc: Calc) -> None:
    """The proof is a regression of $u$ on $v$, whose residual sum of squares cannot be negative."""
    calc.le(r"(u^T v)^2 + (v^T v) \left\|u - \frac{u^T v}{v^T v} v\right\|^2", by="add a square")
    calc.eq(r"(u^T v)^2 + (v^T v) \left(u^T u - \frac{(u^T v)^2}{v^T v}\right)", by="expand")
    calc.eq("(u^T u)(v^T v)", by="cancel")


@theorem(
    r"(A + uv^T)^{-1} = A^{-1} - \frac{A^{-1} u v^T A^{-1}}{1 + v^T A^{-1} u}",
    model="none",
    given=[BLOCKS[0], r"u, v \in \mathbb{R}^n"],
    title="Sherman–Morrison",
)
def sherman_morrison(calc: Calc) -> None:
    """Adding or removing one observation changes an inverse by a matrix of rank one."""
    calc.start(r"(A + uv^T) \left(A^{-1} - \frac{A^{-1} u v^T A^{-1}}{1 + v^T A^{-1} u}\right)")
    calc.eq(r"I + u v^T A^{-1} - \frac{u (1 + v^T A^{-1} u) v^T A^{-1}}{1 + v^T A^{-1} u}", by="expand")
    calc.eq("I", by="cancel")
    calc.hence(by="an inverse is unique")


@theorem(
    "(I + BC)^{-1} B = B (I + CB)^{-1}",
    model="none",
    given=BLOCKS[1:3],
    title="The push-through identity",
)
def push_through(calc: Calc) -> None:
    """Of two inverses of different sizes, only the smaller need be computed."""
    calc.eq("(I + BC)^{-1} B (I + CB) (I + CB)^{-1}", by="insert the identity")
    calc.eq("(I + BC)^{-1} (I + BC) B (I + CB)^{-1}", by="move $B$ across")
    calc.eq("B (I + CB)^{-1}", by="cancel")


@theorem(
    "(A + BDC)^{-1} = A^{-1} - A^{-1} B K^{-1} C A^{-1}",
    model="none",
    given=[*BLOCKS, "K := D^{-1} + C A^{-1} B"],
    title="Woodbury",
)
def woodbury(calc: Calc) -> None:
    """An update of low rank, such as a random effect added to a covariance, needs only a small inverse."""
    calc.start("(A + BDC)(A^{-1} - A^{-1} B K^{-1} C A^{-1})")
    calc.eq("I + B D C A^{-1} - (B + B D C A^{-1} B) K^{-1} C A^{-1}", by="expand")
    calc.eq("I + B D C A^{-1} - B D K K^{-1} C A^{-1}", by="definition of $K$")
    calc.eq("I", by="cancel")
    calc.hence(by="an inverse is unique")


@theorem(
    r"\det\begin{bmatrix} A & B \\ C & D \end{bmatrix} = \det(A) \det(D - C A^{-1} B)",
    model="none",
    given=BLOCKS,
    title="The determinant of a block matrix",
)
def schur_determinant(calc: Calc) -> None:
    """The second factor, the Schur complement, is what is left of one block after regression on the other."""
    calc.eq(
        r"\det\left(\begin{bmatrix} I & 0 \\ C A^{-1} & I \end{bmatrix}"
        r"\begin{bmatrix} A & B \\ 0 & D - C A^{-1} B \end{bmatrix}\right)",
        by="eliminate $C$",
    )
    calc.eq(r"\det(A) \det(D - C A^{-1} B)", by="triangular blocks")
