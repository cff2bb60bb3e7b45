"""Exports grades to a Canvas gradebook."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from exercises.refusal import Refusal
from grader.lms.columns import Columns, Identity, fold
from grader.lms.gradebooks import UNSCALED, grade_notices, notice, read_maximum, scaled
from grader.lms.layouts import canvas_label
from grader.lms.mapping import Assignments, by_lms_number, path_key, read_mapping
from grader.lms.models import Cell, ExportTable, GradeRow
from grader.lms.student_matching import Directory, Match
from grader.lms.tables import Row, Spreadsheet, read_table
from grader.translation import one_of, staff_translator

_ = staff_translator("staff")

_ASSIGNMENT = re.compile(r"(.+) \(\d+\)")
_RESERVED = re.compile(r"(Current|Final|Override) (Score|Points|Grade)")
_NOT_GRADED = ("EX", "N/A")


def canvas_gradebook(grades: Sequence[GradeRow], title: str) -> ExportTable:
    """A file for Canvas to import. Ungraded students are left out: a blank would erase a score."""
    graded = [grade for grade in grades if grade.points is not None]
    column = _RESERVED.sub(r"\1-\2", title)  # Canvas silently drops a column named like a total
    rows: list[list[Cell]] = [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", column],
        ["Points Possible", None, None, None, None, grades[0].max_points if grades else None],
    ]
    for grade in graded:
        student = grade.student
        number = None if "@" in student.id or student.id == student.canvas_id else student.id
        rows.append([student.name, student.canvas_id, number, student.email, None, scaled(grade)])
    return ExportTable(rows, tuple(grade_notices(grades, {g.student.id for g in graded}, "")))


def fill_canvas_gradebook(
    template: Path,
    grades: Sequence[GradeRow],
    titles: Sequence[str],
    *,
    mapping: Path | None = None,
) -> ExportTable:
    """The gradebook exported from Canvas, with one assignment filled in and scaled to its maximum.

    The assignment is the column named by any of `titles`, or else the file's only assignment.
    """
    table = read_table(
        template,
        lambda cells: Columns(cells).has("canvas_id"),
        _("Student, ID and Section, as in a gradebook exported from Canvas"),
        verbatim=True,
    )
    columns, at = Columns(table.header), _assignment(table, titles)
    maximum = _points_possible(table, at)
    directory = Directory([grade.student for grade in grades])
    by_student = {grade.student: grade for grade in grades if grade.points is not None}
    people = {row: columns.identity(row) for row in table.rows if columns.get(row, "canvas_id")}
    matches = _matches(people, directory, read_mapping(mapping, directory))
    claims = Counter(match.student for match in matches.values())
    rows: dict[int, Sequence[Cell]] = {row.number: row.cells for row in table.rows}
    written, unmatched = set(), []
    for row, match in matches.items():
        if match.student is None or (claims[match.student] > 1 and not match.certain):
            unmatched.append(_("{name} (row {number})", name=people[row].name, number=row.number))
        elif (grade := by_student.get(match.student)) and row.cells[at].strip() not in _NOT_GRADED:
            rows[row.number] = [*row.cells[:at], scaled(grade, maximum), *row.cells[at + 1 :]]
            written.add(grade.student.id)
    notices = [_("Filled in the column {header}.", header=repr(table.header[at]))]
    if maximum is None:
        notices.append(UNSCALED)
    notices += grade_notices(
        grades, written, _("being excused, unassigned or not in the gradebook")
    )
    notices += notice(
        _("In the gradebook, but not matched to one student on the roster"), unmatched
    )
    return ExportTable([table.header, *rows.values()], tuple(notices), table.separator)


def _matches(
    people: Mapping[Row, Identity], directory: Directory, mapped: Assignments
) -> dict[Row, Match]:
    """The student of each row. The mapping file may list a file of theirs, or the row's name."""
    numbered, names = by_lms_number(mapped, canvas_label), Counter(w.name for w in people.values())
    matches = {}
    for row, who in people.items():
        student = numbered.get(who.canvas_id)
        if student is None and names[who.name] == 1:
            student = mapped.get(path_key(who.name))
        matches[row] = Match((student,), certain=True) if student else directory.find(who)
    return matches


def _assignment(table: Spreadsheet, titles: Sequence[str]) -> int:
    names = {
        at: {fold(found[0]), fold(found[1])}
        for at, cell in enumerate(table.header)
        if (found := _ASSIGNMENT.fullmatch(cell.strip()))
    }
    wanted = set(map(fold, titles))
    fitting = [at for at in names if names[at] & wanted] or list(names)
    if len(fitting) == 1:
        return fitting[0]
    if not fitting:
        raise Refusal(
            _("{file} has no assignment. Create it in Canvas and export again.", file=table.name)
        )
    raise Refusal(
        _(
            "{file}: which column is {titles}? It could be {list}. Give the set that "
            "title, or delete the other assignments' columns from the file.",
            file=table.name,
            titles=repr(titles[0]),
            list=one_of(repr(table.header[at]) for at in fitting),
        )
    )


def _points_possible(table: Spreadsheet, at: int) -> float | None:
    for row in table.rows:
        if "pointspossible" in map(fold, row.cells):
            return read_maximum(row.cells[at], table.place(row))
    return None
