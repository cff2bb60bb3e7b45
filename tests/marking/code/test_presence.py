import json

import pytest

from exercises.tasks.catalogue import TASKS
from exercises.tasks.starter import STUB, starter
from grader.marking.code.presence import is_code
from grader.marking.code.presence import presence as in_order

PARTS = [task.part() for task in TASKS.values()]
STARTER = starter(PARTS, "en")


def presence(parts, files, own_starter=""):
    return dict(zip((part.id for part in parts), in_order(parts, files, own_starter), strict=True))


def written(text):
    found = presence(PARTS, {"solution.py": text.encode()})
    return {name: state for name, state in found.items() if state != "untouched"}


@pytest.mark.parametrize("lang", ["en", "pt-BR"])
@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("cp1252", " \r")]
)
def test_a_starter_is_untouched_however_it_was_saved(lang, encoding, newline):
    data = starter(PARTS, lang).replace("\n", newline).encode(encoding)
    assert set(presence(PARTS, {"solution.py": data}).values()) == {"untouched"}


def test_a_starter_from_another_version_is_untouched_whatever_its_docstrings_say():
    assert written(STARTER.replace("Example:", "For\n    example:")) == {}


def test_a_starter_pasted_into_a_notebook_is_untouched():
    cells = [{"cell_type": "code", "source": cell} for cell in STARTER.split("\n\n\n")]
    data = json.dumps({"cells": cells}).encode()
    assert set(presence(PARTS, {"a.ipynb": data}).values()) == {"untouched"}


@pytest.mark.parametrize("body", ["return 1", f"return 1\n    {STUB}", f"{STUB}\n    return 1"])
def test_writing_one_function_leaves_the_others_untouched(body):
    assert written(STARTER.replace(STUB, body, 1)) == {"entropy": "written"}


@pytest.mark.parametrize(
    "line",
    [
        "def gini(c): return 0",
        "def  gini (c): return 0",
        "gini = lambda c: 0",
        "from mine import a, gini",
        "from mine import (\n    impurity as gini,\n)",
        "globals()['gini'] = len",
        "class gini(float): pass",
    ],
)
def test_any_other_definition_counts(line):
    assert written(f"{line}\n{STARTER}") == {"gini": "written"}


def test_a_call_or_a_comment_is_no_definition():
    assert written(f"{STARTER}\n# gini next\nprint(gini([1, 1]), my_gini)") == {}


def test_a_function_that_is_nowhere_is_absent():
    found = presence(PARTS[:2], {"a.py": b"from b import *", "b.py": b"def gini(c): return 0"})
    assert found == {"entropy": "absent", "gini": "written"}


def test_a_damaged_file_is_left_to_the_marker():
    assert presence(PARTS[:1], {"a.ipynb": b"{"}) == {"entropy": "written"}


def test_scripts_and_notebooks_are_code():
    names = ["a.py", "dir/A.PY", "Lista 1.ipynb", "answers.txt", "a.pyc", "py"]
    assert list(filter(is_code, names)) == names[:3]
