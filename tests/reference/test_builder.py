import math
import sys

import pytest

from reference.builder import grow
from reference.pruning import prune
from reference.settings import Settings
from reference.stopping import decide
from reference.table import Table
from reference.tree import Binary, Leaf, Multiway, depth, errors, leaves, predict, rules
from reference.verify import verify
from tests.reference.tables import XOR, along_x, random_table


def test_the_tennis_tree_has_quinlans_five_leaves(tennis):
    tree = grow(tennis)
    assert [([c.value for c in conditions], label) for conditions, label in rules(tree)] == [
        (["overcast"], "yes"),
        (["rain", "strong"], "no"),
        (["rain", "weak"], "yes"),
        (["sunny", "high"], "no"),
        (["sunny", "normal"], "yes"),
    ]
    assert (depth(tree), errors(tree, tennis)) == (2, 0)


def test_a_grown_node_keeps_its_working(tennis):
    sunny = grow(tennis).children["sunny"].sample
    assert (sunny.rows, sunny.counts, round(sunny.impurity, 3)) == ((0, 1, 7, 8, 10), (3, 2), 0.971)


def test_an_unseen_category_gets_the_nodes_majority(tennis):
    assert predict(grow(tennis), {"outlook": "snow"}) == "yes"
    assert predict(grow(tennis), {"outlook": "sunny", "humidity": "dry"}) == "no"


def test_a_typed_tree_has_no_answer_down_a_missing_branch():
    tree = Binary("x", 1, Leaf("a"), None)
    assert [predict(tree, {"x": x}) for x in (1, 2)] == ["a", None]
    assert errors(tree, along_x("aaa")) == 1


def test_a_typed_tree_cannot_be_pruned():
    with pytest.raises(ValueError, match="Only a grown tree"):
        prune(Multiway("a", {"f": Leaf(0)}), 0.1)


def test_an_impure_node_splits_at_zero_gain():
    assert errors(grow(XOR), XOR) == 0


@pytest.mark.parametrize(
    ("settings", "stops"),
    [
        (Settings(max_depth=1), ["pure", "max_depth", "max_depth"]),
        (Settings(min_samples_split=6), ["pure", "min_samples_split", "min_samples_split"]),
        (Settings(min_samples_leaf=3), ["pure", "min_samples_leaf", "min_samples_leaf"]),
        (Settings(min_impurity_decrease=0.25), ["min_impurity_decrease"]),
        (Settings(max_leaf_nodes=4), ["pure", "pure", "pure", "max_leaf_nodes"]),
        (Settings(max_leaf_nodes=2), ["max_leaf_nodes"]),
        (Settings(ccp_alpha=0.24), ["ccp_alpha"]),
    ],
)
def test_a_leaf_says_what_stopped_it(tennis, settings, stops):
    assert [leaf.stop for leaf in leaves(grow(tennis, settings))] == stops


def test_rows_that_differ_only_in_class_have_no_split():
    assert decide(Table(["x", "y"], [[1, "a"], [1, "b"]]), [0, 1], 0, Settings()) == "no_split"


def test_the_minimum_decrease_counts_the_nodes_share_and_equality_splits():
    table, half = along_x("aabbcccc"), range(4)
    assert decide(table, half, 1, Settings(min_impurity_decrease=0.5)).gain == 1
    assert decide(table, half, 1, Settings(min_impurity_decrease=0.501)) == "min_impurity_decrease"


def test_the_random_splitter_follows_its_seed():
    table = random_table(0, size=30)
    first, again, other = (grow(table, Settings(splitter="random", seed=s)) for s in (1, 1, 2))
    assert first == again != other
    assert errors(first, table) == errors(grow(table), table)


def test_a_tree_may_be_deeper_than_the_recursion_limit():
    size = sys.getrecursionlimit() + 50
    table, settings = along_x([n % 2 for n in range(size)]), Settings("gini", ccp_alpha=1e-9)
    tree = grow(table, settings)
    assert (depth(tree), len(rules(tree)), errors(tree, table)) == (size - 1, size, 0)
    assert not any(judgement.fault for judgement in verify(tree, table, settings))


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("criterion", "variance"),
        ("splitter", "worst"),
        ("max_depth", 0),
        ("max_depth", 1.5),
        ("max_depth", True),
        ("min_samples_split", 1),
        ("min_samples_leaf", 1.0),
        ("max_leaf_nodes", 1),
        ("min_impurity_decrease", math.nan),
        ("ccp_alpha", -0.1),
        ("seed", "7"),
    ],
)
def test_a_bad_setting_is_refused_by_name(name, value):
    with pytest.raises(ValueError, match=f"{name} must be .*, not {value!r}"):
        Settings(**{name: value})
