"""Builds the Flask app: a course's site, or a local practice site for one learner."""

import mimetypes
import secrets
from urllib.parse import urlsplit

from flask import Flask, abort, redirect, request, send_from_directory, url_for
from flask_wtf import CSRFProtect
from werkzeug import Response
from werkzeug.routing import IntegerConverter

from exercises.library import Library, load_library
from exercises.text import Language
from grader.course.autograding.background import BackgroundMarker
from grader.course.course import Course
from grader.course.practice.store import Learner
from grader.course.problem_sets.cache import ProblemSetCache
from grader.render.environment import STYLESHEET
from grader.web import (
    access,
    api,
    final,
    forms,
    images,
    instructor,
    lti,
    own_link,
    sets,
    study,
    timed,
)
from grader.web.content_policy import content_policy
from grader.web.cookies import FrameAwareSessions
from grader.web.errors import explain_errors
from grader.web.lessons import routes as lessons
from grader.web.limits import READS_A_MINUTE, SENDS_A_MINUTE, UPLOAD_BYTES, Rate
from grader.web.pages import keep_language
from grader.web.request_queues import RequestQueues
from grader.web.site import CourseSite, PracticeSite, Site
from grader.web.staff_scope import keep_section

HEADERS = {
    "Cross-Origin-Opener-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


class Serial(IntegerConverter):
    """An integer in a URL, limited to ten digits so that parsing it is always cheap."""

    regex = "[0-9]{1,10}"


def course_app(
    course: Course, pool: BackgroundMarker, lang: Language, public_url: str = ""
) -> Flask:
    """A course's site. `public_url` is its address as students see it, if a proxy is in front."""
    rates = Rate(SENDS_A_MINUTE), Rate(READS_A_MINUTE)
    # Practice uses only the built-in library, so that it cannot reveal a course's own questions.
    app = _app(
        CourseSite(lang, pool, load_library(), course, ProblemSetCache(course), *rates, public_url)
    )
    public = urlsplit(public_url)
    app.config.update(
        SECRET_KEY=f"{course.seed('sessions'):032x}",
        # Browsers share cookies across a host's ports, so each course needs its own cookie name.
        SESSION_COOKIE_NAME=f"treegrade-{course.seed('cookie') % 16**8:08x}",
        SESSION_COOKIE_PATH=public.path or "/",
        SESSION_COOKIE_SECURE=public.scheme == "https",
    )
    app.before_request(access.guard)
    app.url_defaults(keep_section)
    app.session_interface = FrameAwareSessions()
    forms_guard = CSRFProtect(app)
    forms_guard.exempt(api.views)  # the API uses tokens, not cookies, so CSRF cannot occur
    forms_guard.exempt(lti.views)  # an LMS posts these, and a launch's `state` guards them
    for module in (access, lti, own_link, sets, timed, final, api):
        app.register_blueprint(module.views)
    for views in instructor.BLUEPRINTS:
        app.register_blueprint(views)
    return app


def practice_app(
    learner: Learner, pool: BackgroundMarker, library: Library, lang: Language
) -> Flask:
    """A site with only the quiz and practice, for the user of this machine, with no sign-in."""
    app = _app(PracticeSite(lang, pool, library, learner))
    app.config.update(SECRET_KEY=secrets.token_hex(), SESSION_COOKIE_NAME="treegrade-practice")
    app.before_request(_require_loopback)
    CSRFProtect(app)
    app.add_url_rule("/", "home", lambda: redirect(url_for("study.index"), 303))
    return app


def _app(site: Site) -> Flask:
    # Windows's registry often calls a script text/plain, and a browser would then not run it.
    for suffix, kind in {
        ".css": "text/css",
        ".js": "text/javascript",
        ".svg": "image/svg+xml",
    }.items():
        mimetypes.add_type(kind, suffix)
    app = Flask(__name__)
    app.wsgi_app = RequestQueues(app.wsgi_app)  # type: ignore[method-assign]
    app.extensions["treegrade"] = site
    app.config.update(
        MAX_CONTENT_LENGTH=UPLOAD_BYTES,
        MAX_FORM_MEMORY_SIZE=UPLOAD_BYTES,
        SEND_FILE_MAX_AGE_DEFAULT=600,
        SESSION_COOKIE_SAMESITE="Lax",
        WTF_CSRF_SSL_STRICT=False,  # the strict check needs the Referer header, which we turn off
        WTF_CSRF_TIME_LIMIT=None,  # a student may leave a form open for hours
    )
    app.json.sort_keys = False  # type: ignore[attr-defined]
    app.url_map.converters["serial"] = Serial
    app.add_url_rule("/<any('style.css', 'report.css'):name>", "stylesheet", _stylesheet)
    app.register_blueprint(study.views)
    app.register_blueprint(lessons.views)
    app.register_blueprint(forms.views)
    app.register_blueprint(images.views)
    app.after_request(_finish)
    app.after_request(keep_language)
    explain_errors(app)
    return app


def _stylesheet(name: str) -> Response:
    return send_from_directory(STYLESHEET.parent, name)


def _require_loopback() -> None:
    """Block DNS rebinding: another site could point its name at 127.0.0.1 to read these pages."""
    if request.host.partition(":")[0] not in ("127.0.0.1", "localhost"):
        abort(400)


def _finish(response: Response) -> Response:
    for name, value in HEADERS.items():
        response.headers.setdefault(name, value)
    response.headers.setdefault("Content-Security-Policy", content_policy(response))
    response.headers.setdefault("Cache-Control", "no-store")
    return response
