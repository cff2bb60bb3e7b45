"""Students of one set get problems of one shape, within a quarter in work."""

import json
from collections import Counter
from dataclasses import replace

import pytest

from exercises.problem import recipe
from tests.commands import THOROUGH
from tests.courses import make_course
from tests.problems import LIBRARY
from tests.tree_problems import TENNIS

DRAWN = [name for name in LIBRARY.kinds if name != "code"]  # a class shares its code problem
SPLITS = {"A": [[6, 2], [3, 3]], "B": [[4, 0], [5, 5]]}


def work(kind, data):
    return LIBRARY.kind(kind).work(LIBRARY.kind(kind).data.model_validate(data))


def sizes(data):
    """What a student sees of a problem's size, read from its data without the kind's help."""
    lists = {name: len(value) for name, value in data.items() if isinstance(value, list)}
    table = data.get("table", {})
    splits = [[len(child) for child in children] for children in data.get("splits", {}).values()]
    values = sum(map(len, data.get("children", ())))
    lists.pop("choices", None)
    return json.dumps([lists, splits, values, [*map(len, table.values())], data.get("type")])


@pytest.mark.parametrize(
    ("kind", "data", "terms"),
    [
        ("entropy", {"counts": [9, 0, 5]}, 2),
        ("gain", {"children": [[6, 2], [3, 3]]}, 6),
        ("best-attribute", {"splits": SPLITS}, 2 + 4 + 2),
        ("criteria", {"splits": SPLITS}, 16),
        ("threshold", {"values": [1, 2, 3], "labels": ["a", "b", "a"]}, 2 + 2 + 2),
        ("root", {"table": TENNIS}, 2 + 4 + 6 + 4 + 4),
        ("tree", {"table": TENNIS}, 20 + (2 + 2 + 0 + 4) + (2 + 4 + 4 + 0)),
        ("root", {"table": {"columns": list("xzy"), "rows": [[k, 0, k % 2] for k in range(3)]}}, 6),
    ],
)
def test_work_counts_the_logarithms_of_mixed_nodes(kind, data, terms):
    assert work(kind, data) == terms


@pytest.mark.parametrize(
    ("kind", "options", "data", "sample"),
    [
        *((kind, {}, None, None) for kind in DRAWN),
        ("tree", {"max_depth": 1, "criterion": "gini"}, None, None),
        ("root", {"attributes": 4}, None, None),
        ("tree", {}, {"table": TENNIS}, 10),
    ],
)
def test_a_class_gets_different_problems_of_one_shape_and_like_work(kind, options, data, sample):
    students = 100 if THOROUGH else 12
    for class_seed in range(1000, 1010 if THOROUGH else 1002):
        item = replace(
            recipe(LIBRARY.kind(kind), options, data, "q1", sample), class_seed=class_seed
        )
        problems = [item.draw(seed) for seed in range(students)]
        amounts = [work(kind, problem.data) for problem in problems]
        assert 0 < max(amounts) <= 1.25 * min(amounts)
        assert len({(sizes(problem.data), len(problem.parts)) for problem in problems}) == 1
        assert max(Counter(json.dumps(p.data) for p in problems).values()) <= students // 4


def test_a_set_keeps_its_shape_from_one_command_to_the_next(tmp_path):
    items = "".join(f'[[item]]\nid = "q{k}"\nkind = "best-attribute"\n' for k in range(4))
    course = make_course(tmp_path, items)
    shown = (course.json("show", "hw1", "--student", student) for student in course.students)
    assert len({tuple(sizes(problem["data"]) for problem in paper) for paper in shown}) == 1
