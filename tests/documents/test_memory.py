"""After an edit, a workspace gives the findings of a fresh check, and judges only the steps that the edit touches."""

from pathlib import Path

import pytest

from derivations import check
from derivations.documents.judging.verdicts import Judge
from derivations.documents.workspace import Workspace

NOTES = (Path(__file__).parents[2] / "examples" / "notes.md").read_text(encoding="utf-8")
PAGE = r"""# Sums

Let $u = a + b$.

$$ u^2 = a^2 + 2ab + b^2 $$

# Products

$$ (c - d)(c + d) = c^2 + d^2 $$
"""


@pytest.mark.parametrize(
    ("text", "old", "new", "judged"),
    [
        (PAGE, "# Sums", "# Sums\n\nSome words.", 0),
        (PAGE, "c^2 + d^2", "c^2 - d^2", 1),
        (PAGE, "2ab", "3ab", 1),
        (PAGE, "u = a + b", "u = a - b", 2),
        (PAGE, "# Sums", "$$ (w + 1)^2 = w^2 + 2w + 1 $$\n\n# Sums", 1),
        (PAGE, "# Products", "<!-- regproof: given d := 0 -->", None),
        (NOTES, "(I + H)", "(I - H)", None),
        (NOTES, "X^T X", "X X^T", None),
        (NOTES, "\n\n", "\n\n$z = 1 + t = t + 1$\n\n", None),
    ],
    ids=range(9),
)
def test_an_edit_costs_only_the_steps_that_it_touches(monkeypatch, text, old, new, judged):
    workspace, edited, calls, outcome = Workspace(), text.replace(old, new, 1), [], Judge.outcome
    assert edited != text
    fresh = check(text=edited)
    workspace.check(text=text)
    monkeypatch.setattr(Judge, "outcome", lambda self: (calls.append(self), outcome(self))[1])
    assert workspace.check(text=edited).findings == fresh.findings
    assert judged in (None, len(calls))


def test_a_draft_judges_the_edited_steps_and_the_next_check_the_rest():
    workspace, edited = Workspace(), PAGE.replace("u = a + b", "u = a - b").replace("c^2 + d^2", "c^2 - d^2")
    workspace.check(text=PAGE)
    assert [finding.verdict for finding in workspace.check(text=edited, draft=True)] == ["assumed", "proved", "proved"]
    assert workspace.check(text=edited).findings == check(text=edited).findings
    assert check(text=edited)[1].verdict != "proved"
