"""Reads a folder, a zip or a class table as submissions from enrolled students."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from exercises.refusal import Refusal
from exercises.text import Text
from grader.course.course import Course
from grader.course.people.roster import EnrolledStudent, whole_class
from grader.course.problem_sets.loading import ProblemSet
from grader.course.problem_sets.variants import part_ids
from grader.course.submissions.submission import Submission
from grader.decoding import decode
from grader.lms.class_table import read_class_table
from grader.lms.documents import read_document
from grader.lms.models import AnswerRow, ClassTable, ImportIssue, StudentFiles
from grader.lms.nested_zips import unzipped_table
from grader.lms.submissions import open_download
from grader.lms.tables import is_table
from grader.marking.parse_sheet import is_sheet, read_header
from grader.translation import staff_translator

_ = staff_translator("staff")

_Entry = StudentFiles | AnswerRow | ImportIssue


@dataclass(frozen=True)
class BatchSource:
    """A lazy stream of about `count` submissions, mixed with issues for the instructor."""

    count: int
    entries: Iterator[Submission | ImportIssue]
    extensions: Mapping[EnrolledStudent, datetime] = field(default_factory=dict)
    """The due times that students were granted in the LMS."""


@contextmanager
def open_source(
    course: Course,
    problem_set: ProblemSet,
    path: Path,
    *,
    at: datetime | None = None,
    worksheet: Path | None = None,
    mapping: Path | None = None,
) -> Iterator[BatchSource]:
    """Open a class's work. `at` is the time of any work whose own time is unknown."""
    students = whole_class(course)
    with unzipped_table(path) as inner:
        if is_table(inner) and worksheet:
            raise Refusal(
                _("--worksheet is for Moodle's zip. A class table has its own time column.")
            )
        table = _table(course, problem_set, inner, students, mapping) if is_table(inner) else None
    if table:
        last_rows = {row.student: row.path for row in table.rows}.values()
        entries = _submissions(course, students, _rows(table), at, set(last_rows))
        yield BatchSource(len(table.rows), entries)
        return
    teams = {team.name: team.members for team in problem_set.teams.values()}
    with open_download(
        path,
        students,
        worksheet=worksheet,
        mapping=mapping,
        identify=_stated_student,
        teams=teams if teams or problem_set.for_teams else None,
    ) as download:
        entries = _submissions(course, students, download.entries, at)
        extensions = {
            student: until.replace(tzinfo=until.tzinfo or course.zone)
            for student in students
            if (until := download.extensions.get(student.id))
        }
        yield BatchSource(download.count, entries, extensions)


def _table(
    course: Course,
    problem_set: ProblemSet,
    path: Path,
    students: Sequence[EnrolledStudent],
    mapping: Path | None,
) -> ClassTable:
    if not (parts := part_ids(course, problem_set)):
        raise Refusal(
            _(
                "The set {set} has no problems that a table could answer. Run `treegrade "
                "generate {set}` first; send code in a folder or zip.",
                set=problem_set.id,
            )
        )
    return read_class_table(path, students, parts, mapping=mapping)


def _stated_student(name: str, data: bytes) -> str | None:
    text = document.text if (document := read_document(data)) else decode(data)
    return read_header(text).student if is_sheet(text) else None


def _rows(table: ClassTable) -> Iterator[_Entry]:
    """Each row, preceded by its issues. Every student's first row comes before any second row."""
    issues, rows_seen, rounds = defaultdict(list), defaultdict[str, int](int), defaultdict(list)
    for entry in table.attention:
        issues[entry.path].append(entry)
    for row in table.rows:
        rounds[rows_seen[row.student]].append(row)
        rows_seen[row.student] += 1
    for rows in rounds.values():
        for row in rows:
            yield from issues.pop(row.path, ())
            yield row
    for entries in issues.values():
        yield from entries


def _submissions(
    course: Course,
    students: Sequence[EnrolledStudent],
    entries: Iterable[_Entry],
    at: datetime | None,
    last_rows: Container[str] = (),
) -> Iterator[Submission | ImportIssue]:
    """Unreadable files become faults of their student's submission, or of an empty one."""
    by_id = {student.id: student for student in students}
    unread: dict[str, list[ImportIssue]] = defaultdict(list)

    def faults(student: str) -> tuple[Text, ...]:
        return tuple(Text.same(f"{e.path} {e.reason}.") for e in unread.pop(student, ()))

    for entry in entries:
        if isinstance(entry, ImportIssue):
            if entry.student:
                unread[entry.student].append(entry)
            yield entry
            continue
        time = entry.time and entry.time.replace(tzinfo=entry.time.tzinfo or course.zone)
        yield Submission(
            by_id[entry.student],
            entry.path,
            files=entry.files if isinstance(entry, StudentFiles) else {},
            typed=entry.answers if isinstance(entry, AnswerRow) else {},
            sent_at=time or at,
            variant_code=entry.variant if isinstance(entry, AnswerRow) else None,
            faults=faults(entry.student),
            timed=time is not None,
            is_last_row=entry.path in last_rows,
            online_texts=entry.online_texts if isinstance(entry, StudentFiles) else {},
        )
    for student, (first, *_) in list(unread.items()):
        yield Submission(by_id[student], first.path, sent_at=at, faults=faults(student))
