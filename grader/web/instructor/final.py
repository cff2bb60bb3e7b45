"""The staff's page of final grades, with its download."""

from flask import Blueprint, request
from werkzeug import Response

from exercises.refusal import Refusal
from grader.course.grades.final_book import FinalBook, final_book, final_file, status
from grader.course.grades.final_grade import round_half_up
from grader.lms.models import ExportTable
from grader.lms.tables import extension, table_bytes
from grader.web.downloads import attachment
from grader.web.final import settings_and_sets
from grader.web.instructor.frame import STUDENTS_A_PAGE, paged, render_page
from grader.web.site import course_site
from grader.web.staff_scope import picked_section, picked_students
from grader.web.uploads import Upload, posted_table, stamp

views = Blueprint("final_book", __name__, url_prefix="/instructor")


@views.route("/final", methods=["GET", "POST"])
def page() -> Response | tuple[str, int]:
    """As on the page of exports, a download with notices not yet shown first gets this page."""
    course, chosen = course_site().course, picked_section()
    is_download = request.method == "POST"
    book = template = refusal = None
    notices: tuple[str, ...] = ()
    try:
        book = final_book(course, *settings_and_sets(), picked_students())
        template = posted_table("template", "final --template")
        export = _export(book, template)
        notices = export.notices
        if is_download and request.form.get("shown") in (None, stamp(notices)):
            name = "-".join(filter(None, ["final", chosen]))
            file = f"{name}.{extension(export) if template else 'xlsx'}"
            return attachment(table_bytes(file, export), file)
    except Refusal as fault:
        refusal = fault
    html = render_page(
        "final",
        book=book,
        page=paged(book.grades if book else [], STUDENTS_A_PAGE),
        typed=request.form,
        kept=template,
        notices=notices,
        shown=stamp(notices),
        is_download=is_download and not refusal,
        refusal=refusal,
        status=status,
        round_half_up=round_half_up,
    )
    return html, 422 if refusal and is_download else 200


def _export(book: FinalBook, template: Upload | None) -> ExportTable:
    course, column = course_site().course, request.form.get("column", "").strip() or None
    if template is None:
        return final_file(course, book)
    with template.saved() as path:
        return final_file(course, book, path, column=column, so_far="so-far" in request.form)
