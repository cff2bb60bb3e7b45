import json

import pytest

from exercises.tasks.catalogue import TASKS
from exercises.tasks.starter import starter
from grader.marking.code.rivals import rival_faults
from grader.sandbox.program import read_program
from tests.courses import ENTROPY
from tests.marking.code.helpers import mark

PARTS = [TASKS[name].part() for name in ("entropy", "gini", "information_gain")]
OLD = ENTROPY.replace("log2", "log")
GINI = "def gini(c): return 1 - sum(n * n for n in c) / sum(c) ** 2\n"
GAIN = "def information_gain(parent, children): return entropy(parent)\n"
MAIN = "import own\ndef entropy(c): return own.h(c)\n"
OWN, OLD_OWN = ENTROPY.replace("entropy", "h"), OLD.replace("entropy", "h")


def notebook(*cells):
    return json.dumps({"cells": [{"cell_type": "code", "source": cell} for cell in cells]})


def encoded(files):
    return {name: text.encode() for name, text in files.items()}


@pytest.mark.parametrize(
    ("files", "contested"),
    [
        ({"a.py": OLD + GINI, "b.py": ENTROPY + GINI + GAIN}, ["entropy"]),
        ({"a.py": OLD, "b.py": ENTROPY, "c.py": GAIN}, ["entropy", "information_gain"]),
        ({"old/a.py": OLD, "new/a.py": ENTROPY, "test.py": "import a"}, ["entropy"]),
        ({"a.ipynb": notebook(OLD), "a.py": ENTROPY}, ["entropy"]),
        ({"a.py": ENTROPY.replace("import math", ""), "b.py": ENTROPY}, ["entropy"]),
        ({"a.py": ENTROPY.replace(":", ""), "b.py": ENTROPY}, ["entropy"]),
        ({"a.py": "gini = lambda c: 0", "b.py": GINI}, ["gini"]),
        ({"a.py": MAIN, "own.py": OLD_OWN, "own (1).py": OWN}, ["entropy"]),
        ({"1/a.py": MAIN, "1/own.py": OLD_OWN, "2/a.py": MAIN, "2/own.py": OWN}, ["entropy"]),
    ],
    ids=range(9),
)
def test_only_the_items_that_files_disagree_on_are_contested(files, contested):
    faults = rival_faults(PARTS, read_program(encoded(files)))
    assert [part.id for part, fault in zip(PARTS, faults, strict=True) if fault] == contested


@pytest.mark.parametrize(
    "files",
    [
        {"a.py": MAIN, "own.py": OWN, "q2.py": GINI + "def h(): return 0"},
        {"a.py": "from z import entropy", "z.py": ENTROPY},
        {"a.py": ENTROPY + "import z", "z.py": OLD},
        {"a.py": "from z import *\n" + ENTROPY, "z.py": OLD},
        {"a.py": ENTROPY, "z.py": starter(PARTS, "en")},
        {"a.py": ENTROPY, "z.py": "from a import *\nentropy = entropy([9, 5])"},
        {"a.ipynb": notebook(ENTROPY, "entropy([1])"), "a.py": f'"""Colab"""\n{ENTROPY}# end'},
        {"a.ipynb": notebook(f"%%writefile z.py\n{OLD}", ENTROPY)},
        {"a.ipynb": notebook("%run z.py", ENTROPY), "z.py": OLD},
    ],
    ids=range(9),
)
def test_modules_copies_and_starters_are_no_rivals(files):
    assert mark(encoded(files), {"entropy": "entropy"})["entropy"].verdict == "correct"
