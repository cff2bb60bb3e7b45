"""Works out each section's and student's policy from a set's file and later decisions."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from functools import cached_property

from grader.course.people.teams import Teams
from grader.course.problem_sets.policy import GRACE, Clock, Policy
from grader.lms.enrolment import section_key

LAST_WRITES = timedelta(seconds=1)
"""How long a save that arrived at the last moment may take to reach the database."""


@dataclass(frozen=True)
class Extension:
    """One student's own due time and extra minutes, as a decision on either left them."""

    student: int
    section: str | None
    until: datetime | None
    made_at: datetime
    minutes: float = 0


@dataclass(frozen=True)
class Sitting:
    """A student's start on a timed set."""

    section: str | None
    """The one in which they started, whose times their clock keeps if they change section."""
    started_at: datetime
    finished_at: datetime | None
    """When they chose to finish, if they did."""
    collected_at: datetime | None
    """The moment up to which their saved answers have been made an attempt."""


@dataclass(frozen=True)
class Schedule:
    """Sections are named by `section_key`, which is "" for a student who has none."""

    written: Policy
    """The keys at the top of the file."""
    sections: Mapping[str, Policy] = field(default_factory=dict)
    """The same with each `[section.NAME]` applied. Its `release` is None unless it gives one."""
    only_for: Collection[str] | None = None
    """The sections that get the set, if the file names them."""
    enrolled: Sequence[str | None] = ()
    """The sections of the students on the roster, as it spells them."""
    has_work: Collection[int] = ()
    """Students who keep the set whatever their section, since they have work in it."""
    extensions: Sequence[Extension] = ()
    """Oldest first."""
    releases: Sequence[datetime] = ()
    """Each time that the `release` command was given, since it was last undone."""
    teams: Teams = field(default_factory=dict)
    sittings: Mapping[int, Sitting] = field(default_factory=dict)
    """By student."""

    def for_section(self, section: str | None) -> Policy:
        key = section_key(section)
        if key not in self._resolved:
            own = self._written_for(key)
            planned = self.sections[key].release if key in self.sections else None
            planned = planned or self._planned_release
            release = min(filter(None, [planned, *self.releases]), default=None)
            others = (self._written_for(other).closes for other in self.sections_in_use)
            self._resolved[key] = replace(
                own,
                release=release and self._after_clocks(release),
                assigned=self.only_for is None or key in self.only_for,
                release_waits=any(own.closes < end <= release for end in others if end)
                if own.closes and release
                else False,
                sections={"": self.written, **self.sections},
            )
        return self._resolved[key]

    def for_student(self, student: int, section: str | None) -> Policy:
        own = self._for_one(*self.due_last(student, section))
        sitting = self.sittings.get(student)
        if not (sitting and (sat := self._for_one(student, sitting.section)).minutes):
            return own
        clock = _clock(sat, sitting)
        return replace(
            own,
            opens=sat.opens,
            minutes=sat.minutes,
            extra_minutes=sat.extra_minutes,
            clock=clock,
            release=own.release and max(own.release, clock.cutoff),
            assigned=True,
            sections={**own.sections, section_key(sitting.section): sat},
        )

    def section_of_work(self, student: int, section: str | None) -> str | None:
        """The section under whose times a student is working now."""
        sitting = self.sittings.get(student)
        return sitting.section if sitting else self.due_last(student, section)[1]

    @cached_property
    def is_timed(self) -> bool:
        return any(policy.minutes for policy in (self.written, *self.sections.values()))

    @property
    def running_clocks(self) -> int:
        """How many students are still answering. Solutions wait for them."""
        own = (self.for_student(pk, sitting.section) for pk, sitting in self.sittings.items())
        return sum(policy.is_running for policy in own)

    @cached_property
    def uncollected(self) -> dict[int, datetime]:
        """By student, when to collect their saved answers, unless that was done for good."""
        return {
            student: clock.cutoff + LAST_WRITES
            for student, sitting in self.sittings.items()
            if (clock := self.for_student(student, sitting.section).clock)
            if not sitting.collected_at or sitting.collected_at < clock.cutoff + LAST_WRITES
        }

    def _after_clocks(self, release: datetime) -> datetime:
        """The first moment from `release` on at which no clock is running.

        A later start or extension is left out, since solutions that came out stay out.
        """
        while True:
            known = {e.student: e for e in self.extensions if e.made_at <= release}
            last = release
            for student, sitting in self.sittings.items():
                own = self._written_for(sitting.section)
                if own.minutes and sitting.started_at <= release:
                    own = _extended(own, known[student]) if student in known else own
                    last = max(last, _clock(own, sitting).cutoff)
            if last == release:
                return release
            release = last

    def due_last(self, student: int, section: str | None) -> tuple[int, str | None]:
        """The key and section that set a student's times: in a team, of the member due last."""
        if student not in self.teams:
            return student, section

        def lateness(member: tuple[int, str | None]) -> tuple[object, ...]:
            own = self._for_one(*member)
            return own.assigned, own.due is None, own.due, own.closes

        return max(((each.pk, each.section) for each in self.teams[student].members), key=lateness)

    def _for_one(self, student: int, section: str | None) -> Policy:
        usual = self.for_section(section)
        if not usual.assigned and student in self.has_work:
            usual = replace(usual, assigned=True)
        extension = self._latest_extensions.get(student)
        if not extension or (own := _extended(usual, extension)) == usual:
            return usual
        # They see solutions once their own time is up, or on a later `release` command.
        planned = usual.release and max(usual.release, own.closes or usual.release)
        commands = [self._after_clocks(time) for time in self.releases if time > extension.made_at]
        release = min(filter(None, [planned, *commands]), default=None)
        return replace(own, release=release)

    @cached_property
    def sections_in_use(self) -> list[str]:
        """Those that get the set, whether the roster or only the file names them."""
        named = {*map(section_key, self.enrolled), *self.sections, *(self.only_for or ())}
        return sorted(key for key in named or {""} if self.only_for is None or key in self.only_for)

    @cached_property
    def _resolved(self) -> dict[str, Policy]:
        return {}

    @cached_property
    def _latest_extensions(self) -> dict[int, Extension]:
        return {extension.student: extension for extension in self.extensions}

    def _written_for(self, section: str | None) -> Policy:
        return self.sections.get(section_key(section), self.written)

    @cached_property
    def _planned_release(self) -> datetime | None:
        """The set's `release`, or else when nobody can earn points. Both wait for every section."""
        ends = [self._written_for(key).closes for key in self.sections_in_use]
        if self.written.release:
            later = (end for end in ends if end and end != self.written.closes)
            return max([self.written.release, *later])
        if not ends or None in ends:
            return None
        closing = usual = max(filter(None, ends))
        own_ends: dict[int, datetime] = {}
        for extension in self.extensions:
            if extension.made_at > closing:
                break  # solutions were out by then, and they stay out
            own = _extended(self._written_for(extension.section), extension)
            own_ends[extension.student] = own.closes or usual
            closing = max(usual, *own_ends.values())
        return closing


def _extended(policy: Policy, extension: Extension) -> Policy:
    # The due time may have been moved past the extension, and then the later one applies.
    due = policy.due and max(policy.due, extension.until or policy.due)
    extra = extension.minutes if policy.minutes else 0
    return replace(
        policy,
        due=due and due + timedelta(minutes=extra),
        extended=due != policy.due,
        minutes=policy.minutes and policy.minutes + extra,
        extra_minutes=extra,
    )


def _clock(policy: Policy, sitting: Sitting) -> Clock:
    ends, finished = policy.ends_if_started(sitting.started_at), sitting.finished_at
    cutoff = min(ends + GRACE, finished or ends + GRACE)
    return Clock(sitting.started_at, min(ends, cutoff), cutoff)
