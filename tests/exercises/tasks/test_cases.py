import json
import subprocess
import sys

import pytest

from exercises.tasks import judge, views
from exercises.tasks.cases import Case
from exercises.tasks.catalogue import TASKS
from exercises.tasks.pools import draw_pools, load_case, load_pools
from exercises.tasks.samples import records
from exercises.tasks.wrong_methods import wrong_ways
from tests.commands import THOROUGH
from tests.exercises.tasks.mutants import ITEMS, lucky_passes
from tests.exercises.tasks.prepare import SEARCHES, practice_pools
from tests.marking.code.helpers import frozen

each_task = pytest.mark.parametrize("name", TASKS)


def pools(name):
    return load_pools(TASKS[name].task(), frozen(name))


def case_of(name, *args):
    task = TASKS[name].task()
    return Case(task, views.from_arguments(task, args))


def is_right(case, result):
    return judge.is_right(case.key, judge.read(case.key, result))


@each_task
def test_an_item_has_fifty_cases_with_every_edge(name):
    cases = pools(name).hidden
    assert len({repr(case.args) for case in cases}) >= 50
    assert not any(case.edge for case in cases[:30])
    assert {case.edge for case in cases} == {None, *cases[0].task.edges}


@each_task
def test_every_wrong_way_fails_a_case_of_its_own_sort_in_both_pools(name):
    task = TASKS[name].task()
    for edge in (None, *task.edges):
        for way in wrong_ways(task, edge):
            hidden = [case for case in pools(name).hidden if case.edge == edge]
            assert any(case.refutes(way) for case in hidden), way.mistakes
            assert any(case.refutes(way) for case in pools(name).public), way.mistakes


@pytest.mark.parametrize("item", ITEMS)
def test_no_mutant_and_no_learners_fault_is_lucky(item):
    faulty, lucky = lucky_passes(item, seeds=range(20 if THOROUGH else 2))
    assert faulty >= 15
    assert lucky == {}


@each_task
def test_no_constant_passes(name):
    ordinary = [case for case in pools(name).hidden if not case.edge]
    for constant in (0, 1, *(case.expected for case in ordinary[:5])):
        assert not all(is_right(case, constant) for case in ordinary)


@each_task
def test_ordinary_cases_hold_no_edge_condition(name):
    for case in (case for case in (*pools(name).hidden, *pools(name).public) if not case.edge):
        task, nodes = case.task, [node for split in case.splits for node in split.children]
        if task.is_regression:
            values = [y for node in nodes for y in node]
            assert min(map(len, nodes)) > 1
            assert len(set(values)) == len(values)
            continue
        assert {len(node) for node in nodes} == {2}
        if task.returns == "threshold":
            assert len(set(case.args[0])) == len(case.args[0])
        elif task.returns != "tree":
            assert all(map(all, nodes))
        if task.returns in ("attribute", "tree"):
            rows = list(map(repr, records(case.sample.columns)))
            assert len(set(zip(rows, case.sample.labels, strict=True))) == len(set(rows))


@each_task
def test_no_ordinary_public_case_is_hidden_too(name):
    public = {repr(case.args) for case in pools(name).public if not case.edge}
    assert public.isdisjoint(repr(case.args) for case in pools(name).hidden)


@pytest.mark.parametrize("name", SEARCHES)
def test_the_prepared_practice_cases_are_up_to_date(name):
    prepared = load_pools(TASKS[name].task(), None).dump()
    assert prepared == practice_pools(name), "run `python -m tests.exercises.tasks.prepare`"


def test_cases_depend_on_the_seed_alone(monkeypatch):
    code = (
        "from exercises.tasks import catalogue, pools;"
        "print(pools.draw_pools(catalogue.TASKS['build_tree'].task(), 2027).dump())"
    )
    monkeypatch.setenv("PYTHONHASHSEED", "99")
    elsewhere = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True)
    assert elsewhere.stdout.decode().strip() == frozen("build_tree")
    assert draw_pools(TASKS["gini"].task(), 8).dump() != frozen("gini")


@pytest.mark.parametrize(
    ("name", "figure"),
    [
        ("entropy", 0.940),
        ("entropia", 0.940),
        ("entropia_binaria", 0.469),
        ("gini", 0.480),
        ("gini_binario", 0.480),
        ("information_gain", 0.048),
        ("ganho_informacao", 0.048),
        ("variance_reduction", 8.64),
    ],
)
def test_the_examples_give_the_known_figures(name, figure):
    part = TASKS[name].part()
    assert round(load_case(part.spec, part.example).expected, 3) == figure


@each_task
def test_cases_stored_as_bare_arguments_reach_the_function_unchanged(name):
    """That is how version 0.1 stored them."""
    today = pools(name).hidden
    stored = json.dumps([{"args": case.args, "edge": case.edge} for case in today])
    for old, new in zip(load_pools(today[0].task, stored).hidden, today, strict=True):
        assert old.edge == new.edge
        assert old.args == (pytest.approx(new.args) if old.task.uses("p") else new.args)
        assert is_right(old, new.expected)


@pytest.mark.parametrize(("t", "right"), [(35, True), (35.5, True), (34.9, False), (36, False)])
def test_any_threshold_that_makes_the_best_partition_is_right(t, right):
    assert is_right(case_of("best_threshold", [36, 22, 50, 35], [1, 0, 1, 0]), t) == right


@pytest.mark.parametrize("root", ["a", "b", 1])
def test_either_of_two_tied_roots_is_right_by_name_or_position(root):
    case = case_of("build_tree", [{"a": "x", "b": "x"}, {"a": "y", "b": "y"}], [0, 1])
    assert is_right(case, {root: {"x": 0, "y": "1"}})
    assert not is_right(case, {root: {"x": 1, "y": 0}})
