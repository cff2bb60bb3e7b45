"""What a tree tries to reduce: the measures of `impurity`, made ready for a table's rows.

Each criterion measures one node, and also every prefix of a list of targets in a single pass.
That second form lets the splitter try all the cuts of a sorted column at once.
"""

import heapq
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reference.impurity import Impurity, absolute_error, entropy, gini, squared_error
from reference.table import Floats, Ints, Table
from reference.tree import Leaf, Sample

Targets = NDArray[Any]  # class codes, or in regression the values themselves


@dataclass(frozen=True)
class Criterion:
    """A way to score nodes and splits."""

    impurity: Impurity  # of a node's class counts, or in regression of its values
    running: Callable[[Targets], Floats]  # of the first target, the first two, the first three…
    centre: Callable[[Targets], Any] | None = None  # what a regression leaf answers
    ratio: bool = False  # whether gains are divided by the split information

    @property
    def regression(self) -> bool:
        """Whether the target is a quantity rather than a class."""
        return self.centre is not None

    def targets(self, table: Table) -> Targets:
        """The target of every row."""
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
            return Leaf(float(self.centre(targets)), Sample(members, (), self.measure(targets)))
        classes = table.target.values
        counts = tuple(np.bincount(targets, minlength=len(classes)).tolist())
        majority = classes[counts.index(max(counts))]
        return Leaf(majority, Sample(members, counts, self.impurity(counts)))


def entropy_term(p: Floats) -> Floats:
    """−p·log₂ p for each proportion, with 0·log 0 = 0."""
    return -p * np.log2(np.where(p > 0, p, 1))


def _gini_term(p: Floats) -> Floats:
    return p * (1 - p)


def _summed_over_classes(term: Callable[[Floats], Floats]) -> Callable[[Targets], Floats]:
    def running(codes: Targets) -> Floats:
        sizes = np.arange(1.0, len(codes) + 1)
        total = np.zeros(len(codes))
        for code in np.bincount(codes).nonzero()[0]:
            total += term((codes == code).cumsum() / sizes)
        return total

    return running


def _running_squared_error(values: Targets) -> Floats:
    # The variance is E[y²] − E[y]², which loses every digit far from zero unless y is centred.
    centred, sizes = values - values.mean(), np.arange(1, len(values) + 1)
    variances: Floats = (centred**2).cumsum() / sizes - (centred.cumsum() / sizes) ** 2
    return variances


def _running_absolute_error(values: Targets) -> Floats:
    """Distances from the median add up to the upper half's sum minus the lower half's."""
    lower: list[float] = []  # negated, so that the heap gives its largest; holds the median
    upper: list[float] = []
    difference, errors = 0.0, []
    for size, value in enumerate((values - values.mean()).tolist(), 1):
        if size % 2:
            moved = heapq.heappushpop(upper, value)
            heapq.heappush(lower, -moved)
            difference += value - 2 * moved
            # The middle value belongs to neither half.
            errors.append((difference - lower[0]) / size)
        else:
            moved = -heapq.heappushpop(lower, -value)
            heapq.heappush(upper, moved)
            difference += 2 * moved - value
            errors.append(difference / size)
    return np.array(errors)


_running_entropy = _summed_over_classes(entropy_term)

CRITERIA = {
    "entropy": Criterion(entropy, _running_entropy),
    "log_loss": Criterion(entropy, _running_entropy),
    "gini": Criterion(gini, _summed_over_classes(_gini_term)),
    "gain_ratio": Criterion(entropy, _running_entropy, ratio=True),
    "squared_error": Criterion(squared_error, _running_squared_error, centre=np.mean),
    "absolute_error": Criterion(absolute_error, _running_absolute_error, centre=np.median),
}
