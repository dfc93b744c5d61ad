"""Past its limits the answer is a refusal or "I don't know", under a cap on memory and processor time."""

import json
import subprocess
import sys

import pytest

resource = pytest.importorskip("resource")

SQUARE = r"A, B, C, D \in \mathbb{R}^{n \times n}"
DOUBLING = ["A_{0} := A + B", *(f"A_{{{k + 1}}} := A_{{{k}}} A_{{{k}}} + C" for k in range(40))]
HUGE = {
    "brackets": ("(" * 5000 + "A" + ")" * 5000 + " = A", []),
    "fonts": (r"\mathbf{" * 5000 + "A" + "}" * 5000 + " = A", []),
    "accents": (r"\hat" * 5000 + " A = A", []),
    "functions": (r"\operatorname{tr}" * 5000 + " A = 0", []),
    "signs": ("-" * 5000 + "A = A", []),
    "primes": ("A" + "'" * 5000 + " = A", []),
    "divisions": ("A" + "/2" * 5000 + " = A", []),
    "long": ("A + " * 100_000 + "A = A", []),
    "tower": ("9^{9^{9^{9^{9}}}} = 2", []),
    "repeated powers": ("(((9^{999})^{999})^{999})^{999} = 2", []),
    "exponent": ("A^{1000000} = A", []),
    "expansion": ("(A + B + C + D)^{60} = (D + C + B + A)^{30} (A + B + D + C)^{30}", []),
    "digits": ("9" * 9000 + " = 1", []),
    "size": ("Z = Z", [r"Z \in \mathbb{R}^{1000000 \times 1000000}"]),
    "large size": ("Z^T Z = Z Z^T", [r"Z \in \mathbb{R}^{900 \times 900}"]),
    "size by a hypothesis": ("AB = BA", ["n > 10^{9}"]),
    "doubling definitions": ("A_{40} = A_{39}", DOUBLING),
    "nested sums": (r"\sum_{i=1}^n \sum_{j=1}^n " * 12 + "A_{ij} = 0", []),
    "high moment": ("E[(z^T A z)^{40}] = 0", [r"z \sim N(0, I_n)"]),
    "moment of sums": (r"Var(\sum_i (Az)_i^4 \sum_j (Bz)_j^2) \ge 0", [r"z \sim N(0, I_n)"]),
    "derivatives": (r"\nabla_t " * 30 + r"\exp(t^2)/(1 + t^2) = 0", [r"t \in \mathbb{R}"]),
}


def capped():
    resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))


@pytest.mark.parametrize("name", HUGE)
def test_a_huge_claim_gets_an_answer(name, tmp_path):
    claim, given = HUGE[name]
    (tmp_path / "c.jsonl").write_text(json.dumps({"claim": claim, "model": "none", "given": [SQUARE, *given]}))
    command = [sys.executable, "-m", "derivations", "prove", "--file", tmp_path / "c.jsonl", "--json"]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", preexec_fn=capped)
    assert done.stderr == ""
    assert json.loads(done.stdout)["verdict"] in ("unread", "undecided", "tested", "refuted")
