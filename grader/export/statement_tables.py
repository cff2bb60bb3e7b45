"""Fits a statement's tables of examples to the page, by their rows and a guess at their width."""

import re
from dataclasses import dataclass
from html import unescape

from markupsafe import Markup

_TABLE = re.compile(
    r'<div class="scroll"[^>]*>\s*<table class="data examples">.*?</table>\s*</div>\s*', re.DOTALL
)
_TABLES = re.compile(f"(?:{_TABLE.pattern})+", re.DOTALL)
_CELL = re.compile(r"<t[dh](?: [^>]*)?>([^<]*)")
_SMALL_CHARACTERS, _SMALL_ROWS = 58, 30
_PAGE_CHARACTERS, _PAGE_ROWS = 88, 45


@dataclass(frozen=True)
class Columns:
    """A statement's HTML in three pieces. With no `tables`, all of it is `above`."""

    above: Markup
    tables: Markup | None = None
    beside: Markup | None = None


def in_columns(statement: Markup) -> Columns:
    """Split a statement whose tables are small enough to have the answers printed beside them."""
    if found := _TABLES.search(statement):
        above, below = statement[: found.start()], statement[found.end() :]
        is_nested = str(above).count("<div") != str(above).count("</div>")
        characters, rows = _size(found[0])
        if characters <= _SMALL_CHARACTERS and rows <= _SMALL_ROWS and not is_nested:
            return Columns(above, Markup(found[0]), below)
    return Columns(statement)


def fitted(statement: Markup) -> Markup:
    """Shrink a table that is wider than the page, and let a long one run on to the next."""

    def fit(table: re.Match[str]) -> str:
        characters, rows = _size(table[0])
        if characters <= _PAGE_CHARACTERS and rows <= _PAGE_ROWS:
            return table[0]
        scale = min(_PAGE_CHARACTERS / characters, 1)
        classes = "scroll large long" if rows * scale > _PAGE_ROWS else "scroll large"
        return table[0].replace('"scroll"', f'"{classes}" style="font-size: {scale:.0%}"', 1)

    return Markup(_TABLE.sub(fit, str(statement)))


def _size(tables: str) -> tuple[int, int]:
    """The width in characters, with two for each column's padding, and the number of rows."""
    rows = [
        [len(unescape(cell)) + 2 for cell in _CELL.findall(row)] for row in tables.split("<tr>")[1:]
    ]
    return sum(map(max, zip(*rows, strict=False))), len(rows)
