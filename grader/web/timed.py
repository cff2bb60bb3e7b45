"""A student's pages of a timed set: Start, all the problems under a countdown, and Finish."""

from flask import Blueprint, redirect, url_for
from werkzeug import Response

from grader.course.grades.late_penalty import credit_now
from grader.course.grades.student_progress import load_progress
from grader.course.problem_sets import sittings
from grader.course.problem_sets.loading import ProblemSet
from grader.course.problem_sets.policy import policy_for
from grader.course.submissions.time_up import collect
from grader.web.access import student
from grader.web.drafts import AnswerPage, hidden_fields
from grader.web.open_sets import open_set
from grader.web.pages import render
from grader.web.site import course_site

views = Blueprint("timed", __name__, url_prefix="/sets/<name>")


@views.post("/start")
def start(name: str) -> Response:
    sittings.start(course_site().course, open_set(name), student())
    return redirect(url_for("sets.overview", name=name), 303)


@views.post("/finish")
def finish(name: str) -> Response:
    sittings.finish(course_site().course, open_set(name), student())
    collect(course_site().course, open_set(name), student(), course_site().pool)
    return redirect(url_for("sets.overview", name=name), 303)


@views.get("/clock")
def clock(name: str) -> dict[str, object]:
    """The time left. A page asks again and again, since the student may be given more."""
    policy = policy_for(student(), open_set(name))
    return {"stage": policy.stage, "seconds_left": policy.seconds_left}


def timed_page(problem_set: ProblemSet) -> str | None:
    """What stands in for a set's usual page, until the student's time is over."""
    here, policy = course_site(), policy_for(student(), problem_set)
    if not policy.shows_problems:
        credit = credit_now(policy)
        return render("start.html", problem_set=problem_set, policy=policy, credit=credit)
    if not policy.is_running:
        collect(here.course, problem_set, student(), here.pool)
        return None
    # Every problem is on one page, so that a student who loses the network can go on answering.
    work, pages = load_progress(here.course, problem_set, student()), []
    rows = {q.id: (q, own) for q, own in zip(work.paper.questions, work.grade.items, strict=True)}
    for ids in problem_set.pages:
        page = AnswerPage(work, ids)
        draft = page.drafts().load()
        address = url_for("sets.save_draft", name=problem_set.id, item=ids[0])
        kept = {"draft": draft, "hidden": hidden_fields(draft), "address": address}
        pages.append((page, [rows[id] for id in ids], page.form(draft.shown), kept))
    return render("sitting.html", work=work, pages=pages)
