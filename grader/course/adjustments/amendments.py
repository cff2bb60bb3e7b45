"""Voids attempts or tables of points, restores them, and corrects times. Nothing is deleted."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, select

from db import models as db
from db.amended import IS_VOID, IS_VOID_WITH_IMPORT, OVERRIDE_IS_VOID
from db.database import insert_rows
from exercises.refusal import Refusal
from grader.batching import chunks
from grader.course.adjustments.overrides import remark
from grader.course.course import Course, decision
from grader.course.grades.gradebook import Change, changes_since, points_of
from grader.course.people.roster import EnrolledStudent
from grader.course.people.teams import load_holder, load_teams
from grader.course.problem_sets.loading import ProblemSet
from grader.course.problem_sets.variant_codes import free_spare_papers, hand_over
from grader.translation import staff_translator

_ = staff_translator("staff")


@dataclass(frozen=True)
class Target:
    """The attempt with this number of one student or, with no student, that whole import."""

    number: int
    student: EnrolledStudent | None = None

    def __str__(self) -> str:
        return self.words

    @property
    def words(self) -> str:
        return (
            _("attempt {number} of {id}", number=self.number, id=self.student.id)
            if self.student
            else _("import {number}", number=self.number)
        )


@dataclass(frozen=True)
class Amended:
    count: int
    changes: Sequence[Change]
    notices: Sequence[str]
    noun: str = "attempt"
    """What `count` counts."""


def void(
    course: Course,
    problem_set: ProblemSet,
    target: Target,
    *,
    undo: bool = False,
    reason: str,
    author: str | None = None,
) -> Amended:
    """Make attempts neither count nor use up the limit, or a table's points not count; or undo."""
    with course.writing() as connection:
        if given := _given_points(connection, problem_set.id, target):
            made = _decision(reason, author)
            return _void_points(connection, problem_set, target, given, undo, made)
        every, notices = _attempts(connection, problem_set.id, target), []
        if undo:
            chosen = [a for a in every if (a.void if target.student else a.void_with_import)]
            if not chosen:
                raise Refusal(
                    _("There is nothing to undo: {target} was not voided.", target=target.words)
                )
            if alone := sum(attempt.void for attempt in every) - len(chosen):
                notices.append(
                    _("Attempts that you voided one by one stay void: {alone}.", alone=alone)
                )
            _take_papers_back(connection, problem_set.id, chosen)
        else:
            if not (chosen := [attempt for attempt in every if not attempt.void]):
                raise Refusal(
                    _("There is nothing to void: {target} is void already.", target=target.words)
                )
            notices += _later_imports(connection, problem_set.id, target)
        values = {"action": "restore" if undo else "void", **_decision(reason, author)}
        amended = _amend(connection, problem_set, target, chosen, values, notices)
        free_spare_papers(connection, problem_set.id)
        return amended


def retime(
    course: Course,
    problem_set: ProblemSet,
    target: Target,
    at: datetime,
    *,
    reason: str,
    author: str | None = None,
) -> Amended:
    """Correct when attempts were sent. In an import, those with a time of their own keep it."""
    with course.writing() as connection:
        if _given_points(connection, problem_set.id, target):
            raise Refusal(
                _(
                    "There is no time to correct: {target} is a table of points.",
                    target=target.words,
                )
            )
        every = _attempts(connection, problem_set.id, target)
        chosen = every if target.student else [a for a in every if not a.has_own_time]
        if not chosen:
            raise Refusal(
                _(
                    "Each attempt of {target} has a time of its own, from a worksheet, a table or "
                    "an earlier correction. Correct them one by one.",
                    target=target.words,
                )
            )
        kept = len(every) - len(chosen)
        notices = (
            [_("Attempts that have a time of their own keep it: {kept}.", kept=kept)]
            if kept
            else []
        )
        values = {"action": "retime", "sent_at": at, **_decision(reason, author)}
        return _amend(connection, problem_set, target, chosen, values, notices)


def _decision(reason: str, author: str | None) -> dict[str, object]:
    if not remark(reason):
        raise Refusal(_("Give a reason. It is for your records, and stays private."))
    return decision(remark(reason), author)


def _given_points(connection: Connection, set_id: str, target: Target) -> Sequence[Any]:
    """The overrides of an import, if it is a table of points."""
    query = select(db.overrides.c.student_pk, OVERRIDE_IS_VOID.label("void"))
    query = query.filter_by(set_id=set_id, import_number=target.number)
    return () if target.student else connection.execute(query).all()


