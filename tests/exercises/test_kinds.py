import json
import os
import subprocess
from collections import Counter

import pytest
from scipy.stats import entropy as scipy_entropy
from sklearn.tree import DecisionTreeClassifier

from exercises.problem import recipe
from exercises.refusal import Refusal
from exercises.stories import STORIES
from grader.checks import check_kind
from tests.commands import COMMAND, THOROUGH
from tests.problems import LIBRARY, drawn, keys, pinned

OPTIONS = [
    ("gain", {"criterion": "gini"}),
    ("gain", {"classes": 4, "branches": 2}),
    ("best-attribute", {"criterion": "gini", "attributes": 3}),
    ("threshold", {"criterion": "gini", "rows": 6}),
    ("regression", {"criterion": "absolute_error"}),
    ("purity", {"size": 6}),
    ("stopping", {"criterion": "gini"}),
]


@pytest.mark.parametrize("kind", LIBRARY.kinds)
def test_over_many_seeds_the_key_passes_and_each_wrong_method_is_refused_and_named(kind):
    assert check_kind(recipe(LIBRARY.kind(kind), {}), LIBRARY, 1000 if THOROUGH else 100) == []


@pytest.mark.parametrize(("kind", "options"), OPTIONS)
def test_other_options_pass_the_same_checks(kind, options):
    assert check_kind(recipe(LIBRARY.kind(kind), options), LIBRARY, 60) == []


def test_gain_problems_are_small_and_nearly_all_distinct():
    splits = [drawn("gain", seed).data["children"] for seed in range(2000)]
    assert len(set(map(json.dumps, splits))) >= 1500
    assert max(sum(map(sum, children)) for children in splits) <= 60
    assert {len(children) for children in splits} == {2, 3}
    assert {len(children[0]) for children in splits} == {2, 3, 4}


def test_the_same_problems_are_drawn_under_any_hash_seed():
    def sample(kind, hash_seed):
        command = [*COMMAND, "sample", kind, "--seed", "7", "--count", "5", "--key", "--json"]
        env = os.environ | {"PYTHONHASHSEED": hash_seed}
        return subprocess.run(command, env=env, capture_output=True, check=True).stdout

    for kind in ("best-attribute", "tree", "stopping"):
        assert sample(kind, "1") == sample(kind, "2") != b""


@pytest.mark.parametrize(
    ("positives", "entropy", "gini"),
    [
        (10, "0.000", "0.000"),
        (9, "0.469", "0.180"),
        (8, "0.722", "0.320"),
        (7, "0.881", "0.420"),
        (6, "0.971", "0.480"),
        (5, "1.000", "0.500"),
    ],
)
def test_the_chapters_six_nodes(positives, entropy, gini):
    counts = [positives, 10 - positives]
    assert keys(pinned("entropy", counts=counts)) == {"entropy": entropy}
    assert keys(pinned("gini", counts=counts)) == {"gini": gini}


def test_the_chapters_order_of_purity():
    assert keys(pinned("purity", nodes=[[6, 4], [10, 0], [5, 5], [9, 1]])) == {
        "order": "B; D; A; C"
    }


def test_the_chapters_worked_gain():
    assert keys(pinned("gain", children=[[6, 2], [3, 3]])) == {
        "parent": "0.940",
        "child1": "0.811",
        "child2": "1.000",
        "weighted": "0.892",
        "gain": "0.048",
    }


def test_an_unweighted_mean_flips_the_chapters_winner():
    problem = pinned("best-attribute", splits={"A": [[6, 2], [3, 3]], "B": [[4, 1], [5, 4]]})
    assert keys(problem) == {"gain_A": "0.048", "gain_B": "0.045", "best": "A"}
    a, b, best = problem.parts
    assert [round(p.wrong["unweighted-mean"][0], 3) for p in (a, b)] == [0.035, 0.084]
    assert "unweighted-mean" in best.options[1].mistakes


def test_entropy_and_gini_really_disagree_on_some_variants_and_agree_on_others():
    def leader(splits, impurity):
        left = [sum(sum(c) * impurity(c) for c in split) / sum(map(sum, split)) for split in splits]
        assert abs(left[0] - left[1]) >= 0.01
        return "A" if left[0] < left[1] else "B"

    outcomes = Counter()
    for seed in range(100):
        problem = drawn("criteria", seed)
        splits = list(problem.data["splits"].values())
        assert all(count for split in splits for child in split for count in child)
        winners = (
            leader(splits, lambda c: scipy_entropy(c, base=2)),
            leader(splits, lambda c: 1 - sum((n / sum(c)) ** 2 for n in c)),
        )
        assert tuple(keys(problem).values()) == winners
        outcomes[winners] += 1
    assert min(outcomes[a, b] for a in "AB" for b in "AB") >= 10


