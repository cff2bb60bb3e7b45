"""Giving a student more time, and releasing a set's solutions."""

from datetime import datetime

from db import models as db
from exercises.refusal import Refusal
from grader.clock import now
from grader.course.course import Course, decision
from grader.course.grades.late_penalty import late_credit
from grader.course.people.roster import EnrolledStudent
from grader.course.problem_sets.loading import ProblemSet
from grader.course.problem_sets.policy import longest_policy, policy_for


def extend(
    course: Course,
    problem_set: ProblemSet,
    student: EnrolledStudent,
    until: datetime,
    *,
    reason: str | None = None,
    author: str | None = None,
) -> None:
    """Move a student's due time, even for work already sent. Replaces any earlier extension."""
    if (due := policy_for(None, problem_set).due) is None:
        raise Refusal(f"The set {problem_set.id} has no `due` time, so nothing can be late.")
    if until < due:
        raise Refusal(
            f"The set {problem_set.id} is due on {course.clock(due).en}, which is "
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


def still_open(problem_set: ProblemSet) -> bool:
    """Whether the set has a due time and any student's work could still earn points."""
    policy = longest_policy(problem_set)
    return policy.due is not None and late_credit(policy, now(), "web") > 0


def release_warning(problem_set: ProblemSet, student: EnrolledStudent) -> str | None:
    """A warning for the instructor if solutions are released before this student's due time."""
    policy = policy_for(student, problem_set)
    if policy.released or (policy.release and policy.due and policy.release < policy.due):
        return "Solutions are out before then, so this student may see them in time to use them."
    return None
