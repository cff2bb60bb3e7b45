"""The named instructors and assistants of a course."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import ColumnElement, Connection, select

from db import models as db
from exercises.refusal import Refusal
from grader.course.course import Course
from grader.course.people.roles import Role
from grader.course.people.roster import find_section, section_names
from grader.lms.columns import fold

MAX_LENGTH = 200
"""Of a name or an email."""


@dataclass(frozen=True)
class StaffMember:
    pk: int
    name: str
    email: str
    role: Role
    sections: tuple[str, ...]
    """The sections whose students they see. With none, they see the whole class."""
    link_counter: int
    revoked: bool


def load_staff(connection: Connection, *conditions: ColumnElement[bool]) -> list[StaffMember]:
    """The members who meet the conditions, revoked or not, in the order that they were added."""
    rows = connection.execute(select(db.staff).where(*conditions).order_by(db.staff.c.pk))
    return [
        StaffMember(**{**row, "sections": tuple(json.loads(row["sections"]))})
        for row in rows.mappings()
    ]


def list_staff(course: Course) -> list[StaffMember]:
    with course.reading() as connection:
        return load_staff(connection)


def find_staff(course: Course, who: str) -> StaffMember:
    """The member with this email or name, or a refusal."""
    for member in list_staff(course):
        if who.strip().lower() == member.email or fold(who) == fold(member.name):
            return member
    raise Refusal(f"Nobody on the staff is called `{who}`. `treegrade staff list` shows them.")


def add_staff(
    course: Course, name: str, email: str, role: Role, sections: Sequence[str] = ()
) -> StaffMember:
    """Add a member, or replace the details of the one with this email and end any revocation."""
    name, email = " ".join(name.split()), email.strip().lower()
    if not (fold(name) and name.isprintable() and len(name) <= MAX_LENGTH):
        raise Refusal(f"Give a name of 1 to {MAX_LENGTH} printable characters.")
    user, _, host = email.partition("@")
    if not (user and host and email.isprintable()) or " " in email or len(email) > MAX_LENGTH:
        raise Refusal(f"`{email[:MAX_LENGTH]}` is not an email. Give one such as name@example.edu.")
    with course.writing() as connection:
        known = section_names(connection)
        spelt = sorted({find_section(section, known) for section in sections})
        for other in load_staff(connection, db.staff.c.email != email):
            if fold(other.name) == fold(name):
                raise Refusal(
                    f"{other.name} is already on the staff, as {other.email}. Decisions carry "
                    "their author's name, so give a name that tells the two apart."
                )
        row = {"name": name, "role": role, "sections": json.dumps(spelt), "revoked": False}
        if not connection.execute(db.staff.update().filter_by(email=email).values(row)).rowcount:
            connection.execute(db.staff.insert().values(email=email, **row))
        return load_staff(connection, db.staff.c.email == email)[0]


def withdraw_staff_links(course: Course, members: Sequence[StaffMember], *, reissue: bool) -> None:
    """End these members' links and sessions. Without `reissue` they have no way in at all."""
    own, keys = db.staff.c, [member.pk for member in members]
    change = db.staff.update().values(link_counter=own.link_counter + 1, revoked=not reissue)
    with course.writing() as connection:
        connection.execute(change.where(own.pk.in_(keys)))
        connection.execute(db.sessions.delete().where(db.sessions.c.staff_pk.in_(keys)))
