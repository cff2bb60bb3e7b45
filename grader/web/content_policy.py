"""The Content-Security-Policy of a page: nothing from elsewhere, and no frame but an LMS's."""

from contextlib import suppress

from flask import g
from werkzeug import Response

from exercises.refusal import Refusal
from grader.course.lti.platforms import framing_origins
from grader.web.site import CourseSite, site


def content_policy(response: Response) -> str:
    """A view may add one origin by setting `g.framed_by` or `g.posts_to`."""
    here, ancestors = site(), [g.get("framed_by", "")]
    if isinstance(here, CourseSite) and response.mimetype == "text/html":
        with suppress(Refusal):  # the page may be the one which says that the database is away
            ancestors += framing_origins(here.course)
    targets = " ".join(filter(None, ("'self'", g.get("posts_to"))))
    framers = " ".join(dict.fromkeys(filter(None, ancestors))) or "'none'"
    return (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        f"connect-src 'self'; form-action {targets}; base-uri 'none'; frame-ancestors {framers}"
    )
