"""Reads an answer sheet, as Notepad or a phone saves it, into the text typed for each part."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from exercises.parts import Code, Part, Tree, Written
from exercises.text import Text, fold
from grader.marking.marks import Unreadable
from grader.marking.parse_answer import parse_typed
from grader.marking.sheet_headings import Heading, Headings
from grader.marking.stray_answers import Comment, in_an_essay, in_comments
from grader.translation import translator

_ = translator("marking")

MAX_SHEET = 200_000  # characters
MAX_TITLE = 120  # characters in a line above the first item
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
_CODE = re.compile(r"def \w+ *\(|class \w+(?:\(.*\))?:$|\w+ *= *lambda\b.*:")
_LOOSE_ANSWER = re.compile(r"^(?:\d{1,3}(?:[.,/]\d+)?%?|[A-Za-z])\s*$|^\d{1,2}[).] |\b0[.,]\d|->")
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
    doubtful: set[str] = field(default_factory=set)
    """The items whose answers may change when the faults are mended."""


def is_sheet(text: str, ids: Iterable[str] = ()) -> bool:
    """Whether a text has an `[item]` heading, and so is meant as an answer sheet."""
    headings = Headings(ids)
    return any(headings.read(line) for line in _lines(text) if not line.startswith("#"))


def has_answers(text: str, items: Mapping[str, Sequence[Part]]) -> bool:
    """Whether some line gives a value to one of these parts, under any heading or none."""
    return any(_is_answer(line, items) for line in _lines(text[:MAX_SHEET]))


def read_header(text: str) -> Header:
    found, headings = {}, Headings(())
    for line in (_COMMENT.sub("", line) for line in _lines(text)):
        if headings.read(line):
            break
        name, value = _pair(line)
        if fold(name) in _HEADER_KEYS and value:
            found[_HEADER_KEYS[fold(name)]] = value.strip("\"'“”")
    return Header(**found)


def read_sheet(
    text: str, items: Mapping[str, Sequence[Part]], answered: Collection[str] = ()
) -> Sheet:
    """Place each line of a sheet under one of a student's own items and parts.

    A written answer may quote the code of an item that other files have `answered`.
    """
    if len(text) > MAX_SHEET:
        return Sheet(faults=[_("A sheet may have at most {limit} characters.", limit=MAX_SHEET)])
    reader = _SheetReader(items, answered)
    for number, line in enumerate(_indented_lines(text), start=1):
        reader.take(number, line.strip(), margin=line[: len(line) - len(line.lstrip())])
    return reader.finish()


@dataclass
class _Answer:
    item: str
    part: Part
    line: int
    lines: list[str]


class _SheetReader:
    """Walks a sheet line by line, knowing which item and which part it is in."""

    def __init__(self, items: Mapping[str, Sequence[Part]], answered: Collection[str]) -> None:
        self.items = items
        self.headings = Headings(items)
        self.lacks_code = any(
            isinstance(part, Code) and id not in answered for id in items for part in items[id]
        )
        self.sheet = Sheet()
        self.answers: list[_Answer] = []
        self.faults: list[tuple[int, Text]] = []
        self.comments: list[Comment] = []
        self.unnamed: dict[str, list[tuple[int, str]]] = {}
        """By item, the number and text of each line that names none of its parts."""
        self.started = False
        self.item: str | None = None
        self.open: _Answer | None = None

    def take(self, number: int, line: str, margin: str) -> None:
        essay = self.open if self.open and isinstance(self.open.part, Written) else None
        heading, faults = self.heading(line), len(self.faults)
        if heading and not (essay and heading.plain):
            self.begin(number, line, heading)
        elif _CODE.match(line) and (self.lacks_code or not essay):
            self.started, self.item, self.open = True, None, None
            self.fault(
                number,
                _(
                    "this is code, which is not read on an answer sheet. "
                    "Send it as a .py file or a notebook."
                ),
            )
        elif essay and not self.starts_another_part(essay, line):
            essay.lines.append(line)
        elif self.item:
            self.answer(number, line, self.item, margin)
        elif not self.started:
            self.preamble(number, _COMMENT.sub("", line))
            if "#" in line:
                self.comments.append(Comment(number, None, _comment(line), remark=True))
        if essay and len(self.faults) > faults:  # the line may have cut the essay short
            self.sheet.doubtful.add(essay.item)

    def heading(self, line: str) -> Heading | None:
        """The heading on a line, unless the line is the sheet's title or belongs to this item."""
        if line.startswith("#") and not self.started:
            return None
        if self.item and _named(self.items[self.item], _pair(line)[0]):
            return None
        heading = self.headings.read(line)
        if heading and self.open and heading.item == self.item and not line.startswith("["):
            return None
        return heading

    def begin(self, number: int, line: str, heading: Heading) -> None:
        item = heading.item
        self.started, self.item, self.open = True, item, None
        if not item:
            known = ", ".join(self.items)
            self.fault(number, _("there is no item {item}. Use: {ids}.", item=line[:60], ids=known))
        elif heading.rest and _named(self.items[item], _pair(heading.rest)[0]):
            self.answer(number, heading.rest, item)
        elif heading.rest:
            alone = _(
                "put {heading} on a line of its own, and the answer below it.", heading=f"[{item}]"
            )
            self.fault(number, alone)

    def starts_another_part(self, essay: _Answer, line: str) -> bool:
        name = line.partition("=")[0].strip() if "=" in line else None
        return any(part.id == name for part in self.items[essay.item] if part is not essay.part)

    def preamble(self, number: int, line: str) -> None:
        """Names and titles may stand above the first item, but an answer there would be lost."""
        name, value = _pair(line)
        if (
            _is_answer(line, self.items)
            or (value and self.headings.item(name))
            or _LOOSE_ANSWER.search(line)
            or len(line) > MAX_TITLE
        ):
            self.fault(number, _("this answer needs its item above it, such as [q1]."))

    def answer(self, number: int, line: str, item: str, margin: str = "") -> None:
        parts = self.items[item]
        bare = _COMMENT.sub("", line).strip()
        name, value = _pair(bare)
        part = _named(parts, name)
        if "#" in line:
            remark = bool(value.partition("#")[0] if name else bare)
            self.comments.append(Comment(number, item, _comment(line), part, remark))
        in_tree = self.open is not None and isinstance(self.open.part, Tree)
        if part and not (in_tree and self.open and part is self.open.part):
            first = _pair(line)[1] if isinstance(part, Written) else value
            self.start(item, part, number, first)
        elif self.open and (in_tree or (bare and not name and not any(self.open.lines))):
            self.open.lines.append(margin + bare if bare else "")
        elif bare and len(parts) == 1 and not self.open and (not name or _is_long(parts[0])):
            self.start(item, parts[0], number, line if isinstance(parts[0], Written) else bare)
        elif bare and not re.fullmatch(r"[\w.-]+ *=", bare):  # a blank holds nothing to lose
            self.unnamed.setdefault(item, []).append((number, bare))

    def place_unnamed(self, item: str, lines: Sequence[tuple[int, str]]) -> None:
        """Read a line such as `R: 0,971` if it is all that an item with one part was given."""
        parts, (number, line) = self.items[item], lines[0]
        answered = any(each.item == item and any(each.lines) for each in self.answers)
        if len(parts) == len(lines) == 1 and not answered and not self.is_for_another(line):
            value = parse_typed(parts, {parts[0].id: line}).get(parts[0].id)
            if not isinstance(value, Unreadable):
                self.start(item, parts[0], number, line)
                return
        ids = ", ".join(part.id for part in parts)
        for number, _line in lines:
            self.fault(number, _("write “name = answer”, with one of these names: {ids}.", ids=ids))

    def is_for_another(self, line: str) -> bool:
        """Whether a line's label names a part, an item or a field of the header."""
        label = re.split("[=:]", line)[0]
        item = self.headings.item(label) or self.headings.item(re.split(r"[.) ]", label)[0])
        return bool(item) or fold(label) in _HEADER_KEYS or _is_answer(line, self.items)

    def start(self, item: str, part: Part, number: int, text: str) -> None:
        self.open = _Answer(item, part, number, [text if _is_long(part) else text.split("#")[0]])
        self.answers.append(self.open)

    def fault(self, number: int, fault: Text) -> None:
        self.faults.append((number, fault))

    def finish(self) -> Sheet:
        for item, lines in self.unnamed.items():
            self.place_unnamed(item, lines)
        for answer in self.answers:
            if text := "\n".join(answer.lines).strip():
                typed = self.sheet.typed.setdefault(answer.item, {})
                if typed.setdefault(answer.part.id, text) != text:
                    again = _("{name} has two answers. Keep one.", name=answer.part.id)
                    self.fault(answer.line, again)
                    self.sheet.doubtful.add(answer.item)
                skipped = next(k for k, line in enumerate(answer.lines) if line.strip())
                self.sheet.lines.setdefault((answer.item, answer.part.id), answer.line + skipped)
        self.faults += in_comments(self.comments, self.items, self.sheet.typed)
        essays = (each for each in self.answers if isinstance(each.part, Written))
        for essay in essays:
            for fault in in_an_essay(essay.line, essay.lines, self.items, self.sheet.typed):
                self.faults.append(fault)
                self.sheet.doubtful.add(essay.item)
        self.sheet.faults += [
            _("Line {number}: {fault}", number=number, fault=fault)
            for number, fault in sorted(self.faults, key=lambda pair: pair[0])
        ]
        return self.sheet


