"""One student's problems and marks on one set, as the site's pages show them."""

import json
from collections.abc import Mapping
from dataclasses import dataclass

from grader.course.course import Course
from grader.course.grades.grade import SetGrade
from grader.course.grades.records import Attempt
from grader.course.grades.results import attempt_result
from grader.course.grades.withholding import own_grade, withheld_result
from grader.course.people.roster import EnrolledStudent
from grader.course.problem_sets.loading import ProblemSet
from grader.course.problem_sets.variants import Variant, as_paper, issue
from grader.marking.results import Result
from grader.render.paper import Paper

Numbers = Mapping[str, int]
"""Picks one answer for each of some items: item id → answer number."""


@dataclass(frozen=True)
class StudentProgress:
    problem_set: ProblemSet
    issued: Variant
    paper: Paper
    grade: SetGrade

    @property
    def latest(self) -> Numbers:
        """Each item's last answer within the attempt limit."""
        return {own.item.id: own.eligible[-1].number for own in self.grade.items if own.eligible}

    def sent_in(self, attempt: Attempt) -> Numbers:
        """The answers that were stored with this attempt."""
        answers = self.grade.record.answers
        return {
            item.id: answer.number
            for item in self.problem_set.items
            for answer in answers.get(item.id, ())
            if answer.attempt.pk == attempt.pk
        }

    def typed(self, item: str, number: int) -> dict[str, str]:
        """By part, the text of one answer. Code has none."""
        answer = self.grade.record.answer(item, number)
        return dict(json.loads(answer.typed)) if answer and answer.typed else {}

    def result(self, numbers: Numbers, absent: Mapping[str, str] | None = None) -> Result:
        """The result for these answers and, for the other items, for the answers that count."""
        if self.grade.withheld:
            return withheld_result(self.problem_set, self.grade)
        return attempt_result(self.problem_set, self.grade, self.issued, numbers, absent or {})

    def is_waiting(self, numbers: Numbers) -> bool:
        """Whether any of these answers is still waiting for a worker to mark it."""
        return not self.grade.withheld and any(
            answer.number == number and not answer.marks
            for id, number in numbers.items()
            for answer in self.grade.record.answers.get(id, ())
        )


def load_progress(
    course: Course, problem_set: ProblemSet, student: EnrolledStudent
) -> StudentProgress:
    """A student's work on a set, issuing any problem that they do not have yet."""
    issued = issue(course, problem_set, [student], problem_set.items)[student.pk]
    grade = own_grade(course, problem_set, student)
    paper = as_paper(course, problem_set, issued, student)
    return StudentProgress(problem_set, issued, paper, grade)
