"""Assigns a paper to the student who answered it, using the variant code printed on it."""

import re
from collections.abc import Sequence

from sqlalchemy import bindparam, select, union

from db import models as db
from exercises.text import Text
from grader.course.course import Course
from grader.translation import translator

_ = translator("course")


def bind_variants(
    course: Course, set_id: str, claims: Sequence[tuple[int, str]]
) -> dict[tuple[int, str], Text]:
    """Assign each claim (student key, code) its paper. Returns why, for each claim refused.

    A student who has answered one paper cannot switch to another.
    """
    if not claims:
        return {}
    p, refused = db.papers.c, {}
    codes = {claim: re.sub(r"[\W_]", "", claim[1]).upper() for claim in claims}
    students = {student for student, _code in claims}
    answers = select(db.answers.c.pk).select_from(db.answers.join(db.problems))
    answered = answers.where(db.problems.c.paper_pk == p.pk)
    query = select(p.pk, p.variant, p.issued_to, p.holder, answered.exists().label("answered"))
    concerned = p.variant.in_(codes.values()), p.holder.in_(students)
    with course.writing() as connection:
        rows = connection.execute(union(*(query.where(c, p.set_id == set_id) for c in concerned)))
        papers = {row.variant: row for row in rows}
        held = {row.holder: row for row in papers.values() if row.holder}
        wanted: dict[int, int] = {}
        for (student, typed), code in codes.items():
            paper, own = papers.get(code), held.get(student)
            if paper is None:
                fault = _(
                    "There is no variant {code} of this set. Check the code.", code=typed[:20]
                )
            elif {paper.issued_to, paper.holder, wanted.get(paper.pk)} - {None, student}:
                fault = _("Variant {code} is another student's paper. Check the code.", code=code)
            elif own and own is not paper and (own.answered or own.pk in wanted):
                fault = _(
                    "Answers to variant {code} came earlier. Check the code.", code=own.variant
                )
            else:
                wanted[paper.pk], held[student] = student, paper
                continue
            refused[student, typed] = fault
        holders = {row.pk: row.holder for row in papers.values()}
        moves = [{"key": pk, "holder": to} for pk, to in wanted.items() if holders[pk] != to]
        if moves:
            leaving = p.holder.in_([move["holder"] for move in moves]), p.set_id == set_id
            connection.execute(db.papers.update().where(*leaving).values(holder=None))
            connection.execute(db.papers.update().filter_by(pk=bindparam("key")), moves)
    return refused
