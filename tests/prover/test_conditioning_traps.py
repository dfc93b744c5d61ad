"""False claims on conditioning and limits that a careless kernel would prove, and readings that nobody meant."""

import json
from pathlib import Path

import pytest

from derivations import prove
from derivations.latex import read_claim, read_expression, to_latex
from derivations.search import closed_form, find_proof
from derivations.search.limit_laws import limiting_law
from tests.prover.corpus import each

TRAPS = [
    *map(json.loads, (Path(__file__).parent / "conditioning_traps.jsonl").read_text(encoding="utf-8").splitlines())
]
DRAWS = [r"\mu \in \mathbb{R}", r"\sigma > 0", r"z_i \overset{iid}{\sim} (\mu, \sigma^2)"]
PAIR = [r"X, Y \in \mathbb{R}", r"X, Y \text{ are random}"]


@each(TRAPS)
def test_the_prover_alone_finds_no_proof(claim):
    reading = read_claim(claim["claim"], claim["model"], claim["given"])
    assert find_proof(reading.context, reading.relations[0], 20_000) is None


@pytest.mark.parametrize(
    ("model", "given", "claim", "verdict"),
    [
        ("none", [*PAIR, r"E[Y \mid X = x] = a + b x"], "E[Y] = a + b E[X]", "proved"),
        ("none", DRAWS, r"\bar z_n \xrightarrow{p} \mu", "proved"),
        ("none", DRAWS, r"\bar z \xrightarrow{d} N(\mu, \sigma^2/n)", "unread"),
        ("none", DRAWS, r"\sqrt{n}(\bar z - \mu) \xrightarrow{d} N(0, \sigma^2/n)", "refuted"),
        ("none", DRAWS, r"\bar z \to \mu", "unread"),
        ("simple", [], r"E[y_i \mid x_i = 1] = \beta_0 + \beta_1", "unread"),
        ("linear", [r"X \text{ is random}"], r"E[\hat\beta] = \beta", "proved"),
        ("ridge", [], r"\lim_{\lambda \to 0} \hat\beta_\lambda = \hat\beta", "proved"),
        ("sampled", [r"E[x_i \varepsilon_i] = \gamma"], r"\hat\beta \xrightarrow{p} \beta", "refuted"),
        (
            "random",
            [r"\gamma \in \mathbb{R}^p", r"E[\varepsilon \mid X] = X\gamma"],
            r"E[\hat\beta] = \beta",
            "refuted",
        ),
    ],
)
def test_a_claim_is_read_as_it_is_meant(model, given, claim, verdict):
    assert prove(claim, model, given).verdict == verdict


def test_a_counterexample_lists_the_cases_of_a_joint_law():
    found = prove(r"E[Y \mid X] = E[Y]", "none", PAIR).counterexample
    assert any("(X, Y) = (" in line and "equally likely" in line for line in found.lines())


def test_limits_come_back_in_the_names_of_the_model():
    context, error = read_expression(r"\sqrt{n}(\hat\beta - \beta)", "sampled")
    assert to_latex(limiting_law(context, error), fitted=True) == r"N(0, Q^{-1} \Omega Q^{-1})"
    context, limit = read_expression(r"\operatorname{plim} S^2", "sampled")
    assert to_latex(closed_form(context, limit)) == r"E[\varepsilon_i^2]"
