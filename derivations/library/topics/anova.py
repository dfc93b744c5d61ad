"""Analysis of variance

The one-way layout is argued with sums, and the other layouts with projections.
"""

from derivations.library import Calc, theorem
from derivations.library.topics.group_means import between_independent_of_within, deviations_within_group
from derivations.library.topics.inference import law_of_sse
from derivations.library.topics.matrices import projection_pythagoras
from derivations.library.topics.random_vectors import chi_squared_of_projection, mean_of_quadratic_form

ALL = r"\sum_{i=1}^k \sum_{j=1}^{n_i}"
EQUAL_MEANS = [r"c \in \mathbb{R}", r"\mu_i = c"]
AVERAGE = r"J := \frac{1}{n} \mathbf{1}_n \mathbf{1}_n^T"
RANDOM_EFFECTS = [
    r"Z \in \mathbb{R}^{n \times k}",
    r"\operatorname{rank}(Z) = k",
    r"Z \mathbf{1}_k = \mathbf{1}_n",
    r"\mu, \sigma, \tau \in \mathbb{R}",
    r"a \sim N(0, \tau^2 I_k)",
    r"\varepsilon \sim N(0, \sigma^2 I_n)",
    r"y := \mu \mathbf{1} + Za + \varepsilon",
    "P := Z (Z^T Z)^{-1} Z^T",
]
TWO_FACTORS = [
    r"y \in \mathbb{R}^n",
    r"J, P_A, P_B, P_C \in \mathbb{R}^{n \times n}",
    *(rf"{name}^T {name} = {name}" for name in ("J", "P_A", "P_B", "P_C")),
    "P_C P_A = P_A",
    "P_C P_B = P_B",
    "P_A P_B = J",
]
CONFOUNDED = [TWO_FACTORS[0], AVERAGE, "P_A := I_n", "P_B := I_n", "P_C := I_n"]
REPLICATED = [
    r"Z \in \mathbb{R}^{n \times m}",
    r"\operatorname{rank}(Z) = m",
    "P := Z (Z^T Z)^{-1} Z^T",
    "PX = X",
    r"SSPE := \|y - Py\|^2",
    r"SSLF := \|Py - \hat y\|^2",
]


@theorem(
    ALL + r" (y_{ij} - m_i)^2 = SSE + \sum_{i=1}^k n_i (\bar y_i - m_i)^2",
    model="oneway",
    given=[r"m \in \mathbb{R}^k"],
    title="Group means are the coefficients",
)
def group_means_are_least_squares(calc: Calc) -> None:
    """With a dummy for each group, any coefficients $m_i$ but the group means add to the error."""
    calc.eq(ALL + r" ((y_{ij} - \bar y_i) + (\bar y_i - m_i))^2", by=r"add and subtract $\bar y_i$")
    calc.eq(
        r"SSE + 2 " + ALL + r" (y_{ij} - \bar y_i)(\bar y_i - m_i) + \sum_{i=1}^k n_i (\bar y_i - m_i)^2", by="expand"
    )
    calc.eq(r"SSE + \sum_{i=1}^k n_i (\bar y_i - m_i)^2", by=deviations_within_group)


@theorem("SST = SSE + SSG", model="oneway", title="The one-way decomposition")
def oneway_decomposition(calc: Calc) -> None:
    """The variation splits into a part within the groups and a part between them, whatever their sizes."""
    calc.eq(ALL + r" (y_{ij} - \bar y)^2", by="definition")
    calc.eq(r"SSE + \sum_{i=1}^k n_i (\bar y_i - \bar y)^2", by=group_means_are_least_squares)
    calc.eq("SSE + SSG", by="definition")


