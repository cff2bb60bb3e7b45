"""Extensions, and when each student gets the solutions."""

import json
from datetime import UTC, datetime

from db import models
from tests.courses import GAIN, PARENT_ONLY, RIGHT, make_course

CLOSED = "due = 2001-03-10\nlate = [{ hours = 24, credit = 0.8 }]\n"
OPEN = CLOSED.replace("2001", "2127")


def who_sees_the_key(course):
    return [
        id
        for id in course.students
        if "0.892" in json.dumps(course.submit(PARENT_ONLY, student=id))
    ]


def test_solutions_wait_for_an_extension_given_before_they_came_out(tmp_path):
    course = make_course(tmp_path, CLOSED + GAIN)
    assert who_sees_the_key(course) == ["001", "002", "003"]
    in_time = {"author": "A", "made_at": datetime(2001, 3, 11, tzinfo=UTC), "set_id": "hw1"}
    with course.connection() as connection:
        row = {"student_pk": 2, "until": datetime(2127, 1, 1, tzinfo=UTC), **in_time}
        connection.execute(models.extensions.insert(), row)
    assert who_sees_the_key(course) == []
    course.run("extend", "hw1", "--student", "002", "--withdraw")
    assert who_sees_the_key(course) == ["001", "002", "003"]


def test_once_out_solutions_stay_out_for_all_but_the_extended_student(tmp_path):
    course = make_course(tmp_path, CLOSED + GAIN)
    told = course.run("extend", "hw1", "--student", "002", "--until", "2127-01-01").stderr
    assert "Classmates have had the solutions" in told
    assert "hidden from 002 until 2127-01-02 23:59" in told
    assert who_sees_the_key(course) == ["001", "003"]
    assert "except for 002" in course.run("feedback", "hw1", "--out", tmp_path / "out").stdout
    assert "earns nothing" in course.run("release", "hw1").stderr
    assert who_sees_the_key(course) == ["001", "002", "003"]
    course.run("extend", "hw1", "--student", "003", "--until", "2127-01-01")
    assert who_sees_the_key(course) == ["001", "002"]


def test_a_release_time_before_the_last_late_step_is_warned_of(tmp_path):
    course = make_course(tmp_path, "release = 2127-03-11T12:00:00\n" + OPEN + GAIN)
    assert "`release` (2127-03-11 12:00) comes while" in course.run("grades", "hw1").stderr
    assert "comes while work still earns" in course.run("doctor").stdout
    course.write_set("release = 2127-03-12\n" + OPEN + GAIN)
    assert not course.run("grades", "hw1").stderr
    course.write_set("due = 2001-03-10\nrelease = 2127-04-01\n" + GAIN)
    assert who_sees_the_key(course) == []


def test_several_students_are_extended_at_once_or_none_is(tmp_path):
    course = make_course(tmp_path, OPEN + GAIN)
    for id in course.students:
        course.submit(RIGHT, "--at", "2127-03-11T10:00", student=id)

    def extend(*ids, how=("--until", "2127-03-12"), status=0):
        course.run("extend", "hw1", *(f"--student={id}" for id in ids), *how, status=status)
        return [row["points"] for row in course.grades().values()]

    assert extend("001", "nobody", status=1) == [4, 4, 4]
    assert extend("001", "002", "001") == [5, 5, 4]
    assert extend("002", "003", how=["--withdraw"], status=1) == [5, 5, 4]
    assert extend("002", how=["--withdraw"]) == [5, 4, 4]
    assert extend("002", how=[], status=2) == [5, 4, 4]
    decisions = course.json("attempts", "hw1", "--student", "002")["decisions"]
    assert decisions[-1]["what"] == "extension withdrawn"
