"""Starts and stops a student's clock on a timed set."""

from datetime import datetime

from sqlalchemy import select

from db import models as db
from db.database import insert_new
from exercises.refusal import Refusal
from grader.clock import now
from grader.course.course import Course
from grader.course.people.roster import EnrolledStudent
from grader.course.problem_sets.loading import ProblemSet
from grader.course.problem_sets.policy import Policy, policy_for
from grader.course.problem_sets.variants import issue
from grader.translation import translator

_ = translator("timed")


def start(course: Course, problem_set: ProblemSet, student: EnrolledStudent) -> None:
    """Start the student's clock, unless the set has none or it was started before."""
    policy = policy_for(student, problem_set)
    if policy.stage == "missed":
        raise Refusal(_("This quiz is over, and can no longer be started."))
    if policy.stage == "ready":
        issue(course, problem_set, [student], problem_set.items)  # first, so as to cost no time
        row = {"student_pk": student.pk, "set_id": problem_set.id, "started_at": now()}
        with course.writing() as connection:
            insert_new(connection, db.sittings, [row | {"section": student.section}])


def finish(course: Course, problem_set: ProblemSet, student: EnrolledStudent) -> None:
    """Stop the student's clock for good, if it is running."""
    if policy_for(student, problem_set).is_running:
        own = db.sittings.update().filter_by(student_pk=student.pk, set_id=problem_set.id)
        with course.writing() as connection:
            connection.execute(own.filter_by(finished_at=None).values(finished_at=now()))


def require_time(policy: Policy, moment: datetime) -> None:
    """Refuse work that reaches a timed set while the student's clock is not running."""
    if not policy.minutes:
        return
    if not policy.clock:
        raise Refusal(_("You have not started this quiz, so nothing was sent."))
    if moment > policy.clock.cutoff:
        raise Refusal(_("Your time is over, so this was not taken. What you saved in time counts."))


def has_sittings(course: Course) -> bool:
    with course.reading() as connection:
        return connection.scalar(select(db.sittings.c.pk).limit(1)) is not None
