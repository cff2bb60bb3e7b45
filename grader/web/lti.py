"""The addresses that an LMS uses. They need no session: a signature or an invitation admits."""

import logging
from dataclasses import replace

from flask import Blueprint, g, jsonify, make_response, redirect, request, session, url_for
from werkzeug import Response

from exercises.refusal import Refusal
from exercises.text import Text
from grader.course.lti.launches import admit_launch, set_named, spend_nonce
from grader.course.lti.platforms import (
    Registered,
    accept_invitation,
    check_invitation,
    platforms,
    tool_key,
)
from grader.course.people.login_links import User, load_user
from grader.course.problem_sets.loading import ProblemSet
from grader.lti.launch import Launch, activity, authentication_url, choice, language_of, read_launch
from grader.lti.platform import origin
from grader.lti.registration import Tool
from grader.lti.signatures import PlatformKeys
from grader.lti.transport import PlatformError
from grader.translation import translator
from grader.web.access import sign_in
from grader.web.cookies import is_in_foreign_frame
from grader.web.errors import for_student
from grader.web.lti_state import State, wrong_state
from grader.web.pages import language, render
from grader.web.site import course_site

_ = translator("lti")
_log = logging.getLogger(__name__)

views = Blueprint("lti", __name__, url_prefix="/lti")

_HINTS = "iss", "client_id", "login_hint", "lti_message_hint", "lti_deployment_id"
_platform_keys = PlatformKeys()


@views.get("/keys")
def keys() -> Response:
    return jsonify(keys=[tool_key(course_site().course).public()])


@views.route("/login", methods=["GET", "POST"])
def login() -> Response | str:
    """A launch's first step: mark this browser, and send it to the platform to be identified.

    In a frame, first see whether the mark stays. A platform answers for each launch only once,
    so afterwards it would be too late to offer a new window.
    """
    hints = {name: request.values[name] for name in _HINTS if name in request.values}
    platform = _platform_of(hints)
    if "probe" in request.args:
        state = State.read(request.args["probe"])
        if not state.is_this_browsers:
            return _page("new_window", address=url_for(".login", **hints))  # type: ignore[arg-type]
    else:
        state = State(platform.pk)
        if is_in_foreign_frame():
            again = url_for(".login", **hints, probe=state.signed())  # type: ignore[arg-type]
            return state.remember(redirect(again))
    onward = authentication_url(platform, hints, tool().launch_url, state.signed(), state.nonce)
    return state.remember(redirect(onward))


@views.post("/launch")
def launch() -> Response:
    """The second step: the platform says who is there, and what they opened."""
    here, state = course_site(), State.read(request.form.get("state", ""))
    platform = next((each for each in platforms(here.course) if each.pk == state.platform), None)
    if platform is None or not state.is_this_browsers:
        raise wrong_state()
    if "id_token" not in request.form:
        raise Refusal(_("The LMS did not say who you are. Sign in to it again."))
    message = read_launch(_platform_keys.verify(request.form["id_token"], platform), platform)
    g.lti_language = message.language
    if message.nonce != state.nonce:
        raise Refusal(_("The LMS's message belongs to another sign-in."))
    spend_nonce(here.course, message.nonce)
    problem_set = set_named(message.set_id, here.set_cache.sets().loaded)
    user = admit_launch(here.course, platform, message, problem_set)
    if message.is_choosing:
        return state.forget(make_response(_choices(platform, message, user)))
    path = _landing(user, message, problem_set)
    admitted = replace(state, admitted=[user.key, user.counter], path=path)
    return redirect(url_for(".enter", state=admitted.signed()), 303)


@views.get("/enter")
def enter() -> Response:
    """The last step: sign in. A GET brings the session's cookie, which the LMS's POST did not."""
    course, state = course_site().course, State.read(request.args.get("state", ""))
    if not (state.admitted and state.is_this_browsers):
        raise wrong_state()
    spend_nonce(course, state.id)
    with course.reading() as connection:
        user = load_user(connection, state.admitted[0])
    if user is None or user.counter != state.admitted[1]:
        raise wrong_state()
    sign_in(user)
    session.update(framed=is_in_foreign_frame(), from_lms=True)
    return state.forget(redirect(state.path, 303))


