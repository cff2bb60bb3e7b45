"""File downloads, and the gradebook exports that the instructor can download."""

import io
import re
import tempfile
from collections.abc import Sequence
from pathlib import Path

from flask import abort, request, send_file
from werkzeug import Response
from werkzeug.utils import secure_filename

from exercises.refusal import Refusal
from grader.course.grades.gradebook import gradebook_rows
from grader.course.people.roster import enrolled
from grader.course.problem_sets.loading import ProblemSet
from grader.lms.grade_files import grade_file
from grader.lms.models import ExportTable
from grader.lms.tables import table_bytes
from grader.marking.parse_number import read_number
from grader.web.site import course_site

FORMATS = {"xlsx": "Excel", "csv": "CSV", "moodle": "For Moodle", "canvas": "For Canvas"}


def attachment(content: bytes, name: str) -> Response:
    """A download that a browser saves and never displays, under a sanitised name."""
    response = send_file(
        io.BytesIO(content),
        mimetype="application/octet-stream",
        as_attachment=True,
        download_name=re.sub(r"[^\w ().+-]", "_", name)[-100:],
    )
    response.headers["Cache-Control"] = "no-store"
    return response


def gradebook_file(export: ExportTable, title: str, form: str) -> Response:
    """A gradebook export as a download, named after its sets and format."""
    name = f"{title}.{form}" if form in ("csv", "xlsx") else f"{title}-{form}.csv"
    return attachment(table_bytes(name, export), name)


def posted_export(sets: Sequence[ProblemSet], form: str) -> ExportTable:
    """Build the gradebook export from the posted form's scale and optional LMS template."""
    if form not in FORMATS:
        abort(400)
    course, typed = course_site().course, request.form.get("scale", "").strip()
    scale = read_number(typed).value if typed else None
    if scale is not None and not 0 < scale < 1e9:
        raise Refusal("Grades must be out of a number above 0.")
    grades = [grade for grade, _attempts in gradebook_rows(course, sets, enrolled(course), scale)]
    titles = [" + ".join(each.title for each in sets), " + ".join(each.id for each in sets)]
    if not (upload := request.files.get("template")):
        return grade_file(grades, titles, form)
    with tempfile.TemporaryDirectory() as folder:
        template = Path(folder, secure_filename(upload.filename or "")[-100:] or "template")
        upload.save(template)
        return grade_file(grades, titles, form, template)
