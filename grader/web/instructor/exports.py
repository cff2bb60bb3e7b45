"""The page from which grades are exported."""

from collections.abc import Sequence

from flask import Blueprint, abort, request
from werkzeug import Response

from exercises.refusal import Refusal
from grader.course.grades.gradebook import gradebook_rows
from grader.course.problem_sets.loading import ProblemSet
from grader.lms.grade_files import grade_file, template_format
from grader.lms.models import ExportTable
from grader.lms.tables import extension, table_bytes
from grader.marking.parse_number import read_number
from grader.translation import staff_translator
from grader.web.downloads import attachment
from grader.web.instructor.frame import any_set, render_page
from grader.web.site import course_site
from grader.web.staff_scope import shown_students
from grader.web.uploads import Upload, posted_table, stamp

_ = staff_translator("staff")

views = Blueprint("exports", __name__, url_prefix="/instructor/sets/<name>")

FORMATS = {"xlsx": "Excel", "csv": "CSV", "moodle": _("For Moodle"), "canvas": _("For Canvas")}


@views.route("/exports", methods=["GET", "POST"])
def page(name: str) -> Response | tuple[str, int]:
    """The export form, with the notices of the file that it describes.

    The form says which notices it showed. A download that has others first gets this page again.
    """
    problem_set, form = any_set(name), request.form
    chosen, format = form.getlist("set") or [name], form.get("format", "xlsx")
    sets = [any_set(id) for id in dict.fromkeys(chosen)]
    if format not in FORMATS:
        abort(400)
    is_download = request.method == "POST" and "preview" not in form
    notices: Sequence[str] = ()
    template = refusal = None
    try:
        template = posted_table("template", "grades --template")
        export, format = _export(sets, format, template)
        notices = export.notices
        if is_download and (not notices or form.get("shown") in (None, stamp(notices))):
            title = "+".join(chosen)
            file = (
                f"{title}.{format}"
                if format in ("csv", "xlsx")
                else f"{title}-{format}.{extension(export)}"
            )
            return attachment(table_bytes(file, export), file)
    except Refusal as fault:
        refusal = fault
    html = render_page(
        "exports",
        problem_set=problem_set,
        sets=course_site().set_cache.sets().loaded.values(),
        chosen=chosen,
        formats=FORMATS,
        format=format,
        typed=form,
        kept=template,
        notices=notices,
        shown=stamp(notices),
        is_download=is_download and not refusal,
        refusal=refusal,
    )
    return html, 422 if refusal else 200


def _export(
    sets: Sequence[ProblemSet], format: str, template: Upload | None
) -> tuple[ExportTable, str]:
    """The export and its format. A template's own format wins over the one that was chosen."""
    course, typed = course_site().course, request.form.get("scale", "").strip()
    scale = read_number(typed).value if typed else None
    if scale is not None and not 0 < scale < 1e9:
        raise Refusal(_("Grades must be out of a number above 0."))
    grades = [
        grade for grade, _attempts in gradebook_rows(course, sets, shown_students(*sets), scale)
    ]
    titles = [" + ".join(each.title for each in sets), " + ".join(each.id for each in sets)]
    so_far = "so-far" in request.form
    if template is None:
        return grade_file(grades, titles, format, so_far=so_far), format
    with template.saved() as path:
        format = template_format(path)
        return grade_file(grades, titles, None, path, so_far=so_far), format
