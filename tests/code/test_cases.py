import json
import subprocess
import sys

import pytest
from exercises.tasks.case import Case
from exercises.tasks.forms import PROPORTION, TABLE
from exercises.tasks.rivals import edge_rivals, rivals
from grader.marking.code.answers import is_right, read_answer

from exercises.tasks.cases import (
    PRACTICE_SEED,
    hidden_cases,
    load_cases,
    practice_cases,
    public_cases,
    refutes,
)
from exercises.tasks.catalogue import TASKS
from grader.sandbox.outcomes import Returned

each_task = pytest.mark.parametrize("task", TASKS.values(), ids=TASKS)


def pools(task):
    hidden = [load_cases(task.name, hidden_cases(task.name, seed)) for seed in range(3)]
    return [*hidden, public_cases(task.name)]


@pytest.fixture(scope="module")
def drawn():
    return {task: pools(task) for task in TASKS.values()}


@each_task
def test_an_item_has_fifty_cases_with_every_edge(task, drawn):
    for cases in drawn[task][:-1]:
        assert len({repr(case.args) for case in cases}) >= 50
        assert not any(case.edge for case in cases[:36])
        assert {case.edge for case in cases} == {None, *task.form.edges}


@each_task
def test_every_wrong_method_fails_a_case_of_its_own_sort(task, drawn):
    for cases in drawn[task]:
        for method in rivals(task):
            assert any(refutes(case, method) for case in cases if not case.edge), method.mistake
        for edge in task.form.edges:
            for method in edge_rivals(task, edge):
                assert any(refutes(case, method) for case in cases if case.edge == edge)


@each_task
def test_no_constant_passes(task, drawn):
    ordinary = [case for case in drawn[task][0] if not case.edge]
    for constant in (0, 1, *(case.expected for case in ordinary[:5])):
        answers = (read_answer(case, Returned(constant)) for case in ordinary)
        assert not all(map(is_right, ordinary, answers))


@each_task
def test_ordinary_cases_hold_no_edge_condition(task, drawn):
    for case in (case for cases in drawn[task] for case in cases if not case.edge):
        nodes = [node for split in case.splits for node in split.children]
        if task.criterion == "squared_error":
            values = [y for node in nodes for y in node]
            assert min(map(len, nodes)) > 1
            assert len(set(values)) == len(values)
            continue
        assert {len(node) for node in nodes} == {2}
        if task.returns == "threshold":
            assert len(set(case.args[0])) == len(case.args[0])
        elif task.form is not TABLE:
            assert all(map(all, nodes))
        if task.returns in ("attribute", "tree"):
            rows = list(map(repr, case.args[0]))
            assert len(set(zip(rows, case.args[1], strict=True))) == len(set(rows))


@each_task
def test_no_public_case_is_hidden_too(task, drawn):
    *hidden, public = ({repr(case.args) for case in cases} for cases in drawn[task])
    # A proportion has only these two edge cases.
    assert set().union(*hidden) & public == (
        {"[0.0]", "[1.0]"} if task.form is PROPORTION else set()
    )


def test_cases_depend_on_the_seed_alone_and_hold_no_answers(monkeypatch):
    code = "from exercises.tasks.cases import hidden_cases as h; print(h('build_tree', 7))"
    monkeypatch.setenv("PYTHONHASHSEED", "99")
    elsewhere = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True)
    assert elsewhere.stdout.decode().strip() == hidden_cases("build_tree", 7)
    assert hidden_cases("gini", 7) != hidden_cases("gini", 8)
    assert {key for case in json.loads(elsewhere.stdout) for key in case} == {"args", "edge"}


@pytest.mark.parametrize(
    ("task", "figure"),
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
def test_the_examples_give_the_known_figures(task, figure):
    assert round(Case(TASKS[task], TASKS[task].example).expected, 3) == figure


@pytest.mark.parametrize(("t", "right"), [(35, True), (35.5, True), (34.9, False), (36, False)])
def test_any_threshold_that_makes_the_best_partition_is_right(t, right):
    case = Case(TASKS["best_threshold"], [[36, 22, 50, 35], [1, 0, 1, 0]])
    assert is_right(case, read_answer(case, Returned(t))) == right


@pytest.mark.parametrize("root", "ab")
def test_either_of_two_tied_roots_is_right(root):
    case = Case(TASKS["build_tree"], [[{"a": "x", "b": "x"}, {"a": "y", "b": "y"}], [0, 1]])
    assert is_right(case, read_answer(case, Returned({root: {"x": 0, "y": "1"}})))
    assert not is_right(case, read_answer(case, Returned({root: {"x": 1, "y": 0}})))


@pytest.mark.parametrize("task", TASKS)
def test_practice_cases_reach_a_function_as_frozen_ones_do(task):
    frozen = load_cases(task, hidden_cases(task, PRACTICE_SEED))
    assert repr([case.args for case in practice_cases(task)]) == repr([c.args for c in frozen])
