"""Turns a failed request into an error page or JSON, in the user's language."""

import logging

from flask import Flask, g, jsonify, make_response, request
from flask_wtf.csrf import CSRFError
from werkzeug import Response
from werkzeug.exceptions import HTTPException

from exercises.refusal import Refusal
from exercises.text import Text
from grader.translation import translator
from grader.web.limits import UPLOAD_MB, too_large
from grader.web.pages import can_get, language, render, this_page
from grader.web.staff_words import worded

_ = translator("site")
_log = logging.getLogger(__name__)


class Denied(Exception):
    """Raised to reject a request with an HTTP status and a message for the user."""

    def __init__(self, status: int, text: Text, retry_after: int | None = None) -> None:
        self.status, self.text, self.retry_after = status, text, retry_after


def for_student(refusal: Refusal) -> Text:
    """The text of a refusal, if a student may see it.

    An untranslated refusal is meant for the instructor and may name files or answer keys, so it is
    logged and the student gets a general 503.
    """
    if refusal.text.en != refusal.text.pt:
        return refusal.text
    _log.error("%s", refusal)
    raise Denied(503, _trouble(), retry_after=5)


def is_autosave() -> bool:
    """Whether a page's script made this request to keep a draft, unasked by the student."""
    return (request.endpoint or "").endswith("draft")


def explain_errors(app: Flask) -> None:
    app.register_error_handler(Denied, _denied)
    app.register_error_handler(Refusal, _refused)
    app.register_error_handler(HTTPException, _failed)


def _denied(denied: Denied) -> Response:
    if request.path.startswith("/api/") or is_autosave():
        response = jsonify(error=denied.text.to(language()))
    else:
        can_retry = request.method == "POST" and can_get() and denied.status not in (401, 403, 404)
        back = this_page() if can_retry else None
        page = render("error.html", status=denied.status, text=denied.text, back=back)
        response = make_response(page)
    response.status_code = denied.status
    if denied.retry_after:
        response.headers["Retry-After"] = str(denied.retry_after)
    if denied.status == 401:
        response.headers["WWW-Authenticate"] = "Bearer"
    return response


def _refused(refusal: Refusal) -> Response:
    if g.get("user") and not g.user.student:
        return _denied(Denied(422, worded(refusal)))
    try:
        return _denied(Denied(422, for_student(refusal)))
    except Denied as denied:
        return _denied(denied)


def _failed(error: HTTPException) -> Response:
    status = error.code or 500
    if isinstance(error, CSRFError):
        text = _("That form is out of date, so nothing was sent. Go back, reload and try again.")
    elif status == 413 and request.path.startswith("/instructor"):
        text = _(
            "The site takes {size} MB at once. Use the commands for more, in a terminal.",
            size=UPLOAD_MB,
        )
    elif status == 413:
        text = too_large()
    elif status == 404:
        text = _("There is nothing here. If you expected a problem set, it may not be open yet.")
    elif status < 500:
        text = _("We could not understand that request.")
    else:
        text = _trouble()
    return _denied(Denied(status, text))


def _trouble() -> Text:
    return _(
        "Something went wrong on our side. Try again in a moment: sending the same answer twice "
        "spends only one attempt. If it goes on, tell your instructor."
    )
