"""The wrong methods that a function may follow: those of typed numbers, and some of code alone."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial

from exercises.methods import (
    Method,
    Node,
    Sizes,
    gain_mistakes,
    impurity_mistakes,
    right_method,
    shares,
)
from exercises.tasks import forms
from exercises.tasks.catalogue import Task
from exercises.tasks.drawing import Edge

# Another base of logarithm changes no choice, and each reversed sign is just `lowest-gain`.
_CHANGE_A_CHOICE = (
    "unweighted-mean",
    "unweighted-sum",
    "one-child",
    "swapped-weights",
    "gain-ratio",
    "gini-for-entropy",
)


@cache
def rivals(task: Task) -> tuple[Method, ...]:
    """The wrong methods that show on ordinary cases."""
    if task.returns == "impurity":
        # Proportions are their own counts.
        harmless = "raw-counts" if task.form is forms.PROPORTION else None
        return tuple(m for m in impurity_mistakes(task.criterion) if m.mistake != harmless)
    if task.returns == "gain":
        return gain_mistakes(task.criterion)
    right = right_method(task.criterion)
    own = [replace(right, mistake="lowest-gain", factors=lambda sizes: (-1, 1))]
    if task.returns == "threshold":
        own += [replace(right, mistake="missed-cut", weights=partial(_skip, k)) for k in (0, 1)]
    else:
        own.append(_most_children(right))
    return (*own, *(m for m in gain_mistakes(task.criterion) if m.mistake in _CHANGE_A_CHOICE))


@cache
def edge_rivals(task: Task, edge: Edge) -> tuple[Method, ...]:
    """The wrong methods that cases with this edge condition are there to catch."""
    right = right_method(task.criterion)
    if edge == "zero" and task.returns == "attribute":
        return without_zeros(right), pure_is_one(right)
    if edge != "classes":
        return ()
    two = partial(replace, right, mistake="two-classes-only")
    return (
        two(impurity=lambda node: right.impurity(node[:2])),
        two(impurity=lambda node: right.impurity([node[0], sum(node) - node[0]])),
        two(impurity=lambda node: right.impurity([node[1], sum(node) - node[1]])),
    )


@cache
def pure_is_one(method: Method) -> Method:
    """The same method, but for giving a pure node the impurity 1."""

    def impurity(node: Node) -> float:
        return 1.0 if max(node) == sum(node) else method.impurity(node)

    return replace(method, mistake="pure-is-one", impurity=impurity)


@cache
def without_zeros(method: Method) -> Method:
    """The same method with numpy's 0·log 0, a NaN, which loses every comparison."""

    def impurity(node: Node) -> float:
        return math.nan if 0 in node else method.impurity(node)

    return replace(method, mistake="log-of-zero", impurity=impurity)


def _skip(side: int, sizes: Sizes) -> Sequence[float]:
    """Weights that rule out the first cut, or the last."""
    return [math.nan] * len(sizes) if sizes[side] == 1 else shares(sizes)


def _most_children(right: Method) -> Method:
    return replace(
        right,
        mistake="many-values",
        child=lambda child, total: 1.0,
        weights=lambda sizes: [1.0] * len(sizes),
        factors=lambda sizes: (0, 1),
    )