def _lines(text: str) -> list[str]:
    return [line.strip() for line in _indented_lines(text)]


def _indented_lines(text: str) -> list[str]:
    return text.translate(_INVISIBLE).splitlines()


def _comment(line: str) -> str:
    return line.partition("#")[2].lstrip("# ")


def _pair(line: str) -> tuple[str, str]:
    match = _PAIR.fullmatch(line)
    name, value = [piece for piece in match.groups() if piece is not None] if match else ("", "")
    return name.strip(), value.strip()


def _named(parts: Sequence[Part], name: str) -> Part | None:
    """The part with this id or, failing that, with this label in either language."""
    if not (key := fold(name)):
        return None
    found = (
        [part for part in parts if part.id == name]
        or [part for part in parts if fold(part.id) == key]
        or [part for part in parts if key in (fold(part.label.en), fold(part.label.pt))]
    )
    return found[0] if len(found) == 1 else None


def _is_answer(line: str, items: Mapping[str, Sequence[Part]]) -> bool:
    """Whether a line is `part = value` or `item.part = value`."""
    name, value = _pair(line)
    names = {name, name.rpartition(".")[2]}
    return bool(value) and any(_named(parts, each) for parts in items.values() for each in names)


def _is_long(part: Part) -> bool:
    return isinstance(part, Tree | Written)
