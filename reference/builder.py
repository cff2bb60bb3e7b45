"""Greedy induction: split a node in the best way for now, then do the same to its children (§3.16).

Nodes wait in a queue instead of on Python's stack, so a tree may be of any depth. The queue gives
the deepest node first or, under `max_leaf_nodes`, the node whose split is worth most.
"""

import heapq
from dataclasses import dataclass, field, replace

import numpy as np

from reference.criterion import CRITERIA
from reference.pruning import prune
from reference.settings import Settings
from reference.splitter import Split, partition
from reference.stopping import decide
from reference.table import Ints, Table
from reference.tree import Condition, Leaf, Node, join


@dataclass(frozen=True)
class _GrowingNode:
    """A node while the tree grows. It stays a leaf unless it is given children."""

    rows: Ints
    depth: int
    leaf: Leaf
    children: dict[Condition, int] = field(default_factory=dict)  # indices into `growing`


def grow(table: Table, settings: Settings | None = None) -> Node:
    """Grow a tree on the table and prune it, as the settings say."""
    settings = settings or Settings()
    criterion, total = CRITERIA[settings.criterion], len(table.rows)
    rng = np.random.default_rng(settings.seed) if settings.splitter == "random" else None
    growing: list[_GrowingNode] = []
    queue: list[tuple[float, int, Split]] = []

    def add_node(rows: Ints, depth: int) -> int:
        decision = decide(table, rows, depth, settings, rng)
        if isinstance(decision, Split):
            urgency = decision.weighted_decrease(total) if settings.max_leaf_nodes else depth
            heapq.heappush(queue, (-urgency, len(growing), decision))
        # Only the limit on leaves can keep a queued node from splitting.
        stop = "max_leaf_nodes" if isinstance(decision, Split) else decision
        growing.append(_GrowingNode(rows, depth, replace(criterion.leaf(table, rows), stop=stop)))
        return len(growing) - 1

    add_node(np.arange(total), depth=0)
    leaves = 1
    while queue:
        _, position, split = heapq.heappop(queue)
        if settings.has_room(leaves + len(split.sizes) - 1):
            leaves += len(split.sizes) - 1
            node = growing[position]
            parts = partition(table, node.rows, split.attribute, split.threshold)
            for condition, rows in parts.items():
                node.children[condition] = add_node(rows, node.depth + 1)
    return prune(_assemble(growing), settings.ccp_alpha)


def _assemble(growing: list[_GrowingNode]) -> Node:
    """Build the frozen tree backwards, since every child was added after its parent."""
    nodes: dict[int, Node] = {}
    for position, node in reversed(list(enumerate(growing))):
        children = {condition: nodes[child] for condition, child in node.children.items()}
        nodes[position] = (
            join(children, node.leaf.label, node.leaf.sample) if children else node.leaf
        )
    return nodes[0]
