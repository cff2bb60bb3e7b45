"""Login links. Tokens are derived from the course's secret and a counter, so none is stored."""

import hmac
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from sqlalchemy import Connection, select

from db import models as db
from grader.batching import chunks
from grader.course.course import Course
from grader.course.people.roles import Role
from grader.course.people.roster import EnrolledStudent, load_students
from grader.course.people.staff import StaffMember, load_staff
from grader.lms.enrolment import section_key

INSTRUCTOR = 0
"""The key of the course's own instructor's link. Students' keys are above it, and staff's below."""

_TOKEN = re.compile(r"(-?[0-9]{1,9})-[0-9a-f]{32}")


@dataclass(frozen=True)
class User:
    """A student, a named member of staff or, with neither, the course's own instructor."""

    student: EnrolledStudent | None
    counter: int
    """Goes up when the link is withdrawn or replaced."""
    staff: StaffMember | None = None

    @property
    def key(self) -> int:
        """The number that identifies this user in a token."""
        if self.staff:
            return -self.staff.pk
        return self.student.pk if self.student else INSTRUCTOR

    @property
    def role(self) -> Role:
        if self.staff:
            return self.staff.role
        return "student" if self.student else "instructor"

    @property
    def name(self) -> str:
        """The author of this user's decisions."""
        person = self.student or self.staff
        return person.name if person else "instructor (site)"

    @property
    def sections(self) -> tuple[str, ...]:
        """The only sections that this member of staff sees, or none for the whole class."""
        return self.staff.sections if self.staff else ()

    def sees(self, student: EnrolledStudent) -> bool:
        """Whether the staff's pages may show this student to this user."""
        own = {section_key(name) for name in self.sections}
        return not self.student and (not own or section_key(student.section) in own)


def token(course: Course, key: int, counter: int) -> str:
    """The secret part of a login link."""
    return f"{key}-{course.seed('link', key, counter):032x}"


def staff_user(member: StaffMember) -> User:
    return User(None, member.link_counter, member)


def load_user(connection: Connection, key: int) -> User | None:
    """The user with this key, unless they were removed or their link is revoked."""
    own = db.students.c
    if key == INSTRUCTOR:
        return User(None, connection.scalars(select(db.instructor.c.link_counter)).one())
    if key < INSTRUCTOR:
        found = load_staff(connection, db.staff.c.pk == -key, ~db.staff.c.revoked)
        return staff_user(found[0]) if found else None
    counter = connection.scalar(select(own.link_counter).filter_by(pk=key, link_revoked=False))
    if counter is None:
        return None
    return User(load_students(connection, own.pk == key)[0], counter)


def admit(course: Course, given: str) -> User | None:
    """The user whom a token signs in, or None if it is not their current token."""
    if not (match := _TOKEN.fullmatch(given)):
        return None
    with course.reading() as connection:
        user = load_user(connection, int(match[1]))
    valid = user and hmac.compare_digest(given, token(course, user.key, user.counter))
    return user if valid else None


def student_tokens(course: Course) -> dict[int, str]:
    """The current token of each student whose link is not revoked, by the student's key."""
    query = select(db.students.c.pk, db.students.c.link_counter).filter_by(link_revoked=False)
    with course.reading() as connection:
        return {key: token(course, key, counter) for key, counter in connection.execute(query)}


def instructor_token(course: Course, *, reissue: bool = False) -> str:
    """The instructor's current token or, with `reissue`, a new one in its place."""
    counter = db.instructor.c.link_counter
    with course.writing() if reissue else course.reading() as connection:
        if reissue:
            connection.execute(db.instructor.update().values(link_counter=counter + 1))
            connection.execute(db.sessions.delete().filter_by(student_pk=None, staff_pk=None))
        return token(course, INSTRUCTOR, connection.scalars(select(counter)).one())


def withdraw_links(course: Course, students: Sequence[EnrolledStudent], *, reissue: bool) -> None:
    """End these students' links and sessions. Without `reissue` they are left with no link."""
    with course.writing() as connection:
        end_links(connection, (student.pk for student in students), reissue=reissue)


def end_links(connection: Connection, students: Iterable[int], *, reissue: bool) -> None:
    """`withdraw_links` by the students' keys, inside the caller's transaction."""
    own = db.students.c
    change = db.students.update().values(
        link_counter=own.link_counter + 1, link_revoked=not reissue
    )
    for chunk in chunks(students):
        connection.execute(change.where(own.pk.in_(chunk)))
        connection.execute(db.sessions.delete().where(db.sessions.c.student_pk.in_(chunk)))
