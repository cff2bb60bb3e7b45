"""Recognises documents and pictures by how they begin, whatever their files are called."""

import re

from exercises.text import Text
from grader.decoding import decode
from grader.translation import translator

_ = translator("sandbox")

_TAGS = "html|head|meta|body|div|pre|p|span|table"
_BEGINNINGS = {
    "RTF": r"\s*\{\\rtf",
    "PDF": r"\s*%PDF-",
    "PostScript": r"%!PS",
    "HTML": rf"(?is)\s*(?:<!--.*?-->\s*|<\?xml[^>]*>\s*)?<(?:!doctype html|(?:{_TAGS})[\s>])",
    "XML": r"\s*<\?xml",
    "MHTML": r"(?i)MIME-Version:|From: <Saved by",
    "LaTeX": r"(?:\s|%.*\n)*+\\documentclass",
}
_SIGNATURES = {
    "DOCX": rb"(?s)PK\x03\x04.*word/document",
    "XLSX": rb"(?s)PK\x03\x04.*xl/workbook",
    "OpenDocument": rb"(?s)PK\x03\x04.*opendocument",
    "ZIP": rb"PK\x03\x04",
    "DOC/XLS": rb"\xd0\xcf\x11\xe0",
    "PNG": rb"\x89PNG",
    "JPEG": rb"\xff\xd8\xff",
}


def file_format(data: bytes) -> str | None:
    """The name of a file's format, if we know it and it is not plain text."""
    start = decode(data[:4096])
    found = [kind for kind, signature in _SIGNATURES.items() if re.match(signature, data)]
    found += [kind for kind, beginning in _BEGINNINGS.items() if re.match(beginning, start)]
    return found[0] if found else None


def format_fault(name: str, data: bytes) -> Text | None:
    """What to tell a student whose file is in a format that we know, and could not read."""
    if not (found := file_format(data)):
        return None
    return _(
        "{name} is not a text file: it was saved as {format}, which we cannot read. Renaming it "
        "does not change that. Save answers as plain text, and code as a script or a notebook.",
        name=name,
        format=found,
    )
