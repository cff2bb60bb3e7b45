"""One student at one set, as the site needs it: open it, hand something in, look back."""

from collections.abc import Mapping
from dataclasses import dataclass

from sqlalchemy import select

from db import models as db
from grader.course.autograding.background import BackgroundMarker
from grader.course.autograding.executors import JobRunner
from grader.course.autograding.jobs import UNMARKED, load_jobs, mark_jobs
from grader.course.course import Course
from grader.course.grades.grade import SetGrade
from grader.course.grades.gradebook import class_grades
from grader.course.grades.records import Attempt
from grader.course.grades.results import attempt_result, standing_result
from grader.course.people.roster import EnrolledStudent
from grader.course.problem_sets.loading import ProblemSet
from grader.course.problem_sets.variants import Variant, as_paper, issue
from grader.course.submissions.sent_files import Delivery
from grader.course.submissions.storing import Receipt, accept_one
from grader.marking.code.presence import is_code
from grader.marking.results import Result
from grader.render.paper import Paper

Numbers = Mapping[str, int]
"""For some items, the number of one of their answers."""


@dataclass(frozen=True)
class StudentProgress:
    """A student's paper, and all that they have done on it."""

    problem_set: ProblemSet
    issued: Variant
    paper: Paper
    grade: SetGrade

    @property
    def latest(self) -> Numbers:
        """Each item's last answer within the limit."""
        return {own.item.id: own.eligible[-1].number for own in self.grade.items if own.eligible}

    def sent_in(self, attempt: Attempt) -> Numbers:
        """The answers that an attempt brought."""
        answers = self.grade.record.answers
        return {
            item.id: answer.number
            for item in self.problem_set.items
            for answer in answers.get(item.id, ())
            if answer.attempt.pk == attempt.pk
        }

    def standing(self) -> Result:
        """The answers that count."""
        return standing_result(self.problem_set, self.grade, self.issued)

    def result(self, numbers: Numbers, absent: Mapping[str, str] | None = None) -> Result:
        """These answers, as `submit` tells them."""
        beyond = [id for id, number in numbers.items() if number > self.latest.get(id, number)]
        delivery = Delivery(self.grade.record.student, "web")
        receipt = Receipt(delivery, self.issued, [], absent or {}, dict(numbers), beyond=beyond)
        return attempt_result(self.problem_set, self.grade, receipt)

    def is_waiting(self, numbers: Numbers) -> bool:
        """Whether one of these answers has yet to reach a marker."""
        return any(
            answer.number == number and not answer.marks
            for id, number in numbers.items()
            for answer in self.grade.record.answers.get(id, ())
        )


def load_progress(
    course: Course, problem_set: ProblemSet, student: EnrolledStudent
) -> StudentProgress:
    """A student's work on a set, issuing any problem that they do not have yet."""
    issued = issue(course, problem_set, [student], problem_set.items)[student.pk]
    (grade,) = class_grades(course, problem_set, [student])
    paper = as_paper(course, problem_set, issued, student, grade.record.extension)
    return StudentProgress(problem_set, issued, paper, grade)


def hand_in(
    course: Course, problem_set: ProblemSet, delivery: Delivery, pool: BackgroundMarker
) -> Receipt:
    """Commit a delivery, mark what was typed at once, and leave its code to the pool."""
    if any(map(is_code, delivery.files)):
        pool.require_sandbox()
    receipt = accept_one(course, problem_set, delivery, pool.runner)
    student = delivery.student.pk
    if any(offer.typed for offer in receipt.new.values()):
        own = db.attempts.c.student_pk == student, db.answers.c.typed.is_not(None)
        mark_jobs(course, load_jobs(course, *own, UNMARKED), JobRunner())
    if delivery.files:
        pool.mark(course, student)
    return receipt


def awaits_marks(course: Course, student: int) -> bool:
    """Whether any answer of a student's has yet to reach a marker."""
    untouched = ~select(db.marks.c.pk).where(db.marks.c.answer_pk == db.answers.c.pk).exists()
    own = select(db.answers.c.pk).join(db.attempts).where(db.attempts.c.student_pk == student)
    with course.reading() as connection:
        return connection.scalar(own.where(untouched).limit(1)) is not None


def code_of(course: Course, attempt: Attempt) -> dict[str, bytes]:
    """The scripts and notebooks of an attempt."""
    own = db.files.c
    query = select(own.script, own.content).filter_by(attempt_pk=attempt.pk)
    with course.reading() as connection:
        return {name: content for name, content in connection.execute(query) if name}
