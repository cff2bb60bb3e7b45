"""Who is asking, and whether they may. A link is exchanged for a session cookie."""

from flask import Blueprint, g, redirect, request, session, url_for
from werkzeug import Response

from grader.course.people.login_links import User, admit, find_user
from grader.course.people.roster import EnrolledStudent
from grader.translation import translator
from grader.web.addresses import ENTRANCE, trimmed
from grader.web.errors import Denied
from grader.web.pages import render
from grader.web.site import course_site

_ = translator("web")

views = Blueprint("access", __name__)

PUBLIC = {"static", "stylesheet", "access.enter", "access.home", "access.leave"}
STUDENTS = {"sets", "study", "fields", "api"}
"""The blueprints that are for students. Whatever is listed in neither is the instructor's."""


def guard() -> None:
    """Runs before every view of a course."""
    if request.endpoint in ("static", "stylesheet"):
        return
    g.holder = holder = _bearer() if request.blueprint == "api" else _signed_in()
    if request.endpoint is None or request.endpoint in PUBLIC:
        return
    if holder is None:
        raise _unknown_link() if request.blueprint == "api" else _not_signed_in()
    if request.blueprint not in STUDENTS:
        if holder.student:
            raise Denied(403, _("This page is for the instructor."))
    elif holder.student:
        _pace(holder.student)
    else:
        raise Denied(403, _("This page is for students. Open a student's link to see it."))


def student() -> EnrolledStudent:
    """The student whom `guard` let into a student's view."""
    found: EnrolledStudent = g.holder.student
    return found


def _bearer() -> User | None:
    offered = request.authorization
    return admit(course_site().course, offered.token or "") if offered else None


def _signed_in() -> User | None:
    if "holder" not in session:
        return None
    key, counter = session["holder"]
    holder = find_user(course_site().course, key)
    return holder if holder and holder.counter == counter else None


def _pace(who: EnrolledStudent) -> None:
    rate = course_site().sending if request.method == "POST" else course_site().reading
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
    """Begin a session, and leave the link out of the address bar."""
    holder = admit(course_site().course, trimmed(token))
    if holder is None:
        raise _unknown_link()
    if holder != g.holder:  # opening one's link again must not spoil a form in another tab
        session.clear()
        session["holder"] = holder.key, holder.counter
    return redirect(url_for("access.home", lang=request.args.get("lang")), 303)


@views.get("/")
def home() -> Response | str:
    """Each visitor's first page."""
    if g.holder is None:
        return render("welcome.html", text=_not_signed_in().text)
    return redirect(url_for("sets.index" if g.holder.student else "instructor.index"), 303)


@views.post("/leave")
def leave() -> Response:
    """Sign out."""
    session.pop("holder", None)
    return redirect(url_for("access.home"), 303)
