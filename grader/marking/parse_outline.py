"""Turns a typed tree into one rule for each leaf.

A line that names no class lends its conditions to the lines indented under it. A list of whole
rules is the outline that has no such line.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from exercises.rules import MOST_CONDITIONS, MOST_RULES, Names
from grader.marking.marks import Unreadable
from grader.marking.parse_rules import Phrase, RuleReader, Test, too_many_conditions
from grader.marking.tree_lines import Indent, Line, split_lines
from grader.translation import translator
from reference.table import Cell, Table

_ = translator("trees")


@dataclass(frozen=True)
class Rule:
    """The conditions that lead to a leaf, and its class."""

    tests: tuple[Test, ...]
    label: Cell
    lines: tuple[Line, ...]
    """The line of each condition, and then that of the class."""


@dataclass(frozen=True)
class _Entry:
    """A line, with the conditions that it takes from the lines above it put before its own."""

    line: Line
    indent: Indent
    phrase: Phrase
    sources: tuple[Line, ...]


def read_rules(text: str, table: Table, names: Names) -> list[Rule]:
    """Each rule of an answer, in the table's own names, whichever language it was typed in."""
    reader, lines = RuleReader(table, names), split_lines(text)
    rules: list[Rule] = []
    parents: list[_Entry] = []
    childless = None
    for line in lines:
        entry, parents = _place(line, parents, reader)
        if childless and not (parents and parents[-1] is childless):
            break
        if line is lines[0]:
            entry = replace(entry, indent=_first_indent(entry, lines[1:]))
        childless = None if entry.phrase.ends else entry
        if childless:
            parents.append(childless)
        elif entry.phrase.label is not None:
            if len(rules) == MOST_RULES:
                raise line.fault(_("a tree may have at most {limit} rules.", limit=MOST_RULES))
            rules.append(Rule(entry.phrase.tests, entry.phrase.label, (*entry.sources, line)))
    if childless:
        raise childless.line.fault(
            _(
                "end the rule with an arrow and a class, as in “-> class”, "
                "or indent its branches under it."
            )
        )
    if not rules:
        raise Unreadable(_("Write one rule for each leaf, as in “attribute = value -> class”."))
    return rules


def _place(line: Line, parents: list[_Entry], reader: RuleReader) -> tuple[_Entry, list[_Entry]]:
    """The first reading of a line that makes sense, and the lines that it is indented under."""
    faults = {}
    for reading in line.readings:
        above = [parent for parent in parents if parent.indent < reading.indent]
        lent, sources = (above[-1].phrase, above[-1].sources) if above else (Phrase(), ())
        try:
            own = reader.read(reading.text, lent.asks)
        except Unreadable as fault:
            faults[reading] = fault.text
            continue
        phrase = replace(own, tests=lent.tests + own.tests)
        if len(phrase.tests) > MOST_CONDITIONS:
            raise line.fault(too_many_conditions())
        return _Entry(line, reading.indent, phrase, sources + (line,) * len(own.tests)), above
    raise line.fault(faults[line.likeliest])


def _first_indent(first: _Entry, rest: Sequence[Line]) -> Indent:
    """Where the first line stood, since a cell is trimmed and `tree =` may precede it."""
    if not first.phrase.tests:
        return -1, 0  # the root's question, which every other line is under
    indents = [line.likeliest.indent for line in rest]
    return min(indents) if indents and indents[0] > min(indents) else first.indent
