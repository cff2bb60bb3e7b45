"""Lays out a batch of papers as one PDF. Runs in workers, so it imports none of our modules."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import pydyf  # type: ignore[import-untyped]
from weasyprint import CSS, HTML, Document, Page
from weasyprint.text.fonts import FontConfiguration
from weasyprint.urls import URLFetcher

# WeasyPrint would warn about every CSS rule that is meant for screens.
logging.getLogger("weasyprint").setLevel(logging.ERROR)

_POINTS_PER_PIXEL = 0.75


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


def print_batch(papers: Sequence[PrintablePage], css: str) -> bytes:
    """One PDF of all the papers. Each has an even number of pages, for two-sided printing."""
    fonts, stylesheet = _fonts_and_css(css)
    pages = []
    for paper in papers:
        html = HTML(string=paper.html, url_fetcher=URLFetcher(allowed_protocols=["data"]))
        document = html.render(fonts, stylesheets=[stylesheet])
        # The HTML ends with a break to a right-hand page. Dropping that page leaves an even count.
        pages += [(page, paper) for page in document.pages[:-1]]
    overlays = [_overlay(page, paper) for page, paper in pages]
    glyphs = {n: g for p in papers for f in p.formulas.values() for n, g in f.glyphs.items()}
    batch = document.copy([page for page, _paper in pages])
    return bytes(batch.write_pdf(finisher=partial(_draw_formulas, overlays, glyphs)))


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


def _draw_formulas(
    overlays: Sequence[str], glyphs: Mapping[str, str], _batch: Document, pdf: Any
) -> None:
    """Store each glyph in the PDF once, and draw each page's formulas on top of its content."""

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
