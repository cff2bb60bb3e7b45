"""The attributes of the site's cookies, which differ inside another site's frame.

A browser sends no `SameSite=Lax` cookie there. A partitioned one is sent, and exists only under
that other site, so no third site can use it.
"""

from typing import Any

from flask import Flask, current_app, request, session
from flask.sessions import SecureCookieSessionInterface


class FrameAwareSessions(SecureCookieSessionInterface):
    def get_cookie_samesite(self, app: Flask) -> str | None:
        return "None" if self.get_cookie_partitioned(app) else super().get_cookie_samesite(app)

    def get_cookie_secure(self, app: Flask) -> bool:
        return self.get_cookie_partitioned(app) or super().get_cookie_secure(app)

    def get_cookie_partitioned(self, app: Flask) -> bool:
        return bool(session.get("framed"))


def is_in_foreign_frame() -> bool:
    """Whether the browser says that another site is loading this page into a frame."""
    is_framed = request.headers.get("Sec-Fetch-Dest") in ("iframe", "frame")
    return is_framed and request.headers.get("Sec-Fetch-Site") == "cross-site"


def like_the_session() -> dict[str, Any]:
    """The attributes for a cookie that must go wherever the session's goes."""
    sessions = current_app.session_interface
    return {
        "path": sessions.get_cookie_path(current_app),
        "secure": sessions.get_cookie_secure(current_app),
        "samesite": sessions.get_cookie_samesite(current_app),
        "partitioned": sessions.get_cookie_partitioned(current_app),
        "httponly": True,
    }
