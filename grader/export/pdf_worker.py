"""Lays out a batch of papers as one PDF. Runs in workers, so it imports few of our modules."""

import base64
import hashlib
import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import Any

import pydyf  # type: ignore[import-untyped]
from weasyprint import CSS, HTML, Document, Page
from weasyprint.text.fonts import FontConfiguration
from weasyprint.urls import URLFetcher

from grader.export.page_marks import corner_marks, outlines, qr_code
from grader.paper_layout import Box, Cell, PageLayout, Printing, qr_text

# WeasyPrint would warn about every CSS rule that is meant for screens.
logging.getLogger("weasyprint").setLevel(logging.ERROR)

_POINTS_PER_PIXEL = 0.75
_PIXELS_PER_MM = 96 / 25.4
_NAME_LENGTH = 12  # 60 bits, which leave the QR code at its smallest size


@dataclass(frozen=True)
class FormulaOutline:
    """A formula as PDF drawing operators, from its top left corner, and the glyphs they use."""

    width: float
    operators: str
    glyphs: Mapping[str, str]


@dataclass(frozen=True)
class PrintablePage:
    """One paper or answer key: its HTML, and its formulas by the id of their placeholders."""

    html: str
    formulas: Mapping[str, FormulaOutline]
    boxes: Mapping[str, Box] = field(default_factory=dict)
    """By the id of their placeholders, from whose corners their cells are measured."""
    seed: int | None = None
    """A secret number of this paper's own. A key has none, and so gets no marks or QR code."""
    decimal_mark: str = "."


def print_batch(papers: Sequence[PrintablePage], css: str) -> tuple[bytes, list[Printing]]:
    """One PDF of all the papers, and their layouts. Each has an even number of pages."""
    fonts, stylesheet = _fonts_and_css(css)
    pages, overlays, printings = [], [], []
    for paper in papers:
        html = HTML(string=paper.html, url_fetcher=URLFetcher(allowed_protocols=["data"]))
        document = html.render(fonts, stylesheets=[stylesheet])
        # The HTML ends with a break to a right-hand page. Dropping that page leaves an even count.
        own = document.pages[:-1]
        printing = _printing(own, paper)
        for number, page in enumerate(own, start=1):
            marks = "" if paper.seed is None else _marks(printing, number, paper.decimal_mark)
            overlays.append(f"{_overlay(page, paper)}\n{marks}")
        pages += own
        printings.append(printing)
    glyphs = {n: g for p in papers for f in p.formulas.values() for n, g in f.glyphs.items()}
    pdf = document.copy(pages).write_pdf(finisher=partial(_draw_overlays, overlays, glyphs))
    return bytes(pdf), printings


def _printing(pages: Sequence[Page], paper: PrintablePage) -> Printing:
    """Where the boxes were laid out, named by a hash: another layout has other QR codes."""
    layouts = tuple(_layout(page, paper) for page in pages)
    assert sum(len(layout.boxes) for layout in layouts) == len(paper.boxes)
    described = "\n".join([str(paper.seed), *(layout.to_json() for layout in layouts)])
    name = base64.b32encode(hashlib.sha256(described.encode()).digest()).decode()
    return Printing(name[:_NAME_LENGTH], layouts)


def _layout(page: Page, paper: PrintablePage) -> PageLayout:
    def moved(cells: tuple[Cell, ...], corner: Sequence[float]) -> tuple[Cell, ...]:
        left, top = (pixels / _PIXELS_PER_MM for pixels in corner[:2])
        return tuple((round(left + x, 2), round(top + y, 2), w, h) for x, y, w, h in cells)

    boxes = []
    for id, box in paper.boxes.items():
        if at := page.anchors.pop(id, None):
            boxes.append(replace(box, cells=moved(box.cells, at), again=moved(box.again, at)))
    return PageLayout(tuple(boxes))


def _marks(printing: Printing, page: int, decimal_mark: str) -> str:
    """PDF operators, to follow `_overlay`, for a page's corner marks, QR code and boxes."""
    operators = [f"{_PIXELS_PER_MM:.6f} 0 0 {_PIXELS_PER_MM:.6f} 0 0 cm", corner_marks()]
    operators.append(qr_code(qr_text(printing.name, page)))
    for box in printing.pages[page - 1].boxes:
        operators += outlines(box, decimal_mark)
    return "\n".join(operators)


@cache
def _fonts_and_css(css: str) -> tuple[FontConfiguration, CSS]:
    return FontConfiguration(), CSS(string=css)


def _overlay(page: Page, paper: PrintablePage) -> str:
    """PDF operators that draw a page's formulas where their placeholders were laid out."""
    unit = _POINTS_PER_PIXEL
    operators = [f"{unit} 0 0 {-unit} 0 {page.height * unit:.2f} cm"]
    for id, formula in paper.formulas.items():
        if id in page.anchors:
            left, top, right, _bottom = page.anchors.pop(id)
            k = (right - left) / formula.width
            operators.append(f"q {k:.4f} 0 0 {k:.4f} {left:.2f} {top:.2f} cm {formula.operators} Q")
    return "\n".join(operators)


def _draw_overlays(
    overlays: Sequence[str], glyphs: Mapping[str, str], _batch: Document, pdf: Any
) -> None:
    """Store each glyph in the PDF once, and draw each page's overlay on top of its content."""

    def add(operators: str, **entries: object) -> bytes:
        stream = pydyf.Stream([operators], entries, compress=True)
        pdf.add_object(stream)
        return bytes(stream.reference)

    def follow(reference: bytes) -> Any:
        return pdf.objects[int(reference.split()[0])]

    form = {"Subtype": "/Form", "BBox": pydyf.Array([-1000, -1000, 1000, 1000])}
    forms = {name: add(outline, **form) for name, outline in glyphs.items()}
    save = add("q")
    for reference, overlay in zip(pdf.page_references, overlays, strict=True):
        page = follow(reference)
        follow(page["Resources"])["XObject"].update(forms)
        page["Contents"] = pydyf.Array([save, page["Contents"], add(f"Q\n{overlay}")])
