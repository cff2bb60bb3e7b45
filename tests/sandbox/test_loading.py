import json

import pytest

from grader.sandbox.limits import Limits
from grader.sandbox.outcomes import Place, Returned
from tests.sandbox.conftest import QUICK, answer, load

pytestmark = pytest.mark.usefixtures("each_sandbox")

AROUND = "import math\nA = 1\n{}\nfor n in [2]:\n    B = n\ndef f():\n    return A + B\n"


def notebook(*cells):
    return json.dumps({"cells": [{"cell_type": "code", "source": cell} for cell in cells]})


@pytest.mark.parametrize(
    ("statement", "kind"),
    [
        ("open('missing.csv')", "exception"),
        ("import torch.nn as nn", "exception"),
        ("raise KeyboardInterrupt", "exception"),
        ("name = input('Name: ')", "input"),
        ("while True:\n  try: n = int(input())\n  except Exception: pass", "input"),
        ("exit()", "exit"),
        ("import os; os._exit(0)", "crash"),
        ("import os; os.abort()", "crash"),
        ("big = bytes(10**10)", "memory"),
        ("kept = []; exec('while True: kept.append(bytes(10**6))')", "memory"),
        ("while True: pass", "timeout"),
        ("sum(range(10**15))", "timeout"),
        ("while True:\n  try:\n    while True: pass\n  except BaseException: pass", "timeout"),
        ("print 'hello'", "syntax"),
        ("print((1)", "syntax"),
        ("print('hello)", "syntax"),
        ("return 3", "syntax"),
        ("x = " + "(" * 500 + ")" * 500, "syntax"),
    ],
    ids=lambda value: value[:40],
)
def test_a_bad_statement_costs_only_itself(statement, kind):
    with load(AROUND.format(statement), limits=QUICK) as session:
        assert answer(session) == Returned(3)
        (problem,) = session.loaded.problems
    assert problem.kind == kind
    assert problem.place.line in (3, 4)


def test_a_sleeping_statement_meets_the_wall_limit():
    source = AROUND.format("import time; time.sleep(60)")
    with load(source, limits=Limits(wall_seconds=1.5)) as session:
        assert [problem.kind for problem in session.loaded.problems] == ["timeout"]
        assert answer(session) == Returned(3)


def test_several_loops_each_cost_only_themselves():
    with load(AROUND.format("while True: pass\n" * 3), limits=Limits(cpu_seconds=0.8)) as session:
        assert [problem.place.line for problem in session.loaded.problems] == [3, 4, 5]
        assert answer(session) == Returned(3)


@pytest.mark.parametrize("statement", ["while True: pass", "x = spin()", "os._exit(0)"])
def test_no_number_of_bad_statements_holds_a_worker(statement):
    source = "import os\ndef spin():\n  while True: pass\n" + f"{statement}\n" * 1000
    with load(source + "K = 3\ndef f(): return K", limits=QUICK) as session:
        assert answer(session) == Returned(3)
        assert len(session.loaded.problems) < 50


def test_an_exception_is_shown_with_the_students_line():
    with load({"a.ipynb": notebook("print('hi')", "x = 0\ny = 1 / x")}) as session:
        (problem,) = session.loaded.problems
    assert problem.place == Place("a.ipynb", 2, 2, "y = 1 / x")
    assert (problem.type_name, problem.text) == ("ZeroDivisionError", "division by zero")
    assert session.loaded.output == "hi\n"


@pytest.mark.parametrize("border", ["", "# %%\n", "notebook"])
@pytest.mark.parametrize(
    ("broken", "line"),
    [
        ("def g(x)\n    return x\n", "def g(x)"),
        ("def g(x):\n    return (x + 1\n", "return (x + 1"),
        ("def g(x):\n    return x + 1)\n", "return x + 1)"),
        ("def g(x):\n    y = 1\n      return x\n", "return x"),
        ("def g(x):\n    break\n", "break"),
        ("def g(x):\n", "def g(x):"),
        ('def g(x):\n    """Unclosed.\n    return x\n', '"""Unclosed.'),
        ("@cache\ndef g(x):\n    return x +\n", "return x +"),
    ],
)
def test_a_syntax_error_costs_only_its_function(broken, line, border):
    cells = [
        "from functools import cache\nT = [\n1,\n]\n@cache\ndef f():\n    return T[0]\n",
        broken,
        'def h():\n    """Sound.\n\nThough unindented.\n"""\n    return 2\n',
    ]
    files = {"a.ipynb": notebook(*cells)} if border == "notebook" else border.join(cells)
    with load(files, "fgh") as session:
        assert session.loaded.defined == {"f", "h"}
        assert (answer(session, "f"), answer(session, "h")) == (Returned(1), Returned(2))
        (problem,) = session.loaded.problems
    assert session.loaded.problem_of("g") == problem
    assert (problem.kind, problem.place.source) == ("syntax", line)


def test_notebook_commands_are_passed_over():
    cells = [
        "!pip install it's\n%matplotlib inline\nA = (7\n% 4)\nif A:\n    !ls\n    B = 1",
        "%%bash\necho $HOME",
        "%%time\nC = 1\nfiles = !ls\n%time D = 1",
        "  def f():\n      return A + B + C + D",
    ]
    with load({"a.ipynb": notebook(*cells)}) as session:
        assert session.loaded.problems == ()
        assert answer(session) == Returned(6)


