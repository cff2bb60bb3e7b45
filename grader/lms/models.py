"""What the readers return and the writers take."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime

Cell = str | float | None
"""A cell to write. None is an empty cell, which differs from zero."""


@dataclass(frozen=True, slots=True)
class Student:
    """One person on a roster. `canvas_id` is the number in the names of Canvas's files."""

    id: str
    name: str
    email: str | None = None
    canvas_id: str | None = None
    section: str | None = None


@dataclass(frozen=True)
class Roster:
    """The students read from one file, and notices for the instructor about skipped rows."""

    students: tuple[Student, ...]
    notices: tuple[str, ...] = ()


@dataclass(frozen=True)
class RosterChanges:
    """What an import changes. `updated` is keyed by the old id, which the new one may replace."""

    added: tuple[Student, ...]
    updated: Mapping[str, Student]
    notices: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class ImportIssue:
    """Something in an import that the instructor should look at.

    `student` is set when some of that student's work was not read, so that it is not graded zero.
    """

    path: str
    reason: str
    student: str | None = None


@dataclass(frozen=True)
class StudentFiles:
    """One student's readable files, by relative name. A naive `time` is in the course's zone."""

    student: str
    path: str
    files: Mapping[str, bytes]
    time: datetime | None = None
    online_texts: Mapping[str, str] = field(default_factory=dict)
    """The path in the download of each of the `files` that was typed into the LMS."""


@dataclass(frozen=True)
class Download:
    """A folder or zip of work by `count` students. `entries` reads one submission at a time."""

    count: int
    entries: Iterator[StudentFiles | ImportIssue]
    extensions: Mapping[str, datetime] = field(default_factory=dict)
    """By student, the due time that they were granted in the LMS."""


@dataclass(frozen=True, slots=True)
class AnswerRow:
    """One row of a class table. `answers` is item -> part -> text, without the empty cells."""

    student: str
    path: str
    answers: Mapping[str, Mapping[str, str]]
    variant: str | None = None
    time: datetime | None = None


@dataclass(frozen=True)
class ClassTable:
    """The rows matched to a student, each student's earliest first, and the problems found."""

    rows: tuple[AnswerRow, ...]
    attention: tuple[ImportIssue, ...]


@dataclass(frozen=True, slots=True)
class GradeRow:
    """One student's grade, to export. `points` is None where nothing was sent.

    `breakdown` gives a gradebook its columns: points by item for one set, by set for several.
    """

    student: Student
    points: float | None
    max_points: float
    provisional: bool = False
    pending: bool = False
    breakdown: Mapping[str, float | None] = field(default_factory=dict)
    flags: tuple[str, ...] = ()
    """Any of "late", "extended" and "overridden"."""
    sources: tuple[str, ...] = ()
    """The paths from which the student's attempts came."""

    @property
    def points_so_far(self) -> float | None:
        return points_so_far(self.points, self.provisional or self.pending)


def points_so_far(points: float | None, provisional: bool) -> float | None:
    """The points to show. A zero that may still change is None, lest it pass for a graded zero."""
    return None if provisional and not points else points


@dataclass(frozen=True)
class ExportTable:
    """A table for `tables.write_table` or `tables.csv_text`, and notices for the instructor."""

    rows: Sequence[Sequence[Cell]]
    notices: tuple[str, ...] = ()
    separator: str = ","
    own_file: bytes | None = None
    """In place of `rows`: the instructor's own CSV or XLSX file, filled in."""
