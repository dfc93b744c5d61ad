"""The browser page in Chromium: how long it takes to load, and then to answer a textbook claim.

It needs Playwright, Chromium on the PATH, and the npm package `pyodide`, as the tests of the page do.
"""

import os
import shutil
import sys
import threading
from pathlib import Path
from statistics import median, quantiles
from time import perf_counter

from benchmarks.prover import load
from benchmarks.timing import duration, print_table
from derivations.web.server import server
from derivations.web.site import site

GOAL = 0.3  # seconds
# From Enter to the verdict, and to the whole answer, by the page's own clock
_ASK = """async ({claim, model, given}) => {
  const [text, answer] = ["text", "answer"].map((id) => document.getElementById(id));
  const changed = (element, options, isDone) => new Promise((resolve) => {
    const observer = new MutationObserver(() => isDone() && (observer.disconnect(), resolve(performance.now())));
    observer.observe(element, options);
  });
  text.value = claim;
  document.getElementById("model").value = model;
  document.getElementById("given").value = given.join("\\n");
  const verdict = changed(answer, {childList: true}, () => true);
  const whole = changed(document.body, {attributes: true}, () => document.body.dataset.state == "idle");
  const start = performance.now();
  text.dispatchEvent(new Event("input", {bubbles: true}));
  text.dispatchEvent(new KeyboardEvent("keydown", {key: "Enter"}));
  return [(await verdict - start) / 1000, (await whole - start) / 1000];
}"""


def row(name: str, seconds: list[float]) -> list[object]:
    within = f"{sum(each <= GOAL for each in seconds)} of {len(seconds)}"
    return [name, *map(duration, (median(seconds), quantiles(seconds, n=10)[-1], max(seconds))), within]


def main() -> None:
    from playwright.sync_api import sync_playwright

    pyodide = Path(os.environ.get("REGPROOF_PYODIDE") or Path(sys.prefix, "node_modules", "pyodide"))
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not (chromium and pyodide.is_dir()):
        print("Skipped: Chromium or the npm package pyodide is missing.")
        return
    with server(site(pyodide), 0) as serving, sync_playwright() as driver:
        threading.Thread(target=serving.serve_forever, daemon=True).start()
        quiet = ["--disable-background-networking", "--disable-component-update"]
        page = driver.chromium.launch(executable_path=chromium, args=quiet).new_page()
        page.set_default_timeout(300_000)
        start = perf_counter()
        page.goto(f"http://127.0.0.1:{serving.server_port}/")
        for state, selector in (("Ready", "body[data-state=idle]"), ("SymPy ready", "body[data-prepared]")):
            page.wait_for_selector(selector)
            print(f"{state} after {duration(perf_counter() - start)}.\n")
        verdicts, wholes = zip(*(page.evaluate(_ASK, entry) for entry in load("textbook")), strict=True)
        rows = [row("the verdict", list(verdicts)), row("with its derivation or repair", list(wholes))]
        print_table(("textbook claims", "median", "9 in 10", "slowest", f"within {duration(GOAL)}"), rows)
        serving.shutdown()
