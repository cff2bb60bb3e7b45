"""The full history of one student's grade on a set, with answer keys and private reasons."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Table, select

from db import models as db
from exercises.parts import Part
from exercises.text import plain
from grader.course.course import Course
from grader.course.grades.grade import ItemGrade, SetGrade, derive_grade
from grader.course.grades.late_penalty import could_see_key
from grader.course.grades.queries import load_records
from grader.course.grades.records import Answer, Record
from grader.course.people.roster import EnrolledStudent
from grader.course.problem_sets.loading import ProblemSet
from grader.course.problem_sets.variants import Variant, load_papers
from grader.file_names import local_name
from grader.files import atomic_write
from grader.marking.job import stored_parts
from grader.translation import staff_translator

_ = staff_translator("staff")


@dataclass(frozen=True)
class Decision:
    """An instructor's decision, even one that was later replaced."""

    type: str
    """extension, override, annulment, correction, void or retime"""
    item: str | None
    what: str
    """In words, such as “points set to 2”."""
    author: str
    reason: str | None
    made_at: datetime


@dataclass(frozen=True)
class StudentHistory:
    """What the instructor needs to settle an appeal. Never show it to a student."""

    grade: SetGrade
    record: Record
    """Each attempt, each answer and every mark, void ones included."""
    paper: Variant | None
    files: Mapping[int, Mapping[str, bytes]]
    """The submitted files, by attempt number and file name."""
    decisions: tuple[Decision, ...]


def load_history(
    course: Course, problem_set: ProblemSet, student: EnrolledStudent
) -> StudentHistory:
    """Load a student's history, without issuing or marking anything."""
    a, f = db.attempts.c, db.files.c
    sent = select(a.number, f.name, f.content).select_from(db.attempts.join(db.files))
    sent = sent.where(a.set_id == problem_set.id).order_by(f.pk)
    files = defaultdict[int, dict[str, bytes]](dict)
    with course.reading() as connection:
        record = load_records(connection, problem_set.id, [student])[student.pk]
        held = load_papers(connection, problem_set, db.papers.c.holder == record.holder)
        for number, name, content in connection.execute(sent.where(a.student_pk == record.holder)):
            files[number][name] = content
        decisions = [
            *_decisions(course, connection, problem_set.id, student),
            *_amendments(course, connection, problem_set.id, record.holder),
            *(each for paper in held for each in _corrections(connection, paper)),
        ]
    decisions.sort(key=lambda each: each.made_at)
    paper = held[0] if held else None
    grade = derive_grade(problem_set, record)
    return StudentHistory(grade, record.dated(), paper, files, tuple(decisions))


def standing(history: StudentHistory, item: str, answer: Answer) -> str:
    """In a few words, whether an answer counts for the grade, or why not."""
    own = next((own for own in history.grade.items if own.item.id == item), None)
    if own is None:
        return _("item removed")
    if not (kept := history.grade.record.answer(item, answer.number)):
        return _("void")
    if kept not in own.eligible:
        return _("past the limit")
    if own.item.annulled or own.override:
        return _("annulled") if own.item.annulled else _("overridden")
    counts = _("counts") if kept is own.counting else _("another counts")
    return (
        _(
            "void, but repeated in attempt {number}: {counts}",
            number=kept.attempt.number,
            counts=counts,
        )
        if answer.attempt.void
        else counts
    )


def why_points(history: StudentHistory, own: ItemGrade) -> str | None:
    """Why an item's points are not simply what its marks say, if they are not."""
    if own.item.annulled:
        return _("Annulled, so everyone gets its points.")
    if own.override:
        return _("Overridden, so these points were set by hand.")
    if own.counting and own.lateness < 1:
        number, share = own.counting.attempt.number, 100 * own.lateness
        if could_see_key(history.grade.policy, own.counting.attempt):
            return _(
                "Attempt {number} was sent with the solutions in view, so it earns no points.",
                number=number,
            )
        return _(
            "Attempt {number} was late, so it keeps {share}% of the points of its mark.",
            number=number,
            share=plain(share),
        )
    return None


