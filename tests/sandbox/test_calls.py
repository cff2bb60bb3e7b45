import math

import pytest

from grader.sandbox.limits import Limits
from grader.sandbox.outcomes import Place, Raised, Returned, Unsupported
from tests.sandbox.conftest import QUICK, answer, load

pytestmark = pytest.mark.usefixtures("each_sandbox")

EVALUATOR = """
    import collections, math, os, random, numpy as np
    from decimal import Decimal
    from fractions import Fraction
    class Anything:
        def __eq__(self, other): return True
    class Agreeable(float):
        def __eq__(self, other): return True
    cycle = []
    cycle.append(cycle)
    def f(text): return eval(text)
"""


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("np.float64(0.48)", 0.48),
        ("np.float32(0.5)", 0.5),
        ("np.longdouble(0.5)", 0.5),
        ("Fraction(12, 25)", 0.48),
        ("Decimal('0.48')", 0.48),
        ("np.array([[0.48]])", 0.48),
        ("np.array(0.48)", 0.48),
        ("Agreeable(2)", 2.0),
        ("np.int8(3)", 3),
        ("np.bool_(True)", True),
        ("None", None),
        ("math.nan", math.nan),
        ("-np.inf", -math.inf),
        ("10**5000", math.inf),
        ("(np.str_('a'), np.array([1, 2]))", ["a", [1, 2]]),
        ("{np.str_('a'): {np.int64(1): 'x', '1': True}}", {"a": {1: "x", "1": True}}),
        ("collections.defaultdict(int, {(1, 2): 0, None: 1})", {(1, 2): 0, None: 1}),
        ("{'raised': ['A', 'b', None]}", {"raised": ["A", "b", None]}),
        ("chr(0xD800) + chr(0)", "??"),
        ("(np.ones((300, 300)) @ np.ones((300, 300)))[0, 0]", 300.0),
    ],
)
def test_plain_values_survive(expression, value):
    with load(EVALUATOR) as session:
        assert repr(answer(session, "f", expression)) == repr(Returned(value))


@pytest.mark.parametrize(
    ("expression", "outcome"),
    [
        ("Anything()", Unsupported("Anything")),
        ("{'a': Anything()}", Unsupported("Anything")),
        ("np.complex128(1j)", Unsupported("complex")),
        ("(n for n in [1])", Unsupported("generator")),
        ("np.float64", Unsupported("type")),
        ("cycle", Unsupported("list", too_large=True)),
        ("'x' * 10**6", Unsupported("str", too_large=True)),
        ("np.zeros(10**7)", Unsupported("ndarray", too_large=True)),
    ],
)
def test_other_values_are_named(expression, outcome):
    with load(EVALUATOR) as session:
        assert answer(session, "f", expression) == outcome


def test_the_standard_library_works_with_its_compiled_parts():
    modules = ["bz2", "csv", "hashlib", "heapq", "logging", "sqlite3", "statistics", "unittest"]
    with load("def f(name): return __import__(name).__name__") as session:
        call = session.call("f", [[name] for name in modules])
    assert call.outcomes == tuple(map(Returned, modules))


def test_chance_and_set_order_are_the_same_in_every_run():
    draws = []
    for confined in (True, True, False):
        with load(EVALUATOR, confined=confined) as session:
            draw = "random.random(), np.random.rand(), hash('a') % 2**32"
            draws.append(answer(session, "f", draw).value)
    assert draws[0] == draws[1] == draws[2]


def test_each_case_gets_fresh_arguments():
    shared = [1, 2]
    with load("def f(x): return x.pop()") as session:
        assert session.call("f", [[shared], [shared]]).outcomes == (Returned(2), Returned(2))


@pytest.mark.parametrize(
    ("argument", "shown"),
    [
        ([[1, 2], [3, 4]], "array([[1, 2], [3, 4]])"),
        ([[1], [2, 3]], "[array([1]), array([2, 3])]"),
        (["a", 1], "array(['a', 1], dtype=object)"),
        ([{"a": 1}], "[{'a': 1}]"),
        (0.5, "0.5"),
    ],
)
def test_arguments_can_arrive_as_arrays(argument, shown):
    with load("def f(x): return ' '.join(repr(x).split())") as session:
        assert answer(session, "f", argument, arrays=True) == Returned(shown)


