import re
import shlex
from pathlib import Path

from tests.commands import ROOT, need_pdf, run, run_json
from tests.courses import write

GUIDE = (ROOT / "docs" / "instructor-guide.md").read_text(encoding="utf-8")
BLOCK = re.compile(r"(.*?)```(\w+)\n(.*?)```", re.DOTALL)
FILE_NAME = re.compile(r"`([\w/-]+\.(?:csv|toml|txt|py))`")


def test_the_guides_commands_take_a_course_through_a_term(tmp_path, monkeypatch):
    need_pdf()
    monkeypatch.chdir(tmp_path)
    printed = {}
    for prose, language, block in BLOCK.findall(GUIDE):
        if language != "sh":  # a file, which the prose has just named
            write(Path(FILE_NAME.findall(prose)[-1]), block)
            continue
        for program, *args in map(shlex.split, block.splitlines()):
            if program == "cd":
                monkeypatch.chdir(*args)
            else:
                assert program == "treegrade"
                printed[args[0]] = run(*args, input="4\n4\n").stdout

    assert "unweighted-mean" in printed["grade"]
    assert "Needs attention" not in printed["grade"]
    assert "none left" in printed["review"]
    before_erasing = run_json("--course", "../trees-restored", "grades", "hw1")
    assert [row["points"] for row in before_erasing] == [9, 4, None, None]
    assert [row["student"] for row in run_json("grades", "hw1")] == ["00101", "00103"]
    assert all(Path(name).exists() for name in ("term.xlsx", "hw1-report.html", "feedback"))
