"""The page on which a student replaces their personal link."""

from flask import Blueprint, g, redirect, request, session, url_for
from werkzeug import Response

from grader.course.people.login_links import token
from grader.course.people.sessions import new_token, replace_link
from grader.translation import translator
from grader.web.access import successor_token
from grader.web.addresses import link
from grader.web.errors import Denied
from grader.web.pages import render
from grader.web.site import course_site

_ = translator("lti")

views = Blueprint("own_link", __name__)


@views.before_request
def _refuse_lms_sessions() -> None:
    """A link would outlast the LMS's enrolment, and its student would never notice a stolen one."""
    if session.get("from_lms"):
        raise Denied(403, _("You come in through the LMS, so you need no personal link."))


@views.get("/link")
def show() -> str:
    """Only the session that made a link sees it, so that a lab's open browser gives none away."""
    here, made = course_site(), None
    if session.get("made_link"):
        address = here.public_url or request.url_root.rstrip("/")
        made = link(address, token(here.course, g.user.key, g.user.counter))
    return render("own_link.html", made=made, nonce=new_token())


@views.post("/link")
def replace() -> Response:
    """This session gives way to a new one, since its cookie may have been copied."""
    # A form sent twice must not replace the link that the student has just saved.
    if request.form.get("counter", g.user.counter, int) == g.user.counter:
        replace_link(course_site().course, g.user, successor := successor_token())
        session.update(token=successor, made_link=True)
    return redirect(url_for(".show"), 303)
