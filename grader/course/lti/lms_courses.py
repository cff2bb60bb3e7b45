"""The one course of each platform that may launch this one, and its gradebook's columns.

A platform signs for all of its courses, so being a teacher there proves nothing until our own
instructor has said which course is theirs.
"""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import ColumnElement, Connection, select

from db import models as db
from exercises.refusal import Refusal
from grader.course.course import Course
from grader.course.lti.platforms import Registered, load_platforms, store_platform, tool_key
from grader.lti.launch import Launch
from grader.lti.people import clean
from grader.lti.platform import Platform
from grader.translation import translator

_ = translator("lti")

MAX_UNCONFIRMED = 50
"""For each platform. One more pushes out the oldest."""


@dataclass(frozen=True)
class LmsCourse:
    """A row of `lti_courses`, where the fields are described."""

    pk: int
    platform: Registered
    context: str
    confirmed: bool
    title: str | None
    opened_by: str | None
    members_url: str | None
    columns_url: str | None
    link_id: str | None
    read_at: datetime | None
    read_error: str | None
    failures: int
    retry_at: datetime | None
    error: str | None


def load_lms_courses(connection: Connection, *conditions: ColumnElement[bool]) -> list[LmsCourse]:
    platforms = {each.pk: each for each in load_platforms(connection)}
    query = select(db.lti_courses).where(*conditions).order_by(db.lti_courses.c.pk)
    rows = [dict(row) for row in connection.execute(query).mappings()]
    return [LmsCourse(platform=platforms[row.pop("platform_pk")], **row) for row in rows]


def confirmed_courses(course: Course) -> list[LmsCourse]:
    with course.reading() as connection:
        return load_lms_courses(connection, db.lti_courses.c.confirmed)


def update_lms_course(connection: Connection, key: int, **values: object) -> None:
    connection.execute(db.lti_courses.update().filter_by(pk=key).values(values))


def add_platform(course: Course, platform: Platform, context: str | None) -> None:
    """Register by hand. `context` is the LMS's id for the course, and replaces any other."""
    tool_key(course)
    with course.writing() as connection:
        key = store_platform(connection, platform)
        if context:
            _bind(connection, key, context)


def confirm(course: Course, context: str, client_id: str | None = None) -> LmsCourse:
    """Accept a course that has launched, and forget the others of its platform."""
    with course.writing() as connection:
        found = load_lms_courses(connection, db.lti_courses.c.context == context)
        found = [each for each in found if client_id in (None, each.platform.client_id)]
        if not found:
            raise Refusal(
                _("No LMS course with the id {id} has opened this one yet.", id=context[:255])
            )
        if found[1:]:
            raise Refusal(f"Several LMSs have a course `{context}`. Choose one with --client-id.")
        _bind(connection, found[0].platform.pk, context)
    return found[0]


def _bind(connection: Connection, platform: int, context: str) -> None:
    table = db.lti_courses
    others = table.delete().filter_by(platform_pk=platform).where(table.c.context != context)
    connection.execute(others)
    update_lms_course(connection, _row(connection, platform, context), confirmed=True)


def _row(connection: Connection, platform: int, context: str) -> int:
    which = {"platform_pk": platform, "context": context}
    query = select(db.lti_courses.c.pk).filter_by(**which)
    if connection.scalar(query) is None:
        connection.execute(db.lti_courses.insert().values(confirmed=False, **which))
    key: int = connection.scalars(query).one()
    return key


def note_launch(connection: Connection, platform: Registered, launch: Launch) -> LmsCourse | None:
    """Keep what a launch tells of its course. Returns None if another one is confirmed."""
    own = db.lti_courses.c
    known = load_lms_courses(connection, own.platform_pk == platform.pk)
    if any(each.confirmed and each.context != launch.context for each in known):
        return None
    key = _row(connection, platform.pk, launch.context)
    if len(known) >= MAX_UNCONFIRMED and known[0].pk != key:
        connection.execute(db.lti_courses.delete().filter_by(pk=known[0].pk))
    (old,) = load_lms_courses(connection, own.pk == key)
    services = {
        "members_url": launch.members_url or old.members_url,
        "columns_url": launch.columns_url or old.columns_url,
    }
    is_new = services != {"members_url": old.members_url, "columns_url": old.columns_url}
    is_staff = launch.person.role in ("instructor", "assistant")
    update_lms_course(
        connection,
        key,
        title=clean(launch.title) or old.title,
        opened_by=old.opened_by or (launch.person.label if is_staff else None),
        link_id=launch.link_id or old.link_id,
        read_at=None if is_new else old.read_at,
        **services,
    )
    return load_lms_courses(connection, own.pk == key)[0]


def store_column(connection: Connection, lms_course: int, url: str, set_id: str) -> None:
    """Send a set's grades to this column from now on."""
    table, which = db.lti_columns, {"course_pk": lms_course, "url": url}
    if not connection.execute(table.update().filter_by(**which).values(set_id=set_id)).rowcount:
        connection.execute(table.insert().values(set_id=set_id, **which))
