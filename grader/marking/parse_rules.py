"""Reads a tree from its rules, as people type them.

A line is read against the table's own names, so a value may be `<=30`, `R&D` or `rock e pop`.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TypeVar

from exercises.rules import MOST_CONDITIONS, MOST_RULES, Names, spell
from exercises.text import Text, fold, joined
from grader.marking.marks import Unreadable
from grader.marking.parse_number import read_number
from grader.translation import translator
from reference.table import Cell, Column, Table

_ = translator("trees")

T = TypeVar("T")

_SIGNS = str.maketrans({"≤": "<=", "⩽": "<=", "≥": ">=", "⩾": ">=", "≠": "!="})
_QUOTES = "\"'`“”‘’"
_OPERATOR = re.compile(r"<=|=<|>=|!=|<>|==|=|<|>")
_ARROW = r"[-–—−=]{1,3} ?>|[→⇒⟶⟹➔➜]|\b(?:then|ent[aã]o)\b|:"
_AND = r"&&?|∧|\b(?:and|e)\b|;|,(?![0-9])"
_AFTER_VALUE = re.compile(rf"(?P<arrow>(?:, ?)?(?:{_ARROW}))|{_AND}", re.IGNORECASE)
_LONE_ARROW = re.compile(_ARROW, re.IGNORECASE)
_OPENING = re.compile(r"(?:[-*•](?!>) ?|[0-9]{1,3}[.)] )?(?:(?:if|se) )?", re.IGNORECASE)
_FENCE = re.compile(r"```\w*")
_UNDECIDED = "?"  # the class that the site's tree builder gives a node until it is decided
_SHOWN = 80  # characters of a line, in a message
_LISTED = 12


@dataclass(frozen=True)
class Test:
    """A condition as typed: `=`, `<=`, `<`, `>` or `>=`."""

    attribute: str
    operator: str
    value: Cell


@dataclass(frozen=True)
class RuleLine:
    """One rule, with its line number and text in the answer."""

    number: int
    text: str
    tests: tuple[Test, ...]
    label: Cell


def on_line(number: int, text: str, fault: Text) -> Unreadable:
    """An `Unreadable` error that quotes the faulty line."""
    return Unreadable(
        _("Line {k} of the tree, “{line}”: {fault}", k=number, line=_short(text), fault=fault)
    )


def read_lines(text: str, table: Table, names: Names) -> list[RuleLine]:
    """Each rule of an answer, in the table's own names, whichever language it was typed in."""
    reader, lines = _RuleReader(table, names), list[RuleLine]()
    for number, typed in enumerate(text.splitlines(), 1):
        line = " ".join(typed.split())
        if not line or _FENCE.fullmatch(line):
            continue
        try:
            if len(lines) == MOST_RULES:
                raise Unreadable(_("a tree may have at most {limit} rules.", limit=MOST_RULES))
            lines.append(RuleLine(number, line, *reader.rule(line.translate(_SIGNS))))
        except Unreadable as fault:
            raise on_line(number, line, fault.text) from fault
    if not lines:
        raise Unreadable(_("Write one rule for each leaf, as in “attribute = value -> class”."))
    return lines


