"""A submission at each stage: as it arrives, once parsed, and once stored."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime

from exercises.text import Text
from grader.course.people.roster import EnrolledStudent
from grader.course.problem_sets.variants import Variant

FORM = "(form).json"
"""The file name under which the fields of a web form or a class table's row are stored."""


@dataclass(frozen=True)
class Submission:
    """Work as it arrives: files, the fields of a form, or both."""

    student: EnrolledStudent
    source: str
    files: Mapping[str, bytes] = field(default_factory=dict)
    typed: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """By item and part, the text of each field."""
    sent_at: datetime | None = None
    """None if it is unknown, and then the work is on time."""
    variant_code: str | None = None
    faults: tuple[Text, ...] = ()
    """A message for each file of this student's that could not even be opened."""
    timed: bool = False
    """Whether `sent_at` came with the work itself, from a worksheet or a table."""
    is_last_row: bool = False
    """Whether it is its student's last row in a class table."""
    online_texts: Mapping[str, str] = field(default_factory=dict)
    """The path in the download of each of the `files` that was typed into an LMS."""
    attachments: Mapping[str, bytes] = field(default_factory=dict)
    """For a scanned paper, the record of how it was read. It is stored, and never parsed."""


@dataclass(frozen=True, slots=True)
class ParsedAnswer:
    """A submission's answer to one item."""

    fingerprint: str
    """A hash that is equal for duplicate answers."""
    origin: frozenset[str]
    """The digests of the files that it came from."""
    typed: str | None = None
    """As JSON, the text of each part. None for code, which stays in its files."""
    readable: bool = True
    sent_with: frozenset[str] = frozenset()
    """The digests of all the files in its submission."""
    whole_files: str | None = None
    """For code, the hash of all its files, which version 0.1.0 stored as the fingerprint."""

    def answers_part(self, part: str) -> bool:
        return self.typed is None or part in json.loads(self.typed)


@dataclass
class ParsedSubmission:
    """A submission's files, sorted by what they are, and the answers that they hold."""

    submission: Submission
    files: dict[str, bytes]
    """The files to store."""
    faults: list[Text]
    """A message for everything that could not be placed under any item."""
    variant_code: str | None
    digests: dict[str, str] = field(default_factory=dict)
    sheets: dict[str, str] = field(default_factory=dict)
    """The text of each answer sheet."""
    scripts: dict[str, str] = field(default_factory=dict)
    """For each file of code, the name under which it runs."""
    answers: dict[str, ParsedAnswer] = field(default_factory=dict)
    unreadable: list[Text] = field(default_factory=list)
    """A message for each part whose answer could not be read."""
    absent: dict[str, str] = field(default_factory=dict)
    """Maps each code item whose function is missing to a similar name in the code, if any."""
    prose: dict[str, str] = field(default_factory=dict)
    """Each online text that is neither an answer sheet nor code."""
    notes: dict[str, str] = field(default_factory=dict)
    """Those taken for covering notes, if the other files leave something unanswered."""
    unrelated_code: ParsedAnswer | None = None
    """The code, if it has none of the functions that the set asks for."""

    @property
    def all_faults(self) -> list[Text]:
        return self.faults + self.unreadable


@dataclass
class StoredSubmission:
    """A submission once stored, with the numbers that its answers were given."""

    parsed: ParsedSubmission
    variant: Variant
    numbers: dict[str, int] = field(default_factory=dict)
    """For each item answered, the answer's number among the student's answers to that item."""
    new: dict[str, ParsedAnswer] = field(default_factory=dict)
    """The answers that are not duplicates."""
    voided_as: int | None = None
    """If it was passed over because a void attempt has the same files, that attempt's number."""

    @property
    def student(self) -> EnrolledStudent:
        return self.parsed.submission.student
