"""What is on record for one student and one set, as plain values."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import pairwise

from exercises.text import Text
from grader.course.people.roster import EnrolledStudent
from grader.marking.job import State, load_marks
from grader.marking.marks import PartMark


@dataclass(frozen=True, slots=True)
class Attempt:
    """One delivery of work. With no known `sent_at` it is on time."""

    pk: int
    number: int
    source: str
    sent_at: datetime | None
    received_at: datetime
    digests: frozenset[str]
    faults: tuple[Text, ...]
    """What could not be read, and so may hold answers that we have not marked."""

    def is_dated_by(self, digests: frozenset[str], sent_at: datetime | None) -> bool:
        """Whether these are its very files, imported again with the time that it lacks."""
        lacking = self.sent_at is None and digests == self.digests
        return lacking and sent_at is not None and sent_at <= self.received_at


@dataclass(frozen=True, slots=True)
class Mark:
    """One marking of an answer, by a version of the grader or by an author."""

    number: int
    state: State
    credit: float
    version: str | None
    author: str | None
    reason: str | None
    comment: str | None
    made_at: datetime
    stored: str

    @property
    def parts(self) -> tuple[PartMark, ...]:
        """The mark of each part."""
        return load_marks(self.stored)


@dataclass(frozen=True, slots=True)
class Answer:
    """What an attempt says to one item, and every mark that it has had, oldest first."""

    pk: int
    number: int
    attempt: Attempt
    fingerprint: str
    readable: bool
    typed: str | None
    marks: tuple[Mark, ...]

    @property
    def mark(self) -> Mark | None:
        """The mark that stands: a person's latest, or else the grader's latest sound one."""
        if len(self.marks) == 1:  # as nearly always, and a batch asks often
            return self.marks[0]
        return max(
            self.marks,
            key=lambda mark: (bool(mark.author), mark.state != "error", mark.number),
            default=None,
        )

    @property
    def state(self) -> State:
        """An answer that has no mark yet is ours to mark, like one that we failed on."""
        return mark.state if (mark := self.mark) else "error"


@dataclass(frozen=True, slots=True)
class Override:
    """Points that a person gave for an item. Students see the comment, and never the reason."""

    points: float
    comment: str | None


@dataclass(frozen=True, slots=True)
class Record:
    """A student's attempts, and by item their answers, in order of arrival."""

    student: EnrolledStudent
    attempts: list[Attempt] = field(default_factory=list)
    answers: dict[str, list[Answer]] = field(default_factory=dict)
    overrides: dict[str, Override] = field(default_factory=dict)

    @property
    def unread(self) -> bool:
        """Whether the latest attempt held something that could not be read."""
        return bool(self.attempts and self.attempts[-1].faults)

    def dated(self) -> "Record":
        """The record with the times that second imports supplied. Stored attempts never change."""
        known = {
            first.pk: replace(first, sent_at=second.sent_at)
            for first, second in pairwise(self.attempts)
            if first.is_dated_by(second.digests, second.sent_at)
        }
        if not known:
            return self
        answers = {
            item: [replace(a, attempt=known.get(a.attempt.pk, a.attempt)) for a in own]
            for item, own in self.answers.items()
        }
        return replace(self, attempts=[known.get(a.pk, a) for a in self.attempts], answers=answers)
