"""Draws what a scanner looks for, as PDF operators in millimetres from the page's top left.

These are not left to HTML: so they stand exactly where the layout says, and cost no layout time.
"""

from collections.abc import Iterator
from itertools import groupby

import segno

from grader.paper_layout import DECIMAL_GAP, MARK_CENTRES, MARK_SIZE, OUTLINE, QR_CELL, Box, Cell

_QUIET_ZONE = 4
_ARC = 0.5523
"""How far a Bézier curve's handles reach, in radii, to draw a quarter of a circle."""


def corner_marks() -> str:
    half = MARK_SIZE / 2
    return " ".join(f"{x - half} {y - half} {MARK_SIZE} {MARK_SIZE} re f" for x, y in MARK_CENTRES)


def qr_code(text: str) -> str:
    """One filled path, so that no seam shows between its modules."""
    rows = segno.make_qr(text, error="m").matrix
    left, top, side, _ = QR_CELL
    module = side / (len(rows) + 2 * _QUIET_ZONE)
    operators = [f"q {module:.5f} 0 0 {module:.5f} {left} {top} cm"]
    for y, row in enumerate(rows, _QUIET_ZONE):
        x = _QUIET_ZONE
        for is_dark, run in groupby(row):
            length = len(list(run))
            if is_dark:
                operators.append(f"{x} {y} {length} 1 re")
            x += length
    return " ".join([*operators, "f Q"])


def outlines(box: Box, decimal_mark: str) -> Iterator[str]:
    yield f"{OUTLINE} w"
    for row in filter(None, (box.cells, box.again)):
        for x, y, width, height in row:
            inner = x + OUTLINE / 2, y + OUTLINE / 2, width - OUTLINE, height - OUTLINE
            path = _circle(inner) if box.kind == "choice" else f"{_numbers(*inner)} re"
            yield f"{path} S"
        if box.decimals:
            x, y, _, height = row[-box.decimals]
            yield _decimal_mark(x - DECIMAL_GAP / 2, y + height - 1.6, decimal_mark)


def _decimal_mark(x: float, y: float, mark: str) -> str:
    dot = f"{_circle((x - 0.5, y - 0.5, 1, 1))} f"
    tail = _numbers(x + 0.35, y + 0.7, x, y + 1.1, x - 0.4, y + 1.3)
    return dot if mark == "." else f"{dot} {_numbers(x + 0.37, y)} m {tail} c S"


def _circle(cell: Cell) -> str:
    left, top, diameter, _ = cell
    r = diameter / 2
    x, y, k = left + r, top + r, r * _ARC
    quarters = (
        _numbers(x + r, y + k, x + k, y + r, x, y + r),
        _numbers(x - k, y + r, x - r, y + k, x - r, y),
        _numbers(x - r, y - k, x - k, y - r, x, y - r),
        _numbers(x + k, y - r, x + r, y - k, x + r, y),
    )
    return f"{_numbers(x + r, y)} m {' c '.join(quarters)} c h"


def _numbers(*values: float) -> str:
    return " ".join(f"{value:.3f}" for value in values)
