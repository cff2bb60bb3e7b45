"""Decision trees, and what can be read off one: predictions, depth, leaves, errors and rules.

The same nodes describe a tree that we grew and a tree that a student typed. A typed node has no
`sample`, and may lack a branch. Nothing here recurses, because a tree can be thousands deep.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

from reference.table import Cell, Table


@dataclass(frozen=True)
class Condition:
    """The test on one branch, such as `outlook = sunny` or `age <= 35.5`."""

    attribute: str
    operator: Literal["=", "<=", ">"]
    value: Cell

    def holds(self, cell: Cell) -> bool:
        """Whether an example with this value of the attribute takes the branch."""
        if self.operator == "=":
            return cell == self.value
        return (float(cell) <= float(self.value)) == (self.operator == "<=")


Path = tuple[Condition, ...]

# Why a grown leaf did not split: it is pure, its rows agree in every attribute, or a setting.
Stop = Literal[
    "pure",
    "no_split",
    "max_depth",
    "min_samples_split",
    "min_samples_leaf",
    "min_impurity_decrease",
    "max_leaf_nodes",
    "ccp_alpha",
]


@dataclass(frozen=True)
class NodeSummary:
    """The training examples that reach a node."""

    rows: tuple[int, ...]  # positions in the table, ascending
    counts: tuple[int, ...]  # in the order of `table.target.values`; empty in regression
    impurity: float


@dataclass(frozen=True)
class Leaf:
    """A node that answers: with a class, or in regression with a number."""

    label: Cell
    sample: NodeSummary | None = None
    stop: Stop | None = None


@dataclass(frozen=True)
class Multiway:
    """A split with a child for each category. `label` is what the node would say as a leaf."""

    attribute: str
    children: "Mapping[Cell, Node]"
    label: Cell | None = None
    sample: NodeSummary | None = None


@dataclass(frozen=True)
class Binary:
    """A cut of a numeric attribute: `low` takes `attribute <= threshold` and `high` the rest."""

    attribute: str
    threshold: float
    low: "Node | None"
    high: "Node | None"
    label: Cell | None = None
    sample: NodeSummary | None = None


Node = Leaf | Multiway | Binary


class Rule(NamedTuple):
    """One leaf: the conditions that lead to it from the root, and its answer."""

    conditions: Path
    label: Cell


def branches(node: Node) -> list[tuple[Condition, Node]]:
    """The children that a node has, each with the condition that leads to it."""
    if isinstance(node, Leaf):
        return []
    if isinstance(node, Multiway):
        return [(Condition(node.attribute, "=", v), child) for v, child in node.children.items()]
    sides = [
        (Condition(node.attribute, "<=", node.threshold), node.low),
        (Condition(node.attribute, ">", node.threshold), node.high),
    ]
    return [(condition, child) for condition, child in sides if child is not None]


def join(
    children: Mapping[Condition, Node], label: Cell | None = None, sample: NodeSummary | None = None
) -> Multiway | Binary:
    """The node that has these branches, which all ask the same question. It undoes `branches`."""
    first = next(iter(children))
    if first.operator == "=":
        by_value = {condition.value: child for condition, child in children.items()}
        return Multiway(first.attribute, by_value, label, sample)
    side = {condition.operator: child for condition, child in children.items()}
    return Binary(first.attribute, float(first.value), side.get("<="), side.get(">"), label, sample)


def walk(tree: Node) -> Iterator[tuple[Path, Node]]:
    """Every node with its path from the root, in reading order: a parent, then its subtrees."""
    waiting: list[tuple[Path, Node]] = [((), tree)]
    while waiting:
        path, node = waiting.pop()
        yield path, node
        waiting += [((*path, condition), child) for condition, child in reversed(branches(node))]


def predict(tree: Node, example: Mapping[str, Cell]) -> Cell | None:
    """The tree's answer for an example, given as attribute → value.

    An example that finds no branch, such as one of an unseen category, gets the majority of the
    node where it is stuck. A typed tree knows no majority, and then the answer is None.
    """
    node = tree
    while not isinstance(node, Leaf):
        cell = example[node.attribute]
        if isinstance(node, Multiway):
            child = node.children.get(cell)
        else:
            child = node.low if float(cell) <= node.threshold else node.high
        if child is None:
            break
        node = child
    return node.label


def depth(tree: Node) -> int:
    """The most questions asked on the way to a leaf. A lone leaf has depth 0."""
    return max(len(path) for path, _ in walk(tree))


def leaves(tree: Node) -> list[Leaf]:
    """The leaves, from left to right."""
    return [node for _, node in walk(tree) if isinstance(node, Leaf)]


def errors(tree: Node, table: Table) -> int:
    """How many of the table's rows the tree puts in the wrong class."""
    labelled = zip(table.examples(), table.target.cells, strict=True)
    return sum(predict(tree, example) != label for example, label in labelled)


def rules(tree: Node) -> list[Rule]:
    """The tree as one rule for each leaf, from left to right."""
    return [Rule(path, node.label) for path, node in walk(tree) if isinstance(node, Leaf)]
