"""The ways to split one node, and the gain of each (§3.9, §3.15).

A categorical attribute has one split, with a child for each category at the node. A numeric
attribute has a cut halfway between each two neighbouring values.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reference.criterion import CRITERIA, Criterion, Targets, times_log
from reference.impurity import split_information
from reference.settings import Settings
from reference.table import Column, Floats, Ints, Table
from reference.tree import Condition

Rows = Sequence[int] | Ints

# Numbers this close, relative to their scale, differ by rounding alone.
ROUNDING = 1e-12


def tolerance(impurity: float) -> float:
    """How near two gains must be, at a node of this impurity, to count as tied."""
    return 1e-9 * max(1.0, impurity)


@dataclass(frozen=True)
class Split:
    """One way to split a node."""

    attribute: str
    threshold: float | None  # None for a split by category
    sizes: tuple[int, ...]  # of the children
    decrease: float  # the parent's impurity minus the weighted mean of the children's
    gain: float  # what splits compete on: the decrease, or under `gain_ratio` that ratio

    def weighted_decrease(self, total: int) -> float:
        """The decrease times the node's share of all rows: its worth to the whole tree."""
        return self.decrease * sum(self.sizes) / total


@dataclass(frozen=True)
class _Cuts:
    """All the cuts of one numeric attribute, as arrays: a large node has too many to list."""

    attribute: str
    values: Floats  # sorted; cut i lies between values i and i + 1
    decreases: Floats
    gains: Floats  # −∞ where no cut is allowed
    best: int

    def split(self, cut: int) -> Split:
        below, above = self.values[cut : cut + 2].tolist()
        halfway = below / 2 + above / 2
        # Between two neighbouring floats, halfway rounds to one of them. It must not be the upper.
        threshold = halfway if halfway < above else below
        sizes = (cut + 1, len(self.values) - cut - 1)
        decrease, gain = float(self.decreases[cut]), float(self.gains[cut])
        return Split(self.attribute, threshold, sizes, decrease, gain)


@dataclass(frozen=True)
class Candidates:
    """The splits that the settings allow at one node, by column and then by threshold."""

    impurity: float
    _by_attribute: tuple[Split | _Cuts, ...]

    def every(self) -> list[Split]:
        return self._reaching(0.0)

    def per_attribute(self) -> list[Split]:
        """The best split of each attribute that has any."""
        return [
            entry if isinstance(entry, Split) else entry.split(entry.best)
            for entry in self._by_attribute
        ]

    def best(self) -> list[Split]:
        """Every split that ties for the highest gain. Each is an equally right choice."""
        highest = max((split.gain for split in self.per_attribute()), default=0.0)
        return self._reaching(highest - tolerance(self.impurity))

    def chosen(self) -> Split | None:
        """The split that `grow` takes: the first of the best. None if there is no split."""
        leaders = self.per_attribute()
        highest = max((split.gain for split in leaders), default=0.0)
        return next((split for split in leaders if split.gain >= highest * (1 - ROUNDING)), None)

    def _reaching(self, gain: float) -> list[Split]:
        splits: list[Split] = []
        for entry in self._by_attribute:
            if isinstance(entry, _Cuts):
                splits += map(entry.split, np.flatnonzero(entry.gains >= gain).tolist())
            elif entry.gain >= gain:
                splits.append(entry)
        return splits


def candidates(
    table: Table, rows: Rows, settings: Settings, rng: "np.random.Generator | None" = None
) -> Candidates:
    """The splits of these rows that leave `min_samples_leaf` in every child.

    Given `rng`, this is the random splitter: a numeric attribute has only one cut, drawn
    evenly between its lowest and highest value.
    """
    rows, criterion = np.asarray(rows), CRITERIA[settings.criterion]
    targets = criterion.targets(table)[rows]
    impurity, fewest = criterion.measure(targets), settings.fewest_in_leaf(len(table.rows))
    swept = [column for column in table.attributes if column.numeric and rng is None]
    found: dict[str, Split | _Cuts] = {
        cuts.attribute: cuts for cuts in _sweep(swept, rows, targets, impurity, criterion, fewest)
    }
    for column in table.attributes:
        if not column.numeric:
            threshold = None
        elif rng is not None:
            threshold = rng.uniform(column.numbers[rows].min(), column.numbers[rows].max())
        else:
            continue
        split = evaluate(table, rows, column.name, threshold, criterion)
        if len(split.sizes) > 1 and min(split.sizes) >= fewest:
            found[column.name] = split
    return Candidates(impurity, tuple(found[name] for name in table.columns if name in found))


def partition(
    table: Table, rows: Rows, attribute: str, threshold: float | None
) -> dict[Condition, Ints]:
    """The rows that take each branch of a split. A branch that no row takes is left out."""
    rows, column = np.asarray(rows), table.attribute(attribute)
    if threshold is not None:
        low = column.numbers[rows] <= threshold
        sides = {
            Condition(attribute, "<=", threshold): rows[low],
            Condition(attribute, ">", threshold): rows[~low],
        }
        return {condition: side for condition, side in sides.items() if len(side)}
    groups = defaultdict(list)
    for row, code in zip(rows.tolist(), column.codes[rows].tolist(), strict=True):
        groups[code].append(row)
    return {
        Condition(attribute, "=", column.values[code]): np.array(groups[code])
        for code in sorted(groups)
    }


def evaluate(
    table: Table, rows: Rows, attribute: str, threshold: float | None, criterion: Criterion
) -> Split:
    """Work out the gain of one split, just as the chapter does by hand."""
    targets = criterion.targets(table)
    children = partition(table, rows, attribute, threshold).values()
    sizes = tuple(len(child) for child in children)
    parent = criterion.measure(targets[np.asarray(rows)])
    weighted = sum(len(child) / len(rows) * criterion.measure(targets[child]) for child in children)
    decrease = parent - weighted if parent - weighted > ROUNDING * parent else 0.0
    gain = decrease / split_information(sizes) if criterion.ratio and decrease else decrease
    return Split(attribute, threshold, sizes, decrease, gain)


def _sweep(
    columns: list[Column],
    rows: Ints,
    targets: Targets,
    parent: float,
    criterion: Criterion,
    fewest: int,
) -> list[_Cuts]:
    """Sort the rows by each attribute, and score all its cuts in one pass along them."""
    size = len(rows)
    if not columns or size < 2 * fewest:
        return []
    values = np.array([column.numbers[rows] for column in columns])
    decreases = parent - criterion.sweep(targets[values.argsort(axis=1)])
    decreases[decreases <= ROUNDING * parent] = 0.0

    # No cut can part equal values, or leave too few rows on either side.
    values.sort(axis=1)
    gains = np.where(values[:, :-1] < values[:, 1:], decreases, -np.inf)
    gains[:, : fewest - 1] = gains[:, size - fewest :] = -np.inf
    if criterion.ratio:
        terms = times_log(np.arange(1.0, size))
        gains /= np.log2(size) - (terms + terms[::-1]) / size  # the split information
    first_best = (gains >= gains.max(axis=1, keepdims=True) * (1 - ROUNDING)).argmax(axis=1)
    return [
        _Cuts(column.name, values[line], decreases[line], gains[line], best)
        for line, (column, best) in enumerate(zip(columns, first_best.tolist(), strict=True))
        if gains[line, best] >= 0
    ]
