import numpy as np
import pytest

from reference.builder import grow
from reference.criterion import CRITERIA
from reference.settings import Settings
from reference.table import Table
from reference.tree import Binary, Condition, Leaf, Multiway, walk
from reference.verify import verify
from tests.reference.tables import XOR, along_x, random_table

YES, NO, A, B = Leaf("yes"), Leaf("no"), Leaf("a"), Leaf("b")
SUNNY = Multiway("humidity", {"high": NO, "normal": YES})
RAIN = Multiway("wind", {"weak": YES, "strong": NO})


def outlook(**changes):
    children = {"sunny": SUNNY, "overcast": YES, "rain": RAIN} | changes
    return Multiway("outlook", {value: child for value, child in children.items() if child})


def faults(tree, table, **settings):
    """Each faulty node's faults, by the values along its path."""
    judgements = verify(tree, table, Settings(**settings))
    return {" ".join(str(c.value) for c in j.path): j.faults for j in judgements if j.fault}


def test_every_node_is_judged_with_its_rows_and_gains(tennis):
    judgements = verify(outlook(), tennis)
    assert [(j.path, j.node, j.fault) for j in judgements] == [
        (*at, None) for at in walk(outlook())
    ]
    assert judgements[1].rows == (0, 1, 7, 8, 10)
    gains = {split.attribute: round(split.gain, 3) for split in judgements[1].candidates}
    assert gains == {"temperature": 0.571, "humidity": 0.971, "wind": 0.02}


@pytest.mark.parametrize(
    ("tree", "expected"),
    [
        (outlook(overcast=NO), {"overcast": ("minority-leaf",)}),
        (outlook(overcast=Leaf("maybe")), {"overcast": ("minority-leaf",)}),
        (outlook(sunny=NO), {"sunny": ("stopped-early",)}),
        (outlook(sunny=YES), {"sunny": ("stopped-early", "minority-leaf")}),
        (outlook(rain=None), {"": ("missing-branch",)}),
        (
            outlook(overcast=Multiway("wind", {"weak": YES, "strong": YES})),
            {"overcast": ("split-pure-node",)},
        ),
        (outlook(sunny=Multiway("outlook", {"sunny": SUNNY})), {"sunny": ("not-best-split",)}),
        (outlook(sunny=Multiway("play", {"yes": YES, "no": NO})), {"sunny": ("not-best-split",)}),
        (outlook(sunny=Binary("wind", 1, YES, NO)), {"sunny": ("not-best-split",)}),
    ],
)
def test_a_fault_is_named_at_its_node(tennis, tree, expected):
    assert faults(tree, tennis) == expected


def test_a_missing_branch_is_named(tennis):
    assert verify(outlook(rain=None), tennis)[0].missing == (Condition("outlook", "=", "rain"),)


def test_subtrees_below_a_wrong_split_are_judged_on_its_partition(tennis):
    by_wind = Multiway("wind", {"weak": SUNNY, "strong": SUNNY})
    assert faults(outlook(sunny=by_wind), tennis) == {"sunny": ("not-best-split",)}


@pytest.mark.parametrize(
    "limit", [{"max_depth": 1}, {"min_samples_split": 6}, {"min_samples_leaf": 3}]
)
def test_a_split_that_a_setting_forbids_is_too_deep(tennis, limit):
    assert faults(outlook(rain=YES), tennis, **limit) == {"sunny": ("too-deep",)}


def test_a_split_must_earn_the_minimum_decrease_and_its_leaves():
    tree, table = Binary("x", 3.5, Binary("x", 1.5, A, B), Leaf("c")), along_x("aabbcccc")
    assert faults(tree, table, min_impurity_decrease=0.5, ccp_alpha=0.49) == {}
    assert faults(tree, table, min_impurity_decrease=0.51) == {"3.5": ("too-deep",)}
    assert faults(tree, table, ccp_alpha=0.51) == {"3.5": ("too-deep",)}


def test_pruning_excuses_only_a_leaf_that_it_would_make():
    # The first split gains nothing, yet the whole subtree is worth a third of a bit a leaf.
    table = Table(["a", "b", "y"], [*XOR.rows * 50, ["f", "f", 0]])
    assert faults(Leaf(0), table, ccp_alpha=0.34) == {}
    assert faults(Leaf(0), table, ccp_alpha=0.33) == {"": ("stopped-early",)}


