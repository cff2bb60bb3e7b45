"""Which sets and problems the signed-in student may reach. Their pages and the API ask here."""

from flask import abort, redirect, request, url_for

from grader.course.grades.student_progress import StudentProgress, load_progress
from grader.course.problem_sets.loading import ProblemSet
from grader.course.problem_sets.policy import policy_for
from grader.translation import translator
from grader.web.access import student
from grader.web.errors import Denied
from grader.web.site import course_site

_ = translator("timed")


def open_set(name: str) -> ProblemSet:
    """A set that is open to this student. Any other gets a 404, as if it did not exist."""
    return course_site().set_cache.sets().open_to(student()).get(name) or abort(404)


def shown_set(name: str) -> ProblemSet:
    """An open set whose problems the student may see. A timed one must have been started."""
    problem_set = open_set(name)
    if policy_for(student(), problem_set).shows_problems:
        return problem_set
    if request.method == "GET" and request.blueprint != "api":
        abort(redirect(url_for("sets.overview", name=name), 303))
    raise Denied(403, _("This quiz is timed, and you have not started it. Open it on the site."))


def own_work(name: str) -> StudentProgress:
    return load_progress(course_site().course, shown_set(name), student())
