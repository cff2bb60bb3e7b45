"""Ties the steps of a launch to one platform and one browser, storing nothing until it is signed.

The `state` that travels through the LMS is signed by us. Its nonce and its cookie are derived
from it and the course's secret.
"""

import hmac
import secrets
from dataclasses import asdict, dataclass, field
from typing import Any, Self

from flask import current_app, request
from itsdangerous import BadData, URLSafeTimedSerializer
from werkzeug import Response

from exercises.refusal import Refusal
from grader.course.lti.launches import LAUNCH_SECONDS
from grader.translation import translator
from grader.web.cookies import is_in_foreign_frame
from grader.web.site import course_site

_ = translator("lti")


@dataclass(frozen=True)
class State:
    platform: int
    id: str = field(default_factory=lambda: secrets.token_hex(12))
    admitted: list[int] | None = None
    """The key and the link counter of the user, once the platform has vouched for them."""
    path: str = ""
    """The page to end on."""

    def signed(self) -> str:
        return _signer().dumps(asdict(self))

    @classmethod
    def read(cls, signed: str) -> Self:
        try:
            return cls(**_signer().loads(signed, max_age=LAUNCH_SECONDS))
        except BadData as error:
            raise wrong_state() from error

    @property
    def nonce(self) -> str:
        return self._derived("nonce")

    @property
    def is_this_browsers(self) -> bool:
        given = request.cookies.get(self._cookie, "")
        return hmac.compare_digest(given.encode(), self._derived("cookie").encode())

    def remember(self, response: Response) -> Response:
        response.set_cookie(self._cookie, self._derived("cookie"), LAUNCH_SECONDS, **_attributes())
        return response

    def forget(self, response: Response) -> Response:
        response.delete_cookie(self._cookie, **_attributes())
        return response

    @property
    def _cookie(self) -> str:
        """One for each launch, since several may be under way in one browser."""
        return f"{current_app.config['SESSION_COOKIE_NAME']}-lti-{self.id}"

    def _derived(self, purpose: str) -> str:
        return f"{course_site().course.seed('lti', purpose, self.id):032x}"


def wrong_state() -> Refusal:
    return Refusal(_("This sign-in did not start in this browser, or it took too long."))


def _signer() -> URLSafeTimedSerializer:
    return URLSafeTimedSerializer(current_app.config["SECRET_KEY"], salt="lti")


def _attributes() -> dict[str, Any]:
    """The cookie must come back with the LMS's POST, which takes `SameSite=None`, and so `Secure`.

    A browser sends Sec-Fetch-Site just where it takes a `Secure` cookie, loopback included.
    """
    secure = current_app.config["SESSION_COOKIE_SECURE"] or "Sec-Fetch-Site" in request.headers
    return {
        "path": f"{request.script_root}/lti",
        "httponly": True,
        "secure": secure,
        "samesite": "None" if secure else None,
        "partitioned": is_in_foreign_frame(),
    }
