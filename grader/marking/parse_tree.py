"""Builds the tree that a student's rules describe, or names the line that contradicts another."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from exercises.rules import Names, spell
from exercises.text import Text
from grader.marking.parse_rules import RuleLine, Test, on_line, read_lines
from grader.translation import translator
from reference.splitter import partition
from reference.table import Floats, Ints, Table
from reference.tree import Condition, Leaf, Node, join

_ = translator("trees")


def read_tree(text: str, table: Table, names: Names) -> Node:
    """The tree of an answer. The order of its lines makes no difference."""
    return _node(read_lines(text, table, names), 0, np.arange(len(table.rows)), table, names)


def _node(lines: Sequence[RuleLine], depth: int, rows: Ints, table: Table, names: Names) -> Node:
    """The subtree for these rules, which all share their first `depth` conditions."""
    first = lines[0]
    for line in lines[1:]:
        if fault := _clash(first, line, depth, names):
            raise on_line(line.number, line.text, fault)
    if len(first.tests) == depth:
        return Leaf(first.label)
    attribute, threshold = first.tests[depth].attribute, None
    if first.tests[depth].operator != "=":
        threshold = _threshold(lines, depth, table.attribute(attribute).numbers[rows])
    branches = defaultdict(list)
    for line in lines:
        branches[_condition(line.tests[depth], threshold)].append(line)
    parts = partition(table, rows, attribute, threshold)
    children = {
        condition: _node(
            branches[condition], depth + 1, parts.get(condition, rows[:0]), table, names
        )
        for condition in sorted(branches, key=lambda c: (c.operator, c.value))
    }
    return join(children)


def _clash(first: RuleLine, other: RuleLine, depth: int, names: Names) -> Text | None:
    k, ends = first.number, [len(line.tests) == depth for line in (first, other)]
    if all(ends):
        same = first.label == other.label
        return None if same else _("line {k} gives this leaf another class. Keep one.", k=k)
    if any(ends):
        return _("this line and line {k} make one node both a leaf and a split. Keep one.", k=k)
    ours, theirs = other.tests[depth], first.tests[depth]
    if ours.attribute != theirs.attribute:
        return _(
            "it asks about {ours} where line {k} asks about {theirs}. A node has one attribute: "
            "write each rule's conditions in order from the root.",
            k=k,
            ours=spell(ours.attribute, names),
            theirs=spell(theirs.attribute, names),
        )
    if (ours.operator == "=") != (theirs.operator == "="):
        return _other_cut(first)
    return None


def _other_cut(first: RuleLine) -> Text:
    return _(
        "its cut does not match that of line {k}. A node has one cut, with <= on one branch "
        "and > on the other.",
        k=first.number,
    )


def _threshold(lines: Sequence[RuleLine], depth: int, values: Floats) -> float:
    """The rules' shared threshold. Their numbers may differ if they split the rows the same way."""
    cuts = [_as_at_most(line.tests[depth], values) for line in lines]
    for line, cut in zip(lines, cuts, strict=True):
        if (values <= cut).sum() != (values <= cuts[0]).sum():
            raise on_line(line.number, line.text, _other_cut(lines[0]))
    return min(cuts)


def _as_at_most(test: Test, values: Floats) -> float:
    """The `t` for which `x <= t` splits these values as the test does."""
    typed = float(test.value)
    if test.operator in ("<=", ">") or typed not in values:
        return typed
    below = values[values < typed]
    return float(below.max() / 2 + typed / 2) if len(below) else typed - max(1, abs(typed))


def _condition(test: Test, threshold: float | None) -> Condition:
    if threshold is None:
        return Condition(test.attribute, "=", test.value)
    return Condition(test.attribute, "<=" if "<" in test.operator else ">", threshold)