@pytest.mark.parametrize(
    "source",
    [
        "def f(): return 0\ndef f(): return 1",
        "def f(): return 1\nf = f()",
        "def f(): return 1\nfrom math import pi, log as f",
        "def f(): return 1\nif __name__ == '__main__':\n    def f(): return 0",
        "f = lambda: 1",
        "import functools\nf = functools.partial(abs, -1)",
        "import matplotlib, math\ndef f(x: List[int] = 1) -> pd.Series: return math.floor(x)",
        "import dataclasses\n@dataclasses.dataclass\nclass N:\n    x: int\nf = lambda: N(1).x",
        "try:\n    import rich\nexcept ImportError:\n    def f(): return 1",
        "import io, sys\nsys.stdout = io.TextIOWrapper(sys.stdout.buffer)\nf=lambda: print() or 1",
        "import sys\nsys.stdout.reconfigure(encoding='utf-8')\nf = lambda: print('é') or 1",
    ],
)
def test_the_students_last_definition_is_the_one_called(source):
    with load(source) as session:
        assert answer(session) == Returned(1)


@pytest.mark.parametrize(
    "source",
    [
        "def f():\n    x = 1\n# %%\n\n    return x",
        "def d(n): return lambda g: g\n@d(\n1\n)\n# why\n@d(2)\ndef f(): return 1",
        "if 0: x = 0; x = 2\n# or\nelse: x = 1\ndef f(): return x",
        "x = 0 + \\\n1\ndef f(): return x",
        "x = '''\ndef f(): return 0\n''' # (\ny = '\\'(;#'\ndef f(): return len(y) - 3",
        "x = [\n1\nfor n in 'a'\nif n\n]; f = lambda: x[0];",
        "from __future__ import annotations\nimport os as a, math as b # c\nf = lambda: b.floor(1)",
        "  # indented\nimported = elsewhere = 1\nfrom_ = 1\ndef f(): return from_",
    ],
)
def test_sound_python_is_never_cut_in_the_wrong_place(source):
    with load(source) as session:
        assert session.loaded.problems == ()
        assert answer(session) == Returned(1)


@pytest.mark.parametrize(
    "source",
    [
        "def f():\n    return sum([1])\nsum = 0\nfor n in [1, 2]: sum += n",
        "def one(): return 1\ndef f(): return one()\none = one()",
        "from math import floor\ndef f(): return floor(1.5)\nfloor = floor(2.5)",
        "max = max(0, 1)\ndef f(): return max",
    ],
)
def test_a_variable_hides_nothing_that_a_function_calls(source):
    with load(source) as session:
        assert answer(session) == Returned(1)


@pytest.mark.parametrize(
    "imports",
    [
        "if __name__ == '__main__':\n    import os, math as m  # late\n    input()",
        "try:\n    import matplotlib\n    import math as m\nexcept ImportError:\n    exit()",
    ],
)
def test_an_import_counts_though_its_block_does_not_reach_it(imports):
    with load(f"def f(): return m.floor(1.5)\n{imports}") as session:
        assert answer(session) == Returned(1)


def test_an_import_that_is_never_reached_replaces_nothing():
    main = "if __name__ == '__main__':\n    from math import exp\n    from numpy import *"
    with load(f"def exp(x): return x\ndef f(): return exp(all(n for n in [0]) + 1)\n{main}") as s:
        assert answer(s) == Returned(1)


def test_an_imported_function_is_not_the_students_own():
    with load("from statistics import mean as f\ng = 3", "fg") as session:
        assert session.loaded.defined == set()
        with pytest.raises(ValueError, match="not among"):
            session.call("f", [[]])


@pytest.mark.parametrize(
    ("name", "statement"),
    [
        ("a.py", "from a import one"),
        ("z.py", "from z import *"),
        ("z.py", "from .z import one"),
        ("z.py", "from . import z; one = z.one"),
        ("src/z.py", "from src.z import one"),
        ("src/z.py", "import src.z; one = src.z.one"),
        ("src/z.py", "from z import one"),
        ("z/__init__.py", "from z import one"),
        ("reference.py", "from reference import one"),
    ],
)
def test_own_modules_load_once_and_as_forgivingly(name, statement):
    helper = "print('loaded')\ninput()\nimport os; os._exit(1)\ndef one(): return 1"
    with load({"main.py": f"{statement}\ndef f(): return one()", name: helper}) as session:
        assert answer(session) == Returned(1)
        assert [problem.place.file for problem in session.loaded.problems] == [name, name]
        assert session.loaded.output == "loaded\n"


def test_a_file_named_like_a_library_hides_nothing():
    with load({"statistics.py": "import statistics\nf = lambda: statistics.mean([1])"}) as session:
        assert answer(session) == Returned(1)


def test_functions_may_be_spread_over_files_beside_an_unfilled_starter():
    starter = 'def f():\n  "To do"\n  raise NotImplementedError\ndef g(): pass\ndef h(): ...'
    files = {"a.py": "def f(): return 1", "b.py": "def g(): return f() + 1", "c.py": starter}
    with load(files, "fgh") as session:
        assert answer(session, "g") == Returned(2)
        assert session.loaded.stubs == {"h"}
