"""Which students the staff's pages are about. Every view gets its students from here.

An assistant is held to their own sections. Within what they may see, anyone can pick one section,
which then stays in the address of each of a set's pages.
"""

from typing import Any

from flask import abort, current_app, g, has_request_context, request

from grader.course.people.roster import EnrolledStudent, enrolled, student_by_key
from grader.course.problem_sets.audience import taking
from grader.course.problem_sets.loading import ProblemSet
from grader.web.site import course_site


def visible_students() -> list[EnrolledStudent]:
    """Everyone whom the signed-in member of staff may see."""
    return [student for student in enrolled(course_site().course) if g.user.sees(student)]


def visible_sections() -> list[str]:
    return sorted({student.section for student in visible_students() if student.section})


def picked_section() -> str | None:
    return request.args.get("section") or None


def keep_section(endpoint: str, values: dict[str, Any]) -> None:
    """Carry the picked section into every address of a set's staff pages that names none."""
    if section := has_request_context() and picked_section():
        rules = current_app.url_map.iter_rules(endpoint)
        if any(rule.rule.startswith("/instructor/sets/") for rule in rules):
            values.setdefault("section", section)


def picked_students() -> list[EnrolledStudent]:
    """The visible students of the picked section."""
    students = visible_students()
    if section := picked_section():
        students = [student for student in students if student.section == section] or abort(404)
    return students


def shown_students(*sets: ProblemSet) -> list[EnrolledStudent]:
    """Those of the picked students who get these sets."""
    return taking(picked_students(), *sets)


def any_student(key: int) -> EnrolledStudent:
    """A visible student by database key, or a 404. URLs use keys to keep ids out of proxy logs."""
    student = student_by_key(course_site().course, key)
    return student if student and g.user.sees(student) else abort(404)
