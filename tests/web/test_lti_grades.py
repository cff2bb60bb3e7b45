"""Grades on their way to a stand-in LMS's gradebook."""

from datetime import datetime, timedelta

import pytest

from db import models as db
from grader.clock import now
from grader.course.course import Course
from grader.course.lti import sweep
from grader.course.lti.lms_courses import note_launch, store_column
from grader.course.lti.platforms import platforms, tool_key
from grader.course.lti.sweep import Sweeper
from grader.lti.launch import read_launch
from tests.courses import GAIN, PARENT_ONLY, RIGHT, UNWEIGHTED, make_course
from tests.web.lms import learner, running_lms
from tests.web.sites import WRITTEN, Site


@pytest.fixture
def lms():
    with running_lms() as lms:
        lms.members = [learner(1), learner(2)]
        yield lms


@pytest.fixture
def course(tmp_path, lms):
    return connected(tmp_path, lms)


def connected(tmp_path, lms):
    """A course as one launch leaves it. No site runs, so that only the test sweeps."""
    small = make_course(tmp_path)
    lms.add_to(Site(small, None, lms.address, "", None), "--context", "7")
    with Course(small.folder) as course:
        keys, (platform,) = {"keys": [tool_key(course).public()]}, platforms(course)
        lms.app.add_url_rule("/lti/keys", "tool", lambda: keys)
        launch = read_launch(lms.claims(learner(1)) | {"nonce": "n"}, platform)
        with course.writing() as connection:
            key = note_launch(connection, platform, launch).pk
            store_column(connection, key, launch.column_url, "hw1")
    return small


def synced(course, lms, *args):
    course.run("lti", "sync", *args)
    return lms.gradebook.get(("hw1", "u1"))


def waiting(course):
    sets = {each["set"]: each for each in course.json("lti", "status")[0]["sets"]}
    return {each["student"]: each for each in sets["hw1"]["waiting"]}


def reasons(course):
    return {id: each["reason"] for id, each in waiting(course).items()}


def test_each_change_of_a_grade_is_sent_once(database, tmp_path, lms):
    course = connected(tmp_path, lms)
    course.write_set("due = 2020-01-01\nlate = [{ hours = 99000, credit = 0.5 }]\n" + GAIN)
    course.submit(UNWEIGHTED)
    course.submit(RIGHT, student="003")
    assert synced(course, lms) == synced(course, lms) == (2, 5)
    assert (len(lms.scores), reasons(course)) == (1, {"003": "no-account"})
    course.run("extend", "hw1", "--student", "001", "--until", "2099-01-01")
    assert reasons(course)["001"] == "queued"
    assert synced(course, lms) == (4, 5)
    override = "override", "hw1", "q1", "--student", "001", "--reason", "r"
    course.run(*override, "--points", "0")
    assert synced(course, lms) == (0, 5)
    lms.gradebook.clear()
    assert synced(course, lms, "--resend") == (0, 5)
    assert list(lms.gradebook) == [("hw1", "u1")]


def test_a_withheld_or_provisional_grade_is_held_and_an_earlier_one_taken_back(course, lms):
    course.write_set('feedback = "release"\n' + GAIN + WRITTEN)
    course.submit(RIGHT)
    assert (synced(course, lms), lms.scores, reasons(course)) == (None, [], {"001": "withheld"})
    course.run("release", "hw1")
    assert synced(course, lms) == (5, 6)
    course.grade({"001/answers.txt": "[w]\nanswer = It has one class.\n"})
    assert (synced(course, lms), reasons(course)) == (None, {"001": "provisional"})
    assert "scoreGiven" not in lms.scores[-1]


def test_an_outage_is_waited_out_ever_longer_and_across_restarts(course, lms, monkeypatch):
    def sweep_after(seconds):
        monkeypatch.setattr(sweep, "now", lambda: start + timedelta(seconds=seconds))
        with Course(course.folder) as opened:
            Sweeper(opened).sweep()
        return len(lms.troubles)

    start = now().replace(microsecond=0)
    course.submit(RIGHT)
    course.submit(PARENT_ONLY, student="002")
    lms.troubles = [(503, {}), (503, {}), (429, {"Retry-After": "600"})]
    assert [sweep_after(seconds) for seconds in (0, 4, 5, 14, 15, 614)] == [2, 2, 1, 1, 0, 0]
    assert lms.scores == []
    failed = waiting(course)["001"]
    assert "HTTP 429" in failed["error"]
    assert datetime.fromisoformat(failed["retry_at"]) == start + timedelta(seconds=615)
    sweep_after(615)
    assert lms.gradebook == {("hw1", "u1"): (5, 5), ("hw1", "u2"): (1, 5)}
    assert waiting(course) == {}


def test_a_conflict_a_short_429_and_a_lost_token_are_retried_and_a_refusal_blocks_nobody(
    course, lms
):
    course.submit(RIGHT)
    course.submit(RIGHT, student="002")
    lms.troubles = [(400, {}), (401, {})]
    assert "HTTP 400" in course.run("lti", "sync", status=1).stdout
    assert (list(lms.gradebook), reasons(course)) == ([("hw1", "u2")], {"001": "failed"})
    lms.troubles = [(409, {}), (429, {"Retry-After": "1"})]
    assert synced(course, lms) == (5, 5)


def test_columns_are_found_made_and_forgotten_and_follow_a_renamed_set(course, lms):
    for name in "hw2", "exam":
        course.write_set(GAIN, name)
        course.submit(RIGHT, set=name)
    lms.columns |= {"2": None, "3": "hw2"}
    course.run("rename", "hw2", "second")
    course.run("lti", "sync")
    assert lms.gradebook == {("hw2", "u1"): (5, 5)}
    course.run("lti", "sync", "exam")
    course.run("lti", "sync", "exam")
    assert (len(lms.columns), lms.gradebook["exam", "u1"]) == (4, (5, 5))
    del lms.columns["1"]
    course.submit(RIGHT)
    assert "HTTP 404" in course.run("lti", "sync", status=1).stdout
    assert "hw1: It has no activity" in course.run("lti", "sync").stdout


def test_a_column_follows_a_newly_selected_set_and_keeps_a_typed_one(course, lms):
    course.write_set(GAIN, "hw2")
    course.submit(RIGHT)
    assert synced(course, lms) == (5, 5)
    lms.columns["1"] = "hw2"
    course.run("lti", "sync")
    assert (len(lms.scores), "scoreGiven" in lms.scores[-1]) == (2, False)
    with Course(course.folder) as opened, opened.writing() as connection:
        column = connection.execute(db.lti_columns.select()).one()
        store_column(connection, column.course_pk, column.url, "hw1")  # as a launch does
    course.run("lti", "sync")
    assert lms.scores[-1]["scoreGiven"] == 5


def test_an_lms_that_is_away_is_named_and_nothing_is_lost(tmp_path):
    with running_lms() as lms:
        lms.members = [learner(1)]
        course = connected(tmp_path, lms)
        course.run("lti", "sync")
    course.submit(RIGHT)
    assert "could not be read" in course.run("lti", "sync", status=1).stdout
    assert reasons(course) == {"001": "failed"}
