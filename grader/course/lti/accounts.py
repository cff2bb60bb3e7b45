"""The accounts of an LMS. Each is matched to one person, and only an instructor can move it."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property

from sqlalchemy import ColumnElement, Connection, select

from db import models as db
from exercises.refusal import Refusal
from grader.course.course import Course
from grader.course.lti.matching import Doubt, find, same_email, section_of
from grader.course.people.roster import find_student, load_students, section_names
from grader.course.people.staff import find_staff, load_staff
from grader.lms.columns import fold
from grader.lms.enrolment import section_key
from grader.lms.models import Student
from grader.lms.roster import id_fault
from grader.lms.student_matching import Directory, id_key
from grader.lti.people import Person
from grader.translation import translator

_ = translator("lti")


@dataclass(frozen=True)
class Account:
    platform_pk: int
    person: Person
    student_pk: int | None = None
    staff_pk: int | None = None
    doubt: Doubt | None = None
    active: bool = True
    pk: int = 0
    """0 until it is stored."""

    @property
    def user_key(self) -> int | None:
        """As `User.key`, or None if it is matched to nobody."""
        return -self.staff_pk if self.staff_pk else self.student_pk


def load_accounts(connection: Connection, *conditions: ColumnElement[bool]) -> list[Account]:
    rows = connection.execute(select(db.lti_users).where(*conditions).order_by(db.lti_users.c.pk))
    return [
        Account(
            row.platform_pk,
            Person.from_json(row.person),
            row.student_pk,
            row.staff_pk,
            row.doubt,
            row.active,
            row.pk,
        )
        for row in rows
    ]


class Matcher:
    """Matches one platform's people, and enrols newcomers, within one write transaction."""

    def __init__(self, course: Course, connection: Connection, platform: int) -> None:
        self._connection, self._platform = connection, platform
        self._by_group = course.settings.lti_sections
        self._added: set[str] = set()
        """The ids and emails of this transaction's newcomers, whom `_roster` does not know."""
        self.enrolled = 0

    def account(self, person: Person) -> Account:
        """The person's account, brought up to date."""
        own = db.lti_users.c
        which = own.platform_pk == self._platform, own.subject == person.subject
        old = next(iter(load_accounts(self._connection, *which)), Account(self._platform, person))
        if person.groups is None:  # a list of members says less than a launch
            person = replace(person, groups=old.person.groups)
        if person.sections is None:
            person = replace(person, sections=old.person.sections)
        new = replace(old, person=person, active=True)
        if old.user_key:
            is_accepted = person.role == old.person.role and not old.doubt
            new = replace(new, doubt=None if is_accepted or self._fits(new) else "role")
        else:
            new = self._student(new) if person.role == "student" else self._staff(new)
        return self.store(new)

    def store(self, account: Account) -> Account:
        self._place(account)
        row = asdict(account) | {"person": account.person.to_json()}
        table, key = db.lti_users, row.pop("pk")
        if key:
            self._connection.execute(table.update().filter_by(pk=key).values(row))
            return account
        insert = table.insert().values(subject=account.person.subject, **row)
        return replace(account, pk=self._connection.scalars(insert.returning(table.c.pk)).one())

    def as_newcomer(self, account: Account) -> Account:
        """Add the person to the roster or to the staff, under an id that nobody has."""
        person = account.person
        account = replace(account, student_pk=None, staff_pk=None, doubt=None)
        if person.role != "student":
            return replace(account, staff_pk=self._add_staff(person))
        free = (
            id
            for id in (person.number, person.email, f"lms-{person.subject}")
            if id and not (id_fault(id) or self._roster.by_id(id) or id_key(id) in self._added)
        )
        if (id := next(free, None)) is None:
            return replace(account, doubt="unnamed")
        student = Student(id, person.name or id, person.email or None)
        insert = db.students.insert().values(asdict(student)).returning(db.students.c.pk)
        self._added |= {id_key(id), id_key(person.email or id)}
        self.enrolled += 1
        return replace(account, student_pk=self._connection.scalars(insert).one())

    def candidates(self, person: Person) -> Sequence[Student]:
        is_student = person.role == "student"
        return find(person, self._roster, self._taken).candidates if is_student else ()

    @cached_property
    def _keys(self) -> dict[Student, int]:
        return {student: student.pk for student in load_students(self._connection)}

    @cached_property
    def _roster(self) -> Directory:
        return Directory(list(self._keys))

    @cached_property
    def _taken(self) -> set[str]:
        query = select(db.students.c.id).join(db.lti_users).filter_by(platform_pk=self._platform)
        return set(self._connection.scalars(query))

    def _student(self, account: Account) -> Account:
        person = account.person
        found = find(person, self._roster, self._taken)
        if found.doubt:
            return replace(account, doubt=found.doubt)
        if found.candidates:
            self._taken.add(found.candidates[0].id)
            return replace(account, student_pk=self._keys[found.candidates[0]], doubt=None)
        if {id_key(person.number), id_key(person.email)} & self._added:
            return replace(account, doubt="taken")
        if any(same_email(person.email, each.email) for each in load_staff(self._connection)):
            return replace(account, doubt="role")  # such as a teacher in the student's view
        return self.as_newcomer(account)

    def _staff(self, account: Account) -> Account:
        for member in load_staff(self._connection):
            if same_email(account.person.email, member.email):
                own = db.lti_users.c
                which = own.platform_pk == self._platform, own.staff_pk == member.pk
                if load_accounts(self._connection, *which):
                    return replace(account, doubt="taken")
                matched = replace(account, staff_pk=member.pk, doubt=None)
                return matched if self._fits(matched) else replace(account, doubt="role")
        return self.as_newcomer(account)

    def _fits(self, account: Account) -> bool:
        """Whether the LMS's role allows ours. Moodle calls an assistant an instructor too."""
        role = account.person.role
        if account.student_pk:
            return role == "student"
        (member,) = load_staff(self._connection, db.staff.c.pk == account.staff_pk)
        return role in ("instructor", member.role)

    def _add_staff(self, person: Person) -> int:
        others = load_staff(self._connection)
        email = person.email.lower()
        if "@" not in email or any(same_email(email, each.email) for each in others):
            email = f"{len(others) + 1}@lms.invalid"
        name = person.name or email
        if any(fold(name) == fold(each.name) for each in others):  # decisions carry the name alone
            name = f"{name} ({email})"
        insert = db.staff.insert().values(name=name, email=email, role=person.role, sections="[]")
        key: int = self._connection.scalars(insert.returning(db.staff.c.pk)).one()
        return key

    def _place(self, account: Account) -> None:
        """Put a student in the section that the LMS gives, spelt as the roster spells it."""
        if account.student_pk and (name := section_of(account.person, self._by_group)):
            known = {section_key(each): each for each in section_names(self._connection)}
            change = db.students.update().values(section=known.get(section_key(name), name))
            self._connection.execute(change.filter_by(pk=account.student_pk))