class _RuleReader:
    """Parses single rules, accepting the table's columns and values in either language."""

    def __init__(self, table: Table, names: Names) -> None:
        self.table, self.names = table, names
        self.attributes = self.spellings(table.columns[:-1])
        self.values = {c.name: self.spellings(c.values) for c in (*table.attributes, table.target)}

    def spellings(self, cells: Iterable[Cell]) -> dict[str, Cell]:
        texts = {cell: spell(cell, self.names) for cell in cells}
        return {_key(t.pt): c for c, t in texts.items()} | {_key(t.en): c for c, t in texts.items()}

    def rule(self, line: str) -> tuple[tuple[Test, ...], Cell]:
        if (label := self.label(line)) is not None:
            return (), label
        opening = _OPENING.match(line)
        if opening and not _name_before(_OPERATOR, line, self.attributes):
            line = line[opening.end() :]
        arrow = _LONE_ARROW.match(line)
        if arrow and not _name_before(_OPERATOR, line, self.attributes):
            return (), self.answer(line[arrow.end() :])
        tests: list[Test] = []
        while len(tests) < MOST_CONDITIONS:
            test, after = self.test(line)
            tests.append(test)
            line = after.string[after.end() :]
            if after["arrow"]:
                return tuple(tests), self.answer(line)
        raise Unreadable(_("a rule may have at most {limit} conditions.", limit=MOST_CONDITIONS))

    def test(self, text: str) -> tuple[Test, re.Match[str]]:
        """The first condition of a text, and the `&` or arrow that ends it."""
        found = _name_before(_OPERATOR, text, self.attributes)
        if not found:
            raise self.no_attribute(text)
        column, sign = self.table.attribute(str(found[0])), found[1]
        operator, rest = {"==": "=", "=<": "<="}.get(sign[0], sign[0]), text[sign.end() :]
        # `age <= 30` may be the category `<=30`.
        category = rest if operator == "=" else sign[0] + rest
        if value := _name_before(_AFTER_VALUE, category, self.values[column.name]):
            return Test(column.name, "=", value[0]), value[1]
        if not (after := _AFTER_VALUE.search(rest)):
            raise Unreadable(_("end the rule with an arrow and a class, as in “-> class”."))
        return self.comparison(column, operator, rest[: after.start()]), after

    def comparison(self, column: Column, operator: str, typed: str) -> Test:
        name = spell(column.name, self.names)
        if not column.numeric:
            if operator == "=":
                raise self.no_value(column, typed)
            raise Unreadable(_("{name} has a branch for each value: write it with =.", name=name))
        if operator not in ("!=", "<>") and not typed.startswith(">"):
            number = read_number(typed).value
            if operator != "=" or number in column.values:
                return Test(column.name, operator, number)
        raise Unreadable(_("{name} is numeric: cut it with <= and >.", name=name))

    def label(self, text: str) -> Cell | None:
        """The class in `yes`, `yes.` or `play = yes`."""
        target = self.table.target
        named = _name_before(re.compile("==?|:"), text, self.spellings([target.name]))
        for typed in (text, text[named[1].end() :] if named else text):
            for bare in (typed, typed.rstrip(".;, ")):
                if (label := _look_up(bare, self.values[target.name])) is not None:
                    return label
        return None

    def answer(self, text: str) -> Cell:
        label = self.label(text)
        if label is None and text.strip() == _UNDECIDED:
            raise Unreadable(_("the tree is unfinished. Make this node a leaf, or split it."))
        if label is None:
            raise self.no_value(self.table.target, text)
        return label

    def no_attribute(self, text: str) -> Unreadable:
        sign, arrow = _OPERATOR.search(text), _LONE_ARROW.search(text)
        if not sign or (arrow and arrow.start() < sign.start()):
            return Unreadable(_("write it as in “attribute = value & attribute = value -> class”."))
        return Unreadable(
            _(
                "“{typed}” is not an attribute. Use: {known}.",
                typed=_short(text[: sign.start()]),
                known=self.listed(self.table.columns[:-1]),
            )
        )

    def no_value(self, column: Column, typed: str) -> Unreadable:
        return Unreadable(
            _(
                "“{typed}” is not a value of {name}. Use: {known}.",
                typed=_short(typed),
                name=spell(column.name, self.names),
                known=self.listed(column.values),
            )
        )

    def listed(self, cells: Iterable[Cell]) -> Text:
        texts = [spell(cell, self.names) for cell in cells]
        return joined("; ", texts if len(texts) <= _LISTED else [*texts[:_LISTED], Text.same("…")])


def _key(name: str) -> str:
    return fold(name.translate(_SIGNS))


def _look_up(typed: str, known: Mapping[str, T]) -> T | None:
    key = _key(typed)
    return known.get(key, known.get(key.strip(_QUOTES)))


def _name_before(
    ending: re.Pattern[str], text: str, known: Mapping[str, T]
) -> tuple[T, re.Match[str]] | None:
    """The longest known name that starts the text and has `ending` after it."""
    # Stop at 3 characters per letter (letter, accent, space), or a long line would cost n².
    reach, found, start = 3 * max(map(len, known)) + 8, None, 0
    while (match := ending.search(text, start)) and match.start() <= reach:
        name = _look_up(text[: match.start()], known)
        # Skip a match inside the previous one, such as the `>` of `->` or the second `=` of `==`.
        if name is not None and not (found and match.start() < found[1].end()):
            found = name, match
        start = match.start() + 1
    return found


def _short(text: str) -> str:
    text = text.strip()
    return text if len(text) <= _SHOWN else text[: _SHOWN - 1] + "…"
