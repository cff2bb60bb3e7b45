"""The staff and their proposals in the database."""

from datetime import UTC, datetime

import pytest

from grader.course.adjustments.proposals import propose
from grader.course.course import Course
from grader.course.people.roster import enrolled
from grader.course.problem_sets.loading import load_set
from tests.commands import run, run_json
from tests.courses import GAIN, make_course

pytestmark = pytest.mark.usefixtures("database")


def test_proposals_follow_a_rename_are_in_backups_and_go_with_their_student(tmp_path):
    small = make_course(tmp_path, "due = 2099-01-01\n" + GAIN)
    small.run("staff", "add", "Assistant 1", "--email", "a1@example.edu", "--role", "assistant")
    with Course(small.folder) as course:
        until, students = datetime(2099, 2, 1, tzinfo=UTC), enrolled(course)[:2]
        propose(
            course, load_set(course, "hw1"), students, until, reason="ill", author="Assistant 1"
        )
    small.run("rename", "hw1", "hw2")
    small.run("proposals", "hw2", "--accept", 1)
    small.run("backup", tmp_path / "backup.zip")
    run("restore", tmp_path / "backup.zip", tmp_path / "copy")
    for args in ("proposals", "hw2"), ("staff", "links", "--base-url", "https://example.edu"):
        assert run_json("--course", tmp_path / "copy", *args) == small.json(*args)
    small.run("roster", "remove", "001", "--erase")
    assert [row["student"] for row in small.json("proposals", "hw2")] == ["002"]
    assert small.count("proposal_replies") == 0
