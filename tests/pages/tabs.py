"""What the tests in a browser share."""

from contextlib import contextmanager

DESK, PHONE = {"width": 1280, "height": 800}, {"width": 390, "height": 800}
_SILENTLY_CUT = """[...document.querySelectorAll("main *")]
  .filter(e => getComputedStyle(e).overflowX == "auto" && e.scrollWidth > e.clientWidth + 2 && !e.matches("textarea"))
  .filter(e => e.checkVisibility() && !getComputedStyle(e, "::after").content.includes("scroll")).length == 0"""


def _is_fault(message):
    return message.type == "error" and not message.location["url"].startswith("blob:")  # a revoked ticket


@contextmanager
def tab(browser, home="file:"):
    """A tab in a profile of its own. It may raise no error, and ask for no address outside `home`."""
    context = browser.new_context(viewport=DESK, permissions=["clipboard-read", "clipboard-write"])
    context.set_default_timeout(60_000)
    page, faults = context.new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: _is_fault(message) and faults.append(message.text))
    context.on("request", lambda request: request.url.removeprefix("blob:").startswith(home) or faults.append(request))
    yield page
    context.close()
    assert faults == []


def ids(page, selector):
    return page.eval_on_selector_all(selector, "all => all.map(element => element.id)")


def dead_links(page):
    return page.evaluate("[...document.links].map(a => a.hash.slice(1)).filter(id => !document.getElementById(id))")


def is_on_screen(locator):
    box = locator.bounding_box()
    return box is not None and 0 <= box["y"] < DESK["height"] - 20


def clipboard(page):
    page.wait_for_selector("button:text-is('Copied')")
    return page.evaluate("navigator.clipboard.readText()")


def assert_fits_a_phone(page):
    """The page does not scroll sideways, and each part that does says so."""
    page.set_viewport_size(PHONE)
    for _ in range(3):
        page.evaluate("new Promise(requestAnimationFrame)")
    assert page.evaluate(_SILENTLY_CUT)
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    page.set_viewport_size(DESK)
