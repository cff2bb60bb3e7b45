"""Gives a paper to the student who answered it, by the variant code printed on it."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from sqlalchemy import Connection, bindparam, select, union

from db import models as db
from db.amended import IS_VOID
from exercises.text import Text
from grader.course.people.teams import holder, load_teams
from grader.translation import translator

_ = translator("course")


_HAS_ANSWERS = select(db.answers.c.pk).where(db.answers.c.attempt_pk == db.attempts.c.pk).exists()
_IS_ANSWERED = (
    select(db.attempts.c.pk)
    .where(
        db.attempts.c.student_pk == db.papers.c.holder, db.attempts.c.set_id == db.papers.c.set_id
    )
    .where(~IS_VOID, _HAS_ANSWERS | db.attempts.c.repeats.is_not(None))
    .exists()
)
"""The SQL condition for a paper whose holder has an answer that is not void."""


@dataclass
class Claims:
    """What comes of the variant codes that students gave. Both are by the student's key."""

    moves: dict[int, int] = field(default_factory=dict)
    """The key of the paper, for each student who may have it and does not hold it yet."""
    refused: dict[int, Text] = field(default_factory=dict)


def check_claims(connection: Connection, set_id: str, typed: Mapping[int, str]) -> Claims:
    """Decide whether each student may have the paper with the code that they typed. Stores nothing.

    An answered paper stays with its student, and they with it. An empty code means the paper that
    the student holds. A team may have the paper that was issued to any of its members.
    """
    claims, p = Claims(), db.papers.c
    codes = {student: re.sub(r"[\W_]", "", code).upper() for student, code in typed.items() if code}
    if not codes:
        return claims
    query = select(p.pk, p.variant, p.issued_to, p.holder, _IS_ANSWERED.label("answered"))
    teams = load_teams(connection, set_id, typed.keys())
    concerned = p.variant.in_(codes.values()), p.holder.in_([holder(teams, key) for key in codes])
    rows = connection.execute(union(*(query.where(c, p.set_id == set_id) for c in concerned)))
    papers = {row.variant: row for row in rows}
    held = {row.holder: row for row in papers.values() if row.holder}
    staying = {holder(teams, student) for student, code in typed.items() if not code}
    taken = {own.pk: key for key, own in held.items() if own.answered or key in staying}
    for student, code in codes.items():
        key = holder(teams, student)
        paper, own = papers.get(code), held.get(key)
        if paper is None:
            claims.refused[student] = _(
                "There is no variant {code} of this set. Check the code.", code=typed[student][:20]
            )
        elif {holder(teams, paper.issued_to), taken.get(paper.pk)} - {None, key}:
            claims.refused[student] = _(
                "Variant {code} is another student's paper. Check the code.", code=code
            )
        elif own and own is not paper and own.answered:
            claims.refused[student] = _(
                "Answers to variant {code} came earlier. Check the code.", code=own.variant
            )
        else:
            taken[paper.pk] = key
            if own is not paper:
                claims.moves[student] = paper.pk
    return claims


def hand_over(connection: Connection, set_id: str, codes: Mapping[int, str]) -> bool:
    """Make each student the holder of the paper with their code, unless any of them may not be."""
    claims, p = check_claims(connection, set_id, codes), db.papers.c
    if claims.moves and not claims.refused:
        teams = load_teams(connection, set_id, claims.moves.keys())
        wanted = {holder(teams, student): paper for student, paper in claims.moves.items()}
        leaving = p.holder.in_(wanted), p.set_id == set_id
        connection.execute(db.papers.update().where(*leaving).values(holder=None))
        moves = [{"key": paper, "holder": key} for key, paper in wanted.items()]
        connection.execute(db.papers.update().filter_by(pk=bindparam("key")), moves)
    return not claims.refused


def earlier_papers(
    connection: Connection, set_id: str, students: Collection[int]
) -> dict[int, str]:
    """The code of the paper that was issued to each of these students, if nobody holds it now."""
    p = db.papers.c
    query = select(p.issued_to, p.variant).filter_by(set_id=set_id, holder=None)
    return dict(connection.execute(query.where(p.issued_to.in_(students))).all())


def free_spare_papers(connection: Connection, set_id: str) -> None:
    """Take back each unnamed paper whose answers are all void."""
    spare = db.papers.update().filter_by(set_id=set_id, issued_to=None)
    connection.execute(spare.where(~_IS_ANSWERED).values(holder=None))
