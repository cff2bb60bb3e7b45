"""Takes a student off the roster and, on request, erases all that they ever sent."""

from sqlalchemy import Connection, Table, func, select

from db import models as db
from db.database import StorageError
from db.scrubbing import scrub
from exercises.refusal import Refusal
from grader.course.course import Course
from grader.course.people.roster import find_student

_WORK = {"attempts": db.attempts, "overrides": db.overrides, "practice answers": db.practice}


def remove_student(course: Course, id: str, *, erase: bool = False) -> str:
    """Remove a student and return their roster id. Refuses if they have work, unless `erase`."""
    try:
        student = find_student(course, id)
    except Refusal:
        if erase:  # an earlier run may have deleted the student and stopped before scrubbing
            _scrub(course)
        raise
    with course.writing() as connection:
        counts = {name: _count(connection, table, student.pk) for name, table in _WORK.items()}
        if any(counts.values()) and not erase:
            work = ", ".join(f"{name}: {count:,}" for name, count in counts.items() if count)
            raise Refusal(
                f"{student.id} was not removed, because their work would go with them ({work}). "
                "Leave them on the roster, or add --erase to delete it all for good."
            )
        connection.execute(db.students.delete().filter_by(pk=student.pk))  # cascades to their work
    if erase:
        _scrub(course)
    return student.id


def _count(connection: Connection, table: Table, student: int) -> int:
    return connection.scalar(select(func.count()).where(table.c.student_pk == student)) or 0


def _scrub(course: Course) -> None:
    try:
        scrub(course.database)
    except StorageError as error:
        raise Refusal(
            f"The student is off the roster, but traces may be left in the database's files. "
            f"{error} Run the same command again to clear them."
        ) from error