def _void_points(
    connection: Connection,
    problem_set: ProblemSet,
    target: Target,
    given: Sequence[Row[Any]],
    undo: bool,
    made: dict[str, object],
) -> Amended:
    if undo and not given[0].void:
        raise Refusal(_("There is nothing to undo: {target} was not voided.", target=target.words))
    if given[0].void and not undo:
        raise Refusal(_("There is nothing to void: {target} is void already.", target=target.words))
    before = points_of(connection, problem_set, {row.student_pk for row in given})
    row = {"set_id": problem_set.id, "import_number": target.number, "void": not undo}
    connection.execute(db.voided_points.insert(), row | made)
    return Amended(len(given), changes_since(connection, problem_set, before), (), "mark")


def _attempts(connection: Connection, set_id: str, target: Target) -> Sequence[Row[Any]]:
    a, m = db.attempts.c, db.amendments.c
    which: list[ColumnElement[bool]] = [a.set_id == set_id]
    given = None
    if target.student:
        which += [
            a.student_pk == load_holder(connection, set_id, target.student.pk),
            a.number == target.number,
        ]
    else:
        which.append(a.import_number == target.number)
        query = db.imports.select().filter_by(set_id=set_id, number=target.number)
        if (batch := connection.execute(query).first()) is None:
            raise Refusal(
                _(
                    "{set} has no {target}. `treegrade imports {set}` lists them.",
                    set=set_id,
                    target=target.words,
                )
            )
        given = batch.sent_at
    retimed_alone = select(m.pk).where(m.attempt_pk == a.pk, m.action == "retime", ~m.whole_import)
    rows = connection.execute(
        select(a.pk, a.student_pk, IS_VOID.label("void"))
        .add_columns(IS_VOID_WITH_IMPORT.label("void_with_import"))
        .add_columns(
            (a.sent_at.is_distinct_from(given) | retimed_alone.exists()).label("has_own_time")
        )
        .where(*which)
    ).all()
    if not rows and target.student:
        raise Refusal(
            _(
                "There is no {target} on {set}. `treegrade attempts` lists them.",
                target=target.words,
                set=set_id,
            )
        )
    if not rows:
        raise Refusal(
            _(
                "Nothing was stored by {target}: any work in it had come in an earlier one. "
                "`treegrade imports {set}` lists them.",
                target=target.words,
                set=set_id,
            )
        )
    return rows


def _later_imports(connection: Connection, set_id: str, target: Target) -> Iterator[str]:
    own = db.imports.c
    later = select(own.number).where(own.set_id == set_id, own.number > target.number)
    tables = select(db.overrides.c.pk).filter_by(set_id=set_id, import_number=own.number)
    later = later.where(~tables.exists())
    if not target.student and (numbers := sorted(connection.scalars(later))):
        yield (
            _(
                "Later imports ({list}) still count, but did not store files that {target} "
                "had already brought. If any of those should count, grade them again.",
                list=", ".join(map(str, numbers)),
                target=target.words,
            )
        )


def _take_papers_back(connection: Connection, set_id: str, attempts: Sequence[Row[Any]]) -> None:
    """While their answers were void, a student may have changed paper, or lost it to another."""
    a, p = db.attempts.c, db.papers.c
    answered = db.attempts.join(db.answers).join(db.problems)
    teams = load_teams(connection, set_id)
    if any(attempt.student_pk in teams for attempt in attempts):
        raise Refusal(
            _(
                "This cannot be undone yet: a student who sent it alone has joined a team "
                "since. Take them out of the team first, with `treegrade teams import`."
            )
        )
    for chunk in chunks(attempt.pk for attempt in attempts):
        query = select(a.student_pk, p.variant).select_from(answered).where(a.pk.in_(chunk))
        query = query.join(db.papers, p.pk == db.problems.c.paper_pk)
        if not hand_over(connection, set_id, dict(connection.execute(query).all())):
            raise Refusal(
                _(
                    "This cannot be undone yet: a paper that it answered has gone to another "
                    "student, or its student has answered another paper. Void that later work "
                    "first."
                )
            )


def _amend(
    connection: Connection,
    problem_set: ProblemSet,
    target: Target,
    attempts: Sequence[Row[Any]],
    values: dict[str, object],
    notices: Sequence[str],
) -> Amended:
    before = points_of(connection, problem_set, {attempt.student_pk for attempt in attempts})
    values = values | {"whole_import": target.student is None}
    insert_rows(connection, db.amendments, [{"attempt_pk": a.pk, **values} for a in attempts])
    return Amended(len(attempts), changes_since(connection, problem_set, before), notices)
