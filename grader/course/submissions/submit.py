"""One attempt, from its files to its result."""

from collections.abc import Mapping

from exercises.refusal import Refusal
from grader.course.autograding.executors import JobRunner
from grader.course.autograding.jobs import mark_jobs, pending_jobs
from grader.course.course import Course
from grader.course.grades.results import attempt_result, receipt_grades
from grader.course.problem_sets.loading import ProblemSet
from grader.course.submissions.sent_files import Delivery
from grader.course.submissions.storing import Receipt, accept_one
from grader.lms.archives import unpack
from grader.marking.results import Result


def open_files(sent: Mapping[str, bytes]) -> dict[str, bytes]:
    """A student's files with any zip opened, or a refusal that names what cannot be read."""
    files, unread = unpack(sent)
    if unread:
        raise Refusal("\n".join(f"{entry.path} {entry.reason}." for entry in unread))
    return files


def submit(
    course: Course, problem_set: ProblemSet, delivery: Delivery, runner: JobRunner
) -> tuple[Receipt, Result]:
    """Store a delivery, mark it, and give its result."""
    receipt = accept_one(course, problem_set, delivery, runner)
    mark_jobs(course, pending_jobs(course, problem_set.id, [delivery.student.pk]), runner)
    (grade,) = receipt_grades(course, problem_set, [receipt])
    return receipt, attempt_result(problem_set, grade, receipt)
