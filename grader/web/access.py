"""Sign-in and permissions. Opening a personal link starts a session, named in a cookie."""

from collections.abc import Mapping

from flask import Blueprint, g, redirect, request, session, url_for
from werkzeug import Response

from grader.course.people.login_links import User, admit
from grader.course.people.roles import Permission, may
from grader.course.people.roster import EnrolledStudent
from grader.course.people.sessions import (
    end_session,
    inherited_token,
    new_token,
    session_user,
    start_session,
)
from grader.translation import translator
from grader.web.addresses import ENTRANCE, trimmed
from grader.web.errors import Denied, is_autosave
from grader.web.pages import can_get, render, this_page
from grader.web.site import course_site

_ = translator("site")

views = Blueprint("access", __name__)

PUBLIC = {"static", "stylesheet", "access.enter", "access.home", "access.leave"}
STUDENTS = {"sets", "timed", "study", "lessons", "fields", "api", "own_link", "final"}
"""The blueprints for students."""
STAFF: Mapping[str, Permission] = {
    "instructor.index": "view",
    "instructor.gradebook": "view",
    "instructor.report": "view",
    "instructor.appeal": "view",
    "instructor.sent_file": "view",
    "exports.page": "view",
    "final_book.page": "view",
    "teams.page": "view",
    "live.page": "view",
    "live.extra_time": "propose",
    "review.page": "mark",
    "review.save": "mark",
    "scans.check": "mark",
    "scans.confirm": "mark",
    "scans.sheet": "mark",
    "scans.correct": "mark",
    "downloads.page": "view",
    "downloads.feedback": "view",
    "tasks.page": "view",
    "tasks.file": "view",
    "extensions.page": "propose",
    "extensions.extend_one": "propose",
    "extensions.extend_several": "propose",
    "extensions.reply_to": "extend",
    "decisions.override_item": "override",
}
"""What each of the staff's views needs. A view that is named nowhere here is for instructors only.

One that assistants reach must get its students from `web/staff_scope.py`.
"""
DOWNLOADS = {"sets.download_notebook", "instructor.sent_file", "images.image", "images.scan"}
LONGEST_ADDRESS = 1_000
"""Of a page to come back to. A browser drops a cookie of more than 4 KB."""


def guard() -> None:
    """Before every request: identify the user, check their access and rate-limit students."""
    if request.endpoint in ("static", "stylesheet"):
        return
    g.user = user = _bearer() if request.blueprint == "api" else _signed_in()
    if request.endpoint is None or request.endpoint in PUBLIC or request.blueprint == "lti":
        return
    if user is None:
        if request.blueprint == "api":
            raise _unknown_link()
        _remember_page()
        raise _not_signed_in()
    if request.blueprint == "images":  # each address is signed for one reader
        return
    if not can_reach(request.endpoint):
        if request.blueprint in STUDENTS:
            raise Denied(403, _("This page is for students. Open a student's link to see it."))
        raise Denied(403, _("This page is for the instructor."))
    if user.student:
        _limit_rate(user.student)


def can_reach(endpoint: str) -> bool:
    """Whether the signed-in user's role may use a view."""
    if endpoint.startswith("lessons."):  # staff may read what their students are sent to
        return True
    is_for_students = endpoint.partition(".")[0] in STUDENTS
    return can("study" if is_for_students else STAFF.get(endpoint, "manage"))


def can(permission: Permission) -> bool:
    return may(course_site().course, g.user.role, permission)


def author() -> str:
    """The signed-in person's name, for the record of a decision."""
    name: str = g.user.name
    return name


def student() -> EnrolledStudent:
    """The signed-in student. For student views only, where `guard` ensures that there is one."""
    found: EnrolledStudent = g.user.student
    return found


def successor_token() -> str:
    """The token of the session that follows this one, if the posted form replaces the link.

    It takes both the cookie and the form's nonce, so a copy of the cookie cannot follow.
    """
    parts = session.get("token", ""), request.form.get("nonce") or new_token()
    return f"{course_site().course.seed('successor', *parts):032x}"


def _bearer() -> User | None:
    credentials = request.authorization
    return admit(course_site().course, credentials.token or "") if credentials else None


def _signed_in() -> User | None:
    course = course_site().course
    if holder := session.pop("holder", None):  # a cookie from version 0.1
        session.update(key=holder[0], token=inherited_token(*holder))
    user = session_user(course, session.get("token"))
    # The form may be sent again because its reply, with the new cookie, never arrived.
    is_resent = user is None and request.endpoint == "own_link.replace"
    if is_resent and (user := session_user(course, token := successor_token())):
        session.update(token=token, made_link=True)
    return user


def _remember_page() -> None:
    """Note the page that a signed-out browser asked for, so that signing in leads back to it."""
    by_script = request.blueprint == "fields" or request.endpoint == "timed.clock" or is_autosave()
    is_page = can_get() and not by_script and request.endpoint not in DOWNLOADS
    if is_page and len(address := this_page()) <= LONGEST_ADDRESS:
        session["back"] = address, request.blueprint in STUDENTS


def sign_in(user: User) -> None:
    """Give this browser a session as `user`, unless it has one."""
    if user != g.user:
        _sign_out()
        if session.get("key") != user.key:
            session.clear()
        session.update(key=user.key, token=new_token())
        start_session(course_site().course, user, session["token"])


def _sign_out() -> None:
    """End this browser's session, and forget all but whose forms may still be open in its tabs."""
    if g.user:
        end_session(course_site().course, g.user, session["token"])
    for name in session.keys() - {"key", "csrf_token", "framed", "from_lms"}:
        del session[name]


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
    if session.get("from_lms"):
        return Denied(401, _("You are signed out. Open the activity in the LMS again."))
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
    back, is_for_students = session.pop("back", (None, None))
    sign_in(user)
    session.pop("from_lms", None)
    if back and is_for_students == bool(user.student):
        return redirect(back, 303)
    return redirect(url_for("access.home"), 303)


@views.get("/")
def home() -> Response | str:
    if g.user is None:
        return render("welcome.html", text=_not_signed_in().text)
    return redirect(url_for("sets.index" if g.user.student else "instructor.index"), 303)


@views.post("/leave")
def leave() -> Response:
    _sign_out()
    return redirect(url_for("access.home"), 303)
