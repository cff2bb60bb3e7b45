"""Finds where a box's printed outline really is. Bowed paper moves it by a few millimetres."""

from collections.abc import Sequence

import numpy as np
from PIL import Image

from grader.paper_layout import OUTLINE, Cell
from grader.scanning.network import PIXELS_PER_MM, Array

BOX_REACH, CELL_REACH = 5.0, 0.7
"""How far a box is looked for, and then each cell within it."""


def ink_in(page: Image.Image, area: Cell) -> Array:
    """From 0 for paper to 1 for black."""
    x, y, wide, high = (round(length * PIXELS_PER_MM) for length in area)
    return 1 - np.asarray(page.crop((x, y, x + wide, y + high)), np.float32) / np.float32(255)


def around(cells: Sequence[Cell], margin: float) -> Cell:
    """The area that holds all the cells, and a margin."""
    left, top = min(cell[0] for cell in cells), min(cell[1] for cell in cells)
    right, bottom = max(x + w for x, _, w, _ in cells), max(y + h for _, y, _, h in cells)
    return left - margin, top - margin, right - left + 2 * margin, bottom - top + 2 * margin


def aligned(page: Image.Image, cells: Sequence[Cell], *, bubbles: bool) -> tuple[list[Cell], bool]:
    """The cells where they are seen, and whether the outline of each was found there."""
    together, _ = _matched(page, cells, BOX_REACH, bubbles)
    each = [_matched(page, [cell], CELL_REACH, bubbles) for cell in together]
    return [moved for [moved], _ in each], all(share > 0.7 for _, share in each)


def _matched(
    page: Image.Image, cells: Sequence[Cell], reach: float, bubbles: bool
) -> tuple[list[Cell], float]:
    """The cells moved as one to the best match, and the share of their outline that has ink."""
    area = around(cells, reach + 0.7)
    # Capped, so that a bold pen counts for no more than the thin printed line.
    ink = np.minimum(ink_in(page, area), 0.45)
    xs = (np.arange(ink.shape[1]) + 0.5 + round(area[0] * PIXELS_PER_MM)) / PIXELS_PER_MM
    ys = (np.arange(ink.shape[0]) + 0.5 + round(area[1] * PIXELS_PER_MM)) / PIXELS_PER_MM
    distance = np.full(ink.shape, np.inf, np.float32)
    for x, y, wide, high in cells:
        dx, dy = np.abs(xs - x - wide / 2), np.abs(ys - y - high / 2)[:, None]
        beyond = (
            np.hypot(dx, dy) - wide / 2 if bubbles else np.maximum(dx - wide / 2, dy - high / 2)
        )
        np.minimum(distance, np.abs(beyond + OUTLINE / 2), out=distance)
    # Ink on the line counts for a match, and ink just beside it counts against.
    line, beside = np.maximum(1 - distance / 0.3, 0), (distance > 0.35) & (distance < 0.7)
    pattern = line - beside * (line.sum() / beside.sum())
    size = [-(-side // 32) * 32 for side in ink.shape]  # The transform is slow on a prime length.
    spectra = [np.fft.rfft2(values, size, (0, 1)) for values in (ink, pattern.astype(np.float32))]
    match = np.fft.irfft2(spectra[0] * spectra[1].conj(), size, (0, 1))
    shifts = np.arange(-round(reach * PIXELS_PER_MM), round(reach * PIXELS_PER_MM) + 1)
    row, column = divmod(int(match[np.ix_(shifts, shifts)].argmax()), len(shifts))
    down, right = int(shifts[row]), int(shifts[column])
    inked = np.roll(ink, (-down, -right), (0, 1))[distance < 0.12] > 0.1
    moved = [(x + right / PIXELS_PER_MM, y + down / PIXELS_PER_MM, w, h) for x, y, w, h in cells]
    return moved, float(inked.mean())
