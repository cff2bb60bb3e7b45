import json
import subprocess
import sys
from pathlib import Path

import pytest

from exercises.tasks.catalogue import TASKS
from grader.sandbox.runner import PRETEND_NO_SANDBOX
from tests.commands import COMMAND, run, run_json

GINI = TASKS["gini"].part().answer.en
NATURAL_LOG = TASKS["entropy"].part().answer.en.replace("log2", "log")


@pytest.fixture
def save(tmp_path):
    def save(text, name="mine.py"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return save


def verdicts(result):
    return {item["id"]: item["parts"][0]["verdict"] for item in result["items"]}


def test_it_marks_each_task_that_the_file_defines(save):
    result = run_json("check", save(f"{GINI}\n{NATURAL_LOG}\nprint('build_tree')"))
    assert verdicts(result) == {"entropy": "wrong", "gini": "correct"}
    assert (result["points"], result["max_points"]) == (1, 2)
    [part] = result["items"][0]["parts"]
    assert part["mistakes"] == ["natural-log"]
    assert part["counterexample"]["args"] == [[1, 1]]


def test_it_explains_in_the_students_language(save):
    output = run("check", save(NATURAL_LOG), "--lang", "pt-BR").stdout
    assert "Obtido: 0,693" in output
    assert "logaritmo natural" in output


def test_a_definition_that_cannot_be_read_is_reported(save):
    result = run_json("check", save(f"def entropy(counts)\n    return 1\n\n{GINI}"))
    assert verdicts(result) == {"entropy": "wrong", "gini": "correct"}
    assert result["items"][0]["parts"][0]["failure"] == "syntax"


def test_it_takes_own_modules_from_beside_the_file(save):
    save(GINI, "measures.py")
    save("from measures import *", "helpers.py")
    save(NATURAL_LOG, "unrelated.py")
    assert verdicts(run_json("check", save("from helpers import *"))) == {"gini": "correct"}


@pytest.mark.parametrize(
    ("statement", "module"),
    [
        ("from .measures import impurity", "measures.py"),
        ("from . import measures; impurity = measures.impurity", "measures.py"),
        ("from src.measures import impurity", "src/measures.py"),
        ("from src import measures as m; impurity = m.impurity", "src/measures.py"),
        ("import os, src.measures as m; impurity = m.impurity", "src/measures.py"),
        ("from src import impurity", "src/__init__.py"),
    ],
)
def test_it_follows_any_form_of_import(save, tmp_path, statement, module):
    (tmp_path / "src").mkdir()
    save("from .inner import gini as impurity", module)
    save(GINI, Path(module).with_name("inner.py"))
    main = save(f"{statement}\ndef gini(counts): return impurity(counts)", "work.py")
    assert verdicts(run_json("check", main)) == {"gini": "correct"}


def test_each_remark_has_a_line_of_its_own(save):
    lines = run("check", save(NATURAL_LOG), "--lang", "en").stdout.splitlines()
    assert "    It goes wrong on ordinary cases, so it earns no marks yet." in lines


def test_it_takes_several_files(save):
    result = run_json("check", save(GINI, "a.py"), save(NATURAL_LOG, "b.py"))
    assert verdicts(result) == {"entropy": "wrong", "gini": "correct"}


@pytest.mark.parametrize(
    ("name", "text", "reason"),
    [
        ("mine.py", "def entropie(counts): return 1", "entropy(counts), gini(counts)"),
        ("mine.py", "", "no function here"),
        ("mine.py", "PK\x03\x04", "not a text file"),
        ("mine.ipynb", "{", "damaged"),
    ],
)
def test_a_file_with_nothing_to_mark_is_refused(save, name, text, reason):
    message = run("check", save(text, name), status=1).stderr
    assert name in message
    assert reason in message


def test_a_missing_file_is_refused(tmp_path):
    assert "none.py" in run("check", tmp_path / "none.py", status=1).stderr


def test_it_works_where_there_is_no_sandbox(save, monkeypatch):
    monkeypatch.setenv(PRETEND_NO_SANDBOX, "1")
    done = subprocess.run(
        [*COMMAND, "check", save(GINI), "--json"], capture_output=True, check=True
    )
    assert verdicts(json.loads(done.stdout)) == {"gini": "correct"}


def test_it_imports_nothing_heavy(save):
    command = [sys.executable, "-X", "importtime", *COMMAND[1:], "check", save(NATURAL_LOG)]
    log = subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "grader.marking.code.marker" in imported
    assert not imported & {"exercises.kinds", "jinja2", "numpy", "pydantic", "sqlalchemy"}


@pytest.mark.parametrize(("start", "verdict"), [("1 - ", "correct"), ("", "wrong")])
def test_it_recognises_a_function_that_takes_labels(save, start, verdict):
    code = f"def gini(ys): return {start}sum((ys.count(y) / len(ys)) ** 2 for y in set(ys))"
    [part] = run_json("check", save(code))["items"][0]["parts"]
    assert part["verdict"] == verdict
    assert "takes labels" in part["message"]


def test_a_name_in_another_letter_case_is_pointed_out(save):
    message = run("check", save(GINI.replace("gini", "Gini")), status=1).stderr
    assert "Did you mean gini?" in message
