"""Finds a page in a picture by its QR code and corner marks, and straightens it."""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np
import zxingcpp
from numpy.typing import NDArray
from PIL import Image, ImageFilter

from grader import paper_layout as paper
from grader.scanning.network import PIXELS_PER_MM, Array
from grader.scanning.stack import Fault, Picture
from grader.translation import staff_translator

_ = staff_translator("scans")

Points = NDArray[np.float64]

_MARKS = np.array(paper.MARK_CENTRES)
_QR_CENTRE = np.array(paper.QR_CELL[:2]) + paper.QR_CELL[2] / 2
_QR_SIDE = 0.77 * paper.QR_CELL[2]  # Without its quiet zone, give or take its number of modules.
_QR_CORNERS = _QR_CENTRE + _QR_SIDE / 2 * np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])


@dataclass(frozen=True)
class Page:
    """An upright A4 page at `PIXELS_PER_MM`, evenly lit. Bowed paper is still a few mm out."""

    where: str
    qr_text: str
    image: Image.Image

    def jpeg(self) -> bytes:
        """The whole page, to keep."""
        return as_jpeg(self.image)


def as_jpeg(image: Image.Image) -> bytes:
    file = io.BytesIO()
    image.save(file, "JPEG", quality=60)
    return file.getvalue()


def place(picture: Picture) -> Page | Fault:
    """The page that the picture shows, whichever way up."""
    image = _evenly_lit(picture.image)
    codes = _codes(image)
    if not codes:
        return Fault(picture.where, _("No QR code of an exam can be read on it."))
    if len(codes) > 1:
        return Fault(picture.where, _("It shows more than one page. Take each by itself."))
    [(text, corners)] = codes.items()
    to_picture = _fit(image, corners)
    if to_picture is None:
        return Fault(picture.where, _("Its four corner marks are not all in view. Take it again."))
    whole = _view(image, to_picture, (0, 0, paper.PAGE_WIDTH, paper.PAGE_HEIGHT))
    return Page(picture.where, text, whole)


def is_empty(picture: Picture) -> bool:
    """Whether it shows nothing but paper, as the back of a sheet does."""
    return bool((np.asarray(_evenly_lit(picture.image)) < 160).mean() < 0.0002)


