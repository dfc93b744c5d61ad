"""The report of `check`: the notes as their author sees them, with the marks in place."""

import json
import re
from pathlib import Path

import pytest

from derivations.cli.main import main
from derivations.documents.workspace import Workspace
from derivations.pages import report as reporting
from derivations.pages.notes import Notes
from derivations.pages.verdicts import LOOKS, message
from tests.pages.tabs import assert_fits_a_phone, dead_links, ids, is_on_screen, tab

EXAMPLE = Path(__file__).parents[2] / "examples" / "notes.md"
SLIP = r"$$ (a + b)^2 = (a + b)(a + b) = a^2 + ab + b^2 $$"
RAW = (
    "<script>alert(1)</script> <img src=x onerror=alert(1)> [a link](javascript:alert(1)) <https://example.org>\n\n"
    "![a plot](https://example.org/plot.png) $\\text{<b>bold</b>} + \\href{javascript:alert(1)}{x}$\n\n"
    f"$$ {' + '.join(f'u_{{{k}}}' for k in range(40))} $$\n\n{SLIP}"
)


def shown(text, name):
    workspace = Workspace()
    notes = Notes(workspace.check(text=text, name=name), workspace.documents)
    return "".join(notes.sections(lambda reading: None))


@pytest.fixture
def report(browser, tmp_path):
    def show(*paths):
        main(["check", *map(str, paths), "--report", str(tmp_path / "report.html")])
        page.goto((tmp_path / "report.html").as_uri())
        return page

    with tab(browser) as page:
        yield show


def test_the_first_screen_shows_the_mistake_and_leads_to_its_place(report):
    page = report(EXAMPLE)
    assert page.inner_text("h1") == "What regproof found in notes.md"
    assert page.inner_text(".notes h3") == "Week 4: residuals"
    assert is_on_screen(page.locator(".mistakes li math").first)
    assert page.text_content(".mark.refuted").endswith("σ2(I+H)")
    page.click(".mistakes a")
    card = page.locator(".step:target")
    assert page.url.endswith("#line-16") and is_on_screen(card)
    assert "Counterexample" in card.inner_text() and "σ2(I−H)" in card.text_content()
    page.click(".legend summary")
    assert all(look.meaning in page.inner_text(".legend") for look in LOOKS.values())
    assert not re.search(r"[\\`$]", page.text_content("main"))
    assert dead_links(page) == []


def test_a_mark_opens_its_proof_a_count_filters_and_an_address_leads_to_its_step(report):
    page = report(EXAMPLE)
    everything = ids(page, ".step")
    assert ids(page, ".step:visible") == ["line-16"]
    page.locator(".mark.proved").last.press("Enter")
    assert page.locator(".step.proved .derivation:visible").count()
    page.click("[data-filter=proved]")
    assert ids(page, ".step:visible") == ids(page, ".step.proved")
    assert not page.locator(".notes h3").is_visible()
    page.click("[data-filter=proved]")
    assert page.locator(".notes h3").is_visible()
    address = f"{page.url}#{everything[0]}"
    page.goto("about:blank")
    page.goto(address)
    assert is_on_screen(page.locator(".step:target"))
    assert len(set(everything)) == len(everything)


def test_a_users_text_stays_text_and_what_is_too_wide_says_so(report, tmp_path):
    (tmp_path / "<i>.md").write_text(RAW, encoding="utf-8")
    page = report(EXAMPLE, tmp_path / "<i>.md")
    assert "<script>alert(1)</script> <img src=x" in page.inner_text("#file-1")
    assert page.locator("main :is(script, img, b, i, [href]:not([href^='#']))").count() == 0
    assert page.locator(".notes h2").all_inner_texts() == ["notes.md", "<i>.md"]
    assert_fits_a_phone(page)
    assert page.locator("#file-1 .display.scrolls", has_text="39").count() == 1


def test_a_file_outside_the_checked_paths_never_reaches_a_report(tmp_path):
    (tmp_path / "notes").mkdir()
    (tmp_path / "answers.tex").write_text(r"\newcommand{\both}{a + b} The secret is $x = 42424$.")
    (tmp_path / "notes" / "week.tex").write_text(
        r"\input{../answers} Public: $2(\both) = \both + \both = 2a + b$. % private"
    )
    main(["check", str(tmp_path / "notes"), "--report", str(tmp_path / "report.html")])
    html = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "Public" in html and 'class="mark refuted' in html
    assert not re.search(f"secret|42424|private|{re.escape(str(tmp_path))}", html)


NOTEBOOK = {"cells": [{"cell_type": "code", "source": "hidden = 1"}, {"cell_type": "markdown", "source": SLIP}]}


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("a.md", f"---\ntitle: Week 1\nkey: hidden\n---\n<!-- hidden -->\n{SLIP}", "<h3>Week 1</h3>"),
        ("a.Rmd", f"```{{r}}\nhidden <- 1\n```\n\n- *So*\n  {SLIP}", "<em>So</em>"),
        ("a.md", f"```{{note}}\n**So** {SLIP}\n```", "<strong>So</strong>"),
        ("a.md", f"```math\n{SLIP.strip('$')}\n```", 'display="block"'),
        ("a.md", f"| a | b |\n|---|---|\n| $|x|$ | {SLIP[1:-1]} |", "<td>"),
        ("a.md", f"\ufdd09\ufdd1 &#xFDD0;9&#xFDD1; {SLIP}", "\ufffd9\ufffd"),
        ("a.qmd", f"# Preface {{.unnumbered}}\n{SLIP}", "<h3>Preface</h3>"),
        ("a.md", f"An open <!-- stays. {SLIP}", "&lt;!-- stays"),
        ("a.txt", "# First expand it\n(a + b)^2 = (a + b)(a + b) = a^2 + ab + b^2", "># First expand it<"),
        ("a.ipynb", json.dumps(NOTEBOOK), 'id="cell-2-line-1"'),
        ("a.tex", rf"\author{{hidden}}\begin{{document}}\section{{G\"odel}}{SLIP}\end{{document}}", "<h3>Gödel</h3>"),
        ("a.tex", rf"\begin{{itemize}}\item \textbf{{a <b>}}\label{{hidden}} {SLIP}", "<strong>a &lt;b&gt;</strong>"),
    ],
)
def test_each_format_is_shown_as_its_author_sees_it(name, text, expected):
    html = shown(text, name)
    assert expected in html and "hidden" not in html
    assert html.count('class="step note refuted') == 1 and 'class="mark refuted' in html


def test_a_query_is_marked_and_listed_but_not_as_a_mistake():
    workspace = Workspace()
    checked = workspace.check(text=SLIP)
    checked[-1].verdict, checked[-1].severity = "undecided", "warning"
    notes = Notes(checked, workspace.documents)
    assert "1 query" in notes.overview() and 'href="#line-1.2"' in notes.overview()
    assert 'class="mark query' in "".join(notes.sections(lambda reading: None))


def test_a_message_has_its_formulas_typeset_and_its_names_as_code():
    html = message(r"in the model `linear`, `\hat\beta` is not `\foo`")
    assert html.startswith("<p>In the model <code>linear</code>") and "<mi>β</mi>" in html
    assert r"<code>\foo</code>" in html


def test_several_processes_write_the_same_report(monkeypatch):
    monkeypatch.setattr(reporting, "WORTH_A_CORE", 2)
    workspace = Workspace()
    checked = workspace.check(EXAMPLE)
    assert reporting.report(checked, workspace.documents, jobs=2) == reporting.report(checked, workspace.documents)
