"""The one function that turns a record and today's policy into a grade. It touches nothing."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from grader.course.grades.records import Answer, Override, Record
from grader.course.problem_sets.loading import Item, ProblemSet

FROM_STUDENTS = ("web", "api")
"""The sources of work that no instructor has handled."""


@dataclass(frozen=True, slots=True)
class ItemGrade:
    """Where a student stands on one item."""

    item: Item
    points: float | None
    """None where nothing was sent, or nothing could be marked."""
    counting: Answer | None
    lateness: float
    """The share of its points that the counting answer keeps: 1 if it was on time."""
    eligible: tuple[Answer, ...]
    """The answers within the limit."""
    undecided: tuple[Answer, ...]
    """Those that could still raise the points, once they are marked, reviewed or made readable."""
    override: Override | None

    @property
    def provisional(self) -> bool:
        """Whether the points may yet change with no new work from the student."""
        return bool(self.undecided)

    @property
    def pending(self) -> bool:
        """Whether a person has yet to mark it."""
        return any(answer.state == "pending" for answer in self.undecided)

    @property
    def used(self) -> int:
        """Attempts spent. An answer that we could not read spends none."""
        return sum(answer.readable for answer in self.eligible)

    @property
    def left(self) -> int | None:
        """Attempts left, if there is a limit."""
        return None if self.item.attempts is None else self.item.attempts - self.used


@dataclass(frozen=True, slots=True)
class SetGrade:
    """Where a student stands on a set."""

    record: Record
    items: tuple[ItemGrade, ...]
    points: float | None
    max_points: float
    attempts: int
    provisional: bool
    pending: bool
    due: datetime | None
    """With the student's extension."""


def derive_grade(problem_set: ProblemSet, record: Record) -> SetGrade:
    """A student's grade. Terminal, pages and exports all show this."""
    record, due = record.dated(), due_for(problem_set, record.extension)
    items = tuple(_item_grade(problem_set, item, record, due) for item in problem_set.items)
    # An annulment alone does not turn missing work into a grade.
    sat = any(
        g.override or (g.eligible if g.item.annulled else g.points is not None) for g in items
    )
    attempts = {
        answer.attempt.pk
        for grade in items
        for answer in grade.eligible
        if answer.readable or answer is grade.eligible[-1]
    }
    return SetGrade(
        record=record,
        items=items,
        points=round(sum(grade.points or 0 for grade in items), 6) if sat else None,
        max_points=problem_set.max_points,
        attempts=len(attempts),
        provisional=any(grade.provisional for grade in items)
        or (record.unread and not all(grade.override or grade.item.annulled for grade in items)),
        pending=any(grade.pending for grade in items),
        due=due,
    )


def due_for(problem_set: ProblemSet, extension: datetime | None) -> datetime | None:
    """A student's own due time. An extension never brings it forward."""
    return problem_set.due and max(problem_set.due, extension or problem_set.due)


def late_credit(
    problem_set: ProblemSet, due: datetime | None, sent_at: datetime | None, source: str
) -> float:
    """The share of its points that work sent at this time, and in this way, keeps."""
    if sent_at is None:
        return 1.0
    if due is None:  # nothing else would stop a student from sending back the key
        release = problem_set.release
        return 0.0 if source in FROM_STUDENTS and release and release < sent_at else 1.0
    if sent_at <= due:
        return 1.0
    steps = (s.credit for s in problem_set.late if sent_at - due <= timedelta(hours=s.hours))
    return next(steps, 0.0)


def _within_limit(item: Item, answers: Sequence[Answer]) -> tuple[Answer, ...]:
    """The answers that arrived while the item had an attempt left."""
    used = 0
    for count, answer in enumerate(answers):
        if used == item.attempts:
            return tuple(answers[:count])
        used += answer.readable
    return tuple(answers)


def earned(item: Item, answer: Answer, lateness: float) -> float:
    """The points of one answer."""
    mark = answer.mark
    return round(item.points * mark.credit * lateness, 6) if mark else 0.0


def _item_grade(
    problem_set: ProblemSet, item: Item, record: Record, due: datetime | None
) -> ItemGrade:
    eligible = _within_limit(item, record.answers.get(item.id, ()))
    kept = {
        answer.pk: late_credit(problem_set, due, answer.attempt.sent_at, answer.attempt.source)
        for answer in eligible
    }
    # Work sent after the last late step never displaces work that was in time.
    candidates = [answer for answer in eligible if kept[answer.pk]] or list(eligible)
    if problem_set.keep == "last":
        if all(answer.attempt.sent_at for answer in candidates):
            candidates.sort(key=lambda answer: answer.attempt.sent_at or answer.attempt.received_at)
        candidates = candidates[-1:]
    counting = max(reversed(candidates), key=lambda a: earned(item, a, kept[a.pk]), default=None)
    lateness = kept[counting.pk] if counting else 1.0
    best = earned(item, counting, lateness) if counting else 0.0
    undecided = tuple(
        answer
        for answer in candidates
        if answer.state != "settled"
        and (answer.state != "unreadable" or answer is candidates[-1])
        and round(item.points * kept[answer.pk], 6) > best
    )
    marked = best or any(answer.state in ("settled", "pending") for answer in candidates)
    points = best if marked else None
    override = record.overrides.get(item.id)
    if item.annulled:
        points, undecided = item.points, ()
    elif override:
        points, undecided = min(override.points, item.points), ()
    return ItemGrade(item, points, counting, lateness, eligible, undecided, override)
