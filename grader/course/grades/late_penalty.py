"""The late penalty, and the points that an answer earns after it."""

from datetime import datetime, timedelta

from grader.course.grades.records import Answer
from grader.course.problem_sets.loading import Item
from grader.course.problem_sets.policy import Policy

FROM_STUDENTS = ("web", "api")
"""The sources of work that a student sent directly, and not through the instructor."""


def late_credit(policy: Policy, sent_at: datetime | None, source: str) -> float:
    """The share of its points that work keeps. Work whose time is unknown is on time."""
    if sent_at is None:
        return 1.0
    if policy.due is None:  # only the release then stops a student from sending the solutions
        is_after_release = policy.release is not None and policy.release < sent_at
        return 0.0 if source in FROM_STUDENTS and is_after_release else 1.0
    if sent_at <= policy.due:
        return 1.0
    delay = sent_at - policy.due
    return next((step.credit for step in policy.late if delay <= timedelta(hours=step.hours)), 0.0)


def points_after_penalty(item: Item, answer: Answer, kept: float) -> float:
    """An answer's points, where `kept` is the share that `late_credit` gives."""
    return round(item.points * answer.mark.credit * kept, 6) if answer.mark else 0.0
