"""The book, as pdflatex and a Markdown reader see it."""

import multiprocessing
import re
import shutil
import subprocess
from dataclasses import replace

import pytest

from derivations import theorem
from derivations.cli import book
from derivations.cli.main import main
from derivations.library import Chapter, theorems, write_book
from derivations.pages import math

AWKWARD = r"<b>50% of R&D_1 #2</b> {~^} \input σ² ≤ 1"


@theorem("H = I", title=AWKWARD)
def awkward(calc):
    r"""<b>50% of R&D_1 #2</b> \input is *text*, and $H^T$ is not."""
    calc.eq("I", by=r"100% \wrong <b>")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("book")
    assert all(each.verdict for each in theorems().values())  # in this process, where other tests use the proofs
    for ending in ("tex", "md"):
        assert main(["book", str(folder / f"book.{ending}")]) == 0
        write_book(folder / f"own.{ending}", [Chapter(AWKWARD, (awkward,), AWKWARD)], AWKWARD)
    return folder


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not on PATH")
@pytest.mark.parametrize("name", ["book", "own"])
def test_the_latex_compiles_within_its_margins(folder, name):
    for _ in range(2):
        command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-draftmode", name]
        done = subprocess.run(command, cwd=folder, capture_output=True, encoding="latin-1")
        assert done.returncode == 0, done.stdout[-2000:]
    assert "undefined" not in done.stdout
    assert [size for size in re.findall(r"Overfull \\[hv]box \(([\d.]+)pt", done.stdout) if float(size) > 10] == []


@pytest.mark.skipif(multiprocessing.get_start_method() != "fork", reason="the workers must inherit the patch")
def test_the_command_checks_in_other_processes_and_shows_its_progress(monkeypatch, capsys, tmp_path):
    fresh = {name: replace(theorems()[name]) for name in ("hat_idempotent", "variance_of_ols")}
    monkeypatch.setattr(book, "theorems", lambda: fresh)
    monkeypatch.setattr(book, "write_book", lambda path: None)
    assert main(["book", str(tmp_path / "book.md")]) == 0
    assert [vars(each)["verdict"] for each in fresh.values()] == ["proved", "proved"]
    assert "checked 2 of 2 theorems" in capsys.readouterr().err


def test_the_markdown_has_sound_formulas_and_links(folder):
    text = (folder / "book.md").read_text(encoding="utf-8")
    formulas = [display or inline for display, inline in re.findall(r"\$\$(.+?)\$\$|\$(.+?)\$", text, re.DOTALL)]
    assert [formula for formula in formulas if 'class="source"' in math(formula.replace(r"\small", ""))] == []
    anchors = set(re.findall(r'<a id="([^"]+)">', text))
    assert anchors >= {*theorems(), *re.findall(r"\]\(#([^)]+)\)", text)}
    assert "<b>" not in (folder / "own.md").read_text(encoding="utf-8")
