"""Final grades and tables of points, on the site."""

import pytest

from tests.course.grades.test_final import FUTURE, PAST, categories, give, worth
from tests.courses import GAIN, make_course, write
from tests.web.browsing import check, follow, press
from tests.web.sites import Visitor, serving

SETS = {
    "hw1": 'title = "Lista 1"\n' + PAST + worth(4),
    "hw2": 'title = "Lista 2"\n' + PAST + GAIN,
    "hw3": 'title = "Lista 3"\n' + FUTURE + GAIN,
    "quiz": 'title = "Teste"\nfeedback = "due"\n' + FUTURE + GAIN,
    "exam": 'title = "Secret exam"\ndelivery = "paper"\n' + FUTURE + worth(10),
}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    course = make_course(tmp_path_factory.mktemp("final"))
    roster = write(course.scratch / "sections.csv", "id,turma\n001,A\n002,A\n003,B\n")
    course.run("roster", "import", roster)
    for name, toml in SETS.items():
        course.write_set(toml, name)
    tables = ("Listas", 30, ["hw1", "hw2", "hw3"], 1), ("Provas", 70, ["quiz", "exam"], 0)
    course.configure(categories(*tables))
    for name, points in {"hw1": 3, "quiz": 1, "exam": 4}.items():
        give(course, name, s001=points)
    with serving(course, "--jobs", 1) as site:
        yield site


def test_a_student_sees_how_theirs_is_made_up_from_the_marks_that_are_out(site, visit):
    page = visit(site.link())
    follow(page, "Final grade")
    check(page)
    text = site.student().get("/final").text
    assert "Your grade so far 7.5 / 10" in text
    assert "Lista 1 75% 3 / 4 Lista 2 Nothing sent, so it counts 0. Dropped. 0% 0 / 5" in text
    assert "Provas – / 10 Weight: 70%. Teste The marks are not out yet. – More grades" in text
    assert "Secret exam" not in text
    assert "Sua nota até agora 7,5 / 10" in site.student().get("/final?lang=pt-BR").text


def test_the_staff_upload_points_and_fill_in_a_sections_sheet(site, visit):
    page, staff = visit(site.instructor_link), site.instructor()
    follow(page, "Final grades")
    check(page)
    assert "Student 001 001 · A 4.4 so far 7.50 3.00" in staff.get("/instructor/final").text

    page.goto(f"{site.address.rstrip('/')}/instructor/sets/hw2/imports")
    for cell, said in ("6", "row 2, column 'q1'"), ("4,5", "Marks stored: 1. Grades changed: 1."):
        table = write(site.course.scratch / "p.csv", f"Matrícula;q1\n003;{cell}\n")
        page.set_input_files("#table", table)
        press(page, "Store the points")
        assert said in page.inner_text("main")
    check(page)

    address, sheet = "/instructor/final?section=B", "Pauta\nMatrícula;Nota\n003;{}\n"
    files = {("template", "pauta.csv"): sheet.format("")}
    held = staff.post(address, {"shown": "other notices"}, files)
    assert "Filled in the column 'Nota'" in held.text
    form = {field["name"]: field["value"] for field in held.html.select("main input[value]")}
    assert staff.post(address, form).body.decode() == sheet.format("")  # a set is still to come
    assert staff.post(address, {"so-far": "on"}, files).body.decode() == sheet.format("9,0")


def test_an_assistant_sees_the_final_grades_of_their_own_sections(site):
    add = ("staff", "add", "Assistant", "--email", "a@example.edu", "--role", "assistant")
    site.course.run(*add, "--section", "B")
    link = site.course.json("staff", "links", "--base-url", site.address)[-1]["url"]
    assistant = Visitor(site.address, link)
    text = assistant.get("/instructor/final").text
    assert "Student 003" in text
    assert "001" not in text
    assert assistant.get("/instructor/final?section=A").status == 404
