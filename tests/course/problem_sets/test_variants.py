import json
import os
import shutil
import subprocess

import pytest

from exercises.problem import Recipe
from tests.commands import ROOT
from tests.courses import CODE, ENTROPY, GAIN, RIGHT, SmallCourse, make_course, write

DRAWN = '[[item]]\nid = "q1"\nkind = "gain"\n'

pytestmark = pytest.mark.usefixtures("database")


def problems(course, student="001"):
    return course.json("show", "hw1", "--student", student, "--key")


def test_problems_depend_on_the_secret_and_the_student_but_not_the_hash_seed(tmp_path):
    course = make_course(tmp_path, DRAWN)
    twin = SmallCourse(shutil.copytree(course.folder, tmp_path / "twin"), tmp_path, [])
    command = twin.command("show", "hw1", "--student", "001", "--key", "--json")
    elsewhere = subprocess.check_output(command, env=os.environ | {"PYTHONHASHSEED": "7"})
    assert json.loads(elsewhere) == problems(course) != problems(course, "002")
    assert problems(make_course(tmp_path / "other", DRAWN)) != problems(course)


def test_generating_again_adds_newcomers_and_changes_no_problem(tmp_path, monkeypatch):
    course = make_course(tmp_path, DRAWN)
    course.run("generate", "hw1", "--out", tmp_path / "out")
    before, draw = problems(course), Recipe.draw
    monkeypatch.setattr(Recipe, "draw", lambda self, seed: draw(self, seed + 1))
    course.run("roster", "import", write(tmp_path / "late.csv", "id,name\n004,Student 004\n"))
    course.run("generate", "hw1", "--out", tmp_path / "out")
    assert problems(course) == before
    assert (tmp_path / "out" / "004" / "problems.html").is_file()


def test_generating_again_renews_our_files_and_keeps_edited_ones(tmp_path):
    course, out = make_course(tmp_path, GAIN + CODE), tmp_path / "out"
    course.run("generate", "hw1", "--out", out)
    edited = write(out / "001" / "answers.txt", RIGHT)
    course.write_set(GAIN + CODE + DRAWN.replace("q1", "q9"))
    assert "Kept 1 edited file" in course.run("generate", "hw1", "--out", out).stderr
    assert edited.read_text(encoding="utf-8") == RIGHT
    assert "[q9]" in (out / "002" / "answers.txt").read_text(encoding="utf-8")
    printed = course.json("grade", "hw1", out)  # untouched starters are nothing sent
    assert ([r["student"] for r in printed["results"]], printed["attention"]) == (["001"], [])
    assert course.standing("002") == (None, 0, False)


def test_an_edit_of_issued_data_is_explained_and_not_applied_but_points_are(tmp_path):
    course = make_course(tmp_path)
    course.submit(RIGHT)
    course.write_set(GAIN.replace("5", "10") + 'criterion = "entropy"')
    assert course.run("grades", "hw1").stderr == ""
    course.write_set(GAIN.replace("[6, 2]", "[7, 1]").replace("5", "10"))
    assert "item q1: `data` changed" in course.run("grades", "hw1").stderr
    assert course.submit(RIGHT, student="002")["points"] == course.standing()[0] == 10
    course.write_set(GAIN.replace("q1", "q2"))
    assert "no longer has the item q1" in course.run("grades", "hw1").stderr


def test_a_dataset_is_pinned_and_its_edit_is_noticed(tmp_path):
    course = make_course(tmp_path, '[[item]]\nid = "q1"\nkind = "root"\ndataset = "t.csv"')
    assert "no dataset" in course.run("grades", "hw1", status=1).stderr
    tennis = (ROOT / "tests/data/play-tennis.csv").read_text(encoding="utf-8")
    write(course.folder / "sets" / "t.csv", tennis)
    assert len(problems(course)[0]["data"]["table"]["rows"]) == 14
    write(course.folder / "sets" / "t.csv", "\n".join(tennis.splitlines()[:-1]))
    assert "`data` changed" in course.run("grades", "hw1").stderr


