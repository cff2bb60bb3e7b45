import re
import shlex
from pathlib import Path

from tests.commands import ROOT, run, run_json
from tests.courses import SmallCourse, write
from tests.web.sites import serving

GUIDE = (ROOT / "docs" / "instructor-guide.md").read_text(encoding="utf-8")
BLOCK = re.compile(r"(.*?)```(\w+)\n(.*?)```", re.DOTALL)
FILE_NAME = re.compile(r"`([\w/-]+\.(?:csv|toml|txt|py))`")


def take_the_quiz(tmp_path):
    """Each student starts on the running site and sends their key, and is shown no marks."""
    course = SmallCourse(Path.cwd(), tmp_path / "scratch", ["00101", "00102", "00103", "00104"])
    with serving(course, "--jobs", 1) as site:
        for id in course.students:
            student = site.student(id)
            assert student.api("/api/sets/quiz/start", {}).status == 200
            sheet = {"answers.txt": course.key_sheet(id, "quiz")}
            assert student.api("/api/sets/quiz/attempts", sheet).json["result"]["points"] is None
            assert student.get("/sets/exam").status == 404


def test_the_guides_commands_take_a_course_through_a_term(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    printed = {}
    for prose, language, block in BLOCK.findall(GUIDE):
        if language != "sh":  # a file, which the prose has just named
            path = Path(FILE_NAME.findall(prose)[-1])
            write(path, (path.read_text() if f"at the end of `{path}`" in prose else "") + block)
            continue
        for program, *args in map(shlex.split, block.splitlines()):
            if program == "cd":
                monkeypatch.chdir(*args)
            elif args != ["serve"]:  # which runs until it is stopped, so only the quiz starts it
                assert program == "treegrade"
                printed[args[0]] = run(*args, input="4\n4\n").stdout
            if args[:2] == ["extend", "quiz"]:
                take_the_quiz(tmp_path)

    assert "unweighted-mean" in printed["grade"]
    assert "Needs attention" not in printed["grade"]
    assert "none left" in printed["review"]
    before_erasing = ("--course", "../trees-restored")
    assert [row["points"] for row in run_json(*before_erasing, "grades", "hw1")] == [
        9.5,
        4,
        None,
        None,
    ]
    assert [row["grade"] for row in run_json(*before_erasing, "final")] == [9.4, 8.5, 6.8, 5.6]
    assert Path("notas-A.csv").read_text().endswith("00101;Student 01;9,4\n00102;Student 02;8,5\n")
    assert [row["student"] for row in run_json("grades", "hw1")] == ["00101", "00103", "00104"]
    assert run_json("--course", "../trees-next", "roster", "list") == []
    assert all(Path(name).exists() for name in ("final.xlsx", "hw1-report.html", "feedback"))
