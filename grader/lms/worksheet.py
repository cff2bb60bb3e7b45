"""Moodle's offline grading worksheet, which says who each participant number is."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from grader.lms.columns import IDENTITY, Columns, fold
from grader.lms.layouts import moodle_label
from grader.lms.mapping import Assignments, by_lms_number, path_key
from grader.lms.models import Student
from grader.lms.student_matching import Directory, Match
from grader.lms.tables import Row, Spreadsheet, read_table
from grader.lms.times import read_times, times_in
from grader.translation import staff_translator

_ = staff_translator("staff")

# A Status cell is several remarks, each followed by " - ".
_EXTENSION = re.compile(r"(?:Extension granted until|Prorrogação concedida até):(.+?)(?: -|$)")
_DRAFT = ("draft", "rascunho")
_ANONYMOUS = ("participant", "participante")

Sources = Mapping[Student, Iterable[str]]
"""For each student, the paths from which their stored work came."""


@dataclass(frozen=True, slots=True)
class Participant:
    """One row of a worksheet. Moodle's participant `number` differs between assignments."""

    number: str
    name: str
    match: Match
    row: Row


@dataclass(frozen=True)
class Worksheet:
    table: Spreadsheet
    columns: Columns
    participants: dict[str, Participant]

    @property
    def portuguese(self) -> bool:
        return fold(self.table.header[self.columns.at["participant"]]) == "identificador"

    @property
    def anonymous(self) -> bool:
        return not self.columns.has(*IDENTITY)

    def times(self, column: str = "submitted") -> dict[str, datetime]:
        """When each participant's work was "submitted" or "graded", in the teacher's time zone."""
        if not self.columns.has(column):
            return {}
        at = self.columns.at[column]
        return self._by_number(read_times(self.table, at, portuguese=self.portuguese))

    def extensions(self) -> dict[str, datetime]:
        """The due time of each participant who was granted an extension in Moodle."""
        found = ((row, _EXTENSION.search(self._status(row))) for row in self.table.rows)
        cells = [(row, until[1].strip()) for row, until in found if until]
        return self._by_number(times_in(self.table, cells, self.portuguese))

    def is_draft(self, number: str) -> bool:
        each = self.participants.get(number)
        return each is not None and fold(self._status(each.row)).startswith(_DRAFT)

    def _status(self, row: Row) -> str:
        return self.columns.get(row, "status")[:1000]

    def _by_number(self, times: Mapping[int, datetime]) -> dict[str, datetime]:
        rows = {number: each.row.number for number, each in self.participants.items()}
        return {number: times[row] for number, row in rows.items() if row in times}

    def groups(self) -> dict[str, list[Participant]]:
        """The participants of each group, by its folded name."""
        found: dict[str, list[Participant]] = {}
        for each in self.participants.values():
            if name := fold(self.columns.get(each.row, "group")):
                found.setdefault(name, []).append(each)
        return found


def read_worksheet(
    path: Path, directory: Directory, assignments: Assignments, sources: Sources | None = None
) -> Worksheet:
    """Read a worksheet, and find each participant in the mapping file or on the roster.

    A participant whom neither settles, as in an anonymous assignment, is the student whose work
    came under that participant's number.
    """
    table = read_table(
        path,
        lambda cells: Columns(cells).has("participant"),
        _("Identifier (or Identificador), as in the grading worksheet of a Moodle assignment"),
        verbatim=True,
    )
    columns = Columns(table.header)
    mapped = by_lms_number(assignments, moodle_label)
    names = Counter(columns.identity(row).name for row in table.rows) if assignments else Counter()
    senders, participants = _senders(sources or {}), []
    for row in table.rows:
        identifier, who = columns.get(row, "participant"), columns.identity(row)
        if digits := re.search(r"\d+", identifier):
            student = mapped.get(digits[0]) or assignments.get(path_key(identifier))
            if student is None and names[who.name] == 1:
                student = assignments.get(path_key(who.name))
            match = Match((student,), certain=True) if student else directory.find(who)
            sent = senders.get((digits[0], fold(who.name)), ())
            if not match.student and len(sent) == 1:
                match = Match(sent)
            participants.append(Participant(digits[0], who.name or identifier, match, row))
    return Worksheet(table, columns, {each.number: each for each in _drop_ambiguous(participants)})


def _senders(sources: Sources) -> dict[tuple[str, str], tuple[Student, ...]]:
    """The students whose work came under each number and folded name, which is "" if hidden."""
    found: dict[tuple[str, str], dict[Student, None]] = {}
    for student, paths in sources.items():
        for label in filter(None, (moodle_label(path.rpartition("/")[2]) for path in paths)):
            name = "" if fold(label.name) in _ANONYMOUS else fold(label.name)
            found.setdefault((label.number, name), {})[student] = None
    return {key: tuple(students) for key, students in found.items()}


def _drop_ambiguous(participants: Sequence[Participant]) -> list[Participant]:
    """Drop a match that is not certain if another row matches the same student."""
    claims = Counter(each.match.student for each in participants)
    return [
        replace(each, match=Match())
        if each.match.student and not each.match.certain and claims[each.match.student] > 1
        else each
        for each in participants
    ]
