"""Trees as `build_tree` returns them, grown and verified by `reference`.

Import this module where it is used: it alone needs numpy, which is a quarter of `check`'s time.
"""

from typing import TypeAlias

from exercises.tasks.drawing import Args
from reference.builder import grow
from reference.table import Cell, Table
from reference.tree import Leaf, Multiway, Node, branches
from reference.verify import verify

Frozen: TypeAlias = "float | str | tuple[str, tuple[tuple[str, Frozen], ...]]"
"""A label, or an attribute with the subtree of each value. Unlike a dict, it can key a cache."""


def greedy_tree(args: Args) -> object:
    """One right tree, as nested dicts."""
    return _nested(grow(_table(args)))


def faults(args: Args, tree: Frozen) -> tuple[str, ...]:
    """The mistakes that the nodes of a tree show."""
    found = (fault for node in verify(_node(tree), _table(args)) for fault in node.faults)
    # There is no depth limit here: `too-deep` is a split of one row, which is a pure node's too.
    return tuple(dict.fromkeys(fault for fault in found if fault != "too-deep"))


def _table(args: Args) -> Table:
    rows, labels = args
    cells = [[*row.values(), label] for row, label in zip(rows, labels, strict=True)]
    return Table([*rows[0], "class"], cells)


def _nested(tree: Node) -> object:
    if isinstance(tree, Leaf):
        return tree.label
    return {tree.attribute: {test.value: _nested(child) for test, child in branches(tree)}}


def _node(tree: Frozen) -> Node:
    if not isinstance(tree, tuple):
        return Leaf(tree)
    children: dict[Cell, Node] = {value: _node(child) for value, child in tree[1]}
    return Multiway(tree[0], children)
