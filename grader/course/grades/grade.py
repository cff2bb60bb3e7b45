"""Computes a grade from a student's record and the current policy, without any I/O."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from grader.course.grades.late_penalty import late_credit, points_after_penalty
from grader.course.grades.records import Answer, Attempt, Override, Record
from grader.course.problem_sets.loading import Item, ProblemSet
from grader.course.problem_sets.policy import Policy, policy_for


@dataclass(frozen=True, slots=True)
class ItemGrade:
    item: Item
    points: float | None
    """None where nothing was sent, or nothing could be marked."""
    counting: Answer | None
    lateness: float
    """The share of its points that the counting answer keeps: 1 if it was on time."""
    eligible: tuple[Answer, ...]
    """The answers within the attempt limit."""
    undecided: tuple[Answer, ...]
    """Answers that could still raise the points, once marked, reviewed or made readable."""
    override: Override | None
    left: int | None
    """Attempts left, if there is a limit."""
    rivals: tuple[Answer, ...] = ()
    """Where the last answer counts: better ones that, for lack of a time, may have been last."""

    @property
    def provisional(self) -> bool:
        """Whether the points may yet change with no new work from the student."""
        return bool(self.undecided or self.rivals)

    @property
    def pending(self) -> bool:
        """Whether an answer awaits manual grading."""
        return any(answer.state == "pending" for answer in self.undecided)

    @property
    def used(self) -> int:
        """Attempts spent. An answer that we could not read spends none."""
        return sum(answer.readable for answer in self.eligible)


@dataclass(frozen=True, slots=True)
class SetGrade:
    record: Record
    """Without its void attempts."""
    items: tuple[ItemGrade, ...]
    points: float | None
    max_points: float
    attempts: int
    provisional: bool
    pending: bool
    policy: Policy
    withheld: bool = False
    """Whether its marks were taken out, since its student may not see them yet."""

    def past_the_limit(self, numbers: Mapping[str, int]) -> list[str]:
        """The items whose answer in `numbers` (item id → number) came after the attempt limit."""
        return [
            own.item.id
            for own in self.items
            if (answer := self.record.answer(own.item.id, numbers.get(own.item.id, 0)))
            and answer not in own.eligible
        ]


def derive_grade(problem_set: ProblemSet, record: Record) -> SetGrade:
    """A student's grade. The terminal, the site and the exports all use this function."""
    record, policy = record.without_void().dated(), policy_for(record.student, problem_set)
    items = tuple(_item_grade(policy, item, record) for item in problem_set.items)
    # An annulment alone does not turn missing work into a grade.
    has_grade = any(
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
        points=round(sum(grade.points or 0 for grade in items), 6) if has_grade else None,
        max_points=problem_set.max_points,
        attempts=len(attempts),
        provisional=any(grade.provisional for grade in items)
        or (record.unread and not all(grade.override or grade.item.annulled for grade in items))
        or any(grade.points is None and record.awaits_scan(grade.item.id) for grade in items),
        pending=any(grade.pending for grade in items),
        policy=policy,
    )


def _within_limit(policy: Policy, item: Item, answers: Sequence[Answer]) -> tuple[Answer, ...]:
    """The answers that arrived while the item had an attempt left."""
    readable = [answer.readable for answer in answers]
    return tuple(
        a for k, a in enumerate(answers) if policy.attempts_left(item.id, readable[:k]) != 0
    )


def last_sent(answers: Sequence[Answer]) -> Answer:
    """The one with the latest time or, if the last to arrive has no time, that one."""
    if answers[-1].attempt.sent_at is None:
        return answers[-1]
    dated = [answer for answer in reversed(answers) if answer.attempt.sent_at]
    return max(dated, key=lambda answer: answer.attempt.sent_at or answer.attempt.received_at)


def _order_is_unknown(other: Attempt, last: Attempt) -> bool:
    """Whether one has a time and the other none, so that `other` may have been sent later."""
    if last.sent_at is None:
        return other.sent_at is not None
    return other.sent_at is None and last.sent_at < other.received_at


def _item_grade(policy: Policy, item: Item, record: Record) -> ItemGrade:
    eligible = _within_limit(policy, item, record.answers.get(item.id, ()))
    kept = {a.pk: late_credit(policy, a.attempt) for a in eligible}
    # Work sent after the last late step never displaces work that was in time.
    candidates = [answer for answer in eligible if kept[answer.pk]] or list(eligible)
    others: list[Answer] = []
    if policy.keep == "last" and candidates:
        last = last_sent(candidates)
        others = [a for a in candidates if _order_is_unknown(a.attempt, last.attempt)]
        candidates = [last]
    counting = max(
        reversed(candidates), key=lambda a: points_after_penalty(item, a, kept[a.pk]), default=None
    )
    lateness = kept[counting.pk] if counting else 1.0
    best = points_after_penalty(item, counting, lateness) if counting else 0.0
    undecided = tuple(
        answer
        for answer in candidates
        if answer.state != "settled"
        and (answer.state != "unreadable" or answer is candidates[-1])
        and round(item.points * kept[answer.pk], 6) > best
    )
    rivals = tuple(a for a in others if points_after_penalty(item, a, kept[a.pk]) > best)
    marked = best or any(answer.state in ("settled", "pending") for answer in candidates)
    points = best if marked else None
    override = record.overrides.get(item.id)
    if item.annulled:
        points, undecided, rivals = item.points, (), ()
    elif override:
        points, undecided, rivals = min(override.points, item.points), (), ()
    left = policy.attempts_left(item.id, (answer.readable for answer in eligible))
    return ItemGrade(item, points, counting, lateness, eligible, undecided, override, left, rivals)
