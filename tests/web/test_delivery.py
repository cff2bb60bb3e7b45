"""Which sets a student finds on the site, and what the staff's pages can take back."""

import pytest

from tests.courses import GAIN, RIGHT, UNWEIGHTED, make_course, write
from tests.web.sites import fields

SET = "/instructor/sets/hw1"


def statuses(student):
    """Of every way to see a problem of hw1, or to answer it."""
    return {
        student.get("/sets/hw1/items/q1").status,
        student.post("/sets/hw1/items/q1", fields(RIGHT)).status,
        student.post("/sets/hw1/items/q1/draft", fields(RIGHT), method="PUT").status,
        student.api("/api/sets/hw1").status,
        student.api("/api/sets/hw1/attempts", {"answers.txt": RIGHT}).status,
    }


def test_a_paper_exam_is_never_answered_on_the_site_and_shows_only_its_feedback(start):
    site = start('title = "Exam"\ndelivery = "paper"\n' + GAIN)
    course, student = site.course, site.student()
    course.grade({"001/answers.txt": UNWEIGHTED})
    assert "Exam" not in student.get("/sets").text
    assert statuses(student) == {404}
    assert student.get("/sets/hw1").status == student.api("/api/sets/hw1/result").status == 404
    course.run("release", "hw1")
    assert "Exam" in student.get("/sets").text
    assert "Worked solution" in student.get("/sets/hw1").text
    assert student.api("/api/sets/hw1/result").json["result"]["points"] == 4
    assert statuses(student) == {404}
    assert site.student("002").get("/sets/hw1").status == 404  # who may yet sit it
    assert course.standing() == (4, 1, False)


def test_the_site_follows_a_students_section_as_it_changes(start):
    site = start('sections = ["A", "B"]\ndue = 2001-01-01\n[section.B]\ndue = 2127-01-01\n' + GAIN)
    student, roster = site.student(), site.course.scratch / "sections.csv"
    assert statuses(student) == {404}
    site.course.run("roster", "import", write(roster, "id,turma\n001,A\n002,B\n"))
    assert "Once the last section has finished" in student.get("/sets/hw1").text
    site.course.run("roster", "import", write(roster, "id,turma\n001,B\n"))
    assert statuses(student) == {200}
    site.course.run("roster", "import", write(roster, "id,turma\n001,C\n"))
    assert student.api("/api/sets").json[0]["points"] == 5


def test_what_is_sent_with_the_key_in_view_earns_nothing(start):
    site = start("due = 2026-01-01\nlate = [{ hours = 100000, credit = 0.8 }]\n" + GAIN)
    course, student = site.course, site.student()
    student.post("/sets/hw1/items/q1", fields(UNWEIGHTED))
    course.run("release", "hw1")
    assert (
        "after the solutions were released"
        in student.post("/sets/hw1/items/q1", fields(RIGHT)).text
    )
    told = course.run("extend", "hw1", "--student", "001", "--until", "2127-01-01").stderr
    assert "sent attempt 2 with the solutions in view" in told
    assert course.standing()[0] == 4
    course.run(
        "retime", "hw1", "--student", "001", "--attempt", 2, "--at", "2025-01-01", "--reason", "r"
    )
    assert course.standing()[0] == 5


def test_imports_attempts_and_extensions_are_taken_back_in_a_browser(start, visit):
    site = start("due = 2127-03-10\n" + GAIN)
    course = site.course
    course.grade({"001/answers.txt": RIGHT}, "--at", "2127-04-10")
    course.run("extend", "hw1", "--student", "001", "--until", "2127-03-12")
    page = visit(site.instructor_link)

    def amend(subject, button, **typed):
        page.get_by_text(f"Void {subject}, or correct its time").click()
        form = page.locator("form", has=page.get_by_role("button", name=button, exact=True))
        for name, text in {"reason": "My slip", **typed}.items():
            form.locator(f"[name={name}]").fill(text)
        with page.expect_navigation():
            form.get_by_role("button", name=button, exact=True).click()
        return course.standing()[0]

    page.goto(f"{site.address}{SET}/imports")
    assert amend("import 1", "Correct the time", at="2127-03-11T10:00") == 5
    assert amend("import 1", "Void") is None
    page.goto(f"{site.address}{SET}/students/1")
    assert amend("attempt 1", "Make it count again") == 5
    page.get_by_text("Give more time").click()
    with page.expect_navigation():
        page.get_by_role("button", name="Withdraw the extension").click()
    assert course.standing()[0] == 0


@pytest.mark.parametrize("delivery", ["", 'delivery = "paper"\n'])
def test_a_printed_set_that_is_open_on_the_site_is_warned_of(tmp_path, delivery):
    course = make_course(tmp_path, delivery + GAIN, students=1)
    printing = course.run("generate", "hw1", "--format", "pdf", "--out", tmp_path / "out")
    for told in (printing.stderr, course.run("grades", "hw1").stderr):
        assert ("has been printed, but" in told) == (not delivery)
