"""Replaces the teams of a set with those of a table, unless somebody would lose work by it."""

import uuid
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import Connection, select

from db import models as db
from db.amended import IS_VOID
from db.database import insert_rows
from exercises.refusal import Refusal
from exercises.text import grouped
from grader.course.course import Course, decision
from grader.course.people.roster import EnrolledStudent, load_students, whole_class
from grader.course.people.teams import Team, Teams, bequeath_paper, each_team, holder, load_teams
from grader.course.problem_sets.loading import ProblemSet
from grader.course.problem_sets.policy import policy_for
from grader.lms.team_table import read_teams, team_key
from grader.translation import join, staff_translator

_ = staff_translator("staff")

MOST_NAMED = 20
"""How many students or teams one message names."""

_Wanted = Mapping[str, Sequence[EnrolledStudent]]
"""The members of each team, by its name."""


@dataclass(frozen=True)
class TeamChanges:
    teams: int
    members: int
    moved: int
    """How many students joined, left or changed team."""
    notices: tuple[str, ...]

    def __str__(self) -> str:
        return self.summary

    @property
    def summary(self) -> str:
        return _(
            "Teams: {teams}. Students in them: {members}. Students who joined, left or "
            "changed team: {moved}.",
            teams=grouped(self.teams),
            members=grouped(self.members),
            moved=grouped(self.moved),
        )


def import_teams(
    course: Course, problem_set: ProblemSet, path: Path, *, author: str | None = None
) -> TeamChanges:
    """Make the table's teams the set's only ones. Whoever it leaves out works alone."""
    set_id = problem_set.id
    if not (problem_set.for_teams or problem_set.teams):
        raise Refusal(
            _(
                "{set} is not a set for teams. Put `teams = true` at the top of sets/{set}.toml.",
                set=set_id,
            )
        )
    wanted, notices = _read(course, problem_set, path)
    with course.writing() as connection:
        old = load_teams(connection, set_id)
        new = _store_teams(connection, set_id, old, wanted)
        students = load_students(connection)
        moved = [s for s in students if holder(old, s.pk) != holder(new, s.pk)]
        sent = select(db.attempts.c.student_pk).filter_by(set_id=set_id).where(~IS_VOID)
        workers = set(connection.scalars(sent))
        _refuse_losses(set_id, old, [s for s in moved if holder(old, s.pk) in workers])
        _store_members(connection, set_id, old, new, author)
        notices += _moves(old, new, moved, workers)
        notices += _pass_papers(connection, set_id, old, new, moved)
    notices += _mixed_sections(new)
    notices += alone_notices(problem_set, students, new)
    return TeamChanges(len(wanted), len(new), len(moved), tuple(notices))


def alone_notices(
    problem_set: ProblemSet, students: Sequence[EnrolledStudent], teams: Teams
) -> list[str]:
    """If the set is for teams, a notice that names those of its students who have none."""
    alone = [s for s in students if s.pk not in teams and policy_for(s, problem_set).assigned]
    if not (problem_set.for_teams and alone):
        return []
    return [
        _(
            "In no team of {set}, so each works alone: {list}. `treegrade teams import "
            "{set} FILE` sets the teams.",
            set=problem_set.id,
            list=_some([s.id for s in alone]),
        )
    ]


def _read(course: Course, problem_set: ProblemSet, path: Path) -> tuple[_Wanted, list[str]]:
    students = {student.id: student for student in whole_class(course)}
    table = read_teams(path, list(students.values()))
    wanted: dict[str, list[EnrolledStudent]] = {}
    others, notices = [], list(table.notices)
    for id, name in sorted(table.teams.items()):
        student = students[id]
        if policy_for(student, problem_set).assigned:
            wanted.setdefault(name, []).append(student)
        else:
            others.append(id)
    if others:
        notices.append(
            _("Left out, as their section does not get this set: {list}.", list=_some(others))
        )
    return wanted, notices


def _store_teams(connection: Connection, set_id: str, old: Teams, wanted: _Wanted) -> Teams:
    """Find or add each team. A stored one is known by its members, or else by its name."""
    t = db.teams.c
    by_members = {frozenset(s.pk for s in team.members): team.pk for team in old.values()}
    same = {name: by_members.get(frozenset(s.pk for s in own)) for name, own in wanted.items()}
    taken = set(same.values())
    stored = connection.execute(select(t.holder_pk, t.name).filter_by(set_id=set_id).order_by(t.pk))
    current = {team.pk for team in old.values()}
    free = sorted((row for row in stored if row[0] not in taken), key=lambda row: row[0] in current)
    by_name = {team_key(name): pk for pk, name in free}  # a team with members wins a shared name
    new: dict[int, Team] = {}
    for name, members in wanted.items():
        if pk := same[name] or by_name.get(team_key(name)):
            connection.execute(db.teams.update().filter_by(holder_pk=pk).values(name=name))
        else:
            row = {"id": f"team/{uuid.uuid4()}", "name": "", "is_team": True, "link_revoked": True}
            pk = connection.scalars(db.students.insert().returning(db.students.c.pk), row).one()
            connection.execute(db.teams.insert(), {"holder_pk": pk, "set_id": set_id, "name": name})
        new |= dict.fromkeys((student.pk for student in members), Team(pk, name, tuple(members)))
    return new


