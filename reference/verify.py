"""Is this a tree that greedy induction could have grown? A judgement for each of its nodes.

Ties are common, so there is no single right tree to compare with. Each node is judged on the rows
that reach it, so a sound subtree below a wrong split still earns credit.

- Any split tied for the best gain is right, with any threshold that parts the rows alike.
- Either label of a tied leaf is right.
- At zero best gain, both stopping and splitting are right.
- A branch that no row reaches is optional.
- Under the random splitter, chance may have offered any split that the settings allow.
"""

import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from reference.criterion import CRITERIA
from reference.settings import Settings
from reference.splitter import Split, candidates, evaluate, partition, tolerance
from reference.stopping import is_pure, node_stop, split_stop
from reference.table import Cell, Ints, Table
from reference.tree import Binary, Condition, Leaf, Multiway, Node, Path, branches
from reference.verify_limits import Claim, judge_limits

Fault = Literal[
    "not-best-split",
    "split-pure-node",
    "stopped-early",
    "too-deep",
    "minority-leaf",
    "missing-branch",
]


@dataclass(frozen=True)
class Judgement:
    """The verdict on one node. A node that no row reaches is not judged, and has no fault."""

    path: Path
    node: Node
    rows: tuple[int, ...]
    faults: tuple[Fault, ...] = ()
    candidates: tuple[Split, ...] = ()  # each attribute's best split here; none at a pure node
    missing: tuple[Condition, ...] = ()  # the branches that rows need and the node lacks

    @property
    def fault(self) -> Fault | None:
        return self.faults[0] if self.faults else None


def verify(tree: Node, table: Table, settings: Settings | None = None) -> list[Judgement]:
    """Judge every node, in the order of `walk`. The tree is valid if none has a fault."""
    settings = settings or Settings()
    visits: list[tuple[Judgement, Claim]] = []
    waiting: list[tuple[Path, Node, Ints, int | None]] = [
        ((), tree, np.arange(len(table.rows)), None)
    ]
    while waiting:
        path, node, rows, parent = waiting.pop()
        parts = _parts(table, rows, node)
        waiting += [
            ((*path, condition), child, parts.get(condition, rows[:0]), len(visits))
            for condition, child in reversed(branches(node))
        ]
        visits.append(_visit(table, settings, path, node, rows, parts, parent))
    judgements = [judgement for judgement, _ in visits]
    early, excess = judge_limits([claim for _, claim in visits], table, settings)
    for at in early:
        judgements[at] = replace(judgements[at], faults=("stopped-early", *judgements[at].faults))
    for at in excess:
        if "too-deep" not in judgements[at].faults:
            judgements[at] = replace(judgements[at], faults=(*judgements[at].faults, "too-deep"))
    return judgements


def _parts(table: Table, rows: Ints, node: Node) -> dict[Condition, Ints]:
    """The rows on each branch. Empty for a leaf, an unknown attribute or a cut of categories."""
    if isinstance(node, Leaf) or node.attribute not in table.columns[:-1]:
        return {}
    if isinstance(node, Binary) and not table.attribute(node.attribute).numeric:
        return {}
    return partition(table, rows, node.attribute, _threshold(node))


def _threshold(node: Multiway | Binary) -> float | None:
    return node.threshold if isinstance(node, Binary) else None


def _visit(
    table: Table,
    settings: Settings,
    path: Path,
    node: Node,
    rows: Ints,
    parts: dict[Condition, Ints],
    parent: int | None,
) -> tuple[Judgement, Claim]:
    """Judge one node alone, and note what the limits on the whole tree need to know of it."""
    depth, total, criterion = len(path), len(table.rows), CRITERIA[settings.criterion]
    if not len(rows):
        return Judgement(path, node, ()), Claim(parent, rows, depth)
    pure = is_pure(table, rows, settings)
    found = None if pure else candidates(table, rows, settings)
    leaders = tuple(found.per_attribute()) if found else ()
    right = (found.every() if settings.splitter == "random" else found.best()) if found else []
    slack = tolerance(found.impurity if found else 0.0)
    barred = node_stop(settings, depth, len(rows), total) is not None
    faults: list[Fault] = []

    if isinstance(node, Leaf):
        if not _is_right_label(node.label, table, rows, settings):
            faults.append("minority-leaf")
        may_stop = (
            barred
            or any(split.gain <= slack or split_stop(settings, split, total) for split in right)
            # Every random cut may have left a child too small.
            or (settings.splitter == "random" and settings.fewest_in_leaf(total) > 1)
        )
        claim = Claim(parent, rows, depth, owed=() if may_stop else tuple(right))
        return Judgement(path, node, tuple(rows.tolist()), tuple(faults), leaders), claim

    own = evaluate(table, rows, node.attribute, _threshold(node), criterion) if parts else None
    if pure:
        faults.append("split-pure-node")
    elif own is None or not _is_right_split(own, leaders, slack, table, settings):
        faults.append("not-best-split")
    # If a right split was allowed here, a wrong one is "not-best-split" and not also "too-deep".
    rivals = right if faults else []
    if barred or (own and all(split_stop(settings, split, total) for split in [own, *rivals])):
        faults.append("too-deep")
    present = {condition for condition, _ in branches(node)}
    missing = tuple(condition for condition in parts if condition not in present)
    if missing:
        faults.append("missing-branch")
    worth = max((split.weighted_decrease(total) for split in right), default=0.0)
    claim = Claim(parent, rows, depth, children=len(parts), worth=worth)
    return Judgement(path, node, tuple(rows.tolist()), tuple(faults), leaders, missing), claim


def _is_right_split(
    own: Split, leaders: tuple[Split, ...], slack: float, table: Table, settings: Settings
) -> bool:
    if table.attribute(own.attribute).numeric and len(own.sizes) > 2:
        return False  # numbers are cut in two, never taken as categories
    if leaders and min(own.sizes) < settings.fewest_in_leaf(len(table.rows)):
        return False
    if settings.splitter == "random" and len(own.sizes) > 1:
        return True
    return all(own.gain >= leader.gain - slack for leader in leaders)


def _is_right_label(label: Cell, table: Table, rows: Ints, settings: Settings) -> bool:
    criterion = CRITERIA[settings.criterion]
    targets = criterion.targets(table)[rows]
    if criterion.centre is None:
        counts, classes = np.bincount(targets), table.target.values
        return any(label == classes[code] for code in (counts == counts.max()).nonzero()[0])
    if isinstance(label, str):
        return False
    if settings.criterion == "absolute_error":
        # Every point between the two middle values is a median.
        ordered = np.sort(targets)
        if ordered[(len(rows) - 1) // 2] <= label <= ordered[len(rows) // 2]:
            return True
    return math.isclose(label, criterion.centre(targets), rel_tol=1e-9, abs_tol=1e-9)
