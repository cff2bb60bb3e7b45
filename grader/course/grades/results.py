"""A grade as shown to a student: each item's marks, with notes on lateness and overrides."""

from collections.abc import Iterator, Mapping, Sequence

from exercises.parts import Code, Part
from exercises.text import Text, plain
from grader.batching import chunks
from grader.course.course import Course
from grader.course.grades.grade import ItemGrade, SetGrade
from grader.course.grades.gradebook import class_grades
from grader.course.grades.late_penalty import could_see_key, late_credit, points_after_penalty
from grader.course.grades.records import Answer
from grader.course.people.roster import EnrolledStudent
from grader.course.problem_sets.loading import ProblemSet
from grader.course.problem_sets.variants import Variant, as_paper, issue
from grader.marking.code.presence import absent_mark
from grader.marking.marks import PartMark
from grader.marking.results import ItemResult, Result
from grader.render.paper import Paper
from grader.translation import translator

_ = translator("course")


def attempt_result(
    problem_set: ProblemSet,
    grade: SetGrade,
    variant: Variant,
    numbers: Mapping[str, int],
    absent: Mapping[str, str],
    *,
    as_issued: bool = False,
) -> Result:
    """The result for the answers picked by `numbers` and, for other items, those that count.

    `absent` maps each code item whose function was missing to a similar name in the code, if any.
    With no `numbers`, the result's total is the grade.
    `as_issued` skips the slow rewording of options and model answers, for a result that shows none.
    """
    items, spent = [], grade.past_the_limit(numbers)
    for own in grade.items:
        id = own.item.id
        shown = next((a for a in own.eligible if a.number == numbers.get(id)), own.counting)
        more = [_("No attempts were left, so this answer does not count.")] if id in spent else []
        parts: tuple[Part, ...] = ()
        if problem := variant.problems.get(id):
            parts = problem.parts if as_issued else problem.shown_parts
        items.append(_item(grade, own, shown, parts, more, absent.get(id)))
    return Result(grade.record.student.id, problem_set.id, tuple(items), grade.policy.released)


def class_feedback(
    course: Course, problem_set: ProblemSet, students: Sequence[EnrolledStudent]
) -> Iterator[tuple[Paper, Result]]:
    """The paper and the result of each student who has an answer or an override."""
    for chunk in chunks(class_grades(course, problem_set, students)):
        grades = [grade for grade in chunk if grade.record.answers or grade.record.overrides]
        held = issue(course, problem_set, [g.record.student for g in grades], problem_set.items)
        for grade in grades:
            variant = held[grade.record.student.pk]
            paper = as_paper(course, problem_set, variant, grade.record.student)
            yield paper, attempt_result(problem_set, grade, variant, {}, {})


def _item(
    grade: SetGrade,
    own: ItemGrade,
    shown: Answer | None,
    parts: tuple[Part, ...],
    more: Sequence[Text],
    absent: str | None,
) -> ItemResult:
    item = own.item
    if shown and (mark := shown.mark):
        marks = mark.parts
    elif shown:
        note = _("This answer is stored, and is waiting to be marked.")
        marks = tuple(PartMark(part.id, "pending", note=note) for part in parts)
    elif absent is not None and isinstance(parts[0], Code):
        marks = (absent_mark(parts[0], absent),)
    else:
        marks = tuple(PartMark(part.id, "blank") for part in parts)
    lateness = late_credit(grade.policy, shown.attempt) if shown else 1.0
    decided = item.annulled or own.override
    points = (
        points_after_penalty(item, shown, lateness) if shown and not decided else own.points or 0.0
    )
    notes = (*_notes(grade, own, shown, lateness, points), *more)
    is_unread = grade.record.unread and points < item.points and not decided
    if is_unread:
        notes += (_("Some of what you sent could not be read, so these points are provisional."),)
    late, provisional = lateness < 1 and not decided, own.provisional or is_unread
    return ItemResult(item.id, points, item.points, parts, marks, notes, late, provisional)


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
        if own.rivals:
            yield _("We cannot tell which answer you sent last, so these points are provisional.")
        if shown and lateness == 0:
            sent_at, closes = shown.attempt.sent_at, grade.policy.closes
            if could_see_key(grade.policy, shown.attempt) and not (
                sent_at and closes and closes < sent_at
            ):
                yield _("Sent after the solutions were released, so it earns no points.")
            else:
                yield _("Sent after the deadline, so it earns no points.")
        elif lateness < 1:
            yield _("Sent late, so it earns {share}% of its points.", share=plain(100 * lateness))
        if own.points is not None and own.points != points:
            kept = plain(round(own.points, 2))
            yield _("Another attempt counts for your grade. Its points: {points}.", points=kept)