def test_the_best_threshold_is_the_one_that_scikit_learn_finds():
    for seed in range(40):
        problem = drawn("threshold", seed)
        stump = DecisionTreeClassifier(criterion="entropy", max_depth=1)
        stump.fit([[x] for x in problem.data["values"]], problem.data["labels"])
        assert float(keys(problem)["threshold"]) == stump.tree_.threshold[0]


def test_regression_divides_by_n_and_measures_absolute_error_from_the_median():
    children = [[1, 2, 9], [10, 14]]
    squared = keys(pinned("regression", children=children))
    assert list(squared.values()) == ["24.560", "12.667", "4.000", "9.200", "15.360"]
    absolute = keys(pinned("regression", children=children, criterion="absolute_error"))
    assert list(absolute.values()) == ["4.200", "2.667", "2.000", "2.400", "1.800"]


@pytest.mark.parametrize(
    ("settings", "stopped_by"),
    [
        ({"max_depth": 3, "min_samples_split": 14, "max_leaf_nodes": 4}, set()),
        ({"max_depth": 2}, {"max_depth"}),
        ({"min_samples_split": 15}, {"min_samples_split"}),
        ({"max_leaf_nodes": 3}, {"max_leaf_nodes"}),
        ({"min_samples_leaf": 6}, set()),
        ({"min_samples_leaf": 7}, {"min_samples_leaf"}),
        ({"min_impurity_decrease": 0.04}, set()),
        ({"min_impurity_decrease": 0.2}, {"min_impurity_decrease"}),
        (
            {"min_samples_leaf": 6, "min_impurity_decrease": 0.04},
            {"min_samples_leaf", "min_impurity_decrease"},
        ),
    ],
)
def test_each_setting_stops_a_split_just_past_its_edge(settings, stopped_by):
    splits = {"A": [[6, 2], [3, 3]], "B": [[4, 0], [5, 5]]}  # gains 0.048 and 0.226
    problem = pinned("stopping", splits=splits, depth=2, leaves=3, total=28, settings=settings)
    split, setting = ({o.name for o in part.options if o.right} for part in problem.parts)
    assert split == {"no" if stopped_by else "yes"}
    assert setting == (stopped_by or {"none"})


def test_pinned_data_is_used_as_given_with_a_warning():
    item = recipe(LIBRARY.kind("gain"), {"criterion": "gini"}, {"children": [[6, 1], [2, 5]]}, "q1")
    assert item.draw(1) == item.draw(2)
    assert item.draw(1).data["criterion"] == "gini"
    assert any("unweighted-mean passes" in warning for warning in item.warnings())


@pytest.mark.parametrize(
    ("kind", "options", "data", "says"),
    [
        ("gain", {"criterium": "gini"}, None, "Did you mean `criterion`?"),
        ("gain", {}, {"children": [[6, 2], [3]]}, "children[2]"),
        ("gain", {}, {"children": [[6, 2], [3, 3, 1]]}, "one count for each class"),
        ("entropy", {}, {"counts": [3, -1]}, "`counts[2]` is -1"),
        ("entropy", {}, {"counts": [0, 0]}, "at least one example"),
        ("entropy", {}, {}, "`counts` is missing"),
        ("criteria", {}, {"splits": {"A": [[1, 2], [3, 4]], "B": [[1, 2], [3, 5]]}}, "same parent"),
        ("threshold", {}, {"values": [1, 2], "labels": ["a"]}, "one label for each value"),
        ("entropy", {}, {"counts": [5]}, "at least 2 items, not 1."),
        ("review", {"question": "pure"}, None, "Did you mean `pure-node`?"),
    ],
)
def test_bad_options_and_data_name_the_place_and_the_fix(kind, options, data, says):
    with pytest.raises(Refusal, match=r"^hw1\.toml") as refusal:
        recipe(LIBRARY.kind(kind), options, data, "hw1.toml")
    assert says in str(refusal.value)
    assert not str(refusal.value).endswith(("?.", ".."))


@pytest.mark.parametrize("story", STORIES.values(), ids=STORIES)
def test_a_name_has_one_translation_within_its_story(story):
    names = [story.target, *story.classes, story.identifier, story.measure.name]
    names += [name for a in story.attributes for name in (a.name, *a.values)]
    assert len(set(names)) == len({n.en for n in names}) == len({n.pt for n in names})
