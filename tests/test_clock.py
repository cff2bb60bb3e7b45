from zoneinfo import ZoneInfo

import pytest

from grader.clock import read_deadline
from tests.courses import GAIN, RIGHT, make_course


@pytest.mark.parametrize(
    ("typed", "ends"),
    [
        ("2027-03-10", "23:59:59"),
        ("2027-03-10T23:59", "23:59:59"),
        (" 2027-03-10 10:00 ", "10:00:59"),
        ("2027-03-10t10:00z", "10:00:59"),
        ("2027-03-10T10:00-03:00", "13:00:59"),
        ("20270310T1000", "10:00:59"),
        ("20270310T100000", "10:00:00"),
        ("2027-03-10T10:00:00-03:00", "13:00:00"),
    ],
)
def test_a_deadline_lasts_through_its_minute_unless_it_has_seconds(typed, ends):
    assert f"{read_deadline(typed, ZoneInfo('UTC')):%T}" == ends


def test_a_due_time_and_an_extension_end_alike_and_a_time_of_sending_is_exact(tmp_path):
    course = make_course(tmp_path, 'due = "2127-03-10T23:59"\n' + GAIN)
    course.run("extend", "hw1", "--student", "002", "--until", "2127-03-14T23:59")
    for student, at, points in [
        ("001", "2127-03-10T23:59:59", 5),
        ("002", "2127-03-14T23:59:59", 5),
        ("003", "2127-03-11T00:00", 0),
    ]:
        assert course.submit(RIGHT, "--at", at, student=student)["points"] == points
    (attempt,) = course.json("attempts", "hw1", "--student", "003")["attempts"]
    assert attempt["sent_at"] == "2127-03-11T00:00:00+00:00"
