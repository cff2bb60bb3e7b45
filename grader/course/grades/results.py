"""A grade as a student is told it: the marks of each item, and what else bears on its points."""

from collections.abc import Iterator, Sequence

from exercises.parts import Code
from exercises.text import Text, plain
from grader.course.course import Course
from grader.course.grades.grade import ItemGrade, SetGrade, derive_grade, earned, late_credit
from grader.course.grades.queries import stream_records
from grader.course.grades.records import Answer
from grader.course.problem_sets.loading import ProblemSet
from grader.course.problem_sets.variants import Variant
from grader.course.submissions.storing import Receipt
from grader.marking.code.presence import absent_mark
from grader.marking.marks import PartMark
from grader.marking.results import ItemResult, Result
from grader.translation import translator

_ = translator("course")


def standing_result(problem_set: ProblemSet, grade: SetGrade, paper: Variant) -> Result:
    """The answers that count. Its total is the grade."""
    items = (_item(problem_set, grade, own, own.counting, paper) for own in grade.items)
    return Result(grade.record.student.id, problem_set.id, tuple(items), problem_set.released)


def attempt_result(problem_set: ProblemSet, grade: SetGrade, receipt: Receipt) -> Result:
    """The answers of one delivery and, for the items that it leaves alone, those that count."""
    items = []
    for own in grade.items:
        id = own.item.id
        sent = (answer for answer in own.eligible if answer.number == receipt.answers.get(id))
        shown = next(sent, own.counting)
        beyond = [_("No attempts were left, so this answer does not count.")] * (
            id in receipt.beyond
        )
        absent = receipt.absent.get(id)
        items.append(_item(problem_set, grade, own, shown, receipt.paper, beyond, absent=absent))
    return Result(grade.record.student.id, problem_set.id, tuple(items), problem_set.released)


def receipt_grades(
    course: Course, problem_set: ProblemSet, receipts: Sequence[Receipt]
) -> list[SetGrade]:
    """The grade, as it is now, of each receipt's student."""
    records = stream_records(course, problem_set.id, [r.delivery.student for r in receipts])
    return [derive_grade(problem_set, record) for record in records]


def _item(
    problem_set: ProblemSet,
    grade: SetGrade,
    own: ItemGrade,
    shown: Answer | None,
    paper: Variant,
    more: Sequence[Text] = (),
    *,
    absent: str | None = None,
) -> ItemResult:
    item = own.item
    parts = paper.problems[item.id].parts if item.id in paper.problems else ()
    if shown and (mark := shown.mark):
        marks = mark.parts
    elif shown:
        note = _("This answer is stored, and is waiting to be marked.")
        marks = tuple(PartMark(part.id, "pending", note=note) for part in parts)
    elif absent is not None and isinstance(parts[0], Code):
        marks = (absent_mark(parts[0], absent),)
    else:
        marks = tuple(PartMark(part.id, "blank") for part in parts)
    sent = shown and shown.attempt
    lateness = late_credit(problem_set, grade.due, sent.sent_at, sent.source) if sent else 1.0
    decided = item.annulled or own.override
    points = earned(item, shown, lateness) if shown and not decided else own.points or 0.0
    notes = (*_notes(grade, own, shown, lateness, points), *more)
    if grade.record.unread and points < item.points and not decided:
        notes += (_("Some of what you sent could not be read, so these points are provisional."),)
    return ItemResult(item.id, points, item.points, parts, marks, notes)


def _notes(
    grade: SetGrade, own: ItemGrade, shown: Answer | None, lateness: float, points: float
) -> Iterator[Text]:
    if shown and (mark := shown.mark) and mark.comment:
        yield _("Your instructor's comment: {comment}", comment=mark.comment)
    if own.item.annulled:
        yield _("This item was annulled, and everyone gets its points.")
    elif own.override:
        yield _("Your instructor set the points of this item.")
        if own.override.comment:
            yield _("Your instructor's comment: {comment}", comment=own.override.comment)
    else:
        if lateness == 0 and not grade.due:
            yield _("Sent after the solutions were released, so it earns no points.")
        elif lateness == 0:
            yield _("Sent after the deadline, so it earns no points.")
        elif lateness < 1:
            yield _("Sent late, so it earns {share}% of its points.", share=plain(100 * lateness))
        if own.points is not None and own.points != points:
            kept = plain(round(own.points, 2))
            yield _("Another attempt counts for your grade. Its points: {points}.", points=kept)
