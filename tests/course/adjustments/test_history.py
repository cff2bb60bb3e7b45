from dataclasses import replace

from grader import __version__
from grader.course.adjustments.history import load_history, write_files
from grader.course.course import Course, user_name
from grader.course.people.roster import find_student
from grader.course.problem_sets.loading import load_set
from tests.course.adjustments.courses import (
    TRUE_SHARE,
    WRITTEN,
    course_with_a_wrong_key,
    mend_kind,
    written,
)
from tests.courses import CODE, ENTROPY, GAIN, RIGHT, UNWEIGHTED, make_course


def test_the_record_has_the_problem_the_raw_answer_and_every_mark_with_its_giver(tmp_path):
    course = course_with_a_wrong_key(tmp_path, WRITTEN)
    course.submit(written("Only one\x1b[2J class."))
    course.run("review", "hw1", input="c\nSay why.\n2\n")
    mend_kind(course)
    course.run("regrade", "hw1", "--apply")

    record = course.json("attempts", "hw1", "--student", "001")
    first, second = record["attempts"]
    assert (record["points"], record["problems"][0]["data"]) == (3, {"counts": [1, 3]})
    assert first["files"] == [{"name": "answers.txt", "text": TRUE_SHARE}]
    marks = [*first["answers"][0]["marks"], *second["answers"][0]["marks"]]
    assert [(m["credit"], m["version"], m["author"], m["stands"]) for m in marks] == [
        (0, __version__, None, False),
        (1, __version__, None, True),
        (0, __version__, None, False),
        (0.5, None, user_name(), True),
    ]
    text = course.run("attempts", "hw1", "--student", "001").stdout
    for line in ("Share of [1, 3]", "| share = 0.25", "share 0.750 → 0.250", "Comment: Say why."):
        assert line in text
    assert "\x1b" not in text


def test_it_tells_lateness_the_limit_extensions_and_withdrawn_overrides(tmp_path):
    policy = "due = 2027-03-10T12:00:00\nattempts = 1\nlate = [{ hours = 24, credit = 0.8 }]\n"
    course = make_course(tmp_path, policy + GAIN)
    course.submit(UNWEIGHTED, "--at", "2027-03-11T10:00")
    course.grade({"001/answers.txt": RIGHT})
    course.run(
        "extend", "hw1", "--student", "001", "--until", "2027-03-10T13:00", "--reason", "Ill"
    )
    for args in (["--points", 1], ["--withdraw"]):
        course.run("override", "hw1", "q1", "--student", "001", "--reason", "Why", *args)

    record = course.json("attempts", "hw1", "--student", "001")
    assert [(a["late_credit"], a["answers"][0]["standing"]) for a in record["attempts"]] == [
        (0.8, "counts"),
        (1, "past the limit"),
    ]
    assert [(each["what"], each["reason"]) for each in record["decisions"]] == [
        ("due time moved to 2027-03-10 13:00", "Ill"),
        ("points set to 1", "Why"),
        ("override withdrawn", "Why"),
    ]
    text = course.run("attempts", "hw1", "--student", "001").stdout
    assert "(late, keeps 80%)" in text
    assert "weighted: wrong (unweighted-mean)" in text


def test_looking_at_an_empty_record_issues_nothing(tmp_path):
    course = make_course(tmp_path)
    assert "0 attempts" in course.run("attempts", "hw1", "--student", "003").stdout
    assert course.json("attempts", "hw1", "--student", "003")["points"] is None
    assert course.count("papers") == 0


def test_the_files_come_back_byte_for_byte(tmp_path):
    course = make_course(tmp_path, CODE)
    code = f"# após\r\n{ENTROPY}".encode("cp1252")
    course.submit(code, name="solução.py")
    text = course.run("attempts", "hw1", "--student", "001", "--out", tmp_path / "out").stdout
    assert (tmp_path / "out" / "attempt-1" / "solução.py").read_bytes() == code
    assert "| # após" in text


def test_no_file_name_escapes_its_folder_or_hides_another(tmp_path):
    with Course(make_course(tmp_path).folder) as course:
        appeal = load_history(course, load_set(course, "hw1"), find_student(course, "001"))
    names = ["../../x.py", "/x.py", "a/x.py", "a_x.py", "A_X.py", "..", "", "x" * 500]
    paths = write_files(
        replace(appeal, files={1: {n: n.encode() for n in names}}), tmp_path / "out"
    )
    assert {path.resolve().parent for path in paths} == {tmp_path / "out" / "attempt-1"}
    assert [path.read_bytes().decode() for path in paths] == names
