"""The text of an answer sheet that was saved from a word processor, or as a PDF."""

import io
import json
import re
import subprocess
import sys
import zipfile
from dataclasses import dataclass
from functools import lru_cache
from xml.etree import ElementTree

from striprtf.striprtf import rtf_to_text

from grader.decoding import decode
from grader.lms import limits
from grader.sandbox.file_formats import file_format

# Raised text, struck-out text, equations and pictures. As plain text, 0,6² would become 0,62.
_RTF_EXTRAS = r"\\(super\b|up[1-9]|strike(?!0)|striked1|mmath|pict|object|NeXTGraphic)"
_DOCX_EXTRAS = (
    r'"superscript"|<w:position w:val="[1-9]|<w:d?strike( w:val="(true|1|on)")? ?/>'
    r"|<m:oMath|<w:(drawing|pict|object)"
)
_ODT_EXTRAS = r'text-position="(super|[1-9])|line-through-style="solid"|<draw:|<text:deletion'
_STYLE = re.compile(r"<(?:w|style):style ")
_STYLE_NAME = re.compile(r'(?:w:styleId|style:name)="([^"]*)"')
_STYLE_USE = re.compile(r'(?:Style w:val|style-name)="([^"]*)"')
_INDENT = "    "
_TWIPS_IN_A_SPACE = 180  # so that Word's tab, of half an inch, is as deep as _INDENT


@dataclass(frozen=True)
class Document:
    text: str
    has_extras: bool
    """Whether it also holds what plain text cannot, so that it may say more than its text."""


@lru_cache(maxsize=4)  # a batch asks once whose file it is, and again for its answers
def read_document(data: bytes) -> Document | None:
    """The text of a DOCX, ODT, RTF or PDF file. None for any other, and for a damaged one."""
    try:
        match file_format(data):
            case "DOCX":
                xml = _member(data, "word/document.xml")
                styles = _styles_used(xml, data, "word/styles.xml")
                return Document(
                    _docx(ElementTree.fromstring(xml)), _has(_DOCX_EXTRAS, xml + styles)
                )
            case "OpenDocument":
                xml = _member(data, "content.xml")
                styles = _styles_used(xml, data, "styles.xml")
                return Document(_odt(ElementTree.fromstring(xml)), _has(_ODT_EXTRAS, xml + styles))
            case "RTF" if len(data) <= limits.DOCUMENT_BYTES:
                rtf = decode(data)
                text = rtf_to_text(re.sub(r"\\cell\b", r"\\par", rtf))  # a cell is a line
                return Document(text, _has(_RTF_EXTRAS, rtf))
            case "PDF":
                # A damaged PDF can crash or stall its reader, which is not safe for threads either.
                command = [sys.executable, "-P", "-m", "grader.lms.pdf_text"]
                done = subprocess.run(
                    command, input=data, capture_output=True, check=True, timeout=limits.PDF_SECONDS
                )
                return Document(*json.loads(done.stdout))
    except (*limits.ZIP_FAULTS, LookupError, SyntaxError, TypeError, subprocess.SubprocessError):
        pass
    return None


def _has(pattern: str, markup: str) -> bool:
    return re.search(pattern, markup) is not None


def _member(data: bytes, name: str) -> str:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        info = archive.getinfo(name)
        is_usual = info.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
        if info.file_size > limits.DOCUMENT_BYTES or not is_usual:
            raise ValueError(name)
        with archive.open(info) as file:
            return file.read(info.file_size).decode()


def _styles_used(xml: str, data: bytes, name: str) -> str:
    """The markup of the named styles that a text uses, since a style can raise or strike it too."""
    try:
        styles = _STYLE.split(_member(data, name))[1:]
    except KeyError:
        return ""
    used = set(_STYLE_USE.findall(xml))
    return "".join(
        style.partition(":style>")[0]
        for style in styles
        if (named := _STYLE_NAME.search(style)) and named[1] in used
    )


def _name(element: ElementTree.Element) -> str:
    return element.tag.rpartition("}")[2]


def _attribute(element: ElementTree.Element, name: str, default: str) -> str:
    return next((v for key, v in element.items() if key.endswith(f"}}{name}")), default)


def _docx(element: ElementTree.Element) -> str:
    """python-docx would drop the symbol that Word makes of `-->`, and the depth of a list."""
    match _name(element):
        case "t":
            return element.text or ""
        case "tab":
            return "" if element.attrib else "\t"  # with attributes, it is a tab stop
        case "br" | "cr":
            return "\n"
        case "noBreakHyphen":
            return "-"
        case "sym":
            return chr(int(_attribute(element, "char", "FFFD"), 16) & 0xFFFF)
        case "ilvl":
            return _INDENT * min(int(_attribute(element, "val", "0")), 9)
        case "pPr" if all(_name(child) != "numPr" for child in element):
            return "".join(_margin(child) for child in element if _name(child) == "ind")
        case "del" | "moveFrom" | "pPrChange":
            return ""
        case name:
            return "".join(map(_docx, element)) + ("\n" if name == "p" else "")


def _margin(indent: ElementTree.Element) -> str:
    """A paragraph's indent as spaces. Word makes one of a tab that begins a line."""
    left, start, first, hanging = (
        round(int(twips) / _TWIPS_IN_A_SPACE) if re.fullmatch("[0-9]{1,6}", twips) else 0
        for name in ("left", "start", "firstLine", "hanging")
        for twips in [_attribute(indent, name, "0")]
    )
    return " " * min(left + start + first - hanging, 200)


def _odt(element: ElementTree.Element, depth: int = -1) -> str:
    match name := _name(element):
        case "s":
            return " " * min(int(_attribute(element, "c", "1")), 200)
        case "tab":
            return "\t"
        case "line-break":
            return "\n"
        case "annotation":
            return ""
    depth += name == "list"
    if name not in ("p", "h", "span", "a"):
        return "".join(_odt(child, depth) for child in element)
    text = (element.text or "") + "".join(_odt(c, depth) + (c.tail or "") for c in element)
    return f"{_INDENT * depth}{text}\n" if name in ("p", "h") else text
