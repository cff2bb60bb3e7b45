"""A tree in words: one rule a leaf, as the answer sheet takes it, or an outline to draw."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from exercises.text import Language, Text, joined
from reference.table import Cell
from reference.tree import Condition, Leaf, Node, Path, walk

Names = Mapping[str, Text]
"""Translations of column names and values. A name that is not listed stays as it is."""

MOST_RULES = 200
MOST_CONDITIONS = 30


class Outlined(NamedTuple):
    """One node of a tree, in reading order. As a list it is plain JSON."""

    depth: int
    branch: str
    title: str
    leaf: bool
    caption: str = ""


def spell(cell: Cell, names: Names) -> Text:
    """A name or a number as text. A rounded threshold could split the rows differently."""
    if isinstance(cell, str):
        return names.get(cell) or Text.same(cell)
    digits = f"{cell:z.15g}"
    return Text(digits, digits.replace(".", ","))


def spell_path(path: Path, names: Names) -> Text:
    """The conditions that lead to a node: `outlook = sunny & humidity <= 77.5`."""
    conditions = (
        joined(f" {c.operator} ", [spell(c.attribute, names), spell(c.value, names)]) for c in path
    )
    return joined(" & ", conditions)


def spell_branch(condition: Condition, names: Names) -> Text:
    """The label of a branch, without the attribute's name: `sunny` or `≤ 77.5`."""
    sign = {"=": "", "<=": "≤ ", ">": "> "}[condition.operator]
    return joined("", [Text.same(sign), spell(condition.value, names)])


def spell_node(node: Node, names: Names) -> Text:
    """What a split asks about, or what a leaf answers. A mean is cut to six digits."""
    if not isinstance(node, Leaf):
        return spell(node.attribute, names)
    regression = node.sample is not None and not node.sample.counts
    return spell(float(f"{node.label:.6g}") if regression else node.label, names)


def write_rules(tree: Node, names: Names) -> Text:
    """The whole tree, a line for each leaf. A lone leaf is `-> yes`."""
    lines = (
        joined(" -> ", [spell_path(path, names), spell_node(node, names)])
        for path, node in walk(tree)
        if isinstance(node, Leaf)
    )
    text = joined("\n", lines)
    return Text(_uncommented(text.en), _uncommented(text.pt))


def outline(tree: Node, names: Names, lang: Language) -> list[Outlined]:
    """Every node in one language. A grown node's caption is its count of each class, or of rows."""
    return [
        Outlined(
            len(path),
            spell_branch(path[-1], names).to(lang) if path else "",
            spell_node(node, names).to(lang),
            isinstance(node, Leaf),
            tally(node.sample.counts, len(node.sample.rows)) if node.sample else "",
        )
        for path, node in walk(tree)
    ]


def tally(counts: Sequence[int], size: int) -> str:
    """A node as the chapter writes it, `(9, 5)`, or in regression `(n = 14)`."""
    return f"({', '.join(map(str, counts))})" if counts else f"(n = {size})"


def _uncommented(rules: str) -> str:
    """Protect each # that a sheet would take for a comment: after a space, or first on a line."""
    return re.sub(r"(?m)^#", "- #", rules.strip()).replace(" #", "#")
