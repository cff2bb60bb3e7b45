"""Extensions that an assistant asks for. One changes nothing until somebody accepts it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import ColumnElement, Connection, select

from db import models as db
from db.database import insert_rows
from exercises.refusal import Refusal
from exercises.text import plain
from grader.course.adjustments.deadlines import check_minutes, extension_rows, store_extensions
from grader.course.adjustments.overrides import MAX_REMARK, remark
from grader.course.course import Course, decision
from grader.course.people.roster import EnrolledStudent, load_students
from grader.course.problem_sets.loading import ProblemSet
from grader.course.problem_sets.policy import policy_for
from grader.translation import staff_translator

_ = staff_translator("staff")


@dataclass(frozen=True)
class Proposal:
    number: int
    set_id: str
    student: EnrolledStudent
    until: datetime | None
    minutes: float | None
    """Extra time on a timed set. A proposal has either this or `until`."""
    author: str
    reason: str | None
    made_at: datetime
    accepted: bool | None
    """None while it waits for a reply."""
    decided_by: str | None


def propose(
    course: Course,
    problem_set: ProblemSet,
    students: Sequence[EnrolledStudent],
    until: datetime | None = None,
    *,
    minutes: float | None = None,
    reason: str | None,
    author: str,
) -> None:
    """Ask for a later due time or for extra minutes, unless the same request is waiting already.

    What could not be accepted is refused now.
    """
    if minutes is None:
        extension_rows(course, problem_set, students, until)
    else:
        check_minutes(problem_set, students, minutes)
    row = {"set_id": problem_set.id, "until": until, "minutes": minutes}
    decided = decision(remark(reason), author)
    with course.writing() as connection:
        same = _load(connection, db.proposals.c.set_id == problem_set.id, _IS_WAITING)
        asked = {each.student.pk for each in same if (each.until, each.minutes) == (until, minutes)}
        rows = [{**row, **decided, "student_pk": s.pk} for s in students if s.pk not in asked]
        insert_rows(connection, db.proposals, rows)


def list_proposals(course: Course, set_id: str) -> list[Proposal]:
    with course.reading() as connection:
        return _load(connection, db.proposals.c.set_id == set_id)


def waiting_proposals(course: Course) -> list[Proposal]:
    """Those of every set that have had no reply."""
    with course.reading() as connection:
        return _load(connection, _IS_WAITING)


def reply(
    course: Course,
    problem_set: ProblemSet,
    numbers: Sequence[int],
    *,
    accept: bool,
    author: str | None = None,
) -> list[Proposal]:
    """Accept these proposals, which gives their extensions, or decline them. All or none."""
    with course.writing() as connection:
        known = {p.number: p for p in _load(connection, db.proposals.c.set_id == problem_set.id)}
        if unknown := set(numbers) - known.keys():
            raise Refusal(
                _(
                    "The set {set} has no proposal {unknown}.",
                    set=problem_set.id,
                    unknown=min(unknown),
                )
            )
        # Of two proposals for one student, the more generous is stored last, and holds.
        chosen = sorted((known[number] for number in set(numbers)), key=_generosity)
        for each in chosen:
            if each.accepted is not None:
                verb = _("accepted") if each.accepted else _("declined")
                raise Refusal(
                    _(
                        "Nothing was changed: {decided_by} has already {verb} the "
                        "proposal for {id}.",
                        decided_by=each.decided_by,
                        verb=verb,
                        id=each.student.id,
                    )
                )
            if accept:
                _grant(course, connection, problem_set, each, author)
            row = {"proposal_pk": each.number, "accepted": accept, **decision(None, author)}
            connection.execute(db.proposal_replies.insert(), row)
    return chosen


def _generosity(proposal: Proposal) -> float:
    return proposal.until.timestamp() if proposal.until else proposal.minutes or 0


def _grant(
    course: Course,
    connection: Connection,
    problem_set: ProblemSet,
    proposal: Proposal,
    author: str | None,
) -> None:
    student, until, minutes = proposal.student, proposal.until, proposal.minutes
    own = policy_for(student, problem_set)
    reason = f"Proposed by {proposal.author}. {proposal.reason or ''}"[:MAX_REMARK].strip()
    if until and own.due and own.due > until:
        raise _outdone(student, _("until {time}", time=course.clock(own.due)))
    if minutes and own.extra_minutes > minutes:
        raise _outdone(
            student, _("{extra_minutes} extra minutes", extra_minutes=plain(own.extra_minutes))
        )
    if minutes is None:
        rows = extension_rows(course, problem_set, [student], until, reason=reason, author=author)
        store_extensions(connection, problem_set, rows)
    else:
        check_minutes(problem_set, [student], minutes)
        row = {"student_pk": student.pk, "set_id": problem_set.id, "minutes": minutes}
        connection.execute(db.extra_time.insert(), row | decision(reason, author))


def _outdone(student: EnrolledStudent, has: str) -> Refusal:
    return Refusal(
        _(
            "Nothing was changed: {id} has {has} already, which is more than the proposal "
            "gives. Decline it.",
            id=student.id,
            has=has,
        )
    )


_IS_WAITING = db.proposal_replies.c.pk.is_(None)


def _load(connection: Connection, *conditions: ColumnElement[bool]) -> list[Proposal]:
    own, replies = db.proposals.c, db.proposal_replies.c
    query = select(db.proposals, replies.accepted, replies.author.label("decided_by"))
    query = query.outerjoin(db.proposal_replies).where(*conditions).order_by(own.pk)
    theirs = db.students.c.pk.in_(select(own.student_pk))
    students = {student.pk: student for student in load_students(connection, theirs)}
    return [
        Proposal(
            row.pk,
            row.set_id,
            students[row.student_pk],
            row.until,
            row.minutes,
            row.author,
            row.reason,
            row.made_at,
            row.accepted,
            row.decided_by,
        )
        for row in connection.execute(query)
    ]
