import json

import pytest
from bs4 import BeautifulSoup
from sqlalchemy import Engine, event

from grader.render.report import MOST_LISTED
from tests.courses import CODE, ENTROPY, GAIN, PARENT_ONLY, RIGHT, UNWEIGHTED, make_course, write


def page(course):
    course.run("report", "hw1")
    html = (course.folder / "hw1-report.html").read_text(encoding="utf-8")
    return BeautifulSoup(html, "html.parser")


def ids(people):
    return [person["student"] for person in people]


def test_a_mistake_counts_students_and_has_an_anonymous_example(tmp_path):
    course = make_course(tmp_path, lang="pt-BR")
    course.submit(UNWEIGHTED + "# Student 001\n")
    course.submit(UNWEIGHTED.replace("0,035", "0,034"))
    course.submit(UNWEIGHTED, student="002")
    course.submit(RIGHT, student="002")
    (mistake,) = course.json("report", "hw1")["mistakes"]
    assert (mistake["name"], mistake["section"]) == ("unweighted-mean", "3.7")
    assert mistake["students"] == 2
    assert mistake["explanation"].startswith("Você")
    assert mistake["example"]["data"]["children"] == [[6, 2], [3, 3]]
    weighted = mistake["example"]["parts"][3]
    assert (weighted["typed"], weighted["key"]) == ("0,906", "0,892")
    shown = page(course).select_one("#mistakes")
    assert mistake["explanation"] in [p.text for p in shown.select("p")]
    assert "0,906" in shown.text
    assert "Student 00" not in shown.text + json.dumps(mistake)


def test_a_mistake_in_code_is_shown_by_a_call_and_not_by_its_source(tmp_path):
    course = make_course(tmp_path, CODE)
    course.submit("# Student 001\n" + ENTROPY.replace("log2", "log"), name="solution.py")
    shown = page(course).select_one("#mistakes")
    assert "Natural logarithm" in shown.text
    assert shown.select_one("tbody th").text.startswith("entropy([")
    assert "Student 001" not in shown.text


def test_missing_stuck_and_provisional_students_are_told_apart(tmp_path):
    course = make_course(tmp_path, students=5)
    for student, second in (("001", PARENT_ONLY + "child2 = 1\n"), ("002", RIGHT)):
        course.submit(PARENT_ONLY, student=student)
        course.submit(second, student=student)
    course.grade({"003/answers.txt": "[q1]\nparent = O.94\n", "004/answers.txt": PARENT_ONLY})
    report = course.json("report", "hw1")
    assert report["stuck"] == [{"student": "001", "name": "Student 001", "items": ["q1"]}]
    assert (ids(report["provisional"]), ids(report["missing"])) == (["003"], ["005"])


def test_long_lists_are_capped_on_the_page_and_whole_in_json(tmp_path):
    course = make_course(tmp_path, students=MOST_LISTED + 7)
    assert len(course.json("report", "hw1")["missing"]) == MOST_LISTED + 7
    shown = page(course)
    assert len(shown.select(".people li")) == MOST_LISTED
    assert "And 7 more" in shown.text
    assert "Nobody has a grade yet" in shown.text
    assert course.count("problems") == 0


def test_a_name_stays_text(tmp_path):
    course = make_course(tmp_path, students=0)
    course.run("roster", "import", write(tmp_path / "class.csv", "id,name\n1,<i>Student</i>\n"))
    assert "<i>Student</i>" in page(course).select_one(".people").text


def test_it_says_where_the_page_is_and_json_alone_writes_none(tmp_path):
    course, out = make_course(tmp_path), tmp_path / "new" / "page.html"
    course.json("report", "hw1")
    assert not list(course.folder.glob("*.html"))
    assert str(course.folder / "hw1-report.html") in course.run("report", "hw1").stdout
    assert course.json("report", "hw1", "--out", out)["enrolled"] == 3
    assert out.is_file()


@pytest.mark.parametrize(("set", "students", "fault"), [("hw9", 1, "no set"), ("hw1", 0, "empty")])
def test_an_unknown_set_or_an_empty_roster_is_refused(tmp_path, set, students, fault):
    assert fault in make_course(tmp_path, students=students).run("report", set, status=1).stderr


def test_more_students_take_no_more_queries(tmp_path):
    def queries(students):
        course, seen = make_course(tmp_path / str(students), GAIN, students=students), []
        course.grade({f"{id}/answers.txt": UNWEIGHTED for id in course.students})

        def note(connection, cursor, statement, *_):
            seen.append(statement)

        event.listen(Engine, "before_cursor_execute", note)
        course.json("report", "hw1")
        event.remove(Engine, "before_cursor_execute", note)
        return len(seen)

    assert queries(2) == queries(40) > 0
