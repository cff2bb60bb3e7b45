"""The times and limits that apply to a student. Everything reads them through `policy_for`."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from typing import TYPE_CHECKING, Literal

from grader.clock import now
from grader.course.people.roster import EnrolledStudent
from grader.course.problem_sets.set_files import LateStep

if TYPE_CHECKING:
    from grader.course.problem_sets.loading import ProblemSet


@dataclass(frozen=True)
class Policy:
    """When work may be sent, how often, and which attempt counts. Times are in UTC."""

    opens: datetime | None
    due: datetime | None
    late: tuple[LateStep, ...]
    release: datetime | None
    """When solutions come out, or came out. None if that awaits the `release` command."""
    keep: Literal["best", "last"]
    attempts: Mapping[str, int | None]
    """Each item's attempt limit, by its id."""

    @property
    def released(self) -> bool:
        return self.release is not None and self.release <= now()

    def has_opened(self, moment: datetime | None = None) -> bool:
        return self.opens is None or self.opens <= (moment or now())

    def attempts_left(self, item: str, readable: Iterable[bool]) -> int | None:
        """What is left of an item's limit, given whether each answer so far could be read.

        An answer that we could not read spends no attempt. None means that there is no limit.
        """
        limit = self.attempts[item]
        return None if limit is None else max(limit - sum(readable), 0)


def policy_for(student: EnrolledStudent | None, problem_set: "ProblemSet") -> Policy:
    """The set's policy with this student's extension, if any. None gives the usual policy."""
    usual = problem_set.usual_policy
    extension = problem_set.extensions.get(student.pk) if student else None
    # The set's due time may have been moved past the extension, and then the later one applies.
    return replace(usual, due=max(usual.due, extension)) if usual.due and extension else usual


def longest_policy(problem_set: "ProblemSet") -> Policy:
    """The policy of the student with the latest due time."""
    usual = problem_set.usual_policy
    return replace(usual, due=usual.due and max([usual.due, *problem_set.extensions.values()]))
