"""A mistake is named however the code goes through the classes and the children."""

import pytest

from tests.marking.code.helpers import mark_one, part_of

IMPURITIES = {
    "entropy": {
        "natural-log": "-sum(p * log(p) for p in ps if p)",
        "log10": "-sum(p * log(p, 10) for p in ps if p)",
        "other-base": "-sum(p * log(p, 3) for p in ps if p)",
        "sign": "sum(p * log(p, 2) for p in ps if p)",
        "one-term": "-ps[-1] * log(ps[-1], 2) if ps[-1] else 0",
        "raw-counts": "-sum(c * log(c, 2) for c in counts if c)",
        "proportion-for-entropy": "ps[0]",
        "gini-for-entropy": "1 - sum(p * p for p in ps)",
        "term-per-example": "-sum(c * p * log(p, 2) for c, p in zip(counts, ps) if p)",
        "rounded-shares": "-sum(p * log(p, 2) for p in (round(p, 2) for p in ps) if p)",
        "pure-is-one": "-sum(p * log(p, 2) for p in ps if p) if max(ps) < 1 else 1",
    },
    "gini": {
        "missing-one-minus": "sum(p * p for p in ps)",
        "half-gini": "(1 - sum(p * p for p in ps)) / 2",
        "entropy-for-gini": "-sum(p * log(p, 2) for p in ps if p)",
        "term-per-example": "1 - sum(c * p * p for c, p in zip(counts, ps))",
    },
    "error": {"majority-share": "max(ps)", "raw-counts": "sum(counts) - max(counts)"},
}
RIGHT = "-sum(p * log(p, 2) for p in ps if p)"
WEIGHTED = "h(parent) - sum(len(g) / len(parent) * h(g) for g in groups)"
GAINS = {
    "unweighted-mean": "h(parent) - sum(map(h, groups)) / len(groups)",
    "unweighted-sum": "h(parent) - sum(map(h, groups))",
    "one-child": "h(parent) - h(groups[-1])",
    "same-weight": "h(parent) - sum(len(groups[0]) / len(parent) * h(g) for g in groups)",
    "swapped-weights": "h(parent) - sum(n / len(parent) * h(g) for n, g in "
    "zip(sorted(map(len, groups)), groups))",
    "added-children": WEIGHTED.replace(" - ", " + "),
    "two-children-only": "h(parent) - sum(len(g) / len(parent) * h(g) for g in groups[:2])",
}
COUNTING = {
    "as met": "list(Counter(labels).values())",
    "with zeros": "[labels.count(c) for c in range(max(1, *labels) + 1)]",
}
CHILDREN = {"all": "groups", "not empty": "[g for g in groups if g]"}


def named(impurity, gain, counting, children, criterion="entropy"):
    code = f"""
from collections import Counter
from math import log
def h(labels):
    if not labels:
        return 0
    counts = {COUNTING[counting]}
    ps = [c / len(labels) for c in counts]
    return {impurity}
def gain(parent, groups):
    groups = {CHILDREN[children]}
    return {gain}
"""
    options = {"call": "gain(labels, groups)", "criterion": criterion}
    return mark_one(code, "information_gain", **options).mistakes


@pytest.mark.parametrize("counting", COUNTING)
@pytest.mark.parametrize(
    ("criterion", "mistake"), [(c, m) for c, known in IMPURITIES.items() for m in known]
)
def test_each_mistake_of_an_impurity_is_named_inside_a_gain(criterion, mistake, counting):
    assert mistake in named(IMPURITIES[criterion][mistake], WEIGHTED, counting, "all", criterion)


@pytest.mark.parametrize("children", CHILDREN)
@pytest.mark.parametrize("mistake", GAINS)
def test_a_mistake_of_a_gain_is_named_with_or_without_empty_children(mistake, children):
    assert named(RIGHT, GAINS[mistake], "as met", children) == (mistake,)


@pytest.mark.parametrize(
    ("parent", "size"), [("y", "node"), ("node", "y"), ("y", "y")], ids=["parent", "size", "both"]
)
def test_taking_anything_from_outside_the_node_is_named(parent, size):
    code = f"""
import numpy as np
def h(y):
    return -sum(p * np.log2(p) for p in np.bincount(y) / max(len(y), 1) if p)
def gain(X, y, indices, feature):
    node, column = y[indices], X[indices, feature]
    return h({parent}) - sum(h(node[column == v]) * sum(column == v) / len({size}) for v in (0, 1))
"""
    options = {"call": "gain(X, y, indices, feature)", "features": "binary", "classes": 2}
    assert mark_one(code, "information_gain", **options).mistakes == ("whole-table",)


def test_mistakes_that_coincide_are_told_as_alternatives():
    code = "def f(parent, children): return " + WEIGHTED.replace("groups", "children")
    h = "def h(ys): return sum((ys.count(y) / len(ys)) ** 2 for y in set(ys))\n"
    got = mark_one(h + code, "information_gain", call="f(labels, groups)", criterion="gini")
    assert set(got.mistakes) == {"missing-one-minus", "reversed-gain"}
    assert "More than one mistake" in got.note.en


def test_a_tree_with_an_unknown_fault_gets_no_false_name():
    item = {"call": "f(X, y, X_new)", "criterion": "gini"}
    code = part_of("predict", **item).answer.en.replace("X.tolist()", "X.astype(int).tolist()")
    got = mark_one(code, "predict", **item)
    assert (got.verdict, got.mistakes) == ("wrong", ())
