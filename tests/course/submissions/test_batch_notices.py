"""Batches that come in the wrong place or order."""

import pytest

from tests.courses import CODE, ENTROPY, GAIN, RIGHT, UNWEIGHTED, make_course

LAST = 'keep = "last"\n' + GAIN
DRAWN = '[[item]]\nid = "q1"\nkind = "gain"\n'


def grade(course, text, *args):
    printed = course.grade({"001/answers.txt": text}, *args)
    return " ".join(entry["reason"] for entry in printed["attention"])


@pytest.mark.parametrize("header", ["", "set = hw2\n"])
def test_sheets_of_another_set_are_pointed_out(tmp_path, header):
    course = make_course(tmp_path, GAIN)
    course.write_set(DRAWN, "hw2")
    files = {f"{id}/answers.txt": header + course.key_sheet(id, "hw2") for id in course.students}
    first, *_ = course.grade(files)["attention"]
    assert "looks like work for hw2" in first["reason"]
    assert "void hw1 --import 1" in first["reason"]
    assert course.standing(set="hw2") == (None, 0, False)
    assert not course.grade(files, set="hw2")["attention"]


def test_code_of_another_set_is_pointed_out_and_poor_work_is_not(tmp_path):
    course = make_course(tmp_path, CODE.replace("entropy", "gini"))
    course.write_set(CODE, "hw2")
    assert "for hw2" in course.grade({"001/a.py": ENTROPY})["attention"][0]["reason"]
    assert not course.grade({"002/a.py": "def gini(c): return 9"}, name="poor")["attention"]


def test_going_back_to_an_older_file_with_a_later_time_counts_once(tmp_path):
    course = make_course(tmp_path, LAST)
    history = [(RIGHT, "2001-03-01"), (UNWEIGHTED, "2001-03-02"), (RIGHT, "2001-03-03")]
    for text, day in history + history:
        grade(course, text, "--at", day)
    assert course.standing() == (5, 3, False)


def test_going_back_with_no_time_is_listed(tmp_path):
    course = make_course(tmp_path, LAST)
    assert not grade(course, RIGHT) + grade(course, UNWEIGHTED)
    assert "repeats an older answer to q1" in grade(course, RIGHT)
    assert course.standing() == (4, 2, False)
    assert not grade(course, RIGHT, "--at", "2127-03-03")
    assert course.standing() == (5, 3, False)


@pytest.mark.parametrize("time", ["", "2001-03-01 10:00"])
def test_a_tables_cell_can_be_corrected_back(tmp_path, time):
    course = make_course(tmp_path, LAST)
    for cell, expected in [("0.94", (1, 1)), ("0.49", (0, 2)), ("0.94", (1, 3)), ("0.94", (1, 3))]:
        table = f"id,timestamp,q1.parent\n001,{time},{cell}\n"
        course.run("grade", "hw1", course.batch({"class.csv": table}) / "class.csv")
        assert course.standing() == (*expected, False)


@pytest.mark.parametrize("days", ["123", "111"])
def test_the_last_row_of_a_table_counts_though_it_repeats_the_first(tmp_path, days):
    course, times = make_course(tmp_path, LAST), [f"2001-03-0{day}" for day in days]
    rows = "".join(f"001,{t},{cell}\n" for t, cell in zip(times, (0.94, 0.49, 0.94), strict=True))
    for _ in range(2):
        path = course.batch({"class.csv": f"id,timestamp,q1.parent\n{rows}"}) / "class.csv"
        course.run("grade", "hw1", path)
        assert course.standing() == (1, 3, False)


def test_undated_work_that_displaces_better_dated_work_is_provisional_until_it_is_dated(tmp_path):
    course = make_course(tmp_path, LAST)
    course.submit(RIGHT, "--at", "2001-03-02")
    assert "may or may not be the last answer to q1" in grade(course, UNWEIGHTED)
    assert course.standing() == (4, 2, True)
    course.run("retime", "hw1", "--import", 1, "--at", "2001-03-01", "--reason", "An old folder")
    assert course.standing() == (5, 2, False)


def test_undated_work_that_escapes_a_late_penalty_is_listed(tmp_path):
    course = make_course(tmp_path, "due = 2001-03-01\n" + GAIN)
    course.submit(UNWEIGHTED)
    assert "has no time, and counts for q1" in grade(course, RIGHT)
