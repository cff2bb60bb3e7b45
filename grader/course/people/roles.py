"""Who may do what. Each page of the site needs one of these permissions."""

from collections.abc import Mapping
from typing import Literal

from grader.course.course import Course

Role = Literal["student", "assistant", "instructor"]
Permission = Literal["study", "view", "mark", "propose", "extend", "override", "manage"]

ROLES: Mapping[Permission, set[Role]] = {
    "study": {"student"},  # answer sets and practise
    "view": {"assistant", "instructor"},  # grades, records, reports, exports and downloads
    "mark": {"assistant", "instructor"},  # written answers
    "propose": {"assistant", "instructor"},  # an extension, for someone else to accept
    "extend": {"instructor"},  # give extensions, and answer proposals
    "override": {"instructor"},  # set a student's points by hand
    "manage": {"instructor"},  # everything else
}


def may(course: Course, role: Role, permission: Permission) -> bool:
    """Whether the table, or the course's `assistants_may`, gives a role this permission."""
    is_granted = role == "assistant" and permission in course.settings.assistants_may
    return is_granted or role in ROLES[permission]
