"""The practice topics that would show a student the key to one of their own graded problems."""

import json
from collections.abc import Iterator

from sqlalchemy import Connection, and_, or_, select

from db import models as db
from grader.course.course import Course
from grader.course.people.roster import EnrolledStudent
from grader.course.people.teams import holders_of, sent_by
from grader.course.problem_sets.cache import CachedSets
from grader.course.problem_sets.loading import Item, ProblemSet
from grader.course.problem_sets.policy import policy_for
from grader.course.problem_sets.variants import draw_problem, seed_owner

_NAMED_BY = {"review": "question", "code": "task"}
"""The kinds whose key is the same on every draw, and the field of the data that names the topic."""


def held_back(course: Course, sets: CachedSets, student: EnrolledStudent) -> set[str]:
    """The topics that the student has, or will be given, in the sets not yet released to them.

    A problem not yet issued is drawn and not stored, since issuing would freeze its item.
    """
    unreleased = [each for each in sets.loaded.values() if not policy_for(student, each).released]
    unreadable = sets.faults.keys() - sets.loaded.keys()  # nothing says that these are released
    with course.reading() as connection:
        ids = [*(each.id for each in unreleased), *unreadable]
        stored = list(_stored(connection, ids, student.pk))
    held = {topic for _place, topic, _is_own in stored}
    issued = {place for place, _topic, is_own in stored if is_own}
    return held | {
        _future_topic(course, each, item, student)
        for each in unreleased
        for item in each.items
        if item.spec.kind in _NAMED_BY and (each.id, item.id) not in issued
    }


def _future_topic(
    course: Course, problem_set: ProblemSet, item: Item, student: EnrolledStudent
) -> str:
    field = _NAMED_BY[item.spec.kind]
    given = item.spec.data or item.spec.options
    owner = seed_owner(problem_set.teams, student)
    name = given.get(field) or draw_problem(course, problem_set, item, owner).data[field]
    return f"{item.spec.kind}/{name}"


def _stored(
    connection: Connection, set_ids: list[str], student: int
) -> Iterator[tuple[tuple[str, str], str, bool]]:
    """For each problem that may be the student's: its set and item, its topic, and whether it is.

    A spare paper has no holder until it is answered, so any of them may be in the student's hands
    until they have sent something for that set.
    """
    paper, problem = db.papers.c, db.problems.c
    answered = select(db.attempts.c.set_id).where(sent_by([student])).join(db.answers)
    spare = and_(paper.holder.is_(None), paper.issued_to.is_(None), paper.set_id.not_in(answered))
    own = paper.holder.in_(holders_of([student]))
    papers = select(paper.pk).where(paper.set_id.in_(set_ids), or_(own, spare))
    query = (
        select(paper.set_id, db.items.c.id, paper.holder, problem.kind, problem.data)
        .select_from(db.problems.join(db.papers).join(db.items))
        .where(problem.paper_pk.in_(papers), problem.kind.in_(_NAMED_BY))
    )
    for set_id, item, holder, kind, data in connection.execute(query):
        yield (set_id, item), f"{kind}/{json.loads(data)[_NAMED_BY[kind]]}", holder is not None
