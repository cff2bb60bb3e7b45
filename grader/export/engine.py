"""The HTML engine, PlutoPrint: lays out a document, and tells where its marked places fell."""

import io
from collections.abc import Iterator
from ctypes import byref, c_int, create_string_buffer

import plutoprint
import pypdfium2
from pypdfium2 import raw as pdfium

from grader.export.typesetting import FONT
from grader.paper_layout import PAGE_HEIGHT, Cell

_FONT_URL = "font:formulas"
_FONT_CSS = f"@font-face {{ font-family: formulas; src: url({_FONT_URL}) }}"


class _OnlyOurFont(plutoprint.ResourceFetcher):
    """Keeps the engine from the network and the disk. It reads `data:` addresses by itself."""

    font = plutoprint.ResourceData(FONT.read_bytes(), "font/ttf")

    def fetch_url(self, url: str) -> plutoprint.ResourceData:
        return self.font if url == _FONT_URL else plutoprint.ResourceData(b"")


def lay_out(html: str, css: str) -> plutoprint.Book:
    """A document on A4, without its links of the class `probe`, which are only for `probes`."""
    return _load(html, css + ".probe { display: none }")


def probes(html: str, css: str) -> list[dict[str, Cell]]:
    """For each page, the area of each link by its address. The engine tells no other positions."""
    proof = io.BytesIO()
    _load(html, css).write_to_pdf_stream(proof)
    with pypdfium2.PdfDocument(proof.getvalue()) as pdf:
        return [dict(_links(pdf, page)) for page in pdf]


def _load(html: str, css: str) -> plutoprint.Book:
    book = plutoprint.Book(plutoprint.PAGE_SIZE_A4)
    book.custom_resource_fetcher = _OnlyOurFont()
    book.load_html(html, user_style=_FONT_CSS + css)
    return book


def _links(pdf: pypdfium2.PdfDocument, page: pypdfium2.PdfPage) -> Iterator[tuple[str, Cell]]:
    position, link, area = c_int(), pdfium.FPDF_LINK(), pdfium.FS_RECTF()
    while pdfium.FPDFLink_Enumerate(page, byref(position), byref(link)):
        address = create_string_buffer(64)  # A longer one is no probe's, and is left empty.
        pdfium.FPDFAction_GetURIPath(pdf, pdfium.FPDFLink_GetAction(link), address, len(address))
        pdfium.FPDFLink_GetAnnotRect(link, area)
        left, right = sorted(x / plutoprint.UNITS_MM for x in (area.left, area.right))
        top, bottom = sorted(PAGE_HEIGHT - y / plutoprint.UNITS_MM for y in (area.top, area.bottom))
        yield address.value.decode("latin-1"), (left, top, right - left, bottom - top)
