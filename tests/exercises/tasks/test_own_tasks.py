"""An instructor's own task, in the course's `tasks` folder."""

import re

import nbformat
import pytest

from tests.commands import ROOT
from tests.courses import make_course, write
from tests.exercises.tasks.test_labs import code_of, hand_out, run_without_treegrade

MANUAL = (ROOT / "docs/own-exercises.md").read_text(encoding="utf-8")
ACCURACY = re.search(r"```python\n(def accuracy.*?)```", MANUAL, re.S)[1]
RIGHT = "def accuracy(a, b): return sum(x == y for x, y in zip(a, b)) / len(a)"
ERROR_RATE = RIGHT.replace("==", "!=")


def course_with(tmp_path, source, name="accuracy", more=""):
    course = make_course(tmp_path, f'item = [{{ id = "q", kind = "code", task = "{name}"{more} }}]')
    write(course.folder / f"tasks/{name}.py", source)
    return course


def part(course, code, student="001"):
    return course.submit(code, name="a.py", student=student)["items"][0]["parts"][0]


def test_the_manuals_task_is_handed_out_marked_and_diagnosed(tmp_path):
    course = course_with(tmp_path, ACCURACY)
    folder = hand_out(course)
    handed = "".join(path.read_text(encoding="utf-8") for path in folder.iterdir())
    assert "def accuracy(truth, guess):" in handed
    assert "The share of equal labels." in handed
    assert ".mean()" not in handed
    assert part(course, RIGHT)["verdict"] == "correct"
    wrong = part(course, ERROR_RATE, "002")
    assert wrong["mistakes"] == ["error-rate"]
    assert re.search(r"accuracy\(np.array\(.*That is the error rate\.$", wrong["message"], re.S)
    assert [mistake["name"] for mistake in course.json("report", "hw1")["mistakes"]] == [
        "error-rate"
    ]
    key = course.json("show", "hw1", "--student", "001", "--key")[0]["parts"][0]["key"]
    assert "cases" not in key
    assert part(course, key, "003")["verdict"] == "correct"


def test_expected_values_are_frozen_until_a_regrade_takes_up_the_mended_model(tmp_path):
    faulty = ACCURACY.split("def mistake")[0].replace("==", "!=")
    course = course_with(tmp_path, faulty)
    assert part(course, RIGHT)["verdict"] == "wrong"
    write(course.folder / "tasks/accuracy.py", ACCURACY.replace("range(3, 43)", "range(50, 60)"))
    assert "treegrade regrade hw1" in course.run("grades", "hw1").stderr
    assert part(course, ERROR_RATE, "002")["verdict"] == "correct"

    course.run("regrade", "hw1", "--apply")
    assert [course.standing(id)[0] for id in ("001", "002")] == [1, 0]
    assert part(course, RIGHT, "003")["verdict"] == "correct"  # who is issued it only now
    assert "regrade" not in course.run("grades", "hw1").stderr
    assert course.json("regrade", "hw1")["changes"] == []


def test_a_slip_in_an_issued_tasks_file_stops_nothing(tmp_path):
    course = course_with(tmp_path, ACCURACY)
    hand_out(course)
    write(course.folder / "tasks/accuracy.py", ACCURACY.replace("float(", "flot("))
    assert part(course, RIGHT)["verdict"] == "correct"
    assert "NameError" in course.run("grades", "hw1").stderr


def test_a_regrade_leaves_a_task_whose_signature_has_changed(tmp_path):
    course = course_with(tmp_path, ACCURACY)
    part(course, RIGHT)
    write(course.folder / "tasks/accuracy.py", ACCURACY.replace("guess", "other"))
    assert "other parts" in str(course.json("regrade", "hw1", "--apply")["attention"])
    assert course.standing()[0] == 1


TABLES = '''
import pandas as pd

def f(df, weights, options):
    """Anything."""
    assert isinstance(options[1], tuple) and weights.index[0] == "w0"
    assert df.x.dtype == int and df.k.dtype == "category"
    return {result}

def cases(rng):
    for n in range(4, 16):
        kinds = pd.Categorical(rng.choice(["u", "v"], n))
        df = pd.DataFrame({{"k": kinds, "x": rng.permutation(n)}})
        weights = pd.Series(rng.random(n), index=[f"w{{i}}" for i in range(n)])
        yield df, weights, {{1: (2, "é"), "$": None}}
'''


