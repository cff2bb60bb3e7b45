"""The form of a personal link, for those who write one and those who read one."""

import re
from urllib.parse import urlsplit

from exercises.refusal import Refusal

ENTRANCE = "/enter/"


def site_address(url: str) -> str:
    """A site's address as an instructor typed it, checked and without its last slash."""
    address = url.strip().rstrip("/")
    if not re.fullmatch(r"(?ai)https?://([\w.-]+|\[[\da-f:]+\])(:\d{1,5})?(/[\w.~-]+)*", address):
        raise Refusal(
            f"“{url}” is not a site's address. Write it as https://trees.example.edu, "
            "with a port or a path if it has one."
        )
    return urlsplit(address).geturl()


def link(address: str, token: str) -> str:
    """The link that lets a token's holder in."""
    return f"{address}{ENTRANCE}{token}"


def trimmed(pasted: str) -> str:
    """A link or its token, less what sticks to it when it is copied out of a message."""
    return pasted.strip().strip("<>()\"'.,;/")


def without_tokens(text: str) -> str:
    """A line that is fit for a log."""
    return re.sub(r"[0-9]+-[0-9a-f]{32}", "[link]", text)