def write_files(history: StudentHistory, folder: Path) -> list[Path]:
    """Write the files as `attempt-N/NAME`. Students chose the names, so they are sanitised."""
    written: list[Path] = []
    for number, files in history.files.items():
        taken = set()
        for name, content in files.items():
            safe = local_name(re.sub(r"^\.|[^\w ().-]", "_", name)[-60:].lstrip(".") or "_")
            while safe.casefold() in taken:
                safe = f"_{safe}"
            taken.add(safe.casefold())
            written.append(folder / f"attempt-{number}" / safe)
            with atomic_write(written[-1]) as file:
                file.write(content)
    return written


def _decisions(
    course: Course, connection: Connection, set_id: str, student: EnrolledStudent
) -> Iterator[Decision]:
    def rows(table: Table, **whose: int) -> Iterator[Any]:
        query = table.select().filter_by(set_id=set_id, **whose).order_by(table.c.pk)
        return iter(connection.execute(query))

    for row in rows(db.extensions, student_pk=student.pk):
        moved = _("due time moved to {time}", time=course.clock(row.until))
        yield _decision(
            "extension", None, _("extension withdrawn") if row.withdrawn else moved, row
        )
    tables = set()
    for row in rows(db.extra_time, student_pk=student.pk):
        what = (
            _("extra time set to {minutes} min", minutes=plain(row.minutes))
            if row.minutes
            else _("extra time withdrawn")
        )
        yield _decision("extension", None, what, row)
    for row in rows(db.overrides, student_pk=student.pk):
        what = (
            _("override withdrawn")
            if row.points is None
            else _("points set to {points}", points=plain(row.points))
        )
        if row.import_number:
            what = _("{what} by import {number}", what=what, number=row.import_number)
            tables.add(row.import_number)
        if row.comment:
            what = _("{what}, with the comment “{comment}”", what=what, comment=row.comment)
        yield _decision("override", row.item_id, what, row)
    for row in rows(db.voided_points):
        if row.import_number in tables:
            what = (
                _("the points of import {number} voided", number=row.import_number)
                if row.void
                else _("the points of import {number} restored", number=row.import_number)
            )
            yield _decision("void", None, what, row)
    for row in rows(db.annulments):
        what = _("annulled for everyone") if row.annulled else _("annulment undone")
        yield _decision("annulment", row.item_id, what, row)


def _amendments(
    course: Course, connection: Connection, set_id: str, holder: int
) -> Iterator[Decision]:
    a = db.attempts.c
    query = select(db.amendments, a.number, a.import_number).join(db.attempts)
    query = query.where(a.set_id == set_id, a.student_pk == holder).order_by(db.amendments.c.pk)
    for row in connection.execute(query):
        batch = (
            _(", with all of import {number}", number=row.import_number) if row.whole_import else ""
        )
        if row.action == "retime":
            what = _(
                "attempt {number} dated {time}{batch}",
                number=row.number,
                time=course.clock(row.sent_at),
                batch=batch,
            )
            yield _decision("retime", None, what, row)
        else:
            done = _("voided") if row.action == "void" else _("restored")
            yield _decision(
                "void",
                None,
                _("attempt {number} {done}{batch}", number=row.number, done=done, batch=batch),
                row,
            )


def _corrections(connection: Connection, paper: Variant) -> Iterator[Decision]:
    keys: dict[str, str] = {}
    for row in connection.execute(
        select(db.corrections, db.items.c.id, db.problems.c.parts.label("issued"))
        .select_from(db.corrections.join(db.problems).join(db.items))
        .where(db.problems.c.paper_pk == paper.pk)
        .order_by(db.corrections.c.pk)
    ):
        pairs = zip(*map(stored_parts, (keys.get(row.id, row.issued), row.parts)), strict=True)
        changes = [_key_change(old, new) for old, new in pairs if old != new]
        keys[row.id] = row.parts
        yield _decision(
            "correction", row.id, _("key corrected: {list}", list=", ".join(changes)), row
        )


def _key_change(old: Part, new: Part) -> str:
    brief = old.answer != new.answer and old.type not in ("code", "text", "tree")
    return f"{new.id} {old.answer.en} → {new.answer.en}" if brief else new.id


def _decision(type: str, item: str | None, what: str, row: Any) -> Decision:
    return Decision(type, item, what, row.author, row.reason, row.made_at)
