"""What each student is shown of their grade."""

from collections.abc import Iterator, Sequence

from grader.course.course import Course, chunks
from grader.course.grades.gradebook import class_grades
from grader.course.grades.results import standing_result
from grader.course.people.roster import EnrolledStudent
from grader.course.problem_sets.loading import ProblemSet
from grader.course.problem_sets.variants import as_paper, issue
from grader.marking.results import Result
from grader.render.paper import Paper


def class_feedback(
    course: Course, problem_set: ProblemSet, students: Sequence[EnrolledStudent]
) -> Iterator[tuple[Paper, Result]]:
    """The paper and the standing result of each student who has answered something."""
    for chunk in chunks(class_grades(course, problem_set, students)):
        grades = [grade for grade in chunk if grade.record.answers or grade.record.overrides]
        held = issue(course, problem_set, [g.record.student for g in grades], problem_set.items)
        for grade in grades:
            student = grade.record.student
            paper = as_paper(course, problem_set, held[student.pk], student, grade.record.extension)
            yield paper, standing_result(problem_set, grade, held[student.pk])
