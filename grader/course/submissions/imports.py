"""The record of each run of `grade`, by which a whole batch can be voided or given another time."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from sqlalchemy import Connection, func, select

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


@dataclass
class RunningImport:
    """An import in progress. It is recorded, and gets its number, with its first attempt."""

    set_id: str
    path: Path
    at: datetime | None
    number: int | None = None

    def record(self, connection: Connection) -> int:
        if self.number is None:
            last = select(func.max(db.imports.c.number)).filter_by(set_id=self.set_id)
            self.number = (connection.scalar(last) or 0) + 1
            row = {"number": self.number, **self._columns, **decision()}
            connection.execute(db.imports.insert(), row)
        return self.number

    def finish(self, course: Course) -> None:
        """The same command run again, with nothing new to store, is still the same import."""
        if self.number is None:
            with course.writing() as connection:
                same = select(func.max(db.imports.c.number)).filter_by(**self._columns)
                self.number = connection.scalar(same) or self.record(connection)

    @property
    def _columns(self) -> dict[str, object]:
        return {"set_id": self.set_id, "source": str(self.path.resolve()), "sent_at": self.at}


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
