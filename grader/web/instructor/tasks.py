"""The page of a slow task: its progress, and then its outcome."""

from flask import Blueprint, abort, g, redirect, url_for
from werkzeug import Response

from grader.translation import in_both, staff_translator
from grader.web.downloads import attachment
from grader.web.errors import Denied
from grader.web.instructor.frame import any_set, render_page
from grader.web.site import course_site
from grader.web.staff_tasks import Task, Work

_ = staff_translator("staff")

views = Blueprint("tasks", __name__, url_prefix="/instructor/sets/<name>/tasks/<id>")

REFRESH_SECONDS = 2


def start_task(name: str, template: str, work: Work) -> Response:
    """Start work on a set, and go to its page. The work cannot use the request."""
    task = Task(g.user, name, template)
    course_site().tasks.start(task, work)
    return redirect(url_for("tasks.page", name=name, id=task.id), 303)


@views.get("")
def page(name: str, id: str) -> tuple[str, dict[str, str]]:
    task = _own_task(name, id)
    outcome, fault = task.outcome, task.fault  # read once, since the task may end meanwhile
    if outcome:
        values = {"task": task, "outcome": outcome, **outcome.values}
        return render_page(task.template, problem_set=any_set(name), **values), {}
    html = render_page("task", problem_set=any_set(name), task=task, fault=fault)
    return html, {} if fault else {"Refresh": str(REFRESH_SECONDS)}


@views.get("/file")
def file(name: str, id: str) -> Response:
    outcome = _own_task(name, id).outcome
    label, content = outcome.file if outcome and outcome.file else abort(404)
    return attachment(content, label)


@views.post("")
def follow_up(name: str, id: str) -> Response:
    task = _own_task(name, id)
    work = task.outcome and task.outcome.follow_up
    return start_task(name, task.template, work or abort(404))


def _own_task(name: str, id: str) -> Task:
    task = course_site().tasks.latest(g.user)
    if task is None or (task.set_id, task.id) != (name, id):
        text = _("Only your latest upload or download is kept, until the site restarts.")
        raise Denied(404, in_both(text))
    return task
