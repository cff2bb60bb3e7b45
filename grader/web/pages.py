"""Renders a page of the site in the reader's language."""

from datetime import timedelta
from functools import cache, partial
from pathlib import Path
from urllib.parse import quote, urlencode

from flask import current_app, g, get_flashed_messages, request, session, url_for
from flask_wtf.csrf import generate_csrf
from jinja2 import Environment
from werkzeug import Response

from exercises.text import LANGUAGES, Language
from grader.course.grades.withholding import when_marks_come
from grader.render.environment import environment
from grader.render.images import with_images
from grader.render.problems import block
from grader.translation import in_both
from grader.web import scanned_pictures
from grader.web.cookies import like_the_session
from grader.web.images import image_address
from grader.web.lessons.catalogue import LESSONS, link_sections
from grader.web.limits import UPLOAD_BYTES, too_large
from grader.web.site import CourseSite, site
from grader.web.staff_words import told

TEMPLATES = Path(__file__).parent / "templates"


def language() -> Language:
    """The language in the URL's `lang`, else the one that this browser chose, else the site's."""
    chosen = (request.args.get("lang"), request.cookies.get(_language_cookie()))
    return next((lang for each in chosen for lang in LANGUAGES if lang == each), site().language)


def keep_language(response: Response) -> Response:
    """Remember a page's `?lang=` in a cookie of its own, which outlasts any session.

    A script's request chooses nothing, since it may come from a tab left open before the switch.
    """
    if request.args.get("lang") in LANGUAGES and not response.is_json:
        response.set_cookie(
            _language_cookie(), language(), max_age=timedelta(days=365), **like_the_session()
        )
    return response


def can_get() -> bool:
    """Whether this request's address is also a page, and not only the target of a form."""
    rule = request.url_rule
    return "GET" in (rule.methods or ()) if rule else request.method == "GET"


def this_page() -> str:
    """This request's path and query, without `lang`, which would undo a later switch."""
    return quote(request.script_root + request.path) + _query()


def _query(**changes: str) -> str:
    """This request's query string, without its `lang` unless `changes` gives one."""
    kept = [(name, value) for name, value in request.args.items(multi=True) if name != "lang"]
    text = urlencode([*kept, *changes.items()], safe=",/")
    return f"?{text}" if text else ""


def render(name: str, *, lang: Language | None = None, **values: object) -> str:
    """Render a file of `templates/`. Passing `lang` fixes the language and hides the switch."""
    here, page_lang = site(), lang or language()
    course = here.course if isinstance(here, CourseSite) else None
    library = course.library if course and request.blueprint != "study" else here.practice
    user = g.get("user")
    shared = {
        "course": course,
        "holder": user,
        "from_lms": session.get("from_lms"),
        # Prefixes this user's drafts in localStorage, which other students and courses may share.
        "owner": f"{course.seed('drafts', user.key):x}" if course and user else "learner",
        "site_name": (course and course.settings.title) or "treegrade",
        "library": library,
        "no_sandbox": here.pool.no_sandbox,
        "section": request.endpoint or "",
        "switch_to": None if lang else _switch_to,
        "text_of": partial(block, library=library, lang=page_lang),
    }
    html = site_environment(page_lang).get_template(name).render(shared | values)
    return with_images(html, library.folder, image_address)


def _switch_to(lang: Language) -> str:
    """The address of this page in another language or, if it has none, of the first page."""
    return _query(lang=lang) if can_get() else f"{request.script_root}/?lang={lang}"


def _language_cookie() -> str:
    return f"{current_app.config['SESSION_COOKIE_NAME']}-lang"


@cache
def site_environment(lang: Language) -> Environment:
    env = environment(lang, templates=TEMPLATES)
    env.filters["cited"] = partial(link_sections, lang=lang)
    env.filters |= {"in_both": in_both, "told": partial(told, lang=lang)}
    env.globals |= {
        "LESSONS": LESSONS,
        "UPLOAD_BYTES": UPLOAD_BYTES,
        "csrf_token": generate_csrf,
        "flashes": get_flashed_messages,
        "scans": scanned_pictures,
        "too_large": too_large,
        "url_for": url_for,
        "when_marks_come": when_marks_come,
    }
    return env
