import sqlite3
from contextlib import closing

import pytest

from grader.course.course import Course
from tests.course.adjustments.courses import WRITTEN, every_row, practise, written
from tests.courses import GAIN, RIGHT, make_course, write

TRACES = [b"Erasable", b"erasable@", b"zebra answer", b"zebra practice", b"zebra reason"]


@pytest.fixture
def course(tmp_path):
    course = make_course(tmp_path, f"due = 2090-01-01\n{GAIN}{WRITTEN}")
    course.submit(RIGHT)
    return course


def enrol_and_work(course):
    roster = write(
        course.scratch / "more.csv", "id,name,email\n777,Erasable,erasable@example.edu\n"
    )
    course.run("roster", "import", roster)
    course.run("show", "hw1", "--student", "777")
    course.submit(RIGHT + written("zebra answer " * 900), student="777")
    course.run("review", "hw1", input="c\nzebra reason\n2\n")
    for args in (
        ["override", "hw1", "q1", "--points", 1],
        ["extend", "hw1", "--until", "2091-01-01"],
    ):
        course.run(*args, "--student", "777", "--reason", "zebra reason")
    practise(course, "777", "zebra practice")


def traces(course):
    stored = b"".join(path.read_bytes() for path in course.folder.glob("course.db*"))
    return [trace for trace in TRACES if trace in stored]


def test_a_student_with_no_work_is_removed_with_their_paper(course):
    course.run("show", "hw1", "--student", "002")
    course.run("roster", "remove", "002")
    assert (list(course.grades()), course.count("papers")) == (["001", "003"], 1)


def test_a_student_with_work_or_practice_stays_unless_erased(course):
    practise(course, "002", "0.5")
    for id, work in (("001", "attempts: 1"), ("002", "practice answers: 1")):
        message = course.run("roster", "remove", id, status=1).stderr
        assert f"({work})" in message
        assert "--erase" in message
    assert len(course.grades()) == 3


def test_erasing_takes_every_row_of_that_student_and_no_other(course):
    course.run("show", "hw1", "--student", "001")
    practise(course, "001", "0.5")
    before = every_row(course)
    enrol_and_work(course)
    course.run("roster", "remove", "777", "--erase")
    assert every_row(course) == before


@pytest.fixture
def on_sqlite(course):
    if not (course.folder / "course.db").exists():
        pytest.skip("looks into SQLite's own files")


@pytest.mark.usefixtures("on_sqlite")
def test_no_trace_stays_in_the_files_even_while_the_course_is_open_elsewhere(course):
    with Course(course.folder):
        enrol_and_work(course)
        assert traces(course) == TRACES
        course.run("roster", "remove", "777", "--erase")
        assert traces(course) == []


@pytest.mark.usefixtures("on_sqlite")
def test_an_erasure_that_a_reader_holds_up_says_so_and_is_finished_by_running_it_again(course):
    course.configure("lock_seconds = 0.1")
    with closing(sqlite3.connect(course.folder / "course.db", isolation_level=None)) as reader:
        enrol_and_work(course)
        reader.executescript("BEGIN; SELECT * FROM students")
        assert (
            "traces may be left"
            in course.run("roster", "remove", "777", "--erase", status=1).stderr
        )
        reader.rollback()
        assert (
            "no student `777`" in course.run("roster", "remove", "777", "--erase", status=1).stderr
        )
        assert traces(course) == []
