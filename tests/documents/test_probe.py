from collections import Counter

import pytest

from derivations.documents.judging.probe import probe
from derivations.latex import ReadError, read_claim
from tests.prover.corpus import claims


def guess(claim, model="none", given=()):
    reading = read_claim(claim, model, given)
    found = {probe(reading.context, relation) for relation in reading.relations}
    return False if False in found else None if None in found else True


@pytest.mark.parametrize(
    ("claim", "model", "given", "expected"),
    [
        (r"\nabla_b \|y - Xb\|^2 = -2X^T(y - Xb)", "linear", [], True),
        (r"\nabla_b^2 \|y - Xb\|^2 = X^T X", "linear", [], False),
        (r"E[SSE] = (n - p)\sigma^2", "linear", [], True),
        (r"\hat\beta \sim N(\beta, \sigma^2 X^T X)", "linear", [], False),
        (r"\operatorname{Var}(SSE) = 0", "linear", [], None),
        ("E[uv] = E[u] E[v]", "none", [r"u, v \in \mathbb{R}", r"u \text{ is random}", r"v \text{ is random}"], False),
        (r"b = (A^T A)^{-1} A^T c", "none", [r"A \in \mathbb{R}^{n \times p}", "A^T A b = A^T c"], True),
        ("Q Q^T = I", "none", [r"Q \in \mathbb{R}^{n \times p}", "Q^T Q = I"], False),
    ],
)
def test_a_probe_tells_what_it_can(claim, model, given, expected):
    assert guess(claim, model, given) is expected


def test_a_probe_never_doubts_a_true_claim_and_catches_most_false_ones():
    counts = Counter()
    for claim in claims("textbook", "exercises", holds=(True, False)):
        try:
            found = guess(claim["claim"], claim["model"], claim["given"])
        except ReadError:
            continue
        assert not (claim["holds"] and found is False), claim["id"]
        counts[claim["holds"], found] += 1
    assert counts[False, False] > 4 * counts[False, True]
    assert counts[True, True] > 70
