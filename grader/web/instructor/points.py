"""Uploading a table of points, and downloading the blank one."""

from flask import Blueprint, redirect, request, url_for
from werkzeug import Response

from exercises.refusal import Refusal
from grader.course.adjustments.given_points import give_points
from grader.lms.points_table import blank_points_table
from grader.lms.tables import table_bytes
from grader.translation import staff_translator
from grader.web.access import author
from grader.web.downloads import attachment
from grader.web.instructor import imports
from grader.web.instructor.frame import Refused, any_set, tell
from grader.web.site import course_site
from grader.web.staff_scope import shown_students, visible_students
from grader.web.uploads import posted_table

_ = staff_translator("staff")

views = Blueprint("points", __name__, url_prefix="/instructor/sets/<name>")


@views.get("/points")
def blank(name: str) -> Response:
    problem_set, file = any_set(name), f"{name}-points.xlsx"
    table = blank_points_table(shown_students(problem_set), [i.id for i in problem_set.items])
    return attachment(table_bytes(file, table), file)


@views.post("/points")
def upload(name: str) -> Response | tuple[str, int]:
    course, problem_set = course_site().course, any_set(name)
    try:
        if (table := posted_table("table", "points")) is None:
            raise Refusal(_("Choose the table of points."))
        with table.saved() as path:
            given = give_points(
                course,
                problem_set,
                visible_students(),
                path,
                source=table.name,
                reason=request.form.get("reason"),
                author=author(),
            )
    except Refusal as refusal:
        return imports.page(name, Refused("points", refusal, request.form)), 422
    if given.number is None:
        tell(_("The table holds no new points, so nothing was stored."))
    else:
        tell(
            _(
                "Marks stored: {stored}. Grades changed: {count}.",
                stored=given.stored,
                count=len(given.changes),
            )
        )
    # Not flashed: the cookie that holds flashes is too small for them.
    if given.notices:
        return imports.page(name, notices=given.notices), 200
    return redirect(url_for("imports.page", name=name), 303)
