"""The one place where a user's bytes become text."""

import logging

from bs4.dammit import EncodingDetector, UnicodeDammit

logging.getLogger("bs4.dammit").setLevel(logging.ERROR)  # callers report binary files themselves


def decode(data: bytes) -> str:
    """Read a file as Notepad, Excel, a phone or an editor saved it."""
    if not data:
        return ""
    return _read(data).unicode_markup or ""


def encode_like(text: str, original: bytes) -> bytes:
    """Text as bytes, with the encoding and the byte-order mark that a file had."""
    body, _encoding = EncodingDetector.strip_byte_order_mark(original)
    mark = original[: len(original) - len(body)]
    return mark + text.encode(_read(original).original_encoding or "utf-8", errors="replace")


def _read(data: bytes) -> UnicodeDammit:
    return UnicodeDammit(data, user_encodings=["utf-8", "cp1252"])
