"""Finds work in the parts of a code file that are never run: comments and a notebook's text cells.

These are free text, so only what is plainly a function or a piece of an answer sheet counts.
"""

import json
import re
from collections.abc import Iterable, Mapping, Sequence

from exercises.parts import Part
from grader.decoding import decode
from grader.marking.sheet_headings import Headings
from grader.marking.stray_answers import states_value

MAX_LINES = 5_000
MAX_LINE = 1_000  # characters; the rest of a line, which may be a pasted picture, is passed over


def text_cells(data: bytes) -> list[str]:
    """A notebook's Markdown and raw cells. Any other file has none."""
    try:
        cells = json.loads(decode(data))["cells"]
        return ["".join(cell["source"]) for cell in cells if cell["cell_type"] != "code"]
    except (ValueError, KeyError, TypeError, RecursionError):
        return []


def defines(cell: str, name: str) -> bool:
    """Whether a text cell holds a definition, other than one that it quotes as a block of code."""
    prose = "\n".join(cell.split("```")[::2])
    return bool(re.search(rf"(?m)^(?:def|class) {re.escape(name)} *[(:]", prose))


def comments(code: str) -> list[str]:
    """The lines that hold only a comment."""
    return re.findall(r"(?m)^#.*", code)


def answered_items(texts: Iterable[str], items: Mapping[str, Sequence[Part]]) -> list[str]:
    """The items that have a heading in these texts and, below it, a `part = value`."""
    headings, item, found = Headings(items), None, []
    lines = [line[:MAX_LINE] for text in texts for line in text.splitlines()]
    for line in (line.strip("#*`- \t") for line in lines[:MAX_LINES]):
        if heading := headings.read(line):
            item, line = heading.item, heading.rest
        if item and item not in found and any(states_value(part, line) for part in items[item]):
            found.append(item)
    return found
