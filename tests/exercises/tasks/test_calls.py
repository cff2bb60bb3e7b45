"""An instructor's own signature: what is accepted, what is refused, and what students are shown."""

import ast

import pytest

from exercises.kinds.code import KIND
from exercises.library import Library
from exercises.problem import recipe
from exercises.refusal import Refusal
from exercises.tasks.starter import starter
from grader.marking.code.presence import presence
from grader.render.problems import block
from tests.marking.code.helpers import mark, mark_one, part_of

CLASS = "m = Arvore(max_depth); m.fit(X, y); m.predict(X_new)"
CALLS = [
    ("entropy", "f(probabilities)", {"classes": 3}),
    ("gini", "Tools.impurity(series)", {"class_names": ["sim", "não"]}),
    ("entropy", "f(y, indices)", {"class_names": [False, True], "criterion": "error"}),
    ("entropy", "tabela, alvo = df, target\nf(tabela, coluna=alvo)", {}),
    ("information_gain", "f(rows, labels, attribute)", {"branches": 4}),
    ("information_gain", "Tools().gain(df, feature, threshold)", {"criterion": "gini"}),
    ("information_gain", "f(X, y, attributes, attribute, indices)", {"class_names": [-1.5, 2.5]}),
    ("variance_reduction", "f(values, y, threshold)", {}),
    ("variance_reduction", "f(groups)", {"branches": 2}),
    ("best_threshold", "f(df, attribute)", {"comparison": "<", "target": "play"}),
    ("best_attribute", "f(X, y, indices)", {"features": "binary", "classes": 2}),
    ("best_attribute", "f(df)", {"features": "numeric"}),
    ("best_split", "f(X, y)", {"criterion": "error"}),
    ("build_tree", "f(X, y, max_depth)", {"max_depth": 1, "class_names": ["a", "b", "c"]}),
    ("predict", "Tree().fit(df, target).predict(df_new)", {"max_depth": 1}),
]
each_call = pytest.mark.parametrize(("task", "call", "options"), CALLS, ids=[c[1] for c in CALLS])


def statement(lang="en", **options):
    return block(recipe(KIND, options).draw(0), Library({"code": KIND}, {}), "statement", lang)


@pytest.mark.usefixtures("each_sandbox")
@each_call
def test_the_model_solution_has_the_calls_signature_and_earns_full_marks(task, call, options):
    part = part_of(task, call=call, **options)
    got = mark_one(part.answer.en, task, call=call, **options)
    assert got.verdict == "correct", got.note.en


@each_call
@pytest.mark.parametrize("lang", ["en", "pt-BR"])
def test_the_starter_fits_the_call_and_is_untouched(task, call, options, lang):
    part = part_of(task, call=call, **options)
    code = starter([part], lang)
    assert presence([part], {"a.py": code.encode()}) == ["untouched"]
    assert presence([part], {"a.py": part.answer.en.encode()}) == ["written"]
    names = {}
    exec(code, names)
    with pytest.raises(NotImplementedError):
        exec(call, names | dict.fromkeys(part.spec.names))
    assert part.id in statement(lang, task=task, call=call, **options)


def test_items_that_share_a_class_share_its_stub_and_are_answered_apart():
    items = {"q1": {"task": "entropy", "call": "T.h(y)"}, "q2": {"task": "gini", "call": "T.g(y)"}}
    parts = [part_of(**item) for item in items.values()]
    [definition] = ast.parse(code := starter(parts, "en")).body
    assert [method.name for method in definition.body] == ["h", "g"]
    half = code.replace("raise NotImplementedError", "return 0", 1)
    assert presence(parts, {"a.py": half.encode()}) == ["written", "untouched"]


def test_a_class_stub_never_hides_the_students_class():
    part = part_of("predict", call=CLASS, max_depth=1)
    files = {"a.py": part.answer.en.encode(), "z.py": starter([part], "en").encode()}
    item = {"task": "predict", "call": CLASS, "max_depth": 1}
    assert mark(files, {"q": item})["q"].verdict == "correct"


