"""All the trees that a way of growing could give, however it breaks ties.

They are kept as one list of nodes, the root last, in which a node lists every split allowed
there. `judge` follows a student's tree through the list, and `predictions` follows a new example.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Any, TypeVar

from exercises.methods import Method
from exercises.parts import TOLERANCE
from exercises.screening import NARROW
from exercises.tasks.judge import word
from exercises.tasks.samples import Cell, Sample, SplitCounts, gain
from exercises.tasks.task import Task
from exercises.tasks.wrong_methods import Way, commonest

LEAD = NARROW * TOLERANCE
"""Gains closer than this are tied, since rounding them to three places could change the choice."""

T = TypeVar("T")
Rows = tuple[int, ...]
Nodes = list[dict[str, Any]]
"""Each node has these keys:

majority     the commonest labels of its rows
leaves       the labels that it may have as a leaf; none if it has to split
splits       `[attribute, low, high, [[category, child], …]]`; a cut has the categories 0 and 1
split_fault  the mistake of making any other split here
is_open      whether it is mixed and can be split, but no split gains anything
"""


def grow(task: Task, sample: Sample, way: Way, tie: int | None = None) -> Nodes:
    """Every tree that this way could grow. `tie` = 0 or -1 keeps only the first or last of ties."""
    nodes: Nodes = []
    sample = sample.node
    limit, numeric = way.depth_limit(task.max_depth), task.features == "numeric"

    def words(labels: Sequence[float]) -> list[Any]:
        return [word(task.label(label)) for label in _picked(labels, tie)]

    @cache
    def visit(rows: Rows, depth: int, used: frozenset[str], above: Rows) -> int:
        labels = [sample.labels[k] for k in rows]
        pure, at_limit = len(set(labels)) == 1, limit is not None and depth >= limit
        best: Sequence[SplitCounts] = []
        top = 0.0
        if not (pure or at_limit or way.stops(len(rows), len(sample.columns) - len(used))):
            candidates = [
                s for s in way.candidates(task, sample.only(rows)) if s.attribute not in used
            ]
            best, top = _best(
                way.below_root if depth and way.below_root else way.method, candidates, tie
            )
        is_open = abs(top) < LEAD and tie is None and any(len(s.children) > 1 for s in best)
        if is_open and task.returns == "labels":  # too many trees to list, so allow any label
            nodes.append({"leaves": words(sorted(set(labels))), "splits": [], "is_open": True})
            return len(nodes) - 1
        options = []
        for split in best:
            spent = used if numeric and way.reuses_numbers else used | {split.attribute}
            children = [
                [value, visit(part, depth + 1, spent, () if way.leaf is commonest else rows)]
                for value, part in _parts(sample, rows, split)
            ]
            options.append([split.attribute, split.low, split.high, children])
        may_stop = not best or (abs(top) < LEAD and tie is None and way.leaf is commonest)
        parent = [sample.labels[k] for k in above or rows]
        leaves = labels[:1] if pure else way.leaf(labels, parent, sample.labels)
        fault = "split-pure-node" if pure else "too-deep" if at_limit else "not-best-split"
        node = {"majority": words(commonest(labels)), "leaves": words(leaves) if may_stop else []}
        nodes.append(node | {"splits": options, "split_fault": fault, "is_open": is_open})
        return len(nodes) - 1

    visit(tuple(range(len(sample.labels))), 0, frozenset(), ())
    return nodes


def _picked(options: Sequence[T], tie: int | None) -> Sequence[T]:
    return options if tie is None or not options else [options[tie]]


def _best(
    method: Method, splits: Sequence[SplitCounts], tie: int | None
) -> tuple[Sequence[SplitCounts], float]:
    """The splits that are tied for the highest gain, and that gain."""
    gains = [gain(method, split.children) for split in splits]
    top = max((each for each in gains if not math.isnan(each)), default=0.0)
    return _picked(
        [s for s, each in zip(splits, gains, strict=True) if each > top - LEAD], tie
    ), top


def _parts(
    sample: Sample, rows: Sequence[int], split: SplitCounts
) -> Iterator[tuple[Any, tuple[int, ...]]]:
    cells = sample.columns[split.attribute]
    sides = [cells[k] if math.isnan(split.low) else float(cells[k]) > split.low for k in rows]
    for side in sorted(set(sides)):
        yield word(side), tuple(k for k, own in zip(rows, sides, strict=True) if own == side)


def predictions(nodes: Nodes, example: Mapping[str, Cell]) -> set[Any]:
    """The labels that the trees could give an example, and None if it may find no branch."""

    @cache
    def below(at: int) -> frozenset[Any]:
        found = set(nodes[at]["leaves"])
        for attribute, low, high, children in nodes[at]["splits"]:
            value = example[attribute]
            if math.isnan(low):
                reached = [child for category, child in children if category == word(value)]
            else:  # inside the gap, the side depends on where the cut was put
                sides = (float(value) < high, float(value) > low)
                reached = [child for side, child in children if sides[int(side)]]
            found.update(*map(below, reached) if reached else [{None}])
        return frozenset(found)

    return set(below(len(nodes) - 1))


def gains_throughout(nodes: Nodes) -> bool:
    """Whether every mixed node that can be split has a split that gains something."""
    return not any(node["is_open"] for node in nodes)


def siblings_need_one_attribute(nodes: Nodes) -> bool:
    """Whether in every tree two children of the root must both split on the same attribute.

    That refutes an ID3 whose branches all remove attributes from one shared list.
    """

    def needs(children: Sequence[Sequence[Any]]) -> list[str]:
        forced = (nodes[child] for _, child in children if not nodes[child]["leaves"])
        return [node["splits"][0][0] for node in forced if len(node["splits"]) == 1]

    needed = [needs(split[3]) for split in nodes[-1]["splits"]]
    return bool(needed) and all(len(set(names)) < len(names) for names in needed)


def first_tree(task: Task, sample: Sample, nodes: Nodes, at: int = -1) -> object:
    """One of the trees as nested dicts, in the labels and categories that a student sees."""
    node = nodes[at]
    if node["leaves"]:
        labels = map(task.label, range(sample.classes))
        return next(label for label in labels if word(label) in node["leaves"])
    attribute, _, _, children = node["splits"][0]
    spelled = {word(cell): cell for cell in sample.columns[attribute]}
    branches = {spelled[value]: first_tree(task, sample, nodes, child) for value, child in children}
    return {column_name(task, sample, attribute): branches}


def column_name(task: Task, sample: Sample, attribute: str) -> str | int:
    """A column's name or, if the call shows no names, its position."""
    named = task.uses("rows", "df", "attributes")
    return attribute if named else list(sample.columns).index(attribute)
