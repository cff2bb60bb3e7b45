"""The ways to split one node, and the gain of each (§3.9, §3.15).

A categorical attribute offers one split, with a child for each category at the node. A numeric
attribute offers a cut halfway between each two neighbouring values.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reference.criterion import CRITERIA, Criterion, Targets, entropy_term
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
    size: int
    thresholds: Floats
    low_sizes: Ints
    decreases: Floats
    gains: Floats

    def split(self, index: int) -> Split:
        low = int(self.low_sizes[index])
        return Split(
            self.attribute,
            float(self.thresholds[index]),
            (low, self.size - low),
            float(self.decreases[index]),
            float(self.gains[index]),
        )


@dataclass(frozen=True)
class Candidates:
    """The splits that the settings allow at one node, by column and then by threshold."""

    impurity: float
    _offers: tuple[Split | _Cuts, ...]

    def every(self) -> list[Split]:
        """All of them."""
        return self._reaching(0.0)

    def per_attribute(self) -> list[Split]:
        """The best split of each attribute that has any."""
        return [
            offer if isinstance(offer, Split) else offer.split(_first_best(offer.gains))
            for offer in self._offers
        ]

    def best(self) -> list[Split]:
        """Every split that ties for the highest gain. Each is an equally right choice."""
        highest = max((split.gain for split in self.per_attribute()), default=0.0)
        return self._reaching(highest - tolerance(self.impurity))

    def chosen(self) -> Split | None:
        """The one that our trees take: the first of the best. None if there is no split."""
        leaders = self.per_attribute()
        return leaders[_first_best(np.array([s.gain for s in leaders]))] if leaders else None

    def _reaching(self, gain: float) -> list[Split]:
        splits = []
        for offer in self._offers:
            if isinstance(offer, _Cuts):
                splits += map(offer.split, np.flatnonzero(offer.gains >= gain).tolist())
            elif offer.gain >= gain:
                splits.append(offer)
        return splits


def candidates(
    table: Table, rows: Rows, settings: Settings, rng: np.random.Generator | None = None
) -> Candidates:
    """The splits of these rows that leave `min_samples_leaf` in every child.

    Given `rng`, this is the random splitter: a numeric attribute offers only one cut, drawn
    evenly between its lowest and highest value.
    """
    rows, criterion = np.asarray(rows), CRITERIA[settings.criterion]
    targets = criterion.targets(table)[rows]
    impurity, fewest = criterion.measure(targets), settings.fewest_in_leaf(len(table.rows))
    offers: list[Split | _Cuts] = []
    for column in table.attributes:
        if column.numeric and rng is None:
            cuts = _sweep(column, rows, targets, impurity, criterion, fewest)
            if len(cuts.gains):
                offers.append(cuts)
            continue
        threshold = None
        if column.numeric and rng is not None:
            threshold = rng.uniform(column.numbers[rows].min(), column.numbers[rows].max())
        split = evaluate(table, rows, column.name, threshold, criterion)
        if len(split.sizes) > 1 and min(split.sizes) >= fewest:
            offers.append(split)
    return Candidates(impurity, tuple(offers))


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
    column: Column, rows: Ints, targets: Targets, parent: float, criterion: Criterion, fewest: int
) -> _Cuts:
    """Sort the rows by the attribute: each cut then parts a prefix from a suffix."""
    values, size = column.numbers[rows], len(rows)
    order = values.argsort()
    values, targets = values[order], targets[order]

    # No cut can part equal values.
    low = (values[:-1] < values[1:]).nonzero()[0] + 1
    low = low[(fewest <= low) & (low <= size - fewest)]
    high = size - low

    prefixes, suffixes = criterion.running(targets), criterion.running(targets[::-1])
    decreases = parent - (low * prefixes[low - 1] + high * suffixes[high - 1]) / size
    decreases[decreases <= ROUNDING * parent] = 0.0
    gains = decreases
    if criterion.ratio:
        gains = decreases / (entropy_term(low / size) + entropy_term(high / size))

    below, above = values[low - 1], values[low]
    halfway = below / 2 + above / 2
    # Between two neighbouring floats, halfway rounds to one of them. It must not be the upper.
    thresholds = np.where(halfway < above, halfway, below)
    return _Cuts(column.name, size, thresholds, low, decreases, gains)


def _first_best(gains: Floats) -> int:
    return int((gains >= gains.max() * (1 - ROUNDING)).argmax())