def _refuse_losses(set_id: str, old: Teams, losers: Sequence[EnrolledStudent]) -> None:
    lines = []
    if alone := [student.id for student in losers if student.pk not in old]:
        lines.append(
            _(
                "These students have sent work alone, which a team cannot take over: {list}. "
                "Leave them out of the table, or `void` that work and have it sent again for "
                "the team.",
                list=_some(alone),
            )
        )
    if leaving := [
        _("{id} (team {name})", id=s.id, name=old[s.pk].name) for s in losers if s.pk in old
    ]:
        lines.append(
            _(
                "These students would leave a team that has sent work, and lose its grade: "
                "{list}. Keep them in it, and `override` their points if need be. Or `void` "
                "the team's attempts, import the table, and undo the `void` for those who "
                "stay.",
                list=_some(leaving),
            )
        )
    if lines:
        raise Refusal(join("\n", [*lines, _("The teams of {set} were not changed.", set=set_id)]))


def _store_members(
    connection: Connection, set_id: str, old: Teams, new: Teams, author: str | None
) -> None:
    """A renamed team's rows are written anew too, since new keys tell a running site to reload."""
    changed = {pk for pk in old.keys() | new.keys() if old.get(pk) != new.get(pk)}
    for student in changed & old.keys():
        connection.execute(db.team_members.delete().filter_by(set_id=set_id, student_pk=student))
    common = {"set_id": set_id, **decision(None, author)}
    rows = [{"student_pk": pk, "holder_pk": new[pk].pk, **common} for pk in new if pk in changed]
    insert_rows(connection, db.team_members, rows)


def _moves(
    old: Teams, new: Teams, moved: Sequence[EnrolledStudent], workers: set[int]
) -> Iterator[str]:
    names = {team.pk: team.name for team in old.values()}
    for team in each_team(new):
        if names.get(team.pk, team.name) != team.name:
            yield _("Team {names} is now named {name}.", names=names[team.pk], name=team.name)
    for student in moved:
        before, after = old.get(student.pk), new.get(student.pk)
        if before:
            where = _("for team {name}", name=after.name) if after else _("and works alone")
            yield _(
                "{id} leaves team {name} {where}.", id=student.id, name=before.name, where=where
            )
        if after and after.pk in workers:
            yield _(
                "{id} joins team {name}, and gets the grade of the work it sent.",
                id=student.id,
                name=after.name,
            )


def _pass_papers(
    connection: Connection, set_id: str, old: Teams, new: Teams, moved: Sequence[EnrolledStudent]
) -> list[str]:
    """A team with no paper takes a member's. A student's own paper leaves a team when they do."""
    p = db.papers.c
    query = select(p.pk, p.issued_to, p.holder).filter_by(set_id=set_id).order_by(p.pk)
    papers, movers = connection.execute(query).all(), {student.pk for student in moved}
    before = {paper.holder: paper.pk for paper in papers if paper.holder}
    own = {paper.issued_to: paper.pk for paper in papers if paper.issued_to}
    senders = select(db.attempts.c.student_pk).filter_by(set_id=set_id).join(db.answers)
    answered = set(connection.scalars(senders))
    after = dict(before)
    for paper in papers:
        if paper.holder in movers:
            del after[paper.holder]
        elif paper.issued_to in movers and paper.holder in answered:
            # Its void answers may be restored, so the paper stays with the team.
            bequeath_paper(connection, set_id, paper.pk, paper.holder)
            del own[paper.issued_to]
        elif paper.issued_to in movers and paper.holder:
            del after[paper.holder]
    for team in each_team(new):
        offered = [own[key] for key in (team.pk, *(s.pk for s in team.members)) if key in own]
        if team.pk not in after and offered:
            after[team.pk] = offered[0]
    for _holder, paper_pk in before.items() - after.items():
        connection.execute(db.papers.update().filter_by(pk=paper_pk).values(holder=None))
    for key, paper_pk in after.items() - before.items():
        connection.execute(db.papers.update().filter_by(pk=paper_pk).values(holder=key))
    changed = [
        student.id
        for student in load_students(connection)
        if before.get(holder(old, student.pk)) not in (None, after.get(holder(new, student.pk)))
    ]
    if not changed:
        return []
    return [
        _(
            "These students now have another paper than the one they were issued: {list}. "
            "Tell them, and run `treegrade generate {set}` again if you handed papers "
            "out.",
            list=_some(changed),
            set=set_id,
        )
    ]


def _mixed_sections(teams: Teams) -> list[str]:
    mixed = [str(team) for team in each_team(teams) if len({s.section for s in team.members}) > 1]
    if not mixed:
        return []
    return [
        _(
            "These teams mix sections, and get the times of the one that is due last: "
            "{list}. If each section numbers its own teams, give them different names.",
            list=_some(mixed),
        )
    ]


def _some(names: Sequence[str]) -> str:
    more = len(names) - MOST_NAMED
    rest = _(" and {count} more", count=grouped(more)) if more > 0 else ""
    return join("", [join(", ", names[:MOST_NAMED]), rest])
