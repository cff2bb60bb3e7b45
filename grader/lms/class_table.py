"""A whole class's answers as one table, one row per student: for paper exams and online forms."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from exercises.refusal import Refusal
from grader.lms.columns import IDENTITY, Columns, words
from grader.lms.mapping import SETTLE, Assignments, path_key, read_mapping
from grader.lms.models import AnswerRow, Cell, ClassTable, ExportTable, ImportIssue, Student
from grader.lms.spreadsheets import DateCell
from grader.lms.student_matching import Directory, Match
from grader.lms.tables import OVERFLOW, Row, Spreadsheet, read_table
from grader.lms.times import read_times
from grader.translation import join, staff_translator

_ = staff_translator("staff")

Parts = Mapping[str, Sequence[str]]
"""The ids of a set's parts, by item."""

_Target = tuple[str, str]
_TAG = re.compile(r"\[([^\[\]]+)\]")


def boxes(count: int) -> list[str]:
    """Positional names for an item's parts, since variants may give the parts different ids."""
    return [f"box{number}" for number in range(1, count + 1)]


def blank_class_table(students: Sequence[Student], parts: Parts) -> ExportTable:
    """The table to fill in. As XLSX its cells are text, so a fraction stays a fraction."""
    blanks = ["variant", *(f"{item}.{part}" for item in parts for part in parts[item])]
    rows: list[list[Cell]] = [["id", "name", *blanks]]
    rows += [[student.id, student.name, *[""] * len(blanks)] for student in students]
    return ExportTable(rows)


def read_class_table(
    path: Path, students: Sequence[Student], parts: Parts, *, mapping: Path | None = None
) -> ClassTable:
    """Read each student's answers. A row with no answers is no submission, and is skipped."""
    targets = _targets(parts)
    example = next((f"{item}.{part}" for item in parts for part in parts[item]), "q1.gain")
    table = read_table(
        path,
        lambda cells: Columns(cells).has(*IDENTITY) and any(_target(c, targets) for c in cells),
        _("an id, email or name column, and answer columns such as {example}", example=example),
    )
    table = replace(table, rows=tuple(row for row in table.rows if row.cells != table.header))
    answer_columns = _answer_columns(table, targets)
    columns = Columns(["" if at in answer_columns else c for at, c in enumerate(table.header)])
    times = _times(table, columns)
    directory = Directory(students)
    mapped = read_mapping(mapping, directory)
    attention = list(_unknown_columns(table, {*answer_columns, *columns.at.values()}))
    rows = defaultdict(list)
    for row in table.rows:
        place, answers = table.place(row), _answers(row, answer_columns)
        match = row_owner(row, place, columns, directory, mapped) if answers else None
        if match is None:
            continue
        if match.student is None:
            who = columns.identity(row)
            named = " ".join(map(repr, filter(None, (who.id, who.email, who.name))))
            attention.append(
                ImportIssue(
                    place,
                    join("", [named or _("A row with no name"), " ", match.doubt, ". ", SETTLE]),
                )
            )
            continue
        student = match.student.id
        if table.overflows(row):
            attention.append(ImportIssue(place, OVERFLOW, student))
            continue
        if match.warning:
            attention.append(ImportIssue(place, match.warning))
        attention += _date_cells(row, place, answer_columns, student)
        variant = columns.get(row, "variant") or None
        rows[student].append(AnswerRow(student, place, answers, variant, times.get(row.number)))
    return _in_order(rows, attention)


def _targets(parts: Parts) -> dict[tuple[str, ...], set[_Target]]:
    """For the words of each possible column header, the (item, part) pairs that it could mean."""
    targets = defaultdict(set)
    for item, ids in parts.items():
        for part in (*ids, *boxes(len(ids))):
            targets[(*words(item), *words(part))].add((item, part))
        if len(ids) == 1:
            targets[tuple(words(item))].add((item, ids[0]))
    return dict(targets)


