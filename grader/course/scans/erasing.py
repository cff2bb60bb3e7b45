"""Erases a scanned paper that is nobody's, which erasing a student cannot reach."""

from sqlalchemy import select

from db import models as db
from db.database import StorageError
from db.scrubbing import scrub
from exercises.refusal import Refusal
from grader.course.course import Course


def erase_unmatched(course: Course, set_id: str, code: str) -> None:
    """Delete the pages of the unnamed paper with this code, also from voided imports."""
    s = db.scanned_papers.c
    query = select(s.pk, db.papers.c.variant).join(db.papers)
    with course.writing() as connection:
        sheets = connection.execute(query.where(s.set_id == set_id, s.student_pk.is_(None))).all()
        keys = [sheet.pk for sheet in sheets if sheet.variant == code.strip().upper()]
        connection.execute(db.scanned_papers.delete().where(s.pk.in_(keys)))
    try:
        scrub(course.database)  # even with no keys, since an earlier run may have stopped here
    except StorageError as error:
        raise Refusal(
            f"Traces may be left in the database's files. {error} "
            "Run the same command again to clear them."
        ) from error
    if not keys:
        codes = ", ".join(sorted({sheet.variant for sheet in sheets})) or "none"
        raise Refusal(
            f"No scanned paper `{code}` of {set_id} is unmatched. Those that are: {codes}. "
            "A student's own goes with `roster remove --erase`."
        )
