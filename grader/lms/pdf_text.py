"""A program that reads a PDF from stdin, and prints its text for `documents.read_document`."""

import ctypes
import json
import math
import re
import sys
import textwrap
from contextlib import suppress
from itertools import pairwise

import pypdfium2
from pypdfium2 import raw

from grader.lms import limits

_PAGE_NUMBER = re.compile(r"(?im)^ *(page|p[áa]g(ina|\.)) \d+( (of|de) \d+)? *$")
# A page wraps a long comment, and the rest of it has no #.
_WRAPPED_COMMENT = re.compile(r"(?m)^( *#.{55,})\n *+(?![#\[]|[\w.-]+ *=)")
_POINTS_IN_A_SPACE = 3


def read_pdf(data: bytes) -> tuple[str, bool]:
    """The text, and whether there is also a picture, an annotation, a power or a strike-out."""
    document = pypdfium2.PdfDocument(data)
    if len(document) > limits.PDF_PAGES:
        raise ValueError("too many pages")
    texts, has_extras = [], False
    for page in document:
        letters = page.get_textpage()
        texts.append(_indented_text(letters))
        pictures = page.get_objects(filter=[raw.FPDF_PAGEOBJ_IMAGE])
        has_extras |= any(True for _ in pictures) or _has_a_power(letters)
        has_extras |= _has_a_strike(page, letters)
        has_extras |= raw.FPDFPage_GetAnnotCount(page) > 0  # text typed over the page, or ink
    text = textwrap.dedent(_PAGE_NUMBER.sub("", "\n".join(texts)))
    return _WRAPPED_COMMENT.sub(r"\1 ", text), has_extras


def _indented_text(letters: pypdfium2.PdfTextPage) -> str:
    """A page's lines, each with spaces for its distance from the page's edge."""
    lines, start = [], 0
    x, y = ctypes.c_double(), ctypes.c_double()
    for line in letters.get_text_range().split("\r\n"):
        first = raw.FPDFText_GetCharIndexFromTextIndex(
            letters, start + len(line) - len(line.lstrip())
        )
        raw.FPDFText_GetCharOrigin(letters, first, x, y)
        lines.append(" " * min(round(x.value / _POINTS_IN_A_SPACE), 200) + line.lstrip())
        start += len(line.encode("utf-16-le")) // 2 + 2
    return "\n".join(lines)


def _has_a_strike(page: pypdfium2.PdfPage, letters: pypdfium2.PdfTextPage) -> bool:
    """Whether a rule crosses a digit, or a letter with no tail for an underline to cross."""
    for path in page.get_objects(filter=[raw.FPDF_PAGEOBJ_PATH], max_depth=1):
        left, bottom, right, top = path.get_bounds()
        middle = (bottom + top) / 2
        if top - bottom < 3 < right - left:
            crossed = letters.get_text_bounded(left, middle - 0.05, right, middle + 0.05)
            if re.search("[0-9aeiou]", crossed):
                return True
    return False


def _has_a_power(letters: pypdfium2.PdfTextPage) -> bool:
    """Whether a digit or a bracket is followed by smaller type."""
    sized = (
        (letter, _type_size(letters, at))
        for at in range(letters.count_chars())
        if not (letter := chr(raw.FPDFText_GetUnicode(letters, at))).isspace()
    )
    return any(
        base in "0123456789)" and power in "0123456789-−" and small < 0.95 * size
        for (base, size), (power, small) in pairwise(sized)
    )


def _type_size(letters: pypdfium2.PdfTextPage, at: int) -> float:
    """Some programs write all their text in size 1, and scale it."""
    scale = raw.FS_MATRIX()
    raw.FPDFText_GetMatrix(letters, at, scale)
    return float(raw.FPDFText_GetFontSize(letters, at) * math.hypot(scale.a, scale.b))


if __name__ == "__main__":
    with suppress(ImportError, ValueError):  # only Linux enforces this
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (limits.PDF_MEMORY, limits.PDF_MEMORY))
    json.dump(read_pdf(sys.stdin.buffer.read()), sys.stdout)
