"""The list of a set's imports, and the forms that void or retime one of them or one attempt."""

from collections.abc import Sequence

from flask import Blueprint, redirect, request, url_for
from werkzeug import Response

from exercises.refusal import Refusal
from grader.clock import read_time
from grader.course.adjustments.amendments import Target, retime, void
from grader.course.submissions.imports import list_imports
from grader.translation import staff_translator
from grader.web.access import author
from grader.web.instructor.frame import Refused, any_set, render_page, tell
from grader.web.instructor.gradebook import appeal
from grader.web.site import course_site
from grader.web.staff_scope import any_student

_ = staff_translator("staff")

views = Blueprint("imports", __name__, url_prefix="/instructor/sets/<name>")


@views.get("/imports")
def page(name: str, refused: Refused | None = None, notices: Sequence[str] = ()) -> str:
    problem_set = any_set(name)
    imports = list_imports(course_site().course, problem_set.id)
    return render_page(
        "imports", problem_set=problem_set, imports=imports, refused=refused, notices=notices
    )


@views.post("/imports/<serial:number>")
def amend_import(name: str, number: int) -> Response | tuple[str, int]:
    try:
        _amend(name, Target(number))
    except Refusal as refusal:
        return page(name, Refused(f"import {number}", refusal, request.form)), 422
    return redirect(url_for("imports.page", name=name), 303)


@views.post("/students/<serial:key>/attempts/<serial:number>")
def amend_attempt(name: str, key: int, number: int) -> Response | tuple[str, int]:
    try:
        _amend(name, Target(number, any_student(key)))
    except Refusal as refusal:
        return appeal(name, key, Refused(f"attempt {number}", refusal, request.form)), 422
    return redirect(url_for("instructor.appeal", name=name, key=key), 303)


def _amend(name: str, target: Target) -> None:
    course, problem_set, form = course_site().course, any_set(name), request.form
    if "at" in form:
        at = read_time(form["at"], course.zone)
        done = retime(course, problem_set, target, at, reason=form["reason"], author=author())
    else:
        undo = "undo" in form
        done = void(course, problem_set, target, undo=undo, reason=form["reason"], author=author())
    tell(
        _(
            "Marks amended: {count}. Grades changed: {other}.",
            count=done.count,
            other=len(done.changes),
        )
        if done.noun == "mark"
        else _(
            "Attempts amended: {count}. Grades changed: {other}.",
            count=done.count,
            other=len(done.changes),
        )
    )
    for line in done.notices:
        tell(line)
