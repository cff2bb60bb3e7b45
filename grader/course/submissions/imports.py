"""The record of each run of `grade` or `points`, by which a whole batch can be taken back."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Literal

from sqlalchemy import Connection, func, select

from db import models as db
from db.amended import IS_VOID, OVERRIDE_IS_VOID
from grader.course.course import Course, decision
from grader.course.problem_sets.import_numbers import record_import


@dataclass(frozen=True)
class Import:
    number: int
    source: str
    time: datetime
    """When it was imported."""
    author: str
    count: int
    """The attempts that it stored, without those stored before; or else the cells of points."""
    void: int
    at: datetime | None
    """The time of sending of its work that came with none, as last corrected."""
    holds: Literal["work", "points"]


@dataclass
class RunningImport:
    """An import in progress. It is recorded, and gets its number, with its first attempt."""

    set_id: str
    path: Path
    at: datetime | None
    number: int | None = None
    author: str | None = None
    uploaded: bool = False
    """Whether it came through the site, so that `path` is only a file's name."""

    def record(self, connection: Connection) -> int:
        if self.number is None:
            columns = self._columns | decision(author=self.author)
            self.number = record_import(connection, self.set_id, columns)
        return self.number

    def finish(self, course: Course) -> None:
        """The same command run again, with nothing new to store, is still the same import."""
        if self.number is None:
            with course.writing() as connection:
                same = select(func.max(db.imports.c.number)).filter_by(**self._columns)
                self.number = connection.scalar(same) or self.record(connection)

    @property
    def _columns(self) -> dict[str, object]:
        source = f"{self.path} (uploaded)" if self.uploaded else str(self.path.resolve())
        return {"set_id": self.set_id, "source": source, "sent_at": self.at}


def list_imports(course: Course, set_id: str) -> list[Import]:
    a, m = db.attempts.c, db.amendments.c
    counts = select(a.import_number, func.count(), func.count().filter(IS_VOID))
    counts = counts.filter_by(set_id=set_id).group_by(a.import_number)
    batch = db.overrides.c.import_number
    cells = select(batch, func.count(), func.count().filter(OVERRIDE_IS_VOID))
    cells = cells.filter_by(set_id=set_id).group_by(batch)
    retimes = select(a.import_number, m.sent_at).join(db.amendments).order_by(m.pk)
    retimes = retimes.where(a.set_id == set_id, m.action == "retime", m.whole_import)
    with course.reading() as connection:
        stored = {number: (count, void) for number, count, void in connection.execute(counts)}
        given = {number: (count, void) for number, count, void in connection.execute(cells)}
        retimed = dict(connection.execute(retimes).all())
        rows = connection.execute(db.imports.select().filter_by(set_id=set_id).order_by("number"))
        return [
            Import(
                row.number,
                row.source,
                row.made_at,
                row.author,
                *given.get(row.number, stored.get(row.number, (0, 0))),
                at=retimed.get(row.number, row.sent_at),
                holds="points" if row.number in given else "work",
            )
            for row in rows
        ]
