"""Fills in printed papers with simulated handwriting, and makes scans or phone photos of them.

    hand = Hand(read_digits(Path("tests/data/digits.png")), Random(1))
    pages = filled(out / "papers.pdf", layout_of(course_folder, out), answer, hand)
    write_pdf((scanned(page, hand.random) for page in pages), out / "stack.pdf")

`answer` is given each entry of layout.json, and says what the student writes there.
"""

import io
import json
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
import pypdfium2
import zxingcpp
from PIL import Image, ImageDraw, ImageFilter, ImageFont

from grader.course.course import Course
from grader.course.problem_sets.printed_pages import find_page
from grader.paper_layout import PAGE_HEIGHT, PAGE_WIDTH, Cell
from grader.scanning.outlines import around
from grader.scanning.training.handwriting import Bytes, penned, posed

MM = 200 / 25.4
Entry = Mapping[str, Any]
Digits = Sequence[Bytes]
"""For each digit, some of MNIST's pictures of it."""


@dataclass(frozen=True)
class Struck:
    """`first` is written and struck out, and `again` is written in the second row."""

    first: str
    again: str = ""


def read_digits(path: Path) -> Digits:
    """From a picture with a row of 28-pixel squares for each digit."""
    with Image.open(path) as sheet:
        return list(np.asarray(sheet).reshape(10, 28, -1, 28).transpose(0, 2, 1, 3))


@dataclass
class Hand:
    """Writes on a page at 200 dpi. A Brazilian's 1 has an upstroke, and their 7 a bar."""

    digits: Digits
    random: Random
    brazilian: bool = False
    shade: int = 40

    def write(self, page: Image.Image, entry: Entry, answer: str | Struck) -> None:
        """A number such as "0.971", labels such as "A; C", or any words for a picture or a name."""
        if isinstance(answer, Struck):
            self._row(page, entry, entry["cells"], answer.first)
            self._strike(page, entry["cells"])
            if answer.again:
                self._row(page, entry, entry["again"], answer.again)
        elif answer:
            self._row(page, entry, entry["cells"], answer)

    def _row(self, page: Image.Image, entry: Entry, cells: Sequence[Cell], text: str) -> None:
        draw, random = ImageDraw.Draw(page), self.random
        if entry["kind"] == "number":
            whole, _, fraction = text.replace(",", ".").partition(".")
            row = whole.rjust(len(cells) - entry["decimals"]) + fraction.ljust(entry["decimals"])
            for cell, digit in zip(cells, row, strict=True):
                if digit != " ":
                    self._digit(page, cell, int(digit))
        elif entry["kind"] == "choice":
            for label in text.replace(",", ";").split(";"):
                x, y, side, _ = cells[entry["labels"].index(label.strip())]
                centre = [(at + side / 2 + random.uniform(-0.3, 0.3)) * MM for at in (x, y)]
                draw.circle(centre, random.uniform(0.38, 0.52) * side * MM, self.shade)
        else:
            x, y, _, _ = cells[0]
            draw.text(((x + 3) * MM, (y + 2) * MM), text, self.shade, ImageFont.load_default(36))

    def _digit(self, page: Image.Image, cell: Cell, digit: int) -> None:
        random, (x, y, wide, high) = self.random, cell
        sample = self.digits[digit][random.randrange(len(self.digits[digit]))]
        written = penned(sample, digit, random, brazilian=self.brazilian)
        ink = posed(written, (100, 100), random.uniform(4.5, 7.2) * MM, 1.1 * MM, random)
        corner = round((x + wide / 2) * MM) - 50, round((y + high / 2) * MM) - 50
        page.paste(self.shade, corner, ink)

    def _strike(self, page: Image.Image, cells: Sequence[Cell]) -> None:
        """One or two wavering lines, a cross or a scribble, over the whole row."""
        random, (x, y, wide, high) = self.random, around(cells, 0)
        style = random.choice(("line", "line", "line", "two", "cross", "scribble"))
        ends = {"two": [(0.38, 0.38), (0.62, 0.62)], "cross": [(0.15, 0.85), (0.85, 0.15)]}
        for start, end in ends.get(style, [(0.5, 0.5)]):
            start, end = start + random.uniform(-0.15, 0.15), end + random.uniform(-0.15, 0.15)
            along = np.linspace(random.uniform(-0.04, 0.04), random.uniform(0.96, 1.04), 120)
            height, waves = (0.25, wide / 3) if style == "scribble" else (0.03, 1.5)
            waver = height * np.sin(2 * math.pi * (waves * along + random.random()))
            down = start + (end - start) * along + waver
            points = np.c_[x + wide * along, y + high * down] * MM
            ImageDraw.Draw(page).line(points.ravel().tolist(), self.shade, random.randint(2, 4))


