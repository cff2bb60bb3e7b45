"""Finds the statements whose tables are small enough to have the answers printed beside them."""

import re
from dataclasses import dataclass

from markupsafe import Markup

_TABLES = re.compile(
    r'(?:<div class="scroll"[^>]*>\s*<table class="data examples">.*?</table>\s*</div>\s*)+',
    re.DOTALL,
)
_CELL = re.compile(r"<t[dh][ >][^<]*")
_MOST_CHARACTERS = 58
_MOST_ROWS = 30


@dataclass(frozen=True)
class Columns:
    """A statement's HTML in three pieces. With no `tables`, all of it is `above`."""

    above: Markup
    tables: Markup | None = None
    beside: Markup | None = None


def in_columns(statement: Markup) -> Columns:
    if (found := _TABLES.search(statement)) and _are_small(found[0]):
        above, below = statement[: found.start()], statement[found.end() :]
        if str(above).count("<div") == str(above).count("</div>"):  # a kind may nest its table
            return Columns(above, Markup(found[0]), below)
    return Columns(statement)


def _are_small(tables: str) -> bool:
    rows = [
        [len(cell.partition(">")[2]) + 2 for cell in _CELL.findall(row)]
        for row in tables.split("<tr>")[1:]
    ]
    width = sum(map(max, zip(*rows, strict=False)))
    return len(rows) <= _MOST_ROWS and width <= _MOST_CHARACTERS