@theorem(r"E\left[\frac{SSE}{n - k}\right] = \sigma^2", model="oneway", title="The mean square within groups")
def oneway_mean_square_within(calc: Calc) -> None:
    """It estimates the variance whether or not the means of the groups differ."""
    calc.eq(r"\frac{1}{n - k} \sum_{i=1}^k E\left[\sum_{j=1}^{n_i} (y_{ij} - \bar y_i)^2\right]", by="linearity")
    calc.eq(r"\frac{1}{n - k} \sum_{i=1}^k (n_i - 1) \sigma^2", by=mean_of_quadratic_form)
    calc.eq(r"\sigma^2", by="the sizes sum to $n$")


@theorem(
    r"E\left[\frac{SSG}{k - 1}\right] = \sigma^2 + \frac{1}{k - 1} \sum_{i=1}^k n_i (\mu_i - m)^2",
    model="oneway",
    given=[r"m := \frac{1}{n} \sum_{i=1}^k n_i \mu_i"],
    title="The mean square between groups",
)
def oneway_mean_square_between(calc: Calc) -> None:
    """Any difference between the means makes it larger, so only a large $F$ counts against the null hypothesis."""
    calc.start("E[SSG]")
    calc.eq(r"\sum_{i=1}^k n_i E[\bar y_i^2] - n E[\bar y^2]", by="expand")
    calc.eq(r"\sum_{i=1}^k (\sigma^2 + n_i \mu_i^2) - (\sigma^2 + n m^2)", by="variance plus squared mean")
    calc.eq(r"(k - 1) \sigma^2 + \sum_{i=1}^k n_i (\mu_i - m)^2", by="collect")
    calc.hence(by="divide by $k - 1$")


@theorem(r"\frac{SSE}{\sigma^2} \sim \chi^2_{n-k}", model="oneway", title="The law within groups")
def oneway_law_within(calc: Calc) -> None:
    r"""It is the sum of squares over $\sigma^2$ that has this law, and it has it whatever the means."""
    calc.eq(r"\frac{1}{\sigma^2} " + ALL + r" (y_{ij} - \bar y_i)^2", by="definition")
    calc.sim(r"\chi^2_{n-k}", by=("a projection of rank $n - k$", chi_squared_of_projection))


@theorem(r"\frac{SSG}{\sigma^2} \sim \chi^2_{k-1}", model="oneway", given=EQUAL_MEANS, title="The law between groups")
def oneway_law_between(calc: Calc) -> None:
    """Unlike the law within groups, this one holds only when the means are equal."""
    calc.eq(r"\frac{1}{\sigma^2} \sum_{i=1}^k n_i ((\bar y_i - c) - (\bar y - c))^2", by="centre at the common mean")
    calc.sim(r"\chi^2_{k-1}", by=("a projection of rank $k - 1$", chi_squared_of_projection))
    calc.needs("equal means", given=[])


@theorem(
    r"\frac{SSG/(k - 1)}{SSE/(n - k)} \sim F_{k-1, n-k}", model="oneway", given=EQUAL_MEANS, title="The one-way F test"
)
def oneway_f(calc: Calc) -> None:
    """It compares two estimates of the variance, which agree on average only if the means are equal."""
    calc.have(r"\frac{SSG}{\sigma^2} \sim \chi^2_{k-1}", by=oneway_law_between)
    calc.have(r"\frac{SSE}{\sigma^2} \sim \chi^2_{n-k}", by=oneway_law_within)
    calc.have(r"SSG \perp SSE", by=between_independent_of_within)
    calc.hence(by="definition of the $F$ law")


@theorem(
    r"E[y^T (I - P) y] = (n - k) \sigma^2",
    model="none",
    given=RANDOM_EFFECTS,
    title="Random effects: within groups",
)
def random_effects_mean_square_within(calc: Calc) -> None:
    """The columns of $Z$ are the dummies of the groups, and the random effects $a$ cancel within groups."""
    calc.eq(r"E[\varepsilon^T (I - P) \varepsilon]", by="$PZ = Z$")
    calc.eq(r"\sigma^2 \operatorname{tr}(I - P)", by=mean_of_quadratic_form)
    calc.eq(r"(n - k) \sigma^2", by="$P$ has rank $k$")


