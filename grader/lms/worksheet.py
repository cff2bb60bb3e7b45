"""Moodle's offline grading worksheet, which says who each participant number is."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from grader.lms.columns import Columns, fold
from grader.lms.layouts import moodle_label
from grader.lms.mapping import Assignments, by_lms_number, path_key
from grader.lms.student_matching import Directory, Match
from grader.lms.tables import Row, Spreadsheet, read_table
from grader.lms.times import read_times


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

    def times(self) -> dict[str, datetime]:
        """When each participant last changed their submission, in the teacher's time zone."""
        if not self.columns.has("submitted"):
            return {}
        times = read_times(self.table, self.columns.at["submitted"], portuguese=self.portuguese)
        rows = {number: each.row.number for number, each in self.participants.items()}
        return {number: times[row] for number, row in rows.items() if row in times}

    def groups(self) -> dict[str, list[Participant]]:
        """The participants of each group, by its folded name."""
        found: dict[str, list[Participant]] = {}
        for each in self.participants.values():
            if name := fold(self.columns.get(each.row, "group")):
                found.setdefault(name, []).append(each)
        return found


def read_worksheet(path: Path, directory: Directory, assignments: Assignments) -> Worksheet:
    """Read a worksheet, and find each participant on the roster or in the mapping file."""
    table = read_table(
        path,
        lambda cells: Columns(cells).has("participant"),
        "Identifier (or Identificador), as in the grading worksheet of a Moodle assignment",
        verbatim=True,
    )
    columns = Columns(table.header)
    mapped = by_lms_number(assignments, moodle_label)
    names = Counter(columns.identity(row).name for row in table.rows) if assignments else Counter()
    participants = []
    for row in table.rows:
        identifier, who = columns.get(row, "participant"), columns.identity(row)
        if digits := re.search(r"\d+", identifier):
            student = mapped.get(digits[0]) or assignments.get(path_key(identifier))
            if student is None and names[who.name] == 1:
                student = assignments.get(path_key(who.name))
            match = Match((student,), certain=True) if student else directory.find(who)
            participants.append(Participant(digits[0], who.name or identifier, match, row))
    return Worksheet(table, columns, {each.number: each for each in _drop_ambiguous(participants)})


def _drop_ambiguous(participants: Sequence[Participant]) -> list[Participant]:
    """Drop a match by name alone if another row matches the same student."""
    claims = Counter(each.match.student for each in participants)
    return [
        replace(each, match=Match())
        if each.match.student and not each.match.certain and claims[each.match.student] > 1
        else each
        for each in participants
    ]
