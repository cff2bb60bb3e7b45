"""A program that reads a PDF from stdin, and prints its text for `documents.read_document`."""

import json
import re
import sys
from contextlib import suppress
from itertools import pairwise

import pypdfium2
from pypdfium2 import raw

from grader.lms import limits

_PAGE_NUMBER = re.compile(r"(?im)^ *(page|p[áa]g(ina|\.)) \d+( (of|de) \d+)? *$")
# A page wraps a long comment, and the rest of it has no #.
_WRAPPED_COMMENT = re.compile(r"(?m)^(#.{55,})\n(?![#\[]|[\w.-]+ *=)")


def read_pdf(data: bytes) -> tuple[str, bool]:
    """The text, and whether there is also a picture, an annotation or a raised digit."""
    document = pypdfium2.PdfDocument(data)
    if len(document) > limits.PDF_PAGES:
        raise ValueError("too many pages")
    texts, has_extras = [], False
    for page in document:
        letters = page.get_textpage()
        texts.append(letters.get_text_range().replace("\r\n", "\n"))
        pictures = page.get_objects(filter=[raw.FPDF_PAGEOBJ_IMAGE])
        has_extras |= any(True for _ in pictures) or _has_a_power(letters)
        has_extras |= raw.FPDFPage_GetAnnotCount(page) > 0  # text typed over the page, or ink
    text = _PAGE_NUMBER.sub("", "\n".join(texts))
    return _WRAPPED_COMMENT.sub(r"\1 ", text), has_extras


def _has_a_power(letters: pypdfium2.PdfTextPage) -> bool:
    """Whether a digit or a bracket is followed by smaller type."""
    sized = (
        (letter, raw.FPDFText_GetFontSize(letters, at))
        for at in range(letters.count_chars())
        if not (letter := chr(raw.FPDFText_GetUnicode(letters, at))).isspace()
    )
    return any(
        base in "0123456789)" and power in "0123456789-−" and small < 0.95 * size
        for (base, size), (power, small) in pairwise(sized)
    )


if __name__ == "__main__":
    with suppress(ImportError, ValueError):  # only Linux enforces this
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (limits.PDF_MEMORY, limits.PDF_MEMORY))
    json.dump(read_pdf(sys.stdin.buffer.read()), sys.stdout)
