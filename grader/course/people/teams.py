"""Who works with whom on a set.

A paper and its attempts belong to a holder: a student who works alone, or a team. A team has a row
of its own in `students`, off the roster, so its work outlasts any one member.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

from sqlalchemy import ColumnElement, CompoundSelect, Connection, Select, select

from db import models as db
from grader.course.people.roster import EnrolledStudent, load_students

FOR_THE_TEAM = "Decided for the whole team."
"""The reason on a team mate's copy of a decision, since the real one may be private."""


@dataclass(frozen=True, slots=True)
class Team:
    """`pk` is the key of its row in `students`. Its members are in order of id."""

    pk: int
    name: str
    members: tuple[EnrolledStudent, ...]

    def __str__(self) -> str:
        return f"{self.name} ({', '.join(member.id for member in self.members)})"


Teams = Mapping[int, Team]
"""Each member's team, by the student's key."""


def load_teams(
    connection: Connection, set_id: str, students: Collection[int] | None = None
) -> Teams:
    """The teams of these students, or all the teams of the set."""
    m, t = db.team_members.c, db.teams.c
    which = [m.set_id == set_id]
    if students is not None:
        which.append(m.holder_pk.in_(select(m.holder_pk).where(*which, m.student_pk.in_(students))))
    query = select(m.student_pk, t.holder_pk, t.name).where(t.holder_pk == m.holder_pk, *which)
    if not (places := {student: (pk, name) for student, pk, name in connection.execute(query)}):
        return {}
    members = defaultdict(list)
    listed = db.students.c.pk.in_(select(m.student_pk).where(*which))
    for student in load_students(connection, listed):
        members[places[student.pk]].append(student)
    teams = (Team(pk, name, tuple(own)) for (pk, name), own in members.items())
    return {member.pk: team for team in teams for member in team.members}


def holder(teams: Teams, student: int) -> int:
    """The key under which a student's paper and attempts are stored."""
    return teams[student].pk if student in teams else student


def load_holder(connection: Connection, set_id: str, student: int) -> int:
    return holder(load_teams(connection, set_id, [student]), student)


def load_members(
    connection: Connection, holders: Collection[int] | Select[int]
) -> list[EnrolledStudent]:
    """The students behind some holders: those who work alone, and the members of the teams."""
    m, key = db.team_members.c, db.students.c.pk
    members = select(m.student_pk).where(m.holder_pk.in_(holders))
    return load_students(connection, key.in_(_key_query(holders).union(members)))


def sent_by(students: Collection[int]) -> ColumnElement[bool]:
    """The SQL condition for the attempts of these students and of their teams, in any set."""
    return db.attempts.c.student_pk.in_(holders_of(students))


def holders_of(students: Collection[int]) -> CompoundSelect[int]:
    """A query for the keys of these students and of their teams, in any set."""
    m = db.team_members.c
    return _key_query(students).union(select(m.holder_pk).where(m.student_pk.in_(students)))


def _key_query(keys: Collection[int] | Select[int]) -> Select[int]:
    """These keys as a query. A union with one is found by index, where an OR would scan."""
    return select(db.students.c.pk).where(db.students.c.pk.in_(keys)).correlate(None)


def one_of_each(teams: Teams, students: Iterable[EnrolledStudent]) -> list[EnrolledStudent]:
    """The students, keeping only the first member of each team."""
    first: dict[int, EnrolledStudent] = {}
    for student in students:
        first.setdefault(holder(teams, student.pk), student)
    return list(first.values())


def each_team(teams: Teams) -> list[Team]:
    return list({team.pk: team for team in teams.values()}.values())


def bequeath_paper(connection: Connection, set_id: str, paper: int, heir: int) -> None:
    """Count a paper as issued to another holder or, if they were issued one already, to nobody."""
    has_one = connection.scalar(select(db.papers.c.pk).filter_by(set_id=set_id, issued_to=heir))
    change = db.papers.update().filter_by(pk=paper)
    connection.execute(change.values(issued_to=None if has_one else heir))
