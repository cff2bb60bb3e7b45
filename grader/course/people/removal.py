"""Takes a student off the roster and, on request, erases all that they ever sent.

What a team sent stays with its other members, and is erased with the last of them.
"""

from sqlalchemy import Connection, Table, func, select

from db import models as db
from db.amended import SCAN_IS_VOID
from db.database import StorageError, insert_rows
from db.scrubbing import scrub
from exercises.refusal import Refusal
from grader.course.course import Course
from grader.course.people.roster import find_student
from grader.course.people.teams import FOR_THE_TEAM, bequeath_paper, load_teams, sent_by

_WORK = {"overrides": db.overrides, "practice answers": db.practice}


def remove_student(course: Course, id: str, *, erase: bool = False) -> tuple[str, list[str]]:
    """Remove a student. Refuses if they have work, unless `erase`.

    Returns their roster id, and the sets in which a team of theirs lives on.
    """
    try:
        student = find_student(course, id)
    except Refusal:
        if erase:  # an earlier run may have deleted the student and stopped before scrubbing
            _scrub(course)
        raise
    with course.writing() as connection:
        counts = {
            "attempts": connection.scalar(select(func.count()).where(sent_by([student.pk]))),
            **{name: _count(connection, table, student.pk) for name, table in _WORK.items()},
        }
        if any(counts.values()) and not erase:
            work = ", ".join(f"{name}: {count:,}" for name, count in counts.items() if count)
            raise Refusal(
                f"{student.id} was not removed, because their work would go with them ({work}). "
                "Leave them on the roster, or add --erase to delete it all for good."
            )
        shared = _leave_teams(connection, student.pk)
        _delete(connection, student.pk)
        if erase:  # a team with no members holds only void work, or the work of the erased
            is_used = db.students.c.pk.in_(select(db.team_members.c.holder_pk))
            empty = select(db.students.c.pk).where(db.students.c.is_team, ~is_used)
            for team in connection.scalars(empty).all():
                _delete(connection, team)
    if erase:
        _scrub(course)
    return student.id, shared


def _delete(connection: Connection, key: int) -> None:
    """Delete a student or a team, and their papers, except one that another holds or answered."""
    p, a = db.papers.c, db.attempts.c
    answered = db.attempts.join(db.answers).join(db.problems)
    for paper in connection.execute(db.papers.select().where(p.issued_to == key)).all():
        others = select(a.student_pk).select_from(answered).where(a.student_pk != key)
        heir = paper.holder if paper.holder != key else None
        if heir := heir or connection.scalar(others.where(db.problems.c.paper_pk == paper.pk)):
            bequeath_paper(connection, paper.set_id, paper.pk, heir)
    _delete_earlier_scans(connection, key)
    connection.execute(db.students.delete().filter_by(pk=key))  # cascades to their work


def _delete_earlier_scans(connection: Connection, key: int) -> None:
    """Their unnamed paper may also have been scanned, and voided, before its name was read."""
    s = db.scanned_papers.c
    theirs = connection.scalars(select(s.paper_pk).filter_by(student_pk=key)).all()
    earlier = select(s.pk).where(s.paper_pk.in_(theirs), s.student_pk.is_(None), SCAN_IS_VOID)
    keys = connection.scalars(earlier).all()
    connection.execute(db.scanned_papers.delete().where(s.pk.in_(keys)))


def _leave_teams(connection: Connection, student: int) -> list[str]:
    """Pass the student's extensions on to team mates. Returns the sets in which they had mates."""
    shared = []
    sets = select(db.team_members.c.set_id).filter_by(student_pk=student)
    for set_id in connection.scalars(sets).all():
        members = load_teams(connection, set_id, [student])
        if len(members) > 1:
            shared.append(set_id)
        query = db.extensions.select().filter_by(set_id=set_id).order_by(db.extensions.c.pk)
        rows = connection.execute(query.where(db.extensions.c.student_pk.in_(members)))
        latest = {row.student_pk: row for row in rows}
        until = {key: row.until for key, row in latest.items() if not row.withdrawn}
        if student in until:
            copy = {k: v for k, v in latest[student]._asdict().items() if k != "pk"}
            mates = (key for key in members if key not in until or until[key] < until[student])
            copies = [copy | {"student_pk": key, "reason": FOR_THE_TEAM} for key in mates]
            insert_rows(connection, db.extensions, copies)
    return shared


def _count(connection: Connection, table: Table, student: int) -> int:
    return connection.scalar(select(func.count()).where(table.c.student_pk == student)) or 0


def _scrub(course: Course) -> None:
    try:
        scrub(course.database)
    except StorageError as error:
        raise Refusal(
            f"The student is off the roster, but traces may be left in the database's files. "
            f"{error} Run the same command again to clear them."
        ) from error
