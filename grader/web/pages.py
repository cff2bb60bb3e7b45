"""Renders a page of the site in the reader's language."""

from functools import cache, partial
from pathlib import Path

from flask import g, get_flashed_messages, request, session, url_for
from flask_wtf.csrf import generate_csrf
from jinja2 import Environment

from exercises.text import LANGUAGES, Language
from grader.render.environment import environment
from grader.render.problems import block
from grader.web.limits import UPLOAD_BYTES, too_large
from grader.web.site import CourseSite, site

TEMPLATES = Path(__file__).parent / "templates"


def language() -> Language:
    """The language in the URL's `lang`, else the one saved in the session, else the site's."""
    chosen = (request.args.get("lang"), session.get("lang"))
    return next((lang for each in chosen for lang in LANGUAGES if lang == each), site().language)


def render(name: str, *, lang: Language | None = None, **values: object) -> str:
    """Render a file of `templates/`. Passing `lang` fixes the language and hides the switch."""
    here, page_lang = site(), lang or language()
    course = here.course if isinstance(here, CourseSite) else None
    library = course.library if course and request.blueprint != "study" else here.practice
    can_get = request.url_rule is None or "GET" in (request.url_rule.methods or ())
    user = g.get("user")
    shared = {
        "course": course,
        "holder": user,
        # Prefixes this user's drafts in localStorage, which other students and courses may share.
        "owner": f"{course.seed('drafts', user.key):x}" if course and user else "learner",
        "site_name": (course and course.settings.title) or "treegrade",
        "library": library,
        "no_sandbox": here.pool.no_sandbox,
        "section": request.endpoint or "",
        "switch_from": None if lang else "" if can_get else f"{request.script_root}/",
        "text_of": partial(block, library=library, lang=page_lang),
    }
    return _environment(page_lang).get_template(name).render(shared | values)


@cache
def _environment(lang: Language) -> Environment:
    env = environment(lang, templates=TEMPLATES)
    env.globals |= {
        "UPLOAD_BYTES": UPLOAD_BYTES,
        "csrf_token": generate_csrf,
        "flashes": get_flashed_messages,
        "too_large": too_large,
        "url_for": url_for,
    }
    return env
