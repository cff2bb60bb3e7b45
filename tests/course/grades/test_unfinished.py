"""A grade that may still change never passes for a graded zero."""

import pytest
from bs4 import BeautifulSoup

from tests.course.adjustments.courses import WRITTEN, written
from tests.courses import GAIN, RIGHT, make_course

WRONG = "[q1]\ngain = 0,7\n"


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    """001 has a graded zero, 002 and 003 await a mark, and part of 004's sheet is unreadable."""
    course = make_course(tmp_path_factory.mktemp("unfinished"), GAIN + WRITTEN, students=4)
    course.run("generate", "hw1", "--out", course.scratch / "handouts")
    sheets = WRONG, written("One class"), RIGHT + written("A leaf"), WRONG + "parent = O.94\n"
    course.grade({f"00{n}/answers.txt": sheet for n, sheet in enumerate(sheets, start=1)})
    return course


def export(course, *options):
    printed = course.run("grades", "hw1", "--format", *options)
    return [line.split(",") for line in printed.stdout.splitlines()[1:]], printed.stderr


def test_our_own_table_leaves_its_cells_empty_and_warns(course):
    rows, notices = export(course, "csv")
    assert [row[3:] for row in rows] == [
        ["0", "", "0", "7", "graded"],
        ["", "", "", "7", "pending"],
        ["5", "", "5", "7", "pending"],
        ["", "", "", "7", "provisional"],
    ]
    assert "pending review: 002, 003." in notices
    assert "provisional: 004." in notices
    assert course.run("grades", "hw1").stdout.count("0.00") == 1
    assert "none of 7, provisional" in course.run("attempts", "hw1", "--student", "002").stdout


@pytest.mark.parametrize("lms", ["moodle", "canvas"])
def test_an_lms_gets_unmarked_work_only_on_request_and_never_as_zero(course, lms):
    def given(rows):
        return {cell[1:4]: row[-1] for row in rows for cell in row if "@" in cell}

    rows, notices = export(course, lms)
    assert given(rows) == {"001": "0"}
    assert "Left out while written answers are pending review: 002, 003." in notices
    assert "Left out while the grade is provisional: 004." in notices
    assert given(export(course, lms, "--so-far")[0]) == {"001": "0", "003": "5"}


def test_the_report_counts_final_grades_only(course):
    report = course.json("report", "hw1", "--out", course.scratch / "report.html")
    assert (report["grades"]["n"], len(report["provisional"])) == (1, 3)
    page = (course.scratch / "report.html").read_text(encoding="utf-8")
    assert "Left out of these figures: 3 students" in page


def test_feedback_shows_a_dash(course):
    course.run("feedback", "hw1", "--out", course.scratch / "feedback")
    for student, scores in [("001", ["0", "0/5", "0/2"]), ("002", ["–", "0/5", "–/2"])]:
        html = (course.scratch / f"feedback/{student}.html").read_text(encoding="utf-8")
        assert [b.text for b in BeautifulSoup(html, "html.parser").select(".score b")] == scores
