"""The instructor's form posts: overrides, and releasing solutions."""

from flask import Blueprint, redirect, request, url_for
from werkzeug import Response

from exercises.refusal import Refusal
from grader.course.adjustments.deadlines import release
from grader.course.adjustments.overrides import override
from grader.marking.parse_number import read_number
from grader.translation import staff_translator
from grader.web.access import author
from grader.web.instructor.frame import Refused, any_set, tell
from grader.web.instructor.gradebook import appeal
from grader.web.site import course_site
from grader.web.staff_scope import any_student

_ = staff_translator("staff")

views = Blueprint("decisions", __name__, url_prefix="/instructor/sets/<name>")


@views.post("/students/<serial:key>/items/<item>/override")
def override_item(name: str, key: int, item: str) -> Response | tuple[str, int]:
    problem_set, withdraw = any_set(name), "withdraw" in request.form
    chosen = problem_set.item(item)
    try:
        override(
            course_site().course,
            problem_set,
            chosen,
            any_student(key),
            None if withdraw else read_number(request.form["points"]).value,
            reason=request.form["reason"],
            comment=None if withdraw else request.form.get("comment"),
            author=author(),
            shown=request.form.get("shown"),
        )
    except Refusal as refusal:
        return appeal(name, key, Refused(chosen.id, refusal, request.form)), 422
    tell(
        _("The override of {item} is withdrawn.", item=chosen.id)
        if withdraw
        else _("The override of {item} is stored.", item=chosen.id)
    )
    if chosen.annulled:
        tell(
            _("{item} is annulled, so an override counts only once that is undone.", item=chosen.id)
        )
    return redirect(url_for("instructor.appeal", name=name, key=key), 303)


@views.post("/release")
def release_set(name: str) -> Response:
    undo = "undo" in request.form
    release(course_site().course, any_set(name), undo=undo, author=author())
    tell(_("The release is taken back.") if undo else _("The solutions are released."))
    if not undo and (running := any_set(name).schedule.running_clocks):
        tell(
            _(
                "The solutions wait for the clocks that are still running: {running}.",
                running=running,
            )
        )
    return redirect(url_for("instructor.gradebook", name=name), 303)