def test_the_cases_names_win_over_the_students_for_the_call_alone():
    code = """
labels, np, list = 'mine', None, 3
def f(given):
    assert labels == 'mine'
    return 1 - sum((given.count(c) / len(given)) ** 2 for c in set(given))
"""
    assert mark_one(code, "gini", call="f(list(np.array(labels)))").verdict == "correct"


def test_a_call_may_adapt_with_helpers_of_its_own():
    call = "again = lambda n: again(n - 1) if n else f([str(y) for y in labels]); again(2)['value']"
    assert part_of("gini", call=call).spec.names == ("labels",)
    code = "def f(g): return {'value': 1 - sum((g.count(c) / len(g)) ** 2 for c in set(g))}"
    assert mark_one(code, "gini", call=call).verdict == "correct"


def test_a_gain_follows_through_on_an_entropy_of_another_signature():
    code = """
import numpy as np
def entropia(df, coluna):
    p = df[coluna].value_counts(normalize=True)
    return -(p * np.log(p)).sum()
def ganho(df, classe, atributo):
    partes = [parte for _, parte in df.groupby(atributo)]
    return entropia(df, classe) - sum(len(p) / len(df) * entropia(p, classe) for p in partes)
"""
    items = {
        "h": {"task": "entropy", "call": "entropia(df, target)", "class_names": ["sim", "não"]},
        "g": {"task": "information_gain", "call": "ganho(df, target, attribute)", "classes": 2},
    }
    marks = mark(code, items)
    assert (marks["h"].mistakes, marks["g"].verdict) == (("natural-log",), "follow-through")


def test_a_table_is_shown_as_a_table():
    page = statement(task="entropy", call="entropia(df, target)")
    assert "<table" in page
    assert "entropia(df, target)" in page
    got = mark_one("def entropia(df, alvo): return len(df)", "entropy", call="entropia(df, target)")
    lines = got.note.en.splitlines()
    assert lines[1:3] == ["    entropia(df, target)", "    df ="]
    assert len({len(line) for line in lines[3:6]}) == 1
    table, target = got.counterexample["args"]
    assert list(table) == lines[3].split()
    assert sorted(table[target]) == [0, 1]


@pytest.mark.parametrize(
    ("options", "fix"),
    [
        ({"task": "entropy", "call": "f(lables)"}, "`lables`. Did you mean `labels`.*counts, prob"),
        ({"task": "entropy", "call": "f(X_new)"}, "unknown name `X_new`"),
        ({"task": "entropy", "call": "f(y"}, "not Python"),
        ({"task": "entropy", "call": "h = f(y)"}, "end it with an expression"),
        ({"task": "entropy", "call": ""}, "end it with an expression"),
        ({"task": "entropy", "call": "len(y)"}, "no function or class of the student's"),
        ({"task": "entropy", "call": "import torch; f(y)"}, "The sandbox has only"),
        ({"task": "entropy", "call": "f(y)", "function": "g"}, "Remove `function`"),
        ({"call": "f(y)"}, "needs a `task`"),
        ({"task": "information_gain", "call": "f(df, target)"}, "not pass enough"),
        ({"task": "information_gain", "call": "f(values, y)", "features": "numeric"}, "enough"),
        ({"task": "predict", "call": "f(X, y)"}, "examples to predict"),
        ({"task": "entropy", "max_depth": 2}, "`max_depth` does not apply"),
        ({"task": "entropy", "classes": 3, "class_names": [0, 1]}, "`class_names` has 2"),
        ({"task": "entropy", "class_names": [1, 1.0]}, "its own name"),
        ({"task": "entropia", "classes": 3}, "two classes only"),
        ({"task": "best_split", "features": "categorical"}, "a cut needs numbers"),
        ({"task": "build_tree", "features": "numeric"}, "predict"),
        ({"task": "best_attribute", "features": "binary", "branches": 3}, "2 children"),
    ],
)
def test_a_bad_call_or_option_is_refused_with_its_fix(options, fix):
    with pytest.raises(Refusal, match=fix):
        recipe(KIND, options).draw(0)
