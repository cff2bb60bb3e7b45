"""What greed costs (§3.16): the best tree of depth 2, beside all the greedy trees of depth 2."""

from collections.abc import Iterable
from itertools import product

import numpy as np

from reference.criterion import CRITERIA
from reference.settings import Settings
from reference.splitter import candidates, partition, tolerance
from reference.table import Ints, Table
from reference.tree import Node, join

# The search tries every pair of splits, so its time grows with the square of this number.
MOST_SPLITS = 1000


def best_depth_two(table: Table) -> Node:
    """A tree of depth 2 or less with the fewest errors on the table, and then the fewest leaves."""
    everyone = np.arange(len(table.rows))
    splits = candidates(table, everyone, Settings()).every()
    if len(splits) > MOST_SPLITS:
        raise ValueError(
            f"The exact search takes a table with up to {MOST_SPLITS} ways to split, "
            f"and this one has {len(splits)}: use fewer rows or columns."
        )
    # A set of rows is an integer with a bit for each row, so that `&` intersects two sets.
    ways = [partition(table, everyone, split.attribute, split.threshold) for split in splits]
    masks = [[_bits(rows) for rows in way.values()] for way in ways]
    classes = [_bits(everyone[table.target.codes == c]) for c in range(len(table.target.values))]

    def search(rows: int, depth: int) -> tuple[int, int, int | None]:
        """The errors and leaves of the best tree for these rows, and the way that it splits."""
        errors = rows.bit_count() - max([(rows & members).bit_count() for members in classes])
        best: tuple[int, int, int | None] = (errors, 1, None)
        if depth and errors:
            for way, parts in enumerate(masks):
                below = [search(rows & part, depth - 1) for part in parts if rows & part]
                score = (sum([b[0] for b in below]), sum([b[1] for b in below]))
                if score < best[:2]:
                    best = (*score, way)
        return best

    def build(rows: Ints, depth: int) -> Node:
        leaf, way = CRITERIA["entropy"].leaf(table, rows), search(_bits(rows), depth)[2]
        if way is None:
            return leaf
        parts = partition(table, rows, splits[way].attribute, splits[way].threshold)
        children = {condition: build(part, depth - 1) for condition, part in parts.items()}
        return join(children, leaf.label, leaf.sample)

    return build(everyone, 2)


def greedy_depth_two_errors(table: Table, criterion: str = "entropy") -> set[int]:
    """The error counts of all the valid greedy trees of depth 2, however their ties are broken."""
    settings = Settings(criterion)
    if CRITERIA[criterion].regression:
        raise ValueError(f"Errors are counted on classes, and {criterion} is for regression.")

    def outcomes(rows: Ints, depth: int) -> set[int]:
        errors = len(rows) - int(np.bincount(table.target.codes[rows]).max())
        if not depth or not errors:
            return {errors}
        found = candidates(table, rows, settings)
        best = found.best()
        may_stop = all(split.gain <= tolerance(found.impurity) for split in best)
        counts = {errors} if may_stop else set()
        for split in best:
            parts = partition(table, rows, split.attribute, split.threshold).values()
            counts |= _sums(outcomes(part, depth - 1) for part in parts)
        return counts

    return outcomes(np.arange(len(table.rows)), 2)


def _bits(rows: Ints) -> int:
    return sum(1 << row for row in rows.tolist())


def _sums(choices: Iterable[set[int]]) -> set[int]:
    """Every total that taking one number from each set can make."""
    totals = {0}
    for choice in choices:
        totals = {total + number for total, number in product(totals, choice)}
    return totals
