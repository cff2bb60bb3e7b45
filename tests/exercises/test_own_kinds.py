import json
import re
from pathlib import Path

import pytest

from tests.commands import ROOT, run, run_json

GUIDE = (ROOT / "docs" / "own-exercises.md").read_text(encoding="utf-8")
EXAMPLE = re.search(r"```python\n(.*?)```", GUIDE, re.DOTALL)[1]


@pytest.fixture
def course(tmp_path, monkeypatch):
    run("init", tmp_path, "--lang", "pt-BR")
    monkeypatch.chdir(tmp_path)
    (tmp_path / "kinds").mkdir(exist_ok=True)
    return tmp_path


def save(course, source):
    (course / "kinds" / "error_rate.py").write_text(source, encoding="utf-8")


def test_the_documented_example_passes_the_checks_and_names_its_own_mistake(course):
    save(course, EXAMPLE)
    for command in re.findall(r"^treegrade (.*)", GUIDE, re.MULTILINE):
        run(*command.split())
    Path("sets/own.toml").write_text('[[item]]\nid = "q1"\nkind = "error-rate"\n')
    Path("class.csv").write_text("id,name\n001,Student 01\n")
    run("roster", "import", "class.csv")
    run("generate", "own", "--out", "out")
    counts = run_json("show", "own", "--student", "001")[0]["data"]["counts"]
    Path("answers.txt").write_text(f"[q1]\nerror = {max(counts)}/{sum(counts)}\n")
    (part,) = run_json("submit", "own", "answers.txt", "--student", "001")["items"][0]["parts"]
    assert part["mistakes"] == ["accuracy-for-error"]
    assert "a fração que a folha acerta" in part["message"]


@pytest.mark.parametrize(
    ("old", "new", "says"),
    [
        ("mistakes=(ACCURACY,),", "", "`accuracy-for-error` is not a known mistake"),
        ("draw_counts(rng, options.classes)", "[7, 2, 1]", "can be guessed"),
        ("draw_counts(rng,", "draw_counts(__import__('numpy').random,", "AttributeError"),
        ("draw_counts(rng,", "draw_counts(__import__('numpy').random.default_rng(),", "same seed"),
        ("(majority / size,)", "(1 - majority / size,)", "no fair `error-rate` problem"),
        ("{% block hint %}<p>Conte", "{% block dica %}<p>Conte", "needs a {% block hint %}"),
        ("class Options(Model):", "1 / 0\nclass Options(Model):", "error_rate.py, line 8"),
        ('name="error-rate"', 'name="gain"', "already a kind `gain`"),
    ],
)
def test_the_checks_catch_a_faulty_kind(course, old, new, says):
    assert old in EXAMPLE
    save(course, EXAMPLE.replace(old, new))
    assert says in run("kinds", "error-rate", "--check", "--seeds", 30, status=1).output


@pytest.mark.parametrize(
    ("old", "new", "says"),
    [
        ("1 - majority / size", "1 - majority / 0", "error_rate.py, line 23: ZeroDivisionError"),
        ("options.classes", "options.clases", "error_rate.py, line 17: AttributeError"),
        ("return Data(", "return dict(", "`draw` must return a `Data`"),
        ("size, wrong)]", "size, wrong)][0]", "`solve` must return a list of parts"),
        ("size, wrong)]", "size, wrong)] * 2", "two parts have the same id"),
        ("classes: int = 3", "classes: int", "the option `classes` needs a default"),
        ("parts.error", "parts.eror", "template of `error-rate` fails in its solution"),
        ("{% endblock %}", "{% endblok %}", "unknown tag 'endblok'"),
    ],
)
def test_a_slip_in_a_kind_gets_a_message_from_any_command(course, old, new, says):
    assert old in EXAMPLE
    save(course, EXAMPLE.replace(old, new))
    assert says in run("sample", "error-rate", "--key", status=1).stderr


def test_sample_prints_a_problem_a_line_with_keys_only_on_request():
    def sample(*args):
        printed = run("sample", *args, "--seed", 1, "--json").stdout
        return [json.loads(line) for line in printed.splitlines()]

    problems = sample("gain", "--count", 3, "--option", "criterion=gini", "--option", "branches=2")
    assert [len(problem["data"]["children"]) for problem in problems] == [2, 2, 2]
    assert problems[0]["parts"][0] == {"id": "parent", "type": "number"}
    assert "key" not in sample("review")[0]["data"]
    (problem,) = sample("entropy", "--option", "data={counts=[9,5]}", "--key", "--lang", "pt-BR")
    assert problem["parts"][0]["key"] == "0,940"


def test_an_unknown_kind_gets_a_suggestion():
    assert "Did you mean `gain`?" in run("sample", "gian", status=1).stderr
