"""The HTTP client of the site's API, for `submit --link`."""

import json
import re
import time
from collections.abc import Callable, Mapping
from typing import Any
from urllib.parse import quote, unquote, urlsplit
from urllib.request import getproxies, proxy_bypass

import urllib3

from exercises.refusal import Refusal
from exercises.text import Language, Text
from grader.translation import translator
from grader.web.addresses import ENTRANCE, site_address, trimmed
from grader.web.limits import UPLOAD_BYTES, too_large

_ = translator("web")

SEND_PATIENCE, WAIT_PATIENCE = 10, 120
"""Seconds to keep retrying an unavailable server: when sending, and when polling for marks."""

Reply = dict[str, Any]


def awaited() -> Text:
    """The message for an attempt that is stored but not yet marked."""
    return _("Your attempt is stored. Waiting for its marks…")


class _Unavailable(Exception):
    """The server is unreachable or busy, perhaps only for a moment."""


class Client:
    """Talks to a course's site as the student whose personal link is given."""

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
        self._pool = _connections(self._address)

    def submit(
        self, set_name: str, files: Mapping[str, bytes], stored: Callable[[Reply], None]
    ) -> Reply:
        """Send an attempt, call `stored` once the site has it, and wait for the marked reply."""
        fields = [("file", (name.encode(errors="replace").decode(), files[name])) for name in files]
        body, kind = urllib3.encode_multipart_formdata(fields)
        if len(body) > UPLOAD_BYTES:
            raise Refusal(too_large())
        path = f"/api/sets/{quote(set_name, safe='', errors='replace')}/attempts"
        try:
            # Retrying is safe: an answer that repeats the latest one spends no attempt.
            reply = self._ask(SEND_PATIENCE, path, body, kind)
        except _Unavailable as away:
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
                reply = self._ask(WAIT_PATIENCE, reply["poll"])
            except _Unavailable as away:
                text = _(
                    "Your attempt is stored, but the server is away. "
                    "See its marks later, on the site."
                )
                raise Refusal(text) from away
        return reply

    def _ask(self, seconds: int, path: str, body: bytes | None = None, kind: str = "") -> Reply:
        """Send a request, retrying once a second for about `seconds` if the server is down."""
        query = f"{'&' if '?' in path else '?'}lang={self._lang}" if self._lang else ""
        away = (502, 503, 504) if body else (429, 502, 503, 504)
        try:
            response = self._pool.request(
                "POST" if body else "GET",
                f"{self._address}/{path.lstrip('/')}{query}",
                body=body,
                headers={
                    "Authorization": f"Bearer {self._token}",
                    **({"Content-Type": kind} if kind else {}),
                },
                retries=_retries(seconds, away),
                redirect=False,  # a redirect could carry the token to another site
                timeout=60,
            )
        except urllib3.exceptions.MaxRetryError as error:
            raise _Unavailable(error.reason and (error.reason.__cause__ or error.reason)) from error
        status, reply = response.status, _parse(response.data)
        if status in away:
            raise _Unavailable(reply.get("error", f"HTTP {status}"))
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


def _retries(seconds: int, statuses: tuple[int, ...]) -> urllib3.Retry:
    """Retries that end by the clock, since a count of them could last hours on a slow server."""
    deadline = time.monotonic() + seconds

    class UntilDeadline(urllib3.Retry):
        def is_exhausted(self) -> bool:
            return time.monotonic() >= deadline

    return UntilDeadline(
        allowed_methods=None,
        status_forcelist=statuses,
        backoff_factor=1,
        backoff_max=1,
        raise_on_status=False,
        respect_retry_after_header=False,
    )


def _parse(data: bytes) -> Reply:
    try:
        reply = json.loads(data)
    except ValueError:
        return {}
    return reply if isinstance(reply, dict) else {}


def _connections(address: str) -> urllib3.PoolManager:
    """A pool that goes through the system's proxy, if one is set for this address."""
    site = urlsplit(address)
    if proxy_bypass(site.netloc) or not (proxy := getproxies().get(site.scheme)):
        return urllib3.PoolManager()
    url = urllib3.util.parse_url(proxy if "://" in proxy else f"http://{proxy}")
    login = urllib3.make_headers(proxy_basic_auth=url.auth and unquote(url.auth))
    return urllib3.ProxyManager(url.url, proxy_headers=login)