def test_either_tied_node_may_take_the_last_leaf(tennis):
    assert faults(outlook(rain=YES), tennis, max_leaf_nodes=4) == {}
    assert faults(outlook(sunny=NO), tennis, max_leaf_nodes=4) == {}
    assert list(faults(outlook(), tennis, max_leaf_nodes=4).values()) == [("too-deep",)]


def test_the_last_leaf_must_go_to_the_split_worth_most():
    table = Table(["g", "x", "y"], [["pq"[n // 6], n % 6, y] for n, y in enumerate("aaabbbcccccd")])
    strong, weak = Binary("x", 2.5, A, B), Binary("x", 4.5, Leaf("c"), Leaf("d"))
    assert faults(Multiway("g", {"p": strong, "q": Leaf("c")}), table, max_leaf_nodes=3) == {}
    swapped = Multiway("g", {"p": A, "q": weak})
    assert faults(swapped, table, max_leaf_nodes=3) == {"p": ("stopped-early",)}


@pytest.mark.parametrize(("cut", "right"), [(35, 1), (35.5, 1), (35.99, 1), (36, 0), (34.9, 0)])
def test_any_threshold_with_the_same_partition_is_right(cut, right):
    table = Table(["age", "y"], [[20, "a"], [35, "a"], [36, "b"], [50, "b"]])
    assert verify(Binary("age", cut, A, B), table)[0].fault == (None if right else "not-best-split")


def test_numbers_are_not_categories():
    assert faults(Multiway("x", {0: A, 1: B, 2: A}), along_x("aba")) == {"": ("not-best-split",)}


@pytest.mark.parametrize(("first", "second"), ["ab", "ba"])
def test_at_zero_gain_any_split_or_either_label_is_right(first, second):
    same, other = (Multiway(second, {"f": Leaf(y), "t": Leaf(1 - y)}) for y in (0, 1))
    for tree in (Multiway(first, {"f": same, "t": other}), Leaf(0), Leaf(1)):
        assert faults(tree, XOR) == {}


def test_conflicting_rows_may_be_split_by_an_attribute_that_they_share():
    assert faults(Multiway("g", {"p": A}), Table(["g", "y"], [["p", "a"], ["p", "b"]])) == {}


def test_a_branch_that_no_row_reaches_is_optional(tennis):
    judgements = verify(outlook(snow=RAIN), tennis)
    assert [j.fault for j in judgements] == [None] * 11
    assert [j.rows for j in judgements[-3:]] == [()] * 3


@pytest.mark.parametrize(
    ("criterion", "right", "wrong"),
    [("squared_error", [4], [3, "4"]), ("absolute_error", [2, 2.5, 3], [4, 1.9])],
)
def test_a_regression_leaf_says_the_mean_or_a_median(criterion, right, wrong):
    table = Table(["x", "y"], [[0, y] for y in (1, 2, 3, 10)])
    assert [y for y in right + wrong if not faults(Leaf(y), table, criterion=criterion)] == right


def test_a_random_splitter_may_cut_anywhere_but_must_still_finish():
    tree = Binary("x", 0.2, A, Binary("x", 1.7, A, B))
    assert faults(tree, along_x("aabb"), splitter="random") == {}
    assert faults(Binary("x", 0.2, A, B), along_x("aabb"), splitter="random") == {
        "0.2": ("stopped-early",)
    }


def test_a_random_cut_must_earn_the_minimum_decrease_itself():
    tree, table = Binary("x", 0.2, A, Binary("x", 1.7, A, B)), along_x("aabb")
    assert faults(tree, table, splitter="random", min_impurity_decrease=0.5) == {"": ("too-deep",)}


@pytest.mark.parametrize("criterion", CRITERIA)
def test_our_trees_verify_under_any_mix_of_settings(criterion):
    choices = {
        "splitter": ["best", "best", "random"],
        "max_depth": [None, None, 2, 3],
        "min_samples_split": [2, 2, 5, 0.3],
        "min_samples_leaf": [1, 1, 2, 0.1],
        "max_leaf_nodes": [None, None, 4, 7],
        "min_impurity_decrease": [0, 0, 0.02],
        "ccp_alpha": [0, 0, 0.03],
    }
    for seed in range(60):
        rng, table = np.random.default_rng(seed), random_table(seed, size=24)
        drawn = {name: values[rng.integers(len(values))] for name, values in choices.items()}
        tree = grow(table, Settings(criterion, seed=seed, **drawn))
        assert faults(tree, table, criterion=criterion, **drawn) == {}, (seed, drawn)
