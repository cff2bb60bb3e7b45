"""Reads one answer box of a straightened page."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image

from grader.paper_layout import Box, Cell
from grader.scanning.network import BLANK, OTHER, PIXELS_PER_MM, chances, framed
from grader.scanning.outlines import aligned, around, ink_in
from grader.scanning.placing import Page, as_jpeg

CONFIDENT = 0.7
"""The least probability that every cell of a row was read rightly."""
INKED, FAINT = 0.25, 0.13
"""The least darkness that marks a bubble, and the least that keeps a box from being blank."""


@dataclass(frozen=True)
class Reading:
    """What a box seems to say.

    `text` is a number with a decimal point, or the chosen labels, such as "A; C". It is
    empty for a row that was struck out, and for a picture or a name, which are never `confident`.
    `blank` means that the box was found and has no writing in it. `picture` is a JPEG of the box.
    """

    text: str
    confident: bool
    blank: bool
    picture: bytes


@dataclass(frozen=True)
class _Row:
    text: str = ""
    sure: bool = False
    blank: bool = False
    struck: bool = False


def read_box(page: Page, box: Box) -> Reading:
    """The second row is the answer if it is written in. Two answers left standing are doubtful."""
    cells, found = aligned(page.image, (*box.cells, *box.again), bubbles=box.kind == "choice")
    if box.kind in ("picture", "name"):
        written = (ink_in(page.image, around(cells, -1.2)) > FAINT).sum() / PIXELS_PER_MM**2
        return Reading("", False, found and bool(written < 1), _crop(page.image, cells, 5))
    read = _number if box.kind == "number" else _choice
    first = answer = read(page.image, cells[: len(box.cells)], box)
    sure = first.sure
    if box.again and not (second := read(page.image, cells[len(box.cells) :], box)).blank:
        answer, sure = second, second.sure and (first.struck or first.blank)
    picture = _crop(page.image, cells, 4 if found else 10)
    return Reading(answer.text, found and sure, found and answer.blank, picture)


def _number(page: Image.Image, cells: Sequence[Cell], box: Box) -> _Row:
    odds = chances(np.stack([framed(ink_in(page, around([cell], -0.6))) for cell in cells]))
    if odds[:, BLANK].prod() > 0.9:
        return _Row(sure=True, blank=True)
    # One odd cell may be a slip of the pen. A strike runs through more, if there are more.
    if (odds[:, OTHER] > 0.5).sum() >= min(2, (odds[:, BLANK] < 0.5).sum() or 1):
        return _Row(struck=True)
    best = odds[:, :OTHER].argmax(1)
    text = "".join(" " if seen == BLANK else str(seen) for seen in best)
    if box.decimals:
        text = f"{text[: -box.decimals]}.{text[-box.decimals :]}"
    gapless = re.fullmatch(r"\d+\.?\d*|\.\d+", text.strip()) is not None
    text = re.sub(r"^\.", "0.", text.replace(" ", "").removesuffix("."))
    return _Row(text, gapless and bool(odds[np.arange(len(best)), best].prod() >= CONFIDENT))


def _choice(page: Image.Image, cells: Sequence[Cell], box: Box) -> _Row:
    """Only a filled bubble among clean ones is sure. A tick or a cross is proposed."""
    shares = np.array([_bubble(page, cell) for cell in cells])
    inside, outside = shares[:, 0], shares[:, 1]
    filled, touched = inside > 0.6, inside > 0.04
    if not touched.any():
        faint = any((ink_in(page, around([cell], -1.2)) > FAINT).mean() > 0.15 for cell in cells)
        return _Row(sure=not faint, blank=not faint)
    crossed = (outside[filled] > 0.05).any()
    if filled.any() and ((touched & ~filled).sum() >= min(2, (~filled).sum() or 1)):
        return _Row(struck=True)
    chosen = filled if filled.any() else touched
    text = "; ".join(label for label, on in zip(box.labels, chosen, strict=True) if on)
    clean = (filled == touched).all() and not crossed
    return _Row(text, bool(clean and (box.several or filled.sum() == 1)))


def _bubble(page: Image.Image, cell: Cell) -> tuple[float, float]:
    """The share of ink well inside the bubble, and in a ring just outside it."""
    ink = ink_in(page, around([cell], 1.2)) > INKED
    y, x = (np.arange(side) - (side - 1) / 2 for side in ink.shape)
    beyond = np.hypot(x, y[:, None]) / PIXELS_PER_MM - cell[2] / 2
    return float(ink[beyond < -0.75].mean()), float(ink[(beyond > 0.6) & (beyond < 1)].mean())


def _crop(page: Image.Image, cells: Sequence[Cell], margin: float) -> bytes:
    x, y, wide, high = (round(length * PIXELS_PER_MM) for length in around(cells, margin))
    edges = max(x, 0), max(y, 0), min(x + wide, page.width), min(y + high, page.height)
    return as_jpeg(page.crop(edges))
