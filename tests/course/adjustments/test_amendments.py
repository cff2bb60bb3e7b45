"""Dry runs, the list of imports, `void` and `retime`."""

import pytest

from tests.course.adjustments.courses import WRITTEN, every_row, written
from tests.courses import CODE, ENTROPY, GAIN, RIGHT, UNWEIGHTED, make_course

WHY = ("--reason", "My slip")
DUE = "due = 2127-03-10\nlate = [{ hours = 24, credit = 0.8 }]\n"
WRONG = "[q1]\nparent = 0,123\n"


def sheets(text, students=("001", "002")):
    return {f"{id}/answers.txt": text for id in students}


def reasons(printed):
    return " ".join(entry["reason"] for entry in printed["attention"])


def test_a_dry_run_reports_the_same_and_stores_nothing(tmp_path, database):
    course = make_course(tmp_path, "attempts = 1\n" + GAIN + CODE)
    files = {**sheets(UNWEIGHTED), "001/solution.py": ENTROPY, "nobody/answers.txt": RIGHT}
    before = every_row(course)
    dry = course.grade(files, "--dry-run")
    assert (
        "nothing was stored" in course.run("grade", "hw1", course.batch(files), "--dry-run").stdout
    )
    assert every_row(course) == before
    assert dry["import"] is None
    assert course.grade(files) == dry | {"import": 1}


def test_the_wrong_folder_is_voided_and_the_right_one_then_counts(tmp_path, database):
    course = make_course(tmp_path, "attempts = 1\n" + GAIN)
    course.grade(sheets(WRONG), name="wrong")
    assert "past the attempt limit" in reasons(course.grade(sheets(RIGHT, ["001"]), name="right"))
    said = course.run("void", "hw1", "--import", 1, *WHY).stdout
    assert said == "Voided 2 attempts, which changed 2 grades.\n  001: 0 → 5\n  002: 0 → none\n"
    assert course.submit(UNWEIGHTED, student="002")["points"] == 4
    assert [course.standing(id) for id in ("001", "002")] == [(5, 1, False), (4, 1, False)]

    first, second = course.json("imports", "hw1")
    assert (first["number"], first["count"], first["void"], second["count"]) == (1, 2, 2, 1)
    assert first["source"].endswith("wrong")
    assert first["author"] in course.run("imports", "hw1").stdout
    record = course.json("attempts", "hw1", "--student", "001")
    assert [(a["void"], a["answers"][0]["standing"]) for a in record["attempts"]] == [
        (True, "void"),
        (False, "counts"),
    ]
    assert [(d["type"], d["reason"]) for d in record["decisions"]] == [("void", "My slip")]

    course.run("void", "hw1", "--import", 1, "--undo", *WHY)
    assert [course.standing(id)[0] for id in ("001", "002")] == [0, 0]


def test_void_work_is_in_no_queue_report_or_feedback(tmp_path):
    course = make_course(tmp_path, GAIN + WRITTEN)
    course.grade({**sheets(UNWEIGHTED + written("All alike")), "003/notes.pdf": b"%PDF-1.4"})
    course.run("void", "hw1", "--import", 1, *WHY)
    assert [course.standing(id) for id in course.students] == 3 * [(None, 0, False)]
    assert "All alike" not in course.run("review", "hw1", "--json").stdout
    assert "unweighted" not in course.run("report", "hw1", "--json").stdout
    assert "0 pages" in course.run("feedback", "hw1", "--out", tmp_path / "out").stdout


def test_an_answer_sent_again_in_a_later_attempt_outlives_the_void_one(tmp_path):
    course = make_course(tmp_path, DUE + GAIN + WRITTEN)
    course.submit(RIGHT + written("One"))
    course.submit(RIGHT + written("Two"), "--at", "2127-03-11T10:00")
    course.run("void", "hw1", "--student", "001", "--attempt", 1, *WHY)
    assert course.standing() == (4, 1, True)
    shown = course.run("attempts", "hw1", "--student", "001").stdout
    assert "void, but repeated in attempt 2: counts" in shown


def test_a_void_import_can_be_graded_again_but_a_void_attempt_stays_out(tmp_path):
    course = make_course(tmp_path)
    course.grade(sheets(RIGHT))
    course.run("void", "hw1", "--student", "002", "--attempt", 1, *WHY)
    assert "attempt 1, which is void" in reasons(course.grade(sheets(RIGHT), name="copy"))
    assert "Later imports (2)" in course.run("void", "hw1", "--import", 1, *WHY).stderr
    course.grade(sheets(RIGHT))
    assert [course.standing(id)[0] for id in ("001", "002")] == [5, None]


def test_a_mistyped_time_is_pointed_out_and_corrected(tmp_path):
    course = make_course(tmp_path, DUE + GAIN)
    course.grade(sheets(RIGHT), "--at", "2127-04-10")
    (notice,) = course.grade(sheets(RIGHT), "--at", "2127-03-10")["attention"]
    assert "retime hw1 --import 1" in notice["reason"]
    course.run("retime", "hw1", "--student", "002", "--attempt", 1, "--at", "2127-03-11", *WHY)
    course.run("retime", "hw1", "--import", 1, "--at", "2127-03-10", *WHY)
    assert [course.standing(id)[0] for id in ("001", "002")] == [5, 4]
    assert course.json("imports", "hw1")[0]["at"].startswith("2127-03-1")
    again = ("submit", "hw1", course.scratch / "batch/002/answers.txt", "--student", "002")
    assert "use `retime`" in course.run(*again, "--at", "2127-03-09").stderr


def test_work_with_a_time_of_its_own_keeps_it_when_its_import_is_retimed(tmp_path):
    course = make_course(tmp_path, DUE + GAIN)
    table = "id,timestamp,q1.parent\n001,2127-03-11 10:00,0.94\n002,,0.94\n"
    path = course.batch({"class.csv": table}) / "class.csv"
    course.run("grade", "hw1", path, "--at", "2127-04-10")
    said = course.run("retime", "hw1", "--import", 1, "--at", "2127-03-10", *WHY)
    assert "keep it: 1" in said.stderr
    assert [course.standing(id)[0] for id in ("001", "002")] == [0.8, 1]


@pytest.mark.parametrize(
    ("args", "status", "message"),
    [
        (["--import", 9, *WHY], 1, "has no import 9"),
        (["--import", 2, *WHY], 1, "Nothing was stored by import 2"),
        (["--import", 1, "--undo", *WHY], 1, "nothing to undo"),
        (["--import", 1, "--reason", " "], 1, "Give a reason"),
        (["--student", "003", "--attempt", 1, *WHY], 1, "no attempt 1 of 003"),
        (["--student", "001", *WHY], 2, "Give either"),
        (["--import", 1, "--student", "001", "--attempt", 1, *WHY], 2, "Give either"),
        (["--import", 1, "--import", 2, *WHY], 2, "--import takes one value"),
    ],
)
def test_a_void_that_cannot_be_done_changes_nothing(tmp_path, args, status, message):
    course = make_course(tmp_path)
    course.grade(sheets(RIGHT))
    course.grade(sheets(RIGHT), name="copy")
    assert message in course.run("void", "hw1", *args, status=status).stderr
    assert course.count("amendments") == 0


def test_erasing_a_student_erases_the_decisions_about_their_attempts(tmp_path):
    course = make_course(tmp_path)
    course.grade(sheets(RIGHT))
    course.run("void", "hw1", "--import", 1, *WHY)
    course.run("roster", "remove", "001", "--erase")
    assert course.count("amendments") == course.json("imports", "hw1")[0]["void"] == 1
