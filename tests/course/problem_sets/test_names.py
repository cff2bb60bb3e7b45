"""Renaming a set."""

import pytest

from tests.courses import GAIN, RIGHT, make_course

DRAWN = 'due = 2127-03-10\n[[item]]\nid = "q1"\nkind = "gain"\npoints = 5\n'


def problems(course, set, student="002"):
    return course.json("show", set, "--student", student, "--key")


def test_a_renamed_set_keeps_its_records_and_takes_its_old_sheets(tmp_path, database):
    course = make_course(tmp_path, DRAWN)
    course.grade({"001/answers.txt": course.key_sheet()})
    course.run("extend", "hw1", "--student", "001", "--until", "2127-04-01")
    old_sheet, issued = "set = hw1\n" + course.key_sheet("002"), problems(course, "hw1")
    record = course.json("attempts", "hw1", "--student", "001")
    course.run("rename", "HW1", "sets/lista1.toml")
    assert not (course.folder / "sets/hw1.toml").exists()
    assert course.json("attempts", "lista1", "--student", "001") == record | {"set": "lista1"}
    assert len(course.json("imports", "lista1")) == 1
    assert course.submit(old_sheet, student="002", set="lista1")["points"] == 5
    assert (
        course.submit(course.key_sheet("003", "lista1"), student="003", set="lista1")["points"] == 5
    )

    course.write_set(DRAWN + DRAWN.split("\n", 1)[1].replace("q1", "q2"))
    assert course.standing() == (None, 0, False)
    assert problems(course, "lista1") == issued != problems(course, "hw1")[:1]


def test_a_file_renamed_by_hand_is_noticed_and_its_records_follow(tmp_path):
    course = make_course(tmp_path, DRAWN)
    course.submit(course.key_sheet())
    issued = problems(course, "hw1")
    (course.folder / "sets/hw1.toml").rename(course.folder / "sets/lista1.toml")
    assert "treegrade rename hw1 NEW" in course.run("grades", "lista1").stderr
    assert [c["name"] for c in course.json("doctor")["course"] if not c["ok"]] == ["sets/hw1.toml"]
    problems(course, "lista1")  # issues other problems under the new name
    assert "Neither" in course.run("rename", "hw1", "lista2", status=1).stderr
    course.run("rename", "hw1", "lista1")
    assert (course.standing(set="lista1"), problems(course, "lista1")) == ((5, 1, False), issued)
    assert "treegrade rename" not in course.run("doctor").stdout


@pytest.mark.parametrize(
    ("new", "message"),
    [("hw2", "already a set"), ("HW2", "already a set"), ("../x", "letters"), ("gone", "merged")],
)
def test_a_rename_never_overwrites_or_merges(tmp_path, new, message):
    course = make_course(tmp_path)
    course.write_set(GAIN, "hw2")
    gone = course.write_set(GAIN, "gone")
    course.submit(RIGHT, set="gone")
    course.submit(RIGHT)
    gone.unlink()
    assert message in course.run("rename", "hw1", new, status=1).stderr
    assert course.standing() == (5, 1, False)
