"""The browsers that are signed in. A cookie works only while its session's token is stored here."""

import secrets

from sqlalchemy import Connection, select

from db import models as db
from grader.clock import now
from grader.course.course import Course
from grader.course.people.login_links import INSTRUCTOR, User, end_links, load_user

MAX_SESSIONS = 50
"""For each person. Closing a browser tells us nothing, so a new session pushes out the oldest."""


def new_token() -> str:
    return secrets.token_hex(16)


def inherited_token(key: int, counter: int) -> str:
    """The session that migration 0002 gave to all of a student's cookies from version 0.1."""
    return f"inherited-{key}-{counter}"


def start_session(course: Course, user: User, token: str) -> None:
    """Store a session, unless the user's link was withdrawn since they were admitted."""
    with course.writing() as connection:
        if load_user(connection, user.key) == user:
            _add(connection, user, token)


def session_user(course: Course, token: str | None) -> User | None:
    """Whose session this is, or None if it has ended."""
    if token is None:
        return None
    with course.reading() as connection:
        row = connection.execute(select(db.sessions).filter_by(token=token)).first()
        if row is None:
            return None
        key = -row.staff_pk if row.staff_pk else row.student_pk or INSTRUCTOR
        return load_user(connection, key)


def end_session(course: Course, user: User, token: str) -> None:
    """End a session, and any inherited one, since a copy of that cookie may be anywhere."""
    tokens = token, inherited_token(user.key, user.counter)
    with course.writing() as connection:
        connection.execute(db.sessions.delete().where(db.sessions.c.token.in_(tokens)))


def replace_link(course: Course, user: User, token: str) -> None:
    """Give a student a new link, and leave `token` as their only session.

    Does nothing if the instructor has withdrawn the link since `user` was read.
    """
    with course.writing() as connection:
        if load_user(connection, user.key) == user:
            end_links(connection, [user.key], reissue=True)
            _add(connection, user, token)


def _add(connection: Connection, user: User, token: str) -> None:
    own = db.sessions.c
    whose = {
        "student_pk": user.student.pk if user.student else None,
        "staff_pk": user.staff.pk if user.staff else None,
    }
    connection.execute(db.sessions.insert().values(token=token, started_at=now(), **whose))
    oldest = select(own.pk).filter_by(**whose).order_by(own.pk.desc())
    connection.execute(db.sessions.delete().where(own.pk.in_(oldest.offset(MAX_SESSIONS))))
