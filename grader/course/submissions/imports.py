"""The record of each run of `grade`, by which a whole batch can be voided or given another time."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import func, select

from db import models as db
from db.amended import IS_VOID
from grader.course.course import Course, decision


@dataclass(frozen=True)
class Import:
    number: int
    source: str
    time: datetime
    """When it was imported."""
    author: str
    count: int
    """The attempts that it stored. Work that had been stored before is not among them."""
    void: int
    at: datetime | None
    """The time of sending of its work that came with none, as last corrected."""


def add_import(course: Course, set_id: str, source: str, at: datetime | None) -> int:
    """Record an import that is about to begin, and return its number."""
    with course.writing() as connection:
        last = connection.scalar(select(func.max(db.imports.c.number)).filter_by(set_id=set_id))
        row = {"set_id": set_id, "number": (last or 0) + 1, "source": source, "sent_at": at}
        connection.execute(db.imports.insert(), row | decision())
    return (last or 0) + 1


def list_imports(course: Course, set_id: str) -> list[Import]:
    a, m = db.attempts.c, db.amendments.c
    counts = select(a.import_number, func.count(), func.count().filter(IS_VOID))
    counts = counts.filter_by(set_id=set_id).group_by(a.import_number)
    retimes = select(a.import_number, m.sent_at).join(db.amendments).order_by(m.pk)
    retimes = retimes.where(a.set_id == set_id, m.action == "retime", m.whole_import)
    with course.reading() as connection:
        stored = {number: (count, void) for number, count, void in connection.execute(counts)}
        retimed = dict(connection.execute(retimes).all())
        rows = connection.execute(db.imports.select().filter_by(set_id=set_id).order_by("number"))
        return [
            Import(
                row.number,
                row.source,
                row.made_at,
                row.author,
                *stored.get(row.number, (0, 0)),
                at=retimed.get(row.number, row.sent_at),
            )
            for row in rows
        ]
