"""Whether a node splits and, if it does not, what stops it (§3.19).

`node_stop` and `split_stop` need only figures, so they also serve a node that has no table.
"""

from dataclasses import replace

import numpy as np

from reference.criterion import CRITERIA
from reference.settings import Settings
from reference.splitter import ROUNDING, Rows, Split, candidates
from reference.table import Table
from reference.tree import Stop


def decide(
    table: Table,
    rows: Rows,
    depth: int,
    settings: Settings,
    rng: "np.random.Generator | None" = None,
) -> Split | Stop:
    """The split that a node makes, or the first reason why it makes none.

    As in scikit-learn, an impure node splits even at zero gain: the next split may gain.
    `max_leaf_nodes` and `ccp_alpha` depend on the rest of the tree, so the builder applies them.
    """
    total = len(table.rows)
    if is_pure(table, rows, settings):
        return "pure"
    if stop := node_stop(settings, depth, len(rows), total):
        return stop
    split = candidates(table, rows, settings, rng).chosen()
    if split is None:
        unlimited = candidates(table, rows, replace(settings, min_samples_leaf=1))
        return "min_samples_leaf" if unlimited.chosen() else "no_split"
    return split_stop(settings, split, total) or split


def is_pure(table: Table, rows: Rows, settings: Settings) -> bool:
    """Whether all these rows have the same target."""
    targets = CRITERIA[settings.criterion].targets(table)[np.asarray(rows)]
    return bool((targets == targets[0]).all())


def node_stop(settings: Settings, depth: int, size: int, total: int) -> Stop | None:
    """The setting, if any, that forbids every split of a node with `size` of the `total` rows."""
    if settings.max_depth is not None and depth >= settings.max_depth:
        return "max_depth"
    if size < settings.fewest_to_split(total):
        return "min_samples_split"
    return None


def split_stop(settings: Settings, split: Split, total: int) -> Stop | None:
    """The setting, if any, that forbids this split in a table of `total` rows."""
    if min(split.sizes) < settings.fewest_in_leaf(total):
        return "min_samples_leaf"
    # A decrease equal to the minimum is enough, however it was rounded.
    if split.weighted_decrease(total) < settings.min_impurity_decrease * (1 - ROUNDING):
        return "min_impurity_decrease"
    return None
