import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from exercises.tasks.catalogue import TASKS
from grader.marking.code.fingerprint import fingerprints
from grader.sandbox.program import read_program

ENTROPY = TASKS["entropy"].part()
FIRST = '''\
import math
from math import log
BASE = 2

def share(part, whole):
    return part / whole

def entropy(counts):
    """Not the gini."""
    total = sum(counts)
    return -sum(share(c, total) * log(c / total, BASE) for c in counts if c > math.ulp(0))
'''
GINI = "\ndef gini(counts):\n    total = sum(counts)\n    return 1 - share(counts[0], total)\n"


def fingerprint(files):
    files = files if isinstance(files, dict) else {"a.py": files}
    return fingerprints([ENTROPY], read_program({k: v.encode() for k, v in files.items()}))[0]


@pytest.mark.parametrize(
    "later",
    [
        FIRST + GINI,
        GINI + FIRST,
        FIRST + GINI.replace(":", "", 1),
        FIRST + "import numpy as np\nimport sys\nEPS = 1e-9\n" + GINI,
        FIRST.replace("import log", "import log, sqrt"),
        FIRST + GINI + "counts = [9, 5]\ntotal = gini(counts)\nprint(entropy(counts), total)",
        FIRST + GINI + "if __name__ == '__main__':\n    assert gini([1, 1]) == 0.5",
        FIRST + "def grow(node):\n    node.entropy = entropy(node.y)\n    return dict(entropy=1)",
        FIRST + "class Tree:\n    def entropy(self):\n        return 0",
        FIRST.replace("(counts)\n", "(counts)  # it's (all\n\n# more\n").replace("\n", "\r\n"),
        {"solution (1).py": FIRST, "other.py": "def gini(c): return 0"},
        {"a.py": FIRST, "copy.py": FIRST + GINI},
        {"a.ipynb": json.dumps({"cells": [{"cell_type": "code", "source": FIRST}]})},
    ],
    ids=range(13),
)
def test_what_a_function_does_not_use_leaves_it_unchanged(later):
    assert fingerprint(later) == fingerprint(FIRST)


@pytest.mark.parametrize(
    ("code", "old", "new"),
    [
        (FIRST, "-sum", "sum"),
        (FIRST, "part / whole", "part // whole"),
        (FIRST, "BASE = 2", "BASE = 10"),
        (FIRST, "import math\n", ""),
        (FIRST, "from math", "from cmath"),
        (FIRST, "import log", "import nothing, log"),
        (FIRST, "import log", "import log,"),
        (FIRST, "    total =", "   total ="),
        (FIRST, "Not the", "\\xi"),
        (FIRST, "def entropy", "@cache\ndef entropy"),
        ("def entropy(c, base=B): return base\nB = 1", "1", "2"),
        ("def entropy(c): return f'{B}#1'\nB = 1", "B = 1", "B = 2"),
        ("def entropy(c): return ' #1'", "1", "2"),
        ("def entropy(c):\n def f():\n  B = 0\n return B\nB = 1", "1", "2"),
        ("def entropy(c): return globals()['B' + 'C']\nBC = 1", "1", "2"),
        ("def f(c): return 1\nentropy = f", "1", "2"),
        ("T = []\ndef entropy(c): return T\nU = T\nU.append(1)", "1", "2"),
        ("T = []\ndef entropy(c): return T\ndef gini(c): T.append(1)", "1", "2"),
        ("def entropy(c, seen={}): return seen\nentropy(1)", "1", "2"),
        ("import random\ndef entropy(c): return random.random()\nrandom.seed(1)", "1", "2"),
        (FIRST + "def use(b):\n    global BASE\n    BASE = b\nuse(3)", "3", "4"),
        (FIRST + "def calm():\n    np.seterr(all='raise')\ncalm()", "raise", "ignore"),
        (FIRST + "import warnings as w\nw.simplefilter('error')", "error", "ignore"),
        ("x = '''\n" + FIRST, "'''", "''"),
        *(
            (FIRST, "ulp(0))\n", f"ulp(0))\n{line}")
            for line in [
                "BASE += 1",
                "(x, BASE) = 1, 3",
                "for BASE in [3]: pass",
                "print(BASE := 3)",
                "x = 1; del BASE",
                "if True:\n    def share(a, b): return 0",
                "try:\n    from numpy import log\nexcept ImportError:\n    pass",
                "from numpy import *",
                "%pylab inline",
                "import math as m\nm.ulp = abs",
                "sum = max",
                "exec('BA' + 'SE = 3')",
            ]
        ),
    ],
    ids=range(36),
)
def test_any_change_that_could_matter_counts(code, old, new):
    assert fingerprint(code.replace(old, new)) != fingerprint(code)


def test_a_module_counts_by_its_name_and_by_what_is_used_of_it():
    main, helper = "import own\ndef entropy(c): return own.f(c)", "def f(c): return 1\n"
    first = fingerprint({"a.py": main, "own.py": helper})
    assert fingerprint({"b.py": main, "own.py": helper + "def g(): pass"}) == first
    assert fingerprint({"a.py": main, "own.py": helper.replace("1", "2")}) != first
    assert fingerprint({"a.py": main, "own (1).py": helper}) != first
    assert fingerprint({"a.py": main}) != first


@given(st.lists(st.sampled_from([*FIRST.split(" "), *"\n\\#'\"()[]@%=;: \f", "'''"])).map("".join))
def test_any_text_has_a_fingerprint_that_a_new_definition_changes(code):
    assert fingerprint(f"{code}\n\ndef entropy(c): return 7") != fingerprint(code)
