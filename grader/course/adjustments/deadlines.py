"""Giving a student more time, and releasing a set's solutions."""

from datetime import datetime

from sqlalchemy import select

from db import models as db
from exercises.refusal import Refusal
from grader.course.config import now
from grader.course.course import Course, decision
from grader.course.grades.grade import due_for, late_credit
from grader.course.people.roster import EnrolledStudent
from grader.course.problem_sets.loading import ProblemSet


def extend(
    course: Course,
    problem_set: ProblemSet,
    student: EnrolledStudent,
    until: datetime,
    *,
    reason: str | None = None,
    author: str | None = None,
) -> None:
    """Move a student's due time, for work already sent too. It replaces any earlier extension."""
    if problem_set.due is None:
        raise Refusal(f"The set {problem_set.id} has no `due` time, so nothing can be late.")
    if until < problem_set.due:
        raise Refusal(
            f"The set {problem_set.id} is due on {course.clock(problem_set.due).en}, which is "
            "later than that. Give a later time, or the due time itself to withdraw an extension."
        )
    row = {"student_pk": student.pk, "set_id": problem_set.id, "until": until}
    with course.writing() as connection:
        connection.execute(db.extensions.insert(), row | decision(reason, author))


def release(course: Course, problem_set: ProblemSet, *, author: str | None = None) -> None:
    """Show keys and worked solutions in all feedback from now on."""
    with course.writing() as connection:
        connection.execute(
            db.releases.insert(), {"set_id": problem_set.id, **decision(None, author)}
        )


def still_open(course: Course, problem_set: ProblemSet) -> bool:
    """Whether, by its due time or an extension, somebody's work could still earn points."""
    own = db.extensions.c
    query = select(own.student_pk, own.until).filter_by(set_id=problem_set.id).order_by(own.pk)
    with course.reading() as connection:
        standing = {row.student_pk: row.until for row in connection.execute(query)}
    due = due_for(problem_set, max(standing.values(), default=None))
    return due is not None and late_credit(problem_set, due, now(), "web") > 0
