"""Overriding one student's points on an item, and annulling an item for the whole class."""

from sqlalchemy import Connection

from db import models as db
from exercises.refusal import Refusal
from exercises.text import grouped, plain
from grader.course.course import Course, decision
from grader.course.grades.grade import ItemGrade, SetGrade, derive_grade
from grader.course.grades.queries import load_records
from grader.course.grades.records import Override
from grader.course.people.roster import EnrolledStudent
from grader.course.problem_sets.loading import Item, ProblemSet
from grader.files import digest
from grader.translation import staff_translator

_ = staff_translator("staff")

MAX_REMARK = 5_000
"""Characters in a reason or a comment."""


def override(
    course: Course,
    problem_set: ProblemSet,
    item: Item,
    student: EnrolledStudent,
    points: float | None,
    *,
    reason: str,
    comment: str | None = None,
    author: str | None = None,
    shown: str | None = None,
) -> tuple[SetGrade, SetGrade]:
    """Set an item's points, or withdraw the override with None. Returns the old and new grade.

    The points are final: no late penalty, later attempt or regrade changes them. `shown` is the
    item's `points_stamp` on the page that the decision came from, which must still be true.
    """
    if not remark(reason):
        raise Refusal(_("An override needs a reason. It is for your records, and stays private."))
    if points is not None and not 0 <= points <= item.points:
        raise Refusal(
            _(
                "{item} is worth {points}. Give from 0 to {points} points.",
                item=item.id,
                points=plain(item.points),
            )
        )
    row = {"student_pk": student.pk, "set_id": problem_set.id, "item_id": item.id}
    given = {"points": points, "comment": remark(comment), **decision(remark(reason), author)}
    with course.writing() as connection:
        before = _grade(connection, problem_set, student)
        own = next(own for own in before.items if own.item.id == item.id)
        is_repeat = points is not None and own.override == Override(points, remark(comment))
        if shown not in (None, points_stamp(own)) and not is_repeat:
            raise Refusal(
                _(
                    "Not saved: {item} has changed since you opened this page, and now has {own}. "
                    "Send the form again if you still mean it.",
                    item=item.id,
                    own=_in_words(own),
                )
            )
        if points is None and item.id not in before.record.overrides:
            raise Refusal(
                _("{id} has no override of {item} to withdraw.", id=student.id, item=item.id)
            )
        connection.execute(db.overrides.insert(), row | given)
        return before, _grade(connection, problem_set, student)


def points_stamp(own: ItemGrade) -> str:
    """A short text that changes whenever an item's points, or what they rest on, do."""
    mark = own.counting and own.counting.mark
    basis = own.counting and own.counting.pk, mark and mark.number, own.override
    return digest(repr((own.points, own.provisional, *basis)).encode())


def _in_words(own: ItemGrade) -> str:
    if own.override:
        comment = (
            _(", with “{comment}”", comment=own.override.comment) if own.override.comment else ""
        )
        return _(
            "an override of {points}{comment}", points=plain(own.override.points), comment=comment
        )
    if own.points is None or (own.provisional and not own.points):
        return _("no mark")
    return _("{points} of {other} points", points=plain(own.points), other=plain(own.item.points))


def annul(
    course: Course,
    problem_set: ProblemSet,
    item: Item,
    *,
    undo: bool = False,
    reason: str | None = None,
    author: str | None = None,
) -> bool:
    """Give everyone an item's points, or undo that. Returns False if nothing changed."""
    if item.annulled != undo:
        return False
    row = {"set_id": problem_set.id, "item_id": item.id, "annulled": not undo}
    with course.writing() as connection:
        connection.execute(db.annulments.insert(), row | decision(remark(reason), author))
    return True


def remark(text: str | None) -> str | None:
    """A reason or a comment, stripped for storing, or None if it is blank."""
    if text and len(text) > MAX_REMARK:
        raise Refusal(
            _(
                "A reason or a comment may have at most {max_remark} characters.",
                max_remark=grouped(MAX_REMARK),
            )
        )
    return (text or "").strip() or None


def _grade(connection: Connection, problem_set: ProblemSet, student: EnrolledStudent) -> SetGrade:
    return derive_grade(
        problem_set, load_records(connection, problem_set.id, [student])[student.pk]
    )
