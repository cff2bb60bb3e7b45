"""Measures a problem's work by hand in terms: the p·log p or p² of one class in one node.

A pure node has no terms, since its impurity is seen to be 0.
"""

from collections.abc import Iterable, Sequence
from itertools import accumulate

from reference.table import Ints, Table


def terms(*nodes: Sequence[int]) -> int:
    """The terms in the impurities of nodes with these class counts."""
    present = (sum(map(bool, counts)) for counts in nodes)
    return sum(classes for classes in present if classes > 1)


def split_terms(splits: Iterable[Sequence[Sequence[int]]]) -> int:
    """The terms in the gains of some splits of one node, whose own impurity is needed once."""
    first, *others = splits
    parent = [sum(counts) for counts in zip(*first, strict=True)]
    return terms(parent, *first, *(child for children in others for child in children))


def node_terms(table: Table, rows: Ints, *, cuts: bool = True) -> int:
    """The terms in the gains of every split of these rows. `cuts` cuts numeric attributes."""
    labels, classes = table.target.codes[rows].tolist(), len(table.target.values)
    parent = [labels.count(label) for label in range(classes)]
    total = terms(parent)
    for column in table.attributes:
        by_value: dict[int, list[int]] = {}
        for code, label in sorted(zip(column.codes[rows].tolist(), labels, strict=True)):
            by_value.setdefault(code, [0] * classes)[label] += 1
        children = list(by_value.values())
        if cuts and column.numeric:
            for left in accumulate(children[:-1], _add):
                total += terms(left, [whole - n for whole, n in zip(parent, left, strict=True)])
        elif len(children) > 1:
            total += terms(*children)
    return total


def _add(first: list[int], second: list[int]) -> list[int]:
    return [a + b for a, b in zip(first, second, strict=True)]
