"""Reads one line of a tree, as people and programs write it. One grammar covers every notation:

    line  =  [ test { ("&" | arrow) test } ] [ arrow ] [ class | attribute ["?"] ] [ count ]
    test  =  attribute sign value  |  [ sign ] value, under a line that asks about the attribute

A line is read against the table's own names, so a value may be `<=30`, `R&D` or `rock e pop`.
"""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeVar

from exercises.rules import MOST_CONDITIONS, Names, spell
from exercises.text import Text, fold, joined
from grader.marking.marks import Unreadable
from grader.marking.parse_number import read_number
from grader.marking.tree_lines import short
from grader.translation import translator
from reference.table import Cell, Column, Table

_ = translator("trees")

T = TypeVar("T")

_SIGNS = str.maketrans({"≤": "<=", "⩽": "<=", "≥": ">=", "⩾": ">=", "≠": "!="})
_QUOTES = "\"'`“”‘’"
_OPERATOR = re.compile(r"<=|=<|>=|!=|<>|==|=|<|>")
_ARROW = r"[-–—−=]{1,3} ?>|[→⇒⟶⟹➔➜\uf0e0\uf0e8]|\b(?:then|ent[aã]o)\b|:"
_AND = r"&&?|∧|\^(?!\(?-?[0-9])|\b(?:and|e)\b|;|,(?![0-9])"
_AFTER_VALUE = re.compile(rf"(?P<arrow>(?:, ?)?(?:{_ARROW}))|{_AND}", re.IGNORECASE)
_AFTER_LAST_VALUE = re.compile(rf"{_AFTER_VALUE.pattern}|$", re.IGNORECASE)
_LONE_ARROW = re.compile(_ARROW, re.IGNORECASE)
# A dash before a digit or a dash is not taken off as a bullet, since it may be a minus sign.
_OPENING = re.compile(r"(?:-(?=[-0-9]))? ?(?:(?:if|elif|se) )?", re.IGNORECASE)
_BEFORE_CLASS = re.compile("==?|:")
_WEIGHTS = re.compile(r"^weights: \[[^\]]*\] (?=class:)")  # scikit-learn's counts
_COUNT = re.compile(r" ?[(\[][\w .,;:/+%=−-]{1,80}[)\]][.;]?$")
_BRACKETED = re.compile(r"\(([^()]*)\)")
_COUNT_WORDS = "n of de and e samples rows examples cases amostras linhas exemplos casos"
_WORD = re.compile(r"[^\W\d_]+")
_NO_CLASS = ("null", "None")  # a branch that no row takes, in Weka and in a dict
# The site's tree builder gives a node the class `?` until it is decided.
_UNFINISHED = re.compile(r"(?:\?|…|truncated branch of depth [0-9]+)")
_UNNAMED_BRANCH = re.compile(
    rf"(?:else|sen[aã]o)\b.*|(?:yes|no|sim|n[aã]o|true|false) ?(?:(?:{_ARROW}).*)?", re.IGNORECASE
)
_LISTED = 12


@dataclass(frozen=True)
class Test:
    """A condition as typed: `=`, `!=`, `<=`, `<`, `>` or `>=`."""

    attribute: str
    operator: str
    value: Cell


@dataclass(frozen=True)
class Phrase:
    """What one line says: its conditions, and then a class, an attribute or nothing."""

    tests: tuple[Test, ...] = ()
    ends: bool = False
    """Whether nothing can follow: it gives a class, or says that the branch has none."""
    label: Cell | None = None
    asks: str | None = None
    """The attribute whose values begin the lines under it."""


def too_many_conditions() -> Text:
    return _("a rule may have at most {limit} conditions.", limit=MOST_CONDITIONS)


