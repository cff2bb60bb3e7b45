"""Lays out a batch of pages as one PDF. Worker processes import this, and nothing else of ours."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import pydyf  # type: ignore[import-untyped]
from weasyprint import CSS, HTML, Document, Page
from weasyprint.text.fonts import FontConfiguration
from weasyprint.urls import URLFetcher

# It would warn of every rule that is meant for screens.
logging.getLogger("weasyprint").setLevel(logging.ERROR)

_POINTS_PER_PIXEL = 0.75


@dataclass(frozen=True)
class FormulaOutline:
    """A formula as PDF operators, from its top left corner, and the glyphs that they call on."""

    width: float
    operators: str
    glyphs: Mapping[str, str]


@dataclass(frozen=True)
class PrintablePage:
    """One paper or key, ready to print: its HTML, and a stamp for the id of each formula's box."""

    html: str
    stamps: Mapping[str, FormulaOutline]


def print_batch(formes: Sequence[PrintablePage], css: str) -> bytes:
    """A PDF in which each forme fills whole sheets."""
    fonts, stylesheet = _house_style(css)
    pages = []
    for forme in formes:
        html = HTML(string=forme.html, url_fetcher=URLFetcher(allowed_protocols=["data"]))
        document = html.render(fonts, stylesheets=[stylesheet])
        # The HTML ends by asking for a fresh sheet, so all before its last page is whole sheets.
        pages += [(page, forme) for page in document.pages[:-1]]
    inks = [_ink(page, forme) for page, forme in pages]
    glyphs = {n: g for forme in formes for s in forme.stamps.values() for n, g in s.glyphs.items()}
    batch = document.copy([page for page, _forme in pages])
    return bytes(batch.write_pdf(finisher=partial(_stamp, inks, glyphs)))


@cache
def _house_style(css: str) -> tuple[FontConfiguration, CSS]:
    return FontConfiguration(), CSS(string=css)


def _ink(page: Page, forme: PrintablePage) -> str:
    """Operators that draw a page's formulas, wherever their boxes were laid out."""
    unit = _POINTS_PER_PIXEL
    operators = [f"{unit} 0 0 {-unit} 0 {page.height * unit:.2f} cm"]
    for id, stamp in forme.stamps.items():
        if id in page.anchors:
            left, top, right, _bottom = page.anchors.pop(id)
            k = (right - left) / stamp.width
            operators.append(f"q {k:.4f} 0 0 {k:.4f} {left:.2f} {top:.2f} cm {stamp.operators} Q")
    return "\n".join(operators)


def _stamp(inks: Sequence[str], glyphs: Mapping[str, str], _batch: Document, pdf: Any) -> None:
    """Store each glyph once, and draw each page's ink over what is there."""

    def add(operators: str, **entries: object) -> bytes:
        stream = pydyf.Stream([operators], entries, compress=True)
        pdf.add_object(stream)
        return bytes(stream.reference)

    def follow(reference: bytes) -> Any:
        return pdf.objects[int(reference.split()[0])]

    form = {"Subtype": "/Form", "BBox": pydyf.Array([-1000, -1000, 1000, 1000])}
    forms = {name: add(outline, **form) for name, outline in glyphs.items()}
    save = add("q")
    for reference, ink in zip(pdf.page_references, inks, strict=True):
        page = follow(reference)
        follow(page["Resources"])["XObject"].update(forms)
        page["Contents"] = pydyf.Array([save, page["Contents"], add(f"Q\n{ink}")])
