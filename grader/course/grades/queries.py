"""Loads students' records, with the same few queries for one student or for a chunk of them."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from sqlalchemy import Connection, Row, Select, Table, select

from db import models as db
from db.amended import IS_VOID, IS_VOID_WITH_IMPORT, OVERRIDE_IS_VOID, RETIMED_TO
from grader.batching import chunks
from grader.course.course import Course
from grader.course.grades.faults import load_faults
from grader.course.grades.records import Answer, Attempt, Mark, Override, Record
from grader.course.people.roster import EnrolledStudent
from grader.course.people.teams import load_teams


def stream_records(
    course: Course, set_id: str, students: Iterable[EnrolledStudent]
) -> Iterator[Record]:
    """Each student's record, loaded a chunk at a time to bound memory."""
    for chunk in chunks(students):
        with course.reading() as connection:
            records = load_records(connection, set_id, chunk)
        yield from records.values()


def load_records(
    connection: Connection, set_id: str, students: Sequence[EnrolledStudent]
) -> dict[int, Record]:
    """The records of a chunk of students, by student primary key, void attempts included."""
    keys = [student.pk for student in students]
    teams = load_teams(connection, set_id, keys)
    records = {s.pk: Record(s, team=teams.get(s.pk)) for s in students}
    held = {record.holder: record for record in records.values()}
    for row in connection.execute(_own(db.overrides, set_id, keys).where(~OVERRIDE_IS_VOID)):
        overrides = records[row.student_pk].overrides
        if row.points is None:
            overrides.pop(row.item_id, None)
        else:
            overrides[row.item_id] = Override(row.points, row.comment)
    attempts = {}
    amended = (
        IS_VOID.label("void"),
        IS_VOID_WITH_IMPORT.label("with_import"),
        RETIMED_TO.label("retimed_to"),
    )
    for row in connection.execute(_own(db.attempts, set_id, [*held]).add_columns(*amended)):
        record = held[row.student_pk]
        record.attempts.append(attempt := _attempt(row))
        attempts[attempt.pk] = record, attempt
    if attempts:
        _add_answers(connection, set_id, [*held], attempts)
    for key in teams.keys() & records.keys():
        shared = held[records[key].holder]
        records[key] = replace(records[key], attempts=shared.attempts, answers=shared.answers)
    return records


def _attempt(row: Row[Any]) -> Attempt:
    return Attempt(
        pk=row.pk,
        number=row.number,
        source=row.source,
        sent_at=row.retimed_to or row.sent_at,
        received_at=row.received_at,
        digests=frozenset(row.digests.split()),
        faults=load_faults(row.faults),
        saw_key=row.saw_key and not row.retimed_to,
        section=row.section,
        import_number=row.import_number,
        void=row.void,
        void_with_import=row.with_import,
        repeats=json.loads(row.repeats) if row.repeats else {},
    )


def _own(table: Table, set_id: str, keys: list[int]) -> Select[Any]:
    own = table.c.student_pk.in_(keys)
    return table.select().where(own, table.c.set_id == set_id).order_by(table.c.pk)


def _add_answers(
    connection: Connection,
    set_id: str,
    keys: list[int],
    attempts: dict[int, tuple[Record, Attempt]],
) -> None:
    theirs = db.attempts.c.student_pk.in_(keys), db.attempts.c.set_id == set_id
    m, a = db.marks.c, db.answers.c
    marks = defaultdict(list)
    for answer, *details in connection.execute(
        select(m.answer_pk, m.number, m.state, m.credit, m.version, m.author)
        .add_columns(m.reason, m.comment, m.made_at, m.parts)
        .select_from(db.attempts.join(db.answers).join(db.marks))
        .where(*theirs)
        .order_by(m.number)
    ):
        marks[answer].append(Mark(*details))
    for item, attempt_pk, pk, number, fingerprint, readable, typed in connection.execute(
        select(db.items.c.id, a.attempt_pk, a.pk, a.number, a.fingerprint, a.readable, a.typed)
        .select_from(db.attempts.join(db.answers).join(db.problems).join(db.items))
        .join(db.papers, db.papers.c.pk == db.problems.c.paper_pk)
        # A student whose answers were void may have changed paper since.
        .where(*theirs, db.papers.c.holder == db.attempts.c.student_pk)
        .order_by(a.number)
    ):
        record, attempt = attempts[attempt_pk]
        answer = Answer(pk, number, attempt, fingerprint, readable, typed, tuple(marks[pk]))
        record.answers.setdefault(item, []).append(answer)


def code_of(course: Course, attempt: Attempt) -> dict[str, bytes]:
    """The scripts and notebooks of an attempt, by the name under which each runs."""
    own = db.files.c
    query = select(own.script, own.content).filter_by(attempt_pk=attempt.pk)
    with course.reading() as connection:
        return {name: content for name, content in connection.execute(query) if name}
