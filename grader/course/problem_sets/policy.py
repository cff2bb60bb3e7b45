"""The times and limits that apply to a student. Everything reads them through `policy_for`."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cached_property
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
        return self.was_released_before(now())

    def was_released_before(self, moment: datetime | None) -> bool:
        return bool(self.release and moment and self.release < moment)

    @property
    def closes(self) -> datetime | None:
        """The last moment at which work earns points: the due time, or the last late step."""
        hours = max((step.hours for step in self.late), default=0)
        return self.due and self.due + timedelta(hours=hours)

    def has_opened(self, moment: datetime | None = None) -> bool:
        return self.opens is None or self.opens <= (moment or now())

    def attempts_left(self, item: str, readable: Iterable[bool]) -> int | None:
        """What is left of an item's limit, given whether each answer so far could be read.

        An answer that we could not read spends no attempt. None means that there is no limit.
        """
        limit = self.attempts[item]
        return None if limit is None else max(limit - sum(readable), 0)


@dataclass(frozen=True)
class Extension:
    """A decision on one student's due time. With no `until`, it withdraws their extension."""

    student: int
    until: datetime | None
    made_at: datetime


@dataclass(frozen=True)
class Schedule:
    """The policy in a set's file, and the instructor's decisions about time, oldest first."""

    written: Policy
    extensions: Sequence[Extension] = ()
    releases: Sequence[datetime] = ()
    """Each time that the `release` command was given."""

    @cached_property
    def usual(self) -> Policy:
        """The policy of a student with no extension."""
        planned = self.written.release or self._closing()
        release = min(filter(None, [planned, *self.releases]), default=None)
        return replace(self.written, release=release)

    @cached_property
    def extended(self) -> Mapping[int, Policy]:
        """The policy of each student who has an extension, by the student's key."""
        latest = {extension.student: extension for extension in self.extensions}
        policies = {}
        for student, extension in latest.items():
            own = self._extend(extension)
            if own.due != self.written.due:
                # They see solutions once their own time is up, or on a later `release` command.
                planned = max(filter(None, [own.closes, self.usual.release]))
                commands = (time for time in self.releases if time > extension.made_at)
                policies[student] = replace(own, release=min([planned, *commands]))
        return policies

    def _extend(self, extension: Extension) -> Policy:
        # The set's due time may have been moved past the extension, and then the later one applies.
        due = self.written.due
        return replace(self.written, due=due and max(due, extension.until or due))

    def _closing(self) -> datetime | None:
        """When nobody can earn points any more. An extension given after that does not move it."""
        if (usual := self.written.closes) is None:
            return None
        closing, closes = usual, dict[int, datetime]()
        for extension in self.extensions:
            if extension.made_at > closing:
                break
            closes[extension.student] = self._extend(extension).closes or usual
            closing = max(closes.values())
        return closing


def policy_for(student: EnrolledStudent | None, problem_set: "ProblemSet") -> Policy:
    """The set's policy with this student's extension, if any. None gives the usual policy."""
    schedule = problem_set.schedule
    return schedule.extended.get(student.pk, schedule.usual) if student else schedule.usual


def every_policy(problem_set: "ProblemSet") -> list[Policy]:
    """The usual policy, and that of each student who has their own."""
    return [problem_set.schedule.usual, *problem_set.schedule.extended.values()]