@theorem(
    r"E\left[\frac{y^T (P - J) y}{k - 1}\right] = \sigma^2 + n_0 \tau^2",
    model="none",
    given=[*RANDOM_EFFECTS, AVERAGE, r"n_0 := \frac{\operatorname{tr}(Z^T Z) - \|Z^T \mathbf{1}\|^2 / n}{k - 1}"],
    title="Random effects: between groups",
)
def random_effects_mean_square_between(calc: Calc) -> None:
    r"""For dummies, $n_0 = (n - \sum_i n_i^2 / n)/(k - 1)$, which for equal groups is their size.

    Solving for $\tau^2$ estimates the variance between groups.
    """
    calc.start("E[y^T (P - J) y]")
    calc.eq(r"\operatorname{tr}((P - J)(\sigma^2 I + \tau^2 Z Z^T))", by=mean_of_quadratic_form)
    calc.eq(r"(k - 1) \sigma^2 + \tau^2 \operatorname{tr}(Z^T Z - Z^T J Z)", by="$PZ = Z$")
    calc.eq(r"(k - 1)(\sigma^2 + n_0 \tau^2)", by="definition of $n_0$")
    calc.hence(by="divide by $k - 1$")


@theorem(
    r"\|y - Jy\|^2 = \|(P_A - J) y\|^2 + \|(P_B - J) y\|^2 + \|(P_C - P_A - P_B + J) y\|^2 + \|y - P_C y\|^2",
    model="none",
    given=TWO_FACTORS,
    title="The balanced two-factor decomposition",
)
def two_factor_decomposition(calc: Calc) -> None:
    """The projections $J$, $P_A$, $P_B$ and $P_C$ take the grand mean and the means by row, by column and by cell.

    Balance is $P_A P_B = J$. The four terms are the two main effects, the interaction and the error.
    """
    calc.have("(P_A - J)(P_B - J) = 0", by="balance")
    calc.start(r"\|y - Jy\|^2")
    calc.eq(r"\|(P_C - J) y\|^2 + \|y - P_C y\|^2", by=projection_pythagoras)
    calc.eq(r"\|(P_A + P_B - 2J) y\|^2 + \|(P_C - P_A - P_B + J) y\|^2 + \|y - P_C y\|^2", by=projection_pythagoras)
    calc.eq(
        r"\|(P_A - J) y\|^2 + \|(P_B - J) y\|^2 + \|(P_C - P_A - P_B + J) y\|^2 + \|y - P_C y\|^2",
        by="the main effects are orthogonal",
    )
    calc.needs("balance", given=CONFOUNDED)


@theorem("SSE = SSPE + SSLF", given=REPLICATED, title="Pure error and lack of fit")
def lack_of_fit_decomposition(calc: Calc) -> None:
    """Let $Z$ have a dummy for each distinct row of $X$.

    The error splits into the scatter among replicates, which no model could remove, and the misfit of their means.
    """
    calc.eq(r"\|(I - P) \hat e\|^2 + \|P \hat e\|^2", by=projection_pythagoras)
    calc.eq(r"\|y - Py\|^2 + \|Py - \hat y\|^2", by=r"$P \hat y = \hat y$")
    calc.eq("SSPE + SSLF", by="definition")


@theorem(
    r"\frac{SSLF/(m - p)}{SSPE/(n - m)} \sim F_{m-p, n-m}",
    given=[*REPLICATED, "m > p", "n > m"],
    title="The test for lack of fit",
)
def f_of_lack_of_fit(calc: Calc) -> None:
    """Replicates give an estimate of the variance that does not rest on the model, and so a test of the model."""
    calc.have(r"\frac{SSLF}{\sigma^2} \sim \chi^2_{m-p}", by=chi_squared_of_projection)
    calc.have(r"\frac{SSPE}{\sigma^2} \sim \chi^2_{n-m}", by=law_of_sse)
    calc.have(r"SSLF \perp SSPE", by="$(P - H)(I - P) = 0$")
    calc.hence(by="definition of the $F$ law")