def test_answers_to_a_drawn_problem_that_was_never_issued_ask_for_generate(tmp_path):
    course = make_course(tmp_path, DRAWN + CODE)
    assert "treegrade generate hw1" in course.submit(RIGHT, status=1)
    result = course.submit(ENTROPY, name="solution.py")
    assert (result["points"], result["max_points"]) == (1, 2)


def test_an_unnamed_paper_is_bound_to_the_first_student_who_answers_it(tmp_path):
    course, out = make_course(tmp_path, '[[item]]\nid = "q1"\nkind = "gini"'), tmp_path / "out"
    for _ in range(2):
        course.run("generate", "hw1", "--out", out, "--variants", 2)
    one, two = (path.name.removeprefix("variant-") for path in out.glob("variant-*"))
    own = problems(course, "002")
    rows = f"id,variant,q1.gini\n001,{one.lower()},0.4\n002,{one},0.4\n003,BBB,0.4\n"
    printed = course.json("grade", "hw1", write(tmp_path / "table.csv", rows))
    taken, unknown = (entry["reason"] for entry in printed["attention"])
    assert "another student's" in taken
    assert "no variant BBB" in unknown
    assert (course.standing("002"), problems(course, "002")) == ((None, 0, True), own)
    counts = problems(course)[0]["data"]["counts"]
    gini = 1 - sum((count / sum(counts)) ** 2 for count in counts)
    assert course.submit(f"variant = {one}\n[q1]\ngini = {gini}")["points"] == 1
    assert "came earlier" in course.submit(f"variant = {two}\n[q1]\ngini = 0.1", status=1)


BAD_SETS = {
    "title = Lista": "not valid TOML",
    'title = "a"': "has no items",
    '[item]\nid = "q1"': "double brackets",
    '[[item]]\nkind = "gain"': "item 1: `id` is missing",
    DRAWN.replace("gain", "gains"): "Did you mean `gain`?",
    DRAWN.replace("q1", "q[1]"): "letters, digits",
    DRAWN + "point = 2": "Did you mean `points`?",
    DRAWN + "points = -1": "`points` is -1",
    DRAWN + "points = nan": "`points` is nan",
    DRAWN + 'criterion = "x"': "`criterion`",
    DRAWN + "data = { children = [[-1, 2], [1, 1]] }": "children",
    DRAWN + "due = 2027-03-10": "above the first [[item]]",
    DRAWN + 'dataset = "t.csv"': "takes no `dataset`",
    DRAWN + DRAWN.replace("q1", "Q1"): "two items have the id",
    CODE + CODE.replace("c1", "c2"): "both ask for a function",
    f'due = "soon"\n{DRAWN}': "`due`",
    f"attempts = 0\n{DRAWN}": "`attempts` is 0",
    f"late = [{{ hours = 1, credit = 0.5 }}]\n{DRAWN}": "Add `due`",
    f"due = 2027-03-10\nlate = [{{ hours = 1, credit = 80 }}]\n{DRAWN}": "credit",
    f"due = 2027-03-10\nopens = 2027-03-11\n{DRAWN}": "before it `opens`",
}


def test_a_bad_set_file_gets_a_message_with_the_file_and_the_fix(tmp_path):
    course = make_course(tmp_path)
    for toml, expected in BAD_SETS.items():
        course.write_set(toml)
        message = course.run("generate", "hw1", "--out", tmp_path / "out", status=1).stderr
        assert "hw1.toml" in message
        assert expected in message
    assert course.count("items") == 0
    assert "Did you mean `hw1`?" in course.run("grades", "hw2", status=1).stderr


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252", "utf-16"])
def test_a_set_file_is_read_as_notepad_saves_it(tmp_path, encoding):
    course = make_course(tmp_path)
    toml = f'title = "Questões"\n{GAIN}'.replace("\n", "\r\n")
    write(course.folder / "sets" / "hw1.toml", toml.encode(encoding))
    assert "Questões" in course.run("show", "sets/hw1.toml", "--student", "001").stdout
