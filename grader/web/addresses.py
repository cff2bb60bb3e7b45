"""Builds and cleans up personal sign-in links, for both the server and the client."""

import re
from urllib.parse import urlsplit

from exercises.refusal import Refusal

ENTRANCE = "/enter/"


def site_address(url: str) -> str:
    """Validate a site's address as typed, and drop any trailing slash."""
    address = url.strip().rstrip("/")
    if not re.fullmatch(r"(?ai)https?://([\w.-]+|\[[\da-f:]+\])(:\d{1,5})?(/[\w.~-]+)*", address):
        raise Refusal(
            f"“{url}” is not a site's address. Write it as https://trees.example.edu, "
            "with a port or a path if it has one."
        )
    return urlsplit(address).geturl()


def link(address: str, token: str) -> str:
    return f"{address}{ENTRANCE}{token}"


def trimmed(pasted: str) -> str:
    """Strip the spaces and punctuation that cling to a link or token copied from a message."""
    return pasted.strip().strip("<>()\"'.,;/")


def without_tokens(text: str) -> str:
    """Mask the sign-in tokens in a line, so that it is safe to log."""
    return re.sub(r"[0-9]+-[0-9a-f]{32}", "[link]", text)
