import pytest

from derivations import check
from derivations.documents.workspace import Cancelled, Workspace

TRUE, FALSE = r"$$ \sq{a + b} = a^2 + 2ab + b^2 $$", r"$$ \sq{a + b} = a^2 - 2ab + b^2 $$"
PLUS, MINUS = r"\def\sq#1{(#1)^2}", r"\def\sq#1{(a - b)^2}"


def verdicts(checked):
    return [finding.verdict for finding in checked]


def test_unsaved_text_comes_before_the_disk_until_it_is_closed(write):
    page, workspace = write("a.md", PLUS + TRUE), Workspace()
    workspace.open(page, f"\ufeff{PLUS}\r\n\r\n{FALSE}")
    assert [(finding.verdict, finding.line) for finding in workspace.check(page)] == [("refuted", 3)]
    workspace.close(page)
    assert [f.to_json() for f in workspace.check(page)] == [f.to_json() for f in check(page)]


def test_a_file_need_never_have_been_saved(tmp_path):
    workspace = Workspace()
    workspace.open(tmp_path / "a.tex", r"\input{b}" + TRUE)
    workspace.open(tmp_path / "b.tex", PLUS)
    assert verdicts(workspace.check(tmp_path / "a.tex")) == ["proved"]


def test_a_change_to_the_projects_macros_is_seen(write):
    page, workspace = write("a.tex", TRUE), Workspace()
    assert verdicts(workspace.check(page)) != ["proved"]
    write("main.tex", r"\input{macros}\begin{document}\input{a}\end{document}")
    macros = write("macros.tex", PLUS)
    assert verdicts(workspace.check(page)) == ["proved"]
    workspace.open(macros, MINUS)
    assert verdicts(workspace.check(page)) == ["refuted"]
    workspace.close(macros)
    assert verdicts(workspace.check(page)) == ["proved"]
    write("macros.tex", MINUS)
    assert verdicts(workspace.check(page)) == ["refuted"]


def test_a_cancelled_check_stops_and_the_next_is_whole():
    workspace, text, calls = Workspace(), PLUS + f"{TRUE}\n\n" * 3 + FALSE, []
    with pytest.raises(Cancelled):
        workspace.check(text=text, progress=lambda *done: (calls.append(done), workspace.cancel()))
    assert len(calls) == 1
    assert verdicts(workspace.check(text=text)) == ["proved"] * 3 + ["refuted"]


def test_the_name_of_a_text_says_its_kind():
    assert verdicts(Workspace().check(text=f"{PLUS} % {FALSE}", name="a.tex")) == []
    assert verdicts(Workspace().check(text=f"{PLUS} % {FALSE}", name="a.md")) == ["refuted"]
    assert verdicts(Workspace().check(text="So (a + b)^2 = a^2 + 2ab + b^2.", name="a.txt")) == ["proved"]
