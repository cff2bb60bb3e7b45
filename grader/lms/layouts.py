"""How Moodle and Canvas name the files in a download."""

import re
import unicodedata
from dataclasses import dataclass
from typing import Literal

from grader.decoding import decode

_MOODLE = re.compile(
    r"(?P<name>.+?)(?:_(?P<number>\d+))?_assignsubmission_(?P<plugin>[a-z0-9]+)(?:_(?P<file>.*))?"
)
_CANVAS = re.compile(
    r"(?P<name>.*?)_(?P<late>LATE_|late_)?(?P<number>\d+)_(?:\d+_(?P<file>.+)|(?P<page>text|link)\.html)"
)
_CANVAS_ANONYMOUS = re.compile(
    r"(?P<late>LATE_)?(?P<name>anon)_(?P<number>[A-Za-z0-9]{5})_"
    r"(?:\d+_(?P<file>.+)|(?P<page>text|link)\.html)"
)
_BLOCKS = ["p", "div", "li", "tr", "pre", "h1", "h2", "h3", "h4", "h5", "h6"]


@dataclass(frozen=True, slots=True)
class Label:
    """What an LMS wrote in one part of a path.

    `number` is Moodle's participant (or group) number, or Canvas's user id. `file` is the
    student's own name for the file, and empty on a folder. `form` is how the work was sent.
    """

    lms: Literal["moodle", "canvas"]
    name: str
    number: str
    file: str
    form: Literal["file", "text", "link"] = "file"
    late: bool = False


def moodle_label(part: str) -> Label | None:
    """Parse Moodle's name for a folder, or for a file if the download was made without folders."""
    found = _MOODLE.fullmatch(part) if "_assignsubmission_" in part else None
    if not found:
        return None
    name, number, file = found["name"], found["number"] or "", found["file"] or ""
    return Label(
        "moodle", name, number, file, "text" if found["plugin"] == "onlinetext" else "file"
    )


def canvas_label(part: str) -> Label | None:
    """Parse Canvas's name for a file. A suffix such as `-1` is kept: it may be the student's."""
    found = _CANVAS_ANONYMOUS.fullmatch(part) or _CANVAS.fullmatch(part)
    if not found:
        return None
    name, number, late = found["name"], found["number"], bool(found["late"])
    if not all(map(_canvas_keeps, name)):
        return None
    if page := found["page"]:
        form: Literal["text", "link"] = "text" if page == "text" else "link"
        return Label("canvas", name, number, f"{page}.html", form, late)
    return Label("canvas", name, number, found["file"], late=late)


def _canvas_keeps(letter: str) -> bool:
    """Whether Canvas leaves this in a name. Its word characters, unlike Python's, include marks.

    Many marks have no composed form: the vowels of Hindi and Thai, or the dot of a lower-cased İ.
    """
    category = unicodedata.category(letter)
    return category[0] in "LMN" or category == "Pc" or letter == "-"


def plain_text(page: bytes) -> bytes:
    """What a student typed in an LMS's editor, line for line, from the page that holds it."""
    from bs4 import BeautifulSoup  # slow to import

    markup = decode(page).replace("<![", "<! [")  # the parser rejects an unknown marked section
    soup = BeautifulSoup(f"<div>{markup}</div>", "html.parser")
    for extra in soup.select("head, script, style, body > h1:first-child"):
        extra.extract()  # Canvas heads the page with the assignment and the student's name
    for string in soup.find_all(string=True):
        after_break = getattr(string.previous_sibling, "name", None) in ("br", *_BLOCKS)
        if after_break and string.startswith(("\n", "\r")):
            string.replace_with(string.lstrip("\r\n"))
    for line_break in soup.find_all("br"):
        line_break.replace_with("\n")
    for block in soup.find_all(_BLOCKS):
        block.insert(0, "\0")
        block.append("\0")
    text = re.sub(r"\n?\0+", "\n", soup.get_text().replace("\xa0", " "))
    return text.strip().encode("utf-8", errors="replace") + b"\n"
