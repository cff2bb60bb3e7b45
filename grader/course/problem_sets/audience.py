"""Which students a set is for."""

from collections.abc import Sequence

from exercises.refusal import Refusal
from grader.course.course import Course
from grader.course.people.roster import EnrolledStudent, enrolled, whole_class
from grader.course.problem_sets.loading import ProblemSet
from grader.course.problem_sets.policy import policy_for


def taking(students: Sequence[EnrolledStudent], *sets: ProblemSet) -> list[EnrolledStudent]:
    """Those of the students who get at least one of the sets."""
    return [s for s in students if any(policy_for(s, each).assigned for each in sets)]


def set_students(
    course: Course, problem_set: ProblemSet, section: str | None = None, *, needed: bool = True
) -> list[EnrolledStudent]:
    """The students who get the set, in one section or in all. If `needed`, there must be some."""
    students = taking((whole_class if needed else enrolled)(course, section), problem_set)
    if needed and not students:
        who = f"Section {section} does not get" if section else "No student gets"
        raise Refusal(f"{who} {problem_set.id}. See `sections` in sets/{problem_set.id}.toml.")
    return students
