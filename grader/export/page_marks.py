"""Draws what a scanner looks for, as one SVG picture of the page, in millimetres.

It is drawn from the layout that the course stores, so each mark stands exactly where that says.
"""

from collections.abc import Iterator
from itertools import groupby

import segno

from grader.paper_layout import (
    DECIMAL_GAP,
    MARK_CENTRES,
    MARK_SIZE,
    OUTLINE,
    PAGE_HEIGHT,
    PAGE_WIDTH,
    QR_CELL,
    Box,
    Printing,
    qr_text,
)

_QUIET_ZONE = 4


def page_marks(printing: Printing, page: int, decimal_mark: str) -> str:
    """The corner marks, the QR code and the boxes of a page, counted from 1."""
    boxes = printing.pages[page - 1].boxes
    outlines = "".join(shape for box in boxes for shape in _outlines(box, decimal_mark))
    return (
        f'<svg class="page-marks" viewBox="0 0 {PAGE_WIDTH} {PAGE_HEIGHT}">'
        f"{_corner_marks()}{_qr_code(qr_text(printing.name, page))}"
        f'<g fill="none" stroke="#000" stroke-width="{OUTLINE}">{outlines}</g></svg>'
    )


def _corner_marks() -> str:
    half = MARK_SIZE / 2
    return "".join(_rectangle(x - half, y - half, MARK_SIZE, MARK_SIZE) for x, y in MARK_CENTRES)


def _qr_code(text: str) -> str:
    """One filled path, so that no seam shows between its modules."""
    rows = segno.make_qr(text, error="m").matrix
    left, top, side, _ = QR_CELL
    module = side / (len(rows) + 2 * _QUIET_ZONE)
    path = ""
    for y, row in enumerate(rows, _QUIET_ZONE):
        x = _QUIET_ZONE
        for is_dark, run in groupby(row):
            length = len(list(run))
            if is_dark:
                path += f"M{x} {y}h{length}v1h{-length}z"
            x += length
    return f'<path transform="translate({left} {top}) scale({module:.5f})" d="{path}"/>'


def _outlines(box: Box, decimal_mark: str) -> Iterator[str]:
    for row in filter(None, (box.cells, box.again)):
        for x, y, width, height in row:
            if box.kind == "choice":
                radius = (width - OUTLINE) / 2
                yield f'<circle cx="{x + width / 2}" cy="{y + height / 2}" r="{radius}"/>'
            else:
                inset = OUTLINE / 2
                yield _rectangle(x + inset, y + inset, width - OUTLINE, height - OUTLINE)
        if box.decimals:
            x, y, _, height = row[-box.decimals]
            yield _decimal_mark(x - DECIMAL_GAP / 2, y + height - 1.6, decimal_mark)


def _decimal_mark(x: float, y: float, mark: str) -> str:
    dot = f'<circle cx="{x}" cy="{y}" r="0.5" fill="#000" stroke="none"/>'
    tail = f'<path d="M{x + 0.37} {y}c-0.02 0.7 -0.37 1.1 -0.77 1.3"/>'
    return dot if mark == "." else dot + tail


def _rectangle(x: float, y: float, width: float, height: float) -> str:
    return f'<rect x="{x}" y="{y}" width="{width}" height="{height}"/>'
