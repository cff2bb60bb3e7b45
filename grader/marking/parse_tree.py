"""Builds the tree that a student's rules describe, or names the line that contradicts another."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from exercises.rules import Names, spell
from exercises.text import Text
from grader.marking.parse_outline import Rule, read_rules
from grader.marking.parse_rules import Test
from grader.translation import translator
from reference.splitter import partition
from reference.table import Floats, Ints, Table
from reference.tree import Condition, Leaf, Node, join

_ = translator("trees")


def read_tree(text: str, table: Table, names: Names) -> Node:
    """The tree of an answer. The order of its branches makes no difference."""
    return _node(read_rules(text, table, names), 0, np.arange(len(table.rows)), table, names)


def _node(rules: Sequence[Rule], depth: int, rows: Ints, table: Table, names: Names) -> Node:
    """The subtree for these rules, which all share their first `depth` conditions."""
    rules = [_without_negation(rule, depth, rows, table, names) for rule in rules]
    first = rules[0]
    for rule in rules[1:]:
        if fault := _clash(first, rule, depth, names):
            raise rule.lines[depth].fault(fault)
    if len(first.tests) == depth:
        return Leaf(first.label)
    attribute, threshold = first.tests[depth].attribute, None
    if first.tests[depth].operator != "=":
        threshold = _threshold(rules, depth, table.attribute(attribute).numbers[rows])
    branches = defaultdict(list)
    for rule in rules:
        branches[_condition(rule.tests[depth], threshold)].append(rule)
    parts = partition(table, rows, attribute, threshold)
    children = {
        condition: _node(
            branches[condition], depth + 1, parts.get(condition, rows[:0]), table, names
        )
        for condition in sorted(branches, key=lambda c: (c.operator, c.value))
    }
    return join(children)


def _without_negation(rule: Rule, depth: int, rows: Ints, table: Table, names: Names) -> Rule:
    """The rule with `= b` for a `!= a` at this depth, if the table or the node has only b left."""
    if len(rule.tests) == depth or (test := rule.tests[depth]).operator != "!=":
        return rule
    column = table.attribute(test.attribute)
    for values in (column.values, [column.cells[row] for row in rows]):
        if len(left := set(values) - {test.value}) == 1:
            same = Test(test.attribute, "=", left.pop())
            return replace(rule, tests=(*rule.tests[:depth], same, *rule.tests[depth + 1 :]))
    name = spell(column.name, names)
    if column.numeric:
        raise rule.lines[depth].fault(_("{name} is numeric: cut it with <= and >.", name=name))
    fault = _(
        "“not {value}” does not single out one value here. "
        "{name} has a branch for each value: write it with =.",
        value=spell(test.value, names),
        name=name,
    )
    raise rule.lines[depth].fault(fault)


def _clash(first: Rule, other: Rule, depth: int, names: Names) -> Text | None:
    k, ends = first.lines[depth].number, [len(rule.tests) == depth for rule in (first, other)]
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
        return _other_cut(first, depth)
    return None


def _other_cut(first: Rule, depth: int) -> Text:
    return _(
        "its cut does not match that of line {k}. A node has one cut, with <= on one branch "
        "and > on the other.",
        k=first.lines[depth].number,
    )


def _threshold(rules: Sequence[Rule], depth: int, values: Floats) -> float:
    """The rules' shared threshold. Their numbers may differ if they split the rows the same way."""
    cuts = [_as_at_most(rule.tests[depth], values) for rule in rules]
    for rule, cut in zip(rules, cuts, strict=True):
        if (values <= cut).sum() != (values <= cuts[0]).sum():
            raise rule.lines[depth].fault(_other_cut(rules[0], depth))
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
