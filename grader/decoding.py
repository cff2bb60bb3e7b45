"""The one place where a user's bytes become text."""

from bs4 import UnicodeDammit


def decode(data: bytes) -> str:
    """Read a file as Notepad, Excel, a phone or an editor saved it."""
    if not data:
        return ""
    return UnicodeDammit(data, user_encodings=["utf-8", "cp1252"]).unicode_markup or ""
