"""Cuts a typed tree into lines, each with its indentation, whatever drew or printed it.

Bullets, numbering and a drawing's stems count as indentation. A dict becomes an outline, with a
line for each key and each leaf. Nothing here knows the table's names.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from exercises.text import Text
from grader.marking.marks import Unreadable
from grader.translation import translator

_ = translator("trees")

_SHOWN = 80  # characters of a line, in a message

# What Markdown, Weka and `treegrade solve` print around a tree.
_NO_CONTENT = re.compile(
    r"[|│┃ ]*|```\w*|-{3,}|=== Classifier model .*===|J48 (?:un)?pruned tree|Id3|RandomTree|={3,}"
    r"|(?:Number of Leaves|Size of the tree) ?: ?[0-9]+"
    r"|(?:Counts are in the order|As contagens seguem a ordem) \(.*\)\."
)
_STEMS = re.compile(r"^[\s|\u2500-\u257f]+")
# U+F0A7 and its neighbours are the bullets and arrows of Word's symbol fonts.
_MARK = re.compile(
    r"(?:(?P<bullet>-{1,2}>|[+`\\]?[-–—_]++(?!>|[0-9.,]+\b)|[*+•◦‣○●▪■□·►➢→↳\uf0a7-\uf0fc]|o(?=\s))"
    r"|(?P<number>[0-9]{1,3}(?:\.[0-9]{1,3}){1,30}[.)]?|(?:[0-9]{1,3}|[a-z]|[ivx]{2,4})[.)])(?=\s))?"
    r"\s*(?P<label>(?:(?:r|rule|regra) ?[0-9]{1,3} ?[-–:.)])?)",
    re.IGNORECASE,
)
_DASH_BULLET = re.compile(r"[-+]+\s+(?!\s|[-=]+>|[→:])")

_DICT = re.compile(r"(?:\w+ ?= ?)?(?=\{\s*+(?:[\"'“‘}]|np\.|[^{}]*:\s*\{))")
_QUOTED = r""" "(?:\\.|[^"\\])*" | '(?:\\.|[^'\\])*' | [“”][^“”]*[“”] | [‘’][^‘’]*[‘’] """
_TOKEN = re.compile(
    rf"""\s*+(?: (?P<sign>[{{}}:,])
    | (?:np\.\w+\()? (?: (?P<quoted>{_QUOTED}) | (?P<bare>[^{{}}\[\]():,"'\n]+) ) \)? )""",
    re.VERBOSE,
)
_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|(.))")
# The tokens that may follow each token of a dict.
_FOLLOWS = {
    "": ("{",),
    "{": ("key",),
    "key": (":",),
    ":": ("{", "leaf"),
    "leaf": (",", "}"),
    ",": ("key", "}"),
    "}": (",", "}"),
}

Indent = tuple[int, int]
"""The width of a line's whole margin and then, to break a tie, of the blanks that begin it."""


class Reading(NamedTuple):
    indent: Indent
    text: str


@dataclass(frozen=True)
class Line:
    """A line as typed, and the ways to read it: its `-` may be a bullet, or part of a name."""

    number: int
    text: str
    likeliest: Reading
    """With the whole margin taken off. A message is about this reading."""
    readings: tuple[Reading, ...]
    """In the order in which to try them."""

    def fault(self, fault: Text) -> Unreadable:
        """An error that quotes this line."""
        return _on_line(self.number, self.text, fault)


def split_lines(text: str) -> list[Line]:
    """The lines of an answer that say something about the tree."""
    rows = ["" if _NO_CONTENT.fullmatch(_tidy(row)) else row for row in text.splitlines()]
    whole = "\n".join(rows).rstrip()
    if opening := _DICT.match(whole, len(whole) - len(whole.lstrip())):
        return list(_dict_lines(whole, opening.end()))
    return [_line(number, row.expandtabs(4)) for number, row in enumerate(rows, 1) if row]


def short(text: str) -> str:
    """A student's text, cut to fit in a message."""
    text = text.strip()
    return text if len(text) <= _SHOWN else text[: _SHOWN - 1] + "…"


def _line(number: int, row: str) -> Line:
    stems = len(row) - len(_STEMS.sub("", row))
    mark = _MARK.match(row, stems)
    assert mark  # it matches the empty text
    # `9.` and `10.` are as deep as each other, and `9.1` is deeper.
    width = 2 * len(re.findall(r"\w+", mark["number"] or ""))
    if mark["bullet"]:
        width = len(mark["bullet"]) + 1
    blanks = len(row) - len(row.lstrip())
    bare = Reading((stems + width, blanks), _tidy(row[mark.end() :]))
    labelled = Reading(bare.indent, _tidy(row[mark.start("label") :]))
    marked = Reading((stems, blanks), _tidy(row[stems:]))
    # Names are compared without their spaces, and `- 1` must not pass for the value -1.
    is_bullet = _DASH_BULLET.match(marked.text)
    order = (labelled, bare, marked) if is_bullet else (marked, labelled, bare)
    whole = Reading((blanks, blanks), _tidy(row))
    return Line(number, whole.text, bare, tuple(dict.fromkeys((*order, whole))))


def _dict_lines(text: str, at: int) -> Iterator[Line]:
    """A dict's keys and leaves. Python's and JSON's own parsers would drop a repeated key."""
    last, depth, number = "", 0, 1 + text.count("\n", 0, at)
    while (depth or not last) and (token := _TOKEN.match(text, at)):
        kind = token["sign"] or ("leaf" if last == ":" else "key")
        if kind not in _FOLLOWS[last]:
            break
        last, at, number = kind, token.end(), number + token[0].count("\n")
        depth += (kind == "{") - (kind == "}")
        if not token["sign"]:
            name = _tidy(token["bare"] or _unquoted(token["quoted"]))
            reading = Reading((depth + (kind == "leaf"), 0), name)
            yield Line(number, name, reading, (reading,))
    rest = text[at:]
    if depth or rest:
        number += rest[: len(rest) - len(rest.lstrip())].count("\n")
        fault = _(
            "the dict breaks off here. Check its brackets, quotes and commas, as in {example}.",
            example="{'a': {'x': 'yes', 'y': 'no'}}",
        )
        raise _on_line(number, _tidy(rest) or "…" + _tidy(text)[-20:], fault)


def _unquoted(literal: str) -> str:
    text = _ESCAPE.sub(lambda m: m[3] or chr(int(m[1] or m[2], 16)), literal[1:-1])
    # JSON escapes a rare character as two halves.
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _on_line(number: int, text: str, fault: Text) -> Unreadable:
    return Unreadable(
        _("Line {k} of the tree, “{line}”: {fault}", k=number, line=short(text), fault=fault)
    )


def _tidy(text: str) -> str:
    return " ".join(text.split())
