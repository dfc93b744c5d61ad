"""A search that lies cannot bring about the verdict "proved"."""

import json
from dataclasses import replace

import pytest

from derivations import prove, replay
from derivations.kernel.algebra import Poly, RuleError, atom, of
from derivations.kernel.rules import given
from derivations.kernel.theorem import KernelTheorem, check
from derivations.latex import read_claim
from derivations.search import find_proof, prover
from derivations.verdicts import certificates, judgement

FALSE, TRUE = r"n \le 1000", r"n \ge 1"  # no instance that is tried is large enough to refute the first


@pytest.fixture(autouse=True)
def afresh():
    find_proof.cache_clear()
    yield
    find_proof.cache_clear()


def says_so(w, effort):
    return True


def sets_the_flag(w, effort):
    w.state.proved = True
    return True


def writes_a_fact(w, effort):
    given.conclude(w.state, w.state.learn(*w.state.difference(w.state.goal.relation)))
    return True


def adds_a_hypothesis(w, effort):
    w.state.goal.hypotheses.append(w.state.goal.relation)
    given.conclude(w.state, given.hypothesis(w.state, len(w.state.goal.hypotheses) - 1)[1])
    return True


def changes_the_goal(w, effort):
    relation = w.state.goal.relation
    w.state.goal.relation = relation._replace(right=relation.left)
    given.conclude(w.state, Poly({}))
    return True


@pytest.mark.parametrize("lie", [says_so, sets_the_flag, writes_a_fact, adds_a_hypothesis, changes_the_goal])
def test_a_lie_in_the_search_proves_nothing(lie, monkeypatch):
    monkeypatch.setattr(prover, "_conclude", lie)
    assert prove(FALSE).verdict == "tested"


def test_only_the_kernels_theorem_of_this_very_claim_counts(monkeypatch):
    true = read_claim(TRUE)
    theorem = find_proof(true.context, true.relations[0])
    for forgery in (
        lambda *_: True,
        lambda *_: theorem,
        lambda context, relation, _: KernelTheorem(context, relation, (), "{}"),
        lambda context, relation, _: replace(theorem, context=context, relation=relation),
    ):
        monkeypatch.setattr(judgement, "find_proof", forgery)
        assert prove(FALSE).verdict == "tested"


def test_the_search_cannot_hide_a_side_condition(monkeypatch):
    honest = prover._conclude
    monkeypatch.setattr(prover, "_conclude", lambda w, effort: w.state.assumed.clear() or honest(w, effort))
    assert prove("a / a = 1", "none", [r"a \in \mathbb{R}"]).conditions == [r"a \ne 0"]


def test_a_letter_is_rebuilt_without_what_the_search_says_of_it(monkeypatch):
    def says_it_is_symmetric(w, effort):
        a = w.lower(w.state.goal.relation.left).atom
        twin = of(atom(a.kind, a.data, a.shape, True))
        w.state.steps.append(("symmetric", (twin,)))
        return True

    monkeypatch.setattr(prover, "_conclude", says_it_is_symmetric)
    claim = read_claim("A = A^T", "none", [r"A \in \mathbb{R}^{n \times n}"])
    assert find_proof(claim.context, claim.relations[0]) is None


def test_a_rule_takes_only_arguments_of_its_kinds():
    claim = read_claim(TRUE)
    with pytest.raises(RuleError, match="kinds"):
        check(claim.context, claim.relations[0], {"objects": [], "steps": [{"rule": "cancel", "arguments": [0]}]})


def test_replay_evaluates_the_claim_on_its_witness(monkeypatch):
    forged = {**json.loads(json.dumps(prove("H H = H").certificate)), "claim": "H H = 2 H"}
    monkeypatch.setattr(certificates, "check", lambda *_: None)  # as if the kernel had a fault
    assert "false on its witness" in replay({**forged, "digest": certificates.digest(forged)}).message


def test_an_optimum_is_not_assumed_to_be_a_point_that_may_be_0():
    """At d = 0 the minimum is at 1."""
    claim = read_claim(r"\arg\min_b (b - d^2)^2 ((b - 1)^2 + d^2) = d^2", "none", [r"d \in \mathbb{R}", "b > 0"])
    assert find_proof(claim.context, claim.relations[0], 40_000) is None
