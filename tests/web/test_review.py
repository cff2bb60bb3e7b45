"""Several people mark and export at once, in Chromium, and nothing that they type is lost."""

import pytest
from playwright.sync_api import expect

from tests.courses import GAIN, RIGHT, make_course, write
from tests.web.browsing import check, follow, press
from tests.web.sites import WRITTEN, serving

SET = "/instructor/sets/hw1"


@pytest.fixture
def site(tmp_path):
    """23 students, each with a written answer of their own."""
    course = make_course(tmp_path, WRITTEN, students=23)
    course.configure("lock_seconds = 1")
    course.run("generate", "hw1", "--out", course.scratch / "handouts")
    course.grade({f"{id}/answers.txt": f"[w]\nanswer = Answer {id}\n" for id in course.students})
    with serving(course, "--jobs", 1) as served:
        yield served


def opened(site, visit, path):
    page = visit(site.instructor_link)
    page.goto(f"{site.address}{SET}/{path}")
    return page


def texts(page):
    return page.locator("blockquote").all_inner_texts()


def card(page, text):
    return page.locator("[data-answer]", has_text=text)


def give(page, text, percent=None, comment=None):
    if percent is not None:
        card(page, text).get_by_label(f"{percent}%", exact=True).check()
    if comment:
        card(page, text).get_by_label("Comment").fill(comment)


def marked(site):
    rows = site.course.grades().items()
    return {f"Answer {id}": row["points"] for id, row in rows if not row["pending"]}


def test_two_markers_share_the_queue_and_never_replace_a_mark_unseen(site, visit):
    first, second, third = (opened(site, visit, "review") for _ in range(3))
    assert (len(texts(first)), len({*texts(first), *texts(second)})) == (20, 23)
    expect(second.locator("#left")).to_have_text(
        "23 answers left to mark. Other markers have 20 of them open."
    )
    assert texts(third) == []
    follow(third, "Take them over")
    one, two, three, *_ = texts(third)

    give(first, one, 100, "Good")
    give(first, three, 100)
    press(first, "Save these marks")
    for text in (one, two, three):
        give(third, text, 25, "Say <why>")
    press(third, "Save these marks")
    assert marked(site) == {one: 1, two: 0.25, three: 1}
    assert sorted(texts(third)) == sorted([one, three])
    expect(card(third, one)).to_contain_text("gave 100%, with “Good”")
    expect(card(third, one).get_by_label("Comment")).to_have_value("Say <why>")
    check(third)
    card(third, three).get_by_label("Discard mine").check()
    press(third, "Save these marks")
    assert marked(site) == {one: 0.25, two: 0.25, three: 1}

    # A page that also shows marked answers saves only those that were touched.
    for page in (first, second):
        follow(page, "Show marked ones too")
    give(first, one, 75)
    press(first, "Save these marks")
    give(second, two, comment="Better")
    press(second, "Save these marks")
    expect(second.locator("main")).to_contain_text("Answers marked: 1.")
    assert marked(site) == {one: 0.75, two: 0.25, three: 1}
    expect(card(second, two).get_by_label("Comment")).to_have_value("Better")


def test_next_a_lone_comment_and_a_failed_save_lose_nothing(site, visit):
    page = opened(site, visit, "review")
    shown = texts(page)
    give(page, shown[0], 50)
    press(page, "Next")
    assert (marked(site), len({*shown, *texts(page)}), len(texts(page))) == ({shown[0]: 0.5}, 23, 3)

    one, two, _ = texts(page)
    give(page, one, comment="Which class?")
    press(page, "Previous")
    expect(card(page, one)).to_contain_text("a comment needs a mark")
    page.goto(page.url.replace("/marks", "/review"))
    expect(card(page, one).get_by_label("Comment")).to_have_value("Which class?")
    give(page, one, 0)
    press(page, "Save these marks")
    assert "Which class?" in site.course.run("attempts", "hw1", "--student", one[-3:]).stdout

    give(page, two, 75, "Nearly")
    address = page.url
    with site.course.connection():  # another program holds the database
        press(page, "Save these marks")
    expect(card(page, two).get_by_label("75%")).to_be_checked()
    page.context.clear_cookies()
    press(page, "Save these marks")
    assert two not in marked(site)
    page.goto(site.instructor_link)
    page.goto(f"{address}&take=1")
    expect(card(page, two)).to_contain_text("not saved yet")
    expect(card(page, two).get_by_label("Comment")).to_have_value("Nearly")
    press(page, "Save these marks")
    assert marked(site) == {shown[0]: 0.5, one: 0, two: 0.75}
    assert page.evaluate("localStorage.length") == 0


def test_a_download_shows_its_notices_and_a_check_keeps_the_worksheet(start, visit):
    site = start(GAIN + WRITTEN)
    site.course.submit(RIGHT)
    site.course.submit("[w]\nanswer = One class\n", student="002")
    site.course.submit(RIGHT + "[w]\nanswer = One class\n", student="003")
    rows = "".join(f"Participant {n},s00{n}@example.edu,,6\n" for n in (1, 2, 3))
    header = "Identifier,Email address,Grade,Maximum Grade\n"
    worksheet = write(site.course.scratch / "sheet.csv", header + rows)
    page = opened(site, visit, "exports")
    main = page.locator("main")
    expect(main).to_contain_text("Written answers are pending review: 002, 003.")

    def download():
        with page.expect_download() as file:
            page.get_by_role("button", name="Download").click()
        assert file.value.suggested_filename == "hw1-moodle.csv"
        return [line.split(",")[2] for line in file.value.path().read_text().splitlines()[1:]]

    page.get_by_label("Your Moodle worksheet").set_input_files(worksheet)
    press(page, "See who is left out")
    expect(main).to_contain_text("Left out while written answers are pending review: 002, 003.")
    expect(page.get_by_label("For Moodle")).to_be_checked()
    check(page)
    assert download() == ["5", "", ""]
    page.get_by_label("points so far").check()
    assert download() == ["5", "", "5"]
    expect(main).to_contain_text("Written answers are pending review: 003.")