def layout_of(course_folder: Path, out: Path) -> list[Entry]:
    """The entries of `out`/layout.json, each with its page's `qr_text` and its `Box`'s fields.

    The name box of an unnamed paper is added, with an empty `item`.
    """
    listed = {entry["page"]: entry for entry in json.loads((out / "layout.json").read_bytes())}
    entries: list[Entry] = []
    with Course(course_folder) as course, closing(pypdfium2.PdfDocument(out / "papers.pdf")) as pdf:
        for number, entry in listed.items():
            corner = pdf[number - 1].render(3, crop=(480, 730, 0, 0), grayscale=True).to_pil()
            qr_only = zxingcpp.BarcodeFormats(zxingcpp.BarcodeFormat.QRCode)
            [code] = zxingcpp.read_barcodes(corner, formats=qr_only)
            printed = find_page(course, code.text)
            assert printed, "the papers are another course's"
            entries += [entry | vars(box) | {"qr_text": code.text} for box in printed.layout.boxes]
    return entries


def filled(
    pdf: Path,
    layout: Iterable[Entry],
    answer: Callable[[Entry], str | Struck | None],
    hand: Hand,
    pages: Iterable[int] | None = None,
) -> Iterator[Image.Image]:
    """Each page of the PDF, or those in `pages` (counted from 1), with its answers written in."""
    on_page = defaultdict(list)
    for entry in layout:
        on_page[entry["page"]].append(entry)
    with closing(pypdfium2.PdfDocument(pdf)) as printed:
        for number in range(1, len(printed) + 1) if pages is None else pages:
            page = printed[number - 1].render(200 / 72, grayscale=True).to_pil().convert("L")
            for entry in on_page[number]:
                hand.write(page, entry, answer(entry) or "")
            yield page


def scanned(page: Image.Image, random: Random) -> Image.Image:
    """Through a copier at 200 dpi: skewed, shifted, and half of them upside down."""
    angle = random.uniform(-1.5, 1.5) + random.choice((0, 180))
    shift = (round(random.uniform(-2, 2) * MM), round(random.uniform(-2, 2) * MM))
    moved = page.rotate(angle, Image.Resampling.BILINEAR, translate=shift, fillcolor=255)
    return _exposed(moved, random.uniform(0.9, 1), 0.4, 3, random)


def photographed(page: Image.Image, random: Random) -> Image.Image:
    """By a 5-megapixel phone: bowed 2 to 4 mm, at a slant, any way up, unevenly lit, on a desk."""
    wide, high = 1944, 2592
    bow, towards = random.uniform(2, 4), random.uniform(0, 2 * math.pi)
    turn, zoom = random.uniform(-0.09, 0.09), random.uniform(6.3, 7.2)
    slant_x, slant_y = random.uniform(-4e-4, 4e-4), random.uniform(-4e-4, 4e-4)

    def source(column: int, row: int) -> tuple[float, float]:
        u, v = (column - wide / 2) / zoom, (row - high / 2) / zoom
        depth = 1 + slant_x * u + slant_y * v
        x = (u * math.cos(turn) - v * math.sin(turn)) / depth / PAGE_WIDTH + 0.5
        y = (u * math.sin(turn) + v * math.cos(turn)) / depth / PAGE_HEIGHT + 0.5
        dx = bow * math.cos(towards) * math.sin(math.pi * y)
        dy = bow * math.sin(towards) * math.sin(math.pi * x)
        return (x * PAGE_WIDTH + dx) * MM, (y * PAGE_HEIGHT + dy) * MM

    mesh = []
    for top in range(0, high, 108):
        for left in range(0, wide, 108):
            right, bottom = left + 108, top + 108
            quad = ((left, top), (left, bottom), (right, bottom), (right, top))
            mesh.append(((left, top, right, bottom), [v for at in quad for v in source(*at)]))
    desk = random.randint(40, 200)
    photo = page.transform(
        (wide, high), Image.Transform.MESH, mesh, Image.Resampling.BILINEAR, fillcolor=desk
    )
    lamp = Image.fromarray(
        np.array([random.uniform(0.55, 1) for _ in range(12)], "f").reshape(4, 3)
    )
    light = np.asarray(lamp.resize(photo.size, Image.Resampling.BILINEAR))
    exposed = _exposed(photo, light, random.uniform(0.6, 1.1), 4, random)
    return exposed.rotate(random.choice((0, 90, 180, 270)), expand=True)


def _exposed(
    image: Image.Image, light: Any, blur: float, grain: float, random: Random
) -> Image.Image:
    values = np.asarray(image.filter(ImageFilter.GaussianBlur(blur)), np.float32)
    noise = np.random.default_rng(random.getrandbits(32)).standard_normal(values.shape, np.float32)
    exposed = (20 + values * 0.9) * light + noise * grain
    return Image.fromarray(np.clip(exposed, 0, 255).astype(np.uint8))


def write_pdf(pages: Iterable[Image.Image], path: Path) -> Path:
    """One JPEG to a page, as a copier writes."""
    with closing(pypdfium2.PdfDocument.new()) as pdf:
        for page in pages:
            page.save(jpeg := io.BytesIO(), "JPEG", quality=70)
            image = pypdfium2.PdfImage.new(pdf)
            image.load_jpeg(io.BytesIO(jpeg.getvalue()), inline=True)
            size = [side * 72 / 200 for side in page.size]
            image.set_matrix(pypdfium2.PdfMatrix().scale(*size))
            with closing(pdf.new_page(*size)) as sheet:
                sheet.insert_obj(image)
                sheet.gen_content()
        pdf.save(path)
    return path
