"""Random claims about laws, moments, probabilities and densities."""

import contextlib
import re
from random import Random

from derivations.errors import InputError
from derivations.latex import read_claim, read_expression, to_latex
from derivations.search import closed_form, law_of
from tests.prover.random_claims.algebra import BUDGET

FIXED = ["a > 0", "b > 0", r"c \in \mathbb{R}"]
SETTINGS = [
    ([r"u \sim N(c, a)", r"v \sim N(0, 1)", r"w \sim \chi^2_d", "d > 2"], "uvw"),
    ([r"u \sim N(0, a)", r"v \mid u \sim N(c u, b)", r"w \mid v \sim N(v, 1)"], "uvw"),
    ([r"u \sim \operatorname{Gamma}(a, b)", r"v \sim \operatorname{Gamma}(2, b)", r"w \sim \chi^2_d(a)"], "uvw"),
    (
        [
            r"u \sim \operatorname{Gamma}(a, b)",
            r"v \mid u \sim \operatorname{Poisson}(u)",
            r"w \sim \operatorname{Poisson}(a)",
        ],
        "uvw",
    ),
    ([r"u \sim t_d", r"v \sim F_{d,q}", r"w \sim \operatorname{Beta}(a, 2)", "d > 2", "q > 2"], "uvw"),
    ([r"u \sim \operatorname{Gamma}(2, b)", r"v \mid u \sim N(c, 1/u)", r"w \sim N(0, 1)"], "uvw"),
]
SHAPES = [
    "X",
    "X",
    "K X",
    "X + Y",
    "X - Y",
    "X^2",
    "X Y",
    "X^2 + Y^2",
    r"\frac{X}{Y}",
    r"\frac{X}{X + Y}",
    r"\frac{K}{X}",
]
SHAPES += [r"\frac{X}{\sqrt{Y/K}}", r"\frac{X^2}{Y/K}", r"\exp(K X)", "1 - X", "(X - K)^2", r"\sqrt{X}", "X^3", "-X"]
LAWS = [
    "N(K, K)",
    r"\chi^2_d",
    r"\chi^2_1(K)",
    "t_d",
    "F_{1,d}",
    r"\operatorname{Gamma}(K, K)",
    r"\operatorname{Beta}(K, K)",
]
LAWS += [r"\operatorname{Poisson}(K)"]
VALUES = [
    "E[S]",
    r"\operatorname{Var}(S)",
    r"E[S \mid Y]",
    r"\operatorname{Var}(X \mid S)",
    r"P(S \le K)",
    "P(|X| > K)",
]
VALUES += [r"P(-K < X < K)", r"\operatorname{Cov}(S, Y)"]
OF_LAWS = [r"S \sim L", r"S \perp S", r"X \mid Y \sim L", *["S"] * 4, *VALUES]
OF_DENSITIES = [
    *(r"p(X \mid Y) \propto " + right for right in ("p(X, Y)", "p(X)", r"p(Y \mid X) p(X)", r"\exp(-K X^2 + K X Y)")),
    r"X \mid Y \sim L",
    r"\log p(X \mid Y)",
    r"\log p(X)",
    r"\log p(X, Y) - \log p(X)",
    r"\frac{\partial}{\partial a} \log p(X)",
    r"E\left[\frac{\partial^2}{\partial b^2} \log p(X)\right]",
    r"\log \mathcal{N}(K \mid K, K)",
    r"D_{\mathrm{KL}}(N(K, K) \| N(K, K))",
    r"\int_{\mathbb{R}} (t - K)^2 \exp(-K t^2 + K t) \, dt",
]


def filled(rng, template, symbols):
    """Each capital that is a blank gets a statistic, a law, a random symbol or a constant."""
    pools = {"S": SHAPES, "L": LAWS, "X": symbols, "Y": symbols, "K": ["1", "2", "a", "b", "c", "(a + 2)", "0"]}
    chosen = dict(zip("XY", rng.sample(symbols, 2), strict=True)) if rng.random() < 0.8 else {}

    def blank(match):
        text = chosen.get(match[0]) or fill(rng.choice(pools[match[0]]))
        return f"{{{text}}}" if match[0] == "K" else text

    def fill(text):
        return re.sub(r"\b[SLXYK]\b", blank, text)

    return fill(template)


def _texts(rng, template, given, symbols):
    """A guess, most likely false; or what the prover itself says that a law or a value is, with a near miss."""
    text = filled(rng, template, symbols)
    if re.search(r"\\(sim|perp|propto)", template):
        yield text
    elif found := (law_of if template == "S" else closed_form)(*read_expression(text, "none", given), BUDGET):
        claim = text + (r" \sim " if template == "S" else " = ") + to_latex(found)
        yield claim
        yield claim.replace(*rng.sample([*symbols, "2", "1"], 2), 1)


def claims(seed, templates):
    rng = Random(seed)
    while True:
        laws, symbols = rng.choice(SETTINGS)
        given = FIXED + laws
        with contextlib.suppress(InputError):
            for text in _texts(rng, rng.choice(templates), given, symbols):
                reading = read_claim(text, "none", given)
                yield "none", given, reading.context, reading.relations[0]
