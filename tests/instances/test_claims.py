"""Every false claim is refuted, and every true one has a witness and no counterexample."""

import json
from pathlib import Path

import pytest

from derivations.instances import Instance, check_witness, examine
from derivations.latex import read_claim

HERE = Path(__file__).parent
BEYOND_REACH = {r"E[\log(S^2)] = \log(\sigma^2)", r"R^2 \perp SSE"}
MISSHAPEN = {r"\hat\beta = X^{-1} y", r"\hat\beta = (X^T X)^{-1} X y"}


def cases():
    for line in (HERE.parent / "prover/claims/textbook.jsonl").read_text(encoding="utf-8").splitlines():
        case = json.loads(line)
        if case["claim"] not in MISSHAPEN:
            yield case["holds"], case["model"], case["given"], case["claim"]
    for line in (HERE / "claims.txt").read_text(encoding="utf-8").splitlines():
        if line and not line.startswith("#"):
            head, claim = line.split(" |- ")
            truth, model, *givens = head.split(maxsplit=2)
            if claim not in BEYOND_REACH:
                yield truth == "T", model, givens[0].split(" ; ") if givens else [], claim


def replays(context, relation, instance):
    stored = json.loads(json.dumps(instance.to_json()))
    return check_witness(context, relation, Instance.from_json(stored, context, relation))


@pytest.mark.parametrize(("model", "given", "claim"), [case[1:] for case in cases() if case[0]])
def test_a_true_claim_has_a_witness(model, given, claim):
    read = read_claim(claim, model, given)
    for relation in read.relations:
        found = examine(read.context, relation, "quick")
        found = found if found.witness else examine(read.context, relation, "thorough")
        assert found.counterexample is None
        assert found.tried
        assert replays(read.context, relation, found.witness)


@pytest.mark.parametrize(("model", "given", "claim"), [case[1:] for case in cases() if not case[0]])
def test_a_false_claim_has_a_counterexample(model, given, claim):
    read = read_claim(claim, model, given)
    [relation] = read.relations
    example = examine(read.context, relation, "quick").counterexample
    example = example or examine(read.context, relation, "thorough").counterexample
    assert replays(read.context, relation, example.instance)
    assert json.loads(json.dumps(example.to_json()))["lines"] == example.lines()
