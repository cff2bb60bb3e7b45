"""HTTP requests to a platform."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

import urllib3
from pydantic import TypeAdapter, ValidationError

from grader.lti.platform import origin

T = TypeVar("T")

TIMEOUT = urllib3.Timeout(connect=5, read=20)
REPLY_BYTES = 20_000_000
LONGEST_PAUSE = 3600

_POOL = urllib3.PoolManager(maxsize=4)


class PlatformError(Exception):
    """A request failed. `status` is None if no usable reply came."""

    def __init__(self, message: str, status: int | None = None, retry_after: float = 0) -> None:
        super().__init__(message)
        self.status, self.retry_after = status, retry_after

    @property
    def is_outage(self) -> bool:
        """Whether any other request would probably fail too."""
        return self.status is None or self.status in (401, 408, 429) or self.status >= 500


@dataclass(frozen=True)
class Reply:
    url: str
    headers: Mapping[str, str]
    body: bytes

    def read(self, shape: type[T]) -> T:
        """The body as JSON of this shape. Moodle's Content-Type is not always JSON's."""
        try:
            return TypeAdapter(shape).validate_json(self.body)
        except ValidationError as error:
            fault = error.errors()[0]
            place = ".".join(map(str, fault["loc"])) or "reply"
            raise PlatformError(f"{_short(self.url)}: {place}: {fault['msg']}") from error


def call(method: str, url: str, headers: Mapping[str, str] | None = None, **body: Any) -> Reply:
    """Send one request. A redirect is an error, since it could carry a token to another site."""
    try:
        response = _POOL.request(
            method,
            url,
            headers={"Accept": "application/json", "User-Agent": "treegrade", **(headers or {})},
            timeout=TIMEOUT,
            # One more try, for a kept connection that the platform has closed meanwhile.
            retries=urllib3.Retry(1, redirect=False, respect_retry_after_header=False),
            redirect=False,
            preload_content=False,
            **body,
        )
        with response:
            data = response.read(REPLY_BYTES + 1)
        response.release_conn()
    except urllib3.exceptions.HTTPError as error:
        reason = getattr(error, "reason", None) or error
        raise PlatformError(f"{origin(url)}: {reason.__cause__ or reason}") from error
    if len(data) > REPLY_BYTES:
        raise PlatformError(f"{_short(url)}: the reply is over {REPLY_BYTES:,} bytes")
    if not 200 <= response.status < 300:
        pause = _pause(response.headers.get("Retry-After", "0"))
        raise PlatformError(f"{_short(url)}: HTTP {response.status}", response.status, pause)
    return Reply(url, response.headers, data)


def _pause(retry_after: str) -> float:
    try:
        return min(urllib3.Retry().parse_retry_after(retry_after), LONGEST_PAUSE)
    except (urllib3.exceptions.InvalidHeader, ValueError, OverflowError):
        return 0


def _short(url: str) -> str:
    """Without the query, which may hold a token."""
    return url.partition("?")[0][:200]
