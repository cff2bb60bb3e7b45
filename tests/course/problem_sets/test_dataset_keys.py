import json
import zipfile
from random import Random

import pytest

from tests.courses import make_course, write

WORDS = "Loans of one <b>bank</b>."
ITEM = f"""
[[item]]
id = "q1"
kind = "root"
dataset = "loans.csv"
description = "{WORDS}"
sample = 12
"""


def loans(count=1200):
    rng = Random(1)
    for _ in range(count):
        job, home, age = rng.choice("abc"), rng.choice("pq"), rng.randrange(20, 70, 10)
        yield [job, home, age, "yes" if (job == "a" or age > 40) ^ (rng.random() < 0.1) else "no"]


def course_with(tmp_path, toml, count=1200):
    course = make_course(tmp_path, toml)
    lines = ["job,home,age,paid", *(",".join(map(str, row)) for row in loans(count))]
    write(course.folder / "sets" / "loans.csv", "\n".join(lines))
    return course


def table(course, student, item=0):
    return course.json("show", "hw1", "--student", student)[item]["data"]["table"]


def test_each_student_gets_their_own_rows_and_keeps_them(tmp_path):
    second = ITEM.replace("q1", "q2").replace("root", "tree")
    course = course_with(tmp_path, ITEM + second)
    assert course.run("generate", "hw1", "--out", tmp_path / "out").stderr.count("screening") == 0
    tables = [table(course, student)["rows"] for student in course.students]
    assert len({json.dumps(sorted(rows)) for rows in tables}) == 3
    assert all(len(rows) == 12 and all(r in list(loans()) for r in rows) for rows in tables)
    assert course.submit(course.key_sheet())["points"] == 2
    assert course.submit(course.key_sheet(), student="002")["points"] < 2
    course.write_set(ITEM.replace("12", "14") + second)
    assert "`sample` changed" in course.run("grades", "hw1").stderr
    assert table(course, "001")["rows"] == tables[0]


def test_the_description_shows_as_text_wherever_the_table_does(tmp_path):
    course, out = course_with(tmp_path, ITEM), tmp_path / "out"
    assert WORDS in course.run("show", "hw1", "--student", "001").stdout
    course.run("generate", "hw1", "--out", out)
    course.run("generate", "hw1", "--format", "moodle", "--variants", 2, "--out", out / "m.xml")
    course.run("generate", "hw1", "--format", "qti", "--variants", 2, "--out", out / "q.zip")
    with zipfile.ZipFile(out / "q.zip") as qti:
        texts = ["".join(qti.read(name).decode() for name in qti.namelist())]
    texts += [(out / "m.xml").read_text("utf-8"), next(out.glob("001/*.html")).read_text("utf-8")]
    assert all("Loans of one" in text and "<b>bank" not in text for text in texts)


@pytest.mark.parametrize(
    ("toml", "count", "says"),
    [
        (ITEM, 12, "`sample` is 12, and the dataset has 12 rows"),
        (ITEM.replace("12", "2"), 20, "`sample` is 2"),
        (ITEM.replace('"root"', '"code"\ntask = "entropy"'), 20, "Remove `sample`"),
        (ITEM.replace('dataset = "loans.csv"', ""), 20, "`description` goes with a `dataset`"),
        (ITEM.replace("sample", "sampel"), 20, "Did you mean `sample`?"),
        (ITEM.replace("root", "many-values"), 12 + 1, "makes a fair `many-values` problem"),
    ],
)
def test_a_sample_that_cannot_be_drawn_is_refused_and_nothing_is_issued(
    tmp_path, toml, count, says
):
    course = course_with(tmp_path, toml, count)
    assert says in course.run("generate", "hw1", "--out", tmp_path / "out", status=1).stderr
    assert course.count("items") == 0


def test_a_dataset_with_few_samples_gets_a_warning(tmp_path):
    course = course_with(tmp_path, ITEM.replace("root", "tree").replace("12", "7"), 8)
    assert "few samples pass" in course.run("generate", "hw1", "--out", tmp_path / "out").stderr


def test_an_item_reads_its_dataset_as_solve_does_and_is_advised_until_issued(tmp_path):
    item = '[[item]]\nid = "q1"\nkind = "tree"\ndataset = "t.data"\n'
    course = make_course(tmp_path, item)
    write(course.folder / "sets/t.data", "".join(f"{k} {k % 3} {k % 3 == 1}\n" for k in range(9)))
    assert "use `no_header = true`" in course.run("grades", "hw1", status=1).stderr
    course.write_set(item + "no_header = true")
    advice = course.run("grades", "hw1").stderr
    assert '`ignore = ["col1"]`' in advice
    assert '`categorical = ["col2"]`' in advice
    course.write_set(item + 'no-header = true\nignore = "col1"\ncategorical = ["col2"]')
    assert table(course, "001")["rows"][:2] == [["0", "False"], ["1", "True"]]
    sheet = "[q1]\ntree =\ncol2 = 0 -> false\ncol2 = 1 -> true\ncol2 = 2 -> false\n"
    assert course.submit(sheet)["points"] == 1
    course.write_set(item)  # as in a course whose file an earlier version took
    assert course.standing() == (1, 1, False)
