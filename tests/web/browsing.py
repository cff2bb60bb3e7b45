"""Steps that the tests in Chromium share."""

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

WIDTH = 360
WCAG = {"runOnly": ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"]}

expect.set_options(timeout=60_000)


def check(page):
    """The page fits the screen and meets WCAG 2.1 AA, in light and in dark."""
    page.wait_for_load_state()
    assert page.evaluate("document.documentElement.scrollWidth") == WIDTH, page.url
    for scheme, rules in ("dark", {"runOnly": ["color-contrast"]}), ("light", WCAG):
        page.emulate_media(color_scheme=scheme)
        found = Axe().run(page, options=rules | {"preload": False})
        assert found.violations_count == 0, page.url + found.generate_report()


def press(page, name, role="button"):
    with page.expect_navigation():
        page.get_by_role(role, name=name).first.click()


def follow(page, name):
    press(page, name, "link")
