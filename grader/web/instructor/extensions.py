"""More time for students: giving it, proposing it, and replying to a proposal."""

from collections.abc import Sequence

from flask import Blueprint, abort, g, redirect, request, url_for
from werkzeug import Response

from exercises.refusal import Refusal
from grader.clock import read_deadline
from grader.course.adjustments.deadlines import extend, extension_warnings
from grader.course.adjustments.proposals import list_proposals, propose, reply
from grader.course.people.roster import EnrolledStudent
from grader.course.problem_sets.policy import policy_for, section_policy
from grader.translation import staff_translator
from grader.web.access import author, can
from grader.web.instructor.frame import Refused, any_set, render_page, tell
from grader.web.instructor.gradebook import appeal
from grader.web.site import course_site
from grader.web.staff_scope import any_student, shown_students

_ = staff_translator("staff")

views = Blueprint("extensions", __name__, url_prefix="/instructor/sets/<name>")


@views.get("/extensions")
def page(name: str, refusal: Refusal | None = None) -> str:
    problem_set = any_set(name)
    students = shown_students(problem_set)
    shown = {student.pk for student in students}
    proposals = list_proposals(course_site().course, problem_set.id)
    return render_page(
        "extensions",
        problem_set=problem_set,
        students=sorted(students, key=lambda student: student.name.casefold()),
        proposals=[each for each in proposals if each.student.pk in shown],
        refusal=refusal,
        typed=request.form,
    )


@views.post("/extensions")
def extend_several(name: str) -> Response | tuple[str, int]:
    shown = {student.pk: student for student in shown_students(any_set(name))}
    keys = dict.fromkeys(request.form.getlist("student", int))
    try:
        if not keys:
            raise Refusal(_("Choose at least one student."))
        _extend(name, [shown.get(key) or abort(404) for key in keys])
    except Refusal as refusal:
        return page(name, refusal), 422
    return redirect(url_for("extensions.page", name=name), 303)


@views.post("/students/<serial:key>/extension")
def extend_one(name: str, key: int) -> Response | tuple[str, int]:
    student = any_student(key)
    due = policy_for(student, any_set(name)).due
    try:
        if due and request.form.get("shown") not in (None, due.isoformat()):
            raise Refusal(
                _(
                    "Not saved: this student's due time has changed since you opened this page, "
                    "and is now {time}. Send the form again if you still mean it.",
                    time=course_site().course.clock(due),
                )
            )
        _extend(name, [student])
    except Refusal as refusal:
        return appeal(name, key, Refused(None, refusal, request.form)), 422
    return redirect(url_for("instructor.appeal", name=name, key=key), 303)


@views.post("/proposals")
def reply_to(name: str) -> Response | tuple[str, int]:
    course, problem_set, accept = course_site().course, any_set(name), "accept" in request.form
    numbers = request.form.getlist("proposal", int)
    visible = {p.number for p in list_proposals(course, problem_set.id) if g.user.sees(p.student)}
    if not visible.issuperset(numbers):
        abort(404)
    try:
        if not numbers:
            raise Refusal(_("Choose at least one proposal."))
        replied = reply(course, problem_set, numbers, accept=accept, author=author())
    except Refusal as refusal:
        return page(name, refusal), 422
    tell(
        _("Proposals accepted: {count}.", count=len(replied))
        if accept
        else _("Proposals declined: {count}.", count=len(replied))
    )
    if accept:
        _warn(name, list(dict.fromkeys(each.student for each in replied)))
    return redirect(url_for("extensions.page", name=name), 303)


def _extend(name: str, students: Sequence[EnrolledStudent]) -> None:
    """Do what the posted form asks or, for someone who may not extend, propose it."""
    course, problem_set, form = course_site().course, any_set(name), request.form
    usual, reason = section_policy(students[0].section, problem_set).due, form.get("reason")
    until = None if "withdraw" in form else read_deadline(form["until"], course.zone, usual)
    if not can("extend"):
        propose(course, problem_set, students, until or abort(403), reason=reason, author=author())
        tell(_("The extension is proposed. It applies once an instructor accepts it."))
        return
    extend(course, problem_set, students, until, reason=reason, author=author())
    if students[1:]:
        tell(
            _("Extensions given: {count}.", count=len(students))
            if until
            else _("Extensions withdrawn: {count}.", count=len(students))
        )
    elif due := until or usual:
        tell(_("The set is now due for this student on {time}.", time=course.clock(due)))
    if until:
        _warn(name, students)


def _warn(name: str, students: Sequence[EnrolledStudent]) -> None:
    """Flash the first few warnings only, since messages travel in a cookie of at most 4 KB."""
    warnings = list(extension_warnings(course_site().course, any_set(name), students))
    for warning in warnings[:5]:
        tell(warning)
    if warnings[5:]:
        tell(_("There are {count} more warnings like these.", count=len(warnings) - 5))
