"""Ways to work out an impurity and a gain: the right one, and one for each numerical mistake.

A wrong method is the right one with a single step replaced. The same methods screen variants,
diagnose typed numbers and code, and supply wrong choices.
"""

import math
import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

from reference.impurity import (
    absolute_error,
    entropy,
    gini,
    misclassification_error,
    split_information,
    squared_error,
)

Node = Sequence[float]
"""The count of each class or, in regression, the target values."""
Sizes = Sequence[float]
Impurity = Callable[[Node], float]
Weights = Callable[[Sizes], Sequence[float]]

IMPURITIES: dict[str, Impurity] = {
    "entropy": entropy,
    "gini": gini,
    "error": misclassification_error,
    "squared_error": squared_error,
    "absolute_error": absolute_error,
}
REGRESSION = ("squared_error", "absolute_error")


def shares(counts: Sizes) -> list[float]:
    """Each count as a proportion of their sum."""
    total = sum(counts)
    return [count / total for count in counts]


@dataclass(frozen=True)
class Working:
    """The intermediate results of working out a gain."""

    parent: float
    children: tuple[float, ...]
    weighted: float
    gain: float


@dataclass(frozen=True, eq=False)
class Method:
    """One way, right or wrong, to do each step of a gain. The defaults are the right way."""

    criterion: str
    impurity: Impurity
    mistake: str = ""
    child: Callable[[Node, float], float] | None = None
    """If set, replaces `impurity` for a child. It is given the child and the parent's size."""
    weights: Weights = shares
    factors: Callable[[Sizes], tuple[float, float]] = lambda sizes: (1, -1)
    """What the parent and the weighted mean are multiplied by before they are added."""

    def sizes(self, children: Sequence[Node]) -> list[float]:
        return [len(c) if self.criterion in REGRESSION else sum(c) for c in children]

    def parent(self, children: Sequence[Node]) -> list[float]:
        if self.criterion in REGRESSION:
            return [value for child in children for value in child]
        return [sum(counts) for counts in zip(*children, strict=True)]

    def work(self, children: Sequence[Node]) -> Working:
        """Score a split. An empty child has impurity 0."""
        sizes = self.sizes(children)
        parent = self.impurity(self.parent(children))
        of_child = self.child or (lambda child, _: self.impurity(child))
        each = [of_child(c, sum(sizes)) if n else 0.0 for c, n in zip(children, sizes, strict=True)]
        weighted = sum(w * x for w, x in zip(self.weights(sizes), each, strict=True))
        a, b = self.factors(sizes)
        return Working(parent, tuple(each), weighted, a * parent + b * weighted)


def entropy_term(p: float) -> float:
    """What one class adds to the entropy."""
    return -p * math.log2(p) if p else 0.0


def _share(k: int, counts: Node) -> float:
    return counts[min(k, len(counts) - 1)] / sum(counts)


def _one_term(k: int, counts: Node) -> float:
    return entropy_term(_share(k, counts))


def _only(k: int, sizes: Sizes) -> list[float]:
    return [float(i == min(k, len(sizes) - 1)) for i in range(len(sizes))]


def _ratio(sizes: Sizes) -> tuple[float, float]:
    information = split_information(sizes) or math.inf
    return 1 / information, -1 / information


def _about_the_mean(values: Node) -> float:
    mean = statistics.fmean(values)
    return statistics.fmean(abs(value - mean) for value in values)


# A mistake that uses only one class or child gets a method for each of the first four positions.
# A position past the end stands for the last.
_PLACES = range(4)

_WRONG_IMPURITIES: dict[str, list[tuple[str, Impurity]]] = {
    "entropy": [
        ("natural-log", lambda counts: entropy(counts) * math.log(2)),
        ("log10", lambda counts: entropy(counts) * math.log10(2)),
        ("sign", lambda counts: -entropy(counts)),
        *(("one-term", partial(_one_term, k)) for k in _PLACES),
        ("raw-counts", lambda counts: sum(map(entropy_term, counts))),
        *(("proportion-for-entropy", partial(_share, k)) for k in _PLACES),
        ("gini-for-entropy", gini),
    ],
    "gini": [
        ("missing-one-minus", lambda counts: 1 - gini(counts)),
        ("half-gini", lambda counts: gini(counts) / 2),
        ("unsquared", lambda counts: 1 - sum(shares(counts))),
        ("entropy-for-gini", entropy),
    ],
    "error": [
        ("majority-share", lambda counts: 1 - misclassification_error(counts)),
        ("raw-counts", lambda counts: sum(counts) - max(counts)),
        *(("one-class-error", partial(_share, k)) for k in _PLACES),
        ("other-criterion", entropy),
        ("other-criterion", gini),
    ],
    "squared_error": [
        ("sample-variance", lambda ys: squared_error(ys) * len(ys) / max(len(ys) - 1, 1)),
        ("std-for-variance", lambda ys: math.sqrt(squared_error(ys))),
        ("sum-of-squares", lambda ys: squared_error(ys) * len(ys)),
    ],
    "absolute_error": [("mean-for-median", _about_the_mean)],
}

_WRONG_WEIGHTS: list[tuple[str, Weights]] = [
    ("unweighted-mean", lambda sizes: [1 / len(sizes)] * len(sizes)),
    ("unweighted-sum", lambda sizes: [1.0] * len(sizes)),
    *(("one-child", partial(_only, k)) for k in _PLACES),
    ("swapped-weights", lambda sizes: shares(sizes)[::-1]),
]

_OVER_THE_PARENT: dict[str, Callable[[Node, float], float]] = {
    "entropy": lambda counts, total: sum(entropy_term(count / total) for count in counts),
    "gini": lambda counts, total: 1 - sum((count / total) ** 2 for count in counts),
    "error": lambda counts, total: 1 - max(counts) / total,
}


def right_method(criterion: str) -> Method:
    return Method(criterion, IMPURITIES[criterion])


@cache
def impurity_mistakes(criterion: str) -> tuple[Method, ...]:
    """The wrong methods for the impurity of one node."""
    return tuple(Method(criterion, wrong, name) for name, wrong in _WRONG_IMPURITIES[criterion])


@cache
def gain_mistakes(criterion: str) -> tuple[Method, ...]:
    """The wrong methods for a gain, including those that get the impurity wrong."""
    right = right_method(criterion)
    methods = [
        *(replace(right, mistake=name, weights=weights) for name, weights in _WRONG_WEIGHTS),
        replace(right, mistake="no-subtraction", factors=lambda sizes: (0, 1)),
        replace(right, mistake="reversed-gain", factors=lambda sizes: (-1, 1)),
    ]
    if criterion not in REGRESSION:
        methods += [
            replace(right, mistake="parent-denominator", child=_OVER_THE_PARENT[criterion]),
            replace(right, mistake="gain-ratio", factors=_ratio),
        ]
    return (*methods, *impurity_mistakes(criterion))
