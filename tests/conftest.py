import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from derivations.garbage_collection import collect_seldom

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=25, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
collect_seldom()  # as the command does


@pytest.fixture(scope="session")
def shared():
    """The folder of test material that lies beside the checkout; tests that need it skip without it."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("../shared is absent")
    return folder


@pytest.fixture(scope="module")  # Playwright holds the thread's event loop, which other tests need
def browser():
    """A headless Chromium, driven by Playwright; tests that need it skip where either is absent."""
    playwright = pytest.importorskip("playwright.sync_api")
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        pytest.skip("chromium is not on PATH")
    quiet = ["gpu", "quic", "background-networking", "component-update", "sync"]
    with playwright.sync_playwright() as driver:
        launched = driver.chromium.launch(executable_path=chromium, args=[f"--disable-{name}" for name in quiet])
        yield launched
        launched.close()
