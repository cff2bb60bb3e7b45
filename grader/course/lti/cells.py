"""Compares each grade with what was last sent to the LMS's gradebook."""

import json
from collections.abc import Iterator
from dataclasses import astuple, dataclass
from datetime import datetime
from typing import Literal

from sqlalchemy import select

from db import models as db
from grader.clock import now
from grader.course.course import Course
from grader.course.grades.grade import SetGrade
from grader.course.grades.gradebook import class_grades
from grader.course.lti.lms_courses import LmsCourse
from grader.course.people.roster import EnrolledStudent, load_students
from grader.course.problem_sets.loading import ProblemSet
from grader.lti.services import Score

UNKNOWN = "?"
"""Stands for what was sent while a request is under way, and after one whose reply was lost."""

Hold = Literal["withheld", "provisional"]


@dataclass(frozen=True)
class Cell:
    """One student's place in one column."""

    student: EnrolledStudent
    column_pk: int
    url: str
    user_pk: int | None
    """None if the student has no account in the LMS's course."""
    subject: str
    score: Score
    hold: Hold | None
    as_of: datetime
    """When the grade was read. It dates the score, so that a slow sweep cannot undo a later one."""
    sent: str | None = None
    failures: int = 0
    retry_at: datetime | None = None
    error: str | None = None

    @property
    def wanted(self) -> str:
        return json.dumps(astuple(self.score))

    @property
    def differs(self) -> bool:
        """A score with no points is sent only to take back an earlier one."""
        if self.sent is None:
            return self.score.points is not None
        return self.sent != self.wanted


def score_for(grade: SetGrade) -> tuple[Score, Hold | None]:
    """What the LMS should show, and why that is not the grade."""
    if not grade.policy.assigned or not grade.max_points:
        return Score("NotReady"), None
    if grade.provisional or grade.pending:
        return Score("PendingManual"), "provisional"
    if grade.points is None:
        return Score("NotReady"), None
    if not grade.policy.shows_marks:
        return Score("PendingManual"), "withheld"
    return Score("FullyGraded", float(grade.points), float(grade.max_points)), None


def sets_with_columns(course: Course, lms_course: LmsCourse) -> list[str]:
    query = select(db.lti_columns.c.set_id).filter_by(course_pk=lms_course.pk).distinct()
    with course.reading() as connection:
        return sorted(connection.scalars(query))


def load_cells(course: Course, lms_course: LmsCourse, problem_set: ProblemSet) -> Iterator[Cell]:
    """The cells of every student, in each of the set's columns."""
    as_of, users, scores = now(), db.lti_users.c, db.lti_scores.c
    which = {"course_pk": lms_course.pk, "set_id": problem_set.id}
    with course.reading() as connection:
        columns = connection.execute(select(db.lti_columns).filter_by(**which)).all()
        students = load_students(connection)
        query = select(users.student_pk, users.pk, users.subject).filter_by(
            platform_pk=lms_course.platform.pk, active=True
        )
        accounts = {student: (key, subject) for student, key, subject in connection.execute(query)}
        rows = select(db.lti_scores).where(scores.column_pk.in_([each.pk for each in columns]))
        last = {
            (row.column_pk, row.user_pk): (row.sent, row.failures, row.retry_at, row.error)
            for row in connection.execute(rows)
        }
    for grade in class_grades(course, problem_set, students):
        student = grade.record.student
        user, subject = accounts.get(student.pk, (None, ""))
        for column in columns:
            state = last.get((column.pk, user), ())
            yield Cell(
                student, column.pk, column.url, user, subject, *score_for(grade), as_of, *state
            )
