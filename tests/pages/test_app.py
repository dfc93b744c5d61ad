"""The browser page, with the real package in the real Pyodide. Loading it is slow, so one tab serves most tests."""

import os
import sys
import threading
from pathlib import Path
from urllib.parse import urlencode

import pytest

from derivations import check
from derivations.web.server import server
from derivations.web.site import site, write_site
from tests.pages.tabs import assert_fits_a_phone, clipboard, tab

PYODIDE = Path(os.environ.get("REGPROOF_PYODIDE") or Path(sys.prefix, "node_modules", "pyodide"))
EXAMPLE = Path(__file__).parents[2] / "examples" / "notes.md"
RAW = "</textarea><img src=x onerror=alert(1)><script>alert(1)</script>"
pytestmark = pytest.mark.skipif(not PYODIDE.is_dir(), reason="the npm package pyodide is not installed")


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    """A site that was written to a folder, as a web host would serve it from a path of its own."""
    folder = tmp_path_factory.mktemp("host")
    write_site(folder / "course", site(PYODIDE))
    files = {path.relative_to(folder).as_posix(): path.read_bytes for path in folder.rglob("*.*")}
    with server(files, 0) as serving:
        threading.Thread(target=serving.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{serving.server_port}/course/index.html", files
        serving.shutdown()


@pytest.fixture(scope="module")
def loaded(browser, served):
    with tab(browser, served[0].rpartition("/course")[0]) as page:
        requests = []
        page.context.on("request", lambda request: requests.append(request))
        page.goto(served[0])
        yield page
        names = {request.url.split("/", 3)[3].partition("#")[0] for request in requests if request.url[0] == "h"}
        assert names <= set(served[1]) and {request.method for request in requests} == {"GET"}  # so no text has left


@pytest.fixture
def page(loaded):
    settled(loaded)
    return loaded


@pytest.fixture
def waiting(browser, served):
    """A tab in which Python never arrives."""
    with tab(browser, "http://127.0.0.1:") as page:
        page.add_init_script("window.Worker = class { postMessage() {} }")
        page.goto(served[0])
        yield page


def settled(page):
    page.wait_for_selector("body[data-state=idle]")
    return page.locator("#answer")


def ask(page, text, mode="claim", model="", given=""):
    page.click(f"[data-mode={mode}]")
    page.select_option("#model", model)
    page.fill("#given", given)
    page.fill("#text", text)
    return settled(page)


def verdict(page):
    return settled(page).locator("[data-verdict]").get_attribute("data-verdict")


def test_it_opens_on_a_working_example_and_has_more_to_click(loaded):
    assert loaded.locator("#answer .derivation").is_visible()
    assert verdict(loaded) == "proved" and not loaded.locator("#status progress").is_visible()
    loaded.click("text=A common slip")
    assert verdict(loaded) == "refuted"


def test_a_claim_is_typeset_as_read_with_its_counterexample_and_a_repair_to_use(page):
    answer = ask(page, r"\operatorname{Var}(\hat y) = \sigma^2 I")
    assert verdict(page) == "refuted" and "Var(yˆ)=σ2I" in answer.text_content()
    assert answer.locator(".sides mtable").count() == 2
    assert_fits_a_phone(page)
    page.click("text=Use this")
    assert verdict(page) == "proved" and "H" in page.input_value("#text")
    page.click("text=Copy as LaTeX")
    assert clipboard(page).startswith(r"\begin{align")


def test_plain_text_a_model_and_givens(page):
    assert "E[SSE]=(n−p)σ2" in ask(page, "E[SSE] = (n - p) sigma^2").text_content() and verdict(page) == "proved"
    for model, expected in (("linear", "refuted"), ("intercept", "proved")):
        ask(page, "SST = SSE + SSG", model=model)
        assert verdict(page) == expected
    ask(page, "P^3 = P", model="none", given="P^T = P\nP P = P")
    assert verdict(page) == "proved"


def test_a_closed_form_even_one_that_needs_sympy(page):
    assert "=σ2Sxx" in ask(page, r"\operatorname{Var}(\hat\beta_1)", "derive", "simple").text_content()
    assert "χ" in ask(page, r"SSE / \sigma^2 \sim ?").text_content()


@pytest.mark.parametrize("text", [r"\frac{a}{b = ", "(" * 5000 + "x = x"])
def test_a_broken_formula_gets_a_message(page, text):
    ask(page, text)
    assert verdict(page) == "unread"


def test_pasted_notes_get_the_commands_findings_and_a_mark_opens_its_proof(page):
    answer = ask(page, EXAMPLE.read_text(encoding="utf-8"), "notes")
    kinds = page.eval_on_selector_all(".step", "all => all.map(step => step.dataset.kind)")
    assert kinds == [finding.verdict for finding in check(EXAMPLE)]
    answer.locator(".mark.proved").last.click()
    page.wait_for_selector(".step.proved .derivation")
    assert_fits_a_phone(page)


def test_a_long_check_shows_its_progress_and_an_edit_cancels_it(page):
    worker = page.workers[0]
    page.click("[data-mode=notes]")
    steps = "\n\n".join(f"$$ (a + {k} b)^2 = (a + {k} b) a + {k} (a + {k} b) b $$" for k in range(2, 300))
    page.evaluate("text => navigator.clipboard.writeText(text)", steps)
    page.press("#text", "ControlOrMeta+a")
    page.press("#text", "ControlOrMeta+v")
    page.wait_for_selector("#status :text('Checking')")
    page.fill("#text", "(a + b)^2 = (a + b)(a + b) = a^2 + ab + b^2")
    assert settled(page).locator(".step.refuted").count() == 1
    assert page.workers == [worker]  # it was not started again


def test_dropped_files_are_read_as_the_command_reads_them(page):
    files = {
        "week.tex": "\\usepackage{ours}\r\nVoilà, déjà vu: $2(\\both) = \\both + \\both = 2a + b$".encode("cp1252"),
        "ours.sty": r"\newcommand{\both}{a + b}".encode("utf-16"),
        "more.Rmd": b"---\ntitle: More\nheader-includes: \\newcommand{\\x}{a}\n---\n\n$\\x + a = 2a$",
    }
    drop = """files => {
      const dataTransfer = new DataTransfer();
      for (const name in files) dataTransfer.items.add(new File([new Uint8Array(files[name])], name));
      document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true}));
    }"""
    page.click("[data-mode=claim]")
    page.evaluate(drop, {name: list(data) for name, data in files.items()})
    page.wait_for_selector("#file", state="visible")
    assert "Voilà, déjà vu" in settled(page).inner_text()
    assert page.locator(".step.refuted").count() == 1 and page.locator(".step.proved").count() == 2


@pytest.mark.parametrize("mode", ["claim", "notes"])
def test_text_in_a_link_stays_text(page, served, mode):
    page.goto(f"{served[0]}#{urlencode({'mode': mode, 'text': RAW, 'model': RAW})}")
    page.wait_for_selector(f"[data-shows={mode}]")
    assert "<img src=x" in settled(page).inner_text() and page.input_value("#text") == RAW
    assert page.locator("main :is(img, script)").count() == 0


def test_a_draft_outlives_a_reload_an_example_and_a_link_and_a_link_holds_the_input(waiting):
    def fields():
        return [waiting.input_value(name) for name in ("#text", "#model", "#given")]

    assert waiting.locator("#status progress").is_visible()
    draft = ["β̂ & 100% + #1 = \\x", "ridge", "a > 0\nb > 0"]
    waiting.fill("#text", draft[0])
    waiting.select_option("#model", draft[1])
    waiting.fill("#given", draft[2])
    waiting.reload()
    assert fields() == draft and waiting.inner_text("#answer") == ""
    waiting.click("text=With a given")
    example = fields()
    waiting.click("#link")
    link = clipboard(waiting)
    waiting.goto("about:blank")
    waiting.goto(link)
    assert fields() == example != draft
    waiting.click("#draft")
    assert fields() == draft
    waiting.click("#link")
    link = clipboard(waiting)
    waiting.evaluate("localStorage.clear()")
    waiting.goto("about:blank")
    waiting.goto(link)
    assert fields() == draft


def test_a_site_that_lacks_a_file_says_so(browser, served):
    with server({"index.html": served[1]["course/index.html"]}, 0) as serving:
        threading.Thread(target=serving.serve_forever, daemon=True).start()
        page = browser.new_page()
        page.goto(f"http://127.0.0.1:{serving.server_port}/")
        assert "Python could not be loaded" in page.inner_text("#status.bad")
        page.close()
        serving.shutdown()
