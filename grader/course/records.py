"""What is on record for one student and one set, as plain values."""

from dataclasses import dataclass, field
from datetime import datetime

from exercises.text import Text
from grader.course.roster import Enrolled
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

    student: Enrolled
    attempts: list[Attempt] = field(default_factory=list)
    answers: dict[str, list[Answer]] = field(default_factory=dict)
    overrides: dict[str, Override] = field(default_factory=dict)
    extension: datetime | None = None

    @property
    def unread(self) -> bool:
        """Whether the latest attempt held something that could not be read."""
        return bool(self.attempts and self.attempts[-1].faults)
