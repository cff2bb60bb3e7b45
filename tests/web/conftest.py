import shutil
from contextlib import ExitStack

import pytest
from playwright.sync_api import sync_playwright

from tests.commands import need
from tests.courses import GAIN, make_course
from tests.web.browsing import WIDTH
from tests.web.sites import serving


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


@pytest.fixture
def visit(browser):
    """Opens a link. A script's error, a breach of the policy or a request elsewhere fails."""
    contexts, faults = [], []

    def visit(link, **options):
        phone = {"viewport": {"width": WIDTH, "height": 740}, "has_touch": True}
        contexts.append(context := browser.new_context(**phone | options))
        page, own = context.new_page(), link.partition("/enter/")[0]
        page.on("pageerror", faults.append)
        page.on("console", lambda said: "Content Security" in said.text and faults.append(said))
        page.on("request", lambda sent: sent.url.startswith(own) or faults.append(sent))
        page.goto(link)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def start(tmp_path):
    """Makes a course whose only set is the given one, and serves it until the test ends."""
    with ExitStack() as stack:

        def start(hw1=GAIN, *options, **details):
            course = make_course(tmp_path, hw1, **details)
            (course.folder / "sets" / "quiz.toml").unlink()
            return stack.enter_context(serving(course, *options or ("--jobs", 1)))

        yield start
