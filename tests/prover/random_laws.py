"""Random claims about laws, moments, probabilities and densities. None may be both provable and refutable.

`python -m tests.prover.random_laws COUNT [SEED]` is the long run.
"""

import sys
from collections import Counter
from itertools import islice
from random import Random

from derivations.errors import InputError
from derivations.instances import examine
from derivations.latex import read_claim, read_expression, to_latex
from derivations.search import closed_form, find_proof, law_of

BUDGET = 30_000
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
VALUES += [r"P(-K < X < K)", r"\log p(X \mid Y)", r"\log p(X)", r"\operatorname{Cov}(S, Y)"]
RELATIONS = [r"S \sim L", r"S \perp S", r"X \mid Y \sim L", r"p(X \mid Y) \propto p(X, Y)", r"p(X \mid Y) \propto p(X)"]


def filled(rng, template, symbols):
    """Each capital that is a blank gets a statistic, a law, a random symbol or a constant."""
    pools = {"S": SHAPES, "L": LAWS, "X": symbols, "Y": symbols, "K": ["1", "2", "a", "b", "c", "(a + 2)", "0"]}
    chosen = dict(zip("XY", rng.sample(symbols, 2), strict=True)) if rng.random() < 0.8 else {}

    def fill(text):
        pieces = (
            chosen.get(k) or (f"{{{fill(rng.choice(pools[k]))}}}" if k == "K" else fill(rng.choice(pools[k])))
            if k in pools
            else k
            for k in text
        )
        return "".join(pieces)

    return fill(template)


def claims(seed):
    """Guesses, most of them false; and what the prover itself says that a law or a value is, with near misses."""
    rng = Random(seed)
    while True:
        laws, symbols = rng.choice(SETTINGS)
        given, kind = FIXED + laws, rng.randrange(3)
        if kind == 0:
            yield given, filled(rng, rng.choice(RELATIONS), symbols)
            continue
        text = filled(rng, "S" if kind == 1 else rng.choice(VALUES), symbols)
        try:
            found = (law_of if kind == 1 else closed_form)(*read_expression(text, "none", given), BUDGET)
        except InputError:
            continue
        if found is not None:
            claim = text + (r" \sim " if kind == 1 else " = ") + to_latex(found)
            yield given, claim
            yield given, claim.replace(*rng.sample([*symbols, "2", "1"], 2), 1)


def run(count, seed):
    tally, clashes = Counter(), []
    for given, claim in islice(claims(seed), count):
        try:
            reading = read_claim(claim, "none", given)
        except InputError:
            tally["unread"] += 1
            continue
        proved = find_proof(reading.context, reading.relations[0], BUDGET) is not None
        refuted = examine(reading.context, reading.relations[0], "quick").counterexample is not None
        tally["proved" if proved else "refuted" if refuted else "open"] += 1
        clashes += [(given, claim)] * (proved and refuted)
    return tally, clashes


if __name__ == "__main__":
    print(*run(int(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 0), sep="\n")
