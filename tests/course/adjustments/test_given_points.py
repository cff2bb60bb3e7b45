"""`points`: a table of marks that a person gave."""

import pytest

from grader.lms.spreadsheets import workbook_bytes
from tests.courses import GAIN, RIGHT, make_course, write

TWO_ITEMS = GAIN + GAIN.replace("q1", "q2").replace("points = 5", "points = 2.5")


@pytest.fixture
def course(tmp_path):
    return make_course(tmp_path, TWO_ITEMS)


def give(course, content, *args, name="marks.csv", status=0):
    return course.run("points", "hw1", write(course.scratch / name, content), *args, status=status)


def points(course, set="hw1"):
    return [row["points"] for row in course.grades(set).values()]


def test_a_table_is_an_import_that_can_be_voided_and_restored(course, database):
    course.grade({"001/answers.txt": RIGHT})
    said = give(course, "id,q1,q2\n001,,2\n002,0,\n003,,\n").stdout
    assert "Stored 2 marks as import 2" in said
    assert points(course) == [7, 0, None]
    give(course, "id,q1,q2\n001,1,0.5\n")
    assert points(course) == [1.5, 0, None]
    course.run("rename", "hw1", "exam")
    assert "001: 1.5 → 7" in course.run("void", "exam", "--import", 3, "--reason", "r").stdout
    course.run("void", "exam", "--import", 2, "--reason", "r")
    assert points(course, "exam") == [5, None, None]
    listed = [(row["holds"], row["count"], row["void"]) for row in course.json("imports", "exam")]
    assert listed == [("work", 1, 0), ("points", 2, 2), ("points", 2, 2)]
    course.run("void", "exam", "--import", 2, "--reason", "r", status=1)
    course.run("void", "exam", "--import", 2, "--reason", "r", "--undo")
    assert points(course, "exam") == [7, 0, None]
    history = course.run("attempts", "exam", "--student", "002").stdout
    assert "the points of import 2 restored" in history
    assert "import 3" not in history
    retime = ("retime", "exam", "--import", 2, "--at", "2020-01-01", "--reason", "r")
    assert "is a table of points" in course.run(*retime, status=1).stderr


def test_an_old_table_adds_nothing_and_undoes_no_appeal(course):
    give(course, "id,q1\n001,3\n002,1\n")
    course.run("override", "hw1", "q1", "--student", "001", "--points", 4, "--reason", "Appeal")
    again = give(course, "id,q1\n001,3\n002,1\n")
    assert "nothing was stored" in again.stdout
    assert "so kept: 001 q1" in again.stderr
    give(course, "id,q1\n001,3\n002,1\n003,2\n")
    course.run("void", "hw1", "--import", 1, "--reason", "The second table has it all")
    assert points(course) == [4, 1, 2]
    assert "replace an override: 001 q1" in give(course, "id,q1\n001,2\n").stderr
    assert points(course) == [2, 1, 2]


def test_a_dry_run_says_what_would_change(course):
    table = write(course.scratch / "marks.csv", "id,q1\n002,3\n")
    assert course.json("points", "hw1", table, "--dry-run") == {
        "import": None,
        "count": 1,
        "changes": [{"student": "002", "before": None, "after": 3}],
    }
    assert course.count("overrides") == course.count("imports") == 0


def test_tables_are_read_as_people_save_them(course):
    rows = [
        ["Prova 1"],
        [],
        ["Matrícula", "Nome", "Q1 (5,0)", "Q2 [2,5 pts]", "Total"],
        [1, "Student 001", 4.5, "-", 4.5],
        ["002", "", "0,25", " 2E+00 ", ""],
        ["Média", "", 2, 2, ""],
    ]
    text = "\r\n".join(";".join(str(cell).replace(".", ",") for cell in row) for row in rows)
    files = {"marks.csv": text.encode("cp1252"), "marks.xlsx": workbook_bytes(rows)}
    for number, (name, content) in enumerate(files.items(), start=1):
        said = give(course, content, name=name).stderr
        assert "were not read: 'Total'" in said
        assert "row 6: left out 'Média'" in said
        assert points(course) == [4.5, 2.25, None]
        course.run("void", "hw1", "--import", number, "--reason", "r")


def test_every_bad_cell_is_named_and_nothing_is_stored(course):
    table = "id,q1,q2\n001,1,3\n002,faltou,3/5\n003,1,\n003,2,\n999,1,\n001,1,0,5\n"
    said = give(course, table, status=1).stderr
    for fault in (
        "marks.csv, row 2, column 'q2': '3' is not a number of points from 0 to 2.5",
        "row 3, column 'q1': 'faltou'",
        "row 3, column 'q2': '3/5'",
        "row 5, column 'q1': row 4 gives this student 1",
        "row 6: '999' matches no student",
        "row 7 has more cells than the header",
    ):
        assert fault in said
    assert course.count("overrides") == course.count("imports") == 0


def test_the_blank_table_is_read_back_and_never_replaces_a_file(course):
    table = course.scratch / "marks.csv"
    course.run("points", "hw1", table, "--blank")
    assert "every item's cell is empty" in course.run("points", "hw1", table, status=1).stderr
    give(course, table.read_bytes().replace(b"Student 003,,", b"Student 003,1,2"))
    assert "there already" in course.run("points", "hw1", table, "--blank", status=1).stderr
    assert points(course) == [None, None, 3]