def _evenly_lit(image: Image.Image) -> Image.Image:
    """Divided by the brightness of the paper nearby, which takes out shadows and grey paper."""
    small = image.reduce(max(max(image.size) // 150, 1))
    light = small.filter(ImageFilter.MaxFilter(7)).filter(ImageFilter.MinFilter(7))
    paper_white = np.asarray(light.resize(image.size, Image.Resampling.BILINEAR))
    even = np.asarray(image) * np.float32(255) / np.maximum(paper_white, 1)
    return Image.fromarray(np.minimum(even, 255).astype(np.uint8))


def _codes(image: Image.Image) -> dict[str, Points]:
    """The corners of each of our QR codes, clockwise from its own top left."""
    for zoom in (1, 1.5, 0.7):
        tried = image
        if zoom != 1:
            size = (round(image.width * zoom), round(image.height * zoom))
            tried = image.filter(ImageFilter.UnsharpMask(2)).resize(size, Image.Resampling.BILINEAR)
        found = {}
        # Made here: one that is still alive at exit makes zxing-cpp print a list of leaks.
        qr_only = zxingcpp.BarcodeFormats(zxingcpp.BarcodeFormat.QRCode)
        for code in zxingcpp.read_barcodes(tried, formats=qr_only):
            if code.text.startswith(paper.QR_PREFIX):
                at = code.position
                corners = (at.top_left, at.top_right, at.bottom_right, at.bottom_left)
                found[code.text] = np.array([(corner.x, corner.y) for corner in corners]) / zoom
        if found:
            return found
    return {}


def _fit(image: Image.Image, qr: Points) -> Points | None:
    """The projection from millimetres to pixels that puts the marks and the code where they are."""
    across, down = (qr[1] - qr[0] + qr[2] - qr[3]) / 2, (qr[3] - qr[0] + qr[2] - qr[1]) / 2
    axes = np.array([across, down]) / _QR_SIDE
    spots = _spots(image, float(np.linalg.norm(axes, axis=1).mean()))
    for marks, seen in _guesses(spots, spots @ np.linalg.pinv(axes)):
        to_picture = _projection(_MARKS, marks)
        back = np.c_[qr, np.ones(4)] @ np.linalg.pinv(to_picture).T
        if np.abs(back[:, :2] - _QR_CORNERS * back[:, 2:]).max() < 3 * np.abs(
            back[:, 2]
        ).min() and all(_is_mark(image, to_picture, *_MARKS[corner]) for corner in seen):
            return to_picture
    return None


def _guesses(spots: Points, upright: Points) -> Iterator[tuple[Points, set[int]]]:
    """Four spots that may be the marks, outermost first, and which of them were really seen."""
    outwards = np.sign(_MARKS - _MARKS.mean(0))
    ranked = [np.argsort(-upright @ direction)[:4] for direction in outwards]
    for ranks in sorted(product(range(len(ranked[0])), repeat=4), key=sum):
        chosen = [ranked[corner][rank] for corner, rank in enumerate(ranks)]
        if len(set(chosen)) == 4:
            yield spots[chosen], {0, 1, 2, 3}
    # A staple or a fold may hide one. A flat scan is a rectangle, so three marks give the fourth.
    wide, high = _MARKS[3] - _MARKS[0]
    for hidden in range(4) if len(spots) >= 3 else ():
        marks = spots[[best[0] for best in ranked]]
        marks[hidden] = marks[hidden ^ 1] + marks[hidden ^ 2] - marks[hidden ^ 3]
        (x, y), down = (marks[1] - marks[0]) / wide, (marks[2] - marks[0]) / high
        if np.linalg.norm(down - (-y, x)) < 0.01 * np.linalg.norm(down):
            yield marks, {0, 1, 2, 3} - {hidden}


def _spots(image: Image.Image, pixels_per_mm: float) -> Points:
    """The centres of solid blots of about a mark's size, with clear paper around them."""
    step = max(round(pixels_per_mm / 2.5), 1)
    small, mm = image.reduce(step), pixels_per_mm / step

    def darkness(side: float) -> Array:
        blurred = small.filter(ImageFilter.BoxBlur(max(side * mm - 1, 0) / 2))
        return 1 - np.asarray(blurred, np.float32) / 255

    around = (darkness(10) * 10**2 - darkness(7.5) * 7.5**2) / (10**2 - 7.5**2)
    core, ink = darkness(3), darkness(0)
    score = np.where(core > 0.5, core - 2 * around, 0)
    spots: list[Points] = []
    reach = round(4 * mm)
    while len(spots) < 200:
        y, x = np.unravel_index(score.argmax(), score.shape)
        if score[y, x] < 0.3:
            break
        top, left = max(int(y) - reach, 0), max(int(x) - reach, 0)
        near = np.s_[top : y + reach + 1, left : x + reach + 1]
        rows, columns = np.nonzero(ink[near] >= core[y, x] / 2)
        spots.append((np.array([left + columns.mean(), top + rows.mean()]) + 0.5) * step)
        score[near] = 0
    return np.array(spots).reshape(-1, 2)


def _is_mark(image: Image.Image, to_picture: Points, x: float, y: float) -> bool:
    """Whether a square of the right size stands there. A filled bubble is smaller, and round."""
    ink = 255 - np.asarray(_view(image, to_picture, (x - 4, y - 4, 8, 8)))
    dark = ink > ink.max() / 2
    rim = round((4 - paper.MARK_SIZE / 2 + 0.3) * PIXELS_PER_MM)
    share = dark.sum() / (paper.MARK_SIZE * PIXELS_PER_MM) ** 2
    return bool(0.75 < share < 1.35 and dark[rim:-rim, rim:-rim].mean() > 0.92)


def _projection(source: Points, target: Points) -> Points:
    rows = []
    for (x, y), (u, v) in zip(source, target, strict=True):
        rows += [(x, y, 1, 0, 0, 0, -u * x, -u * y), (0, 0, 0, x, y, 1, -v * x, -v * y)]
    return np.append(np.linalg.lstsq(np.array(rows), target.ravel())[0], 1).reshape(3, 3)


def _view(image: Image.Image, to_picture: Points, area: paper.Cell) -> Image.Image:
    """That area of the page, upright."""
    x, y, wide, high = area
    matrix = to_picture @ np.array(
        [(1 / PIXELS_PER_MM, 0, x), (0, 1 / PIXELS_PER_MM, y), (0, 0, 1)]
    )
    return image.transform(
        (round(wide * PIXELS_PER_MM), round(high * PIXELS_PER_MM)),
        Image.Transform.PERSPECTIVE,
        (matrix / matrix[2, 2]).ravel()[:8].tolist(),
        Image.Resampling.BILINEAR,
        fillcolor=255,
    )
