"""The forms that a task's arguments take: how each is drawn, and the nodes that it stands for."""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from random import Random

from exercises.methods import Node
from exercises.tasks import drawing
from exercises.tasks.drawing import Args, Edge, Wish


@dataclass(frozen=True)
class Split:
    """Children to score. A lone node is a split with one child."""

    children: Sequence[Node]
    attribute: str = ""
    low: float = math.nan
    """Every `t` with `low <= t < high` makes this split, if it is a cut."""
    high: float = math.nan


@dataclass(frozen=True)
class Form:
    """One shape of arguments."""

    draw: Callable[[Random, Wish], Args | None]
    read: Callable[..., list[Split]]
    """From the arguments to the one node or split to score, or to the splits to choose from."""
    edges: tuple[Edge, ...]
    public_sizes: Sequence[int]
    hidden_sizes: Sequence[int]
    """None of them is a public size, which keeps the two pools apart."""
    write: Callable[[Node], Args | None] = lambda node: None
    """The arguments that stand for a node, if this form can say it."""


def tally(labels: Sequence[int], among: Sequence[int]) -> list[int]:
    """How many of the labels are of each class, from 0 to the highest of `among`."""
    return [labels.count(label) for label in range(max(1, *among) + 1)]


def by_category(values: Iterable[Hashable], labels: Sequence[int], attribute: str = "") -> Split:
    """The split with a child for each category."""
    groups = defaultdict(list)
    for value, label in zip(values, labels, strict=True):
        groups[value].append(label)
    return Split([tally(groups[value], labels) for value in sorted(groups, key=str)], attribute)


def attributes(rows: Sequence[dict[str, str]], labels: Sequence[int]) -> list[Split]:
    """The split that each attribute offers."""
    return [by_category((row[name] for row in rows), labels, name) for name in rows[0]]


def cuts(values: Sequence[float], labels: Sequence[int]) -> list[Split]:
    """The split that each gap between neighbouring values offers."""
    above = tally(labels, labels)
    below = [0] * len(above)
    found = []
    for (low, label), (high, _) in pairwise(sorted(zip(values, labels, strict=True))):
        below[label] += 1
        above[label] -= 1
        if low < high:
            found.append(Split([below.copy(), above.copy()], low=low, high=high))
    return found


PROPORTION = Form(
    drawing.proportion,
    lambda p: [Split([[p, 1 - p]])],
    ("pure",),
    public_sizes=(4, 5, 10, 20, 25),
    hidden_sizes=(101, 211, 997),
    write=lambda node: [node[0] / sum(node)] if len(node) == 2 else None,
)
PAIR = Form(
    drawing.pair,
    lambda *node: [Split([node])],
    ("pure",),
    public_sizes=range(2, 10),
    hidden_sizes=range(15, 200),
    write=lambda node: list(node) if len(node) == 2 else None,
)
COUNTS = Form(
    drawing.counts,
    lambda node: [Split([node])],
    ("pure", "zero", "classes"),
    public_sizes=range(2, 10),
    hidden_sizes=range(15, 200),
    write=lambda node: [list(node)],
)
LABELS = Form(
    drawing.labels,
    lambda labels: [Split([tally(labels, labels)])],
    ("pure", "zero", "classes"),
    public_sizes=range(2, 8),
    hidden_sizes=range(8, 40),
    write=lambda node: [drawing.spell_out(node)],
)
SPLIT = Form(
    drawing.split,
    lambda parent, children: [Split(children)],
    ("pure", "zero", "empty", "classes"),
    public_sizes=range(4, 14),
    hidden_sizes=range(15, 120),
)
PAIR_SPLIT = Form(
    drawing.pair_split,
    lambda positive, negative, children: [Split(children)],
    ("pure", "zero", "empty"),
    public_sizes=range(4, 14),
    hidden_sizes=range(15, 120),
)
COLUMN = Form(
    drawing.column,
    lambda values, labels: [by_category(values, labels)],
    ("pure", "zero", "classes"),
    public_sizes=range(4, 12),
    hidden_sizes=range(12, 40),
)
TARGETS = Form(
    drawing.targets,
    lambda children: [Split(children)],
    ("pure", "repeats", "empty"),
    public_sizes=range(4, 8),
    hidden_sizes=range(8, 20),
)
# A choice goes wrong only now and then, so some of the public cases have to be large.
NUMBERS = Form(
    drawing.numbers,
    cuts,
    ("repeats", "classes"),
    public_sizes=(3, 4, 5, 6, 11, 13),
    hidden_sizes=(7, 8, 9, 10, 12, 14, 15, 16, 18, 20),
)
MIXED_TABLE = Form(
    drawing.mixed_table,
    attributes,
    ("zero", "classes", "conflict"),
    public_sizes=(5, 6, 7, 8, 17, 21),
    hidden_sizes=(15, 16, 18, 19, 20),
)
TABLE = Form(
    drawing.table,
    attributes,
    ("pure", "classes", "conflict"),
    public_sizes=(3, 4, 5, 6, 7, 8, 13),
    hidden_sizes=(9, 10, 11, 12, 14),
)
