"""The staff's live view of a timed set, where they also give extra time."""

from collections import Counter

from flask import Blueprint, redirect, request, url_for
from werkzeug import Response

from exercises.refusal import Refusal
from grader.course.adjustments.deadlines import extension_warnings, give_minutes, time_given
from grader.course.adjustments.proposals import propose
from grader.course.problem_sets.policy import policy_for
from grader.marking.parse_number import read_number
from grader.translation import staff_translator
from grader.web.access import author, can
from grader.web.instructor.frame import any_set, render_page, tell
from grader.web.site import course_site
from grader.web.staff_scope import any_student, shown_students

_ = staff_translator("staff")

views = Blueprint("live", __name__, url_prefix="/instructor/sets/<name>")


@views.get("/live")
def page(name: str, refusal: Refusal | None = None) -> str:
    problem_set = any_set(name)
    policies = ((each, policy_for(each, problem_set)) for each in shown_students(problem_set))
    rows = sorted((row for row in policies if row[1].minutes), key=lambda row: row[0].name)
    return render_page(
        "live",
        problem_set=problem_set,
        rows=rows,
        stages=Counter(policy.stage for _student, policy in rows),
        refusal=refusal and refusal.text,
        typed=request.form,
    )


@views.post("/live")
def extra_time(name: str) -> Response | tuple[str, int]:
    course, student = course_site().course, any_student(request.form.get("student", 0, type=int))
    try:
        minutes = read_number(request.form.get("minutes", "")).value
        reason = request.form.get("reason")
        if not can("extend"):
            propose(
                course, any_set(name), [student], minutes=minutes, reason=reason, author=author()
            )
            tell(_("The extra time is proposed. It applies once an instructor accepts it."))
            return redirect(url_for("live.page", name=name), 303)
        give_minutes(course, any_set(name), [student], minutes, reason=reason, author=author())
    except Refusal as refusal:
        return page(name, refusal), 422
    tell(time_given(course, any_set(name), student))
    for warning in extension_warnings(course, any_set(name), [student] if minutes else []):
        tell(warning)
    return redirect(url_for("live.page", name=name), 303)
