"""Each rule of the kernel against the exact evaluator.

A real proof is replayed up to a use of the rule. Hypothesis then alters that step's arguments, and whatever facts the
kernel accepts must hold on exact instances.
"""

from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from derivations.instances import examine
from derivations.kernel.algebra import LimitError, Poly, RuleError
from derivations.kernel.state import RULES, State
from derivations.search.workspace import Workspace
from derivations.search.writing import Writer
from derivations.terms import Relation, build, subterms
from tests.prover.corpus import claims, result

FUEL = 400_000


@cache
def uses():
    """For each rule, its uses in the shortest proofs."""
    found = {name: {} for name in RULES}
    judgements = [j for claim in claims(holds=[True]) for j in result(claim).judgements if j.proof]
    for state in sorted((j.proof.state for j in judgements), key=lambda state: len(state.steps)):
        for k, (name, _) in enumerate(state.steps):
            found[name].setdefault(id(state), (state, k))
    return {name: list(places.values())[:6] for name, places in found.items()}


@cache
def before(proof, k):
    state = State(proof.goal, FUEL * 10)
    for name, arguments in proof.steps[:k]:
        RULES[name](state, *arguments)
    return state


def polynomials(item):
    if isinstance(item, tuple | list):
        return [p for part in item for p in polynomials(part)]
    return [item] if isinstance(item, Poly) else []


def altered(item, old, new):
    if isinstance(item, tuple | list):
        return [altered(part, old, new) for part in item]
    return new if item is old else item


def facts(state):
    signs = {("succ" if strict else "succeq", p) for p, strict in state.signs.items()}
    return {("=", p) for p in state.zeros} | signs | {("!=", p) for p in state.invertibles}


def counterexample(goal, op, p):
    term = Writer(Workspace(State(goal, FUEL), False, False)).term(p)
    if any(t.op in ("sym", "chosen") and t.data.startswith("#") for t in subterms(term)):
        return None  # it speaks of the points that an optimum compares
    term = build.det(term) if op == "!=" else term
    _, left, right = goal.relation
    sides = (left, *right.args) if right.op in build.LAWS else (left, right)
    context = replace(goal.context, written=goal.context.written + sides)
    return examine(context, Relation(op, term, build.zero(*term.shape)), "quick").counterexample


@pytest.mark.parametrize("name", sorted(RULES))
@settings(max_examples=12)
@given(data=st.data())
def test_whatever_a_rule_accepts_is_true(name, data):
    assert uses()[name], "add a claim whose proof uses this rule"
    proof, k = data.draw(st.sampled_from(uses()[name]))
    arguments, state = proof.steps[k][1], before(proof, k).fork()
    if own := polynomials(arguments):
        old = data.draw(st.sampled_from(own))
        others = [p for p in polynomials([args for _, args in proof.steps]) if p.shape == old.shape]
        other = data.draw(st.sampled_from(others))
        arguments = altered(arguments, old, data.draw(st.sampled_from([old, -old, old.T, old * 2, other, old + other])))
    known = facts(state)
    with suppress(RuleError, LimitError, ValueError, LookupError):  # the rule refuses, or the fact has no written form
        RULES[name](state, *arguments)
        for op, p in sorted(facts(state) - known, key=repr):
            assert counterexample(proof.goal, op, p) is None, f"{p} {op} 0"


def test_the_manual_lists_every_rule():
    manual = (Path(__file__).parents[2] / "docs" / "trust.md").read_text(encoding="utf-8")
    assert [name for name in RULES if f"`{name}`" not in manual] == []
