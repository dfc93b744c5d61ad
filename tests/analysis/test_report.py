"""The report, in a browser."""

import pytest

from derivations.cli.main import main

FITS = {
    "least squares": ["rent ~ area + distance + district"],
    "weighted and robust": ["rent ~ 0 + area + I(2 * area) + (area == 165)", "--weights", "1 / area", "--robust"],
    "exact": ["I(2 * area) ~ area"],
    "logit": ["let ~ rent + area", "--family", "logit"],
    "probit": ["let ~ rent + area", "--family", "probit"],
    "poisson": ["viewings ~ distance", "--family", "poisson"],
}


@pytest.fixture
def report(browser, tmp_path):
    """Write a report and open it. It must load nothing else, and raise no error."""
    page, path, faults = browser.new_page(), tmp_path / "fit.html", []
    page.on("request", lambda request: request.url == path.as_uri() or faults.append(request.url))
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: faults.append(message.text))

    def show(*arguments):
        assert main(["fit", *map(str, arguments), "--report", str(path)]) == 0
        page.goto(path.as_uri())
        return page

    yield show
    page.close()
    assert faults == []


@pytest.mark.parametrize("kind", FITS)
def test_every_link_leads_somewhere_and_the_page_fits_a_phone(report, rents, kind):
    page = report(rents, *FITS[kind])
    assert (
        page.evaluate("[...document.links].map(a => a.hash.slice(1)).filter(id => !document.getElementById(id))") == []
    )
    assert page.locator("#coefficients th a").count() == 6
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    page.set_viewport_size({"width": 375, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 375


def test_from_the_advice_to_a_derivation(report, rents):
    page = report(rents, *FITS["least squares"])
    assert page.locator("figure img").count() == 4
    assert "leans on row 31" in page.inner_text("#worth-a-look")
    assert page.locator("#most-influential-rows td").first.inner_text() == "31"
    page.click("#worth-a-look >> text=Influential rows")
    target = page.locator("article:target")
    assert "Cook" in target.locator("h3").inner_text()
    assert target.locator(".derivation math").first.is_visible()


def test_names_and_cells_stay_text(report, tmp_path):
    name, level = "<img src=x onerror=alert(1)>", "</td><b>$x^$"
    path = tmp_path / "data.csv"
    path.write_text(f"y,{name}\n" + "".join(f"{k * k % 7},{level if k % 2 else '!'}\n" for k in range(9)))
    page = report(path, f"y ~ `{name}`")
    assert page.inner_text("h1") == f"y ~ `{name}`"
    assert f"`{name}`{level}" in page.inner_text("#coefficients")


def test_a_figure_leads_to_its_own_formula_and_a_model_to_its_meaning(report, rents):
    page = report(rents.resolve(), *FITS["least squares"])
    assert page.inner_text(".subtitle").endswith(f"of {rents.name}")
    for link, words in (("AIC", "AIC is"), ("2.5%", "95% confidence"), ("Unequal variance", "Koenker")):
        page.get_by_role("link", name=link, exact=True).click()
        assert words in page.inner_text("article:target")
    page.click("article:target .statement a")
    assert "first column is all ones" in page.inner_text(":target")
