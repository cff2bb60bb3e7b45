"""How mixed a node is, and how much a split unmixes it (§3.4 to §3.13, §3.17, §3.18).

A node is given by its count of each class: `(9, 5)` holds nine examples of one class and five of
the other. In regression it is given by its target values. An empty node has impurity 0.
"""

import math
from collections.abc import Callable, Iterable
from itertools import zip_longest

Impurity = Callable[[Iterable[float]], float]


def entropy(counts: Iterable[float]) -> float:
    """H = −Σ p·log₂ p, in bits, with 0·log 0 = 0."""
    # Negating the sum would give a pure node the entropy -0.0.
    return 0.0 - math.fsum([p * math.log2(p) for p in _proportions(counts) if p > 0])


def gini(counts: Iterable[float]) -> float:
    """G = 1 − Σ p² = Σ p·(1 − p): the chance that two examples drawn at random differ in class."""
    return math.fsum([p * (1 - p) for p in _proportions(counts)])


def misclassification_error(counts: Iterable[float]) -> float:
    """E = 1 − max p: the share of a node's examples that its commonest class gets wrong."""
    return 1 - max(_proportions(counts), default=1)


def squared_error(values: Iterable[float]) -> float:
    """The mean squared distance from the mean: the variance with n, not n − 1, as divisor."""
    targets = _targets(values)
    if not targets:
        return 0.0
    mean = math.fsum(targets) / len(targets)
    return math.fsum([(y - mean) ** 2 for y in targets]) / len(targets)


def absolute_error(values: Iterable[float]) -> float:
    """The mean distance from the median."""
    targets = sorted(_targets(values))
    if not targets:
        return 0.0
    # Every point between the two middle values is equally far from the rest, so either will do.
    median = targets[len(targets) // 2]
    return math.fsum([abs(y - median) for y in targets]) / len(targets)


def information_gain(
    parent: Iterable[float], children: Iterable[Iterable[float]], impurity: Impurity = entropy
) -> float:
    """The parent's impurity minus the mean of its children's, each weighted by its size."""
    whole, parts = _partition(parent, children)
    size = sum(whole)
    weighted = math.fsum([sum(part) / size * impurity(part) for part in parts if any(part)])
    gain = impurity(whole) - weighted
    # A split that changes nothing can round to just below zero.
    return 0.0 if -1e-12 < gain <= 0 else gain


def split_information(sizes: Iterable[float]) -> float:
    """The entropy of the children's sizes, which is large for a split into many small parts."""
    return entropy(sizes)


def gain_ratio(parent: Iterable[float], children: Iterable[Iterable[float]]) -> float:
    """Information gain divided by split information; 0 if one child takes every example."""
    whole, parts = _partition(parent, children)
    spread = split_information([sum(part) for part in parts])
    return information_gain(whole, parts) / spread if spread else 0.0


def _proportions(counts: Iterable[float]) -> list[float]:
    checked = _counts(counts)
    size = sum(checked)
    return [count / size for count in checked if count]


def _counts(counts: Iterable[float]) -> list[float]:
    checked = [float(count) for count in counts]
    for count in checked:
        if not 0 <= count < math.inf:
            raise ValueError(f"A count must be finite and not negative, but one is {count:g}.")
    return checked


def _targets(values: Iterable[float]) -> list[float]:
    checked = [float(value) for value in values]
    for value in checked:
        if not math.isfinite(value):
            raise ValueError(f"A target value must be finite, but one is {value:g}.")
    return checked


def _partition(
    parent: Iterable[float], children: Iterable[Iterable[float]]
) -> tuple[list[float], list[list[float]]]:
    whole, parts = _counts(parent), [_counts(child) for child in children]
    for number, (expected, *shares) in enumerate(zip_longest(whole, *parts, fillvalue=0.0), 1):
        if not math.isclose(sum(shares), expected):
            raise ValueError(
                f"The children must add up to the parent, but of class {number} "
                f"they hold {sum(shares):g} and the parent holds {expected:g}."
            )
    return whole, parts
