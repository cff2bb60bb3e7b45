import shutil

from playwright.sync_api import sync_playwright

from tests.commands import need
from tests.courses import UNWEIGHTED, make_course


def test_an_examples_table_stays_inside_its_frame_on_a_phone(tmp_path):
    need(chromium := shutil.which("chromium"), "chromium")
    course = make_course(tmp_path)
    course.submit(UNWEIGHTED)
    course.run("report", "hw1", "--out", tmp_path / "report.html")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        page = browser.new_page(viewport={"width": 360, "height": 640})
        page.goto((tmp_path / "report.html").as_uri())
        frame, table = (page.locator(s).bounding_box() for s in (".example", ".example > table"))
    assert table["x"] + table["width"] <= frame["x"] + frame["width"]
