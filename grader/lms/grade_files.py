"""Chooses how grades are exported: our own table, an LMS's import file, or a filled template."""

from collections.abc import Sequence
from pathlib import Path

from grader.lms.canvas import canvas_gradebook, fill_canvas_gradebook
from grader.lms.columns import Columns
from grader.lms.gradebooks import gradebook
from grader.lms.models import ExportTable, GradeRow
from grader.lms.moodle import fill_worksheet, moodle_gradebook
from grader.lms.tables import read_table


def grade_file(
    grades: Sequence[GradeRow],
    titles: Sequence[str],
    form: str | None = None,
    template: Path | None = None,
    mapping: Path | None = None,
) -> ExportTable:
    """The gradebook in the `form` "moodle" or "canvas", or else in treegrade's own format.

    With a template, a missing `form` is detected from its header. The first of `titles` names a new
    column; in a Canvas template, any of them may name the column to fill in.
    """
    if template is None:
        write = {"moodle": moodle_gradebook, "canvas": canvas_gradebook}.get(form or "")
        return write(grades, titles[0]) if write else gradebook(grades)
    if (form or _form_of(template)) == "moodle":
        return fill_worksheet(template, grades, mapping=mapping)
    return fill_canvas_gradebook(template, grades, titles, mapping=mapping)


def _form_of(template: Path) -> str:
    table = read_table(
        template,
        lambda cells: Columns(cells).has("participant", "canvas_id"),
        "Identifier, as in Moodle's grading worksheet, or Student, ID and Section, as in Canvas's",
    )
    return "moodle" if Columns(table.header).has("participant") else "canvas"