class RuleReader:
    """Parses single lines, accepting the table's columns and values in either language."""

    def __init__(self, table: Table, names: Names) -> None:
        self.table, self.names = table, names
        self.attributes = self.spellings(table.columns[:-1])
        self.values = {c.name: self.spellings(c.values) for c in (*table.attributes, table.target)}
        self.class_words = self.spellings([table.target.name, "class", "classe"])
        labels = (spell(label, names) for label in table.target.values)
        words = " ".join([_COUNT_WORDS, *(f"{label.en} {label.pt}" for label in labels)])
        self.count_words = set(map(fold, _WORD.findall(words)))
        # The columns that pandas makes of a categorical one for scikit-learn, such as `wind_weak`.
        self.one_hot = {
            f"{key}_{spelt}": (str(name), value)
            for key, name in self.attributes.items()
            if not table.attribute(str(name)).numeric
            for spelt, value in self.values[str(name)].items()
        }

    def spellings(self, cells: Iterable[Cell]) -> dict[str, Cell]:
        texts = {cell: spell(cell, self.names) for cell in cells}
        return {_key(t.pt): c for c, t in texts.items()} | {_key(t.en): c for c, t in texts.items()}

    def read(self, line: str, asked: str | None) -> Phrase:
        """What a line says, under a line that has `asked` about an attribute or under any other."""
        line = _WEIGHTS.sub("", line.translate(_SIGNS))
        # A name may hold an arrow or end in brackets, so a whole rule with no count is tried first.
        with suppress(Unreadable):
            return self.phrase(line, asked, _AFTER_VALUE)
        # Textbooks put each condition in brackets: (outlook = sunny) ∧ (humidity = high).
        line = _BRACKETED.sub(lambda m: m[1] if self.starts_a_test(m[1]) else m[0], line)
        for _count in range(2):  # Weka may print two
            if not ((count := _COUNT.search(line)) and self.is_count(count[0])):
                break
            with suppress(Unreadable):
                return self.phrase(line, asked, _AFTER_LAST_VALUE)
            line = line[: count.start()]
        return self.phrase(line, asked, _AFTER_LAST_VALUE)

    def is_count(self, text: str) -> bool:
        """Whether brackets hold only a count, as `(3 yes)` does and `(if age = 3)` does not."""
        words = set(map(fold, _WORD.findall(text)))
        return any(map(str.isdigit, text)) and words <= self.count_words

    def phrase(self, line: str, asked: str | None, ending: re.Pattern[str]) -> Phrase:
        if not asked:
            if line and (phrase := self.outcome((), line)):
                return phrase
            arrow = _LONE_ARROW.match(line := self.without_opening(line))
            if arrow and not self.starts_a_test(line):
                rest = line[arrow.end() :]
                if not (rest and (phrase := self.outcome((), rest))):
                    raise self.no_value(self.table.target, rest)
                return phrase
        tests: tuple[Test, ...] = ()
        while len(tests) < MOST_CONDITIONS:
            test, after = self.branch(asked, line, ending) if asked else self.test(line, ending)
            tests, line, asked = (*tests, test), after.string[after.end() :], None
            if after["arrow"] or not after[0]:
                if phrase := self.outcome(tests, line):
                    return phrase
                if not self.starts_a_test(line):
                    raise self.no_value(self.table.target, line)
        raise Unreadable(too_many_conditions())

    def starts_a_test(self, text: str) -> bool:
        return _name_before(_OPERATOR, text, self.attributes) is not None

    def without_opening(self, text: str) -> str:
        opening = _OPENING.match(text)
        return text[opening.end() :] if opening and not self.starts_a_test(text) else text

    def test(self, text: str, ending: re.Pattern[str]) -> tuple[Test, re.Match[str]]:
        """The first condition of a text, and the `&` or arrow that ends it."""
        if found := _name_before(_OPERATOR, text, self.attributes):
            sign = found[1]
            return self.condition(str(found[0]), sign[0], text[sign.end() :], ending)
        if hot := _name_before(_OPERATOR, text, self.one_hot):
            (name, value), sign = hot
            after = ending.search(text, sign.end())
            typed = text[sign.end() : after.start()] if after else ""
            if after and sign[0] in ("<=", ">") and read_number(typed).value == 0.5:
                return Test(name, "=" if sign[0] == ">" else "!=", value), after
        raise self.no_attribute(text)

    def branch(self, name: str, text: str, ending: re.Pattern[str]) -> tuple[Test, re.Match[str]]:
        """The same for a condition that may leave its attribute out: `sunny` or `<= 77.5`."""
        if value := _name_before(ending, text, self.values[name]):
            return Test(name, "=", value[0]), value[1]
        if self.starts_a_test(whole := self.without_opening(text)):
            test, after = self.test(whole, ending)
            if test.attribute == name:
                return test, after
        sign = _OPERATOR.match(text)
        return self.condition(
            name, sign[0] if sign else "=", text[sign.end() :] if sign else text, ending
        )

    def condition(
        self, name: str, sign: str, rest: str, ending: re.Pattern[str]
    ) -> tuple[Test, re.Match[str]]:
        operator = {"==": "=", "=<": "<=", "<>": "!="}.get(sign, sign)
        # `age <= 30` may be the category `<=30`.
        category = rest if operator == "=" else sign + rest
        if value := _name_before(ending, category, self.values[name]):
            return Test(name, "=", value[0]), value[1]
        if operator == "!=" and (value := _name_before(ending, rest, self.values[name])):
            return Test(name, "!=", value[0]), value[1]
        column = self.table.attribute(name)
        if not (after := ending.search(rest)):
            raise self.no_value(column, rest)
        return self.comparison(column, operator, rest[: after.start()]), after

    def comparison(self, column: Column, operator: str, typed: str) -> Test:
        name, by_value = spell(column.name, self.names), operator in ("=", "!=")
        if typed.rstrip().endswith("?"):
            raise _unnamed_branch()
        if not column.numeric:
            if by_value:
                raise self.no_value(column, typed)
            raise Unreadable(_("{name} has a branch for each value: write it with =.", name=name))
        if not typed.startswith(">"):
            number = read_number(typed).value
            if not by_value or number in column.values:
                return Test(column.name, operator, number)
        raise Unreadable(_("{name} is numeric: cut it with <= and >.", name=name))

    def outcome(self, tests: tuple[Test, ...], text: str) -> Phrase | None:
        """The phrase that this text ends, if it is a class, an attribute or nothing."""
        text = text.strip()
        if (label := self.label(text)) is not None or text in _NO_CLASS:
            return Phrase(tests, ends=True, label=label)
        for typed in (text, text.removesuffix("?"), text.rstrip("?: ")):
            if (name := _look_up(typed, self.attributes)) is not None:
                return Phrase(tests, asks=str(name))
        if _UNFINISHED.fullmatch(text):
            raise Unreadable(_("the tree is unfinished. Make this node a leaf, or split it."))
        return Phrase(tests) if text in ("", ":") else None

    def label(self, text: str) -> Cell | None:
        """The class in `yes`, `yes.`, `play = yes` or `class: 1.0`."""
        target = self.table.target
        named = _name_before(_BEFORE_CLASS, text, self.class_words)
        if named and self.starts_a_test(text) and named[0] != target.name:
            named = None  # an attribute is called `class`
        for typed in (text, text[named[1].end() :] if named else text):
            whole_number = typed.removesuffix(".0") if target.numeric else typed
            for bare in (typed, typed.rstrip(".;, "), whole_number):
                if (label := _look_up(bare, self.values[target.name])) is not None:
                    return label
        return None

    def no_attribute(self, text: str) -> Unreadable:
        if named := _name_before(_BEFORE_CLASS, text, self.class_words):
            return self.no_value(self.table.target, text[named[1].end() :])
        if re.match("feature_[0-9]", text):
            return Unreadable(_("give export_text the names of the columns, in feature_names."))
        if _UNNAMED_BRANCH.fullmatch(text.strip()):
            return _unnamed_branch()
        sign, arrow = _OPERATOR.search(text), _LONE_ARROW.search(text)
        if (sign or arrow) and (not sign or (arrow and arrow.start() < sign.start())):
            return Unreadable(_("write it as in “attribute = value & attribute = value -> class”."))
        return Unreadable(
            _(
                "“{typed}” is not an attribute. Use: {known}.",
                typed=short(text[: sign.start()] if sign else text),
                known=self.listed(self.table.columns[:-1]),
            )
        )

    def no_value(self, column: Column, typed: str) -> Unreadable:
        return Unreadable(
            _(
                "“{typed}” is not a value of {name}. Use: {known}.",
                typed=short(typed),
                name=spell(column.name, self.names),
                known=self.listed(column.values),
            )
        )

    def listed(self, cells: Iterable[Cell]) -> Text:
        texts = [spell(cell, self.names) for cell in cells]
        return joined("; ", texts if len(texts) <= _LISTED else [*texts[:_LISTED], Text.same("…")])


def _unnamed_branch() -> Unreadable:
    return Unreadable(
        _("give each branch its own condition, as in “x <= 5” and “x > 5”, not yes, no or else.")
    )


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
    reach, found, start = 3 * max(map(len, known), default=0) + 8, None, 0
    while start <= len(text) and (match := ending.search(text, start)) and match.start() <= reach:
        name = _look_up(text[: match.start()], known)
        # Skip a match inside the previous one, such as the `>` of `->` or the second `=` of `==`.
        if name is not None and not (found and match.start() < found[1].end()):
            found = name, match
        start = match.start() + 1
    return found