@views.get("/register")
def register() -> Response:
    course, invitation = course_site().course, request.args.get("invitation", "")
    check_invitation(course, invitation)
    if not (address := request.args.get("openid_configuration")):
        raise Refusal(_("Give this address to the LMS's administrator, to add as a tool's URL."))
    g.framed_by = origin(address)  # the invited platform may show why it was not registered
    token = request.args.get("registration_token", "")
    platform = accept_invitation(course, invitation, address, token, tool())
    response = make_response(_page("registered", platform=platform))
    response.headers["Cross-Origin-Opener-Policy"] = "unsafe-none"  # it must tell its opener
    return response


@views.errorhandler(Refusal)
def _refused(refusal: Refusal) -> tuple[str, int]:
    text = for_student(refusal)
    _log.warning("LTI: refused at %s: %r", request.path, text.en)
    return _page("refused", text=text), 403 if request.endpoint != "lti.login" else 400


@views.errorhandler(PlatformError)
def _unreachable(error: PlatformError) -> tuple[str, int]:
    _log.error("LTI: %r", str(error))
    text = _("We could not get an answer from the LMS. Try again in a moment.")
    if request.endpoint == "lti.register":  # its administrator can act on the details
        text = _("The LMS did not complete the registration: {error}", error=Text.same(str(error)))
    return _page("refused", text=text), 502


def tool() -> Tool:
    here = course_site()
    base = f"{here.public_url or request.url_root.rstrip('/')}/lti"
    title = here.course.settings.title
    name = f"treegrade: {title}" if title else "treegrade"
    return Tool(name, f"{base}/login", f"{base}/launch", f"{base}/keys")


def _platform_of(hints: dict[str, str]) -> Registered:
    found = [
        each
        for each in platforms(course_site().course)
        if each.issuer == hints.get("iss") and hints.get("client_id") in (None, each.client_id)
    ]
    if found[1:]:
        found = [each for each in found if each.deployment == hints.get("lti_deployment_id")]
    if len(found) != 1:
        raise Refusal(_("This LMS is not registered here."))
    if not hints.get("login_hint"):
        raise Refusal(_("The LMS's message is incomplete, or cannot be read."))
    return found[0]


def _landing(user: User, message: Launch, problem_set: ProblemSet | None) -> str:
    """The activity's set or, if it has none, the list of sets."""
    if problem_set:
        view = "sets.overview" if user.student else "instructor.gradebook"
        return url_for(view, name=problem_set.id, lang=message.language)
    if message.set_id and not user.student:
        raise Refusal(
            _(
                "This activity opens the set “{name}”, which the course does not have or cannot "
                "read. Choose its content again.",
                name=message.set_id,
            )
        )
    return url_for("sets.index" if user.student else "instructor.index", lang=message.language)


def _choices(platform: Registered, message: Launch, user: User) -> str:
    """Deep linking. Each set's button posts its signed reply straight to the platform."""
    if user.student:
        raise Refusal(_("Only a teacher can choose an activity's content."))
    key, launch_url = tool_key(course_site().course), tool().launch_url
    replies = [
        (each, choice(platform, key, message, chosen))
        for each in course_site().set_cache.sets().loaded.values()
        for chosen in [activity(launch_url, each.id, each.title, each.max_points)]
    ]
    g.posts_to = origin(message.return_url or "")
    return _page("choose", replies=replies, return_url=message.return_url)


def _page(name: str, **values: object) -> str:
    """In the launch's language or, until a launch has been read, the browser's."""
    lang = g.get("lti_language") or language_of(request.accept_languages.best) or language()
    return render(f"lti/{name}.html", lang=lang, holder=None, **values)