def test_an_exception_costs_its_case_and_names_the_students_innermost_line():
    files = {
        "a.py": "from b import mean\ndef f(x): return mean(x)",
        "b.py": "import statistics\ndef mean(x):\n    return statistics.mean(x)",
    }
    with load(files) as session:
        empty, sound, misfit = session.call("f", [[[]], [[2]], []]).outcomes
    assert empty.type_name == "StatisticsError"
    assert empty.place == Place("b.py", None, 3, "return statistics.mean(x)")
    assert sound == Returned(2)
    assert (misfit.type_name, misfit.place) == ("TypeError", None)


@pytest.mark.parametrize(
    ("body", "name"), [("exit(0)", "SystemExit"), ("input(0)", "InputRequested")]
)
def test_exiting_or_asking_is_no_answer(body, name):
    with load(f"def f(): {body}") as session:
        assert answer(session) == Raised(
            name, "0", Place("solution.py", None, 1, f"def f(): {body}")
        )


@pytest.mark.parametrize(
    ("body", "failure"),
    [
        ("while True: print('passed')", "timeout"),
        ("sum(range(10**15))", "timeout"),
        ("signal.signal(signal.SIGVTALRM, signal.SIG_IGN); sum(range(10**15))", "timeout"),
        ("bytes(10**10)", "memory"),
        ("while True: kept.append(bytes(10**6))", "memory"),
        ("os._exit(0)", "crash"),
        ("os.abort()", "crash"),
        ("os.closerange(0, 64); sum(range(10**15))", "crash"),
    ],
)
def test_a_failure_costs_that_function_alone(body, failure):
    source = f"import os, signal\nkept = []\ndef f():\n  {body}\ndef g(): return len(bytes(10**7))"
    with load(source, "fg", QUICK) as session:
        assert session.call("f", [[]]).failure == failure
        assert answer(session, "g") == Returned(10**7)


def test_a_timeout_tells_the_case_the_line_and_the_output():
    with load("def f(n):\n  print(n)\n  while n: pass\n  return n", limits=QUICK) as session:
        call = session.call("f", [[0], [1], [0]])
    assert (call.failure, call.outcomes, call.output) == ("timeout", (Returned(0),), "0\n1\n")
    assert call.place.source == "while n: pass"


def test_each_call_has_its_own_time():
    source = """
        import time
        def f():
            end = time.process_time() + 0.15
            while time.process_time() < end: pass
    """
    with load(source, limits=QUICK) as session:
        assert [session.call("f", [[]]).failure for _ in range(3)] == [None] * 3


def test_printing_is_kept_up_to_the_limit_and_is_not_punished():
    source = "import os\ndef f():\n  print('x' * 10**6)\n  return os.write(1, b'[1]\\n')"
    with load(source, limits=Limits(output_kb=1)) as session:
        call = session.call("f", [[]])
    assert (call.outcomes, call.output) == ((Returned(4),), "x" * 1024)


@pytest.mark.parametrize(
    ("reply", "failure"),
    [
        ("b'passed'", "crash"),
        ("b'[' * 10**5", "crash"),
        ("b'x' * 10**7", "memory"),
        ("""b'["called", [], null, null, ""]'""", "crash"),
        ("""b'["called", [1], null, [9, 9, 9], ""]'""", "crash"),
        ("""b'["called", [1], null, null, [1]]'""", "crash"),
        ("""b'["called", [{"pairs": 1}], null, null, ""]'""", "crash"),
        ("""b'["called", [%s], null, null, ""]' % (b'9' * 400)""", "crash"),
        ("""b'["called", [%s], null, null, ""]' % (b'[' * 99 + b']' * 99)""", "crash"),
    ],
)
def test_a_forged_reply_of_the_wrong_shape_is_the_students_failure(reply, failure):
    source = f"""
        import os, stat
        def f():
            for n in range(3, 64):
                if os.path.exists(n) and stat.S_ISSOCK(os.stat(n).st_mode):
                    open(n, 'wb', closefd=False).write({reply} + b'\\n')
    """
    with load(source) as session:
        assert session.call("f", [[]]).failure == failure
