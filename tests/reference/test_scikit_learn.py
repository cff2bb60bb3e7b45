"""scikit-learn as an outside oracle. It breaks ties at random, so its trees differ by seed."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from sklearn import datasets
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from reference.builder import grow
from reference.criterion import CRITERIA
from reference.settings import Settings
from reference.splitter import candidates, partition
from reference.table import Table
from reference.tree import Binary, Leaf, walk
from reference.verify import verify

PROBLEMS = [
    *[(name, c) for name in ("iris", "wine", "breast_cancer") for c in ("gini", "entropy")],
    ("iris", "log_loss"),
    ("diabetes", "squared_error"),
    ("diabetes", "absolute_error"),
]
# The unit in which a decrease or an α is small but telling.
UNIT = {"squared_error": 3000, "absolute_error": 30}


@cache
def load(name):
    features, targets = getattr(datasets, f"load_{name}")(return_X_y=True)
    names = [*(f"x{column}" for column in range(features.shape[1])), "y"]
    rows = [[*row, y] for row, y in zip(features.tolist(), targets.tolist(), strict=True)]
    return features, targets, Table(names, rows)


def limits(criterion):
    unit = UNIT.get(criterion, 1)
    return [
        {"max_depth": 3},
        {"min_samples_split": 0.2},
        {"min_samples_leaf": 20},
        {"min_samples_leaf": 0.05, "min_samples_split": 60, "max_depth": 4},
        {"max_leaf_nodes": 6},
        {"max_leaf_nodes": 12, "min_samples_leaf": 3},
        {"min_impurity_decrease": 0.02 * unit},
        {"ccp_alpha": 0.02 * unit},
        {"ccp_alpha": 0.01 * unit, "max_depth": 4},
        {"ccp_alpha": 0.02 * unit, "max_leaf_nodes": 8},
    ]


def their_tree(name, criterion, seed, **settings):
    features, targets, _ = load(name)
    regression = CRITERIA[criterion].regression
    kind = DecisionTreeRegressor if regression else DecisionTreeClassifier
    tree = kind(criterion=criterion, random_state=seed, **settings).fit(features, targets).tree_

    def node(at):
        if tree.children_left[at] < 0:
            return Leaf(tree.value[at, 0, 0] if regression else tree.value[at, 0].argmax())
        low, high = node(tree.children_left[at]), node(tree.children_right[at])
        return Binary(f"x{tree.feature[at]}", tree.threshold[at], low, high)

    return node(0)


def faults(tree, table, settings):
    return [(j.path, j.fault) for j in verify(tree, table, settings) if j.fault]


@pytest.mark.parametrize(("name", "criterion"), PROBLEMS)
def test_their_trees_verify(name, criterion):
    table = load(name)[2]
    for settings in [{}, *limits(criterion), {"splitter": "random", "max_leaf_nodes": 5}]:
        for seed in range(2):
            tree = their_tree(name, criterion, seed, **settings)
            assert faults(tree, table, Settings(criterion, **settings)) == [], (settings, seed)


def same_until_a_tie(ours, theirs, table, settings):
    """Assert that two trees agree above every tie; say whether they agree throughout."""
    assert type(ours) is type(theirs)
    if isinstance(ours, Leaf):
        assert ours.label == pytest.approx(theirs.label)
        return True
    # Their thresholds are halfway between float32 values.
    same_cut = ours.threshold == pytest.approx(theirs.threshold, rel=1e-6, abs=1e-8)
    if ours.attribute != theirs.attribute or not same_cut:
        assert len(candidates(table, ours.sample.rows, settings).best()) > 1
        # Many ties, the one at the root of iris too, are two ways to part the rows alike.
        sides = partition(table, ours.sample.rows, theirs.attribute, theirs.threshold)
        if tuple(next(iter(sides.values()))) != ours.low.sample.rows:
            return False
    low = same_until_a_tie(ours.low, theirs.low, table, settings)
    return same_until_a_tie(ours.high, theirs.high, table, settings) and low


@pytest.mark.parametrize(("name", "criterion"), PROBLEMS)
def test_our_trees_are_theirs_wherever_there_is_no_tie(name, criterion):
    table, identical = load(name)[2], 0
    for limit in limits(criterion):
        settings = Settings(criterion, **limit)
        ours = grow(table, settings)
        trees = (their_tree(name, criterion, seed, **limit) for seed in range(4))
        identical += any(same_until_a_tie(ours, theirs, table, settings) for theirs in trees)
    assert identical >= 3


def test_pruning_follows_their_whole_path():
    features, targets, table = load("diabetes")
    limit = {"max_depth": 4, "min_samples_leaf": 10}
    model = DecisionTreeRegressor(random_state=0, **limit)
    alphas = model.cost_complexity_pruning_path(features, targets).ccp_alphas[1:]
    assert len(alphas) > 8
    for alpha in [*alphas * 0.999, *alphas * 1.001]:
        settings = Settings("squared_error", ccp_alpha=alpha, **limit)
        theirs = their_tree("diabetes", "squared_error", 0, ccp_alpha=alpha, **limit)
        assert same_until_a_tie(grow(table, settings), theirs, table, settings)


def graft(tree, path, node):
    if not path:
        return node
    side = "low" if path[0].operator == "<=" else "high"
    return replace(tree, **{side: graft(getattr(tree, side), path[1:], node)})


def spoilings(judgement, table, settings):
    """Wrong nodes to put in a right one's place, each with the fault that it should earn."""
    node, rows = judgement.node, np.array(judgement.rows)
    if isinstance(node, Leaf):
        yield Leaf(-1), "minority-leaf"
        return
    yield replace(node, high=None), "missing-branch"
    leaf = CRITERIA[settings.criterion].leaf
    yield leaf(table, rows), "stopped-early"
    found = candidates(table, rows, settings)
    ties = found.best()
    second = max((s for s in found.per_attribute() if s not in ties), key=lambda s: s.gain)
    parts = partition(table, rows, second.attribute, second.threshold).values()
    children = [leaf(table, part) for part in parts]
    yield Binary(second.attribute, second.threshold, *children), "not-best-split"


@pytest.mark.parametrize(("name", "criterion"), PROBLEMS)
def test_a_spoiled_node_is_refused_there(name, criterion):
    table, settings = load(name)[2], Settings(criterion, max_depth=3)
    tree = their_tree(name, criterion, 0, max_depth=3)
    for judgement in verify(tree, table, settings):
        for node, fault in spoilings(judgement, table, settings):
            found = faults(graft(tree, judgement.path, node), table, settings)
            assert found[0] == (judgement.path, fault)
            assert all(path[: len(judgement.path)] == judgement.path for path, _ in found)


@pytest.mark.parametrize("limit", [{"max_leaf_nodes": 9}, {"ccp_alpha": 50}])
def test_a_subtree_cut_from_a_limited_tree_is_missed(limit):
    table, settings = load("diabetes")[2], Settings("squared_error", min_samples_leaf=10, **limit)
    tree = grow(table, settings)
    for path, node in walk(tree):
        if isinstance(node, Binary):
            cut = graft(tree, path, Leaf(node.label))
            assert (path, "stopped-early") in faults(cut, table, settings)
