"""One student's stored attempts, answers, marks and overrides on one set, as plain values."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import pairwise

from grader.course.grades.faults import Fault
from grader.course.people.roster import EnrolledStudent
from grader.course.people.teams import Team
from grader.marking.job import State, load_marks
from grader.marking.marks import PartMark


@dataclass(frozen=True, slots=True)
class Attempt:
    """One stored submission. With no known `sent_at` it counts as on time."""

    pk: int
    number: int
    source: str
    sent_at: datetime | None
    received_at: datetime
    digests: frozenset[str]
    faults: tuple[Fault, ...]
    """Each thing that could not be read, and so may hold unmarked answers."""
    saw_key: bool = False
    section: str | None = None
    """Its student's section when it was stored."""
    import_number: int | None = None
    void: bool = False
    void_with_import: bool = False
    repeats: Mapping[str, int] = field(default_factory=dict)
    """The earlier answers that it held again, which are stored only once: item id → number."""

    def is_dated_by(self, digests: frozenset[str], sent_at: datetime | None) -> bool:
        """Whether a later import has the same files, and supplies this attempt's missing time."""
        lacking = self.sent_at is None and digests == self.digests
        return lacking and sent_at is not None and sent_at <= self.received_at


@dataclass(frozen=True, slots=True)
class Mark:
    """One marking of an answer: automatic (with a `version`) or manual (with an `author`)."""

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
        return load_marks(self.stored)


@dataclass(frozen=True, slots=True)
class Answer:
    """An attempt's answer to one item, with every mark that it has had, oldest first."""

    pk: int
    number: int
    attempt: Attempt
    fingerprint: str
    readable: bool
    typed: str | None
    marks: tuple[Mark, ...]

    @property
    def mark(self) -> Mark | None:
        """The mark that counts: the latest manual one, or else the latest that is not an error."""
        if len(self.marks) == 1:  # a fast path: nearly always true, and called often
            return self.marks[0]
        return max(
            self.marks,
            key=lambda mark: (bool(mark.author), mark.state != "error", mark.number),
            default=None,
        )

    @property
    def state(self) -> State:
        """The mark's state. An answer with no mark yet is "error", as if marking had failed."""
        return mark.state if (mark := self.mark) else "error"


@dataclass(frozen=True, slots=True)
class Override:
    """Points that a person gave for an item. Students see the comment, and never the reason."""

    points: float
    comment: str | None


@dataclass(frozen=True, slots=True)
class Record:
    """A student's attempts, their answers by item (both oldest first), and their overrides.

    In a team, the attempts and answers are the team's, and the overrides are still the student's.
    """

    student: EnrolledStudent
    attempts: list[Attempt] = field(default_factory=list)
    answers: dict[str, list[Answer]] = field(default_factory=dict)
    overrides: dict[str, Override] = field(default_factory=dict)
    team: Team | None = None

    @property
    def holder(self) -> int:
        """The key under which the paper and the attempts are stored."""
        return self.team.pk if self.team else self.student.pk

    @property
    def unread(self) -> bool:
        """Whether the latest attempt held something that could not be read.

        A lost page of a scanned paper does not count once its item has been typed in.
        """
        faults = self.attempts[-1].faults if self.attempts else ()
        return any(each.kind != "unscanned" or each.item not in self.answers for each in faults)

    def awaits_scan(self, item: str) -> bool:
        """Whether a scanned paper lacks this item's page or a check, whatever has come since."""
        return any(
            fault.kind == "unchecked" or (fault.kind == "unscanned" and fault.item == item)
            for attempt in self.attempts
            for fault in attempt.faults
        )

    def without_void(self) -> "Record":
        """A copy with no void attempts. Their answers pass to any attempt that repeated them."""
        attempts = [attempt for attempt in self.attempts if not attempt.void]
        if len(attempts) == len(self.attempts):
            return self
        answers: dict[str, list[Answer]] = {}
        for attempt in attempts:
            for item, own in self.answers.items():
                for answer in own:
                    kept = (old.pk for old in answers.get(item, ()))
                    is_repeat = attempt.repeats.get(item) == answer.number and answer.pk not in kept
                    if answer.attempt.pk == attempt.pk or is_repeat:
                        answers.setdefault(item, []).append(replace(answer, attempt=attempt))
        return replace(self, attempts=attempts, answers=answers)

    def answer(self, item: str, number: int) -> Answer | None:
        return next((each for each in self.answers.get(item, ()) if each.number == number), None)

    def dated(self) -> "Record":
        """A copy with the `sent_at` times that later imports supplied. Stored rows never change."""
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
