"""The book, as pdflatex and a browser see it."""

import re
import shutil
import subprocess

import pytest

from derivations import theorem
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
    for ending in ("tex", "md", "html"):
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


def test_the_markdown_has_sound_formulas_and_links(folder):
    text = (folder / "book.md").read_text(encoding="utf-8")
    formulas = [display or inline for display, inline in re.findall(r"\$\$(.+?)\$\$|\$(.+?)\$", text, re.DOTALL)]
    assert [formula for formula in formulas if 'class="source"' in math(formula.replace(r"\small", ""))] == []
    anchors = set(re.findall(r'<a id="([^"]+)">', text))
    assert anchors >= {*theorems(), *re.findall(r"\]\(#([^)]+)\)", text)}
    assert "<b>" not in (folder / "own.md").read_text(encoding="utf-8")


@pytest.fixture
def page(browser, folder):
    page, faults = browser.new_page(viewport={"width": 1280, "height": 800}, offline=True), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: faults.append(message.text))
    page.on("request", lambda request: request.is_navigation_request() or faults.append(request.url))
    page.goto((folder / "book.html").as_uri())
    yield page
    page.close()
    assert faults == []


def test_every_formula_is_typeset_and_fits_and_every_link_leads_somewhere(page):
    assert page.locator("article").count() == len(theorems())
    assert page.locator(".source, merror").count() == 0
    dead = "links => links.filter(a => !document.getElementById(a.hash.slice(1))).map(a => a.hash)"
    assert page.eval_on_selector_all("a", dead) == []
    wide = "all => all.filter(e => e.scrollWidth > e.clientWidth + 1).map(e => e.closest('article').id)"
    assert page.eval_on_selector_all(".claim, .derivation", wide) == []
    page.set_viewport_size({"width": 375, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 375


def test_a_search_narrows_the_page_and_a_link_leads_out_of_it(page):
    page.keyboard.press("/")
    page.keyboard.type("Cook")
    assert page.eval_on_selector_all("article:visible", "all => all.map(e => e.id)") == ["cooks_distance"]
    assert page.locator("nav a:visible").count() == 2
    page.click("#cooks_distance .reason a")
    assert page.url.endswith("#deleted_fit_distance")
    assert 0 <= page.locator("#deleted_fit_distance").bounding_box()["y"] < 100


def test_a_users_words_stay_text_in_the_browser(page, folder):
    page.goto((folder / "own.html").as_uri())
    assert page.inner_text("h1") == AWKWARD
    assert page.locator("b").count() == 0
    assert page.inner_text(".badge") == "refuted"
