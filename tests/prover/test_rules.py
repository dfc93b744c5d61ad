"""Each rule of the kernel against the exact evaluator; `audit.py` says how."""

from pathlib import Path

import pytest

from derivations.kernel.algebra import UNIT, function
from derivations.kernel.rules import optima
from derivations.kernel.state import RULES, need
from tests.prover.audit import audit, scenes

DOCS = Path(__file__).parents[2] / "docs"


@pytest.mark.parametrize("name", sorted(RULES))
def test_whatever_a_rule_accepts_is_true(name):
    assert scenes()[name], "add to tests/prover/audits a claim whose proof uses this rule"
    faults, counts = audit(name)
    assert faults == []
    if counts["conclusions"]:
        assert counts["false goals"], 'give a claim that this rule concludes some "false" neighbours'
    elif name != "retire":  # which only forgets
        assert counts["written"], "no fact of this rule could be written as a term: see search.tables.writes"


def choose_and_assume(state, number, point):
    optima.choose(state, number, point)
    state.learn("!=", point)


def cases_of_any_function(state, kind, p, b, one, zero):
    need(state.is_zero(b * b - b) and state.is_zero(p - b * one - (UNIT - b) * zero), "a mixture")
    state.learn("=", function(kind, p) - b * function(kind, one) - (UNIT - b) * function(kind, zero))


def conclude_anything(state, known):
    state.proved = True


@pytest.mark.parametrize(
    ("name", "unsound"),
    [("choose", choose_and_assume), ("binary_cases", cases_of_any_function), ("conclude", conclude_anything)],
)
def test_the_audit_catches_an_unsound_rule(name, unsound):
    assert audit(name, unsound)[0]


def test_the_manual_lists_every_rule():
    manual = "".join(path.read_text(encoding="utf-8") for path in DOCS.rglob("*.md") if "trust" in str(path))
    assert [name for name in RULES if f"`{name}`" not in manual] == []
