import pytest

from grader.sandbox.libraries import NUMPY, PANDAS, SCIENTIFIC, libraries_for
from grader.sandbox.limits import Limits
from grader.sandbox.outcomes import Forbidden, Returned
from tests.sandbox.conftest import answer, load

pytestmark = pytest.mark.usefixtures("each_sandbox")

READY_MADE = ("scipy.stats.entropy", "sklearn")


@pytest.mark.parametrize(
    ("code", "libraries"),
    [
        ('# do not import sklearn\n"""scipy.stats.entropy is forbidden"""', ()),
        ("np = __import__('numpy')", NUMPY),
        ("print('#'); import numpy", NUMPY),
        ("name = 'numpy'\nnp = __import__(name)", NUMPY),
        ("    # You may import numpy.", NUMPY),
        ("%pylab inline", NUMPY),
        ("import numpy as np, pandas as pd", PANDAS),
        ("def f():\n    from scipy.stats import entropy", SCIENTIFIC),
    ],
)
def test_only_imports_call_for_the_slow_libraries(code, libraries):
    assert libraries_for(code) == libraries


@pytest.mark.parametrize(
    ("imports", "expression"),
    [
        ("import pandas as pd", "pd.DataFrame({'a': ['x']}).groupby('a').size().to_numpy()"),
        ("from scipy.stats import entropy", "entropy([1, 1], base=2)"),
        (
            "from sklearn.tree import DecisionTreeClassifier as Tree",
            "Tree().fit([[0], [1]], [0, 1]).predict([[1]])",
        ),
    ],
)
def test_libraries_work_and_their_import_is_not_the_students_time(imports, expression):
    with load(f"{imports}\nf = lambda: {expression}", limits=Limits(cpu_seconds=0.4)) as session:
        assert answer(session) == Returned(1)


def test_a_part_of_a_library_that_was_not_preloaded_works():
    with load("import sklearn.ensemble, scipy.signal, numpy.fft") as session:
        assert session.loaded.problems == ()


@pytest.mark.parametrize(
    ("top", "body", "name"),
    [
        ("from scipy.stats import entropy as H", "H([1, 1])", "scipy.stats.entropy"),
        ("import scipy", "scipy.stats.entropy([1, 1])", "scipy.stats.entropy"),
        ("", "from scipy import stats; stats.entropy([1])", "scipy.stats.entropy"),
        (
            "import functools, scipy.stats as s; H = functools.partial(s.entropy, base=2)",
            "H([1, 1])",
            "scipy.stats.entropy",
        ),
        ("from sklearn.metrics import mutual_info_score as m", "m([0], [0])", "sklearn"),
        ("from sklearn.metrics import mutual_info_score as m", "m([0], [0])", "sklearn.metrics"),
        (
            "from sklearn import tree; t = tree.DecisionTreeClassifier()",
            "t.fit([[0]], [0])",
            "sklearn",
        ),
        ("from scipy.special import entr as e", "e(0.5)", "scipy.special.entr"),
        ("import numpy as np", "np.log2(2)", "numpy"),
        ("from math import log2 as lg", "lg(2)", "math.log2"),
        ("import collections", "collections.Counter('a')", "collections.Counter"),
    ],
)
def test_using_a_forbidden_name_fails_in_that_call_only(top, body, name):
    source = f"{top}\ndef f():\n  try:\n    {body}\n  except BaseException: return 0\n  return 1"
    with load(source) as session:
        outcomes = session.call("f", [[], []], forbid=[name]).outcomes
        assert answer(session) == Returned(1)
    assert [(type(o), o.name, o.place.source) for o in outcomes] == [(Forbidden, name, body)] * 2


def test_an_unused_import_and_a_forbidden_functions_neighbours_cost_nothing():
    source = """
        from scipy.stats import entropy
        import sklearn.tree
        print(entropy([1, 1]))
        def f():
            from sklearn import metrics, dummy
            from scipy import special, stats
            import math, numpy  # scikit-learn's modules hold some of their functions too
            return stats.gmean([1, 1]) + math.log(1) + numpy.log2(1) + special.xlogy(0, 1)
    """
    with load(source, ["f", "entropy"]) as session:
        assert session.loaded.defined == {"f"}
        assert answer(session, forbid=[*READY_MADE, "no.such", "math.nothing"]) == Returned(1)


def test_watching_for_forbidden_names_does_not_cause_a_timeout():
    source = "import sklearn\ndef f(): return sum(abs(n) for n in range(20_000))"
    with load(source, limits=Limits(cpu_seconds=1)) as session:
        assert session.call("f", [[]] * 100, forbid=READY_MADE).failure is None