@pytest.mark.parametrize(
    ("result", "same", "other"),
    [
        ("df[df.x > 1]", "df[df.x > 1].reset_index(drop=True)", "df[df.x > 1][['x', 'k']]"),
        (
            "(df.x % 3).value_counts()",
            "df.groupby(df.x % 3).size()",
            "(df.x % 3).value_counts(normalize=True)",
        ),
        (
            "(df.x // 9 + 5).value_counts()",
            "dict((df.x // 9 + 5).value_counts())",
            "(df.x // 9).value_counts()",
        ),
        ("df.sort_values('x')", "df.iloc[df.x.argsort()]", "df"),
        (
            "df.groupby('k').x.sum()",
            "dict(df.groupby('k').x.sum())",
            "list(df.groupby('k').x.sum())",
        ),
        ("weights.to_numpy() * 2", "[round(2 * w, 3) for w in weights]", "weights * 2.1"),
        ("{len(df): (df.k[0], None)}", "{len(df): [df.k[0], None]}", "{str(len(df)): [df.k[0]]}"),
    ],
)
def test_tables_and_containers_pass_both_ways(tmp_path, result, same, other):
    course = course_with(tmp_path, TABLES.format(result=result), "f")
    *_, check = code_of(nbformat.read(hand_out(course, "--format", "notebook") / "hw1.ipynb", 4))
    right, wrong = (TABLES.format(result=each) for each in (same, other))
    assert [part(course, code)["verdict"] for code in (right, wrong)] == ["correct", "wrong"]
    printed = run_without_treegrade("\n".join([right, check, wrong, check]), tmp_path)
    assert re.findall("[✓✗]", printed) == ["✓", "✗"]


@pytest.mark.parametrize(
    ("old", "new", "fix"),
    [
        ("def accuracy", "def acuracia", "Define the function `accuracy`"),
        ("def cases", "def casos", "Define `cases"),
        ('"""The share of equal labels."""', "", "a docstring"),
        ("float((truth", "float((trth", r"line 3: NameError.*on the arguments \[np.array"),
        ("float((truth == guess).mean())", "object()", "returns a object"),
        ("float((truth == guess).mean())", "(truth == guess).mean() / 1e6", "smaller TOLERANCE"),
        ("float((truth == guess).mean())", "truth", "returns `truth` unchanged"),
        ("truth != guess", "truth == guess", "tells the mistake `error-rate`"),
        ("for n in range(3, 43):", "while n := 3:", "500 cases"),
        (", rng.integers(0, 3, n)", ",", "does not fit the model"),
        ("def cases", "import torch_or_so\ndef cases", "No module named"),
    ],
)
def test_a_faulty_task_is_refused_with_its_fix_and_nothing_is_issued(tmp_path, old, new, fix):
    course = course_with(tmp_path, ACCURACY.replace(old, new))
    message = course.run("generate", "hw1", "--out", tmp_path / "out", status=1).stderr
    assert re.search(f"item q: .*accuracy.py.*{fix}", message, re.S)
    assert course.count("items") == 0


def test_it_may_be_reached_through_a_call(tmp_path):
    course = course_with(tmp_path, ACCURACY, more=', call = "Scores(truth).accuracy(guess)"')
    code = (
        "class Scores:\n def __init__(s, t): s.t = t\n def accuracy(s, g): return (s.t == g).mean()"
    )
    assert part(course, code)["verdict"] == "correct"


def test_a_backup_holds_the_task_and_the_starter(tmp_path):
    course = course_with(tmp_path, ACCURACY)
    course.write_set(
        'starter = "labs/a.py"\nitem = [{ id = "q", kind = "code", task = "accuracy" }]'
    )
    write(course.folder / "sets/labs/a.py", "def accuracy(a, b): ...")
    course.run("backup", tmp_path / "backup.zip")
    course.run("restore", tmp_path / "backup.zip", tmp_path / "back")
    course.folder = tmp_path / "back"
    assert part(course, RIGHT)["verdict"] == "correct"
