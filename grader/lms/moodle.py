"""Exports grades and feedback to Moodle."""

import zipfile
from collections.abc import Iterable, Sequence
from pathlib import Path

from exercises.refusal import Refusal
from grader.files import atomic_write
from grader.lms.columns import fold, words
from grader.lms.gradebooks import UNSCALED, grade_notices, notice, read_maximum, scaled
from grader.lms.mapping import read_mapping
from grader.lms.models import Cell, ExportTable, GradeRow, Student
from grader.lms.student_matching import Directory
from grader.lms.tables import Row
from grader.lms.worksheet import Worksheet, read_worksheet


def moodle_gradebook(grades: Sequence[GradeRow], title: str) -> ExportTable:
    """A file for the gradebook's CSV import.

    One unknown user aborts that import, so rows are keyed by email or by id number, whichever more
    students have, and students without that key are left out.
    """
    graded = [grade for grade in grades if grade.points is not None]
    emails = {grade.student.id: grade.student.email for grade in graded if grade.student.email}
    numbers = {
        grade.student.id: grade.student.id for grade in graded if "@" not in grade.student.id
    }
    key, keys = ("email", emails) if len(emails) >= len(numbers) else ("idnumber", numbers)
    rows: list[list[Cell]] = [[key, title]]
    rows += [[keys[g.student.id], scaled(g)] for g in graded if g.student.id in keys]
    return ExportTable(rows, tuple(grade_notices(grades, set(keys), f"for want of an {key}")))


def fill_worksheet(
    template: Path, grades: Sequence[GradeRow], *, mapping: Path | None = None
) -> ExportTable:
    """The instructor's own worksheet with grades on its scale. Every other cell is kept."""
    worksheet = _read(template, [grade.student for grade in grades], mapping)
    table, columns = worksheet.table, worksheet.columns
    if not columns.has("grade"):
        raise Refusal(f"{table.name} has no Grade (or Nota) column. Download the worksheet again.")
    by_student = {grade.student.id: grade for grade in grades if grade.points is not None}
    rows: dict[int, Sequence[Cell]] = {row.number: row.cells for row in table.rows}
    written, locked, regraded = set(), [], False
    for each in worksheet.participants.values():
        if each.match.student and (grade := by_student.get(each.match.student.id)):
            rows[each.row.number] = _filled(each.row, grade, worksheet)
            written.add(grade.student.id)
            regraded |= bool(columns.get(each.row, "grade"))
            if fold(columns.get(each.row, "changeable")) in ("no", "nao"):
                locked.append(grade.student.id)
    notices = [
        *grade_notices(grades, written, "not being in the worksheet"),
        *_unmatched_notice(worksheet),
        *notice("Moodle will skip these grades, which are locked", locked),
    ]
    if not columns.has("maximum"):
        notices.append(UNSCALED)
    if regraded and worksheet.portuguese:
        notices.append("To replace grades, tick 'Permitir a atualização dos registros' on upload.")
    return ExportTable([table.header, *rows.values()], tuple(notices), table.separator)


def _filled(row: Row, grade: GradeRow, worksheet: Worksheet) -> list[Cell]:
    columns, maximum = worksheet.columns, None
    if columns.has("maximum"):
        maximum = read_maximum(columns.get(row, "maximum"), worksheet.table.place(row))
    cells: list[Cell] = list(row.cells)
    cells[columns.at["grade"]] = scaled(grade, maximum)
    return cells


def write_feedback_zip(
    out: Path,
    worksheet: Path,
    students: Sequence[Student],
    pages: Iterable[tuple[str, bytes]],
    *,
    mapping: Path | None = None,
) -> tuple[str, ...]:
    """Zip each student's HTML page under the name that Moodle expects, and return notices."""
    sheet = _read(worksheet, students, mapping)
    participants = {p.match.student.id: p for p in sheet.participants.values() if p.match.student}
    absent = []
    with atomic_write(out) as file, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for student, page in pages:
            if each := participants.get(student):
                # Moodle splits the name at underscores, and reads only the number.
                name = " ".join(words(each.name)).title()[:60] or "Participant"
                archive.writestr(f"{name}_{each.number}_assignsubmission_file_feedback.html", page)
            else:
                absent.append(student)
    return (*notice("Left out, not being in the worksheet", absent), *_unmatched_notice(sheet))


def _read(path: Path, students: Sequence[Student], mapping: Path | None) -> Worksheet:
    directory = Directory(students)
    return read_worksheet(path, directory, read_mapping(mapping, directory))


def _unmatched_notice(worksheet: Worksheet) -> list[str]:
    rows = (p for p in worksheet.participants.values() if not p.match.student)
    names = (f"{each.name} (row {each.row.number})" for each in rows)
    return notice("In the worksheet, but not matched to one student on the roster", names)
