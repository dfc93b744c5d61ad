"""Large samples

An estimator is a smooth function of averages. Each average settles on its mean, and strays from it as a normal does.
"""

from derivations.library import Calc, theorem

DRAWS = [r"\mu \in \mathbb{R}", r"\sigma > 0", r"z_i \overset{iid}{\sim} (\mu, \sigma^2)"]
GRAM = r"\frac{1}{n} X^T X"
SCORE = r"\frac{1}{\sqrt{n}} X^T \varepsilon"
SANDWICH = r"Q^{-1} \Omega Q^{-1}"


@theorem(
    r"\sqrt{n} (\log(\bar z) - \log(\mu)) \xrightarrow{d} N(0, \sigma^2 / \mu^2)",
    model="none",
    given=[*DRAWS, r"\mu > 0"],
    title="The delta method",
)
def delta_method(calc: Calc) -> None:
    """Near the limit a smooth function is its tangent, so the variance gains the square of the slope."""
    calc.have(r"\sqrt{n} (\bar z - \mu) \xrightarrow{d} N(0, \sigma^2)", by="the central limit theorem")
    calc.have(r"\sqrt{n} (\log(\bar z) - \log(\mu) - (\bar z - \mu) / \mu) \xrightarrow{p} 0", by="Taylor's theorem")
    calc.hence(by="Slutsky's theorem")


@theorem(r"\operatorname{plim} \hat\beta = \beta", model="sampled", title="Least squares is consistent")
def ols_consistent(calc: Calc) -> None:
    """It is enough that each error is uncorrelated with its own regressors."""
    calc.eq(
        rf"\operatorname{{plim}} \beta + \left({GRAM}\right)^{{-1}} \frac{{1}}{{n}} X^T \varepsilon", by="the model"
    )
    calc.eq(r"\beta + Q^{-1} E[x_i \varepsilon_i]", by="the law of large numbers")
    calc.eq(r"\beta", by=r"$E[x_i \varepsilon_i] = 0$")


@theorem(
    r"\operatorname{plim} \frac{\sum_{i=1}^n w_i y_i}{\sum_{i=1}^n w_i^2} = \beta \frac{E[x_i^2]}{E[x_i^2] + E[v_i^2]}",
    model="none",
    given=[
        r"x_i, v_i, u_i, \beta \in \mathbb{R}",
        r"(x_i, v_i, u_i) \text{ are iid}",
        r"y_i := \beta x_i + u_i",
        "w_i := x_i + v_i",
        "E[x_i u_i] = 0",
        "E[x_i v_i] = 0",
        "E[u_i v_i] = 0",
    ],
    title="Measurement error attenuates",
)
def attenuation(calc: Calc) -> None:
    """Noise in a regressor pulls its slope towards 0, however large the sample."""
    calc.eq(r"\frac{E[w_i y_i]}{E[w_i^2]}", by="the law of large numbers")
    calc.eq(r"\beta \frac{E[x_i^2]}{E[x_i^2] + E[v_i^2]}", by="the cross moments are 0")


@theorem(
    rf"\sqrt{{n}} (\hat\beta - \beta) \xrightarrow{{d}} N(0, {SANDWICH})",
    model="sampled",
    title="Least squares is normal in large samples",
)
def ols_asymptotically_normal(calc: Calc) -> None:
    """The sandwich asks neither for normal errors nor for equal variances."""
    calc.have(rf"\sqrt{{n}} (\hat\beta - \beta) = \left({GRAM}\right)^{{-1}} {SCORE}", by="the model")
    calc.have(rf"{GRAM} \xrightarrow{{p}} Q", by="the law of large numbers")
    calc.have(rf"{SCORE} \xrightarrow{{d}} N(0, \Omega)", by="the central limit theorem")
    calc.hence(by="Slutsky's theorem")


@theorem(
    r"\operatorname{plim} \frac{1}{n} \sum_{i=1}^n \hat e_i^2 x_i x_i^T = \Omega",
    model="sampled",
    title="White's filling is consistent",
)
def white_consistent(calc: Calc) -> None:
    """No squared residual estimates its own variance, but their weighted average is right."""
    calc.eq(r"\operatorname{plim} \frac{1}{n} \sum_{i=1}^n \varepsilon_i^2 x_i x_i^T", by=ols_consistent)
    calc.eq(r"\Omega", by="the law of large numbers")


@theorem(
    r"n (\hat\beta - \beta)^T R^T (R V R^T)^{-1} R (\hat\beta - \beta) \xrightarrow{d} \chi^2_q",
    model="sampled",
    given=[r"R \in \mathbb{R}^{q \times p}", f"V := {SANDWICH}"],
    title="The Wald test",
)
def wald_limit(calc: Calc) -> None:
    """It has a degree of freedom for each restriction. Any consistent estimate may stand for $V$."""
    calc.have(r"\sqrt{n} R (\hat\beta - \beta) \xrightarrow{d} N(0, R V R^T)", by=ols_asymptotically_normal)
    calc.hence(by="a normal vector, squared in the inverse of its variance")


@theorem(
    r"\sqrt{n} (\hat\beta - \beta) \xrightarrow{d} N(0, \sigma^2 (G^T Q^{-1} G)^{-1})",
    model="iv",
    given=[r"E[\varepsilon_i^2 \mid z_i] = \sigma^2"],
    title="Two-stage least squares in large samples",
)
def two_stage_asymptotically_normal(calc: Calc) -> None:
    """The less the instruments move the regressors, the larger the variance."""
    calc.have(r"\frac{1}{n} X^T P_Z X \xrightarrow{p} G^T Q^{-1} G", by="the law of large numbers")
    calc.have(r"\Omega = \sigma^2 Q", by="the tower rule")
    calc.have(
        r"\frac{1}{\sqrt{n}} X^T P_Z \varepsilon \xrightarrow{d} N(0, \sigma^2 G^T Q^{-1} G)",
        by="the central limit theorem",
    )
    calc.hence(by="Slutsky's theorem")
    calc.needs("equal variances", given=[])
