"""Where things stand on a printed page: what printing and scanning agree on.

The page is A4, and every length is in millimetres from its top left corner.
"""

import json
from dataclasses import asdict, dataclass
from typing import Literal

Cell = tuple[float, float, float, float]
"""x, y, width and height, to the outer edge of the printed outline."""

PAGE_WIDTH, PAGE_HEIGHT = 210.0, 297.0
MARK_SIZE = 5.0
MARK_CENTRES = ((10.0, 10.0), (200.0, 10.0), (10.0, 287.0), (200.0, 287.0))
"""Of the four solid black squares: top left, top right, bottom left, bottom right."""
QR_CELL: Cell = (176.0, 14.0, 18.0, 18.0)
"""The QR code together with its quiet zone of four modules."""
QR_PREFIX = "TG"
"""Begins the text of every page's QR code."""

DIGIT_WIDTH, DIGIT_HEIGHT = 7.0, 9.0
DECIMAL_GAP = 2.5
"""Digit cells touch, except at the gap that holds the printed decimal mark."""
BUBBLE = 4.5
"""The diameter of a bubble. It is printed empty, with its label outside."""
OUTLINE = 0.25
"""The width of the black line around a cell or a bubble."""

BoxKind = Literal["number", "choice", "picture", "name"]


@dataclass(frozen=True)
class Box:
    """The place for one answer.

    number   One digit to a cell, with a decimal mark printed before the last `decimals` cells.
             Cells that the number does not need stay empty.
    choice   A bubble for each of `labels`. If `several`, more than one may be filled.
    picture  One cell, for whatever only a person can read: a tree, prose, code, an ordering.
    name     One cell, for the name on an unnamed paper. Its `item` and `part` are empty.

    `again` is a second row of cells or bubbles, under the first. A student who errs strikes the
    first row through and writes in the second.
    """

    item: str
    part: str
    kind: BoxKind
    cells: tuple[Cell, ...]
    again: tuple[Cell, ...] = ()
    labels: tuple[str, ...] = ()
    decimals: int = 0
    several: bool = False


@dataclass(frozen=True)
class PageLayout:
    """The boxes of one printed page, in the order of the questions. A page may have none."""

    boxes: tuple[Box, ...]

    def to_json(self) -> str:
        return json.dumps([asdict(box) for box in self.boxes], separators=(",", ":"))

    @classmethod
    def from_json(cls, text: str) -> "PageLayout":
        boxes = []
        for fields in json.loads(text):
            rows = {row: tuple(map(tuple, fields[row])) for row in ("cells", "again")}
            boxes.append(Box(**fields | rows | {"labels": tuple(fields["labels"])}))
        return cls(tuple(boxes))


@dataclass(frozen=True)
class Printing:
    """One paper in one layout. Printing it again unchanged gives the same `name`."""

    name: str
    pages: tuple[PageLayout, ...]


def qr_text(printing: str, page: int) -> str:
    """What a page's QR code says. `printing` is the opaque name of a `Printing`."""
    return f"{QR_PREFIX}{printing}-{page}"
