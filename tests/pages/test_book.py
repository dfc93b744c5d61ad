"""The book in a browser, and with it the shell that all pages share."""

import pytest

from derivations import theorem
from derivations.library import Chapter, chapters, theorems, write_book
from derivations.library.writers.latex import excerpt
from tests.pages.tabs import assert_fits_a_phone, clipboard, dead_links, ids, is_on_screen, tab

AWKWARD = r"<b>50% of R&D_1 #2</b> {~^} \input σ² ≤ 1"
WANTED = {"trace_of_hat", "r_squared", "gauss_markov", "cooks_distance"}
CHAPTERS = [chapter for chapter in chapters() if WANTED & {each.name for each in chapter.theorems}]
NAMES = [each.name for chapter in CHAPTERS for each in chapter.theorems]


@theorem("H = I", title=AWKWARD)
def awkward(calc):
    r"""<b>50% of R&D_1 #2</b> \input is *text*, and $H^T$ is not."""
    calc.eq("I", by=r"100% \wrong <b>")


@pytest.fixture(scope="module")
def opened(browser, tmp_path_factory):
    path = tmp_path_factory.mktemp("book") / "book.html"
    write_book(path, CHAPTERS)
    with tab(browser) as page:
        page.goto(path.as_uri())
        yield page


@pytest.fixture
def page(opened):
    yield opened
    opened.fill("#search", "")


def test_the_book_opens_on_its_chapters_and_all_of_it_is_typeset_and_linked(page):
    assert is_on_screen(page.locator("main .chapters"))
    assert ids(page, "main > section")[-1] == "the-models"
    assert page.locator("article").count() == len(NAMES)
    assert page.locator(".source").count() == 0
    assert dead_links(page) == []
    assert page.locator(".claim.scrolls, .right.scrolls").count() == 0
    assert_fits_a_phone(page)


def test_a_search_reads_formulas_numbers_and_apostrophes_and_ranks(page):
    firsts = {
        "Var(β̂)": "variance_of_ols",
        r"\operatorname{Var}(\hat{\beta})": "variance_of_ols",
        "var(beta_hat)": "variance_of_ols",
        "tr(H)": "trace_of_hat",
        "R2": "r_squared",
        "R²": "r_squared",
        "3.4": CHAPTERS[2].theorems[3].name,
        "Cook’s": "cooks_distance",
        "cook's dist": "cooks_distance",
        "studentized": "studentised_residual",
        "gauss-markov": "gauss_markov",
    }
    found = {}
    for query in firsts:
        page.fill("#search", query)
        found[query] = next(iter(ids(page, "#results > article")), None)
    assert found == firsts
    page.fill("#search", "((zebra")
    assert page.inner_text("#found") == f"0 of {len(NAMES)} match"
    page.fill("#search", "")
    assert ids(page, "section > article") == NAMES


def test_back_returns_to_the_search_and_then_to_the_place_before_it(page):
    page.click("nav a[href='#gauss_markov']")
    page.keyboard.press("/")
    page.keyboard.type("leverage")
    results, link = ids(page, "#results > article"), page.locator("#results .reason a").last
    link.scroll_into_view_if_needed()
    place, target = page.evaluate("scrollY"), link.get_attribute("href")
    assert place > 0
    link.click()
    assert is_on_screen(page.locator(target)) and page.input_value("#search") == ""
    page.go_back()
    assert (ids(page, "#results > article"), page.evaluate("scrollY")) == (results, place)
    page.go_back()
    assert is_on_screen(page.locator("#gauss_markov")) and not ids(page, "#results > article")


def test_a_theorem_is_copied_as_latex(page):
    page.locator("#cooks_distance button").click()
    assert clipboard(page) == excerpt(theorems()["cooks_distance"])


def test_a_users_words_stay_text_in_a_shell_with_a_skip_link_and_a_dark_theme(browser, tmp_path):
    write_book(tmp_path / "own.html", [Chapter(AWKWARD, (awkward,), AWKWARD)], AWKWARD)
    with tab(browser) as page:
        page.goto((tmp_path / "own.html").as_uri())
        assert (page.inner_text("h1"), page.inner_text(".badge")) == (AWKWARD, "refuted")
        assert page.locator("b").count() == 0
        page.keyboard.press("Tab")
        page.keyboard.press("Enter")
        assert page.evaluate("document.activeElement.tagName") == "MAIN"
        red = "name => +getComputedStyle(document.body)[name].match(/\\d+/)"
        assert page.evaluate(red, "backgroundColor") > 200 > page.evaluate(red, "color")
        page.emulate_media(color_scheme="dark")
        assert page.evaluate(red, "backgroundColor") < 200 < page.evaluate(red, "color")
