"""The times and limits that apply to a student. Everything reads them through `policy_for`."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Literal

from grader.clock import now
from grader.course.people.roster import EnrolledStudent
from grader.course.problem_sets.set_files import Delivery, Feedback, LateStep

if TYPE_CHECKING:
    from grader.course.problem_sets.loading import ProblemSet


GRACE = timedelta(seconds=30)
"""How long after a student's time is up their work may still arrive."""

Stage = Literal["ready", "missed", "running", "closing", "over"]
"""Of a timed set: not started, too late to start, started, in its grace, and stopped."""


@dataclass(frozen=True)
class Clock:
    """A student's time on a timed set."""

    started: datetime
    ends: datetime
    cutoff: datetime
    """The last moment at which work is taken: `ends` and the grace, unless they chose to finish."""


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
    delivery: Delivery = "site"
    feedback: Feedback = "now"
    minutes: float | None = None
    """The time limit, with `extra_minutes` included. None if the set is not timed."""
    extra_minutes: float = 0
    """The student's extra time, which `due` includes too."""
    clock: Clock | None = None
    """None until the student starts."""
    assigned: bool = True
    """False if the set is only for other sections."""
    extended: bool = False
    """Whether `due` is the student's own, by an extension."""
    release_waits: bool = False
    """Whether solutions wait for another section that can still earn points."""
    sections: Mapping[str, "Policy"] = field(default_factory=dict)
    """Each section's own times, for work that was sent before a change of section."""

    @property
    def released(self) -> bool:
        return self.was_released_before(now())

    @property
    def shows_marks(self) -> bool:
        """Whether the student may know their marks, or any total that includes them."""
        if self.feedback == "now" or self.released:
            return True
        is_past_due = self.due is not None and self.due < now()
        return self.feedback == "due" and is_past_due and not self.is_running

    @property
    def stage(self) -> Stage | None:
        """None if the set is not timed."""
        moment = now()
        if not self.minutes:
            return None
        if not self.clock:
            return "missed" if self.released or (self.closes or moment) < moment else "ready"
        if self.clock.cutoff <= moment:
            return "over"
        return "running" if moment < self.clock.ends else "closing"

    @property
    def is_running(self) -> bool:
        """Whether the student's clock is running, or in its grace."""
        return self.stage in ("running", "closing")

    @property
    def seconds_left(self) -> float | None:
        """What the student's clock shows, or would show if they started now."""
        if not self.minutes:
            return None
        ends = self.clock.ends if self.clock else self.ends_if_started(now())
        return 0 if self.stage == "missed" else round(max((ends - now()).total_seconds(), 0), 2)

    @property
    def shows_problems(self) -> bool:
        return not self.minutes or self.clock is not None or self.released

    def ends_if_started(self, moment: datetime) -> datetime:
        """A clock stops at the due time or, if it started later, at the end of the late steps."""
        cap = self.due if self.due and moment < self.due else self.closes
        return min(filter(None, [moment + timedelta(minutes=self.minutes or 0), cap]))

    def was_released_before(self, moment: datetime | None) -> bool:
        return bool(self.release and moment and self.release < moment)

    @property
    def closes(self) -> datetime | None:
        """The last moment at which work earns points: the due time, or the last late step."""
        hours = max((step.hours for step in self.late), default=0)
        return self.due and self.due + timedelta(hours=hours)

    def has_opened(self, moment: datetime | None = None) -> bool:
        return self.opens is None or self.opens <= (moment or now())

    @property
    def is_on_site(self) -> bool:
        """Whether the student can see the problems, and answer them, on the site now."""
        return self.assigned and self.delivery == "site" and self.has_opened()

    def attempts_left(self, item: str, readable: Iterable[bool]) -> int | None:
        """What is left of an item's limit, given whether each answer so far could be read.

        An answer that we could not read spends no attempt. None means that there is no limit.
        """
        limit = self.attempts[item]
        return None if limit is None else max(limit - sum(readable), 0)


def policy_for(student: EnrolledStudent | None, problem_set: "ProblemSet") -> Policy:
    """The set's keys, then the section's, then the student's extension, extra time and start.

    A team has one policy: that of the member who is due last.
    None gives the policy of a student who has no section and no extension.
    """
    schedule = problem_set.schedule
    return (
        schedule.for_student(student.pk, student.section) if student else schedule.for_section("")
    )


def section_policy(section: str | None, problem_set: "ProblemSet") -> Policy:
    """The policy of a student of this section who has no extension."""
    return problem_set.schedule.for_section(section)


def every_policy(problem_set: "ProblemSet") -> list[Policy]:
    """The policy of each section that gets the set, and of each student who has their own."""
    schedule = problem_set.schedule
    extended = (schedule.for_student(each.student, each.section) for each in schedule.extensions)
    return [*map(schedule.for_section, schedule.sections_in_use), *extended]
