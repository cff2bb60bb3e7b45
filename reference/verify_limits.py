"""The part of verifying that needs the whole tree: `max_leaf_nodes` and `ccp_alpha`.

Either can excuse a leaf that could have split, and either can forbid a split that is fine in
itself. Nodes are named by their position in a list in which parents come before their children.
"""

from collections import defaultdict
from dataclasses import dataclass

from reference.criterion import CRITERIA
from reference.pruning import leaf_cost
from reference.settings import Settings
from reference.splitter import Split, candidates, partition, tolerance
from reference.stopping import node_stop, split_stop
from reference.table import Ints, Table


@dataclass(frozen=True)
class Claim:
    """What the whole-tree limits need to know about one node of the tree being verified."""

    parent: int | None
    rows: Ints
    depth: int
    children: int = 0  # of a split: how many branches its rows take
    worth: float = 0.0  # of a split: the weighted decrease that could be had here
    owed: tuple[Split, ...] = ()  # of a leaf that had no reason to stop: the right splits


def judge_limits(
    claims: list[Claim], table: Table, settings: Settings
) -> tuple[set[int], set[int]]:
    """The leaves that should have split, and the splits that should not be there."""
    early = {position for position, claim in enumerate(claims) if claim.owed}
    excess: set[int] = set()
    if settings.max_leaf_nodes:
        early, excess = _replay_best_first(claims, len(table.rows), settings)
    if settings.ccp_alpha:
        early, unpruned = _replay_pruning(claims, table, settings)
        excess |= unpruned
    return early, excess


def _replay_best_first(
    claims: list[Claim], total: int, settings: Settings
) -> tuple[set[int], set[int]]:
    """Take the nodes in the order of best-first growth, and see where the leaves run out."""
    worth = [
        min((split.weighted_decrease(total) for split in claim.owed), default=claim.worth)
        for claim in claims
    ]
    # Ties favour the student: the node above the most valuable missed split is taken last,
    # when the limit on leaves may already excuse that split.
    pressing = [worth[position] if claim.owed else 0.0 for position, claim in enumerate(claims)]
    children = defaultdict(list)
    for position, claim in reversed(list(enumerate(claims))):
        if claim.parent is not None and (claim.children or claim.owed):
            children[claim.parent].append(position)
            pressing[claim.parent] = max(pressing[claim.parent], pressing[position])

    early, excess = set(), set()
    frontier, leaves, skipped = [0], 1, 0
    while frontier:
        most = max(worth[position] for position in frontier)
        tied = [position for position in frontier if worth[position] >= most - tolerance(most)]
        position = min(tied, key=lambda other: (not claims[other].children, pressing[other]))
        frontier.remove(position)
        frontier += children[position]
        claim = claims[position]
        if claim.children:
            leaves += claim.children - 1
            if not settings.has_room(leaves):
                excess.add(position)
        elif claim.owed:
            added = max(len(split.sizes) for split in claim.owed) - 1
            if settings.has_room(leaves + skipped + added):
                early.add(position)
                skipped += added  # so that one missed split is one fault
    return early, excess


def _replay_pruning(
    claims: list[Claim], table: Table, settings: Settings
) -> tuple[set[int], set[int]]:
    """Compare, from the leaves up, each node's cost as a leaf with its cost as a subtree."""
    # What was pruned away cannot be grown again if it was random, or shared a limit on leaves.
    # Every leaf then has the benefit of the doubt.
    repeatable = settings.splitter == "best" and not settings.max_leaf_nodes
    early, excess = set(), set()
    below: dict[int | None, float] = defaultdict(float)
    for position, claim in reversed(list(enumerate(claims))):
        if not len(claim.rows):
            continue
        cost = alone = _cost_alone(table, claim.rows, settings)
        if claim.children:
            cost = min(alone, below[position])
            if below[position] > alone + tolerance(alone):
                excess.add(position)
        elif claim.owed and repeatable:
            cost = _dearest_regrowth(table, claim.rows, claim.depth, settings)
            if cost < alone - tolerance(alone):
                early.add(position)
        below[claim.parent] += cost
    return early, excess


def _dearest_regrowth(table: Table, rows: Ints, depth: int, settings: Settings) -> float:
    """The highest cost that growing and pruning these rows can give, over all tie-breaks."""
    costs: dict[tuple[bytes, int], float] = {}
    waiting: list[tuple[Ints, int, list[list[Ints]] | None]] = [(rows, depth, None)]
    while waiting:
        own, level, ways = waiting.pop()
        if (own.tobytes(), level) in costs:
            continue
        if ways is None:
            ways = _tied_partitions(table, own, level, settings)
            waiting.append((own, level, ways))
            waiting += [(part, level + 1, None) for way in ways for part in way]
        else:
            alone = _cost_alone(table, own, settings)
            grown = [sum(costs[part.tobytes(), level + 1] for part in way) for way in ways]
            costs[own.tobytes(), level] = min(alone, max(grown, default=alone))
    return costs[rows.tobytes(), depth]


def _tied_partitions(table: Table, rows: Ints, depth: int, settings: Settings) -> list[list[Ints]]:
    total = len(table.rows)
    # Two leaves cost at least 2α, so no split can beat a leaf that costs no more.
    hopeless = _cost_alone(table, rows, settings) <= 2 * settings.ccp_alpha
    if hopeless or node_stop(settings, depth, len(rows), total):
        return []
    best = candidates(table, rows, settings).best()
    if any(split_stop(settings, split, total) for split in best):
        return []
    return [list(partition(table, rows, s.attribute, s.threshold).values()) for s in best]


def _cost_alone(table: Table, rows: Ints, settings: Settings) -> float:
    criterion = CRITERIA[settings.criterion]
    impurity = criterion.measure(criterion.targets(table)[rows])
    return leaf_cost(impurity, len(rows), len(table.rows), settings.ccp_alpha)
