"""Reads an answer sheet, as Notepad or a phone saves it, into the text typed for each part."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from exercises.parts import Part, Tree, Written
from exercises.text import Text, fold
from grader.translation import translator

_ = translator("marking")

MAX_SHEET = 200_000  # characters
_HEADER_KEYS = {
    "set": "set",
    "lista": "set",
    "student": "student",
    "aluno": "student",
    "aluna": "student",
    "matricula": "student",
    "variant": "variant",
    "variante": "variant",
}
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u2060\0"))
_HEADING = re.compile(r"\[([^\[\]]+)\]\s*(?:#.*)?")
_PAIR = re.compile(r"([^=]*)=(.*)|([^:]*):(.*)")
_COMMENT = re.compile(r"(?:^|(?<=\s))#.*")


@dataclass(frozen=True)
class Header:
    """The set, student and variant stated at the top of a sheet. Each is optional."""

    set: str | None = None
    student: str | None = None
    variant: str | None = None


@dataclass
class Sheet:
    """The text for each answered part of each item, and the lines that we could not place."""

    typed: dict[str, dict[str, str]] = field(default_factory=dict)
    lines: dict[tuple[str, str], int] = field(default_factory=dict)
    """The line on which the answer to each (item, part) starts."""
    faults: list[Text] = field(default_factory=list)


def is_sheet(text: str) -> bool:
    """Whether a text has an `[item]` heading, and so is meant as an answer sheet."""
    return any(_HEADING.fullmatch(line) for line in _lines(text))


def read_header(text: str) -> Header:
    found = {}
    for line in _lines(text):
        if _HEADING.fullmatch(line):
            break
        name, value = _pair(_COMMENT.sub("", line))
        if fold(name) in _HEADER_KEYS and value:
            found[_HEADER_KEYS[fold(name)]] = value.strip("\"'“”")
    return Header(**found)


def read_sheet(text: str, items: Mapping[str, Sequence[Part]]) -> Sheet:
    """Place each line of a sheet under one of a student's own items and parts."""
    if len(text) > MAX_SHEET:
        return Sheet(faults=[_("A sheet may have at most {limit} characters.", limit=MAX_SHEET)])
    reader = _SheetReader(items)
    for number, line in enumerate(_lines(text), start=1):
        reader.take(number, line)
    return reader.finish()


@dataclass
class _Answer:
    item: str
    part: Part
    line: int
    lines: list[str]


class _SheetReader:
    """Walks a sheet line by line, knowing which item and which part it is in."""

    def __init__(self, items: Mapping[str, Sequence[Part]]) -> None:
        self.items = items
        self.ids = {fold(id): id for id in items}
        self.sheet = Sheet()
        self.answers: list[_Answer] = []
        self.started = False
        self.item: str | None = None
        self.open: _Answer | None = None

    def take(self, number: int, line: str) -> None:
        heading = _HEADING.fullmatch(line)
        item = self.ids.get(fold(heading[1])) if heading else None
        if self.open and isinstance(self.open.part, Written) and not item:
            self.open.lines.append(line)
        elif heading:
            self.started, self.item, self.open = True, item, None
            if not item:
                known = ", ".join(self.items)
                self.fault(number, _("there is no item {item}. Use: {ids}.", item=line, ids=known))
        elif self.item:
            self.answer(number, line, self.item)
        elif not self.started:
            self.preamble(number, _COMMENT.sub("", line))

    def preamble(self, number: int, line: str) -> None:
        """Names and titles may stand above the first item, but an answer there would be lost."""
        name, value = _pair(line)
        if value and any(_named(parts, name) for parts in self.items.values()):
            self.fault(number, _("this answer needs its item above it, such as [q1]."))

    def answer(self, number: int, line: str, item: str) -> None:
        parts = self.items[item]
        bare = _COMMENT.sub("", line).strip()
        name, value = _pair(bare)
        in_tree = self.open is not None and isinstance(self.open.part, Tree)
        if (part := _named(parts, name)) and not (in_tree and self.open and part is self.open.part):
            first = _pair(line)[1] if isinstance(part, Written) else value
            self.start(item, part, number, first)
        elif self.open and (in_tree or (bare and not name and not any(self.open.lines))):
            self.open.lines.append(bare)
        elif bare and len(parts) == 1 and not self.open and (not name or _is_long(parts[0])):
            self.start(item, parts[0], number, line if isinstance(parts[0], Written) else bare)
        elif bare and (value or not name):
            ids = ", ".join(part.id for part in parts)
            self.fault(number, _("write “name = answer”, with one of these names: {ids}.", ids=ids))

    def start(self, item: str, part: Part, number: int, text: str) -> None:
        self.open = _Answer(item, part, number, [text if _is_long(part) else text.split("#")[0]])
        self.answers.append(self.open)

    def fault(self, number: int, fault: Text) -> None:
        self.sheet.faults.append(_("Line {number}: {fault}", number=number, fault=fault))

    def finish(self) -> Sheet:
        for answer in self.answers:
            if text := "\n".join(answer.lines).strip():
                typed = self.sheet.typed.setdefault(answer.item, {})
                if typed.setdefault(answer.part.id, text) != text:
                    again = _("{name} has two answers. Keep one.", name=answer.part.id)
                    self.fault(answer.line, again)
                skipped = next(k for k, line in enumerate(answer.lines) if line.strip())
                self.sheet.lines.setdefault((answer.item, answer.part.id), answer.line + skipped)
        return self.sheet


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.translate(_INVISIBLE).splitlines()]


def _pair(line: str) -> tuple[str, str]:
    match = _PAIR.fullmatch(line)
    name, value = [piece for piece in match.groups() if piece is not None] if match else ("", "")
    return name.strip(), value.strip()


def _named(parts: Sequence[Part], name: str) -> Part | None:
    """The part with this id or, failing that, with this label in either language."""
    key = fold(name)
    found = (
        [part for part in parts if part.id == name]
        or [part for part in parts if fold(part.id) == key]
        or [part for part in parts if key in (fold(part.label.en), fold(part.label.pt))]
    )
    return found[0] if len(found) == 1 else None


def _is_long(part: Part) -> bool:
    return isinstance(part, Tree | Written)
