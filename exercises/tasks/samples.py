"""The data behind one test case, independent of the call, and the ways to split it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple, Self

from exercises.methods import Method, Node
from exercises.tasks.task import Task

Cell = str | float
Columns = dict[str, list[Cell]]


class SplitCounts(NamedTuple):
    """A split, as its children's class counts or target values. A lone node is one child."""

    children: tuple[tuple[float, ...], ...]
    attribute: str = ""
    low: float = math.nan
    """Every `t` with `low <= t < high` makes the split `x <= t`, if this is a cut."""
    high: float = math.nan


@dataclass(frozen=True)
class Sample:
    """A table of examples or, where the call needs no more, just the counts of its children."""

    children: Sequence[Node] = ()
    columns: Columns = field(default_factory=dict)
    labels: list[float] = field(default_factory=list)
    """Each example's class, by its number from 0; in regression, its target value."""
    classes: int = 2
    target: str = "class"
    attribute: str = ""
    """The column to split on, where that is given."""
    branches: list[Cell] = field(default_factory=list)
    """The category of each child. A category that no example has makes an empty child."""
    threshold: float | None = None
    indices: list[int] | None = None
    """The rows of the node, where the table holds others too."""
    new: Columns = field(default_factory=dict)  # examples to predict

    def only(self, rows: Sequence[int]) -> Self:
        """The sample with just these rows, in this order."""
        columns = {name: [cells[k] for k in rows] for name, cells in self.columns.items()}
        return replace(self, columns=columns, labels=[self.labels[k] for k in rows], indices=None)

    @property
    def node(self) -> Self:
        """The sample without the rows that are outside the node."""
        return self if self.indices is None else self.only(self.indices)

    def tally(self, labels: Sequence[float]) -> list[int]:
        return [labels.count(label) for label in range(self.classes)]

    def groups(self) -> list[list[float]]:
        """The labels in each child of the given split. With no split, all are in one."""
        if not self.attribute:
            return [self.labels]
        values, branches = self.columns[self.attribute], self.branches
        if self.threshold is not None:
            values, branches = [float(x) > self.threshold for x in values], [False, True]
        pairs = list(zip(values, self.labels, strict=True))
        return [[label for value, label in pairs if value == branch] for branch in branches]


@lru_cache(maxsize=50_000)
def gain(method: Method, children: tuple[tuple[float, ...], ...]) -> float:
    """The gain of a split. Cached, since small tables give the same few counts over and over."""
    return method.work(children).gain


def records(columns: Columns) -> list[dict[str, Cell]]:
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def splits(task: Task, sample: Sample) -> list[SplitCounts]:
    """The node or the split that a task scores, or all the splits that it chooses from."""
    if sample.children:
        return [SplitCounts(tuple(map(tuple, sample.children)))]
    sample = sample.node
    if task.is_score:
        groups = sample.groups()
        return [
            SplitCounts(tuple(tuple(g if task.is_regression else sample.tally(g)) for g in groups))
        ]
    names = [sample.attribute] if sample.attribute else sample.columns
    if task.features == "numeric" or task.returns == "split":
        return [cut for name in names for cut in cuts(sample, name) if cut.low < cut.high]
    return [_by_category(sample, name) for name in names]


def cuts(sample: Sample, name: str, ties: int = 1) -> list[SplitCounts]:
    """A split after each example in the order of a numeric column, even between equal values.

    Equal values are ordered by their labels times `ties`, so 0 leaves them as they came.
    """
    pairs = zip(map(float, sample.columns[name]), map(int, sample.labels), strict=True)
    above, below = sample.tally(sample.labels), [0] * sample.classes
    found = []
    for (low, label), (high, _) in pairwise(sorted(pairs, key=lambda p: (p[0], ties * p[1]))):
        below[label] += 1
        above[label] -= 1
        found.append(SplitCounts((tuple(below), tuple(above)), name, low, high))
    return found


def _by_category(sample: Sample, name: str) -> SplitCounts:
    children: dict[Cell, list[int]] = {}
    for value, label in zip(sample.columns[name], sample.labels, strict=True):
        children.setdefault(value, [0] * sample.classes)[int(label)] += 1
    return SplitCounts(tuple(tuple(children[value]) for value in sorted(children)), name)
