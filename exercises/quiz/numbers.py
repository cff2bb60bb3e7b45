"""Random numbers for quiz questions. A form names one of `DRAWERS`, and uses its `{fields}`.

The field that holds a wrong method's result is named after the mistake.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from itertools import pairwise

from numpy.random import Generator, default_rng

from exercises.methods import Working, gain_mistakes, impurity_mistakes, right_method
from exercises.text import Text, plain
from reference.impurity import absolute_error, entropy, gini, information_gain, squared_error

Numbers = Mapping[str, int | float | str | Text]

CLEAR = 0.02
"""How far apart two impurities or gains lie, so that rounding by hand cannot confuse them."""


def draw_numbers(name: str, rng: Generator) -> Numbers:
    """Call the named drawer until it returns values instead of None."""
    while (numbers := DRAWERS[name](rng)) is None:
        pass
    return numbers


@cache
def sample_numbers(name: str) -> Numbers:
    """One draw, which shows what fields a drawer has."""
    return draw_numbers(name, default_rng(0))


def apart(values: Iterable[float]) -> bool:
    """Whether no two of the values can be mistaken for each other."""
    return all(high - low >= CLEAR for low, high in pairwise(sorted(values)))


def _node(rng: Generator) -> Numbers | None:
    """A mixed node, with its impurity by every method."""
    counts = positives, negatives = _counts(rng, 1, 15)
    if positives == negatives:
        return None
    wrong = (*impurity_mistakes("entropy"), *impurity_mistakes("gini"))
    return {
        "positives": positives,
        "negatives": negatives,
        "size": sum(counts),
        "minority": min(counts) / sum(counts),
        "entropy": entropy(counts),
        "gini": gini(counts),
    } | {method.mistake: float(method.impurity(counts)) for method in wrong}


def _nodes(rng: Generator) -> Numbers | None:
    """Four nodes, purest first, that would be ordered differently by their minority counts."""
    nodes = sorted((_counts(rng, 0, 18) for _ in range(4)), key=gini)
    minorities = [min(node) for node in nodes]
    if not all(map(sum, nodes)) or not apart(map(gini, nodes)) or minorities == sorted(minorities):
        return None
    numbers: dict[str, float | str] = {}
    for k, node in enumerate(nodes, start=1):
        numbers |= {
            f"node{k}": str(node),
            f"majority{k}": max(node) / sum(node),
            f"entropy{k}": entropy(node),
            f"gini{k}": gini(node),
        }
    return numbers


def _split(rng: Generator) -> Numbers | None:
    """A split into two children of different sizes, with its gain by every method."""
    children = first, second = _counts(rng, 1, 12), _counts(rng, 1, 12)
    right = right_method("entropy").work(children)
    # With equal sizes or close entropies, the wrong weights would give the right mean.
    if right.gain < CLEAR or sum(first) == sum(second) or not apart(right.children):
        return None
    if not _adds_up(right, sum(first) / (sum(first) + sum(second))):
        return None
    return {
        "size": sum(first) + sum(second),
        "size1": sum(first),
        "size2": sum(second),
        "parent": right.parent,
        "child1": right.children[0],
        "child2": right.children[1],
        "weighted": right.weighted,
        "gain": right.gain,
        "first-child": right.parent - right.children[0],
        "second-child": right.parent - right.children[1],
    } | {method.mistake: method.work(children).gain for method in gain_mistakes("entropy")}


def _adds_up(exact: Working, share: float) -> bool:
    """Whether the entropies as printed, to three decimals, give each printed mean and gain."""

    def results(parent: float, first: float, second: float) -> list[float]:
        means = [w * first + (1 - w) * second for w in (share, 1 - share, 0.5, 0, 1)]
        return [means[0], *(parent - mean for mean in means)]

    entropies = exact.parent, *exact.children
    pairs = zip(results(*entropies), results(*(round(x, 3) for x in entropies)), strict=True)
    return all(abs(round(key, 3) - by_hand) < 0.00049 for key, by_hand in pairs)


def _cut(rng: Generator) -> Numbers | None:
    """Six values labelled with two classes, and the five cuts between them, best first."""
    values = sorted(rng.choice(range(18, 70), 6, replace=False).tolist())
    labels = rng.permutation([0, 0, 0, 1, 1, int(rng.integers(2))]).tolist()

    def counts(some: Sequence[int]) -> tuple[int, int]:
        return some.count(1), some.count(0)

    sides = {k: (counts(labels[:k]), counts(labels[k:])) for k in range(1, len(values))}
    gains = {k: information_gain(counts(labels), sides[k]) for k in sides}
    ranked = sorted(gains, key=gains.__getitem__, reverse=True)
    if not apart([gains[ranked[0]], gains[ranked[1]]]):
        return None
    numbers: dict[str, float | str | Text] = {
        name: _listed([x for x, label in zip(values, labels, strict=True) if label == side])
        for name, side in (("positives", 1), ("negatives", 0))
    }
    for place, k in enumerate(ranked, start=1):
        numbers |= {
            f"cut{place}": plain((values[k - 1] + values[k]) / 2),
            f"gain{place}": gains[k],
        }
    return numbers


def _targets(rng: Generator) -> Numbers | None:
    """A regression node with a whole mean, and its error by every method."""
    values = rng.integers(1, 12, int(rng.integers(4, 6))).tolist()
    if sum(values) % len(values) or len(set(values)) < 3:
        return None
    return {
        "values": _listed(values),
        "size": len(values),
        "mean": sum(values) // len(values),
        "squared-error": squared_error(values),
        "absolute-error": absolute_error(values),
    } | {method.mistake: method.impurity(values) for method in impurity_mistakes("squared_error")}


def _listed(values: Sequence[int]) -> Text:
    """Whole numbers in a list. Portuguese has semicolons, since 22, 27 looks like a decimal."""
    return Text(", ".join(map(str, values)), "; ".join(map(str, values)))


def _counts(rng: Generator, low: int, high: int) -> tuple[int, int]:
    positives, negatives = rng.integers(low, high, 2, endpoint=True).tolist()
    return positives, negatives


DRAWERS: dict[str, Callable[[Generator], Numbers | None]] = {
    "node": _node,
    "nodes": _nodes,
    "split": _split,
    "cut": _cut,
    "targets": _targets,
}
