"""Fills in a university's own sheet of grades, such as Matrícula and Nota, and keeps the rest."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from exercises.refusal import Refusal
from grader.lms.class_table import row_owner
from grader.lms.columns import IDENTITY, Columns, fold
from grader.lms.filling import fill_cells
from grader.lms.gradebooks import grade_notices, notice
from grader.lms.mapping import read_mapping
from grader.lms.models import ExportTable, GradeRow
from grader.lms.roster import no_student
from grader.lms.student_matching import Directory
from grader.lms.tables import Row, Spreadsheet, read_tables
from grader.translation import staff_translator

_ = staff_translator("staff")

# Where a sheet has several of these, the earlier one is filled in.
_TITLES = ("nota final", "final grade", "média final", "nota", "grade", "média")


def fill_grade_sheet(
    template: Path,
    grades: Sequence[GradeRow],
    *,
    column: str | None = None,
    decimals: int | None = None,
    mapping: Path | None = None,
) -> ExportTable:
    """The file with a grade in each student's row, on every sheet of it that has the column.

    Grades are written with `decimals` places, or else with up to two.
    """
    tables = read_tables(template, lambda cells: is_sheet_header(cells, column), wanted(column))
    directory = Directory([grade.student for grade in grades])
    mapped, by_id = read_mapping(mapping, directory), {g.student.id: g for g in grades}
    cells, written, unmatched, replaced, notices = [], set(), [], [], []
    for table in tables:
        at, columns = _grade_column(table, column), Columns(table.header)
        notices.append(_("Filled in the column {header}.", header=repr(table.header[at])))
        for row in _rows_of_people(table, columns):
            who = columns.identity(row)
            if not (match := row_owner(row, table.place(row), columns, directory, mapped)):
                continue
            if match.student is None:
                unmatched.append(
                    _(
                        "{name} (row {number})",
                        name=who.id or who.email or who.name,
                        number=row.number,
                    )
                )
            elif (points := by_id[match.student.id].points) is not None:
                text = f"{round(points, 2):.15g}" if decimals is None else f"{points:.{decimals}f}"
                cells.append((table, row, at, text))
                written.add(match.student.id)
                if row.cells[at] and row.cells[at].replace(",", ".") not in (text, f"{points:g}"):
                    replaced.append(
                        _("{id} (was {cells})", id=match.student.id, cells=row.cells[at][:20])
                    )
    if unmatched and len(unmatched) == sum(len(table.rows) for table in tables):
        raise Refusal(
            _(
                "{name} names none of these students. Is it another class's sheet?",
                name=template.name,
            )
        )
    notices = [
        *dict.fromkeys(notices),
        *grade_notices(grades, written, _("not being in the sheet")),
        *notice(_("In the sheet, but not matched to one of these students"), unmatched),
        *notice(_("Replaced what the sheet held"), replaced),
    ]
    return replace(fill_cells(template, cells), notices=tuple(notices))


def is_sheet_header(cells: Sequence[str], column: str | None) -> bool:
    return Columns(cells).has(*IDENTITY) and bool(_grade_columns(cells, column))


def wanted(column: str | None) -> str:
    """The columns that a sheet needs, for a refusal."""
    grades = repr(column) if column else _("Nota or Grade (or another, named with --column)")
    return _("Matrícula, an id or an email, and {grades}", grades=grades)


def _grade_columns(header: Sequence[str], column: str | None) -> list[int]:
    """The columns with the likeliest title. A remark, as in `Nota (0 a 10)`, is passed over."""
    whole = [fold(cell) for cell in header]
    bare = [fold(cell.replace("[", "(").partition("(")[0]) for cell in header]
    for title in filter(None, map(fold, [column] if column else _TITLES)):
        if found := [at for at in range(len(header)) if title in (whole[at], bare[at])]:
            return found
    return []


def _grade_column(table: Spreadsheet, column: str | None) -> int:
    at, *others = _grade_columns(table.header, column)
    if others:
        raise Refusal(
            _(
                "{file}: both {header} and {other} could take the grades. Give each its own "
                "title, and name one with --column.",
                file=table.name,
                header=repr(table.header[at]),
                other=repr(table.header[others[0]]),
            )
        )
    if any(Columns(table.header).at.get(meaning) == at for meaning in IDENTITY):
        raise Refusal(
            _(
                "{file}: {header} names the students. Choose another.",
                file=table.name,
                header=repr(table.header[at]),
            )
        )
    return at


def _rows_of_people(table: Spreadsheet, columns: Columns) -> list[Row]:
    """Without totals, signatures, and the header where it is repeated on each page."""
    return [
        row
        for row in table.rows
        if row.cells != table.header and not no_student(columns.identity(row), row, columns)
    ]
