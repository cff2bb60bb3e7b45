"""The ways in which code may go about a task: the right one, and one for each known fault.

Hidden cases are drawn until they refute every wrong way, and a wrong answer is diagnosed by
finding the way that explains it. The mistakes of typed numbers (`exercises.methods`) are included.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import pairwise
from statistics import fmean
from typing import Any, Literal

from exercises.methods import (
    Impurity,
    Method,
    Node,
    entropy_term,
    gain_mistakes,
    impurity_mistakes,
    right_method,
    shares,
)
from exercises.tasks.samples import Sample, SplitCounts, cuts, splits
from exercises.tasks.task import Edge, Task

Labels = Sequence[float]

DEEPEST_TESTED = 5
"""A deeper `max_depth` is not reached by tables small enough for a learner's code."""

# Another base of logarithm changes no choice, and each reversed sign is just `lowest-gain`.
_CHANGE_A_CHOICE = (
    "unweighted-mean",
    "unweighted-sum",
    "one-child",
    "swapped-weights",
    "gain-ratio",
    "gini-for-entropy",
    "entropy-for-gini",
    "other-criterion",
)
_OTHER_CRITERIA = ("gini-for-entropy", "entropy-for-gini", "other-criterion")


def commonest(labels: Labels, parent: Labels = (), root: Labels = ()) -> Labels:
    """The labels that a leaf may have. Wrong rules look at the parent's labels, or the root's."""
    counts = Counter(labels)
    return [label for label in sorted(counts) if counts[label] == max(counts.values())]


@dataclass(frozen=True, eq=False)
class Way:
    """One way, right or wrong, for code to do each step of a task. The defaults are right."""

    method: Method
    mistakes: tuple[str, ...] = ()
    candidates: Callable[[Task, Sample], list[SplitCounts]] = splits
    """The split that is scored, or those that are compared."""
    any_weights: bool = False
    """Whether the method's weights may fall on the children in any order."""
    from_table: tuple[Literal["parent", "size"], ...] = ()
    """What a gain takes from the whole table, and not from the node's own rows."""
    leaf: Callable[[Labels, Labels, Labels], Labels] = commonest
    depth_limit: Callable[[int | None], int | None] = lambda limit: limit
    stops: Callable[[int, int], bool] = lambda rows, attributes_left: False
    reuses_numbers: bool = True
    """Whether a numeric attribute may be split on again further down."""
    below_root: Method | None = None
    """If set, the method that is used at every node except the root."""


@cache
def right_way(criterion: str) -> Way:
    return Way(right_method(criterion))


@cache
def wrong_ways(task: Task, edge: Edge | None = None) -> tuple[Way, ...]:
    """The wrong ways that show on ordinary cases, or those that this edge is there to catch."""
    right = right_way(task.criterion)
    if edge:
        return tuple(_at_an_edge(task, edge, right))
    ways = [*(_of_scores if task.is_score else _of_choices)(task, right)]
    if len(task.labels) > 2:
        ways += _two_classes_only(right)
    if task.uses("indices"):
        whole = _wrong(right, "whole-table")
        ways.append(replace(whole, candidates=lambda t, s: splits(t, replace(s, indices=None))))
        if task.returns == "gain":
            ways += [
                replace(whole, from_table=x) for x in (("parent",), ("size",), ("parent", "size"))
            ]
    if task.grows_a_tree:
        ways += _of_trees(task, right)
    return tuple(ways)


@cache
def double_mistakes(task: Task) -> tuple[Way, ...]:
    """The ways that get two steps wrong at once."""
    right = right_way(task.criterion)
    if not task.is_score:
        depths = [way for way in wrong_ways(task) if way.depth_limit is not right.depth_limit]
        return tuple(
            replace(way, mistakes=way.mistakes + depth.mistakes, depth_limit=depth.depth_limit)
            for way in _of_choices(task, right)
            for depth in depths
            if task.max_depth
        )
    inner = list(_of_impurities(task, right))
    if task.returns == "gain":
        outer = [way for way in _of_gains(right) if not way.method.child]
        return tuple(
            _with_impurity(b, a.method.impurity, *a.mistakes) for a in inner for b in outer
        )
    bases = [way for way in inner if way.mistakes[0] in ("natural-log", "log10", "other-base")]
    negated = [(way, partial(_negated, way.method.impurity)) for way in bases]
    return tuple(_with_impurity(way, impurity, "sign") for way, impurity in negated)


