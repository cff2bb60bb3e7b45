"""The grades of a class, for one set or for several together."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain

from sqlalchemy import Connection

from grader.batching import chunks
from grader.course.course import Course
from grader.course.grades.grade import ItemGrade, SetGrade, derive_grade
from grader.course.grades.queries import load_records, stream_records
from grader.course.people.roster import EnrolledStudent
from grader.course.people.teams import load_members
from grader.course.problem_sets.audience import taking
from grader.course.problem_sets.loading import ProblemSet
from grader.lms.models import GradeRow, Student, points_so_far

Change = tuple[EnrolledStudent, float | None, float | None]
"""A student whose grade changed, with their points before and after."""


def class_grades(
    course: Course, problem_set: ProblemSet, students: Sequence[EnrolledStudent]
) -> Iterator[SetGrade]:
    for record in stream_records(course, problem_set.id, students):
        yield derive_grade(problem_set, record)


def work_sources(
    course: Course, problem_set: ProblemSet, students: Sequence[EnrolledStudent]
) -> dict[Student, list[str]]:
    """For each student, the paths from which their attempts came, unless they are void."""
    return {
        record.student: [attempt.source for attempt in record.without_void().attempts]
        for record in stream_records(course, problem_set.id, students)
    }


def points_of(
    connection: Connection, problem_set: ProblemSet, keys: Iterable[int]
) -> dict[EnrolledStudent, float | None]:
    """The points of the students with these primary keys, as this transaction sees them."""
    found = {}
    for chunk in chunks(keys):
        students = load_members(connection, chunk)
        for record in load_records(connection, problem_set.id, students).values():
            found[record.student] = derive_grade(problem_set, record).points
    return found


def changes_since(
    connection: Connection, problem_set: ProblemSet, before: Mapping[EnrolledStudent, float | None]
) -> list[Change]:
    """Whose points now differ from those that `points_of` gave, in order of id."""
    after = points_of(connection, problem_set, (student.pk for student in before))
    changed = sorted((who for who in before if before[who] != after[who]), key=lambda who: who.id)
    return [(who, before[who], after[who]) for who in changed]


def item_flag(own: ItemGrade) -> str | None:
    """Why an item's points differ from its marks, if the reason is this student's own.

    Work that was sent with the solutions in view is "late" too.
    """
    if own.item.annulled:
        return None
    if own.override:
        return "overridden"
    return "late" if own.lateness < 1 else None


def grade_flags(grade: SetGrade) -> list[str]:
    """Which of "late", "extended" and "overridden" hold for a student."""
    found = set(map(item_flag, grade.items))
    if grade.policy.extended or grade.policy.extra_minutes:
        found.add("extended")
    return [flag for flag in ("late", "extended", "overridden") if flag in found]


def gradebook_rows(
    course: Course,
    sets: Sequence[ProblemSet],
    students: Sequence[EnrolledStudent],
    scale: float | None = None,
) -> Iterator[tuple[GradeRow, int]]:
    """Each student's total, out of `scale` if one is given, and their number of attempts.

    Each set is weighted by its maximum points. One that is not for a student is not in their total.
    """

    def scaled(points: float | None, total: float) -> float | None:
        if points is None:
            return None
        return round(points * scale / total if scale and total else points, 6)

    students = taking(students, *sets)
    for grades in zip(*(class_grades(course, each, students) for each in sets), strict=True):
        total = round(sum(grade.max_points for grade in grades if grade.policy.assigned), 6)
        if len(sets) > 1:
            columns = {
                each.id: points_so_far(grade.points, grade.provisional)
                for each, grade in zip(sets, grades, strict=True)
            }
        else:
            has_grade = grades[0].points is not None
            columns = {
                own.item.id: points_so_far(own.points, own.provisional) if has_grade else None
                for own in grades[0].items
            }
        sent = [grade.points for grade in grades if grade.points is not None]
        row = GradeRow(
            student=grades[0].record.student,
            points=scaled(sum(sent) if sent else None, total),
            max_points=scale or total,
            provisional=any(grade.provisional for grade in grades),
            pending=any(grade.pending for grade in grades),
            breakdown={name: scaled(points, total) for name, points in columns.items()},
            flags=tuple(dict.fromkeys(chain(*map(grade_flags, grades)))),
            sources=tuple(each.source for grade in grades for each in grade.record.attempts),
        )
        yield row, sum(grade.attempts for grade in grades)
