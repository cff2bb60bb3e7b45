"""Who is enrolled."""

from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, field

from sqlalchemy import ColumnElement, Connection, bindparam, select

from db import models as db
from db.database import insert_rows
from exercises.refusal import Refusal
from grader.course.course import Course
from grader.lms.enrolment import merge_roster, section_key
from grader.lms.models import RosterChanges, Student
from grader.lms.student_matching import Directory

NO_SECTIONS = "Import a roster with a section column, or with `roster import FILE --section NAME`."


@dataclass(frozen=True, slots=True)
class EnrolledStudent(Student):
    """A student with the primary key that their work refers to, which outlasts a change of id."""

    pk: int = field(kw_only=True)


def load_students(
    connection: Connection, *conditions: ColumnElement[bool]
) -> list[EnrolledStudent]:
    """The students who meet the conditions, in order of id."""
    own = db.students.c
    query = select(own.pk, own.id, own.name, own.email, own.canvas_id, own.section).where(
        ~own.is_team, *conditions
    )
    found = (EnrolledStudent(*details, pk=pk) for pk, *details in connection.execute(query))
    return sorted(found, key=lambda student: student.id)  # databases collate differently


def enrolled(course: Course, section: str | None = None) -> list[EnrolledStudent]:
    """Everyone on the roster, or in one section. An unknown section is refused."""
    with course.reading() as connection:
        students = load_students(connection)
    if section is None:
        return students
    name = find_section(section, {student.section for student in students if student.section})
    return [student for student in students if student.section == name]


def whole_class(course: Course, section: str | None = None) -> list[EnrolledStudent]:
    """As `enrolled`, but an empty roster is refused."""
    students = enrolled(course, section)
    if not students:
        raise Refusal("The roster is empty. Enrol students with `treegrade roster import FILE`.")
    return students


def section_names(connection: Connection) -> list[str]:
    """The sections that have a student."""
    return sorted(filter(None, connection.scalars(select(db.students.c.section).distinct())))


def find_section(name: str, known: Collection[str]) -> str:
    """A section's name as the roster spells it, or a refusal."""
    for each in known:
        if section_key(each) == section_key(name):
            return each
    others = f"The sections are: {', '.join(sorted(known))}." if known else NO_SECTIONS
    raise Refusal(f"There is no section `{name}` on the roster. {others}")


def find_student(course: Course, id: str) -> EnrolledStudent:
    """The student with this id or email, or a refusal."""
    with course.reading() as connection:
        if exact := load_students(connection, db.students.c.id == id):
            return exact[0]
        students = {student.id: student for student in load_students(connection)}
    directory = Directory(list(students.values()))
    if len(found := directory.by_id(id)) == 1:
        return students[found[0].id]
    near = " or ".join(s.id for s in found or directory.by_number(id) or directory.by_name(id))
    fix = f"Did you mean {near}?" if near else "`treegrade roster list` shows the ids."
    raise Refusal(f"There is no student `{id}` on the roster. {fix}")


def student_by_key(course: Course, key: int) -> EnrolledStudent | None:
    with course.reading() as connection:
        return next(iter(load_students(connection, db.students.c.pk == key)), None)


def enrol(course: Course, imported: Sequence[Student]) -> RosterChanges:
    """Add newcomers and update the others. Nobody is dropped."""
    with course.writing() as connection:
        known = load_students(connection)
        changes = merge_roster(
            [Student(s.id, s.name, s.email, s.canvas_id, s.section) for s in known], imported
        )
        updates = [
            {"key": student.pk, **asdict(changes.updated[student.id])}
            for student in known
            if student.id in changes.updated
        ]
        if updates:
            connection.execute(db.students.update().filter_by(pk=bindparam("key")), updates)
        insert_rows(connection, db.students, [asdict(student) for student in changes.added])
    return changes
