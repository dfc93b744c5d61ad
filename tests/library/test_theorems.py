"""Every theorem of the library is proved, line by line, and can be found from what cites it."""

import re
from pathlib import Path

import pytest

from derivations.instances import check_witness
from derivations.latex import read_claim
from derivations.library import chapters, theorems
from derivations.testing import LAWS

ROOT = Path(__file__).resolve().parents[2]


@pytest.mark.parametrize("name", theorems())
def test_the_kernel_proves_the_claim_and_every_line(name):
    theorem = theorems()[name]
    assert [(j.relation, j.message) for j in theorem.judgements if j.verdict != "proved"] == []
    assert len(theorem.derivation.steps) >= 2
    assert all(step.words or step.cites for step in theorem.derivation.steps)
    assert theorem.sentence.endswith(".")
    assert all(symbol.is_scalar for symbol in theorem.statement.inferred), "declare every matrix"


def test_names_are_unique_and_a_theorem_cites_only_earlier_ones():
    earlier = {}
    for chapter in chapters():
        assert chapter.introduction
        for theorem in chapter.theorems:
            assert theorem.name not in earlier
            assert set(theorem.cites) <= set(earlier.values()), theorem
            earlier[theorem.name] = theorem
    assert len(earlier) >= 100


def test_every_needed_assumption_has_a_counterexample_that_meets_the_other_givens():
    failures = [(theorem, failure) for theorem in theorems().values() for failure in theorem.failures]
    assert {"an intercept", "normality"} <= {failure.without for _, failure in failures}
    for theorem, failure in failures:
        context = read_claim(theorem.claim, failure.model, failure.given).context
        assert check_witness(context, failure.relation, failure.counterexample.instance), theorem


def test_every_cited_name_exists():
    cited = {law.theorem for law in LAWS}
    for path in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        cited.update(re.findall(r"regproof show (\w+_\w+)", path.read_text(encoding="utf-8")))
    assert cited - set(theorems()) == set()