def nameless_slips(task: Task, edge: Edge | None) -> Iterator[Way]:
    """Faults that cases must refute, although no diagnosis names them."""
    right = right_way(task.criterion)
    own = right.method.impurity
    if edge is None and task.is_score and not task.is_regression and not task.uses("p"):
        # Code that skips a class with a count of 1.
        yield _with_impurity(right, lambda node: own([n if n > 1 else 0 for n in node]), "")
    if edge is None and task.is_choice and task.features == "numeric":
        for end in (0, -1):
            yield replace(right, candidates=partial(_cuts_without_row, end))
    if edge is None and task.is_choice and task.criterion == "gini":  # only the largest square
        yield _with_impurity(right, lambda node: 1 - max(shares(node)) ** 2, "")
    if edge == "classes" and not task.is_score and task.criterion in _TERMS:
        start, term = _TERMS[task.criterion]
        for kept in (slice(2), slice(-1)):
            yield _with_impurity(right, partial(_of_some_terms, start, term, kept), "")
        if task.criterion == "gini":  # cubes for squares rank splits the same with two classes
            yield _with_impurity(right, lambda node: 1 - sum(p**3 for p in shares(node)), "")


@cache
def _on_pure_nodes(way: Way, value: float, mistake: str) -> Way:
    """`way`, except that a pure node gets this impurity."""
    own = way.method.impurity
    return _with_impurity(way, lambda node: value if max(node) == sum(node) else own(node), mistake)


@cache
def _on_zero_counts(way: Way, value: float, mistake: str) -> Way:
    """`way`, except that any node with a zero count gets this impurity."""
    own = way.method.impurity
    return _with_impurity(way, lambda node: value if 0 in node else own(node), mistake)


pure_is_one = partial(_on_pure_nodes, value=1.0, mistake="pure-is-one")
# A small error on a pure node, such as a term left over from another node.
slightly_impure = partial(_on_pure_nodes, value=0.15, mistake="zero-count")
zero_is_pure = partial(_on_zero_counts, value=0.0, mistake="zero-is-pure")
# In numpy 0·log 0 is NaN, which then loses every comparison.
without_zeros = partial(_on_zero_counts, value=math.nan, mistake="log-of-zero")


def _wrong(way: Way, mistake: str, **steps: Any) -> Way:
    return replace(way, mistakes=(*way.mistakes, mistake), **steps)


def _with_method(way: Way, mistake: str, **steps: Any) -> Way:
    return _wrong(way, mistake, method=replace(way.method, **steps))


def _with_impurity(way: Way, impurity: Impurity, mistake: str) -> Way:
    method = replace(way.method, impurity=impurity)
    return replace(way, method=method, mistakes=(mistake, *way.mistakes))


def _negated(impurity: Impurity, node: Node) -> float:
    return -impurity(node)


def _of_scores(task: Task, right: Way) -> Iterator[Way]:
    yield from _of_impurities(task, right)
    if task.returns == "gain":
        yield from _of_gains(right)


def _of_impurities(task: Task, right: Way) -> Iterator[Way]:
    """One way for each mistake will do, since a diagnosis tries the classes in every order."""
    known = {method.mistake: method.impurity for method in impurity_mistakes(task.criterion)}
    if task.returns == "impurity" and task.uses("p", "probabilities"):
        known.pop("raw-counts", None)  # shares are their own counts
    for name, impurity in (*known.items(), *_code_only_impurities(task, right.method.impurity)):
        yield _with_impurity(right, impurity, name)


def _code_only_impurities(task: Task, right: Impurity) -> Iterator[tuple[str, Impurity]]:
    yield "coarse-rounding", lambda node: round(right(node), 2)
    if task.is_regression:
        return
    if task.uses("counts", "children"):
        yield "counts-as-labels", lambda node: right(list(Counter(node).values()))
    elif task.uses("labels", "y", "series", "groups"):
        values = [task.label(number) for number in range(len(task.labels) or 4)]
        if all(isinstance(value, int) and value >= 0 for value in values):
            yield "labels-as-counts", partial(_of_labels, right, list(map(float, values)))
    if task.criterion == "error":
        yield "other-criterion", right_method("entropy").impurity
    if task.criterion == "entropy":
        for base in range(3, 10):
            yield "other-base", partial(_in_base, right, base)
        yield "other-base", lambda node: _in_base(right, max(sum(node), 2), node)
    if task.criterion in _TERMS:
        start, term = _TERMS[task.criterion]
        yield "term-per-example", partial(_per_example, start, term)
        for places in (1, 2):
            yield "rounded-shares", partial(_of_rounded_shares, start, term, places)


_TERMS: dict[str, tuple[float, Callable[[float], float]]] = {
    "entropy": (0, entropy_term),
    "gini": (1, lambda p: -p * p),
}
"""An impurity is a constant plus a term for the share of each class."""


