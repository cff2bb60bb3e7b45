"""The one place where a user's bytes become text."""

import logging
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # Beautiful Soup is slow to import, and nearly every file is UTF-8
    from bs4.dammit import UnicodeDammit

logging.getLogger("bs4.dammit").setLevel(logging.ERROR)  # callers report binary files themselves


def decode(data: bytes) -> str:
    """Read a file as Notepad, Excel, a phone or an editor saved it."""
    try:
        return data.decode().removeprefix("\N{BYTE ORDER MARK}")
    except UnicodeDecodeError:
        return _read(data).unicode_markup or ""


def encode_like(text: str, original: bytes) -> bytes:
    """Text as bytes, with the encoding and the byte-order mark that a file had."""
    read = _read(original)
    body, _encoding = read.detector.strip_byte_order_mark(original)
    mark = original[: len(original) - len(body)]
    return mark + text.encode(read.original_encoding or "utf-8", errors="replace")


def _read(data: bytes) -> "UnicodeDammit":
    from bs4.dammit import UnicodeDammit

    return UnicodeDammit(data, user_encodings=["utf-8", "cp1252"])
