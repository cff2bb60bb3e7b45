import json
import re
from dataclasses import asdict

import pytest

from exercises.tasks.catalogue import TASKS
from exercises.tasks.starter import starter
from grader.marking.code.marker import CodeItem, mark_code
from grader.sandbox.limits import Limits
from grader.sandbox.outcomes import SandboxFault
from grader.sandbox.runner import Sandbox
from tests.commands import need
from tests.marking.code.helpers import LIMITS, confined, frozen, mark, mark_one

GINI = TASKS["gini"].part()
POOLS = CodeItem(GINI, frozen("gini")).pools
EVERY_TASK = {name: name for name in TASKS}


def test_every_model_solution_earns_full_marks_in_one_process(monkeypatch):
    loads, load = [], Sandbox.load
    monkeypatch.setattr(Sandbox, "load", lambda *a, **k: loads.append(a) or load(*a, **k))
    marks = mark("\n".join(task.part().answer.en for task in TASKS.values()), EVERY_TASK)
    assert {name: got.verdict for name, got in marks.items()} == dict.fromkeys(TASKS, "correct")
    assert len(loads) == 1


@pytest.mark.parametrize("task", TASKS)
def test_a_model_solution_stands_alone_under_another_name(task):
    solution = TASKS[task].part("impurity").answer.en
    assert mark(solution, {"impurity": task})["impurity"].verdict == "correct"


@pytest.mark.parametrize("lang", ["en", "pt-BR"])
def test_a_starter_runs_and_is_blank(lang):
    marks = mark(starter([task.part() for task in TASKS.values()], lang), EVERY_TASK)
    assert {got.verdict for got in marks.values()} == {"blank"}


def test_code_that_needs_arrays_gets_them_without_importing_numpy():
    right = "def gini(counts): return 1 - ((counts / counts.sum()) ** 2).sum()"
    assert mark_one(right, "gini").verdict == "correct"
    assert mark_one(right.replace("1 - ", ""), "gini").mistakes == ("missing-one-minus",)


def test_the_counterexample_is_the_smallest():
    got = mark_one("def gini(counts): return sum(counts) / 8", "gini")
    assert got.counterexample == {"args": [[1, 1]], "expected": 0.5, "got": 0.25}
    assert "    gini([1, 1])\nEsperado: 0,500 (±0,002)\nObtido: 0,250" in got.note.pt


@pytest.mark.parametrize(
    "telling",
    [
        "raise ValueError(seen)",
        "return seen[:20]",
        "return str(seen[0])",
        "print(seen); return 0",
        "raise type(f'Seen{seen[0]}', (Exception,), {})",
        "return type(f'Seen{seen[0]}', (), {})()",
        "return {str(seen[0]): 1}",
    ],
)
def test_nothing_of_a_hidden_case_reaches_feedback(telling):
    got = mark_one(f"seen = []\ndef gini(counts):\n    seen.append(counts)\n    {telling}", "gini")
    told = json.dumps(asdict(got))
    assert got.counterexample["args"] in [case.args for case in POOLS.public]
    assert not [c.args for c in POOLS.hidden if repr(c.args[0]) in told]


def test_an_exception_on_hidden_cases_alone_is_not_quoted():
    code = GINI.answer.en.replace("    return", "    assert total < 10, counts\n    return")
    got = mark_one(code, "gini")
    assert (got.verdict, got.failure, got.counterexample) == ("wrong", "exception", None)
    assert "passes our public examples" in got.note.en
    assert not re.search(r"\d", got.note.en)


def test_a_missing_name_is_not_blamed_on_another_functions_syntax():
    got = mark_one("def gini(c)\n    return 0\ndef entropy(c): return log2(2)", "entropy")
    assert "NameError" in got.note.en
    assert "SyntaxError" not in got.note.en


def test_feedback_shows_what_the_counterexample_alone_printed():
    got = mark_one("print('top')\ndef gini(counts): print('saw', counts)", "gini")
    assert "it printed:\n    saw [1, 1]\nIt goes wrong" in got.note.en


def test_feedback_shows_only_the_start_of_much_printing():
    got = mark_one("def gini(counts): print(('\\x1b[2J' * 500 + '\\n') * 1000)", "gini")
    assert "\x1b" not in got.note.en
    assert len(got.note.en) < 2_500


def test_the_free_check_uses_public_cases_alone():
    code = GINI.answer.en.replace("    return", "    assert total < 10\n    return")
    files = {"a.py": f"{code}\ndef entropy(counts): return gini(counts)".encode()}
    asked = [CodeItem(GINI), CodeItem(TASKS["entropy"].part())]
    gini, entropy = mark_code(asked, files, LIMITS, confined=confined(), public_only=True)
    assert gini.verdict == "correct"
    assert entropy.mistakes == ("gini-for-entropy",)


@pytest.mark.parametrize(
    "value",
    [
        "'\\0\\x1b[2J\\ud800'",
        "[float('inf'), {(1, 2): float('nan'), None: '\\0'}]",
        "10**400",
        "True",
        "'x' * 15_000",
        "'x' * 10**5",
        "{'a': {'x': [[]], 'y': {1: 2}}}",
    ],
)
@pytest.mark.parametrize("task", ["gini", "best_attribute", "build_tree"])
def test_an_odd_return_is_wrong_and_can_be_stored(task, value):
    got = mark_one(f"def {task}(*arguments): return {value}", task)
    stored = json.dumps(asdict(got), allow_nan=False, ensure_ascii=False).encode()
    assert got.verdict == "wrong"
    assert b"\\u00" not in stored
    assert len(stored) < 5_000


def test_an_item_may_forbid_more_or_less():
    code = b"import numpy as np\ndef gini(c): return 1 - np.sum(np.square(c)) / sum(c) ** 2"
    parts = [TASKS["gini"].part(forbid=names) for names in (("numpy",), ())]
    asked = [CodeItem(part, frozen("gini")) for part in parts]
    strict, free = mark_code(asked, {"a.py": code}, LIMITS, confined=confined())
    assert (strict.verdict, free.verdict) == ("wrong", "correct")
    assert "forbids numpy" in strict.note.en


@pytest.mark.parametrize(("seconds", "failure"), [(0.006, None), (0.05, "timeout")])
def test_a_slow_search_goes_on_while_it_keeps_pace(seconds, failure):
    need(confined(), "the sandbox")
    dawdle = f"""
import time
quick = best_threshold
def best_threshold(values, labels):
    end = time.process_time() + {seconds}
    while time.process_time() < end: pass
    return quick(values, labels)
"""
    code = TASKS["best_threshold"].part().answer.en + dawdle
    [got] = mark(code, {"best_threshold": "best_threshold"}, Limits(cpu_seconds=0.25)).values()
    assert (got.credit, got.failure) == (0 if failure else 1, failure)


def test_our_own_fault_is_no_wrong_answer(monkeypatch):
    def fail(*_, **_options):
        raise SandboxFault("no process could be started")

    monkeypatch.setattr(Sandbox, "load", fail)
    got = mark_one(GINI.answer.en, "gini")
    assert (got.verdict, got.detail) == ("error", {"fault": "no process could be started"})
