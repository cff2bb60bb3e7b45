import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.commands import need


# Playwright keeps an event loop running, which must end before other packages' tests begin.
@pytest.fixture(scope="package")
def browser():
    """Debian's Chromium, headless."""
    path = shutil.which("chromium")
    need(path, "Chromium: apt-get install chromium")
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(
            executable_path=path, args=["--disable-background-networking"]
        )
        yield chromium
        chromium.close()
