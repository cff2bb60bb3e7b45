"""Takes over the extensions that a teacher granted in Moodle."""

from collections.abc import Mapping
from datetime import datetime

from sqlalchemy import select

from db import models as db
from grader.course.adjustments.deadlines import extend, extension_warnings
from grader.course.course import Course
from grader.course.people.roster import EnrolledStudent
from grader.course.people.teams import holder
from grader.course.problem_sets.loading import ProblemSet, load_set
from grader.course.problem_sets.policy import policy_for, section_policy
from grader.translation import staff_translator

_ = staff_translator("staff")

REASON = "Granted in Moodle, according to its grading worksheet"


def take_extensions(
    course: Course,
    problem_set: ProblemSet,
    granted: Mapping[EnrolledStudent, datetime],
    author: str | None = None,
) -> tuple[ProblemSet, list[str]]:
    """Store each extension that gives more time. Returns the set with them, and notices.

    Each is stored only once, so an old worksheet does not undo a later decision made here.
    """
    if not granted:
        return problem_set, []
    query = select(db.extensions.c.student_pk, db.extensions.c.until)
    with course.reading() as connection:
        rows = connection.execute(query.filter_by(set_id=problem_set.id, reason=REASON))
        taken = {(holder(problem_set.teams, student), until) for student, until in rows}
    # A team has one due time, so only the longest of its members' extensions matters.
    by_time = sorted(granted, key=granted.__getitem__)
    longest = {holder(problem_set.teams, student.pk): student for student in by_time}
    extended, notices = [], []
    for key, student in longest.items():
        minute = granted[student]
        until, when = minute.replace(second=59), course.clock(minute).en
        due = policy_for(student, problem_set).due
        usual = section_policy(student.section, problem_set).due
        if (key, until) in taken or due is None or usual is None:
            continue
        if minute > max(due, usual):
            extend(course, problem_set, [student], until, reason=REASON, author=author)
            extended.append(student)
            notices.append(
                _("{id} has an extension in Moodle, so is due on {when}.", id=student.id, when=when)
            )
        elif due > until:
            notices.append(
                _(
                    "{id} stays due on {time}, which is later than their extension in "
                    "Moodle ({when}).",
                    id=student.id,
                    time=course.clock(due),
                    when=when,
                )
            )
    if extended:
        problem_set = load_set(course, problem_set.id)
        notices += extension_warnings(course, problem_set, extended)
    return problem_set, notices
