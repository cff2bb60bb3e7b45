"""Exports grades and feedback to Moodle."""

import zipfile
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from pathlib import Path

from exercises.refusal import Refusal
from exercises.text import grouped, plain
from grader.files import atomic_write
from grader.lms.columns import fold, words
from grader.lms.gradebooks import UNSCALED, grade_notices, notice, read_maximum, scaled
from grader.lms.mapping import read_mapping
from grader.lms.models import Cell, ExportTable, GradeRow, Student
from grader.lms.student_matching import Directory
from grader.lms.tables import Row
from grader.lms.worksheet import Sources, Worksheet, read_worksheet
from grader.translation import join, staff_translator

_ = staff_translator("staff")

_USER_FIELDS = {
    "email": "'Email address' (Endereço de email)",
    "idnumber": "'ID number' (Número de identificação)",
}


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
    notices = grade_notices(grades, set(keys), _("for want of an {key}", key=key))
    return ExportTable(rows, (*notices, *_import_choices(key, title, graded)))


def _import_choices(key: str, title: str, graded: Sequence[GradeRow]) -> Iterator[str]:
    """What to choose in the gradebook's import form, whose defaults fail or give wrong grades."""
    yield (
        _(
            "In Moodle's import, set 'Map from' (Mapear de) to {key}, and 'Map to' "
            "(Mapear para) to {user_fields}.",
            key=key,
            user_fields=_USER_FIELDS[key],
        )
    )
    maxima = sorted({grade.max_points for grade in graded})
    if len(maxima) > 1:
        yield (
            _(
                "These grades have different maxima ({list}), and a grade item has one. "
                "Export them on one scale, such as --scale 100.",
                list=", ".join(f"{each:g}" for each in maxima),
            )
        )
    elif maxima:
        # Moodle 4.5 checks a new item's grades against the maximum of some unrelated item.
        yield (
            _(
                "The grades are out of {maximum}. First add a grade item (Adicionar item de "
                "nota) with that 'Maximum grade' (Nota máxima), and map the column {title} to it. "
                "Do not choose 'New grade item' (Novo item de nota), which is always out of 100 "
                "and may refuse valid grades.",
                maximum=plain(maxima[0]),
                title=repr(title),
            )
        )


def fill_worksheet(
    template: Path, grades: Sequence[GradeRow], *, mapping: Path | None = None
) -> ExportTable:
    """The instructor's own worksheet with grades on its scale, dated so that Moodle takes them."""
    sources = {grade.student: grade.sources for grade in grades}
    worksheet = _read(template, list(sources), mapping, sources)
    table, columns = worksheet.table, worksheet.columns
    if not columns.has("grade"):
        raise Refusal(
            _(
                "{file} has no Grade (or Nota) column. Download the worksheet again.",
                file=table.name,
            )
        )
    by_student = {grade.student.id: grade for grade in grades if grade.points is not None}
    rows: dict[int, Sequence[Cell]] = {row.number: row.cells for row in table.rows}
    written, locked, changes, dates = set(), [], 0, _grade_dates(worksheet)
    for each in worksheet.participants.values():
        if each.match.student and (grade := by_student.get(each.match.student.id)):
            cells = _filled(each.row, grade, worksheet, dates.get(each.number))
            rows[each.row.number] = cells
            written.add(grade.student.id)
            if fold(columns.get(each.row, "changeable")) in ("no", "nao"):
                locked.append(grade.student.id)
            else:
                changes += _differs(columns.get(each.row, "grade"), cells[columns.at["grade"]])
    unknown = not any(each.match.student for each in worksheet.participants.values())
    if not written and (by_student or (unknown and worksheet.anonymous)):
        raise _nobody_found(worksheet)
    notices = [
        *grade_notices(grades, written, _("not being in the worksheet")),
        *_unmatched_notice(worksheet),
        *notice(_("Moodle will skip these grades, which are locked"), locked),
    ]
    if not columns.has("maximum"):
        notices.append(UNSCALED)
    if changes and columns.has("graded"):
        box = "Permitir a atualização dos registros" if worksheet.portuguese else "Allow updating"
        notices.append(
            _(
                "Grades that Moodle should ask you to confirm: {changes}. It silently skips "
                "those changed since you downloaded the worksheet, unless you tick '{box}…'.",
                changes=grouped(changes),
                box=box,
            )
        )
    return ExportTable([table.header, *rows.values()], tuple(notices), table.separator)


def _grade_dates(worksheet: Worksheet) -> dict[str, datetime]:
    """For each participant, the time to write under "Last modified (grade)".

    Moodle skips a row if its own record is newer than that cell, or if the cell is not a date
    that PHP reads, as one in Portuguese is not. Merely opening a student, or uploading feedback,
    makes a record with the submission's time. So that time is written if it is the later one.
    """
    if not worksheet.columns.has("graded"):
        return {}
    try:
        times = [*worksheet.times("graded").items(), *worksheet.times("submitted").items()]
    except Refusal:  # a spreadsheet respelt the dates, which is no reason to withhold the grades
        return {}
    return dict(sorted(times, key=lambda pair: pair[1].replace(tzinfo=None)))


def _differs(old: str, new: Cell) -> bool:
    try:
        return float(old.replace(",", ".")) != new
    except ValueError:
        return True


def _filled(row: Row, grade: GradeRow, worksheet: Worksheet, date: datetime | None) -> list[Cell]:
    columns, maximum = worksheet.columns, None
    if columns.has("maximum"):
        maximum = read_maximum(columns.get(row, "maximum"), worksheet.table.place(row))
    cells: list[Cell] = list(row.cells)
    cells[columns.at["grade"]] = scaled(grade, maximum)
    if date:
        cells[columns.at["graded"]] = f"{date:%Y-%m-%d %H:%M%z}"
    return cells


def write_feedback_zip(
    out: Path,
    worksheet: Path,
    students: Sequence[Student],
    pages: Iterable[tuple[str, bytes]],
    *,
    mapping: Path | None = None,
    sources: Sources | None = None,
) -> tuple[str, ...]:
    """Zip each student's HTML page under the name that Moodle expects, and return notices."""
    sheet = _read(worksheet, students, mapping, sources)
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
        if absent and not archive.namelist():
            raise _nobody_found(sheet)
    return (*notice(_("Left out, not being in the worksheet"), absent), *_unmatched_notice(sheet))


def _read(
    path: Path, students: Sequence[Student], mapping: Path | None, sources: Sources | None
) -> Worksheet:
    directory = Directory(students)
    return read_worksheet(path, directory, read_mapping(mapping, directory), sources)


def _nobody_found(worksheet: Worksheet) -> Refusal:
    advice = (
        _(
            "It is anonymous, so first grade that assignment's own download. Or say who "
            "each participant is in a mapping file (--map), or reveal the identities in "
            "Moodle and download the worksheet again."
        )
        if worksheet.anonymous
        else join(" ", [*_unmatched_notice(worksheet), _("If it is this class's, use --map.")])
    )
    return Refusal(
        _(
            "{name} has no row for any student who was graded. {advice}",
            name=worksheet.table.name,
            advice=advice,
        )
    )


def _unmatched_notice(worksheet: Worksheet) -> list[str]:
    rows = [p for p in worksheet.participants.values() if not p.match.student]
    if worksheet.anonymous:  # those who sent nothing cannot be known, and have no grade
        rows = [each for each in rows if worksheet.columns.get(each.row, "submitted") != "-"]
    names = (_("{name} (row {number})", name=each.name, number=each.row.number) for each in rows)
    return notice(_("In the worksheet, but not matched to one student on the roster"), names)