def _of_labels(right: Impurity, values: Labels, node: Node) -> float:
    labels = [value for value, count in zip(values, node, strict=False) for _ in range(int(count))]
    return right(labels) if any(labels) else math.nan


def _in_base(bits: Impurity, base: float, node: Node) -> float:
    return bits(node) / math.log2(base)


def _per_example(start: float, term: Callable[[float], float], node: Node) -> float:
    return start + sum(count * term(p) for count, p in zip(node, shares(node), strict=True))


def _of_some_terms(start: float, term: Callable[[float], float], kept: slice, node: Node) -> float:
    return start + sum(map(term, list(filter(None, shares(node)))[kept]))


def _of_rounded_shares(
    start: float, term: Callable[[float], float], places: int, node: Node
) -> float:
    return start + sum(term(round(p, places)) for p in shares(node))


def _of_gains(right: Way) -> Iterator[Way]:
    criterion = right.method.criterion
    outer = (m for m in gain_mistakes(criterion) if m not in impurity_mistakes(criterion))
    for name, method in {method.mistake: method for method in outer}.items():
        yield Way(method, (name,), any_weights=name in ("one-child", "swapped-weights"))
    same = _with_method(right, "same-weight", weights=lambda sizes: shares(sizes)[:1] * len(sizes))
    yield replace(same, any_weights=True)
    yield _with_method(right, "raw-counts", weights=lambda sizes: sizes)
    yield _with_method(right, "parent-for-child", factors=lambda sizes: (0, 0))
    yield _with_method(right, "added-children", factors=lambda sizes: (1, 1))
    for other in _other_criteria(criterion):
        yield _with_method(right, other.mistake, child=partial(_of_child, other.impurity))


def _other_criteria(criterion: str) -> list[Method]:
    return [method for method in impurity_mistakes(criterion) if method.mistake in _OTHER_CRITERIA]


def _of_child(impurity: Impurity, child: Node, _parent_size: float) -> float:
    return impurity(child)


def _of_choices(task: Task, right: Way) -> Iterator[Way]:
    yield _with_method(right, "lowest-gain", factors=lambda sizes: (-1, 1))
    for method in gain_mistakes(task.criterion):
        if method.mistake in _CHANGE_A_CHOICE:
            yield Way(method, (method.mistake,))
    if task.returns != "threshold":
        for end in (0, -1):
            yield _wrong(right, "missed-attribute", candidates=partial(_without_column, end))
    if task.features == "numeric":
        for end in (0, -1):
            yield _wrong(right, "missed-cut", candidates=partial(_without_cut, end))
        yield _wrong(right, "missed-cut", candidates=_at_the_mean)
        if task.returns in ("threshold", "split"):
            yield _wrong(right, "wrong-side", candidates=_on_the_other_side)
    elif task.features == "categorical" and not task.branches:
        counting = {"child": lambda child, total: 1.0, "weights": lambda sizes: [1.0] * len(sizes)}
        yield _with_method(right, "many-values", factors=lambda sizes: (0, 1), **counting)


def _without_column(end: int, task: Task, sample: Sample) -> list[SplitCounts]:
    return [split for split in splits(task, sample) if split.attribute != list(sample.columns)[end]]


def _without_cut(end: int, task: Task, sample: Sample) -> list[SplitCounts]:
    return [split for split in splits(task, sample) if sum(split.children[end]) > 1]


def _cuts_without_row(end: int, task: Task, sample: Sample) -> list[SplitCounts]:
    """The splits made by the midpoints between the values of all the rows but one."""
    found = []
    for name, cells in sample.node.columns.items():
        values = sorted(map(float, cells[1:] if end == 0 else cells[:-1]))
        middles = [(low + high) / 2 for low, high in pairwise(values)]
        own = (split for split in splits(task, sample) if split.attribute == name)
        found += [split for split in own if any(split.low <= t < split.high for t in middles)]
    return found


def _at_the_mean(task: Task, sample: Sample) -> list[SplitCounts]:
    means = {name: fmean(map(float, cells)) for name, cells in sample.node.columns.items()}
    return [s for s in splits(task, sample) if s.low <= means[s.attribute] < s.high]


def _on_the_other_side(task: Task, sample: Sample) -> list[SplitCounts]:
    """The thresholds of code that confuses `<` with `<=`: the data value at the gap's wrong end."""
    if task.comparison == "<":
        return [
            s._replace(low=math.nextafter(s.low, -math.inf), high=s.low)
            for s in splits(task, sample)
        ]
    return [
        s._replace(low=s.high, high=math.nextafter(s.high, math.inf)) for s in splits(task, sample)
    ]


