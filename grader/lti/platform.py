"""A registration with an LMS, and the addresses that it may name."""

import re
from dataclasses import dataclass
from urllib.parse import parse_qsl, urlencode, urlsplit

from exercises.refusal import Refusal
from grader.translation import translator

_ = translator("lti")

# Strict about the host, which goes into a Content-Security-Policy header.
_ADDRESS = re.compile(r"(?ai)(https?)://([a-z\d_.-]+|\[::1\])(:\d{1,5})?([/?][!-~]{0,2000})?")
_LOOPBACK = re.compile(r"(?ai)localhost|127(\.\d{1,3}){3}|\[::1\]")


@dataclass(frozen=True)
class Platform:
    """Hosted sites may share an issuer, so it takes the client id too to tell two apart."""

    issuer: str
    client_id: str
    deployment: str
    auth_url: str
    token_url: str
    keys_url: str

    def check(self) -> None:
        for address in self.issuer, self.auth_url, self.token_url, self.keys_url:
            check_address(address, self.issuer)
        for value in self.client_id, self.deployment:
            if not (0 < len(value) <= 255 and value.isprintable()):
                raise Refusal(_("A client id and a deployment id have 1 to 255 characters each."))


def is_safe(address: str, issuer: str) -> bool:
    """Whether a platform may name this address: HTTPS, or loopback if it is on loopback itself."""
    match, own = _ADDRESS.fullmatch(address), _ADDRESS.fullmatch(issuer)
    if not (match and own):
        return False
    if _LOOPBACK.fullmatch(match[2]):
        return bool(_LOOPBACK.fullmatch(own[2]))
    return match[1].lower() == "https"


def check_address(address: str, issuer: str) -> None:
    if not is_safe(address, issuer):
        raise Refusal(
            _(
                "“{address}” cannot be an address of this LMS. It must begin with https://, and "
                "only an LMS on this machine may use plain HTTP or a loopback address.",
                address=address[:200],
            )
        )


def origin(address: str) -> str:
    """An address's scheme, host and port, or "" if it is not a web address."""
    match = _ADDRESS.fullmatch(address)
    if not match:
        return ""
    scheme = match[1].lower()
    port = "" if match[3] in (None, {"http": ":80", "https": ":443"}[scheme]) else match[3]
    return f"{scheme}://{match[2].lower()}{port}"


def with_query(address: str, **values: str) -> str:
    parts = urlsplit(address)
    return parts._replace(query=urlencode([*parse_qsl(parts.query), *values.items()])).geturl()
