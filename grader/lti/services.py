"""A platform's services: its list of members (Names and Roles), and its gradebook."""

import json
import re
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal
from urllib.parse import urljoin, urlsplit

from pydantic import BaseModel, ConfigDict, Field

from grader.lti.launch import CLAIM, Id
from grader.lti.people import Person, read_person
from grader.lti.platform import Platform, origin, with_query
from grader.lti.signatures import ToolKey
from grader.lti.transport import PlatformError, Reply, call

MEMBERS = "https://purl.imsglobal.org/spec/lti-nrps/scope/contextmembership.readonly"
COLUMNS = "https://purl.imsglobal.org/spec/lti-ags/scope/lineitem"
SCORES = "https://purl.imsglobal.org/spec/lti-ags/scope/score"

MAX_PAGES = 1000
SHORT_PAUSE = 5
"""A 429 that asks for no more seconds than this is waited out on the spot."""

_NEXT = re.compile(r"""<([^<>]*)>[^,<]*;\s*rel=["']?next\b""", re.IGNORECASE)


@dataclass(frozen=True)
class Score:
    """What a cell of the gradebook should hold. Only a `FullyGraded` one has points."""

    progress: Literal["FullyGraded", "PendingManual", "NotReady"]
    points: float | None = None
    max_points: float | None = None


class _Read(BaseModel):
    model_config = ConfigDict(extra="allow", coerce_numbers_to_str=True)


class _Token(_Read):
    access_token: str = Field(pattern=r"^[!-~]+$")
    expires_in: float = 3600


class _Member(_Read):
    user_id: Id
    roles: list[str] = Field(default_factory=list)
    status: str | None = None
    lis_person_sourcedid: str | None = None
    message: list[dict[str, Any]] | None = None

    def person(self) -> Person:
        customs = (each.get(f"{CLAIM}custom") for each in self.message or ())
        custom = next((each for each in customs if isinstance(each, dict)), {})
        details = self.model_extra or {}
        return read_person(self.user_id, self.roles, details, self.lis_person_sourcedid, custom)


class _Members(_Read):
    members: list[_Member]


class LineItem(_Read):
    id: str
    resource: str | None = Field(None, alias="resourceId")
    tag: str | None = None


class Services:
    """Keeps one platform's access tokens. Any method may raise a `PlatformError`."""

    def __init__(self, platform: Platform, key: ToolKey) -> None:
        self._platform, self._key = platform, key
        self._tokens: dict[str, tuple[float, str]] = {}

    def members(self, url: str, link_id: str | None = None) -> list[Person]:
        """The active members. With `link_id`, those of one activity, with its custom parameters."""
        kind = "application/vnd.ims.lti-nrps.v2.membershipcontainer+json"
        pages = self._pages(with_query(url, rlid=link_id) if link_id else url, MEMBERS, kind)
        found = (member for page in pages for member in page.read(_Members).members)
        return [member.person() for member in found if member.status in ("Active", None)]

    def columns(self, url: str) -> list[LineItem]:
        pages = self._pages(url, COLUMNS, "application/vnd.ims.lis.v2.lineitemcontainer+json")
        found = [item for page in pages for item in page.read(list[LineItem])]
        for item in found:
            _check_same_site(item.id, url)
        return found

    def add_column(self, url: str, column: Mapping[str, object]) -> LineItem:
        kind = "application/vnd.ims.lis.v2.lineitem+json"
        headers = {"Accept": kind, "Content-Type": kind}
        item = self._call("POST", url, COLUMNS, headers, body=json.dumps(column)).read(LineItem)
        _check_same_site(item.id, url)
        return item

    def send(self, column_url: str, subject: str, score: Score, as_of: datetime) -> None:
        """Set one cell. A platform refuses a score whose time is not after that of its own."""
        activity = {"FullyGraded": "Completed", "PendingManual": "Submitted"}
        body: dict[str, object] = {
            "userId": subject,
            "timestamp": as_of.isoformat(timespec="milliseconds"),
            "activityProgress": activity.get(score.progress, "Initialized"),
            "gradingProgress": score.progress,
        }
        if score.points is not None:
            body |= {"scoreGiven": score.points, "scoreMaximum": score.max_points}
        parts = urlsplit(column_url)
        url = parts._replace(path=f"{parts.path.rstrip('/')}/scores").geturl()
        headers = {"Content-Type": "application/vnd.ims.lis.v1.score+json"}
        self._call("POST", url, SCORES, headers, body=json.dumps(body))

    def _pages(self, url: str, scope: str, kind: str) -> Iterator[Reply]:
        seen: set[str] = set()
        while url not in seen and len(seen) < MAX_PAGES:
            seen.add(url)
            yield (reply := self._call("GET", url, scope, {"Accept": kind}))
            if not (link := _NEXT.search(reply.headers.get("Link", ""))):
                return
            url = link[1] if "//" in link[1] else urljoin(url, link[1])
            _check_same_site(url, reply.url)
        raise PlatformError(f"{origin(url)}: its pages never end")

    def _call(
        self, method: str, url: str, scope: str, headers: Mapping[str, str], **body: Any
    ) -> Reply:
        def attempt() -> Reply:
            bearer = {"Authorization": f"Bearer {self._token(scope)}"}
            return call(method, url, {**headers, **bearer}, **body)

        try:
            return attempt()
        except PlatformError as error:
            if error.status == 401:  # the token was withdrawn before its time
                self._tokens.pop(scope, None)
            elif error.status == 429 and error.retry_after <= SHORT_PAUSE:
                time.sleep(error.retry_after or 1)
            else:
                raise
        return attempt()

    def _token(self, scope: str) -> str:
        """One for each scope, since a platform may grant the gradebook and not the members."""
        until, token = self._tokens.get(scope, (0, ""))
        if token and time.monotonic() < until:
            return token
        client, url = self._platform.client_id, self._platform.token_url
        fields = {
            "grant_type": "client_credentials",
            "client_assertion_type": "urn:ietf:params:oauth:client-assertion-type:jwt-bearer",
            "client_assertion": self._key.sign({"iss": client, "sub": client, "aud": url}, 300),
            "scope": scope,
        }
        try:
            granted = call("POST", url, fields=fields, encode_multipart=False).read(_Token)
        except PlatformError as error:  # whatever its status, no other request can succeed
            status = error.status if error.status == 429 else None
            raise PlatformError(str(error), status, error.retry_after) from error
        self._tokens[scope] = time.monotonic() + granted.expires_in - 60, granted.access_token
        return granted.access_token


def _check_same_site(address: str, source: str) -> None:
    """A reply may not send us, and our token, to another site."""
    if origin(address) != origin(source):
        raise PlatformError(f"{origin(source)} named an address on another site")
