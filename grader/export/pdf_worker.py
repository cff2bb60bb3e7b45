"""Lays out a batch of papers as one PDF. Runs in workers, so it imports few of our modules.

Each page is two layers. The body flows from page to page. The frame is made once the body is laid
out, and has the head, the foot and all that a scanner looks for.
"""

import base64
import hashlib
import io
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import plutoprint

from exercises.refusal import Refusal
from grader.export.engine import lay_out, probes
from grader.export.page_marks import page_marks
from grader.export.pictures import without_pictures
from grader.export.typesetting import typeset
from grader.paper_layout import Box, Cell, PageLayout, Printing

_NAME_LENGTH = 12  # 60 bits, which leave the QR code at its smallest size
_FRAME_CSS = "@page { margin: 0 } .frame { height: 296mm } .frame + .frame { break-before: page }"

_Places = Mapping[str, Cell]
"""The probes of one page."""


@dataclass(frozen=True)
class PrintablePaper:
    """One paper or answer key, as HTML."""

    html: str
    frame: str
    """The head and foot of each page."""
    boxes: Mapping[str, Box] = field(default_factory=dict)
    """By the address of a link of the class `probe`, which fills the room kept for the box."""
    seed: int | None = None
    """A secret number of this paper's own. A key has none, and so gets no marks or QR code."""
    decimal_mark: str = "."


def print_batch(papers: Sequence[PrintablePaper], css: str) -> tuple[bytes, list[Printing]]:
    """One PDF of all the papers, and their layouts. Each has an even number of pages."""
    pdf = io.BytesIO()
    with plutoprint.PDFCanvas.create_for_stream(pdf, plutoprint.PAGE_SIZE_A4) as canvas:
        canvas.scale(plutoprint.UNITS_PX, plutoprint.UNITS_PX)
        printings = [_print(paper, css, canvas) for paper in papers]
    return pdf.getvalue(), printings


def _print(paper: PrintablePaper, css: str, canvas: plutoprint.PDFCanvas) -> Printing:
    html, pictures = without_pictures(typeset(paper.html))
    body = lay_out(html, css)
    used = body.get_page_count()
    pages: list[_Places] = [*probes(html, css)] if paper.boxes or pictures else [{}] * used
    if used % 2:
        pages.append({})
    printing = _printing(pages, paper)
    frames = lay_out("".join(_frames(paper, printing, used)), css + _FRAME_CSS)
    for page, places in enumerate(pages):
        if page < used:
            body.render_page(canvas, page)
        for address, area in places.items():
            if address in pictures:
                pictures[address].draw(canvas, area)
        frames.render_page(canvas, page)
        canvas.show_page()
    return printing


def _frames(paper: PrintablePaper, printing: Printing, used: int) -> Iterator[str]:
    yield "<!doctype html>"
    for page in range(1, len(printing.pages) + 1):
        marks = "" if paper.seed is None else page_marks(printing, page, paper.decimal_mark)
        yield f'<div class="frame{" spare" if page > used else ""}">{paper.frame}{marks}</div>'


def _printing(pages: Sequence[_Places], paper: PrintablePaper) -> Printing:
    """Where the boxes were laid out, named by a hash: another layout has other QR codes."""
    for address, box in paper.boxes.items():
        if sum(address in places for places in pages) != 1:
            raise Refusal(f"{box.item} has an answer that does not fit on one page. Shorten it.")
    layouts = tuple(_layout(places, paper) for places in pages)
    described = "\n".join([str(paper.seed), *(layout.to_json() for layout in layouts)])
    name = base64.b32encode(hashlib.sha256(described.encode()).digest()).decode()
    return Printing(name[:_NAME_LENGTH], layouts)


def _layout(places: _Places, paper: PrintablePaper) -> PageLayout:
    def moved(cells: tuple[Cell, ...], room: Cell) -> tuple[Cell, ...]:
        left, top = room[:2]
        return tuple((round(left + x, 2), round(top + y, 2), w, h) for x, y, w, h in cells)

    boxes = []
    for address, box in paper.boxes.items():
        if at := places.get(address):
            boxes.append(replace(box, cells=moved(box.cells, at), again=moved(box.again, at)))
    return PageLayout(tuple(boxes))
