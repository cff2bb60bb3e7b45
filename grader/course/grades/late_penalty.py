"""The late penalty, and the points that an answer earns after it."""

from datetime import datetime, timedelta

from grader.clock import now
from grader.course.grades.records import Answer, Attempt
from grader.course.problem_sets.loading import Item
from grader.course.problem_sets.policy import Policy
from grader.lms.enrolment import section_key

FROM_STUDENTS = ("web", "api")
"""The sources of work that a student sent directly, and not through the instructor."""


def late_credit(policy: Policy, attempt: Attempt) -> float:
    """The share of its points that an attempt keeps. Work whose time is unknown is on time."""
    if could_see_key(policy, attempt):
        return 0.0
    if attempt.sent_at is None:
        return 1.0
    credit = _credit_at(policy, attempt.sent_at)
    if credit < 1 and attempt.section:  # a change of section never makes work late
        then = policy.sections.get(section_key(attempt.section)) or policy.sections.get("", policy)
        return max(credit, _credit_at(then, attempt.sent_at) if then.due else 0.0)
    return credit


def credit_now(policy: Policy) -> float:
    """The share of its points that work would keep if the student sent it now."""
    return 0.0 if policy.released else _credit_at(policy, now())


def could_see_key(policy: Policy, attempt: Attempt) -> bool:
    """Whether the student sent this attempt while the site was showing them the solutions."""
    if attempt.saw_key or policy.due:
        return attempt.saw_key
    # Attempts stored in format 1 have no `saw_key`. With no due time, their time tells.
    return attempt.source in FROM_STUDENTS and policy.was_released_before(attempt.sent_at)


def _credit_at(policy: Policy, sent_at: datetime) -> float:
    if policy.due is None or sent_at <= policy.due:
        return 1.0
    delay = sent_at - policy.due
    return next((step.credit for step in policy.late if delay <= timedelta(hours=step.hours)), 0.0)


def points_after_penalty(item: Item, answer: Answer, kept: float) -> float:
    """An answer's points, where `kept` is the share that `late_credit` gives."""
    return round(item.points * answer.mark.credit * kept, 6) if answer.mark else 0.0