def _target(title: str, targets: Mapping[tuple[str, ...], set[_Target]]) -> _Target | None:
    """The part that a column answers, found by its whole header, a [tag] or its first word."""
    first_word = re.match(r"\S+\.\w\S*", title)
    for text in (title, *_TAG.findall(title), first_word[0] if first_word else ""):
        found = targets.get(tuple(words(text)), set())
        if len(found) > 1:
            found = {target for target in found if ".".join(target) == text}
        if len(found) == 1:
            return min(found)
    return None


def _answer_columns(
    table: Spreadsheet, targets: Mapping[tuple[str, ...], set[_Target]]
) -> dict[int, _Target]:
    columns: dict[_Target, int] = {}
    for at, title in enumerate(table.header):
        # A Google Forms quiz follows each answer with its own score and feedback.
        if re.search(r"\[(score|feedback|pontuação)\]$", title, re.IGNORECASE):
            continue
        if (target := _target(title, targets)) and columns.setdefault(target, at) != at:
            raise Refusal(
                _(
                    "{file}: the columns {header} and {title} both answer {list}. Rename "
                    "or delete one.",
                    file=table.name,
                    header=repr(table.header[columns[target]]),
                    title=repr(title),
                    list=".".join(target),
                )
            )
    return {at: target for target, at in columns.items()}


def _unknown_columns(table: Spreadsheet, known: set[int]) -> Iterator[ImportIssue]:
    for at, title in enumerate(table.header):
        if title and at not in known and any(row.cells[at] for row in table.rows):
            reason = _("is no part of this set, and was not read. Head an answer column ITEM.PART")
            yield ImportIssue(
                _("{file}, column {title}", file=table.name, title=repr(title[:60])), reason
            )


def _times(table: Spreadsheet, columns: Columns) -> dict[int, datetime]:
    """Submission times by row number. A row that names nobody, such as the totals, is skipped."""
    at = columns.at.get("time_pt", columns.at.get("time"))
    if at is None:
        return {}
    named = tuple(row for row in table.rows if any(columns.get(row, each) for each in IDENTITY))
    return read_times(replace(table, rows=named), at, portuguese=columns.has("time_pt"))


def _answers(row: Row, columns: Mapping[int, _Target]) -> dict[str, dict[str, str]]:
    answers: dict[str, dict[str, str]] = {}
    for at, (item, part) in columns.items():
        if row.cells[at]:
            answers.setdefault(item, {})[part] = str(row.cells[at])
    return answers


def row_owner(
    row: Row, place: str, columns: Columns, directory: Directory, mapped: Assignments
) -> Match | None:
    """The student that a row belongs to, or None if the mapping file says to leave the row out."""
    who = columns.identity(row)
    match = directory.find(who)
    names = [] if match.student else [who.id, who.email, who.name]
    for key in map(path_key, (place, _("row {number}", number=row.number), *names)):
        if key and key in mapped:
            student = mapped[key]
            return Match((student,), certain=True) if student else None
    return match


def _date_cells(
    row: Row, place: str, columns: Mapping[int, _Target], student: str
) -> Iterator[ImportIssue]:
    for at, (item, part) in columns.items():
        if isinstance(row.cells[at], DateCell):
            reason = _(
                "{item}.{part} holds the date {cells}, which a spreadsheet makes of a "
                "fraction. Format the column as text and retype the answer",
                item=item,
                part=part,
                cells=row.cells[at],
            )
            yield ImportIssue(place, reason, student)


def _in_order(rows: Mapping[str, list[AnswerRow]], attention: list[ImportIssue]) -> ClassTable:
    """Sort each student's rows by time. Differing rows with no times suggest a mistyped id."""
    kept = []
    for student, own in rows.items():
        if all(row.time for row in own):
            kept += sorted(own, key=lambda row: row.time.timestamp() if row.time else 0)
        elif all((row.answers, row.variant) == (own[0].answers, own[0].variant) for row in own):
            kept.append(own[0])
        else:
            reason = _(
                "is one of {count} different rows for {student}. Correct or delete one",
                count=len(own),
                student=student,
            )
            attention += [ImportIssue(row.path, reason, student) for row in own]
    return ClassTable(tuple(kept), tuple(attention))
