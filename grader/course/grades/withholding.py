"""What a student may know of their own grade, while a set's `feedback` withholds their marks."""

from dataclasses import replace

from exercises.text import Text
from grader.course.course import Course
from grader.course.grades.grade import SetGrade, derive_grade
from grader.course.grades.gradebook import class_grades
from grader.course.people.roster import EnrolledStudent
from grader.course.problem_sets.loading import ProblemSet
from grader.course.problem_sets.policy import Policy
from grader.marking.marks import PartMark
from grader.marking.results import ItemResult, Result
from grader.translation import translator

_ = translator("timed")


def own_grade(course: Course, problem_set: ProblemSet, student: EnrolledStudent) -> SetGrade:
    """A grade for its student's eyes.

    While marks are withheld, it is derived from a record that has none, so that nothing in it,
    such as which attempt counts, can depend on them.
    """
    (grade,) = class_grades(course, problem_set, [student])
    if grade.policy.shows_marks:
        return grade
    answers = {
        item: [replace(answer, marks=()) for answer in own]
        for item, own in grade.record.answers.items()
    }
    blind = derive_grade(problem_set, replace(grade.record, answers=answers, overrides={}))
    items = tuple(replace(own, points=None, undecided=()) for own in blind.items)
    return replace(blind, items=items, points=None, provisional=False, withheld=True)


def withheld_result(problem_set: ProblemSet, grade: SetGrade) -> Result:
    """A result that only says which items have an answer."""
    stored = _("Your answer is stored."), when_marks_come(grade.policy)
    items = tuple(
        ItemResult(own.item.id, 0, own.item.points, (), (), stored if own.eligible else ())
        for own in grade.items
    )
    return Result(grade.record.student.id, problem_set.id, items, withheld=True)


def when_marks_come(policy: Policy) -> Text:
    if policy.feedback == "due" and policy.due:
        return _("Marks come out after the deadline.")
    return _("Marks come out with the solutions.")


def withheld_check(mark: PartMark) -> PartMark:
    """A free check's mark, cut down to whether the function could be found and loaded."""
    if mark.verdict == "error" or mark.failure in ("syntax", "missing-function"):
        return mark
    note = _("The function was found. Whether it is right comes out with the marks.")
    return PartMark(mark.id, "pending", note=note)