def match_account(course: Course, number: int, who: str | None) -> Account:
    """An instructor's decision: this account is `who` or, with None, someone new.

    Any other account of theirs is left unmatched, and the sessions of all concerned are ended.
    """
    own = db.lti_users.c
    missing = Refusal(_("There is no account number {number}.", number=number))
    with course.reading() as connection:
        found = [each for each in load_accounts(connection) if each.pk == number]
    if not found:
        raise missing
    keys: dict[str, int | None] = {"student_pk": None, "staff_pk": None}
    if who is not None and found[0].person.role == "student":
        keys["student_pk"] = find_student(course, who).pk
    elif who is not None:
        keys["staff_pk"] = find_staff(course, who).pk
    with course.writing() as connection:
        if not (found := load_accounts(connection, own.pk == number)):
            raise missing
        old = found[0]
        matcher = Matcher(course, connection, old.platform_pk)
        for name, key in keys.items():
            which = own.platform_pk == old.platform_pk, own[name] == key, own.pk != number
            for other in load_accounts(connection, *which) if key else ():
                matcher.store(replace(other, student_pk=None, staff_pk=None, doubt="taken"))
                _sign_out(connection, other)
        new = replace(old, student_pk=keys["student_pk"], staff_pk=keys["staff_pk"], doubt=None)
        if who is None and (new := matcher.as_newcomer(new)).doubt:
            raise Refusal(_("The LMS gives no number and no email that could be a student's id."))
        if new.user_key != old.user_key:
            _sign_out(connection, old)
        return matcher.store(new)


def _sign_out(connection: Connection, account: Account) -> None:
    if account.user_key:
        whose = {"student_pk": account.student_pk, "staff_pk": account.staff_pk}
        connection.execute(db.sessions.delete().filter_by(**whose))
