"""The one place where a user's bytes become text."""

import logging

from bs4 import UnicodeDammit

logging.getLogger("bs4.dammit").setLevel(logging.ERROR)  # callers report binary files themselves


def decode(data: bytes) -> str:
    """Read a file as Notepad, Excel, a phone or an editor saved it."""
    if not data:
        return ""
    return UnicodeDammit(data, user_encodings=["utf-8", "cp1252"]).unicode_markup or ""
