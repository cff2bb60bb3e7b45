"""The instructor's page on the LMS: what is waiting and why, and what they must decide."""

from flask import Blueprint, abort, redirect, request, url_for
from werkzeug import Response

from exercises.refusal import Refusal
from exercises.text import Text
from grader.course.lti.accounts import match_account
from grader.course.lti.lms_courses import confirm
from grader.course.lti.status import lti_status
from grader.course.lti.sweep import hasten
from grader.web.lti import tool
from grader.web.pages import render
from grader.web.site import course_site

views = Blueprint("lms", __name__, url_prefix="/instructor/lms")


@views.get("")
def page(refusal: Text | None = None) -> str:
    here = course_site()
    found = lti_status(here.course, here.set_cache.sets().loaded)
    return render("lti/status.html", platforms=found, tool=tool(), refusal=refusal)


@views.post("")
def decide() -> Response | tuple[str, int]:
    course, form = course_site().course, request.form
    try:
        match form.get("action"):
            case "confirm":
                confirm(course, form["context"], form["client_id"])
            case "match" | "new" as action:
                number = form.get("account", 0, int)
                match_account(course, number, form["who"].strip() if action == "match" else None)
            case "sync":
                hasten(course)
            case _:
                abort(400)
    except Refusal as refusal:
        return page(refusal.text), 422
    return redirect(url_for(".page"), 303)
