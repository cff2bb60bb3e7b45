"""The sessions that the database keeps."""

import pytest

from grader.course.course import Course
from grader.course.people.login_links import INSTRUCTOR, load_user
from grader.course.people.sessions import MAX_SESSIONS, replace_link, session_user, start_session
from tests.courses import make_course

pytestmark = pytest.mark.usefixtures("database")


def users(course, *keys):
    with course.reading() as connection:
        return [load_user(connection, key) for key in keys]


def test_only_a_persons_latest_sessions_are_kept(tmp_path):
    with Course(make_course(tmp_path).folder) as course:
        instructor, student = users(course, INSTRUCTOR, 1)
        start_session(course, student, "other")
        for number in range(MAX_SESSIONS + 1):
            start_session(course, instructor, str(number))
        found = [session_user(course, token) for token in ("0", "1", "other")]
    assert found == [None, instructor, student]


def test_a_request_under_way_when_a_link_is_revoked_cannot_undo_that(tmp_path):
    small = make_course(tmp_path)
    with Course(small.folder) as course:
        [student] = users(course, 1)
        small.run("roster", "revoke", "001")
        start_session(course, student, "late")
        replace_link(course, student, "later")
        assert users(course, 1) == [None]
    assert small.count("sessions") == 0
