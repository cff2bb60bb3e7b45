"""Turns stored answers into jobs, and stores their marks. No transaction is open in between."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple, cast

from sqlalchemy import ColumnElement, Connection, func, select

from db import models as db
from db.database import insert_new
from exercises.parts import Code
from grader import __version__
from grader.batching import chunks
from grader.clock import now
from grader.course.autograding.executors import JobRunner
from grader.course.course import Course
from grader.course.grades.records import Answer, Mark
from grader.course.people.teams import sent_by
from grader.course.problem_sets.loading import CURRENT_PARTS
from grader.marking.code.follow_through import rests_on
from grader.marking.code.marker import CodeItem
from grader.marking.job import AnswerToMark, Job, MarkedAnswer, stored_parts

FAILURE, FIRST_MARK = 0, 1
ATTEMPTS_AT_A_TIME = 100


def _lacks_mark(lowest: int) -> ColumnElement[bool]:
    own = db.marks.c.answer_pk == db.answers.c.pk
    return ~select(db.marks.c.pk).where(own, db.marks.c.number >= lowest).exists()


UNMARKED = _lacks_mark(FIRST_MARK)
"""The SQL condition for an answer with no mark, or only a record that marking failed."""


def awaits_marks(course: Course, student: int) -> bool:
    """Whether the student has an answer that we have not even tried to mark."""
    own = select(db.answers.c.pk).join(db.attempts).where(sent_by([student]))
    with course.reading() as connection:
        return connection.scalar(own.where(_lacks_mark(FAILURE)).limit(1)) is not None


class _Row(NamedTuple):
    attempt: int
    paper: int
    item: int
    answer: int
    parts: str
    typed: str | None


def load_jobs(course: Course, *conditions: ColumnElement[bool]) -> list[Job]:
    """A job for each attempt, with its answers that meet the SQL conditions."""
    a, f, p = db.answers.c, db.files.c, db.problems.c
    tasks, files = defaultdict(list), defaultdict[int, dict[str, bytes]](dict)
    with course.reading() as connection:
        found = connection.execute(
            select(a.attempt_pk, p.paper_pk, p.item_pk, a.pk, CURRENT_PARTS, a.typed)
            .select_from(db.attempts.join(db.answers).join(db.problems))
            .where(*conditions)
            .order_by(a.pk)
        )
        rows = [_Row(*row) for row in found.all()]
        coded = {row: _code(row.parts) for row in rows if row.typed is None}
        cases = _cases(connection, {row.item for row in rows})
        if coded:
            theirs = f.attempt_pk.in_({row.attempt for row in coded}), f.script.is_not(None)
            scripts = select(f.attempt_pk, f.script, f.content).where(*theirs)
            for attempt, script, content in connection.execute(scripts):
                files[attempt][script] = content
        unchanged = _unchanged_impurities(connection, coded)
    for row in rows:
        parts = coded.get(row, row.parts)
        tasks[row.attempt].append(AnswerToMark(row.answer, parts, row.typed, cases[row.item]))
    return [
        Job(tuple(own), files[attempt], course.limits, tuple(unchanged.get(attempt, {}).values()))
        for attempt, own in tasks.items()
    ]


def _unchanged_impurities(
    connection: Connection, coded: Mapping[_Row, Code]
) -> dict[int, dict[int, CodeItem]]:
    """By attempt and item, the impurities under its gains that were answered only before it.

    An unchanged function is no new answer, but a gain that is built on it still follows through.
    """
    gains = [(row, part) for row, part in coded.items() if part.spec.returns == "gain"]
    if not gains:
        return {}
    a, p = db.answers.c, db.problems.c
    answered = defaultdict(list)
    for paper, *old in connection.execute(
        select(p.paper_pk, p.item_pk, CURRENT_PARTS, func.min(a.attempt_pk))
        .join_from(db.answers, db.problems)
        .where(a.typed.is_(None), p.paper_pk.in_({row.paper for row, _gain in gains}))
        .group_by(p.pk)
    ).all():
        answered[paper].append(old)
    in_job = {(row.attempt, row.item) for row in coded}
    found = [
        (row.attempt, item, _code(parts))
        for row, gain in gains
        for item, parts, first in answered[row.paper]
        if first <= row.attempt and (row.attempt, item) not in in_job
        if rests_on(gain, _code(parts))
    ]
    cases = _cases(connection, {item for _attempt, item, _part in found}) if found else {}
    unchanged = defaultdict[int, dict[int, CodeItem]](dict)
    for attempt, item, part in found:
        unchanged[attempt][item] = CodeItem(part, cases[item])
    return unchanged


def _code(parts: str) -> Code:
    return cast(Code, stored_parts(parts)[0])


def _cases(connection: Connection, items: set[int]) -> dict[int, str | None]:
    rows = connection.execute(db.items.select().where(db.items.c.pk.in_(items)))
    return {row.pk: row.cases for row in rows}


def pending_jobs(
    course: Course, set_id: str, students: Sequence[int], *conditions: ColumnElement[bool]
) -> list[Job]:
    theirs = sent_by(students), db.attempts.c.set_id == set_id
    return load_jobs(course, *theirs, UNMARKED, *conditions)


def pending_attempts(course: Course, set_id: str | None = None) -> list[int]:
    """The keys of attempts with unmarked answers, oldest first, in one set or in all."""
    query = select(db.attempts.c.pk).join(db.answers).where(UNMARKED).distinct()
    if set_id is not None:
        query = query.where(db.attempts.c.set_id == set_id)
    with course.reading() as connection:
        return sorted(connection.scalars(query))


def store_marks(course: Course, marks: Sequence[MarkedAnswer]) -> None:
    """Store first marks. An answer that another worker has marked meanwhile keeps that mark."""
    if not marks:
        return
    common = {"version": __version__, "made_at": now()}
    with course.writing() as connection:
        keys = db.answers.c.pk.in_([mark.answer for mark in marks])
        # A student may have been erased while their answers were being marked.
        present = set(connection.scalars(select(db.answers.c.pk).where(keys)))
        rows = [
            {
                "answer_pk": mark.answer,
                "number": FAILURE if mark.state == "error" else FIRST_MARK,
                "state": mark.state,
                "credit": mark.credit,
                "reason": mark.reason,
                "parts": mark.parts,
                **common,
            }
            for mark in marks
            if mark.answer in present
        ]
        insert_new(connection, db.marks, rows)


def mark_jobs(course: Course, jobs: Sequence[Job], runner: JobRunner) -> list[MarkedAnswer]:
    marks = runner.collect(runner.start(jobs))
    store_marks(course, marks)
    return marks


def mark_pending(
    course: Course, attempts: Sequence[int], runner: JobRunner
) -> Iterator[MarkedAnswer]:
    """Mark these attempts' unmarked answers, lazily: nothing runs until the result is iterated."""
    for chunk in chunks(attempts, ATTEMPTS_AT_A_TIME):
        jobs = load_jobs(course, db.attempts.c.pk.in_(chunk), UNMARKED)
        yield from mark_jobs(course, jobs, runner)


def later_mark(
    answer: Answer, new: MarkedAnswer, author: str | None = None, comment: str | None = None
) -> Mark:
    """An answer's next mark: a manual one if there is an `author`, or else an automatic one."""
    # Never FIRST_MARK, which a worker that is still running may yet store.
    number = max([FIRST_MARK, *(mark.number for mark in answer.marks)]) + 1
    version = None if author else __version__
    return Mark(
        number, new.state, new.credit, version, author, new.reason, comment, now(), new.parts
    )


def mark_row(answer: Answer, mark: Mark) -> dict[str, Any]:
    names = ("number", "state", "credit", "version", "author", "reason", "comment", "made_at")
    return {"answer_pk": answer.pk, "parts": mark.stored} | {n: getattr(mark, n) for n in names}