def _of_trees(task: Task, right: Way) -> Iterator[Way]:
    early = partial(_wrong, right, "stopped-early")
    is_reached = task.max_depth and task.max_depth <= DEEPEST_TESTED
    for limit in [task.max_depth - 1] if task.max_depth and is_reached else [1, 2, 3]:
        yield early(depth_limit=partial(_always, limit))
    if task.max_depth and is_reached:
        yield _wrong(right, "too-deep", depth_limit=partial(_always, task.max_depth + 1))
        yield _wrong(right, "too-deep", depth_limit=partial(_always, None))
    if task.max_depth in (1, 2):  # deeper down, conflicting rows show these more easily
        yield from _wrong_leaves(right)
    if task.max_depth == 1:
        return
    if not task.max_depth:
        yield early(stops=lambda rows, attributes_left: rows <= 2)
    for other in _other_criteria(task.criterion):
        yield _wrong(right, other.mistake, below_root=other)
    if task.features == "numeric":
        yield _wrong(right, "attribute-used-once", reuses_numbers=False)
    elif not task.max_depth:
        yield early(stops=lambda rows, attributes_left: attributes_left <= 1)


def _always(limit: int | None, _asked: int | None) -> int | None:
    return limit


def _wrong_leaves(right: Way) -> Iterator[Way]:
    rules: list[Callable[[Labels, Labels, Labels], Labels]] = [
        lambda own, parent, root: commonest(parent),
        lambda own, parent, root: commonest(root),
        lambda own, parent, root: own[:1],
        lambda own, parent, root: own[-1:],
        lambda own, parent, root: [min(own)],
        lambda own, parent, root: [max(own)],
        lambda own, parent, root: [min(own, key=own.count)],
    ]
    return (_wrong(right, "minority-leaf", leaf=rule) for rule in rules)


def _at_an_edge(task: Task, edge: Edge, right: Way) -> Iterator[Way]:
    if edge == ("zero" if task.is_score else "classes") and len(task.labels) != 2:
        yield zero_is_pure(right)
    if edge == "classes":
        yield from _two_classes_only(right)
    elif edge == "zero" and task.returns == "attribute":
        yield from (without_zeros(right), pure_is_one(right))
    elif edge == "conflict" and task.grows_a_tree and (task.max_depth or 3) > 2:
        yield from _wrong_leaves(right)
    elif edge == "repeats" and task.is_choice:
        for ties in (1, 0, -1):
            yield _wrong(right, "equal-values", candidates=partial(_between_equals, ties))
            for at_equals in (False, True):
                few = partial(_where_labels_change, ties, at_equals)
                yield _wrong(right, "missed-cut", candidates=few)


def _two_classes_only(right: Way) -> list[Way]:
    own = right.method.impurity
    impurities: list[Impurity] = [
        lambda node: own(node[:2]),
        lambda node: own([node[0], sum(node) - node[0]]),
        lambda node: own([sum(node[1:2]), sum(node) - sum(node[1:2])]),
    ]
    return [_with_impurity(right, impurity, "two-classes-only") for impurity in impurities]


def _sweeps(ties: int, sample: Sample) -> Iterator[list[SplitCounts]]:
    names = [sample.attribute] if sample.attribute else sample.columns
    return (cuts(sample.node, name, ties) for name in names)


def _between_equals(ties: int, task: Task, sample: Sample) -> list[SplitCounts]:
    """The splits of a sweep that moves one example at a time, and so also parts equal values."""
    toward = -math.inf if task.comparison == "<" else math.inf
    found = []
    for split in (split for sweep in _sweeps(ties, sample) for split in sweep):
        low, high = sorted([split.low, math.nextafter(split.low, toward)])
        found.append(split if split.low < split.high else split._replace(low=low, high=high))
    return found


def _where_labels_change(
    ties: int, at_equals: bool, task: Task, sample: Sample
) -> list[SplitCounts]:
    """Only the cuts between neighbours of different classes, which equal values can hide.

    With `at_equals`, two equal neighbours of different classes put a cut at their value.
    """
    found = []
    for sweep in filter(None, _sweeps(ties, sample)):
        totals = [[0] * sample.classes, *(split.children[0] for split in sweep)]
        totals.append([sum(counts) for counts in zip(*sweep[0].children, strict=True)])
        steps = [[b - a for a, b in zip(*pair, strict=True)] for pair in pairwise(totals)]
        changes = (before != after for before, after in pairwise(steps))
        changed = [split for split, change in zip(sweep, changes, strict=True) if change]
        lows = {split.low for split in changed if at_equals or split.low < split.high}
        found += [split for split in sweep if split.low in lows and split.low < split.high]
    return found
