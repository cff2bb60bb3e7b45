"""Finding students in the gradebook, and putting them in order."""

from collections.abc import Sequence

from exercises.text import fold
from grader.course.course import Course
from grader.course.grades.grade import SetGrade
from grader.course.grades.gradebook import class_grades, grade_flags
from grader.course.people.roster import EnrolledStudent
from grader.course.problem_sets.loading import ProblemSet
from grader.lms.models import points_so_far

MOST_WORDS = 20


def search(students: Sequence[EnrolledStudent], sought: str) -> list[EnrolledStudent]:
    """The students whose id, name and email hold all of these words, in any order."""
    words = [fold(word) for word in sought.replace(",", " ").split()[:MOST_WORDS]]
    texts = (fold(f"{each.id},{each.name},{each.email or ''}") for each in students)
    return [s for s, text in zip(students, texts, strict=True) if all(w in text for w in words)]


def in_order(
    course: Course,
    problem_set: ProblemSet,
    students: Sequence[EnrolledStudent],
    column: str,
    descending: bool,
) -> list[EnrolledStudent]:
    """Sorted by "name", "total", "notes" or "item:ID", or else by id. Empty cells come last."""
    if column == "name":
        return sorted(students, key=lambda s: [*map(fold, s.name.split())], reverse=descending)
    if column not in ("total", "notes", *(f"item:{item.id}" for item in problem_set.items)):
        return sorted(students, key=lambda student: student.id, reverse=descending)
    grades = class_grades(course, problem_set, students)
    cells = {grade.record.student.pk: _cell(problem_set, grade, column) for grade in grades}
    filled = [student for student in students if cells[student.pk]]
    filled.sort(key=lambda student: cells[student.pk], reverse=descending)
    return filled + [student for student in students if not cells[student.pk]]


def _cell(problem_set: ProblemSet, grade: SetGrade, column: str) -> tuple[float | str, ...]:
    """What a student's cell is sorted by, which is () if it is empty."""
    if column == "notes":
        return tuple(grade_flags(grade))
    own = next((own for own in grade.items if column == f"item:{own.item.id}"), grade)
    points = points_so_far(own.points, own.provisional)
    return () if points is None or grade.points is None else (points,)
