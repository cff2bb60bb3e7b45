"""What a tree tries to reduce: the measures of `impurity`, made ready for a table's rows.

A criterion measures one node, and scores all its cuts in one pass, called a sweep. A sweep is given
`lines`, a matrix with a line for each numeric attribute: the node's targets, sorted by it. It gives
the children's weighted impurity for a cut after the first target, after the second, and so on.
"""

import heapq
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reference.impurity import Impurity, absolute_error, entropy, gini, squared_error
from reference.table import Floats, Ints, Table
from reference.tree import Leaf, NodeSummary

Targets = NDArray[Any]  # class codes, or in regression the values themselves


@dataclass(frozen=True)
class Criterion:
    """A way to score nodes and splits."""

    impurity: Impurity  # of a node's class counts, or in regression of its values
    sweep: Callable[[Targets], Floats]
    centre: Callable[[Targets], Any] | None = None  # a regression leaf's mean or median
    ratio: bool = False  # whether gains are divided by the split information

    @property
    def regression(self) -> bool:
        return self.centre is not None

    def targets(self, table: Table) -> Targets:
        if not self.regression:
            return table.target.codes
        if not table.target.numeric:
            raise ValueError(f"Regression needs numbers in the target, {table.target.name!r}.")
        return table.target.numbers

    def measure(self, targets: Targets) -> float:
        """The impurity of a node with these targets."""
        return self.impurity((targets if self.regression else np.bincount(targets)).tolist())

    def leaf(self, table: Table, rows: Ints) -> Leaf:
        """The leaf for these rows: their majority (the first class on a tie), mean or median."""
        targets, members = self.targets(table)[rows], tuple(rows.tolist())
        if self.centre is not None:
            return Leaf(
                float(self.centre(targets)), NodeSummary(members, (), self.measure(targets))
            )
        classes = table.target.values
        counts = tuple(np.bincount(targets, minlength=len(classes)).tolist())
        majority = classes[counts.index(max(counts))]
        return Leaf(majority, NodeSummary(members, counts, self.impurity(counts)))


def times_log(counts: Floats) -> Floats:
    """c·log₂ c for each whole count, with 0·log 0 = 0."""
    return counts * np.log2(np.maximum(counts, 1))


def _class_counts(lines: Targets) -> Iterator[tuple[Floats, Floats]]:
    """For each class, how many of its rows lie before each cut, and how many after."""
    for code, count in enumerate(np.bincount(lines[0]).tolist()):
        if count:
            low = (lines[:, :-1] == code).cumsum(axis=1).astype(np.float64)
            yield low, count - low


def _sweep_entropy(lines: Targets) -> Floats:
    """A child of n rows with counts c has n·H = n·log₂ n − Σ c·log₂ c."""
    size = lines.shape[1]
    sizes = times_log(np.arange(1.0, size))
    terms = sum(times_log(low) + times_log(high) for low, high in _class_counts(lines))
    weighted: Floats = (sizes + sizes[::-1] - terms) / size
    return weighted


def _sweep_gini(lines: Targets) -> Floats:
    """A child of n rows with counts c has n·G = n − Σ c² / n."""
    size = lines.shape[1]
    sizes = np.arange(1.0, size)
    terms = sum(low**2 / sizes + high**2 / sizes[::-1] for low, high in _class_counts(lines))
    return np.asarray(1 - terms / size)


def _sweep_squared_error(lines: Targets) -> Floats:
    """A child of n values y has n × variance = Σ y² − (Σ y)² / n."""
    size = lines.shape[1]
    # Far from zero that subtraction would lose every digit, so centre the values first.
    centred, sizes = lines - lines[0].mean(), np.arange(1.0, size)
    low = centred[:, :-1].cumsum(axis=1)
    high = centred[0].sum() - low
    weighted: Floats = ((centred[0] ** 2).sum() - low**2 / sizes - high**2 / sizes[::-1]) / size
    return weighted


def _sweep_absolute_error(lines: Targets) -> Floats:
    centred = (lines - lines[0].mean()).tolist()
    low = np.array([_running_distances(line[:-1]) for line in centred])
    high = np.array([_running_distances(line[:0:-1])[::-1] for line in centred])
    weighted: Floats = (low + high) / lines.shape[1]
    return weighted


def _running_distances(values: list[float]) -> list[float]:
    """For each prefix, Σ |y − median|: the sum of its upper half minus that of its lower half."""
    lower: list[float] = []  # negated, so that the heap gives its largest; holds the median
    upper: list[float] = []
    difference, distances = 0.0, []
    for size, value in enumerate(values, 1):
        if size % 2:
            moved = heapq.heappushpop(upper, value)
            heapq.heappush(lower, -moved)
            difference += value - 2 * moved
            distances.append(difference - lower[0])  # the middle value is in neither half
        else:
            moved = -heapq.heappushpop(lower, -value)
            heapq.heappush(upper, moved)
            difference += 2 * moved - value
            distances.append(difference)
    return distances


CRITERIA = {
    "entropy": Criterion(entropy, _sweep_entropy),
    "log_loss": Criterion(entropy, _sweep_entropy),
    "gini": Criterion(gini, _sweep_gini),
    "gain_ratio": Criterion(entropy, _sweep_entropy, ratio=True),
    "squared_error": Criterion(squared_error, _sweep_squared_error, centre=np.mean),
    "absolute_error": Criterion(absolute_error, _sweep_absolute_error, centre=np.median),
}
