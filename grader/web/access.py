"""Sign-in and permissions. Opening a personal link starts a session, kept in a cookie."""

from flask import Blueprint, g, redirect, request, session, url_for
from werkzeug import Response

from grader.course.people.login_links import User, admit, find_user
from grader.course.people.roster import EnrolledStudent
from grader.translation import translator
from grader.web.addresses import ENTRANCE, trimmed
from grader.web.errors import Denied, is_autosave
from grader.web.pages import render
from grader.web.site import course_site

_ = translator("site")

views = Blueprint("access", __name__)

PUBLIC = {"static", "stylesheet", "access.enter", "access.home", "access.leave"}
STUDENTS = {"sets", "study", "fields", "api"}
"""The blueprints for students. A view in neither PUBLIC nor STUDENTS is for the instructor only."""


def guard() -> None:
    """Before every request: identify the user, check their access and rate-limit students."""
    if request.endpoint in ("static", "stylesheet"):
        return
    g.user = user = _bearer() if request.blueprint == "api" else _signed_in()
    if request.endpoint is None or request.endpoint in PUBLIC:
        return
    if user is None:
        raise _unknown_link() if request.blueprint == "api" else _not_signed_in()
    if request.blueprint not in STUDENTS:
        if user.student:
            raise Denied(403, _("This page is for the instructor."))
    elif user.student:
        _limit_rate(user.student)
    else:
        raise Denied(403, _("This page is for students. Open a student's link to see it."))


def student() -> EnrolledStudent:
    """The signed-in student. For student views only, where `guard` ensures that there is one."""
    found: EnrolledStudent = g.user.student
    return found


def _bearer() -> User | None:
    credentials = request.authorization
    return admit(course_site().course, credentials.token or "") if credentials else None


def _signed_in() -> User | None:
    if "holder" not in session:
        return None
    key, counter = session["holder"]
    user = find_user(course_site().course, key)
    return user if user and user.counter == counter else None


def _limit_rate(who: EnrolledStudent) -> None:
    sends = request.method == "POST" and not is_autosave()
    rate = course_site().sending if sends else course_site().reading
    if seconds := rate.delay(who.pk):
        text = _(
            "That was too fast: the limit is {limit} a minute. Wait {seconds} s and try again. "
            "No attempt was spent.",
            limit=rate.limit,
            seconds=seconds,
        )
        raise Denied(429, text, retry_after=seconds)


def _not_signed_in() -> Denied:
    if request.method == "POST":
        return Denied(
            401, _("You were signed out, so nothing was sent. Open your link and send it again.")
        )
    return Denied(401, _("To come in, open the personal link that your instructor sent you."))


def _unknown_link() -> Denied:
    return Denied(
        401,
        _("This link does not work. Check that it is whole, or ask your instructor for a new one."),
    )


@views.get(f"{ENTRANCE}<path:token>")
def enter(token: str) -> Response:
    """Sign in, then redirect so that the secret link does not stay in the address bar."""
    user = admit(course_site().course, trimmed(token))
    if user is None:
        raise _unknown_link()
    if user != g.user:  # a new session would void the CSRF token of a form in another tab
        session.clear()
        session["holder"] = user.key, user.counter
    return redirect(url_for("access.home", lang=request.args.get("lang")), 303)


@views.get("/")
def home() -> Response | str:
    if g.user is None:
        return render("welcome.html", text=_not_signed_in().text)
    return redirect(url_for("sets.index" if g.user.student else "instructor.index"), 303)


@views.post("/leave")
def leave() -> Response:
    session.pop("holder", None)
    return redirect(url_for("access.home"), 303)
