"""Chooses how grades are exported: our own table, an LMS's import file, or a filled template."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from grader.lms.canvas import canvas_gradebook, fill_canvas_gradebook
from grader.lms.columns import Columns
from grader.lms.grade_sheet import fill_grade_sheet, is_sheet_header, wanted
from grader.lms.gradebooks import gradebook
from grader.lms.models import ExportTable, GradeRow
from grader.lms.moodle import fill_worksheet, moodle_gradebook
from grader.lms.tables import read_table
from grader.translation import staff_translator

_ = staff_translator("staff")


def grade_file(
    grades: Sequence[GradeRow],
    titles: Sequence[str],
    form: str | None = None,
    template: Path | None = None,
    mapping: Path | None = None,
    *,
    so_far: bool = False,
    column: str | None = None,
    decimals: int | None = None,
) -> ExportTable:
    """The gradebook in the `form` "moodle" or "canvas", or else in treegrade's own format.

    With a template, a missing `form` is detected from its header. The first of `titles` names a new
    column; in a Canvas template, any of them may name the column to fill in, unless `column`
    does. A university's sheet gets `decimals` places.

    An LMS cannot show that a grade is unfinished. So it gets none with a written answer unmarked,
    unless `so_far`, and never a zero that may change.
    """
    if template is None and form not in ("moodle", "canvas"):
        return gradebook(grades)
    grades = [
        replace(grade, points=None if grade.pending and not so_far else grade.points_so_far)
        for grade in grades
    ]
    if template is None:
        return (moodle_gradebook if form == "moodle" else canvas_gradebook)(grades, titles[0])
    match form or template_format(template, column):
        case "moodle":
            return fill_worksheet(template, grades, mapping=mapping)
        case "canvas":
            titles = [column] if column else titles
            return fill_canvas_gradebook(template, grades, titles, mapping=mapping)
    return fill_grade_sheet(template, grades, column=column, decimals=decimals, mapping=mapping)


def template_format(template: Path, column: str | None = None) -> str:
    """One of "moodle", "canvas" and, for a university's own, "sheet", by the file's header."""
    table = read_table(
        template,
        lambda cells: (
            Columns(cells).has("participant", "canvas_id") or is_sheet_header(cells, column)
        ),
        _(
            "{column}; or Identifier, as in Moodle's grading worksheet; or Student, ID "
            "and Section, as in Canvas's gradebook",
            column=wanted(column),
        ),
    )
    header = Columns(table.header)
    return (
        "moodle" if header.has("participant") else "canvas" if header.has("canvas_id") else "sheet"
    )
