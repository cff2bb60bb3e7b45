"""The student's end of the API, for `submit --link`. The standard library does the talking."""

import http.client
import json
import re
import secrets
import time
from collections.abc import Callable, Mapping
from typing import Any
from urllib.error import HTTPError
from urllib.parse import quote
from urllib.request import HTTPRedirectHandler, Request, build_opener

from exercises.refusal import Refusal
from exercises.text import Language, Text
from grader.translation import translator
from grader.web.addresses import ENTRANCE, site_address, trimmed
from grader.web.limits import UPLOAD_BYTES, too_large

_ = translator("web")

SEND_PATIENCE, WAIT_PATIENCE = 10, 120
"""Seconds for which a server may be away: before it has the attempt, and while it marks it."""

Reply = dict[str, Any]


def awaited() -> Text:
    """What to say between an attempt's receipt and its marks."""
    return _("Your attempt is stored. Waiting for its marks…")


class _Away(Exception):
    """The server did not answer, and may yet."""


class _NoRedirects(HTTPRedirectHandler):
    """urllib would carry the token along to wherever it was sent."""

    def redirect_request(self, *_args: object, **_options: object) -> None:
        return None


class Client:
    """A course's site, as the holder of a link sees it."""

    def __init__(self, link: str, lang: Language | None) -> None:
        address, _entrance, token = trimmed(link).rpartition(ENTRANCE)
        fault = Refusal(_("That is not a personal link. Copy the whole link that you were sent."))
        if not (match := re.fullmatch(r"([0-9a-z-]+)/?([?#].*)?", token)):
            raise fault
        try:
            self._address = site_address(address)
        except Refusal:
            raise fault from None
        self._token, self._lang = match[1], lang
        self._opener = build_opener(_NoRedirects)

    def submit(
        self, set_name: str, files: Mapping[str, bytes], stored: Callable[[Reply], None]
    ) -> Reply:
        """Send an attempt, call `stored` once it is safe, and give the reply that has its marks."""
        body, kind = multipart(files)
        if len(body) > UPLOAD_BYTES:
            raise Refusal(too_large())
        path = f"/api/sets/{quote(set_name, safe='', errors='replace')}/attempts"
        try:
            # Sending twice is safe: an answer that repeats the latest one spends nothing.
            reply = self._insist(SEND_PATIENCE, path, body, kind)
        except _Away as away:
            text = _(
                "{address} did not take the attempt ({why}). Send it again: the same answers never "
                "spend two attempts.",
                address=self._address,
                why=away,
            )
            raise Refusal(text) from away
        stored(reply)
        pause = 0.1
        while reply["waiting"]:
            time.sleep(pause := min(pause * 1.5, 5))
            try:
                reply = self._insist(WAIT_PATIENCE, reply["poll"])
            except _Away as away:
                text = _(
                    "Your attempt is stored, but the server is away. "
                    "See its marks later, on the site."
                )
                raise Refusal(text) from away
        return reply

    def _insist(self, seconds: int, path: str, body: bytes | None = None, kind: str = "") -> Reply:
        deadline = None
        while True:
            try:
                return self._ask(path, body, kind)
            except _Away:
                deadline = deadline or time.monotonic() + seconds
                if time.monotonic() >= deadline:
                    raise
                time.sleep(1)

    def _ask(self, path: str, body: bytes | None, kind: str) -> Reply:
        query = f"{'&' if '?' in path else '?'}lang={self._lang}" if self._lang else ""
        request = Request(f"{self._address}/{path.lstrip('/')}{query}", body)
        request.add_header("Authorization", f"Bearer {self._token}")
        if kind:
            request.add_header("Content-Type", kind)
        try:
            try:
                response = self._opener.open(request, timeout=60)
            except HTTPError as error:
                response = error
            with response:
                status, reply = response.status, _parse(response.read())
        except (OSError, http.client.HTTPException) as error:
            raise _Away(getattr(error, "reason", error)) from error
        if status in (502, 503, 504) or (status == 429 and body is None):
            raise _Away(reply.get("error", f"HTTP {status}"))
        if "error" in reply:
            raise Refusal(Text.same(str(reply["error"])))
        if status == 413:  # from a proxy
            raise Refusal(too_large())
        if not {"waiting", "poll", "result"} <= reply.keys():
            raise Refusal(
                _(
                    "{address} did not answer as a course's site does (HTTP {status}). "
                    "Check the link with your instructor.",
                    address=self._address,
                    status=status,
                )
            )
        return reply


def _parse(data: bytes) -> Reply:
    try:
        reply = json.loads(data)
    except ValueError:
        return {}
    return reply if isinstance(reply, dict) else {}


def multipart(files: Mapping[str, bytes]) -> tuple[bytes, str]:
    """Files as the body of a request, and its content type."""
    boundary, body = secrets.token_hex(16), b""
    for name, data in files.items():
        encoded = quote(name, safe="", errors="replace")
        head = f"Content-Disposition: form-data; name=\"file\"; filename*=UTF-8''{encoded}"
        body += f"--{boundary}\r\n{head}\r\n\r\n".encode() + data + b"\r\n"
    return body + f"--{boundary}--\r\n".encode(), f"multipart/form-data; boundary={boundary}"
